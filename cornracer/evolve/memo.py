"""The memo: it remembers what each car did, so that no car is simulated twice."""

from collections.abc import Callable
from itertools import islice

import numpy as np

from cornracer.sim.state import Floats


class Memo:
    """A dict from (trial, genes) to a row of outcomes, which forgets the longest unused.

    It holds what the cars did and not their fitness, so it stays right for any fitness.
    """

    def __init__(self, capacity: int, dtype: np.dtype) -> None:
        self.capacity, self._dtype, self.hits = capacity, dtype, 0
        self._rows: dict[bytes, bytes] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def look_up(
        self, trial_key: bytes, genomes: Floats, simulate: Callable[[Floats], np.ndarray]
    ) -> np.ndarray:
        """Return a row for each genome, shape (n, k), and `simulate` only those that are new.

        `trial_key` must stand for everything but the genes that the row depends on.
        """
        known = self._rows
        keys = [trial_key + genes for genes in rows_as_bytes(genomes)]
        unknown = {key: row for row, key in enumerate(keys) if key not in known}
        if unknown:
            new = simulate(genomes[list(unknown.values())])
            known.update(zip(unknown, rows_as_bytes(new), strict=True))
        self.hits += len(keys) - len(unknown)
        for key in keys:
            known[key] = known.pop(key)
        rows = bytearray().join([known[key] for key in keys])
        for key in list(islice(known, max(len(known) - self.capacity, 0))):
            del known[key]
        return np.frombuffer(rows, self._dtype).reshape(len(keys), -1)


def rows_as_bytes(table: np.ndarray) -> list[bytes]:
    """Return each row of an array as bytes, which a dict or a set can hold."""
    table = np.ascontiguousarray(table)
    rows: list[bytes] = np.frombuffer(table, f"V{table[:1].nbytes}").tolist()
    return rows
