"""The evolution loop that races and duels share: ask, evaluate, tell."""

from collections.abc import Callable
from typing import Protocol

from cornracer.evolve.scores import Scores
from cornracer.sim.state import Floats


class Strategy(Protocol):
    """A search that proposes genomes and learns from their scores."""

    def ask(self) -> Floats:
        """Return the genomes to evaluate next, shape (n, genes)."""

    def tell(self, scores: Scores, champion: Floats) -> None:
        """Learn from those genomes' scores, and prepare the next ones."""

    def do_deferred_work(self) -> None:
        """Do any work that does not have to wait for the scores."""


class Evaluator(Protocol):
    """A task that scores genomes, and keeps the best one that it has validated."""

    @property
    def champion_genes(self) -> Floats:
        """The genes of the champion, shape (genes,)."""

    def evaluate(self, generation: int, genomes: Floats, meanwhile: Callable[[], None]) -> Scores:
        """Return the scores of a generation, counted from 0. Call `meanwhile` while waiting."""


def evolve_generation(
    strategy: Strategy, evaluator: Evaluator, generation: int
) -> tuple[Floats, Scores]:
    """Evaluate one generation and breed the next. Return the genomes and scores of the first."""
    genomes = strategy.ask()
    scores = evaluator.evaluate(generation, genomes, strategy.do_deferred_work)
    strategy.tell(scores, evaluator.champion_genes)
    return genomes, scores
