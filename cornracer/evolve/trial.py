"""A set of runs that every car makes, and the score that it gets for them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cornracer.evolve.score import Score
from cornracer.sim.rollout import Episode
from cornracer.sim.state import Status


class Trial:
    def __init__(self, key: bytes, episodes: Sequence[Episode], strain_cost: float) -> None:
        """`key` names it in the memo. `strain_cost` is the seconds added per second of `strain`."""
        self.key, self.episodes, self._strain_cost = key, episodes, strain_cost
        self._lengths = np.array(
            [[world.track.length_m] for world, _, starts in episodes for _ in range(starts.size)]
        )

    def scores(self, tallies: NDArray[np.void]) -> list[Score]:
        """From the final tallies, (starts, cars)."""
        finished = tallies["status"] == Status.FINISHED
        lap = tallies["first_lap_s"] + self._strain_cost * tallies["strain"]
        lengths, walk = self._lengths, self.episodes[0].world.car.walking_pace
        failure = (1.5 * lengths - 0.3 * np.minimum(tallies["distance_m"], lengths)) / walk
        time = np.where(finished, lap, failure)
        first, origin = tallies[0], self.episodes[0].world.origin
        ends = zip(
            (first["x"] + origin[0]).tolist(), (first["y"] + origin[1]).tolist(), strict=True
        )
        columns = (
            # Row by row, so that a car's sum never depends on how many others there are.
            sum(tallies["distance_m"], np.zeros(len(first))).tolist(),
            sum(time, np.zeros(len(first))).tolist(),
            finished.all(axis=0).tolist(),
            [lap or None for lap in first["first_lap_s"].tolist()],
            [None if done else end for done, end in zip(finished[0].tolist(), ends, strict=True)],
        )
        return list(map(Score, *columns))
