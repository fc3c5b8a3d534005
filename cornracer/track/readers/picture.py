"""A painted picture: any road on any ground, scaled to the car."""

import math
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

from cornracer.track.readers.images import open_image
from cornracer.track.readers.reading import Original, Reading, UnclearRoad, Wishes
from cornracer.track.shapes.medial import rough_width
from cornracer.track.shapes.outline import fitted_track, lay_out
from cornracer.track.shapes.painting import Painting
from cornracer.track.shapes.regions import best_roads

WORKING_PIXELS = 2_200_000  # a larger picture is shrunk first
WALL_TOLERANCE, BLOCKY_TOLERANCE = 1 / 80, 1 / 18  # road widths, but no less than most of a pixel
_NO_ROAD = "No road was found: nothing is a long band of one colour with clear edges."
_UNITS = "pixels from the top left"


def read(path: Path, wishes: Wishes) -> Reading:
    picture, shrink = _shrunk(open_image(path))
    upright = np.array([[1, 0, 0], [0, -1, picture.height * shrink], [0, 0, 1]], float)
    original = Original(upright, (), picture, np.diag([shrink, shrink, 1.0]), pickable=True)
    painting = Painting(picture)
    region = painting.looped(_road(painting, wishes, original, shrink))
    flip = np.array([1, -1]) * shrink, upright[:2, 2]
    road = shapely.transform(region, lambda xy: xy * flip[0] + flip[1])
    layout = lay_out(road, max(_tolerance(road), 0.7 * shrink))
    if wishes.road_at is None and not layout.is_convincing:
        raise UnclearRoad(_NO_ROAD, _UNITS, original)

    bar = painting.start_bar(region)
    start = None if bar is None else bar * flip[0] + flip[1]
    track, scale = fitted_track(layout, path.stem, wishes.car, wishes.width, start)
    notes = (
        f"A picture has no scale, so a pixel became {scale:.3g} m.",
        "No start line was found, so one was chosen." if bar is None else "It starts at the bar.",
    )
    return Reading(track, original.scaled(scale), notes)


def _shrunk(picture: Image.Image) -> tuple[Image.Image, int]:
    shrink = math.ceil(math.sqrt(picture.width * picture.height / WORKING_PIXELS))
    return picture.reduce(shrink).convert("RGBA"), shrink


def _tolerance(road: shapely.Polygon) -> float:
    """Looser for a blocky picture, whose steps would each be a wall to scan."""
    width = rough_width(road)
    walls = shapely.get_num_coordinates(road.simplify(WALL_TOLERANCE * width))
    return width * (BLOCKY_TOLERANCE if walls > 4 * road.length / width else WALL_TOLERANCE)


def _road(painting: Painting, wishes: Wishes, original: Original, shrink: int) -> shapely.Polygon:
    if wishes.road_at is not None:
        region = painting.region_at(*np.divide(wishes.road_at, shrink))
        if region is None:
            raise UnclearRoad("There is no road at that point.", _UNITS, original)
        return region
    best = best_roads(painting.likely_roads(), painting.size)
    if not best:
        raise UnclearRoad(_NO_ROAD, _UNITS, original)
    if len(best) > 1:
        raise UnclearRoad("More than one shape could be the road.", _UNITS, original)
    return best[0]
