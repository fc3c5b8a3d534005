"""One evolution, a generation at a time. The window, the command line and Python all drive it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Self

import numpy as np
from msgspec.structs import replace

from cornracer.base.checks import Count, Seconds, checked
from cornracer.base.files import errors_naming
from cornracer.evolve import log
from cornracer.evolve.beginning import first_checkpoint, restarted, search_for
from cornracer.evolve.checkpoint import Checkpoint, find_run, read_checkpoint
from cornracer.evolve.generation import Generation, summarise
from cornracer.evolve.judge import Judge
from cornracer.evolve.repeat import with_generations
from cornracer.evolve.runfiles import RunFiles, claim_checkpoint
from cornracer.evolve.score import SCORE
from cornracer.evolve.settings import DEFAULT_GENERATIONS, Settings
from cornracer.evolve.stuck import Stuck, explain_stop
from cornracer.evolve.syllabus import Syllabus
from cornracer.model.autopilot import Autopilot
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Floats
from cornracer.store.home import Home
from cornracer.track.model import Track
from cornracer.track.stored import from_stored

CHECKPOINT_EVERY_S = 2.0
PLATEAU_GENERATIONS = 20
PLATEAU_GAIN = 0.002


class Run:
    """Make one with `start` or `resume`, and close it, or use it in a `with` block."""

    def __init__(self, saved: Checkpoint, home: Home, workers: int | None, path: Path | None):
        self._saved, self.settings, self.history = saved, saved.settings, saved.history
        self.tracks = [from_stored(track) for track in saved.tracks]
        syllabus = Syllabus(self.tracks, self.settings, saved.origin)
        self.showcase = syllabus.showcase
        self._judge = Judge(syllabus, saved, checked("workers", workers, Count | None))
        self._search = search_for(saved, syllabus.varies)
        self.watch(self._search.ask()[:1])  # compiles now, outside the timed generations
        self._saved_champion = saved.champion
        self.last_genomes, self.last_scores = self._search.ask()[:0], np.zeros(0, SCORE)
        self._is_sound, self._checkpointed = True, time.monotonic()
        self.files = RunFiles(home, path or claim_checkpoint(home, saved), saved)
        self.files.rewind_log(len(self.history), log.header(saved, self.tracks))
        if saved.champion:
            self.files.resume_champion(*self._champion_and_merit())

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
    ) -> Self:
        """Return a new run. `generations` and `seconds` are where `finish` stops."""
        saved = first_checkpoint(tracks, settings, origin)
        _limit(saved, generations, seconds)
        return cls(saved, home or Home(), workers, None)

    @classmethod
    def repeat(
        cls,
        run: str | Path = "last",
        *,
        home: Home | None = None,
        workers: int | None = None,
        generations: int | None = None,
        seconds: float | None = None,
    ) -> Self:
        """Return a new run with the tracks, settings and starting autopilot of a saved one.

        Without a limit, it stops after as many generations as the saved one has.
        """
        home = home or Home()
        earlier = read_checkpoint(find_run(home, run))
        if generations is None and seconds is None:
            generations = len(earlier.history) or None
        saved = restarted(earlier)
        _limit(saved, generations, seconds)
        return cls(saved, home, workers, None)

    @classmethod
    def resume(
        cls,
        run: str | Path = "last",
        *,
        home: Home | None = None,
        workers: int | None = None,
        generations: int | None = None,
        seconds: float | None = None,
    ) -> Self:
        """`generations` and `seconds` count from the run's start, and replace its own limits."""
        home = home or Home()
        path = find_run(home, run)
        saved = read_checkpoint(path)
        if generations is not None or seconds is not None:
            _limit(saved, generations, seconds)
        with errors_naming(path):
            return cls(saved, home, workers, path)

    def step(self, settle: bool = True) -> Generation:
        """Drive one generation, log it, save any new champion, and breed the next.

        Without `settle`, its champion and its log line may wait for the next step: that is faster.
        """
        with self._working():
            self._drive_generation()
        if settle:
            self.settle()
        if time.monotonic() - self._checkpointed > CHECKPOINT_EVERY_S:
            self._checkpoint()
        return self.history[-1]

    def settle(self) -> None:
        """Wait for the latest generation's best cars to prove themselves, and for the disk."""
        with self._working():
            if self._judge.is_proving:
                self._judge.hear_proofs()
                self._conclude_generation()
            self.files.wait_for_champion()

    def generations(self) -> Iterator[Generation]:
        """Step until the run's limit is reached."""
        while self.share_done < 1:
            yield self.step(settle=False)
        self.settle()

    def finish(self) -> Self:
        """Step until the run's limit is reached, and close it."""
        with self:
            for _ in self.generations():
                pass
        return self

    def close(self) -> None:
        try:
            if self._is_sound:  # or else the last checkpoint is the sound one
                self._checkpoint(last_chance=True)
        finally:
            self._is_sound = False
            self._judge.close()
            self.files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def watch(self, genomes: Floats) -> Simulator:
        """These cars at the first track's start line, to be stepped and drawn."""
        world, rules, start = self.showcase
        return Simulator(world, self._saved.origin, genomes, rules=rules, start=start)

    def champion_of(self, generation: int) -> Autopilot:
        """The champion as it stood after this generation, counted from 1."""
        crowned = next(past for past in reversed(self.history[:generation]) if past.champion)
        assert crowned.champion
        return replace(
            self._saved.origin,
            name=f"generation {crowned.number}",
            genes=np.frombuffer(crowned.champion, np.float32).tolist(),
            track=self.tracks[0].name,
            track_fingerprint=self.tracks[0].fingerprint,
            lap_s=crowned.lap_s,
            created=datetime.now().astimezone().isoformat(timespec="seconds"),
            command=with_generations(self._saved.command, crowned.number),
            run=self._saved.name,
        )

    def stuck(self) -> Stuck | None:
        """Return where the champion stops on the first track, or None if it laps."""
        champion = self._saved.champion
        if not champion or champion.score.lap_s or not champion.score.crash:
            return None
        return explain_stop(self.tracks[0], self.showcase.world.car, champion.score.crash)

    @property
    def origin(self) -> Autopilot:
        """The autopilot that the run began from. Its genes are zero if it began at random."""
        return self._saved.origin

    @property
    def champion(self) -> Autopilot | None:
        return self.files.champion

    @property
    def share_done(self) -> float:
        generations, seconds = self._saved.generations_wanted, self._saved.seconds_wanted
        by_time = self.evolve_s / seconds if seconds else 0.0
        if seconds and not generations:
            return by_time
        return max(by_time, len(self.history) / (generations or DEFAULT_GENERATIONS))

    @property
    def has_plateaued(self) -> bool:
        """Whether the last generations brought neither distance nor time worth the name."""
        if len(self.history) <= PLATEAU_GENERATIONS:
            return False
        then, now = self.history[-1 - PLATEAU_GENERATIONS], self.history[-1]
        if now.lap_s:
            return then.lap_s is not None and now.lap_s > then.lap_s * (1 - PLATEAU_GAIN)
        return now.best_m < then.best_m * (1 + PLATEAU_GAIN)

    @property
    def first_lap_generation(self) -> int | None:
        return next((past.number for past in self.history if past.lap_s or past.lapped), None)

    @property
    def memo_hits(self) -> int:
        return sum(past.memo_hits for past in self.history)

    @property
    def car_steps(self) -> int:
        return self._saved.car_steps

    @property
    def evolve_s(self) -> float:
        return self._saved.evolve_s

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Counts the time. Work that is cut short leaves a state that must not be checkpointed."""
        began, was_sound, self._is_sound = time.perf_counter(), self._is_sound, False
        yield
        self._saved.evolve_s += time.perf_counter() - began
        self._is_sound = was_sound

    def _drive_generation(self) -> None:
        judge, saved, genomes = self._judge, self._saved, self._search.ask()
        was_proving, hits = judge.is_proving, judge.memo.hits
        scores = judge.score(len(self.history), genomes, meanwhile=self._search.catch_up)
        assert saved.champion
        self._search.tell(judge.for_selection(scores), np.array(saved.champion.genes, np.float32))
        if was_proving:
            self._conclude_generation()
        number, lap_s = len(self.history) + 1, saved.champion.score.lap_s
        self.history.append(summarise(number, scores, lap_s, judge.memo.hits - hits))
        self.last_genomes, self.last_scores = genomes, scores
        if not judge.is_proving:
            self._conclude_generation()

    def _champion_and_merit(self) -> tuple[Autopilot, tuple[float, ...]]:
        assert self._saved.champion
        merit = self._judge.merit(self._saved.champion.score)
        return self.champion_of(len(self.history)), tuple(map(float, merit))

    def _conclude_generation(self) -> None:
        """The latest generation's proofs are heard: save any new champion, and log it."""
        champion = self._saved.champion
        assert champion
        if champion is not self._saved_champion:
            genes = np.array(champion.genes, np.float32).tobytes()
            self.history[-1] = replace(self.history[-1], lap_s=champion.score.lap_s, champion=genes)
            self.files.save_champion(*self._champion_and_merit())
            self._saved_champion = champion
        self.files.append_log(
            self.history[-1], champion.genes[: len(self._saved.origin.ray_angles)]
        )

    def _checkpoint(self, last_chance: bool = False) -> None:
        self.settle()
        with self._working():
            self._saved.search = self._search.state()
            self.files.save_checkpoint(self._saved, last_chance)
        self._checkpointed = time.monotonic()


def _limit(saved: Checkpoint, generations: int | None, seconds: float | None) -> None:
    saved.generations_wanted = checked("generations", generations, Count | None)
    saved.seconds_wanted = checked("seconds", seconds, Seconds | None)
