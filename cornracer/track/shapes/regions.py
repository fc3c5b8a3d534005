"""Which of the regions in a picture or a map is the road."""

from collections.abc import Sequence

import numpy as np
import shapely

from cornracer.track.shapes.circuit import SMALLEST_INFIELD
from cornracer.track.shapes.medial import rough_width

RIVAL = 0.6  # of the best region's merit; a second one this good makes the choice a guess
_GROUND_MERIT, _BLOB_MERIT = 0.02, 0.1


def best_roads(regions: Sequence[shapely.Polygon], size: tuple[int, int]) -> list[shapely.Polygon]:
    """The region most like a race track, and any that come close. `size` is the picture's."""
    if len(regions) < 2:
        return list(regions)
    merits = [merit(region, size) for region in regions]
    return [r for r, merit in zip(regions, merits, strict=True) if merit >= RIVAL * max(merits)]


def merit(region: shapely.Polygon, size: tuple[int, int]) -> float:
    """High for a large loop or ribbon of even width that is not the backdrop."""
    even, slender = evenness(region), min(slenderness(region) / 10, 1.0)
    is_road = is_loop(region) or (even > 0.8 and slender == 1)
    kind = _GROUND_MERIT if is_ground(region, size) else 1.0 if is_road else _BLOB_MERIT
    return region.area * (even * slender) ** 2 * kind


def is_loop(region: shapely.Polygon) -> bool:
    longest = max((ring.length for ring in region.interiors), default=0.0)
    return longest > max(SMALLEST_INFIELD * rough_width(region), region.exterior.length / 8)


def is_ground(region: shapely.Polygon, size: tuple[int, int]) -> bool:
    """It fills corners of the picture, or of a frame in it, and is not a ring of that shape."""
    hull, page = shapely.Polygon(region.exterior), shapely.box(0, 0, *size)
    framed = hull.area > 0.98 * region.envelope.area and hull.area > 0.6 * page.area
    at_edge = region.exterior.difference(page.buffer(-1.5)).length > 0.3 * page.length
    return (framed or at_edge) and evenness(region) < 0.78


def slenderness(region: shapely.Polygon) -> float:
    """Length over width."""
    return region.area / rough_width(region) ** 2


def evenness(region: shapely.Polygon) -> float:
    """The typical width over the greatest: 1 for a ribbon, a half or less for a blob."""
    width = rough_width(region)
    circle = shapely.maximum_inscribed_circle(region.simplify(width / 10), width / 8)
    return float(np.clip(width / (2 * circle.length + 1e-9), 0, 1))


def is_kerb(region: shapely.Polygon, road: shapely.Polygon) -> bool:
    """It is the narrower by far, and runs along the road's edge."""
    width = rough_width(region)
    if rough_width(road) < 1.5 * width:
        return False
    return region.difference(road.buffer(2 * width)).area < 0.2 * region.area
