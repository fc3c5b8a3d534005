"""The reader of painted and photographed pictures: any road on any ground."""

import math
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

from cornracer.base.errors import CornRacerError
from cornracer.track.readers.images import open_image
from cornracer.track.readers.reading import Original, Reading, ReadOptions, UnclearRoad, transformed
from cornracer.track.shapes.candidates import SegmentedPicture
from cornracer.track.shapes.lighting import evenly_lit
from cornracer.track.shapes.medial import rough_width
from cornracer.track.shapes.outline import Layout, fitted_track, lay_out
from cornracer.track.shapes.regions import best_roads, is_kerb
from cornracer.track.shapes.shadows import (
    borders_shaded_road,
    continues_in_shadow,
    has_blurred_edges,
    may_be_shadow,
    separates_two_colours,
)

WORKING_PIXELS = 2_200_000  # a larger picture is shrunk first
WALL_TOLERANCE, BLOCKY_TOLERANCE = 1 / 80, 1 / 18  # road widths, but no less than most of a pixel
_NO_ROAD = (
    "No road was found: nothing is a long band of one colour with clear edges. A shadow or faint "
    "paint can hide one."
)
_SHADOW = "A shadow lies across the road, or it changes shade. Light or paint it evenly."
_KERB = "What looks most like a road may be the kerb of one that a shadow or paint breaks up."
_UNITS = "pixels from the top left"


def read(path: Path, options: ReadOptions) -> Reading:
    """Return the track in a picture, scaled to the car."""
    picture, shrink = _shrunk(open_image(path, stretch=True))
    upright = np.array([[1, 0, 0], [0, -1, picture.height * shrink], [0, 0, 1]], float)
    original = Original(upright, (), picture, np.diag([shrink, shrink, 1.0]), pickable=True)
    segmented, to_upright = SegmentedPicture(evenly_lit(picture)), upright @ original.from_pixels
    region = segmented.close_over_paint(_road(segmented, options, original, shrink))
    road = shapely.transform(region, lambda xy: transformed(xy, to_upright))
    layout = lay_out(road, max(_tolerance(road), 0.7 * shrink))
    _check(layout, segmented, original, is_guess=options.road_at is None)
    bar = segmented.start_bar(region)
    start = None if bar is None else transformed(bar, to_upright)
    track, scale = fitted_track(layout, path.stem, options.car, options.width, start)
    notes = (
        f"A picture has no scale, so a pixel became {scale:.3g} m.",
        "No start line was found, so one was chosen." if bar is None else "It starts at the bar.",
    )
    return Reading(track, original.scaled(scale), notes)


def _check(layout: Layout, segmented: SegmentedPicture, original: Original, is_guess: bool) -> None:
    """Refuse a shape that is not the road, or only part of it."""
    assert original.picture is not None
    if is_guess and not layout.looks_like_road:
        raise UnclearRoad(_NO_ROAD, _UNITS, original)
    to_pixels = np.linalg.inv(original.to_metres @ original.from_pixels)
    road = shapely.transform(layout.road, lambda xy: transformed(xy, to_pixels))
    if borders_shaded_road(segmented.picture, road, layout.width * to_pixels[0, 0]):
        raise CornRacerError(_SHADOW)
    if not layout.closed and layout.road.interiors:  # markings would pass for its walls
        layout = lay_out(shapely.Polygon(layout.road.exterior), layout.width / 20)
    centre, widths = transformed(layout.centre, to_pixels), layout.widths * to_pixels[0, 0]
    if continues_in_shadow(segmented.picture, centre, widths, layout.closed):
        raise CornRacerError(_SHADOW)
    if is_guess and not layout.closed and separates_two_colours(segmented.picture, centre, widths):
        raise UnclearRoad(_KERB, _UNITS, original)
    corners = np.reshape(road.bounds, (2, 2))
    runs_off = min(corners.min(), (segmented.size - corners).min()) < 1
    # Whatever casts a shadow is outside the picture, so the shadow reaches its edge.
    if (is_guess and runs_off) and (
        has_blurred_edges(original.picture, centre, widths)
        or may_be_shadow(segmented.picture, road, float(np.median(widths)))
    ):
        raise UnclearRoad("What looks most like a road may be a shadow.", _UNITS, original)


def _shrunk(picture: Image.Image) -> tuple[Image.Image, int]:
    """Return the picture in RGBA at a size that is quick to search, and the factor it shrank by."""
    shrink = math.ceil(math.sqrt(picture.width * picture.height / WORKING_PIXELS))
    return picture.reduce(shrink).convert("RGBA"), shrink


def _tolerance(road: shapely.Polygon) -> float:
    """Return how far walls may move: more in a blocky picture, whose steps would each be a wall."""
    width = rough_width(road)
    walls = shapely.get_num_coordinates(road.simplify(WALL_TOLERANCE * width))
    return width * (BLOCKY_TOLERANCE if walls > 4 * road.length / width else WALL_TOLERANCE)


def _road(
    segmented: SegmentedPicture, options: ReadOptions, original: Original, shrink: int
) -> shapely.Polygon:
    """Return the region pointed at, or else the one clearly most like a road, in pixels."""
    if options.road_at is not None:
        region = segmented.region_at(*np.divide(options.road_at, shrink))
        if region is None:
            raise UnclearRoad("There is no road at that point.", _UNITS, original)
        return region
    best = best_roads(segmented.likely_roads(), segmented.size)
    best = [region for region in best if not any(is_kerb(region, road) for road in best)]
    if not best:
        raise UnclearRoad(_NO_ROAD, _UNITS, original)
    if len(best) > 1:
        raise UnclearRoad("More than one shape could be the road.", _UNITS, original)
    return best[0]
