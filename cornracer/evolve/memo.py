"""Remembers scores, so that no car is simulated twice."""

from collections.abc import Callable
from itertools import islice

import numpy as np

from cornracer.evolve.score import SCORE, Scores
from cornracer.sim.state import Floats


class Memo:
    """A dict from (trial, genes) to score that forgets what was used longest ago."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.hits = capacity, 0
        self._scores: dict[bytes, bytes] = {}

    def __len__(self) -> int:
        return len(self._scores)

    def look_up(
        self, trial_key: bytes, genomes: Floats, simulate: Callable[[Floats], Scores]
    ) -> Scores:
        """`trial_key` must stand for everything but the genes that a score depends on."""
        known = self._scores
        keys = [trial_key + genes for genes in rows_as_bytes(genomes)]
        unknown = {key: row for row, key in enumerate(keys) if key not in known}
        if unknown:
            scores = simulate(genomes[list(unknown.values())])
            known.update(zip(unknown, rows_as_bytes(scores), strict=True))
        self.hits += len(keys) - len(unknown)
        for key in keys:
            known[key] = known.pop(key)
        rows = bytearray().join([known[key] for key in keys])
        for key in list(islice(known, max(len(known) - self.capacity, 0))):
            del known[key]
        return np.frombuffer(rows, SCORE)


def rows_as_bytes(table: np.ndarray) -> list[bytes]:
    table = np.ascontiguousarray(table)
    rows: list[bytes] = np.frombuffer(table, f"V{table[:1].nbytes}").tolist()
    return rows
