"""Differential crossover, which breeds a whole generation's children at once.

Good coefficients come in combinations, and the difference between two good cars points along one.
So a child is its parent, moved towards the leading cars, plus part of such a difference.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cornracer.sim.state import Floats
from cornracer.track.line import Array

Rows = NDArray[np.intp]

LEADERS = 3  # drawn for each child from the best tenth of the generation
TOWARDS_LEADERS = (0.7, 1.3)  # the share of the way from the parent to the leaders' mean
DIFFERENCE_WEIGHT = (0.3, 0.9)  # the share of the difference between two other parents


class Crossed(NamedTuple):
    """What a crossover made of a generation's parents."""

    genes: Array  # (children, genes)
    mates: Rows  # (children, m): the rows of the other cars that each child has genes from
    shares: Array | None = None  # (children, 2): towards the leaders, and of the difference


def best_tenth(ranking: Rows) -> Rows:
    """Return the rows that leaders are drawn from."""
    return ranking[: max(len(ranking) // 10, LEADERS)]


def mate_differential(genomes: Floats, parents: Rows, ranking: Rows, rng: Generator) -> Crossed:
    """Return a child for each column of `parents`, (3, children): its own parent and two others.

    The mates of a child are those two others, and then its three leaders.
    """
    own, first, second = genomes[parents]
    count, best = len(own), best_tenth(ranking)
    leaders = best[rng.integers(len(best), size=(LEADERS, count))]
    towards = rng.uniform(*TOWARDS_LEADERS, (count, 1))
    weight = rng.uniform(*DIFFERENCE_WEIGHT, (count, 1))
    genes = own + towards * (genomes[leaders].mean(axis=0) - own) + weight * (first - second)
    return Crossed(genes, np.vstack([parents[1:], leaders]).T, np.hstack([towards, weight]))
