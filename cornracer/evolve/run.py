"""One evolution, a generation at a time. The window, the command line and Python all drive it."""

import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from cornracer.autopilot import Autopilot, blank_autopilot
from cornracer.cars import CarName
from cornracer.checks import Count, Seconds, checked
from cornracer.conditions import IDEAL
from cornracer.errors import CornRacerError
from cornracer.evolve import log
from cornracer.evolve.basis import first_guess, search_basis
from cornracer.evolve.checkpoint import Checkpoint, Generation, find_run, read_checkpoint
from cornracer.evolve.cma import FIRST_SIGMA, REFINING_SIGMA, CmaSearch
from cornracer.evolve.genetic import GeneticSearch
from cornracer.evolve.judge import Judge
from cornracer.evolve.runfiles import RunFiles, claim_checkpoint
from cornracer.evolve.score import Score
from cornracer.evolve.settings import DEFAULT_GENERATIONS, Settings
from cornracer.evolve.syllabus import Syllabus
from cornracer.sim.fleet import Fleet
from cornracer.sim.state import Floats
from cornracer.store.files import FORMAT, blamed_on
from cornracer.store.home import Home
from cornracer.track.generator import generate_track
from cornracer.track.model import Track
from cornracer.track.stored import from_stored, to_stored

CHECKPOINT_EVERY_S = 2.0
PLATEAU_GENERATIONS = 20
PLATEAU_GAIN = 0.002
GENERATED_SEEDS_FROM = 2**32  # above those of `track generate`, whose tracks therefore stay unseen


