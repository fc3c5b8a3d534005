"""A tractor's size and its speed law, to the scale of the car that shares the road."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.model.car import ROAD, Car
from cornracer.track.line import Array, segments

ELBOW_ROOM = 0.04  # of a tractor's width, between it and anything else
_CORNERS = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]) / 2  # clockwise from the front left


class Tractor(NamedTuple):
    length: float  # m
    width: float  # m
    top_speed: float  # m/s
    acceleration: float  # m/s^2
    least_gap: float  # m between bumpers

    @property
    def spacing(self) -> float:
        """Metres from centre to centre in a queue."""
        return self.length + self.least_gap

    @property
    def stopping_m(self) -> float:
        """The room below which the speed law slows it down."""
        return self.top_speed + self.top_speed**2 / (2 * self.acceleration)

    def safe_speed(self, gap: float) -> float:
        """The speed from which one second's delay and then braking leave the least gap."""
        room = max(gap - self.least_gap, 0.0)
        return self.acceleration * (math.sqrt(1 + 2 * room / self.acceleration) - 1)

    def outlines(self, poses: Array) -> Array:
        """(..., 4, 2): the corners, clockwise, for poses (..., 3)."""
        body = _CORNERS.real * self.length + 1j * _CORNERS.imag * self.width
        corners = poses[..., :1] + 1j * poses[..., 1:2] + body * np.exp(1j * poses[..., 2:])
        return np.stack([corners.real, corners.imag], axis=-1)

    def ground(self, poses: Array) -> NDArray[np.object_]:
        """The polygon that it covers on each step from one pose to the next."""
        corners = segments(self.outlines(poses)).reshape(-1, 8, 2)
        return shapely.convex_hull(shapely.linestrings(corners))


def tractor_for(car: Car) -> Tractor:
    scale = car.length / ROAD.length
    return Tractor(4.0 * scale, 1.2 * car.width, 8.0 * scale, 2.0 * scale, 4.0 * scale)


def tractor_size(car: Car) -> tuple[float, float]:
    """Length and width in metres."""
    return tractor_for(car)[:2]
