"""A track packed for the compiled step, for one car."""

import math
from functools import lru_cache

import numpy as np
import shapely

from cornracer.model.car import CARS, CarName
from cornracer.sim.state import GATE, TALLY, Course, Record
from cornracer.sim.walls import pack_walls, rounding_slack
from cornracer.track.model import Track

CELL_WIDTHS = 0.5  # a grid cell's side, in road widths
ENDLESS = 2**62


class World:
    """The step works in float32, so everything in it is measured from `origin`, mid-track."""

    def __init__(self, track: Track, car: CarName | None = None, ray_range: float | None = None):
        self.track, self.car_name = track, car or track.car
        self.car = CARS[self.car_name]
        self.ray_range = ray_range or self.car.ray_range
        self.origin = np.reshape(track.road.bounds, (2, 2)).mean(axis=0).round()
        road = shapely.transform(track.road, lambda points: points - self.origin)
        self.slack = rounding_slack(road)
        # The allowance of a car's width covers margins and pushes.
        reach = self.car.radius + self.car.top_speed * self.car.period + self.car.width
        self.walls = pack_walls(road, CELL_WIDTHS * track.width_m, self.ray_range, reach)
        self.course = self._pack_course()

    def start(
        self, laps: int | None = 1, gate: int = 0, run_on_m: float = 0, luck: int = 0
    ) -> Record:
        """A car at rest before the leg to `gate`, to drive `laps` (None is for ever) and a bit."""
        gates, tally = self.course.gates, np.zeros((), TALLY)
        point = gates["first_point"][gate]
        heading = self.track.headings[point]
        tally["x"], tally["y"] = self.track.centre[point] - self.origin
        tally["heading"], tally["cos"], tally["sin"] = heading, math.cos(heading), math.sin(heading)
        tally["gate"], tally["luck"] = gate, (luck * 2654435761 + 1) % 2**32
        if not self.track.closed:
            tally["gates_to_pass"] = len(gates) - gate
        elif laps is None:
            tally["gates_to_pass"] = ENDLESS
        else:
            onward = np.cumsum(np.roll(gates["leg_m"], -gate))
            extra = np.count_nonzero(onward - np.roll(gates["leg_m"], -gate) < run_on_m)
            tally["gates_to_pass"] = laps * len(gates) + extra
        return tally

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
def world_of(track: Track, car: CarName, ray_range: float) -> World:
    """A `World`, kept for the next few calls with the same track object."""
    return World(track, car, ray_range)
