"""A fitness: a weighted sum of named terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from cornracer.evolve.fitness.race_time import race_time
from cornracer.evolve.fitness.terms import TERMS, Term
from cornracer.evolve.scores import Scores
from cornracer.track.line import Array

if TYPE_CHECKING:
    from cornracer.evolve.results import Results


@dataclass(frozen=True)
class Fitness:
    """The number that evolution maximises. It decides both selection and the champion."""

    summary: str
    weights: Mapping[str, float]  # by the name of the term
    varied_weights: Mapping[str, float] | None = None  # where each generation's trial is a new one
    stretch_weights: Mapping[str, float] | None = None  # where that trial is of stretches
    # The default fitness ranks cars as their race time does, which therefore breaks its ties.
    is_default: bool = False
    terms: Mapping[str, Term] = field(default_factory=lambda: TERMS)

    def for_run(
        self, trial_varies: bool, weights: Mapping[str, float], on_stretches: bool = False
    ) -> "Fitness":
        """Return the fitness for one kind of trial, with some of its weights replaced."""
        own = (trial_varies and self.varied_weights) or self.weights
        own = (on_stretches and self.stretch_weights) or own
        used = {name: weight for name, weight in {**own, **weights}.items() if weight}
        # The race time would pull the search its own way once the weights ask for something else.
        return replace(self, weights=used, is_default=self.is_default and used == own)

    @property
    def needs_clearance(self) -> bool:
        """Whether the simulator has to measure the gap to the walls for it."""
        return any(self.terms[name].needs_clearance for name in self.weights)

    def by_term(self, results: "Results") -> dict[str, Array]:
        """Return each weighted term, shape (n,). They add up to the fitness."""
        return {name: w * self.terms[name].function(results) for name, w in self.weights.items()}

    def score(self, results: "Results", tie_break: Array | None = None) -> Scores:
        """Return the cars' scores, and keep their fitness in `results.fitness`.

        `tie_break` is that of an earlier call, to save working it out again.
        """
        results.fitness = sum(self.by_term(results).values(), np.zeros(len(results)))
        if tie_break is not None:
            return Scores(results.fitness, tie_break)
        if self.is_default:
            return Scores(results.fitness, race_time(results))
        return Scores.of(results.fitness)
