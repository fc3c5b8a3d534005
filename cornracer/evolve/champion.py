"""Chooses a run's champion: the fittest car that passes validation.

Validation is a longer trial, of five laps by default. A car that is quick for one lap may crash on
the next, and where the trial varies, the best car of a generation was often just lucky.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cornracer.evolve.assessment import Assessment, Comparison, Outcomes
from cornracer.evolve.checkpoint import Champion, Checkpoint, ValidationResult
from cornracer.evolve.fitness.race_time import race_time
from cornracer.evolve.fitness.weighted_sum import Fitness
from cornracer.evolve.memo import rows_as_bytes
from cornracer.evolve.results import Results
from cornracer.evolve.sampler import EpisodeSampler
from cornracer.evolve.scores import Scores
from cornracer.evolve.trial import Trial
from cornracer.sim.state import Floats, Status
from cornracer.track.line import Flags

CANDIDATES = 4  # from one generation, once a champion has passed validation
MOST_FAILURES = 16  # tried in one generation before that; also how many failures are remembered
AVERAGED_GENERATIONS = 60  # at most; twice as many on stretches, whose scores are noisier

BeginTrial = Callable[[Trial, Floats], Callable[[], Outcomes]]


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
        self._comparison = Comparison(sampler, fitness)
        self.assessment: Assessment | None = None  # the champion's
        if saved.champion:  # rivals must beat what it does now, which a file cannot vouch for
            genes = saved.champion.genes
            self.assessment = self.assess(genes)
            results = Results(sampler.validation, self.assessment.validation)
            saved.champion = Champion(genes, _summary(results, 0))
            saved.any_passed |= self.assessment.passed

    def assess(self, genes: list[float]) -> Assessment:
        """Drive one car in training and validation, without making it a candidate."""
        sampler, car, steps = self._sampler, np.array([genes], np.float32), self._saved.car_steps
        training = None if sampler.varies else self._begin(sampler.trial(0), car)()
        results = Results(sampler.validation, self._begin(sampler.validation, car)())
        self._saved.car_steps = steps
        return self._assessment(results, training, 0)

    def champion_beats(self, other: Assessment) -> bool:
        """Return whether the champion is better than another car."""
        assert self.assessment
        return self._comparison.is_better(self.assessment, other, any_passed=True)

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
        outcomes, self._comparison.others = results.outcomes, [results.outcomes]
        if self._saved.any_passed:
            better = self._fitter_than_champion(genomes, results, scores)
            untried = better[~results.failed_validation[better]]
            if rows := _without_duplicates(genomes, untried)[:CANDIDATES]:
                self._pending = self._validate(genomes[rows], outcomes[:, rows])
            return
        order = scores.ranking()
        finishers = order[np.logical_and.accumulate(results.finished[order])]
        # One at a time, because the first usually passes, and the later ones may crawl.
        for row in _without_duplicates(genomes, finishers)[:MOST_FAILURES] or order[:1].tolist():
            self._validate(genomes[[row]], outcomes[:, [row]])()
            if self._saved.any_passed:
                return

    def review_varied(
        self, generation: int, genomes: Floats, results: Results, scores: Scores
    ) -> None:
        """Now and then validate the first car, its running average and the best car.

        The first car is the centre of CMA-ES. Noise moves it about, so its average is often better.
        """
        saved, first = self._saved, genomes[0]
        before = np.array(saved.average or first, np.float32)
        longest = AVERAGED_GENERATIONS * (2 if saved.settings.uses_stretches else 1)
        average = before + (first - before) / min(1 + generation / 4, longest)
        saved.average = average.tolist()
        if self._sampler.validates(generation):
            if self._fitness.is_default:  # race time forgives a crash, so try the furthest car
                scores = Scores(results.distance_m, scores.tie_break)
            validated = self._validate(np.array([first, average, genomes[scores.ranking()[0]]]))()
            saved.hard = np.flatnonzero(~validated.finished_starts[:, 0]).tolist()

    def _fitter_than_champion(
        self, genomes: Floats, results: Results, scores: Scores
    ) -> NDArray[np.intp]:
        """Return the rows whose fitness beats the champion's, the fittest first."""
        assert self._saved.champion and self.assessment and self.assessment.training is not None
        champion = np.array(self._saved.champion.genes, np.float32)
        (rows,) = np.nonzero((genomes == champion).all(axis=1))
        if not len(rows):  # so score it beside them
            outcomes = np.hstack([results.outcomes, self.assessment.training])
            failures = np.append(results.failed_validation, False)
            scores = self._fitness.score(Results(results.trial, outcomes, failures))
        order = scores.ranking()
        return order[scores.beats(scores.key(rows[0] if len(rows) else -1))[order]]

    def _validate(
        self, candidates: Floats, training: Outcomes | None = None
    ) -> Callable[[], Results]:
        """Begin a validation. Return a call that waits for it, and promotes its winner."""
        saved, wait = self._saved, self._begin(self._sampler.validation, candidates)

        def finish() -> Results:
            results = Results(self._sampler.validation, wait())
            earlier = self.assessment
            for row, genes in enumerate(candidates):
                car, champion = self._assessment(results, training, row), self.assessment
                luck = results.trial.margins.champions_luck * (champion is earlier)
                if not champion or self._comparison.is_better(
                    car, champion, saved.any_passed, luck
                ):
                    saved.champion = Champion(genes.tolist(), _summary(results, row))
                    self.assessment = car
                saved.any_passed |= car.passed
                if training is not None and not car.passed:
                    saved.failed = [*saved.failed, genes.tobytes()][-MOST_FAILURES:]
            return results

        return finish

    def _assessment(self, results: Results, training: Outcomes | None, row: int) -> Assessment:
        """Return the assessment of one car of a validation."""
        outcomes = results.outcomes[:, [row]]
        if training is None:  # of its many starts, only the laps from the line must all be driven
            is_on = self._saved.settings.validation > 0
            passed = is_on and bool(results.finished_starts[0, row])
            return Assessment(
                outcomes, None, passed, is_on and not passed and results.lap_s[row] > 0
            )
        passed, own = bool(results.finished[row]), training[:, [row]]
        finished = bool((own["status"] == Status.FINISHED).all())
        return Assessment(outcomes, own, passed, finished and not passed)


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
