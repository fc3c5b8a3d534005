"""A car as DEAP's operators see it: a list of genes with a fitness."""

from collections.abc import Iterable
from typing import Any

from deap import base

from cornracer.evolve.scores import Scores
from cornracer.sim.state import Floats


class CarFitness(base.Fitness):
    """DEAP's fitness, maximised: the fitness itself, and then the number that breaks ties."""

    weights = (1.0, 1.0)

    def __init__(self, values: tuple[float, ...] = ()) -> None:
        self.wvalues = values  # every weight is 1, and DEAP's own checks would slow a generation


class Individual(list[float]):
    """A genome for DEAP. `row` is its place in its generation."""

    __slots__ = ("fitness", "row")

    def __init__(self, genes: Iterable[float] = (), row: int = -1, values: Any = ()) -> None:
        self.extend(genes)
        self.row, self.fitness = row, CarFitness(values)


class Population(list[Individual]):
    """Individuals that note the row of each one drawn, so that tournaments can be shown."""

    def __init__(self, genomes: Floats, scores: Scores) -> None:
        columns = scores if scores.tie_break.any() else scores[:1]
        values = zip(*(column.tolist() for column in columns), strict=True)
        super().__init__(map(Individual, genomes.tolist(), range(len(genomes)), values))
        self.drawn: list[int] = []

    def __getitem__(self, index: Any) -> Any:
        self.drawn.append(index)
        return list.__getitem__(self, index)
