"""Finds tracks and autopilots in the home folder for the screens."""

import math
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from cornracer.app.core.profile import Profile
from cornracer.base.errors import CornRacerError
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.store.cars import fingerprint_of
from cornracer.store.collection import Entry, FileCollection
from cornracer.store.home import Home
from cornracer.track.model import Track

T = TypeVar("T")

MOST_CACHED_FILES = 4096


def track_entries(home: Home) -> list[Entry[Track]]:
    """Return an entry for each track file.

    An unchanged file gives the same object again, so its thumbnail and world stay cached.
    """
    return _entries(home.tracks, home.tracks.paths())


def autopilot_entries(home: Home) -> list[Entry[Autopilot]]:
    """Return an entry for each autopilot file. Only new and changed files are read."""
    return _entries(home.autopilots, home.autopilots.paths())


def deleted_entries(collection: FileCollection[T]) -> list[Entry[T]]:
    """Return an entry for each file in a collection's trash."""
    return _entries(collection, collection.folder.glob("trash/*.json"))


def chosen_entry(entries: list[Entry[Track]], profile: Profile) -> Entry[Track]:
    """Return the entry of the track that is chosen on the home screen."""
    return next((e for e in entries if e.path.name == profile.preferences.track), entries[0])


def chosen_track(home: Home, profile: Profile) -> Track:
    """Return the track that is chosen on the home screen, or the oval if its file is damaged."""
    return chosen_entry(track_entries(home), profile).item or home.tracks.load("oval")


def name_of(entry: Entry[Any]) -> str:
    """Return the name to show for an entry.

    A damaged file goes by its own name, and so does a folder that cannot be listed.
    """
    if entry.item:
        return entry.item.name
    return entry.path.stem if is_one_file(entry) else f"The {entry.path.name} folder"


def is_one_file(entry: Entry[Any]) -> bool:
    """Return whether an entry is a file, and not a folder that could not be listed."""
    return entry.path.match("*.json")


def cause(problem: object, path: Path) -> str:
    """Return an error's message without the path, which would crowd it out."""
    return str(problem).removeprefix(f"{path}: ")


def home_track_of(home: Home, autopilot: Autopilot) -> Track | None:
    """Return the track that an autopilot evolved on, or else the one that now has that name."""
    tracks = [entry.item for entry in track_entries(home) if entry.item]
    same = [track for track in tracks if track.fingerprint == autopilot.track_fingerprint]
    return next(iter(same + [track for track in tracks if track.name == autopilot.track]), None)


def evolved_on(track: Track, car: Car, pilots: list[Entry[Autopilot]]) -> list[Autopilot]:
    """Return the autopilots that evolved on the track and in the car as both are now.

    The quickest comes first.
    """
    here = [e.item for e in pilots if e.item and e.item.track_fingerprint == track.fingerprint]
    current = [pilot for pilot in here if fingerprint_of(pilot.vehicle) == fingerprint_of(car)]
    return sorted(current, key=lambda pilot: pilot.lap_s or math.inf)


def can_drive(autopilot: Autopilot, car: Car | None) -> bool:
    """Return whether an autopilot can be put in a car."""
    try:
        autopilot.in_car(car)
    except CornRacerError:
        return False
    return True


def best_autopilot(home: Home, track: Track, car: Car) -> Autopilot | None:
    """Return the autopilot to replay on a track, put in the car.

    That is the user's quickest there, else one for an earlier version of the track or the car,
    else the best shipped, else one of the user's for a related car on this track.
    """
    able = [e for e in autopilot_entries(home) if e.item and can_drive(e.item, car)]
    own = [entry for entry in able if not entry.shipped]
    related = [entry.item for entry in own if entry.item and entry.item.track == track.name]
    earlier = [pilot for pilot in related if pilot.car == car.name]
    shipped = [entry.item for entry in able if entry.item and entry.shipped]
    shipped.sort(key=lambda pilot: -pilot.law.hidden_units)  # the aces, and then the racers
    ranked = evolved_on(track, car, own) + earlier + shipped + related
    return ranked[0].in_car(car) if ranked else None


def version_of(path: Path) -> tuple[int, ...]:
    """Return a value that changes whenever the file does."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino, status.st_mode


def _entries(collection: FileCollection[T], paths: Iterable[Path]) -> list[Entry[T]]:
    found = []
    for path in paths:
        slot = _slot(path, version_of(path))
        if not slot:
            slot.append(collection.entry(path))
        found.append(slot[0])
    return found


@lru_cache(maxsize=MOST_CACHED_FILES)
def _slot(path: Path, version: object) -> list[Entry[Any]]:
    """Return the list that keeps the entry of one version of a file, empty until it is read."""
    return []
