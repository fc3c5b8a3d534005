"""Chooses a run's champion: the fittest car that passes validation.

Validation is a longer trial, of five laps by default. A car that is quick for one lap may crash on
the next, and where the trial varies, the best car of a generation was often just lucky.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.evolve.checkpoint import Champion, Checkpoint, ValidationResult
from cornracer.evolve.fitness.race_time import race_time
from cornracer.evolve.fitness.weighted_sum import Fitness
from cornracer.evolve.memo import rows_as_bytes
from cornracer.evolve.results import Results
from cornracer.evolve.sampler import EpisodeSampler
from cornracer.evolve.scores import Scores
from cornracer.evolve.trial import Trial
from cornracer.sim.state import Floats
from cornracer.track.line import Flags

CANDIDATES = 4  # from one generation, once a champion has passed validation
MOST_FAILURES = 16  # tried in one generation before that; also how many failures are remembered
AVERAGED_GENERATIONS = 60

Merit = tuple[float, ...]  # orders the champions of one run; larger is better
BeginTrial = Callable[[Trial, Floats], Callable[[], NDArray[np.void]]]


class Performance(NamedTuple):
    """How one car did in a trial."""

    score: tuple[float, float]  # its fitness and tie-break
    finished: bool


class Assessment(NamedTuple):
    """How one car did in validation, and in training if every generation drives the same trial."""

    validation: Performance
    training: Performance | None

    @property
    def failed(self) -> bool:
        """Whether it finished in training, and then did not finish its validation."""
        return bool(self.training and self.training.finished and not self.validation.finished)

    @property
    def merit(self) -> Merit:
        """Whether it passed, and then its score in the trial that it is judged by."""
        judged = self.training if self.training and self.validation.finished else self.validation
        return float(self.validation.finished), *judged.score

    def beats(self, champion: "Assessment") -> bool:
        """Return whether it should replace the champion.

        The fitness in training decides where it can. That of five laps would weigh the terms that
        grow with the laps, such as the time driven, more than selection does.
        """
        if not (self.training and champion.training):
            return self.merit > champion.merit
        if self.validation.finished or champion.validation.finished:
            return champion.failed or (
                not self.failed and self.training.score > champion.training.score
            )
        return self.validation.score > champion.validation.score


class ChampionKeeper:
    """Validates a generation's best cars, and promotes any that beats the champion.

    All that it carries from one generation to the next is kept in the checkpoint, `saved`.
    """

    def __init__(
        self, sampler: EpisodeSampler, fitness: Fitness, saved: Checkpoint, begin: BeginTrial
    ) -> None:
        """`begin` starts a trial on the workers, and returns a call that waits for its outcomes."""
        self._sampler, self._fitness, self._saved, self._begin = sampler, fitness, saved, begin
        self._pending: Callable[[], object] | None = None
        self.assessment: Assessment | None = None  # the champion's
        if saved.champion:
            self._reassess(np.array([saved.champion.genes], np.float32))

    @property
    def has_finisher(self) -> bool:
        """Whether the champion drove its whole validation."""
        return bool(self._saved.champion and self._saved.champion.score.finished)

    @property
    def is_validating(self) -> bool:
        """Whether a validation is still running in the background."""
        return self._pending is not None

    def finish_validation(self) -> None:
        """Wait for any validation that is running, and promote its best car if it has won."""
        pending, self._pending = self._pending, None
        if pending:
            pending()

    def failed_validation(self, genomes: Floats) -> Flags | None:
        """Return which genomes have lately failed a validation, or None if none has."""
        failed = set(self._saved.failed)
        return np.array([genes in failed for genes in rows_as_bytes(genomes)]) if failed else None

    def review(self, genomes: Floats, results: Results, scores: Scores) -> None:
        """Validate the best cars of a generation, where every generation drives the same trial.

        Once a champion has passed, that goes on in the background, until `finish_validation`.
        """
        order = scores.ranking()
        if self.has_finisher:
            assert self.assessment and self.assessment.training
            better = order[scores.beats(self.assessment.training.score)[order]]
            untried = better[~results.failed_validation[better]]
            if rows := _without_duplicates(genomes, untried)[:CANDIDATES]:
                self._pending = self._validate(genomes[rows], _performances(results, scores, rows))
            return
        finishers = order[np.logical_and.accumulate(results.finished[order])]
        # One at a time, because the first usually passes, and the later ones may crawl.
        for row in _without_duplicates(genomes, finishers)[:MOST_FAILURES] or order[:1].tolist():
            self._validate(genomes[[row]], _performances(results, scores, [row]))()
            if self.has_finisher:
                return

    def review_varied(
        self, generation: int, genomes: Floats, results: Results, scores: Scores
    ) -> None:
        """Now and then validate the first car, its running average and the best car.

        The first car is the centre of CMA-ES. Noise moves it about, so its average is often better.
        """
        saved, first = self._saved, genomes[0]
        before = np.array(saved.average or first, np.float32)
        average = before + (first - before) / min(1 + generation / 4, AVERAGED_GENERATIONS)
        saved.average = average.tolist()
        if generation % self._sampler.validate_every == 0:
            if self._fitness.ties_by_time:  # race time forgives a crash, so try the furthest car
                scores = Scores(results.distance_m, scores.tie_break)
            validated = self._validate(np.array([first, average, genomes[scores.ranking()[0]]]))()
            saved.hard = np.flatnonzero(~validated.finished_starts[:, 0]).tolist()

    def _reassess(self, champion: Floats) -> None:
        """Drive a saved champion again: rivals must beat what it does now, by this fitness."""
        saved, training = self._saved, None
        failed, steps = saved.failed, saved.car_steps
        if not self._sampler.varies:
            trial = self._sampler.trial(0)
            results = Results(trial, self._begin(trial, champion)())
            training = _performances(results, self._fitness.score(results), [0])
        self._validate(champion, training)()
        saved.failed, saved.car_steps = failed, steps

    def _validate(
        self, candidates: Floats, training: list[Performance] | None = None
    ) -> Callable[[], Results]:
        """Begin a validation. Return a call that waits for it, and promotes its winner."""
        saved, wait = self._saved, self._begin(self._sampler.validation, candidates)

        def finish() -> Results:
            results = Results(self._sampler.validation, wait())
            scores = self._fitness.score(results)
            for row, genes in enumerate(candidates):
                # Among many random starts, only the laps from the start line must all be driven.
                lapped = saved.settings.validation > 0 and results.finished_starts[0, row]
                passed = bool(results.finished[row] if training else lapped)
                validation = Performance(scores.key(row), passed)
                assessment = Assessment(validation, training[row] if training else None)
                if not self.assessment or assessment.beats(self.assessment):
                    saved.champion = Champion(genes.tolist(), _summary(results, row))
                    self.assessment = assessment
                if training and not passed:
                    saved.failed = [*saved.failed, genes.tobytes()][-MOST_FAILURES:]
            return results

        return finish


def _performances(results: Results, scores: Scores, rows: list[int]) -> list[Performance]:
    finished = results.finished | results.failed_validation
    return [Performance(scores.key(row), bool(finished[row])) for row in rows]


def _without_duplicates(genomes: Floats, rows: NDArray[np.intp]) -> list[int]:
    return list({genomes[row].tobytes(): row for row in rows.tolist()}.values())


def _summary(results: Results, row: int) -> ValidationResult:
    lap_s, (x, y) = float(results.lap_s[row]), results.end[row].tolist()
    return ValidationResult(
        distance_m=float(results.distance_m[row]),
        time_s=-float(race_time(results)[row]),
        finished=bool(results.finished[row]),
        lap_s=lap_s if lap_s > 0 else None,
        crash=None if results.finished_starts[0, row] else (x, y),
        speed=float(results.speed[row]),
    )
