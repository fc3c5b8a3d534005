"""Selection operators, with DEAP's signature: (individuals, k) -> k individuals."""

import random
from itertools import cycle, islice
from types import SimpleNamespace

from deap import tools

from cornracer.evolve.operators.individual import Individual


class _Slice(SimpleNamespace):
    """An individual's slice of the roulette wheel, which serves as its own `fitness`."""

    def __lt__(self, other: "_Slice") -> bool:
        return bool(self.values < other.values)


def select_roulette(individuals: list[Individual], k: int) -> list[Individual]:
    """Return k individuals, each drawn with a chance in proportion to its fitness.

    DEAP's roulette needs positive numbers, so where any fitness is negative, all are raised until
    the worst is zero.
    """
    values = [individual.fitness.wvalues[0] for individual in individuals]
    floor = min(*values, 0.0)
    if max(values) == floor:
        return list(tools.selRandom(individuals, k))
    wheel = [
        SimpleNamespace(owner=individual, fitness=_Slice(values=(value - floor,)))
        for individual, value in zip(individuals, values, strict=True)
    ]
    chosen: list[Individual] = []
    while len(chosen) < k:  # rounding can let a spin fall off the end of the wheel
        chosen += [place.owner for place in tools.selRoulette(wheel, k - len(chosen))]
    return chosen


def select_rank(individuals: list[Individual], k: int) -> list[Individual]:
    """Return k individuals, with n chances for the best of n, and one chance for the worst."""
    ranked = tools.selBest(individuals, len(individuals))
    return random.choices(ranked, weights=range(len(ranked), 0, -1), k=k)


def select_best(individuals: list[Individual], k: int) -> list[Individual]:
    """Return k individuals by taking the best third over and over (truncation selection)."""
    return list(islice(cycle(tools.selBest(individuals, max(len(individuals) // 3, 2))), k))
