"""Scores each generation, and crowns a champion only once it has proved that it keeps lapping."""

import math

import numpy as np
from numpy.typing import NDArray

from cornracer.evolve.checkpoint import Champion, Checkpoint
from cornracer.evolve.memo import Memo
from cornracer.evolve.score import Score
from cornracer.evolve.syllabus import Syllabus
from cornracer.sim.rollout import Pending, Rollouts
from cornracer.sim.state import Floats, Status

CONTENDERS = 4  # for the record, from one generation
MOST_FAILURES = 16  # in one generation's search for a first record; also how many are remembered
AVERAGED_GENERATIONS = 60
MEMO_GENERATIONS = 20


class Judge:
    """Once there is a record, proofs drive beside the next generation, so that no core idles.

    They may be heard sooner, and the run turns out the same.
    """

    def __init__(self, syllabus: Syllabus, saved: Checkpoint, workers: int | None) -> None:
        """All that it carries from one generation to the next is kept in `saved`."""
        self._syllabus, self._saved = syllabus, saved
        self.memo = Memo(min(MEMO_GENERATIONS * saved.settings.population, 200_000))
        self._rollouts = Rollouts(syllabus.pilot, workers)
        self._proving: tuple[Floats, Pending] | None = None
        if saved.champion:  # rivals must beat its score in this very proof
            genes, proof = saved.champion.genes, syllabus.proof
            saved.champion = Champion(genes, *proof.scores(self._rollouts(proof.episodes, [genes])))

    @property
    def is_proving(self) -> bool:
        return self._proving is not None

    def score(self, generation: int, genomes: Floats) -> list[Score]:
        """Also hears the last generation's proofs, and begins this one's."""
        trial = self._syllabus.trial(generation, self._saved.hard)

        def simulate(new: Floats) -> list[Score]:
            return trial.scores(self._counted(self._rollouts(trial.episodes, new)))

        scores = self.memo.look_up(trial.key, genomes, simulate)
        if self._syllabus.varies:
            self._survey(generation, genomes[0], genomes[_best(scores)])
            return scores
        self.hear_proofs()
        contenders = self._record_breakers(genomes, self._marked_down(genomes, scores))
        if self._record_s == math.inf:
            self._seek_record(genomes[contenders or [_best(scores)]])
        elif contenders:
            faster = genomes[contenders[:CONTENDERS]]
            self._proving = faster, self._rollouts.begin(self._syllabus.proof.episodes, faster)
        return self._marked_down(genomes, scores)

    def hear_proofs(self) -> None:
        if self._proving:
            (contenders, finish), self._proving = self._proving, None
            self._crown(contenders, finish())

    def for_selection(self, scores: list[Score]) -> list[Score]:
        if self._syllabus.varies:  # or a corner that stops all would rank them by centimetres
            return [score._replace(distance_m=0.0) for score in scores]
        if self._record_s == math.inf:
            return scores
        walk = self._syllabus.worlds[0].car.walking_pace
        return [_without_crawling(score, walk) for score in scores]

    def close(self) -> None:
        self._rollouts.close()

    @property
    def _record_s(self) -> float:
        champion = self._saved.champion
        return champion.score.time_s if champion and champion.score.finished else math.inf

    def _record_breakers(self, genomes: Floats, scores: list[Score]) -> list[int]:
        """The cars that finished in less than the record, the quickest first, without twins."""
        record = self._record_s
        times = [(score.time_s, car) for car, score in enumerate(scores) if score.finished]
        faster = sorted(pair for pair in times if pair[0] < record)
        return list({genomes[car].tobytes(): car for _, car in faster}.values())

    def _seek_record(self, contenders: Floats) -> None:
        """One at a time: the first usually passes, and the later ones may crawl."""
        for genes in contenders[:MOST_FAILURES, None]:
            self._crown(genes, self._rollouts(self._syllabus.proof.episodes, genes))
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
            tallies = self._rollouts(self._syllabus.proof.episodes, contenders)
            saved.hard = np.flatnonzero(tallies["status"][:, 0] != Status.FINISHED).tolist()
            self._crown(contenders, tallies)

    def _crown(self, contenders: Floats, tallies: NDArray[np.void]) -> None:
        saved, proofs = self._saved, self._syllabus.proof.scores(self._counted(tallies))
        for genes, proof in zip(contenders, proofs, strict=True):
            if not saved.champion or self._merit(proof) > self._merit(saved.champion.score):
                saved.champion = Champion(genes.tolist(), proof)
            if not (proof.finished or self._syllabus.varies):
                saved.failed = [*saved.failed, genes.tobytes()][-MOST_FAILURES:]

    def _merit(self, proof: Score) -> tuple[float, float]:
        """Among hundreds of varied starts, one crash must not outweigh every gain in speed."""
        return (proof.crash is None, -proof.time_s) if self._syllabus.varies else proof.rank

    def _marked_down(self, genomes: Floats, scores: list[Score]) -> list[Score]:
        """A car that has failed its proof ranks just behind every car that finished."""
        failed = set(self._saved.failed)
        return [
            score._replace(distance_m=score.distance_m - 1, finished=False)
            if score.finished and genes.tobytes() in failed
            else score
            for genes, score in zip(genomes, scores, strict=True)
        ]

    def _counted(self, tallies: NDArray[np.void]) -> NDArray[np.void]:
        self._saved.car_steps += int(tallies["decisions"].sum())
        return tallies


def _best(scores: list[Score]) -> int:
    return max(range(len(scores)), key=lambda car: scores[car].rank)


def _without_crawling(score: Score, walking_pace: float) -> Score:
    """At the law's least speed no gene changes the speed, so crawlers must not take over."""
    if score.speed >= 2 * walking_pace:
        return score
    return score._replace(distance_m=score.distance_m * max(score.speed / walking_pace - 1, 0.02))
