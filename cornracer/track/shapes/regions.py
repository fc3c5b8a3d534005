"""Measures of how much a region of a picture or a map looks like a road."""

from collections.abc import Sequence

import numpy as np
import shapely

from cornracer.track.shapes.circuit import SMALLEST_INFIELD
from cornracer.track.shapes.medial import rough_width

RIVAL_SCORE = 0.6  # of the best region's score; a second one this good makes the choice a guess
_GROUND_WEIGHT, _BLOB_WEIGHT = 0.02, 0.1


def best_roads(regions: Sequence[shapely.Polygon], size: tuple[int, int]) -> list[shapely.Polygon]:
    """Return the region most like a race track, and any that come close.

    `size` is the picture's width and height in pixels.
    """
    if len(regions) < 2:
        return list(regions)
    scores = [road_score(region, size) for region in regions]
    return [
        r for r, score in zip(regions, scores, strict=True) if score >= RIVAL_SCORE * max(scores)
    ]


def road_score(region: shapely.Polygon, size: tuple[int, int]) -> float:
    """Return a score of at most its area: high for a large, even band that is not the ground."""
    even, slender = evenness(region), min(slenderness(region) / 10, 1.0)
    is_road = is_loop(region) or (even > 0.8 and slender == 1)
    kind = _GROUND_WEIGHT if is_ground(region, size) else 1.0 if is_road else _BLOB_WEIGHT
    return region.area * (even * slender) ** 2 * kind


def is_loop(region: shapely.Polygon) -> bool:
    """Return whether the region has a hole that is large enough to race round."""
    longest = max((ring.length for ring in region.interiors), default=0.0)
    return longest > max(SMALLEST_INFIELD * rough_width(region), region.exterior.length / 8)


def is_ground(region: shapely.Polygon, size: tuple[int, int]) -> bool:
    """Return whether it fills the corners of the picture, or of a frame, and is no even ring."""
    hull, page = shapely.Polygon(region.exterior), shapely.box(0, 0, *size)
    framed = hull.area > 0.98 * region.envelope.area and hull.area > 0.6 * page.area
    at_edge = region.exterior.difference(page.buffer(-1.5)).length > 0.3 * page.length
    return (framed or at_edge) and evenness(region) < 0.78


def slenderness(region: shapely.Polygon) -> float:
    """Return the region's length over its width."""
    return region.area / rough_width(region) ** 2


def evenness(region: shapely.Polygon) -> float:
    """Return the typical width over the greatest: 1 for a band, a half or less for a blob."""
    width = rough_width(region)
    circle = shapely.maximum_inscribed_circle(region.simplify(width / 10), width / 8)
    return float(np.clip(width / (2 * circle.length + 1e-9), 0, 1))


def is_kerb(region: shapely.Polygon, road: shapely.Polygon) -> bool:
    """Return whether `region` is much narrower than `road` and runs along its edge."""
    width = rough_width(region)
    if rough_width(road) < 1.5 * width:
        return False
    return region.difference(road.buffer(2 * width)).area < 0.2 * region.area
