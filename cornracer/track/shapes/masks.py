"""Masks of true and false pixels, and the polygons traced round them.

Pixel (column, row) covers the unit square from (column, row) to (column + 1, row + 1).
"""

import contourpy
import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array, smooth

Mask = NDArray[np.bool_]

MAX_EDGE_PIXELS = 1_000_000
_BAND_PIXELS = 1_000_000
_LEVEL = 0.505  # over a half, so that wall pixels which meet at a corner stay one wall
_LARGEST_TILE = 0.2  # of the surface that it is part of
_SMALLEST_TILE = 25  # pixels; less is grain or dithering
_STAIR_SIGMA, _STAIR_SHIFT = 1.5, 0.25  # pixels


def largest_parts(mask: Mask, count: int, smallest: float) -> list[tuple[Mask, tuple[slice, ...]]]:
    """Return up to `count` connected parts of at least `smallest` pixels, largest first.

    Each is a mask cropped to its bounding box, with the slices of that box.
    """
    labels, found = ndimage.label(mask)
    sizes = pixel_counts(labels, found)[1:]
    chosen = [i for i in np.argsort(-sizes, kind="stable")[:count] if sizes[i] >= smallest]
    ranks = np.zeros(len(sizes) + 1, np.uint8)
    ranks[np.array(chosen, int) + 1] = np.arange(1, len(chosen) + 1)
    ranked = ranks[labels]
    return [(ranked[box] == i, box) for i, box in enumerate(ndimage.find_objects(ranked), 1)]


def without_small_holes(mask: Mask, largest: float) -> Mask:
    """Return `mask` with its holes of up to `largest` pixels filled."""
    labels, found = ndimage.label(~mask, np.ones((3, 3)))
    return mask | (pixel_counts(labels, found) <= largest)[labels]


def without_seams(mask: Mask) -> Mask:
    """Return `mask` with the hairlines between its tiles filled.

    A hairline of one or two pixels may also be a wall. It is a seam only in a surface that such
    lines cut into many pieces, of which none is large.
    """
    tiles, count = ndimage.label(mask)
    if count * _LARGEST_TILE < 1:
        return mask
    closed = ndimage.minimum_filter(ndimage.maximum_filter(mask, 3), 3)
    wholes, found = ndimage.label(closed)
    whole_of = np.zeros(count + 1, int)
    whole_of[tiles[mask]] = wholes[mask]
    largest = np.zeros(found + 1, int)
    np.maximum.at(largest, whole_of, pixel_counts(tiles, count))
    is_tiled = (largest < _LARGEST_TILE * pixel_counts(wholes, found)) & (largest >= _SMALLEST_TILE)
    is_tiled[0] = False
    return mask | is_tiled[wholes]


def pixel_counts(labels: np.ndarray, found: int) -> np.ndarray:
    """Return how many pixels have each label from 0 to `found`, shape (found + 1,).

    It counts in bands, because `bincount` makes a 64-bit copy of what it is given.
    """
    bands = np.array_split(labels.ravel(), labels.size // _BAND_PIXELS + 1)
    return np.sum([np.bincount(band, minlength=found + 1) for band in bands], axis=0)


def polygon_of(part: Mask, box: tuple[slice, ...]) -> shapely.Polygon:
    """Return the outline of one connected part, in pixels, through the middles of their edges."""
    padded = np.pad(part, 1)
    if np.count_nonzero(padded[1:] != padded[:-1]) > MAX_EDGE_PIXELS / 2:
        raise CornRacerError(
            f"This is too ragged to be a road: its edges pass {MAX_EDGE_PIXELS:,} pixels."
        )
    corner = np.array([box[1].start, box[0].start]) - 0.5
    rings = [ring + corner for ring in _rings(padded)]
    rings.sort(key=lambda ring: -np.ptp(ring[:, 0]))
    rounded = shapely.Polygon(
        _without_staircase(rings[0]), [_without_staircase(ring) for ring in rings[1:]]
    )
    rounded = rounded.simplify(0.1, preserve_topology=False)
    if is_simple_polygon(rounded) and len(rounded.interiors) == len(rings) - 1:
        return rounded
    return shapely.Polygon(rings[0], rings[1:]).simplify(0.01, preserve_topology=False)


def is_simple_polygon(road: shapely.Geometry) -> bool:
    """Return whether this is one valid polygon, no two of whose rings touch."""
    whole = isinstance(road, shapely.Polygon) and not road.is_empty
    return whole and road.is_valid and road.boundary.is_simple


def _rings(padded: Mask) -> list[Array]:
    """Return a mask's contours. They are traced in bands: contourpy needs 30 bytes a pixel."""
    pieces: list[shapely.LineString] = []
    band = max(_BAND_PIXELS // padded.shape[1], 2)
    for top in range(0, len(padded) - 1, band):
        lines = contourpy.contour_generator(z=padded[top : top + band + 1]).lines(_LEVEL)
        pieces += [shapely.LineString((line + np.array([0, top])).round(3)) for line in lines]
    merged = shapely.line_merge(shapely.multilinestrings(pieces))
    return [shapely.get_coordinates(ring) for ring in shapely.get_parts(merged)]


def _without_staircase(ring: Array) -> Array:
    """Return a ring with its steps smoothed. No point moves far, so corners and thin walls stay."""
    shift = smooth(ring[:-1], _STAIR_SIGMA, closed=True) - ring[:-1]
    size = np.hypot(*shift.T)[:, None]
    share = np.minimum(1, _STAIR_SHIFT / (size + 1e-9)) * (size < 1.6 * _STAIR_SHIFT)
    return ring[:-1] + shift * share
