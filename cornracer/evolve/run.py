"""A run: an evolution with its files. The window, the command line and Python all drive one."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from cornracer.base.checks import checked
from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming
from cornracer.evolve import log
from cornracer.evolve.assessment import Assessment
from cornracer.evolve.beginning import (
    FitnessLike,
    first_checkpoint,
    note_fitness_file,
    restarted,
    saved_code,
    set_limits,
    with_code,
)
from cornracer.evolve.checkpoint import Checkpoint, find_run, read_checkpoint
from cornracer.evolve.evolution import Evolution
from cornracer.evolve.generation import Generation, history_csv
from cornracer.evolve.genetic import GeneticAlgorithm
from cornracer.evolve.run_files import RunFiles, claim_checkpoint
from cornracer.evolve.settings import Change, Settings
from cornracer.evolve.stall import has_plateaued, stall_cause
from cornracer.evolve.stuck import Stuck, explain_stop
from cornracer.evolve.user_code import UserCode
from cornracer.model.autopilot import Autopilot
from cornracer.store.home import Home
from cornracer.track.model import Track

CHECKPOINT_EVERY_S = 2.0


class Run(Evolution):
    """An evolution that saves its champion, its log and a checkpoint as it goes.

    Make one with `start`, `resume` or `repeat`, and close it, or use it in a `with` block.
    """

    def __init__(
        self,
        saved: Checkpoint,
        home: Home,
        workers: int | None,
        path: Path | None,
        code: UserCode | None = None,
    ) -> None:
        super().__init__(saved, workers, code)
        self._checkpointed = time.monotonic()
        was_edited = note_fitness_file(saved)
        self.files = RunFiles(home, path or claim_checkpoint(home, saved), saved)
        self.files.rewind_log(len(self.history), log.header(saved, self.tracks, self.fitness))
        if was_edited:
            self.files.note(f"Generation {len(self.history) + 1} on uses an edited fitness file.")
        # The car in the champion's file, for as long as a resumed run has not beaten it.
        self._in_file: Assessment | None = None
        if saved.champion:
            held = self.files.resume_champion(self.champion_of(len(self.history)))
            if held and len(held.genes) == len(self.origin.genes):
                self._in_file = self._evaluator.keeper.assess(held.genes)

    @classmethod
    def start(
        cls,
        tracks: Sequence[Track],
        settings: Settings | None = None,
        *,
        origin: Autopilot | None = None,
        home: Home | None = None,
        workers: int | None = None,
        generations: int | None = None,
        seconds: float | None = None,
        fitness: FitnessLike | None = None,
        toolbox: Any = None,
    ) -> Self:
        """Return a new run. `generations` and `seconds` are where `finish` stops.

        `fitness` and the operators of a DEAP `toolbox` take the place of the settings' own.
        """
        settings, code = with_code(settings or Settings(), fitness, toolbox)
        saved = first_checkpoint(tracks, settings, origin)
        set_limits(saved, generations, seconds)
        return cls(saved, home or Home(), workers, None, code)

    @classmethod
    def repeat(
        cls,
        run: str | Path = "last",
        *,
        home: Home | None = None,
        workers: int | None = None,
        generations: int | None = None,
        seconds: float | None = None,
        fitness: FitnessLike | None = None,
        toolbox: Any = None,
    ) -> Self:
        """Return a new run with the tracks, settings and starting autopilot of a saved one.

        Without a limit, it stops after as many generations as the saved one has, or was set to.
        """
        home = home or Home()
        path = find_run(home, run)
        earlier = read_checkpoint(path)
        code = saved_code(earlier, path.resolve().parent == home.logs, fitness, toolbox)
        if fitness is None and note_fitness_file(earlier):
            raise CornRacerError(
                f"{earlier.settings.fitness}: This has been edited, so the run would not repeat. "
                "To run with the file as it is now, name it with --fitness."
            )
        if generations is None and seconds is None:
            generations = len(earlier.history) or earlier.generations_wanted
        saved = restarted(earlier)
        set_limits(saved, generations, seconds)
        return cls(saved, home, workers, None, code)

    @classmethod
    def resume(
        cls,
        run: str | Path = "last",
        *,
        home: Home | None = None,
        workers: int | None = None,
        generations: int | None = None,
        seconds: float | None = None,
        fitness: FitnessLike | None = None,
        toolbox: Any = None,
    ) -> Self:
        """Return a saved run, ready to carry on. The limits count from the run's start.

        A run that was given a `fitness` function or a `toolbox` must be given them again.
        """
        home = home or Home()
        path = find_run(home, run)
        saved = read_checkpoint(path)
        if generations is not None or seconds is not None:
            set_limits(saved, generations, seconds)
        with errors_naming(path):
            code = saved_code(saved, path.resolve().parent == home.logs, fitness, toolbox)
            return cls(saved, home, workers, path, code)

    def step(self, settle: bool = True) -> Generation:
        """Drive one generation, log it, save any new champion, and breed the next.

        Without `settle`, its champion and its log line may wait for the next step, which is faster.
        """
        super().step(settle)
        if time.monotonic() - self._checkpointed > CHECKPOINT_EVERY_S:
            self._checkpoint()
        return self.history[-1]

    def settle(self) -> None:
        """Wait until the latest generation's best cars are validated, and any champion is saved."""
        super().settle()
        with self._working():
            self.files.wait_for_champion()

    def change(self, **values: Any) -> None:
        """Change settings of the genetic algorithm, such as `mutation`, from the next breeding on.

        The log notes the change, and the command that repeats the run makes it too.
        """
        if not isinstance(self._strategy, GeneticAlgorithm):
            raise CornRacerError("Only a run of the genetic algorithm can be changed as it goes.")
        number = len(self.history) + 1
        now = self.settings.at(number)
        new = [Change(number, n, v) for n, v in values.items() if v != getattr(now, n, None)]
        if not new:
            return
        settings = replace(self.settings, changes=(*self.settings.changes, *new))
        self._saved.settings = self._strategy.settings = checked("settings", settings, Settings)
        self.settle()
        self.files.note_changes(self._saved, new)
        self._checkpoint()

    def close(self) -> None:
        """Save a last checkpoint, and release the run's files and threads."""
        try:
            if self._is_sound:  # or else the last checkpoint is the sound one
                self._checkpoint(last_chance=True)
        finally:
            super().close()
            self.files.close()

    def history_csv(self) -> str:
        """Return CSV text with a row for each generation."""
        return history_csv(self.history, self.settings.population)

    def stuck(self) -> Stuck | None:
        """Return where the champion stops on the first track, or None if any car has lapped."""
        champion = self._saved.champion
        if not champion or not champion.score.crash or self.first_lap_generation:
            return None
        return explain_stop(self.tracks[0], self.showcase.world.car, champion.score.crash)

    def stall_cause(self) -> str:
        """Return a sentence or two on why the run is not improving, and what may help."""
        return stall_cause(self.history, self.settings, self.fitness, self.stuck())

    @property
    def champion(self) -> Autopilot | None:
        """The best autopilot so far, under the name that it has on disk."""
        return self.files.champion

    @property
    def has_plateaued(self) -> bool:
        """Whether the last 20 generations brought no gain worth the name."""
        return has_plateaued(self.history, self.settings)

    def _conclude_generation(self) -> bool:
        if is_new := super()._conclude_generation():
            if self._in_file and self._evaluator.keeper.champion_beats(self._in_file):
                self._in_file = None
            self.files.save_champion(self.champion_of(len(self.history)), not self._in_file)
        coefficients = self._evaluator.champion_genes[: len(self.origin.ray_angles)]
        self.files.append_log(self.history[-1], coefficients.tolist())
        return is_new

    def _checkpoint(self, last_chance: bool = False) -> None:
        self.settle()
        with self._working():
            self._saved.search = self._strategy.state()
            self.files.save_checkpoint(self._saved, last_chance)
        self._checkpointed = time.monotonic()
