"""A tractor's size and its speed law, to the scale of the car that shares the road."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.model.car import ROAD, Car
from cornracer.track.line import Array, segments

CLEARANCE = 0.04  # tractor widths between a tractor and anything else
_CORNERS = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]) / 2  # clockwise from the front left


class Tractor(NamedTuple):
    """The size and the driving limits of a tractor."""

    length: float  # m
    width: float  # m
    top_speed: float  # m/s
    acceleration: float  # m/s^2
    least_gap: float  # m between bumpers

    @property
    def spacing(self) -> float:
        """The metres from centre to centre in a queue."""
        return self.length + self.least_gap

    @property
    def stopping_m(self) -> float:
        """The metres that it needs to stop from top speed, with one second's delay."""
        return self.top_speed + self.top_speed**2 / (2 * self.acceleration)

    def safe_speed(self, gap: float) -> float:
        """Return the speed in m/s from which it can stop, a second late, at the least gap.

        `gap` is the metres between its bumper and the next one.
        """
        room = max(gap - self.least_gap, 0.0)
        return self.acceleration * (math.sqrt(1 + 2 * room / self.acceleration) - 1)

    def outlines(self, poses: Array) -> Array:
        """Return the corners in metres, clockwise, shape (..., 4, 2), for poses (..., 3)."""
        body = _CORNERS.real * self.length + 1j * _CORNERS.imag * self.width
        corners = poses[..., :1] + 1j * poses[..., 1:2] + body * np.exp(1j * poses[..., 2:])
        return np.stack([corners.real, corners.imag], axis=-1)

    def swept_areas(self, poses: Array) -> NDArray[np.object_]:
        """Return the polygon that it sweeps from each of (n, 3) poses to the next, (n - 1,)."""
        corners = segments(self.outlines(poses)).reshape(-1, 8, 2)
        return shapely.convex_hull(shapely.linestrings(corners))


def tractor_for(car: Car) -> Tractor:
    """Return a tractor to the scale of this car."""
    scale = car.length / ROAD.length
    return Tractor(4.0 * scale, 1.2 * car.width, 8.0 * scale, 2.0 * scale, 4.0 * scale)


def tractor_size(car: Car) -> tuple[float, float]:
    """Return a tractor's length and width in metres."""
    return tractor_for(car)[:2]
