"""A track packed for the compiled step, for one car."""

import copy
import math
from functools import lru_cache

import numpy as np
import shapely

from cornracer.model.car import Car
from cornracer.model.faults import Faults
from cornracer.sim.disturbances import first_rng_state
from cornracer.sim.packing import pack_car
from cornracer.sim.state import ENDLESS, GATE, OUTCOME, Course, Record
from cornracer.sim.walls import pack_walls, rounding_slack
from cornracer.track.model import Track

CELL_WIDTHS = 0.5  # a grid cell's side, in road widths


class World:
    """A track's walls and gates as arrays, for one car and rays of one length.

    The step works in float32, so its positions are measured from `origin`, the track's middle.
    """

    def __init__(self, track: Track, car: Car | None = None, ray_range: float | None = None):
        self.track, self.car = track, car or track.car
        self.ray_range = ray_range or self.car.seen_range
        self.origin = np.reshape(track.road.bounds, (2, 2)).mean(axis=0).round()
        road = shapely.transform(track.road, lambda points: points - self.origin)
        self.slack = rounding_slack(road)
        # How far away a car can touch a wall in one decision. A car's width is added to cover
        # margins and control error.
        self.reach = self.car.radius + self.car.top_speed * self.car.period + self.car.width
        self.walls = pack_walls(
            road, CELL_WIDTHS * track.width_m, self.ray_range, self.reach, self.car.laser_offset
        )
        self.course = self._pack_course()
        self.packed = pack_car(self.car), self.walls, self.course  # the kernel's first arguments

    def with_faults(self, faults: Faults) -> "World":
        """Return the same world for a car with these faults. Its `car` stays as described."""
        world = copy.copy(self)
        world.walls = self.walls._replace(laser_offset=self.car.laser_offset + faults.mount)
        world.packed = pack_car(self.car, faults), world.walls, self.course
        return world

    def start(
        self, laps: int | None = 1, gate: int = 0, run_on_m: float = 0, seed: int = 0
    ) -> Record:
        """Return the `OUTCOME` of a car at rest, at the beginning of the leg to `gate`.

        It finishes after `laps` (None is never) and another `run_on_m` metres. `seed` starts its
        own random numbers.
        """
        gates, outcome = self.course.gates, np.zeros((), OUTCOME)
        point = gates["first_point"][gate]
        heading = self.track.headings[point]
        outcome["x"], outcome["y"] = self.track.centre[point] - self.origin
        outcome["heading"], outcome["cos"], outcome["sin"] = (
            heading,
            math.cos(heading),
            math.sin(heading),
        )
        outcome["gate"], outcome["rng_state"] = gate, first_rng_state(seed)
        if not self.track.closed:
            outcome["gates_to_pass"] = len(gates) - gate
        elif laps is None:
            outcome["gates_to_pass"] = ENDLESS
        else:
            onward = np.cumsum(np.roll(gates["leg_m"], -gate))
            extra = np.count_nonzero(onward - np.roll(gates["leg_m"], -gate) < run_on_m)
            outcome["gates_to_pass"] = laps * len(gates) + extra
        return outcome

    def _pack_course(self) -> Course:
        track, placed = self.track, self.track.gates
        gates = np.zeros(len(placed.points), GATE)
        ends = (placed.ends - self.origin).reshape(-1, 4).T
        gates["right_x"], gates["right_y"], gates["left_x"], gates["left_y"] = ends
        gates["first_point"], gates["last_point"] = np.r_[0, placed.points[:-1]], placed.points
        gates["leg_m"] = np.diff(track.along[placed.points], prepend=0.0)
        gates["patience_m"] = placed.max_leg_m
        centre = np.column_stack([track.progress_line - self.origin, track.along])
        return Course(gates, centre.astype(np.float32))


@lru_cache(maxsize=4)
def world_of(track: Track, car: Car, ray_range: float) -> World:
    """Return a `World`, which is kept for the next few calls with the same track object."""
    return World(track, car, ray_range)
