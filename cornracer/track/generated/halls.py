"""Random tracks like the maps that a small car's laser makes of real halls and offices."""

import math
import random

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.model.car import F1TENTH, Car
from cornracer.track.generated import clutter, plans
from cornracer.track.line import Array, curvatures, resample, tangents
from cornracer.track.model import Track

PLANS = (*[plans.room] * 3, *[plans.office] * 2, *[plans.lane] * 2)
LEAST_CLEARANCE = 0.33  # m from the centre line to a wall; the f1tenth car's corners sweep 0.25
LAUNCH = 1.5  # m of straight road on both sides of the start
LONGEST_LEG = 0.25  # of the lap, from one gate to the next


def mapped_hall(rng: random.Random, car: Car, seed: int) -> Track:
    """Return a loop with an outline, whose centre line `car` can follow in both directions.

    It is named after its plan and `seed`.
    """
    draw_plan = rng.choice(PLANS)
    while True:
        road, line = _furnished(draw_plan(rng), rng)
        is_clear = shapely.LinearRing(line).distance(road.boundary) > LEAST_CLEARANCE
        starts = _starts(road, line) if is_clear else []
        if not starts or abs(curvatures(line, closed=True)).max() > 1 / _turning_radius(F1TENTH):
            continue
        line = np.roll(line, -rng.choice(starts), axis=0)
        widths = 2 * shapely.distance(road.boundary, shapely.points(line))
        track = Track(f"{draw_plan.__name__}-{seed}", line, widths, True, car, road)
        track = track.scaled(_scale(car))
        track = track.reversed() if rng.random() < 0.5 else track
        if _counts_laps(track) and _counts_laps(track.reversed()):
            return track


def _furnished(plan: plans.Plan, rng: random.Random) -> tuple[shapely.Polygon, Array]:
    """Return the plan's floor with some kinds of clutter, and its line (n, 2) evenly spaced."""
    line = resample(plan.line, clutter.SPACING, closed=True)
    floor = clutter.largest_part(plan.floor).simplify(0.005)

    def how_many(share_of_tracks: float, metres_apart: float) -> int:
        most = math.ceil(len(line) * clutter.SPACING / metres_apart)
        return rng.randint(1, most) if rng.random() < share_of_tracks else 0

    if rng.random() < 0.8:
        floor = clutter.with_ragged_walls(floor, rng)
    if count := how_many(0.6, 8):
        floor = clutter.with_cracks(floor, line, plan.crack_depth, count, rng)
    if count := how_many(0.7, 5):
        floor, line = clutter.with_obstacles(floor, line, count, rng)
    if count := how_many(0.4, 4):
        floor = clutter.with_specks(floor, line, count, rng)
    return floor, resample(line, clutter.SPACING, closed=True)


def _starts(road: shapely.Polygon, line: Array) -> list[int]:
    """Return the indices of some points of `line` from which a car can set off either way."""
    at = np.arange(0, len(line), 4)
    ahead = LAUNCH * tangents(line, closed=True)[at]
    launches = shapely.linestrings(np.stack([line[at] - ahead, line[at] + ahead], axis=1))
    walls = road.boundary
    shapely.prepare(walls)
    return at[~shapely.dwithin(walls, launches, 1.5 * LEAST_CLEARANCE)].tolist()


def _scale(car: Car) -> float:
    """Return the factor on a plan's lengths that gives `car` at least the f1tenth car's room."""
    turning = _turning_radius(car) / _turning_radius(F1TENTH)
    return max(car.width / F1TENTH.width, car.length / F1TENTH.length, turning)


def _turning_radius(car: Car) -> float:
    """Return the radius, in m, of the tightest circle that the car can drive either way round."""
    return car.wheelbase / math.tan(min(car.left_lock, -car.right_lock))


def _counts_laps(track: Track) -> bool:
    """Return whether the track has a sound finish line, and gates all the way round."""
    try:
        gates = track.gates
    except CornRacerError:
        return False
    legs = np.diff(track.along[gates.points], prepend=0)
    return gates.has_clean_finish and bool(legs.max() < LONGEST_LEG * track.length_m)
