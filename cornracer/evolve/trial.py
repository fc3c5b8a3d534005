"""A set of runs that every car makes, and the score that it gets for them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cornracer.evolve.score import SCORE, Scores
from cornracer.sim.rollout import Episode
from cornracer.sim.state import Status
from cornracer.track.line import Array

RELIABLE = 0.9  # of the starts
RARE_FAILURE_LAPS = 3.0
IMPACT_S = 6.0  # for each walking pace of speed: where all cars crash, the gentlest are the best


class Trial:
    def __init__(self, key: bytes, episodes: Sequence[Episode], strain_cost: float) -> None:
        """`key` names it in the memo. `strain_cost` is the seconds added per second of `strain`."""
        self.key, self.episodes, self._strain_cost = key, episodes, strain_cost
        self._lengths = np.array(
            [[world.track.length_m] for world, _, starts in episodes for _ in range(starts.size)]
        )

    def scores(self, outcomes: NDArray[np.void]) -> Scores:
        """From the final outcomes, (starts, cars)."""
        finished = outcomes["status"] == Status.FINISHED.value
        first, world = outcomes[0], self.episodes[0].world
        scores = np.empty(len(first), SCORE)
        scores["distance_m"] = distances = _total(outcomes["distance_m"])
        scores["time_s"] = _total(self._times(outcomes, finished))
        scores["speed"] = distances / _total(outcomes["decisions"] * world.car.period)
        scores["lap_s"] = first["first_lap_s"]
        scores["end"].T[:] = first["x"] + world.origin[0], first["y"] + world.origin[1]
        scores["crashed"], scores["finished"] = ~finished[0], finished.all(axis=0)
        return scores

    def _times(self, outcomes: NDArray[np.void], finished: NDArray[np.bool_]) -> Array:
        """A failure costs over a lap at walking pace, or a reliable car a few laps at its own."""
        lengths, walk = self._lengths, self.episodes[0].world.car.min_speed
        laps = (outcomes["first_lap_s"] + self._strain_cost * outcomes["grip_excess"]) * finished
        failure = (1.5 * lengths - 0.3 * np.minimum(outcomes["distance_m"], lengths)) / walk
        failure += IMPACT_S * outcomes["speed"] / walk
        pace = _total(laps) / np.maximum(_total(lengths * finished), 1e-9)
        rare = finished.mean(axis=0) >= RELIABLE
        failure = np.where(rare, RARE_FAILURE_LAPS * pace * lengths, failure)
        return np.where(finished, laps, failure)


def _total(values: Array) -> Array:
    """Row by row, so that a car's sum never depends on how many others there are."""
    return sum(values, np.zeros(values.shape[1]))
