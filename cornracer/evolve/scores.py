"""The fitness of a generation, and the order that it puts the cars in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.track.line import Array


def total(values: Array) -> Array:
    """Return the sum of (starts, n) values over the starts, shape (n,).

    It adds row by row, so that a car's sum never depends on how many other cars there are.
    """
    return sum(values, np.zeros(values.shape[1]))


class Scores(NamedTuple):
    """Each genome's fitness, and a second number that orders those whose fitness is equal."""

    fitness: Array  # (n,), higher is better
    tie_break: Array  # (n,), higher is better

    @classmethod
    def of(cls, fitness: Array) -> "Scores":
        """Return scores that leave ties in the order of their rows."""
        return cls(fitness, np.zeros(len(fitness)))

    def ranking(self) -> NDArray[np.intp]:
        """Return the rows from the best to the worst, shape (n,)."""
        return np.lexsort((-self.tie_break, -self.fitness))

    def key(self, row: int) -> tuple[float, float]:
        """Return one row as a tuple that compares as the ranking does."""
        return float(self.fitness[row]), float(self.tie_break[row])

    def beats(self, key: tuple[float, float]) -> NDArray[np.bool_]:
        """Return whether each row is better than a `key`, shape (n,)."""
        return (self.fitness > key[0]) | ((self.fitness == key[0]) & (self.tie_break > key[1]))
