"""The built-in rival `gap`, which steers in the direction where the whole car can go furthest."""

import math

import numpy as np
from numpy.typing import NDArray

from cornracer.model.car import Car

Beams = NDArray[np.floating]

# Look-aheads are measured in the car's time scale, √(length / grip), so they suit any size of car.
BEAMS_POOLED = 5  # neighbouring beams that are replaced by their median, which also removes noise
CLEARANCE = 1.3  # car widths from the car's centre to anything that it passes
HORIZON = 4.0  # time scales of driving; a gap that is deeper than this is no better
LOOK_AHEAD = 0.5  # time scales of driving to the point that the car steers for
BRAKING, CORNERING, PEDAL = 0.32, 0.65, 0.6  # fractions of the grip
SWITCH_COST = 0.15  # fraction of a gap's score that is lost per rad from the last chosen gap
SWERVE_LENGTHS = 2.5  # car lengths of sideways motion in one time scale that halve a gap's score


class FollowTheGap:
    """A follow-the-gap driver, with the same `plan` method as a user's `Driver`."""

    def __init__(self, car: Car) -> None:
        self._car, self._bearing = car, 0.0
        self._time_scale_s = math.sqrt(car.length / car.grip)

    def plan(
        self, ranges: Beams, angle_min: float, angle_increment: float, speed: float
    ) -> tuple[float, float]:
        """Return (steering angle in rad, target speed in m/s) for a scan of (beams,) metres."""
        car, scale_m = self._car, self._time_scale_s * abs(speed)
        angles, metres = _downsampled(ranges, angle_min, angle_increment)
        free_m = self._free_distances(angles, metres)
        sideways = angles * scale_m / (SWERVE_LENGTHS * car.length)
        weight = (1 - SWITCH_COST * abs(angles - self._bearing)) / (1 + sideways**2)
        best = np.argmax(np.minimum(free_m, HORIZON * scale_m + 6 * car.length) * weight)
        self._bearing = float(angles[best])
        look_ahead = min(LOOK_AHEAD * scale_m + car.length, max(free_m[best], car.length))
        curvature = 2 * math.sin(self._bearing) / look_ahead
        room = (free_m[best] + free_m[abs(angles).argmin()]) / 2 - car.length
        return math.atan(car.wheelbase * curvature), self._target_speed(speed, room, curvature)

    def _free_distances(self, angles: Beams, metres: Beams) -> Beams:
        """Return the metres that the car can go in each direction, shape (n,).

        A near obstacle blocks a wider angle than a far one.
        """
        clearance = CLEARANCE * self._car.width
        blocked_angles = np.arcsin(clearance / np.maximum(metres, 1.1 * clearance))
        return np.where(abs(angles[:, None] - angles) <= blocked_angles, metres, np.inf).min(axis=1)

    def _target_speed(self, speed: float, room: float, curvature: float) -> float:
        """Return a speed in m/s at which the car can stop within `room` and take the bend.

        It stays close to the present speed, because hard braking or accelerating spins the car.
        """
        car = self._car
        to_stop = math.sqrt(2 * BRAKING * car.grip * max(room, 0))
        to_turn = math.sqrt(CORNERING * car.grip / max(abs(curvature), 1e-9))
        wanted, pedal = max(min(to_stop, to_turn), car.min_speed), PEDAL * car.grip
        return min(max(wanted, speed - pedal / car.brake_gain), speed + pedal / car.drive_gain)


def _downsampled(ranges: Beams, angle_min: float, angle_increment: float) -> tuple[Beams, Beams]:
    """Return the angles (rad) and ranges (m) of the downsampled beams in front of the car."""
    pools = np.sort(ranges[: len(ranges) - len(ranges) % BEAMS_POOLED].reshape(-1, BEAMS_POOLED))
    middle = BEAMS_POOLED // 2
    angles = angle_min + angle_increment * (np.arange(len(pools)) * BEAMS_POOLED + middle)
    in_front = abs(angles) < 0.55 * math.pi
    return angles[in_front].astype(np.float32), pools[in_front, middle]
