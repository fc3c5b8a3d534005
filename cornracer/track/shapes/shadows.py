"""Tests for a sharp shadow that cuts a road short, or is itself mistaken for one.

Everything is in pixels. A place is the complex number x + iy, and a colour is the logarithms of
its red, green and blue.
"""

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial import KDTree

from cornracer.track.line import Array, Flags
from cornracer.track.shapes.lighting import levels_of, logarithm
from cornracer.track.shapes.medial import rough_width

Places = NDArray[np.complexfloating]

_FAINTEST, _MOST_TOLERANCE, _ABSENT_CHANNEL = (
    0.05,
    0.4,
    2.0,
)  # between the logarithms of two colours
_ACROSS = np.array([-0.8, -0.25, 0, 0.25, 0.8])  # road widths: a verge, the road, a verge
_AHEAD = np.arange(0.25, 5.1, 0.25)  # road widths
_USUAL_WIDTHS = (0.6, 1.5)  # of the median
_OVER_A_WALL = np.linspace(-1, 1, 9) / 70  # of the picture's longer side
_SHARP = 0.33  # of a wall's change of grey, between two of those
_FEWEST_MATCHES = 5  # places on one arc that make a road
_COMMON = 0.08  # of the scenery
_PATCH = np.array([0, 1, -1, 1j, -1j])
_FLAT = 0.15  # the most that a uniform patch's logarithms differ
_AROUND = np.outer([0.5, 0.8, 1.1, 1.5], np.exp(2j * np.pi * np.arange(16) / 16)).ravel()  # widths
_MOST_PROBES = 5_000


def continues_in_shadow(picture: Image.Image, centre: Array, widths: Array, closed: bool) -> bool:
    """Return whether the road goes on in another light where it seems to end or change width.

    `centre` is (n, 2) and `widths` is (n,).
    """
    width, way = float(np.median(widths)), centre @ (1, 1j)
    pixels = np.asarray(picture)
    headings = np.angle(np.gradient(way))
    sections = _sections(pixels, way, headings, width)
    road, ground = np.median(sections[:, 1], axis=0), np.median(sections[:, ::2], axis=(0, 1))
    if np.linalg.norm(road - ground) < _FAINTEST:  # only its edges are drawn, or it is transparent
        return False
    usual = (widths > _USUAL_WIDTHS[0] * width) & (widths < _USUAL_WIDTHS[1] * width)
    scenery = _scenery(pixels, way[usual], headings[usual], width)
    for point, turn in _stretch_ends(usual, closed):
        ahead = _sections(pixels, *_arcs_ahead(way[point], headings[point] + turn, width), width)
        seen = _is_other_light(ahead[..., 1, :], road) & _is_road(ahead, road, ground)
        if closed or 3 < point < len(way) - 4:  # short of an end, scenery is likelier than shade
            alike = scenery.query_ball_point(ahead[..., 1, :][seen], _FAINTEST, return_length=True)
            seen[seen.nonzero()] = alike < _COMMON * scenery.n
        if seen.sum(axis=-1).max() >= _FEWEST_MATCHES:
            return True
    return False


def borders_shaded_road(picture: Image.Image, road: shapely.Polygon, width: float) -> bool:
    """Return whether a patch just outside `road`, which is `width` wide, is road in another light.

    A shadow dims the road and the ground by the same factor. So such a patch has the road's colour
    times some factor, and a patch near it has the ground's colour times that same factor.
    """
    pixels = np.asarray(picture)
    lit_road, lit_ground = _road_and_ground(pixels, road, width)
    outside = _outline_points(road.buffer(0.3 * width), width)
    beside, is_flat = _patches(pixels, outside, width)
    contrast = float(np.linalg.norm(lit_road - lit_ground))
    if contrast < _FAINTEST:
        return False
    tolerance = min(contrast / 2, 0.2)
    suspects = is_flat & _is_other_light(beside, lit_road)
    suspects &= np.linalg.norm(beside - lit_ground, axis=-1) > _FAINTEST
    around, is_flat = _patches(pixels, outside[suspects, None] + _AROUND * width, width)
    shaded_ground = _dimmed_alike(lit_ground, lit_road, beside[suspects, None])
    is_shaded = np.linalg.norm(around - shaded_ground, axis=-1) < tolerance
    is_shaded &= is_flat & _is_other_light(around, lit_ground)
    is_shaded &= np.linalg.norm(around - lit_road, axis=-1) > _FAINTEST
    return bool(np.count_nonzero(is_shaded.sum(axis=1) >= 3) >= 2)


