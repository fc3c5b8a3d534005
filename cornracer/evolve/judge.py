"""Scores each generation, and crowns a champion only once it has proved that it keeps lapping."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.evolve.checkpoint import Champion, Checkpoint
from cornracer.evolve.memo import Memo, rows_as_bytes
from cornracer.evolve.score import Score, Scores, ranking
from cornracer.evolve.syllabus import Syllabus
from cornracer.sim.rollout import PendingRollout, RolloutPool
from cornracer.sim.state import Floats, Status

CONTENDERS = 4  # for the record, from one generation
MOST_FAILURES = 16  # in one generation's search for a first record; also how many are remembered
AVERAGED_GENERATIONS = 60
MEMO_GENERATIONS, MEMO_CARS = 20, 50_000  # the fewer; a net's genes take 1.3 kB
CRAWLERS_SHARE = 0.02  # of the distance covered at the walking pace, in selection


class Judge:
    """Once there is a record, proofs drive beside the next generation, so that no core idles.

    They may be heard sooner, and the run turns out the same.
    """

    def __init__(self, syllabus: Syllabus, saved: Checkpoint, workers: int | None) -> None:
        """All that it carries from one generation to the next is kept in `saved`."""
        self._syllabus, self._saved = syllabus, saved
        self.memo = Memo(min(MEMO_GENERATIONS * saved.settings.population, MEMO_CARS))
        self._rollouts = RolloutPool(syllabus.pilot, workers)
        self._proving: tuple[Floats, PendingRollout] | None = None
        if saved.champion:  # rivals must beat its score in this very proof
            genes = saved.champion.genes
            (proof,) = syllabus.proof.scores(self._begin_proof([genes])())
            saved.champion = Champion(genes, Score.of(proof))

    @property
    def is_proving(self) -> bool:
        return self._proving is not None

    def score(self, generation: int, genomes: Floats, meanwhile: Callable[[], None]) -> Scores:
        """Also hears the last generation's proofs, and begins this one's.

        `meanwhile` is work for this thread once the other workers have set off, if they do.
        """
        trial = self._syllabus.trial(generation, self._saved.hard)

        def simulate(new: Floats) -> Scores:
            finish = self._rollouts.begin(trial.episodes, new)
            meanwhile()
            return trial.scores(self._counted(finish()))

        scores = self.memo.look_up(trial.key, genomes, simulate)
        if self._syllabus.varies:
            self._survey(generation, genomes[0], genomes[ranking(scores)[0]])
            return scores
        self.hear_proofs()
        self._mark_down(genomes, scores)
        faster = self._record_breakers(genomes, scores)
        if self._record_s == math.inf:
            self._seek_record(genomes[faster or ranking(scores)[:1]])
            self._mark_down(genomes, scores)
        elif faster:
            contenders = genomes[faster[:CONTENDERS]]
            self._proving = contenders, self._begin_proof(contenders)
        return scores

    def hear_proofs(self) -> None:
        if self._proving:
            (contenders, finish), self._proving = self._proving, None
            self._crown(contenders, finish())

    def for_selection(self, scores: Scores) -> Scores:
        scores = scores.copy()
        if self._syllabus.varies:  # or a corner that stops all would rank them by centimetres
            scores["distance_m"] = 0
        elif self._record_s < math.inf:
            # At the law's least speed no gene changes the speed, so crawlers must not take over.
            paces = scores["speed"] / self._syllabus.worlds[0].car.min_speed
            scores["distance_m"] *= np.minimum(np.maximum(paces - 1, CRAWLERS_SHARE), 1)
        return scores

    def close(self) -> None:
        self._rollouts.close()

    @property
    def _record_s(self) -> float:
        champion = self._saved.champion
        return champion.score.time_s if champion and champion.score.finished else math.inf

    def _record_breakers(self, genomes: Floats, scores: Scores) -> list[int]:
        """The cars that finished in less than the record, the quickest first, without twins."""
        times = scores["time_s"]
        (faster,) = np.nonzero(scores["finished"] & (times < self._record_s))
        faster = faster[times[faster].argsort(kind="stable")]
        return list({genomes[car].tobytes(): car for car in faster.tolist()}.values())

    def _seek_record(self, contenders: Floats) -> None:
        """One at a time: the first usually passes, and the later ones may crawl."""
        for genes in contenders[:MOST_FAILURES, None]:
            self._crown(genes, self._begin_proof(genes)())
            if self._record_s < math.inf:
                return

    def _survey(self, generation: int, first: Floats, best: Floats) -> None:
        """Luck flatters the best car and jostles the search, so try its first and their average."""
        saved = self._saved
        before = np.array(saved.average or first, np.float32)
        average = before + (first - before) / min(1 + generation / 4, AVERAGED_GENERATIONS)
        saved.average = average.tolist()
        if generation % self._syllabus.proof_every == 0:
            contenders = np.array([first, average, best])
            outcomes = self._begin_proof(contenders)()
            self._crown(contenders, outcomes)
            saved.hard = np.flatnonzero(outcomes["status"][:, 0] != Status.FINISHED).tolist()

    def _begin_proof(self, contenders: ArrayLike) -> PendingRollout:
        return self._rollouts.begin(self._syllabus.proof.episodes, contenders)

    def _crown(self, contenders: Floats, outcomes: NDArray[np.void]) -> None:
        saved, proofs = self._saved, self._syllabus.proof.scores(self._counted(outcomes))
        for genes, proof in zip(contenders, map(Score.of, proofs), strict=True):
            if not saved.champion or self.merit(proof) > self.merit(saved.champion.score):
                saved.champion = Champion(genes.tolist(), proof)
            if not (proof.finished or self._syllabus.varies):
                saved.failed = [*saved.failed, genes.tobytes()][-MOST_FAILURES:]

    def merit(self, proof: Score) -> tuple[float, float]:
        """Return the key that orders champions; larger is better.

        Among hundreds of varied starts, one crash must not outweigh every gain in speed.
        """
        return proof.crash is None if self._syllabus.varies else proof.distance_m, -proof.time_s

    def _mark_down(self, genomes: Floats, scores: Scores) -> None:
        """A car that has failed its proof ranks just behind every car that finished."""
        if failed := set(self._saved.failed):
            marked = scores["finished"] & [genes in failed for genes in rows_as_bytes(genomes)]
            scores["distance_m"] -= marked
            scores["finished"] &= ~marked

    def _counted(self, outcomes: NDArray[np.void]) -> NDArray[np.void]:
        self._saved.car_steps += int(outcomes["decisions"].sum())
        return outcomes
