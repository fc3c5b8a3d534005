"""The record of how one generation was bred from the one before."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from cornracer.evolve.operators.differential import Crossed, Rows
from cornracer.evolve.scores import Scores
from cornracer.evolve.settings import Settings
from cornracer.sim.state import Floats
from cornracer.track.line import Array, Flags


class Birth(NamedTuple):
    """Where one car of the new generation came from. Rows are those of the parents' generation."""

    kind: Literal["elite", "survivor", "child"]
    parent: int | None  # None for a champion that the parents' generation did not hold
    mates: tuple[int, ...]  # the other cars that it has genes from; none without a crossover
    shares: tuple[float, ...]  # if it was differential: towards the leaders, and of the difference
    # Its genes after each stage, shape (genes,). A stage that it skipped changes nothing.
    after_crossover: Floats
    after_mirroring: Floats
    genes: Floats

    @property
    def mutated(self) -> Flags:
        """Whether each gene was changed by mutation, shape (genes,)."""
        return self.genes != self.after_mirroring


@dataclass(frozen=True)
class Breeding:
    """One step of the genetic algorithm. The offspring are the elites, survivors and children."""

    generation: int  # the parents', counted from 1
    settings: Settings  # as they stood, with any changes made during the run
    mutation_size: float  # after cooling
    genomes: Floats  # (n, genes), the parents' generation
    scores: Scores
    selected: Rows  # (k,), the rows that selection chose as parents
    tournaments: Rows | None  # (k, size): the rows that met for each of those places
    elites: list[int | None]  # the row of each elite
    survivors: Rows  # the selected rows that live on unchanged
    parents: Rows  # (children,), the row that each child began as a copy of
    crossover: Crossed  # what each child would be if it were crossed
    is_crossed: Flags  # (children,)
    mirrored: Array  # (children, genes), the children just before mutation
    offspring: Floats  # (n, genes), the next generation

    def birth(self, row: int) -> Birth:
        """Return the origin of one row of the offspring."""
        genes, child = self.offspring[row], row - len(self.elites) - len(self.survivors)
        if row < len(self.elites):
            return Birth("elite", self.elites[row], (), (), genes, genes, genes)
        if child < 0:
            return Birth("survivor", int(self.survivors[child]), (), (), genes, genes, genes)
        parent, mirrored = int(self.parents[child]), self.mirrored[child].astype(np.float32)
        if not self.is_crossed[child]:
            return Birth("child", parent, (), (), mirrored, mirrored, genes)
        crossed, mates, shares = self.crossover
        return Birth(
            "child",
            parent,
            tuple(mates[child].tolist()),
            () if shares is None else tuple(shares[child].tolist()),
            crossed[child].astype(np.float32),
            mirrored,
            genes,
        )
