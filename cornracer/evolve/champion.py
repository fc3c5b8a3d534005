"""Chooses a run's champion: the car with the best fitness in validation.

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

CANDIDATES = 4  # from one generation, once there is a champion that finishes
MOST_FAILURES = 16  # tried in one generation before that; also how many failures are remembered
MOST_REJECTED = 64
AVERAGED_GENERATIONS = 60

Merit = tuple[float, ...]  # orders the champions of one run; larger is better
BeginTrial = Callable[[Trial, Floats], Callable[[], NDArray[np.void]]]


class Standards(NamedTuple):
    """The champion's scores, which a rival has to beat."""

    merit: Merit = ()  # in validation
    training: tuple[float, float] = (-np.inf, -np.inf)  # in the repeated trial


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
        self.standards = Standards()
        self._reassess()

    def _reassess(self) -> None:
        """Score the saved champion afresh: rivals must beat what it does now, by this fitness."""
        saved, steps = self._saved, self._saved.car_steps
        champion, saved.champion = saved.champion, None
        if champion:
            genes, failed = np.array([champion.genes], np.float32), saved.failed
            self._validate(genes)()
            if not self._sampler.varies:
                trial = self._sampler.trial(0)
                scores = self._fitness.score(Results(trial, self._begin(trial, genes)()))
                self.standards = self.standards._replace(training=scores.key(0))
            saved.failed, saved.car_steps = failed, steps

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
        """Validate the best cars of a generation that drove the repeated trial.

        Once the champion finishes, that goes on in the background, until `finish_validation`.
        """
        order = scores.ranking()
        if self.has_finisher:
            rejected = set(self._saved.rejected)
            better = _without_twins(genomes, order[scores.beats(self.standards.training)[order]])
            rows = [row for row in better if genomes[row].tobytes() not in rejected][:CANDIDATES]
            if rows:
                self._pending = self._validate(genomes[rows], [scores.key(row) for row in rows])
            return
        finishers = order[np.logical_and.accumulate(results.finished[order])]
        # One at a time, because the first usually passes, and the later ones may crawl.
        for row in _without_twins(genomes, finishers)[:MOST_FAILURES] or order[:1].tolist():
            self._validate(genomes[[row]], [scores.key(row)])()
            if self.has_finisher:
                return

    def review_varied(
        self, generation: int, genomes: Floats, results: Results, scores: Scores
    ) -> None:
        """Now and then validate the first car, its running average and the best car.

        The first car is the centre of CMA-ES. Luck jostles it, so its average is often steadier.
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

    def _validate(
        self, candidates: Floats, training: list[tuple[float, float]] | None = None
    ) -> Callable[[], Results]:
        """Begin a validation. `training` are the candidates' scores in the repeated trial."""
        wait = self._begin(self._sampler.validation, candidates)

        def finish() -> Results:
            results = Results(self._sampler.validation, wait())
            scores = self._fitness.score(results)
            for row, genes in enumerate(candidates):
                if self._promote(genes, results, scores, row) and training:
                    self.standards = self.standards._replace(training=training[row])
            return results

        return finish

    def _promote(self, genes: Floats, results: Results, scores: Scores, row: int) -> bool:
        """Make a validated car the champion if it is better. Return whether it was."""
        saved, varies = self._saved, self._sampler.varies
        # Where the trial varies, the laps from the start line must be driven before anything else.
        lapped = varies and saved.settings.validation > 0 and results.finished_starts[0, row]
        merit = float(lapped), *scores.key(row)
        is_better = not saved.champion or merit > self.standards.merit
        if is_better:
            saved.champion = Champion(genes.tolist(), _summary(results, row))
            self.standards = self.standards._replace(merit=merit)
        if not varies and not results.finished[row]:
            saved.failed = [*saved.failed, genes.tobytes()][-MOST_FAILURES:]
        # Any other loser may keep its lead in training, and must not be tried in every generation.
        crashed_later = not results.finished[row] and results.lap_s[row] > 0
        if not (varies or is_better or crashed_later):
            saved.rejected = [*saved.rejected, genes.tobytes()][-MOST_REJECTED:]
        return is_better


def _without_twins(genomes: Floats, rows: NDArray[np.intp]) -> list[int]:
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
