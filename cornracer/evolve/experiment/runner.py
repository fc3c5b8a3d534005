"""Runs a plan's evolutions side by side on threads, and keeps each one's result."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from cornracer import __version__
from cornracer.base.checks import Count, checked
from cornracer.base.errors import CornRacerError
from cornracer.base.files import FORMAT, encode_json, errors_naming
from cornracer.evolve.beginning import first_checkpoint, fitness_for, set_limits
from cornracer.evolve.cma import one_blas_thread
from cornracer.evolve.evolution import Evolution
from cornracer.evolve.experiment.plan import Plan
from cornracer.evolve.experiment.saved import (
    RunResult,
    SavedExperiment,
    UnseenDrive,
    read_experiment,
)
from cornracer.evolve.user_code import FitnessFunction, UserCode
from cornracer.sim.recording import record
from cornracer.sim.rollout import all_cores
from cornracer.track.stored import from_stored

POLL_S = 0.1

RunKey = tuple[int, int]  # an arm's place in the plan, and a seed


class Runner:
    """A plan and the runs that have finished. Other threads may read it while it runs."""

    def __init__(self, plan: Plan, code: UserCode | None = None) -> None:
        self.plan, self.version, self._code = plan, __version__, code or UserCode()
        self.runs: list[RunResult] = []  # by arm and then seed; replaced, never changed in place
        self.active: dict[RunKey, Evolution] = {}  # the runs under way; replaced likewise
        self.wall_s = 0.0  # spent in `run`
        self.tracks = [from_stored(track) for track in plan.tracks]
        self.test_tracks = [from_stored(track) for track in plan.test_tracks]
        self.untrusted: list[str] = []  # Python files that only a saved file has named
        self._stop = threading.Event()
        self._results_lock = threading.Lock()
        # Runs begin one at a time. They then share one packed copy of each track, and `runpy`,
        # which reads a fitness file, is not safe on several threads.
        self._beginning_lock = threading.Lock()

    @classmethod
    def open(
        cls,
        path: str | Path,
        trust: bool = False,
        fitness: FitnessFunction | None = None,
        toolbox: Any = None,
    ) -> Self:
        """Return a saved experiment with its results. `trust` lets it run its fitness files.

        One that was given a `fitness` function or a `toolbox` needs them again to run.
        """
        saved = read_experiment(Path(path))
        with errors_naming(path):
            opened = cls(saved.plan, UserCode(fitness, toolbox))
        opened.runs, opened.version = sorted(saved.runs, key=_key), saved.version
        opened.untrusted = [] if trust else saved.plan.fitness_files
        return opened

    def afresh(self) -> Self:
        """Return the same experiment without its results, ready to be run again."""
        again = type(self)(self.plan, self._code)
        again.untrusted = self.untrusted
        return again

    def encoded(self) -> bytes:
        """Return the file that `open` reads."""
        saved = SavedExperiment(format=FORMAT, version=self.version, plan=self.plan, runs=self.runs)
        return encode_json(saved)

    def check_code(self) -> None:
        """Raise `CornRacerError` unless every arm's fitness may be run, and can be loaded."""
        if self.untrusted:
            raise CornRacerError(
                f"This experiment's fitness is Python code: {', '.join(self.untrusted)}. To run "
                "that code, use `cornracer experiment` with --trust."
            )
        for arm in self.plan.arms:
            fitness_for(arm.settings, False, self._code.fitness)

    def run(
        self, workers: int | None = None, progress: Callable[[Self], object] = lambda _: None
    ) -> Self:
        """Do the runs that are missing, until all are done or `stop` is called, and return itself.

        `progress` is called on this thread ten times a second. After an error or Ctrl-C, the runs
        that had finished are kept.
        """
        done = set(map(_key, self.runs))
        # Seed by seed, so that the arms of a stopped experiment have nearly the same seeds.
        keys = [(arm, seed) for seed in self.plan.seeds for arm in range(len(self.plan.arms))]
        missing = deque(key for key in keys if key not in done)
        workers = checked("workers", workers, Count | None) or all_cores()
        if not missing:
            return self
        self.check_code()
        self._stop.clear()
        threads, began = min(workers, len(missing)), time.perf_counter()
        try:
            with one_blas_thread(), ThreadPoolExecutor(threads, "experiment") as pool:
                try:
                    each = workers // threads  # more than one where there are cores to spare
                    waiting = {pool.submit(self._work, missing, each) for _ in range(threads)}
                    while waiting:
                        ended, waiting = wait(waiting, POLL_S, FIRST_EXCEPTION)
                        for future in ended:
                            future.result()
                        progress(self)
                finally:
                    self.stop()
        finally:
            self.wall_s += time.perf_counter() - began
        return self

    def stop(self) -> None:
        """Make `run` return after the generations in hand. Unfinished runs are dropped."""
        self._stop.set()

    def runs_of(self, arm: int) -> list[RunResult]:
        """Return the finished runs of the arm at this place in the plan, by seed."""
        return [run for run in self.runs if run.arm == arm]

    @property
    def is_complete(self) -> bool:
        """Whether every planned run has finished."""
        return len(self.runs) == self.plan.run_count

    @property
    def share_done(self) -> float:
        """How much of the work is done, from 0 to 1."""
        with self._results_lock:
            under_way = sum(min(run.share_done, 1) for run in self.active.values())
            return min((len(self.runs) + under_way) / self.plan.run_count, 1)

    @property
    def car_steps(self) -> int:
        """The number of decisions that the finished runs simulated."""
        return sum(run.car_steps for run in self.runs)

    def _work(self, missing: deque[RunKey], workers: int) -> None:
        while True:
            with self._beginning_lock:
                if self._stop.is_set() or not missing:
                    return
                key = missing.popleft()
                evolution = self._begin(key, workers)
            self._finish(key, evolution)

    def _finish(self, key: RunKey, evolution: Evolution) -> None:
        with self._results_lock:
            self.active = {**self.active, key: evolution}
        finished = []
        try:
            evolution.finish(lambda: not self._stop.is_set())
            if evolution.share_done >= 1:
                finished.append(self._result(key, evolution))
        finally:
            with self._results_lock:
                self.runs = sorted([*self.runs, *finished], key=_key)
                self.active = {other: run for other, run in self.active.items() if other != key}

    def _begin(self, key: RunKey, workers: int) -> Evolution:
        plan, (arm, seed) = self.plan, key
        saved = first_checkpoint(
            self.tracks, replace(plan.arms[arm].settings, seed=seed), plan.origin
        )
        set_limits(saved, plan.generations, plan.seconds)
        generated = map(from_stored, saved.tracks[len(self.tracks) :])
        return Evolution(saved, workers, self._code, [*self.tracks, *generated])

    def _result(self, key: RunKey, evolution: Evolution) -> RunResult:
        champion, (arm, seed) = evolution.champion, key
        assert champion
        conditions = evolution.settings.conditions
        drives = [record(champion, track, 1, conditions, seed) for track in self.test_tracks]
        return RunResult(
            arm=arm,
            seed=seed,
            first_lap_generation=evolution.first_lap_generation,
            car_steps=evolution.car_steps,
            champion=champion,
            tests=[UnseenDrive(next(iter(one.lap_s), None), one.distance_m) for one in drives],
            history=[replace(past, champion=None) for past in evolution.history],
        )


def _key(run: RunResult) -> RunKey:
    return run.arm, run.seed
