"""The reference lap: a racing line, driven at the limits of a point mass with the car's grip."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cornracer.model.car import Car
from cornracer.track.line import Array, as_path, curvatures, distances_along
from cornracer.track.model import Track

FLYING_LAPS = 3  # driven in a row, so that the speed at the start line has settled


class ReferenceLap(NamedTuple):
    """A racing line in metres, the speeds along it, and the lap time from a standing start."""

    line: Array  # (n, 2)
    speeds: Array  # (n,), m/s
    time_s: float


@lru_cache(maxsize=16)
def reference_lap(track: Track, car: Car | None = None) -> ReferenceLap:
    """Return the fastest lap along the track's racing lines, by default for its own car.

    It is a yardstick, not a bound: a good driver can beat it by a little.
    """
    from cornracer.track.racing_line import racing_lines  # scipy is slow to import

    car = car or track.car
    laps = (lap_along(line, track.closed, car) for line in racing_lines(track, car.width))
    return min(laps, key=lambda lap: lap.time_s)


def lap_along(line: Array, closed: bool, car: Car, flying: bool = False) -> ReferenceLap:
    """Return the lap of a point mass that follows `line`, (n, 2) in m, at the car's limits.

    It starts from rest, unless the lap is a `flying` one of a loop, which begins as it ends.
    """
    steps = np.diff(distances_along(as_path(line, closed))).tolist()
    bends = as_path(abs(curvatures(line, closed)), closed)
    speeds = np.minimum(np.sqrt(car.grip / (bends + 1e-12)), car.top_speed).tolist()
    bend = bends.tolist()

    def spare_grip(at: int) -> float:
        return math.sqrt(max(car.grip**2 - (speeds[at] ** 2 * bend[at]) ** 2, 0))

    for _ in range(1 + closed):  # a loop ends at a speed that can make the first corner again
        speeds[-1] = min(speeds[-1], speeds[0]) if closed else speeds[-1]
        for at in range(len(steps), 0, -1):
            braking = min(spare_grip(at), car.brake) + car.drag * speeds[at] ** 2
            speeds[at - 1] = min(
                speeds[at - 1], math.sqrt(speeds[at] ** 2 + 2 * steps[at - 1] * braking)
            )
    for _ in range(FLYING_LAPS if flying else 1):
        speeds[0] = speeds[-1] if flying else 0.0
        for at, step in enumerate(steps):
            push = min(spare_grip(at), car.drive, car.power / max(speeds[at], 1))
            gain = 2 * step * (push - car.drag * speeds[at] ** 2)
            speeds[at + 1] = min(speeds[at + 1], math.sqrt(speeds[at] ** 2 + gain))
    pace = np.array(speeds)
    time = float((2 * np.array(steps) / (pace[1:] + pace[:-1])).sum())
    return ReferenceLap(line, pace[: len(line)], time)
