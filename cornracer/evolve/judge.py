"""Scores each generation, and crowns a champion only once it has proved that it keeps lapping."""

import numpy as np
from numpy.typing import NDArray

from cornracer.evolve.checkpoint import Champion, Checkpoint, Genes
from cornracer.evolve.memo import Memo
from cornracer.evolve.score import Score
from cornracer.evolve.syllabus import Syllabus
from cornracer.sim.rollout import Pending, Rollouts
from cornracer.sim.state import Floats, Status

CONTENDERS = 4  # from one generation, at most
AVERAGED_GENERATIONS = 60
MEMO_GENERATIONS = 20


class Judge:
    """Contenders drive their proof while the next generation is bred, so that no core idles."""

    def __init__(self, syllabus: Syllabus, saved: Checkpoint, workers: int | None) -> None:
        """All that it carries from one generation to the next is kept in `saved`."""
        self._syllabus, self._saved = syllabus, saved
        self.memo = Memo(min(MEMO_GENERATIONS * saved.settings.population, 200_000))
        self._rollouts = Rollouts(syllabus.pilot, workers)
        self._proving: Pending | None = None

    def score(self, generation: int, genomes: Floats) -> list[Score]:
        """Also updates the champion. A car that has failed its proof is marked down."""
        saved, trial = self._saved, self._syllabus.trial(generation, self._saved.hard)

        def simulate(new: Floats) -> list[Score]:
            return trial.scores(self._counted(self._rollouts(trial.episodes, new)))

        scores = self.memo.look_up(trial.key, genomes, simulate)
        self._hear_proofs(genomes, scores)
        choose = self._steady_cars if self._syllabus.varies else self._record_breakers
        saved.contenders = choose(generation, genomes, scores)
        if not (saved.champion and saved.champion.score.lap_s):  # a first lap must not wait
            self._hear_proofs(genomes, scores)
        elif saved.contenders:
            self._proving = self._begin_proofs()
        return scores

    def for_selection(self, scores: list[Score]) -> list[Score]:
        if self._syllabus.varies:  # or a corner that stops all would rank them by centimetres
            return [score._replace(distance_m=0.0) for score in scores]
        if self._record_s == np.inf:
            return scores
        walk = self._syllabus.worlds[0].car.walking_pace
        return [_without_crawling(score, walk) for score in scores]

    def close(self) -> None:
        self._rollouts.close()

    @property
    def _record_s(self) -> float:
        champion = self._saved.champion
        return champion.score.time_s if champion and champion.score.finished else np.inf

    def _record_breakers(self, _: int, genomes: Floats, scores: list[Score]) -> list[Genes]:
        """The best finishers that beat the record; while there is none, at least the best car."""
        record = self._record_s
        if record == np.inf:
            return [genomes[_best(scores)].tolist()]
        times = [(score.time_s, car) for car, score in enumerate(scores) if score.finished]
        faster = sorted(pair for pair in times if pair[0] < record)
        distinct = {genomes[car].tobytes(): car for _, car in faster}
        return genomes[list(distinct.values())[:CONTENDERS]].tolist()

    def _steady_cars(self, generation: int, genomes: Floats, scores: list[Score]) -> list[Genes]:
        """Luck flatters the best car and jostles the search, so try its first and their average."""
        saved, first = self._saved, genomes[0]
        before = np.array(saved.average or first, np.float32)
        share = 1 / min(1 + generation / 4, AVERAGED_GENERATIONS)
        saved.average = (before + share * (first - before)).tolist()
        if generation % self._syllabus.proof_every:
            return []
        return [first.tolist(), saved.average, genomes[_best(scores)].tolist()]

    def _begin_proofs(self) -> Pending:
        return self._rollouts.begin(self._syllabus.proof.episodes, self._saved.contenders)

    def _hear_proofs(self, genomes: Floats, scores: list[Score]) -> None:
        saved = self._saved
        if not saved.contenders:
            return
        tallies = self._counted((self._proving or self._begin_proofs())())
        saved.hard = np.flatnonzero(tallies["status"][:, 0] != Status.FINISHED).tolist()
        proofs = self._syllabus.proof.scores(tallies)
        for genes, proof in zip(saved.contenders, proofs, strict=True):
            if not saved.champion or self._merit(proof) > self._merit(saved.champion.score):
                saved.champion = Champion(genes, proof)
            if not proof.finished:
                for car in np.flatnonzero((genomes == np.array(genes, np.float32)).all(axis=1)):
                    scores[car] = _marked_down(scores[car])
        saved.contenders, self._proving = [], None

    def _merit(self, proof: Score) -> tuple[float, float]:
        """Among hundreds of varied starts, one crash must not outweigh every gain in speed."""
        return (proof.crash is None, -proof.time_s) if self._syllabus.varies else proof.rank

    def _counted(self, tallies: NDArray[np.void]) -> NDArray[np.void]:
        self._saved.car_steps += int(tallies["decisions"].sum())
        return tallies


def _best(scores: list[Score]) -> int:
    return max(range(len(scores)), key=lambda car: scores[car].rank)


def _marked_down(score: Score) -> Score:
    """Just behind every car that finished."""
    return score._replace(distance_m=score.distance_m - score.finished, finished=False)


def _without_crawling(score: Score, walking_pace: float) -> Score:
    """At the law's least speed no gene changes the speed, so crawlers must not take over."""
    if score.speed >= 2 * walking_pace:
        return score
    return score._replace(distance_m=score.distance_m * max(score.speed / walking_pace - 1, 0.02))
