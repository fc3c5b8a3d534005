"""What the window keeps of a run's latest generations: every car, its score and its parents."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cornracer.app.core.painter import distance, lap_time
from cornracer.base.text import counted
from cornracer.evolve.breeding import Birth, Breeding
from cornracer.evolve.cma import Recombination
from cornracer.evolve.fitness.race_time import race_time
from cornracer.evolve.fitness.weighted_sum import Fitness
from cornracer.evolve.operators.differential import Rows
from cornracer.evolve.results import Results
from cornracer.evolve.run import Run
from cornracer.evolve.scores import Scores
from cornracer.evolve.user_code import OWN_TERM
from cornracer.sim.state import Floats, Status
from cornracer.track.line import Array

MOST_GENERATIONS = 30
MOST_GENES = 2_000_000  # in all kept generations; a breeding holds about 20 bytes for each


@dataclass(frozen=True, eq=False)
class ScoredGeneration:
    """A generation that has been scored. It only refers to the run's arrays, so it is cheap."""

    number: int
    genomes: Floats  # (n, genes)
    results: Results
    fitness: Fitness
    breeding: Breeding | None  # how the genetic algorithm made the next generation from it
    recombination: Recombination | None  # or how CMA-ES did

    @classmethod
    def latest_of(cls, run: Run) -> "ScoredGeneration":
        """Return the generation that a run has just driven."""
        assert run.last_results
        scored = len(run.history), run.last_genomes, run.last_results, run.fitness
        return cls(*scored, run.breeding, run.recombination)

    @cached_property
    def ranking(self) -> Rows:
        """The rows from the best car to the worst, as the search ordered them."""
        if self.breeding:
            return self.breeding.scores.ranking()
        if not self.fitness.is_default:
            return Scores.of(self.results.fitness).ranking()
        return Scores(self.results.fitness, race_time(self.results)).ranking()

    @cached_property
    def ranks(self) -> Rows:
        """Each row's place in the ranking, counted from 1."""
        return np.argsort(self.ranking) + 1

    @cached_property
    def crashes(self) -> Array:
        """Where the cars that did not finish came to a stop, shape (n, 2)."""
        return self.results.end[~self.results.finished_starts[0]]

    @cached_property
    def terms(self) -> dict[str, Array]:
        """Each weighted term of the fitness, shape (n,).

        A user's own term is what the others leave over, so that their code is not run again.
        """
        named = {name: w for name, w in self.fitness.weights.items() if name != OWN_TERM}
        terms = replace(self.fitness, weights=named).by_term(self.results)
        if OWN_TERM in self.fitness.weights:
            terms[OWN_TERM] = self.results.fitness - sum(terms.values())
        return terms

    def name(self, row: int) -> str:
        """Return what the window calls a car, which is its rank: "#12"."""
        return f"#{self.ranks[row]}"

    def outcome(self, row: int) -> str:
        """Return how a car's drive ended, in a few words."""
        results = self.results
        if results.trial.has_stretches:
            finished = results.finished_starts[:, row]
            words = f"finished {finished.sum()} of {len(finished)} stretches"
            crashes = (results.outcomes["status"][:, row] == Status.CRASHED).sum()
            return words + f", and crashed on {crashes}" * bool(crashes)
        if results.finished[row]:
            return f"lapped in {lap_time(results.lap_s[row])}"
        if results.finished_starts[:, row].all():
            return "lapped, but not on all of a champion's test laps"
        ending = "crashed" if results.crashed[row] else "stopped"
        return f"{ending} after {distance(results.distance_m[row])}"


Lineage = tuple[ScoredGeneration, ...]  # generations in a row, the oldest first


def extended(lineage: Lineage, newest: ScoredGeneration) -> Lineage:
    """Return a lineage with one more generation, and without any that are too old to keep."""
    kept = min(max(MOST_GENES // newest.genomes.size, 2), MOST_GENERATIONS)
    return (*lineage, newest)[-kept:]


class ScoredCar(NamedTuple):
    """One car of a lineage's last generation."""

    lineage: Lineage
    row: int

    @property
    def generation(self) -> ScoredGeneration:
        """The generation that it drove in."""
        return self.lineage[-1]

    @property
    def genes(self) -> Floats:
        """Its genome, shape (genes,)."""
        return self.generation.genomes[self.row]

    @property
    def title(self) -> str:
        """Its rank and its generation, in words."""
        return f"Car {self.generation.name(self.row)} of generation {self.generation.number:,}"

    @property
    def birth(self) -> Birth | None:
        """How it was bred, if it was and the generation before is still kept."""
        breeding = self.lineage[-2].breeding if len(self.lineage) > 1 else None
        return breeding.birth(self.row) if breeding else None

    def parents(self) -> list["ScoredCar"]:
        """Return the cars that it has genes from. The one that it began as a copy of is first."""
        birth = self.birth
        rows = (birth.parent, *birth.mates) if birth and birth.parent is not None else ()
        return [ScoredCar(self.lineage[:-1], row) for row in dict.fromkeys(rows)]

    def origin(self) -> str:
        """Return a sentence on where it came from."""
        number, birth = self.generation.number, self.birth
        if self.generation.recombination:
            if self.row == 0:
                return "It is the centre of the cloud that CMA-ES drew this generation from."
            return "CMA-ES drew it at random round the centre, so it has no parents of its own."
        if number == 1:
            return "It is of the first generation, so it has no parents."
        if birth is None:
            return f"Its parents drove in generation {number - 1:,}, which the window has not kept."
        if birth.parent is None:
            return "It is the champion from an earlier generation, brought back as an elite."
        parent, *mates = (one.generation.name(one.row) for one in self.parents())
        parent += f" of generation {number - 1:,}"
        if birth.kind == "elite":
            return f"It is {parent}, kept unchanged as an elite."
        if birth.kind == "survivor":
            return f"It is {parent}, which was selected and lived on unchanged."
        mutated = f"{counted(int(birth.mutated.sum()), 'gene')} mutated"
        if not birth.mates:
            return f"It is a copy of {parent}, with {mutated}."
        return f"It is a child of {parent}, crossed with {', '.join(mates) or 'itself'}; {mutated}."
