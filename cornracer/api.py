"""What the command line does, from Python. It never imports pygame."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cornracer.base.checks import Seed, checked
from cornracer.base.errors import CornRacerError
from cornracer.evolve.run import Run
from cornracer.evolve.settings import Settings
from cornracer.export import source
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import ROAD, CarLike, optional_car
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.sim.recording import Recording, record
from cornracer.store.home import Home
from cornracer.track import generator, reference
from cornracer.track.model import Track
from cornracer.track.readers import read_track
from cornracer.track.stroke import track_from_line

__all__ = [
    "Autopilot",
    "Conditions",
    "CornRacerError",
    "Home",
    "Recording",
    "Run",
    "Settings",
    "Track",
    "driver_source",
    "evolve",
    "generate_track",
    "load_autopilot",
    "load_track",
    "reference_lap",
    "replay",
    "save_track",
    "track_from_line",
]

TrackLike = Track | str | Path
AutopilotLike = Autopilot | str | Path


def load_track(track: TrackLike, home: Home | None = None, **options: Any) -> Track:
    """A preset, a saved track or any file. `options` are those of `track import`."""
    if isinstance(track, Track):
        return track
    return read_track((home or Home()).tracks.find(track), **options)


def generate_track(seed: int, car: CarLike = ROAD, name: str | None = None) -> Track:
    return generator.generate_track(checked("seed", seed, int), car, name)


def save_track(track: TrackLike, name: str | None = None, home: Home | None = None) -> Path:
    """Never replaces another track: a name that is taken gets a number."""
    track = load_track(track, home)
    return (home or Home()).tracks.add(track, name or track.name)[0]


def reference_lap(
    track: TrackLike, car_name: CarLike | None = None, home: Home | None = None
) -> reference.ReferenceLap:
    car = optional_car(car_name)
    return reference.reference_lap(load_track(track, home, car=car), car)


def load_autopilot(autopilot: AutopilotLike, home: Home | None = None) -> Autopilot:
    if isinstance(autopilot, Autopilot):
        return autopilot
    return (home or Home()).autopilots.load(autopilot)


def driver_source(autopilot: AutopilotLike, home: Home | None = None) -> str:
    return source.driver_source(load_autopilot(autopilot, home))


def evolve(
    tracks: TrackLike | Sequence[TrackLike],
    *,
    generations: int | None = None,
    seconds: float | None = None,
    origin: AutopilotLike | None = None,
    workers: int | None = None,
    home: Home | None = None,
    **settings: Any,
) -> Run:
    """Evolve to the end and return the closed run. `settings` are the fields of `Settings`."""
    if unknown := settings.keys() - Settings.__struct_fields__:
        raise CornRacerError(f"There is no setting named {min(unknown)}.")
    several = [tracks] if isinstance(tracks, Track | str | Path) else tracks
    return Run.start(
        [load_track(track, home, car=settings.get("car")) for track in several],
        checked("settings", settings, Settings),
        origin=None if origin is None else load_autopilot(origin, home),
        home=home,
        workers=workers,
        generations=generations,
        seconds=seconds,
    ).finish()


def replay(
    autopilot: AutopilotLike,
    track: TrackLike,
    laps: int = 1,
    *,
    conditions: Conditions = IDEAL,
    seed: int = 0,
    home: Home | None = None,
) -> Recording:
    driver = load_autopilot(autopilot, home)
    return record(
        driver,
        load_track(track, home, car=driver.vehicle),
        checked("laps", laps, int),
        checked("conditions", conditions, Conditions),
        checked("seed", seed, Seed),
    )
