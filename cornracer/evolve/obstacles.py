"""What stands or drives on the road in training: boxes, barriers, and rivals that follow a line.

Places and directions are complex numbers, in the world's frame.
"""

import math
import random
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from cornracer.sim.state import Traffic
from cornracer.sim.traffic_table import pack_outlines
from cornracer.sim.world import World
from cornracer.track.line import Array, as_path, curvatures

Places = NDArray[np.complex128]

SLOWEST_PACE, FASTEST_PACE = 0.3, 0.75  # of a rival, over the speed that a bend and the car allow
MOST_DECISIONS = 1500  # in a rival's timetable
_CLOCKWISE = np.array([-1 - 1j, -1 + 1j, 1 + 1j, 1 - 1j]) / 2  # the laser sees a side from its left


class Roadway:
    """A world's centre line, as obstacles are placed along it. Distances are m from the start."""

    def __init__(self, world: World) -> None:
        self.world, self._track, self._car = world, world.track, world.car
        self._centre = as_path(world.track.centre - world.origin, world.track.closed) @ [1, 1j]
        self._ahead = np.exp(1j * as_path(world.track.headings, world.track.closed))

    def box(self, at_m: float, rng: random.Random) -> Traffic:
        """Return a box about as wide as the car, in the middle of the road or near it."""
        aside = rng.choice((0, 1)) * rng.uniform(-0.25, 0.25) * self._track.width_m
        size = self._car.width * rng.uniform(0.7, 1.3)
        return self._standing(at_m, aside, size, size)

    def barrier(self, at_m: float) -> Traffic:
        """Return a barrier right across the road."""
        width = self._at(np.array(at_m), as_path(self._track.widths, self._track.closed))
        return self._standing(at_m, 0, self._car.width, 1.4 * float(width))

    def rivals(
        self, count: int, from_m: float, to_m: float, rng: random.Random
    ) -> tuple[Traffic, tuple[float, ...]]:
        """Return cars that set off ahead of `from_m`, and the time at which each reaches `to_m`.

        Each keeps to its own line and pace, and never gives way. Now and then one is parked.
        """
        car, timetables = self._car, []
        first_m = from_m + car.length * rng.uniform(2, 8)
        for _ in range(count):
            along = np.arange(first_m, max(to_m, first_m) + 20 * car.length, car.length / 2)
            is_parked = rng.random() < 0.1
            pace = 1e-6 if is_parked else rng.uniform(SLOWEST_PACE, FASTEST_PACE)
            gathering = np.sqrt(car.drive * (along - first_m + car.length / 4))
            speeds = np.minimum(pace * self._at(along, self._speeds), gathering)
            times = np.cumsum(car.length / 2 / speeds) - car.length / 2 / speeds[0]
            timetables.append((times, self._line(along, rng), np.interp(to_m, along, times)))
            first_m += car.length * rng.uniform(2, 16)

        last_s = max(times[-1] for times, _, _ in timetables)
        now = np.arange(min(math.ceil(last_s * car.rate), MOST_DECISIONS)) * car.period
        outlines = []
        for times, line, _ in timetables:
            places, ahead = np.interp(now, times, line), np.interp(now, times, np.gradient(line))
            outlines.append(_rectangles(places, ahead / abs(ahead), car.length, car.width))
        traffic = pack_outlines(np.stack(outlines, axis=1), repeat_from=len(now) - 1)
        return traffic, tuple(float(end_s) for _, _, end_s in timetables)

    def _line(self, along: Array, rng: random.Random) -> Places:
        """Return a line that keeps to one lane, weaves a little, and cuts the corners."""
        lane, cutting = rng.choice((0, rng.uniform(-1, 1))), rng.uniform(0, 1)
        period_m = self._track.width_m * rng.uniform(10, 30)
        weaving = rng.uniform(0, 0.2) * np.sin(along * math.tau / period_m + rng.uniform(0, 7))
        share = np.tanh(1.3 * (lane + weaving + cutting * self._at(along, self._apexes)))
        left = 1j * self._at(along, self._ahead) * share * self._at(along, self._room)
        line = self._at(along, self._centre) + left
        if not self._track.closed:  # it drives on through the end wall, out of the way
            line += np.maximum(along - self._track.length_m, 0) * self._ahead[-1]
        return (np.r_[line[0], line[:-1]] + 2 * line + np.r_[line[1:], line[-1]]) / 4

    def _standing(self, at_m: float, aside: float, length: float, width: float) -> Traffic:
        along = np.array([at_m])
        ahead = self._at(along, self._ahead)
        place = self._at(along, self._centre) + 1j * ahead * aside
        return pack_outlines(_rectangles(place, ahead / abs(ahead), length, width)[None], 0)

    def _at(self, along: Array, values: np.ndarray) -> np.ndarray:
        track = self._track
        if track.closed:
            return np.interp(along % track.length_m, track.along, values)
        return np.interp(along, track.along, values)

    def _smoothed(self, values: Array, widths: float) -> Array:
        """Return values (n,) of the centre line's points, blurred over this many road widths."""
        return gaussian_filter1d(values, self._points(widths), mode=self._ends)

    def _points(self, widths: float) -> int:
        return max(round(widths * self._track.width_m / self._track.spacing_m), 1)

    @property
    def _ends(self) -> str:
        return "wrap" if self._track.closed else "nearest"

    @cached_property
    def _bends(self) -> Array:
        track = self._track
        return self._smoothed(as_path(curvatures(track.centre, track.closed), track.closed), 0.7)

    @cached_property
    def _apexes(self) -> Array:
        """Positive round a left-hand bend and negative round a right-hand one, under 1."""
        return self._smoothed(np.tanh(4 * self._track.width_m * self._bends), 1.5)

    @cached_property
    def _speeds(self) -> Array:
        """The speed that each bend allows, in m/s, eased so that there is time to brake."""
        most = np.minimum(np.sqrt(self._car.grip / (abs(self._bends) + 1e-9)), self._car.top_speed)
        return self._smoothed(minimum_filter1d(most, self._points(2), mode=self._ends), 1)

    @cached_property
    def _room(self) -> Array:
        """How far a car's centre may be from the centre line, in m."""
        points = shapely.points(as_path(self._track.centre, self._track.closed))
        room = np.maximum(shapely.distance(self._track.road.boundary, points) - self._car.width, 0)
        return self._smoothed(minimum_filter1d(room, self._points(2), mode=self._ends), 1)


def _rectangles(places: Places, ahead: Places, length: float, width: float) -> Array:
    """Return the corners of rectangles at these places, shape (n, 4, 2)."""
    shape = _CLOCKWISE.real * length + 1j * _CLOCKWISE.imag * width
    corners = places[:, None] + ahead[:, None] * shape
    return np.stack([corners.real, corners.imag], axis=-1)
