"""Drives each generation round its trial, and gives every car its fitness."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cornracer.evolve.champion import ChampionKeeper
from cornracer.evolve.checkpoint import Checkpoint
from cornracer.evolve.fitness.weighted_sum import Fitness
from cornracer.evolve.memo import Memo
from cornracer.evolve.results import Results
from cornracer.evolve.sampler import EpisodeSampler
from cornracer.evolve.scores import Scores
from cornracer.evolve.trial import Trial
from cornracer.sim.rollout import PendingRollout, RolloutPool
from cornracer.sim.state import OUTCOME, Floats

MEMO_GENERATIONS, MEMO_CARS = 20, 50_000  # whichever is fewer; a net's genes take 1.3 kB


class TrackEvaluator:
    """The `Evaluator` of a run on tracks.

    With `overlap`, a generation's best cars are validated while the next one is bred and driven, so
    that no core idles. Waiting for them sooner does not change the run.
    """

    def __init__(
        self,
        sampler: EpisodeSampler,
        fitness: Fitness,
        saved: Checkpoint,
        workers: int | None,
        overlap: bool,
    ) -> None:
        self._sampler, self._fitness, self._saved, self._overlap = sampler, fitness, saved, overlap
        generations = 1 if sampler.varies else MEMO_GENERATIONS  # a varied trial never comes again
        self.memo = Memo(min(generations * saved.settings.population, MEMO_CARS), OUTCOME)
        self._pool = RolloutPool(saved.origin, workers)
        self.keeper = ChampionKeeper(sampler, fitness, saved, self._begin)
        self.results: Results | None = None  # of the latest generation

    @property
    def champion_genes(self) -> Floats:
        """The genes of the champion, shape (genes,)."""
        assert self._saved.champion
        return np.array(self._saved.champion.genes, np.float32)

    def evaluate(self, generation: int, genomes: Floats, meanwhile: Callable[[], None]) -> Scores:
        """Return the scores of a generation, counted from 0, and have its best cars validated.

        `meanwhile` is work for this thread once the other workers have set off.
        """
        keeper, history = self.keeper, self._saved.history if self._saved.settings.rivals else []
        champions = [np.frombuffer(past.champion, np.float32) for past in history if past.champion]
        trial = self._sampler.trial(generation, self._saved.hard, champions)

        def simulate(new: Floats) -> NDArray[np.void]:
            wait = self._begin(trial, new)
            meanwhile()
            return wait().T

        outcomes = self.memo.look_up(trial.key, genomes, simulate).T
        if self._sampler.varies:
            self.results = Results(trial, outcomes)
            scores = self._fitness.score(self.results)
            keeper.review_varied(generation, genomes, self.results, scores)
            return scores

        keeper.finish_validation()
        failed = self._saved.failed
        results = Results(trial, outcomes, keeper.failed_validation(genomes))
        scores = self._fitness.score(results)
        keeper.review(genomes, results, scores)
        if not self._overlap:
            keeper.finish_validation()
        if self._saved.failed is not failed:  # a car has failed its validation just now
            results = Results(trial, outcomes, keeper.failed_validation(genomes))
            scores = self._fitness.score(results)
        # Until a car has passed, a crawler that gets round is the best parent there is.
        if self._saved.any_passed and "crawling" in self._fitness.weights:
            results.penalise_crawling = True
            scores = self._fitness.score(results, scores.tie_break)
        self.results = results
        return scores

    def close(self) -> None:
        """End the worker threads."""
        self._pool.close()

    def _begin(self, trial: Trial, genomes: Floats) -> PendingRollout:
        wait = self._pool.begin(trial.episodes, genomes)

        def counted() -> NDArray[np.void]:
            outcomes = wait()
            self._saved.car_steps += int(outcomes["decisions"].sum())
            return outcomes

        return counted
