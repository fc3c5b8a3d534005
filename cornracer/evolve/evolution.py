"""One evolution on tracks, a generation at a time. It writes no file; `Run` adds those."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Self

import numpy as np
from msgspec.structs import replace

from cornracer.base.checks import Count, checked
from cornracer.evolve.beginning import fitness_for, strategy_for
from cornracer.evolve.breeding import Breeding
from cornracer.evolve.checkpoint import Checkpoint
from cornracer.evolve.cma import CmaEs, Recombination
from cornracer.evolve.evaluator import TrackEvaluator
from cornracer.evolve.generation import Generation, summarise
from cornracer.evolve.genetic import GeneticAlgorithm
from cornracer.evolve.loop import evolve_generation
from cornracer.evolve.repeat import with_generations
from cornracer.evolve.results import Results
from cornracer.evolve.sampler import EpisodeSampler, trial_varies
from cornracer.evolve.settings import DEFAULT_GENERATIONS, Settings
from cornracer.evolve.user_code import OWN_TERM, UserCode, UserCodeError
from cornracer.model.autopilot import Autopilot
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Floats
from cornracer.track.model import Track
from cornracer.track.stored import from_stored

_CARRIED = ("champion", "any_passed", "failed", "average", "hard", "car_steps")


class Evolution:
    """A search strategy and an evaluator, stepped together. Close it when it is done."""

    def __init__(
        self,
        saved: Checkpoint,
        workers: int | None = None,
        code: UserCode | None = None,
        tracks: list[Track] | None = None,
    ) -> None:
        """Carry on from `saved`, and keep it up to date.

        `tracks` are the checkpoint's own tracks, if the caller already has them. Evolutions that
        share those objects also share the work of preparing them for the simulator.
        """
        self._saved, self.history, code = saved, saved.history, code or UserCode()
        self.tracks = tracks or [from_stored(track) for track in saved.tracks]
        settings, origin = saved.settings, saved.origin
        self.trial_varies = trial_varies(len(self.tracks), settings, origin)
        self.fitness = fitness_for(settings, self.trial_varies, code.fitness)
        sampler = EpisodeSampler(self.tracks, settings, origin, self.fitness.needs_clearance)
        self.showcase = sampler.showcase
        self._strategy = strategy_for(saved, self.trial_varies, code.toolbox)
        self.watch(self._strategy.ask()[:1])  # compiles now, outside the timed generations
        # A user's code may fail, and then the generation in hand must be undone as a whole.
        runs_user_code = OWN_TERM in self.fitness.weights or code.toolbox is not None
        overlap = settings.validation > 0 and not runs_user_code
        workers = checked("workers", workers, Count | None)
        self._evaluator = TrackEvaluator(sampler, self.fitness, saved, workers, overlap)
        self._concluded_champion, self._is_sound = saved.champion, True
        self.last_genomes = self._strategy.ask()[:0]  # of the latest generation, (n, genes)
        self.last_results: Results | None = None  # what they did, with their fitness

    def step(self, settle: bool = True) -> Generation:
        """Drive one generation, breed the next, and return the statistics of the first.

        Without `settle`, its new champion may wait for the next step, which is faster.
        """
        with self._working():
            self._drive_generation()
        if settle:
            self.settle()
        return self.history[-1]

    def settle(self) -> None:
        """Wait until the latest generation's best cars have been validated."""
        with self._working():
            if self._evaluator.keeper.is_validating:
                self._evaluator.keeper.finish_validation()
                self._conclude_generation()

    def generations(self) -> Iterator[Generation]:
        """Step until the limit is reached, and yield each generation."""
        while self.share_done < 1:
            yield self.step(settle=False)
        self.settle()

    def finish(self, keep_going: Callable[[], bool] = lambda: True) -> Self:
        """Step until the limit is reached or `keep_going()` is false, close, and return itself."""
        with self:
            for _ in self.generations():
                if not keep_going():
                    break
            self.settle()
        return self

    def close(self) -> None:
        """End the worker threads."""
        self._is_sound = False
        self._evaluator.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def watch(self, genomes: Floats) -> Simulator:
        """Return these genomes as cars on the first track's start line, to be stepped and drawn."""
        world, rules, start = self.showcase
        return Simulator(world, self.origin, genomes, rules=rules, start=start)

    def champion_of(self, generation: int) -> Autopilot:
        """Return the champion as it stood after this generation, counted from 1."""
        promoted = next(past for past in reversed(self.history[:generation]) if past.champion)
        assert promoted.champion
        command = self._saved.command
        return replace(
            self.origin,
            name=f"generation {promoted.number}",
            genes=np.frombuffer(promoted.champion, np.float32).tolist(),
            track=self.tracks[0].name,
            track_fingerprint=self.tracks[0].fingerprint,
            lap_s=promoted.lap_s,
            created=datetime.now().astimezone().isoformat(timespec="seconds"),
            command=with_generations(command, promoted.number) if command else None,
            run=self._saved.name or None,
        )

    @property
    def settings(self) -> Settings:
        """The settings, with every default filled in."""
        return self._saved.settings

    @property
    def origin(self) -> Autopilot:
        """The autopilot that it began from. Its genes are zero if it began at random."""
        return self._saved.origin

    @property
    def champion(self) -> Autopilot | None:
        """The best autopilot so far, or None before the first generation."""
        return self.champion_of(len(self.history)) if self.history else None

    @property
    def champion_passed(self) -> bool:
        """Whether the champion drove all its validation laps from the start line."""
        return bool(self._saved.champion and not self._saved.champion.score.crash)

    @property
    def breeding(self) -> Breeding | None:
        """How the next generation was bred from the latest. CMA-ES breeds none."""
        return self._strategy.breeding if isinstance(self._strategy, GeneticAlgorithm) else None

    @property
    def recombination(self) -> Recombination | None:
        """Which cars of the latest generation CMA-ES moved towards, if that is the search."""
        return self._strategy.recombination if isinstance(self._strategy, CmaEs) else None

    @property
    def share_done(self) -> float:
        """How far it is towards its limit of generations or seconds, from 0 to 1 or more."""
        generations, seconds = self._saved.generations_wanted, self._saved.seconds_wanted
        by_time = self.evolve_s / seconds if seconds else 0.0
        if seconds and not generations:
            return by_time
        return max(by_time, len(self.history) / (generations or DEFAULT_GENERATIONS))

    @property
    def first_lap_generation(self) -> int | None:
        """The first generation in which a car completed a lap."""
        return next((past.number for past in self.history if past.lap_s or past.lapped), None)

    @property
    def memo_hits(self) -> int:
        """The number of cars that did not have to be simulated again."""
        return sum(past.memo_hits for past in self.history)

    @property
    def car_steps(self) -> int:
        """The number of decisions that were simulated."""
        return self._saved.car_steps

    @property
    def evolve_s(self) -> float:
        """The wall time of all generations, in seconds."""
        return self._saved.evolve_s

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Count the time. Work that is cut short leaves a state that must not be saved."""
        began, was_sound, self._is_sound = time.perf_counter(), self._is_sound, False
        before = {name: getattr(self._saved, name) for name in _CARRIED}
        keeper_before = self._evaluator.keeper.assessment
        try:
            yield
        except UserCodeError:
            for name, value in before.items():
                setattr(self._saved, name, value)
            self._evaluator.keeper.assessment, self._is_sound = keeper_before, was_sound
            raise
        self._saved.evolve_s += time.perf_counter() - began
        self._is_sound = was_sound

    def _drive_generation(self) -> None:
        evaluator, saved = self._evaluator, self._saved
        was_validating, hits = evaluator.keeper.is_validating, evaluator.memo.hits
        genomes, _ = evolve_generation(self._strategy, evaluator, len(self.history))
        if was_validating:  # the generation before, whose validation has ended meanwhile
            self._conclude_generation()
        assert saved.champion and evaluator.results
        self.last_genomes, self.last_results = genomes, evaluator.results
        number, hits = len(self.history) + 1, evaluator.memo.hits - hits
        lap_s = saved.champion.score.lap_s
        self.history.append(summarise(number, genomes, evaluator.results, lap_s, hits))
        if not evaluator.keeper.is_validating:
            self._conclude_generation()

    def _conclude_generation(self) -> bool:
        """Note the champion in the latest generation's statistics. Return whether it is new."""
        champion, before = self._saved.champion, self._concluded_champion
        assert champion
        if champion is not before:
            genes = np.array(champion.genes, np.float32).tobytes()
            self.history[-1] = replace(self.history[-1], lap_s=champion.score.lap_s, champion=genes)
            self._concluded_champion = champion
        return champion is not before
