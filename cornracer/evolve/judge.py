"""Scores each generation, and crowns a champion only once it has proved that it keeps lapping."""

from typing import NamedTuple

import numpy as np

from cornracer.evolve.genetic import ELITES
from cornracer.evolve.memo import Memo
from cornracer.evolve.score import Score
from cornracer.evolve.settings import Settings
from cornracer.evolve.syllabus import Syllabus
from cornracer.evolve.trial import Trial
from cornracer.sim.rollout import Rollouts
from cornracer.sim.state import Floats, Status

PROOF_ROUNDS = (1, 3, 12)  # contenders tried in turn, until one passes
CAN_WAIT = 0.015  # a smaller share off the champion's time is proved during the next generation
MEMO_GENERATIONS = 20


class Champion(NamedTuple):
    genes: list[float]
    score: Score  # in the proof


class Judge:
    def __init__(self, syllabus: Syllabus, settings: Settings, workers: int | None) -> None:
        self.syllabus, self._has_elites = syllabus, settings.search == "tournament"
        self.champion: Champion | None = None
        self.hard: list[int] = []  # the episodes of the proof that the first car last failed
        self.memo = Memo(min(MEMO_GENERATIONS * settings.population, 200_000))
        self._proofs = Memo(1000)
        self.rollouts = Rollouts(syllabus.pilot, workers)

    def score(self, generation: int, genomes: Floats) -> list[Score]:
        """Also updates `champion`. A contender that fails its proof is marked down."""
        trial = self.syllabus.trial(generation, self.hard)
        keeps_lapping = self.champion and self.champion.score.finished
        overlaps = bool(keeps_lapping and self._has_elites and not self.syllabus.varies)
        if overlaps:
            scores = self._score_beside_proofs(trial, genomes)
        else:
            scores = self._drive(self.memo, trial, genomes)
        order = sorted(range(len(scores)), key=lambda car: scores[car].rank, reverse=True)
        if self.syllabus.varies:
            if generation % self.syllabus.proof_every == 0:
                self._survey(genomes[[0, order[0]]])  # luck flatters the best; try the first too
        elif not scores[order[0]].finished:
            self._prove(genomes[order[:1]])
        else:
            self._prove_contenders(genomes, scores, order, CAN_WAIT * overlaps)
        return scores

    def for_selection(self, scores: list[Score]) -> list[Score]:
        if self.syllabus.varies:  # or a corner that stops all would rank them by centimetres
            return [score._replace(distance_m=0.0) for score in scores]
        if not (self._has_elites and self.champion and self.champion.score.finished):
            return scores
        walk = self.syllabus.worlds[0].car.walking_pace
        return [_without_crawling(score, walk) for score in scores]

    def _score_beside_proofs(self, trial: Trial, genomes: Floats) -> list[Score]:
        """The last generation's best prove themselves while this one drives, so no core idles."""
        elites = genomes[1:ELITES]
        proofs = self.rollouts.meanwhile(lambda: self._prove(elites))
        scores = self._drive(self.memo, trial, genomes)
        for genes, proof in zip(elites, proofs(), strict=True):
            if not proof.finished:
                for car in np.flatnonzero((genomes == genes).all(axis=1)):
                    scores[car] = _marked_down(scores[car])
        return scores

    def _prove_contenders(
        self, genomes: Floats, scores: list[Score], order: list[int], gain: float
    ) -> None:
        """Those that beat the champion's time by more than the share `gain`."""
        held = self.champion.score if self.champion else None
        to_beat = held.time_s * (1 - gain) if held and held.finished else np.inf
        waiting = [car for car in order if scores[car].finished and scores[car].time_s < to_beat]
        for size in PROOF_ROUNDS:
            batch, waiting = waiting[:size], waiting[size:]
            proofs = self._prove(genomes[batch])
            for car, proof in zip(batch, proofs, strict=True):
                if not proof.finished:
                    scores[car] = _marked_down(scores[car])
            if not waiting or any(proof.finished for proof in proofs):
                return

    def _prove(self, genomes: Floats) -> list[Score]:
        proofs = self._drive(self._proofs, self.syllabus.proof, genomes)
        self._crown(genomes, proofs)
        return proofs

    def _survey(self, genomes: Floats) -> None:
        tallies = self.rollouts(self.syllabus.proof.episodes, genomes)
        self.hard = np.flatnonzero(tallies["status"][:, 0] != Status.FINISHED).tolist()
        self._crown(genomes, self.syllabus.proof.scores(tallies))

    def _crown(self, genomes: Floats, proofs: list[Score]) -> None:
        for genes, proof in zip(genomes, proofs, strict=True):
            if self.champion is None or self._merit(proof) > self._merit(self.champion.score):
                self.champion = Champion(genes.tolist(), proof)

    def _merit(self, proof: Score) -> tuple[float, float]:
        """Among hundreds of varied starts, one crash must not outweigh every gain in speed."""
        return (proof.crash is None, -proof.time_s) if self.syllabus.varies else proof.rank

    def _drive(self, memo: Memo, trial: Trial, genomes: Floats) -> list[Score]:
        return memo.look_up(
            trial.key, genomes, lambda new: trial.scores(self.rollouts(trial.episodes, new))
        )


def _marked_down(score: Score) -> Score:
    return score._replace(distance_m=score.distance_m - 1, finished=False)


def _without_crawling(score: Score, walking_pace: float) -> Score:
    """At the law's least speed no gene changes the speed, so crawlers must not take over."""
    if score.speed >= 2 * walking_pace:
        return score
    return score._replace(distance_m=score.distance_m * max(score.speed / walking_pace - 1, 0.02))
