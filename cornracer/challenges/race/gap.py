"""The built-in rival. It follows the gap: the direction in which the whole car can go furthest."""

import math

import numpy as np
from numpy.typing import NDArray

from cornracer.model.car import Car

Beams = NDArray[np.floating]

BEAMS_POOLED = 5  # their median stands for them all, which thins the scan and its noise
BERTH = 1.3  # car widths from the car's middle to anything that it passes
HORIZON = 4.0  # beats of driving; a gap that is deeper still is no better
AIM = 0.5  # beats of driving to the point that it steers for
BRAKING, CORNERING, PEDAL = 0.32, 0.65, 0.6  # shares of the grip
SWITCH_COST = 0.15  # of a gap's depth, per rad from the last gap
SWERVE = 2.5  # car lengths sideways in a beat that halve a gap's appeal


class FollowTheGap:
    """A `Driver`, as a user would write one."""

    def __init__(self, car: Car) -> None:
        self._car, self._bearing = car, 0.0
        self._beat_s = math.sqrt(car.length / car.grip)  # a small car has less time

    def plan(
        self, ranges: Beams, angle_min: float, angle_increment: float, speed: float
    ) -> tuple[float, float]:
        car, beat_m = self._car, self._beat_s * abs(speed)
        angles, metres = _thinned(ranges, angle_min, angle_increment)
        reach = self._reach(angles, metres)
        sideways = angles * beat_m / (SWERVE * car.length)
        appeal = (1 - SWITCH_COST * abs(angles - self._bearing)) / (1 + sideways**2)
        best = np.argmax(np.minimum(reach, HORIZON * beat_m + 6 * car.length) * appeal)
        self._bearing = float(angles[best])
        aim = min(AIM * beat_m + car.length, max(reach[best], car.length))
        bend = 2 * math.sin(self._bearing) / aim
        room = (reach[best] + reach[abs(angles).argmin()]) / 2 - car.length
        return math.atan(car.wheelbase * bend), self._pace(speed, room, bend)

    def _reach(self, angles: Beams, metres: Beams) -> Beams:
        """How far the car gets in each direction. Near things block a wider angle than far ones."""
        berth = BERTH * self._car.width
        shadows = np.arcsin(berth / np.maximum(metres, 1.1 * berth))
        return np.where(abs(angles[:, None] - angles) <= shadows, metres, np.inf).min(axis=1)

    def _pace(self, speed: float, room: float, bend: float) -> float:
        """Slow enough to stop and to turn, and gentle enough on the pedals not to spin."""
        car = self._car
        to_stop = math.sqrt(2 * BRAKING * car.grip * max(room, 0))
        to_turn = math.sqrt(CORNERING * car.grip / max(abs(bend), 1e-9))
        wanted, pedal = max(min(to_stop, to_turn), car.walking_pace), PEDAL * car.grip
        return min(max(wanted, speed - pedal / car.brake_gain), speed + pedal / car.drive_gain)


def _thinned(ranges: Beams, angle_min: float, angle_increment: float) -> tuple[Beams, Beams]:
    """The angles and ranges of fewer beams, in front of the car."""
    pools = np.sort(ranges[: len(ranges) - len(ranges) % BEAMS_POOLED].reshape(-1, BEAMS_POOLED))
    middle = BEAMS_POOLED // 2
    angles = angle_min + angle_increment * (np.arange(len(pools)) * BEAMS_POOLED + middle)
    in_front = abs(angles) < 0.55 * math.pi
    return angles[in_front].astype(np.float32), pools[in_front, middle]