def may_be_shadow(picture: Image.Image, shape: shapely.Polygon, width: float) -> bool:
    """Return whether a shape is coloured like shaded ground, and is straight or see-through.

    What lies near a see-through shape also shows in it, dimmed as the ground is. Paint hides what
    is under it, so such a shape is a shadow, or has one joined to it.
    """
    pixels = np.asarray(picture)
    shade, ground = _road_and_ground(pixels, shape, width)
    if shade.mean() > ground.mean() or not _is_other_light(shade, ground):
        return False
    if rough_width(shape.convex_hull) < 1.5 * width:  # it is straight
        return True
    step = max(width / 8, (shape.area / _MOST_PROBES) ** 0.5)
    x, y = np.mgrid[0 : picture.width : step, 0 : picture.height : step]
    inside = (x + 1j * y)[shapely.contains_xy(shape, x, y)]
    seen, is_flat = _patches(pixels, inside, width / 2)
    suspects = is_flat & (np.linalg.norm(seen - shade, axis=-1) > 3 * _FAINTEST)
    around, is_flat = _patches(pixels, inside[suspects, None] + _AROUND * width, width / 2)
    error = np.linalg.norm(_dimmed_alike(around, ground, shade) - seen[suspects, None], axis=-1)
    change = np.linalg.norm(around - seen[suspects, None], axis=-1)
    matches = is_flat & (error < np.minimum(change / 2, 0.2))
    matches &= np.linalg.norm(around - ground, axis=-1) > 3 * _FAINTEST
    return bool(np.count_nonzero(matches.sum(axis=1) >= 2) >= 3)


def _road_and_ground(pixels: np.ndarray, road: shapely.Polygon, width: float) -> list[Array]:
    """Return the usual colours (3,) just inside a road's edges and a little way outside them."""
    inner = road.buffer(-0.3 * width) or road
    outlines = (_outline_points(area, width) for area in (inner, road.buffer(0.6 * width)))
    return [np.median(_colours(pixels, places), axis=0) for places in outlines]


def _dimmed_alike(colours: Array, lit: Array, shaded: Array) -> Array:
    """Return `colours` as they would be in the light that turns `lit` into `shaded`."""
    after, before = (levels_of(c).sum(axis=-1, keepdims=True) + 1 for c in (shaded, lit))
    return logarithm(levels_of(colours) * after / before)


def _outline_points(area: shapely.Geometry, width: float) -> Places:
    """Return evenly spaced places (n,) along the edges of an area, five to a road's width."""
    edge = area.boundary
    count = min(round(5 * edge.length / width), _MOST_PROBES)
    points = shapely.line_interpolate_point(edge, np.linspace(0, 1, count), normalized=True)
    return shapely.get_coordinates(points) @ (1, 1j)


def _patches(pixels: np.ndarray, places: Places, width: float) -> tuple[Array, Flags]:
    """Return the colour (..., 3) of a small patch at each place, and whether it is uniform."""
    spots = places[..., None] + _PATCH * max(width / 8, 1.5)
    colours = _colours(pixels, spots[..., None] + _PATCH).mean(axis=-2)
    return np.median(colours, axis=-2), np.ptp(colours.mean(axis=-1), axis=-1) < _FLAT


def has_blurred_edges(picture: Image.Image, centre: Array, widths: Array) -> bool:
    """Return whether much of a band has blurred edges, as the shadow of an arm or a pen does."""
    way = centre @ (1, 1j)
    across = 1j * np.exp(1j * np.angle(np.gradient(way)))[:, None, None] * [[-1], [1]]
    outwards = widths[:, None, None] / 2 + _OVER_A_WALL * max(picture.size)
    probes = way[:, None, None] + across * outwards
    greys = _colours(np.asarray(picture), probes).mean(axis=-1)
    blurred = abs(np.diff(greys)).max(axis=-1) < _SHARP * abs(greys[..., -1] - greys[..., 0])
    return bool(blurred.all(axis=1).mean() > 0.1)


