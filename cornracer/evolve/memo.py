"""Remembers scores, so that no car is simulated twice."""

import hashlib
from collections.abc import Callable
from itertools import islice

import numpy as np

from cornracer.evolve.score import Score
from cornracer.sim.state import Floats


class Memo:
    """A dict from (trial, genes) to score that forgets what was used longest ago."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.hits = capacity, 0
        self._scores: dict[bytes, Score] = {}

    def __len__(self) -> int:
        return len(self._scores)

    def look_up(
        self, trial_key: bytes, genomes: Floats, simulate: Callable[[Floats], list[Score]]
    ) -> list[Score]:
        """`trial_key` must stand for everything but the genes that a score depends on."""
        keys = [hashlib.sha256(trial_key + genes.tobytes()).digest() for genes in genomes]
        unknown = {key: row for row, key in enumerate(keys) if key not in self._scores}
        if unknown:
            rows = np.fromiter(unknown.values(), int)
            self._scores.update(zip(unknown, simulate(genomes[rows]), strict=True))
        self.hits += len(keys) - len(unknown)
        for key in keys:
            self._scores[key] = self._scores.pop(key)
        scores = [self._scores[key] for key in keys]
        for key in list(islice(self._scores, max(len(self._scores) - self.capacity, 0))):
            del self._scores[key]
        return scores
