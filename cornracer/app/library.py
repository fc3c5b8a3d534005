"""What the screens ask of the shelves."""

from functools import lru_cache
from pathlib import Path

from cornracer.autopilot import Autopilot
from cornracer.store.home import Home
from cornracer.store.shelf import Entry
from cornracer.track.model import Track


def track_entries(home: Home) -> list[Entry[Track]]:
    """An unchanged file gives the same object again, so its thumbnail and world stay cached."""
    return [_entry(home, path, _version(path)) for path in home.tracks.paths()]


def track_named(home: Home, name: str | None) -> Track | None:
    tracks = (entry.item for entry in track_entries(home))
    return next((track for track in tracks if track and track.name == name), None)


def autopilots(home: Home) -> list[Entry[Autopilot]]:
    return [entry for entry in home.autopilots.entries() if entry.item]


def best_autopilot(entries: list[Entry[Autopilot]], track: Track) -> Autopilot | None:
    """The user's quickest on this track; failing that, the ablest that ships for its car."""

    def merit(entry: Entry[Autopilot]) -> tuple[bool, bool, float, bool]:
        assert entry.item
        local = not entry.shipped and entry.item.track == track.name
        pace = -(entry.item.lap_s or float("inf")) if local else 0.0
        return local, entry.shipped, pace, entry.item.pilot == "net"

    able = [entry for entry in entries if entry.item and entry.item.car == track.car]
    return max(able, key=merit).item if able else None


@lru_cache(maxsize=512)
def _entry(home: Home, path: Path, version: object) -> Entry[Track]:
    return home.tracks.entry(path)


def _version(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