def separates_two_colours(picture: Image.Image, centre: Array, widths: Array) -> bool:
    """Return whether a band has one colour on its left and another on its right, as kerbs do."""
    way = centre @ (1, 1j)
    across = 1j * np.exp(1j * np.angle(np.gradient(way))) * (0.8 * widths + 2)
    left, right = (_colours(np.asarray(picture), way + side * across) for side in (1, -1))
    return bool(np.percentile(np.linalg.norm(left - right, axis=-1), 25) > 4 * _FAINTEST)


def _scenery(pixels: np.ndarray, way: Places, headings: Array, width: float) -> KDTree:
    """Return the colours beside the road: kerbs, ground and whatever is painted on it."""
    verges = [_sections(pixels, way, headings, reach * width)[:, ::2] for reach in (0.75, 1, 2)]
    return KDTree(np.reshape(verges, (-1, 3)))


def _stretch_ends(usual: Flags, closed: bool) -> list[tuple[int, float]]:
    """Return a point just inside each end of each usual stretch, and the turn to face out."""
    around = np.pad(usual, 1, "wrap" if closed else "constant")
    firsts, lasts = (
        np.flatnonzero(usual & ~next_to).tolist() for next_to in (around[:-2], around[2:])
    )
    backwards = [((first + 3) % len(usual), np.pi) for first in firsts]
    return backwards + [(last - 3, 0.0) for last in lasts]


def _arcs_ahead(start: complex, heading: float, width: float) -> tuple[Places, Array]:
    """Return the places and headings along the arcs that a road could take from here."""
    veer, bend = np.linspace(-0.6, 0.6, 9)[:, None, None], np.linspace(-0.5, 0.5, 13)[:, None]
    headings = heading + veer + bend * _AHEAD
    return start + width * _AHEAD[0] * np.exp(1j * headings).cumsum(axis=-1), headings


def _is_other_light(colours: Array, lit: Array) -> Flags:
    """Return which colours are `lit` in another light, which changes all channels alike."""
    change = (colours - lit)[..., _present_channels(lit)]
    light = abs(change.mean(axis=-1))
    return (light > _FAINTEST) & (change.std(axis=-1) < _FAINTEST + 0.2 * light)


def _present_channels(colour: Array) -> Flags:
    """Return which channels a colour has. No shadow darkens one that a pure colour lacks."""
    return colour > colour.max() - _ABSENT_CHANNEL


def _is_road(sections: Array, road: Array, ground: Array) -> Flags:
    """Return which sections stand out from a verge as the road does. One verge may be lit."""
    middle, verges = sections[..., 1:2, :], sections[..., ::2, :]
    tolerance = min(0.55 * float(np.linalg.norm(road - ground)), _MOST_TOLERANCE)
    weights = np.where(_present_channels(road) & _present_channels(ground), 1, 0.3)
    shaded = np.linalg.norm((middle - verges - (road - ground)) * weights, axis=-1) < tolerance
    shaded &= _is_other_light(verges, ground)
    lit = np.linalg.norm(verges - ground, axis=-1) < tolerance
    return shaded.any(axis=-1) & (shaded | lit).all(axis=-1)


def _sections(pixels: np.ndarray, places: Places, headings: Array, width: float) -> Array:
    """Return (..., 3, 3): the colours of a verge, a road and a verge, across each place."""
    across = 1j * np.exp(1j * headings)[..., None] * _ACROSS * width
    # A mean would hide grain as well, but make new shades where two paints meet.
    patches = (places[..., None] + across)[..., None] + _PATCH * max(width / 15, 1)
    colours = np.median(_colours(pixels, patches), axis=-2)
    colours[..., 2, :] = np.median(colours[..., 1:4, :], axis=-2)  # a dash is not the road's colour
    return colours[..., ::2, :]


def _colours(pixels: np.ndarray, places: Places) -> Array:
    rows = places.imag.astype(int).clip(0, pixels.shape[0] - 1)
    columns = places.real.astype(int).clip(0, pixels.shape[1] - 1)
    return logarithm(pixels[rows, columns, :3])