class Run:
    """Make one with `start` or `resume`, and close it, or use it in a `with` block."""

    def __init__(self, saved: Checkpoint, home: Home, workers: int | None, path: Path | None):
        self._saved, self.settings, self.history = saved, saved.settings, saved.history
        self.tracks = [from_stored(track) for track in saved.tracks]
        syllabus = Syllabus(self.tracks, self.settings, saved.origin)
        self.showcase = syllabus.showcase
        self._judge = Judge(syllabus, saved, checked("workers", workers, Count | None))
        self._search = _search_for(saved)
        self.watch(self._search.ask()[:1])  # compiles now, outside the timed generations
        self.champion: Autopilot | None = None
        self.last_genomes, self.last_scores = self._search.ask()[:0], list[Score]()
        self._between_generations, self._checkpointed = True, time.monotonic()
        self.files = RunFiles(home, path or claim_checkpoint(home, saved))
        self.files.rewind_log(saved.log_bytes, log.header(saved, self.tracks))
        if path:
            self.files.find_champion(saved.name)
        if saved.champion:
            self._save_champion()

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
        sources: list[str] | None = None,
    ) -> Self:
        """`generations` and `seconds` are where `finish` stops.

        `sources` are the command-line words for the tracks and `origin`, if not their names.
        """
        settings = checked("settings", settings or Settings(), Settings)
        if not tracks and not settings.generated:
            raise CornRacerError("Name a track to evolve on.")
        settings = _filled_in(settings, tracks[0].car if tracks else "road", origin)
        assert settings.pilot and settings.car
        if sources is None:
            sources = [track.name for track in tracks] + (["--from", origin.name] if origin else [])
        if origin and origin.car != settings.car:
            raise CornRacerError(f"{origin.name} drives the {origin.car} car, not {settings.car}.")
        saved = Checkpoint(
            format=FORMAT,
            name="",
            command=log.command_for(settings, sources),
            settings=settings,
            origin=(origin or blank_autopilot(settings.pilot, settings.car)).as_pilot(
                settings.pilot
            ),
            generations_wanted=checked("generations", generations, Count | None),
            seconds_wanted=checked("seconds", seconds, Seconds | None),
            tracks=[
                to_stored(track, track.name) for track in (*tracks, *_generated_tracks(settings))
            ],
        )
        return cls(saved, home or Home(), workers, None)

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
            saved.generations_wanted = checked("generations", generations, Count | None)
            saved.seconds_wanted = checked("seconds", seconds, Seconds | None)
        with blamed_on(path):
            return cls(saved, home, workers, path)

    def step(self) -> Generation:
        """Drive one generation, log it, save any new champion, and breed the next."""
        began, self._between_generations = time.perf_counter(), False
        judge, saved, genomes = self._judge, self._saved, self._search.ask()
        held, hits = saved.champion, judge.memo.hits
        scores = judge.score(len(self.history), genomes)
        assert saved.champion
        best = np.array(saved.champion.genes, np.float32)
        self._search.tell(judge.for_selection(scores), best)
        distances = np.array([score.distance_m for score in scores])
        laps = [score.lap_s for score in scores if score.lap_s]
        generation = Generation(
            number=len(self.history) + 1,
            best_m=float(distances.max()),
            mean_m=float(distances.mean()),
            spread_m=float(distances.std()),
            lapped=len(laps),
            lap_s=saved.champion.score.lap_s,
            mean_lap_s=sum(laps) / len(laps) if laps else None,
            memo_hits=judge.memo.hits - hits,
            champion=None if saved.champion is held else best.tobytes(),
        )
        self.history.append(generation)
        self.last_genomes, self.last_scores = genomes, scores
        if generation.champion:
            self._save_champion()
        self.files.append_log(log.line(generation, saved.champion.genes))
        if time.monotonic() - self._checkpointed > CHECKPOINT_EVERY_S:
            self._checkpoint()
        saved.evolve_s += time.perf_counter() - began
        self._between_generations = True
        return generation

    def generations(self) -> Iterator[Generation]:
        """Step until the run's limit is reached."""
        while self.share_done < 1:
            yield self.step()

    def finish(self) -> Self:
        """Step until the run's limit is reached, and close it."""
        with self:
            for _ in self.generations():
                pass
        return self

    def close(self) -> None:
        try:
            if self._between_generations:  # or else the last checkpoint is the sound one
                self._checkpoint()
        finally:
            self._between_generations = False
            self._judge.close()
            self.files.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def watch(self, genomes: Floats) -> Fleet:
        """These cars at the first track's start line, to be stepped and drawn."""
        world, rules, start = self.showcase
        return Fleet(world, self._saved.origin, genomes, rules=rules, start=start)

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
            command=f"{self._saved.command} --generations {crowned.number}",
            run=self._saved.name,
        )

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

    def _save_champion(self) -> None:
        self.champion = self.files.save_champion(self.champion_of(len(self.history)))

    def _checkpoint(self) -> None:
        self._saved.search = self._search.state()
        self.files.save_checkpoint(self._saved)
        self._checkpointed = time.monotonic()


def _filled_in(settings: Settings, car: CarName, origin: Autopilot | None) -> Settings:
    pilot = settings.pilot or (origin.pilot if origin else "classic")
    return replace(
        settings,
        pilot=pilot,
        car=settings.car or (origin.car if origin else car),
        search=settings.search or ("cma" if pilot == "net" else "tournament"),
        starts=settings.starts or (1 if settings.conditions == IDEAL else 2),
    )


def _generated_tracks(settings: Settings) -> list[Track]:
    first = GENERATED_SEEDS_FROM + settings.seed * 1000
    car, numbers = settings.car or "road", range(1, settings.generated + 1)
    return [generate_track(first + number, car, f"generated-{number}") for number in numbers]


def _search_for(saved: Checkpoint) -> GeneticSearch | CmaSearch:
    genes = saved.origin.genes
    origin = genes if any(genes) else None
    search: GeneticSearch | CmaSearch
    if saved.settings.search == "cma":
        centre, sigma = (
            (origin, REFINING_SIGMA) if origin else (first_guess(saved.origin), FIRST_SIGMA)
        )
        search = CmaSearch(saved.settings, len(genes), centre, search_basis(saved.origin), sigma)
    else:
        search = GeneticSearch(saved.settings, saved.origin)
    state: Any = saved.search
    try:
        if state:
            search.restore(state)
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise CornRacerError(f"This is damaged: the search cannot carry on ({error}).") from error
    return search
