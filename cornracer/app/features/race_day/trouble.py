"""Notices that a person is stuck or facing the wrong way, and says when to help them."""

import math

import numpy as np

from cornracer.sim.solo import CarState
from cornracer.track.line import as_path
from cornracer.track.model import Track

TELL_AFTER_S, HELP_AFTER_S = 1.2, 3.0  # of trying to drive on, and getting no further
PROGRESS = 0.75  # car lengths that count as getting further
WRONG_WAY = 0.6 * math.pi  # rad from the direction of the road


class Trouble:
    """How long a person has been trying in vain to get further along the track."""

    def __init__(self, track: Track, car_length: float) -> None:
        self._track, self._step_m = track, PROGRESS * car_length
        self._headings = as_path(track.headings, track.closed)
        self.is_wrong_way = False
        self.clear()

    def clear(self) -> None:
        """Begin afresh, wherever the car is next."""
        self._mark_m, self._trying_s = -math.inf, 0.0

    def note(self, state: CarState, pedal: float, dt: float) -> None:
        """Count `dt` more seconds. Only time on the throttle counts, so reversing is left alone."""
        track = self._track
        point = int(np.searchsorted(track.along, state.distance_m % track.length_m))
        turned = math.remainder(state.heading - self._headings[point], math.tau)
        self.is_wrong_way = abs(turned) > WRONG_WAY
        if state.distance_m > self._mark_m + self._step_m:
            self._mark_m, self._trying_s = state.distance_m, 0.0
        elif pedal > 0:
            self._trying_s += dt
        if not self.is_wrong_way:  # so that making up lost ground is progress too
            self._mark_m = min(self._mark_m, state.distance_m)

    @property
    def is_stuck(self) -> bool:
        """Whether the person should be told what to do."""
        return self._trying_s > TELL_AFTER_S

    @property
    def needs_help(self) -> bool:
        """Whether the car should be put back on the road."""
        return self._trying_s > HELP_AFTER_S
