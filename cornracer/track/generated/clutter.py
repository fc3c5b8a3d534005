"""What a real map adds to a floor plan: ragged walls, cracks, boxes, pinches and specks.

Lengths are in metres for the `f1tenth` car. A `line` is a loop (n, 2) of points `SPACING` apart.
"""

import random

import numpy as np
import shapely

from cornracer.track.generated.corners import as_points
from cornracer.track.generated.plans import CLEARANCE, TIGHTEST_RADIUS, rectangle
from cornracer.track.line import Array, curvatures, left_normals, wall_offsets
from cornracer.track.road import polygons_of

SPACING = 0.2
NARROWEST_GAP = 0.9
WIDEST_LANE = 5.0
PIXEL = 0.05


def largest_part(floor: shapely.Geometry) -> shapely.Polygon:
    """Return the largest polygon of `floor`."""
    return max(polygons_of(floor), key=lambda part: part.area)


def with_ragged_walls(floor: shapely.Polygon, rng: random.Random) -> shapely.Polygon:
    """Return the floor with walls that bulge, or step as pixels do, by a few centimetres.

    They only move towards the floor, so that a thin wall stays whole.
    """
    depth, stepped = rng.uniform(0.03, 0.09), rng.choice((0, 0.2, 0.6))
    floor = shapely.orient_polygons(floor).segmentize(rng.uniform(0.9, 1.8) * (1 + stepped))
    rings = []
    for ring in shapely.get_rings(floor):
        points = shapely.get_coordinates(ring)[:-1]
        is_straight = abs(curvatures(points, closed=True)) < 0.05
        moved, offset = [], 0.0
        for point, normal, straight in zip(
            points, left_normals(points, closed=True), is_straight, strict=True
        ):
            if straight and rng.random() < stepped:
                moved.append(point + offset * normal)
                offset = PIXEL * (offset < PIXEL / 2)
            else:
                offset = rng.uniform(0, depth)
            moved.append(point + offset * normal)
        rings.append(moved)
    return largest_part(shapely.make_valid(shapely.Polygon(rings[0], rings[1:])))


def with_cracks(
    floor: shapely.Polygon, line: Array, depth: float, count: int, rng: random.Random
) -> shapely.Polygon:
    """Return the floor with up to `count` cracks, `depth` deep, that rays pass and no car does."""
    at = [rng.randrange(len(line)) for _ in range(count)]
    ways = left_normals(line, closed=True)[at] * [[rng.choice((1, -1))] for _ in at]
    distances = wall_offsets(floor, line[at], ways, WIDEST_LANE)[:, 1]
    cracks: list[shapely.Polygon] = []
    for place, way, distance in zip(line[at] @ (1, 1j), ways @ (1, 1j), distances, strict=True):
        half, ends = rng.uniform(0.015, 0.1), (distance - 0.2, distance + depth)
        crack = rectangle(place, way, *ends, half)
        beside = [rectangle(place + side * 0.3 * way, way, *ends, half) for side in (1j, -1j)]
        # One that ran along a thin wall, and not across it, would open a way through.
        cut, *walls_beside = shapely.area(shapely.difference([crack, *beside], floor))
        if min(walls_beside) > 0.7 * cut > 0 and not shapely.dwithin(crack, cracks, 0.5).any():
            cracks.append(crack)
    return largest_part(shapely.union_all([floor, *cracks]))


def with_obstacles(
    floor: shapely.Polygon, line: Array, count: int, rng: random.Random
) -> tuple[shapely.Polygon, Array]:
    """Return the floor with up to `count` boxes and pinches, and the line swerving past them."""
    normals, obstacles = left_normals(line, closed=True), list[shapely.Polygon]()
    at = [rng.randrange(len(line)) for _ in range(count)]
    is_taken = np.zeros(len(line), bool)
    rooms = abs(wall_offsets(floor, line[at], normals[at], WIDEST_LANE))
    walls = floor.boundary
    shapely.prepare(walls)
    for point, room in zip(at, rooms, strict=True):
        side = rng.choice((1, -1))  # the obstacle's; 1 is left
        away, towards = room[::side]
        reach = rng.randint(11, 18)  # points on either side that swerve
        steps = np.arange(-reach, reach + 1)
        near, gap = (point + steps) % len(line), NARROWEST_GAP * rng.uniform(1, 1.4)
        swerve = np.clip(away - gap / 2, 0, 0.7) * rng.choice((0, 0.5, 1, 1))
        shifts = side * swerve * np.cos(steps / reach * np.pi / 2) ** 2
        swerved = line.copy()
        swerved[near] -= shifts[:, None] * normals[near]
        place, way = complex(*swerved[point]), side * complex(*normals[point])
        obstacle = _obstacle(place, way, gap / 2, towards + swerve, rng)
        path = shapely.LinearRing(swerved)
        if (
            not is_taken[near].any()
            and abs(curvatures(swerved, closed=True)[near]).max() < 1 / TIGHTEST_RADIUS
            and not shapely.dwithin(path, [obstacle, *obstacles], CLEARANCE).any()
            and not shapely.dwithin(walls, shapely.LineString(swerved[near]), CLEARANCE)
        ):
            line, is_taken[near] = swerved, True
            obstacles.append(obstacle)
    return largest_part(floor.difference(shapely.union_all(obstacles))), line


def _obstacle(
    place: complex, way: complex, near: float, wall: float, rng: random.Random
) -> shapely.Polygon:
    """Return a box, a pillar or a bulge of the wall, from `near` to at most `wall` along `way`."""
    kind, size = rng.random(), rng.uniform(0.2, 0.6)
    if kind < 0.6 or not 0.1 < wall - near < 1.3:
        askew = way * np.exp(1j * rng.uniform(-0.8, 0.8))
        return rectangle(place + way * (near + 0.65 * size), askew, -size / 2, size / 2, size / 2)
    if kind < 0.75:
        return rectangle(place, way, near, wall + 0.04, size / 2)
    foot = rng.uniform(0.8, 2)
    corners = np.array([wall + 0.04, near, near, wall + 0.04]) + 1j * np.array(
        [-foot, -size / 2, size / 2, foot]
    )
    return shapely.Polygon(as_points(place + way * corners))


def with_specks(
    floor: shapely.Polygon, line: Array, count: int, rng: random.Random
) -> shapely.Polygon:
    """Return the floor with up to `count` legs of furniture, which stand near its walls."""
    walls, path, specks = floor.boundary, shapely.LinearRing(line), []
    for _ in range(count):
        place = complex(*walls.interpolate(rng.random(), normalized=True).coords[0])
        way, size = np.exp(1j * rng.uniform(0, 2 * np.pi)), rng.uniform(0.05, 0.15)
        speck = rectangle(place + way * rng.uniform(0.15, 0.6), way, 0, size, size / 2)
        if floor.contains(speck) and speck.distance(path) > 1.5 * CLEARANCE:
            specks.append(speck)
    return largest_part(floor.difference(shapely.union_all(specks)))
