"""From true and false pixels to polygons. Pixel (column, row) covers a unit square from there."""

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
    """Connected parts of at least `smallest` pixels, largest first, each with its box."""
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
    """In bands, because `bincount` makes a 64-bit copy of what it is given."""
    bands = np.array_split(labels.ravel(), labels.size // _BAND_PIXELS + 1)
    return np.sum([np.bincount(band, minlength=found + 1) for band in bands], axis=0)


def polygon_of(part: Mask, box: tuple[slice, ...]) -> shapely.Polygon:
    """The outline of one connected part, through the middles of its pixels' edges."""
    padded = np.pad(part, 1)
    if np.count_nonzero(padded[1:] != padded[:-1]) > MAX_EDGE_PIXELS / 2:
        raise CornRacerError(
            f"This is too ragged to be a road: its edges pass {MAX_EDGE_PIXELS:,} pixels."
        )
    corner = np.array([box[1].start, box[0].start]) - 0.5
    rings = [ring + corner for ring in _rings(padded)]
    rings.sort(key=lambda ring: -np.ptp(ring[:, 0]))
    rounded = shapely.Polygon(_unstepped(rings[0]), [_unstepped(ring) for ring in rings[1:]])
    rounded = rounded.simplify(0.1, preserve_topology=False)
    if is_sound(rounded) and len(rounded.interiors) == len(rings) - 1:
        return rounded
    return shapely.Polygon(rings[0], rings[1:]).simplify(0.01, preserve_topology=False)


def is_sound(road: shapely.Geometry) -> bool:
    """One valid polygon, no two of whose rings touch."""
    whole = isinstance(road, shapely.Polygon) and not road.is_empty
    return whole and road.is_valid and road.boundary.is_simple


def _rings(padded: Mask) -> list[Array]:
    """Traced in bands of rows, because contourpy needs 30 bytes for each pixel that it sees."""
    pieces: list[shapely.LineString] = []
    band = max(_BAND_PIXELS // padded.shape[1], 2)
    for top in range(0, len(padded) - 1, band):
        lines = contourpy.contour_generator(z=padded[top : top + band + 1]).lines(_LEVEL)
        pieces += [shapely.LineString((line + np.array([0, top])).round(3)) for line in lines]
    merged = shapely.line_merge(shapely.multilinestrings(pieces))
    return [shapely.get_coordinates(ring) for ring in shapely.get_parts(merged)]


def _unstepped(ring: Array) -> Array:
    """Flatten a staircase, moving no point far, so that corners and thin walls stay."""
    shift = smooth(ring[:-1], _STAIR_SIGMA, closed=True) - ring[:-1]
    size = np.hypot(*shift.T)[:, None]
    share = np.minimum(1, _STAIR_SHIFT / (size + 1e-9)) * (size < 1.6 * _STAIR_SHIFT)
    return ring[:-1] + shift * share
