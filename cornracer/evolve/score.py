"""How a car did, and the DEAP individual that carries it."""

from collections.abc import Iterable
from typing import NamedTuple

from deap import base


class Score(NamedTuple):
    distance_m: float  # along the course, over all of a trial's starts
    time_s: float  # for the laps, with penalties for strain and failure
    finished: bool  # from every start
    lap_s: float | None  # from the first track's start line
    crash: tuple[float, float] | None  # where the first start's run ended early
    speed: float = 0.0  # m/s along the course

    @property
    def rank(self) -> tuple[float, float]:
        """Larger is better: distance, then time."""
        return self.distance_m, -self.time_s


class Fitness(base.Fitness):
    weights = (1.0, 1.0)

    def __init__(self, score: Score) -> None:
        self.wvalues = score.rank  # DEAP's own constructor takes a third of a generation's breeding


class Individual(list[float]):
    def __init__(self, genes: Iterable[float], score: Score) -> None:
        super().__init__(genes)
        self.fitness = Fitness(score)
