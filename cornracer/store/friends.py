"""The ghosts and autopilots that other people have shared, kept apart from the user's own laps."""

import hashlib
import math
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from cornracer.base.errors import CornRacerError
from cornracer.base.files import FORMAT, encode_json, read_json, write_new
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.store.cars import fingerprint_of
from cornracer.store.collection import Entry, FileCollection
from cornracer.store.laps import BestLap
from cornracer.track.model import Track


class Ghost(msgspec.Struct, frozen=True):
    """A person's best laps of one track in one car."""

    driver: str  # the person's name
    car: Car
    standing: BestLap  # from rest
    flying: BestLap | None = None  # begun at speed

    @property
    def laps(self) -> dict[bool, BestLap]:
        """Its laps, keyed as `BestLaps.load` keys them."""
        return {False: self.standing} | ({True: self.flying} if self.flying else {})


class SharedRivals(NamedTuple):
    """Whom friends have sent to race on a track. Each list has the quickest first."""

    ghosts: list[Ghost]
    autopilots: list[Autopilot]


class _Received(msgspec.Struct, frozen=True):
    """A note of one thing that came in a shared file: a ghost, or else an autopilot."""

    format: int
    ghost: Ghost | None = None
    autopilot: str | None = None  # its fingerprint, which still finds it after a rename


class Friends:
    """A folder with a small file for each ghost and autopilot that was shared for a track."""

    def __init__(self, folder: Path, autopilots: FileCollection[Autopilot]) -> None:
        self.folder, self._autopilots = folder, autopilots

    def has_rivals_on(self, track: Track) -> bool:
        """Return whether anything was ever shared for a track. It reads no file."""
        return bool(self._paths(track))

    def rivals_on(
        self, track: Track, saved: Iterable[Entry[Autopilot]] | None = None
    ) -> SharedRivals:
        """Return the friends' ghosts and the shared autopilots of a track.

        An autopilot that has since been deleted is left out, and so is a damaged file. `saved` are
        the entries of all autopilots, for a caller that has read them already.
        """
        notes = []
        for path in self._paths(track):
            with suppress(CornRacerError):
                notes.append(read_json(path, _Received, "a friend's ghost"))
        ghosts = [note.ghost for note in notes if note.ghost]
        wanted = {note.autopilot for note in notes if note.autopilot}
        if saved is None:
            saved = self._autopilots.entries() if wanted else []
        known = {autopilot_fingerprint(entry.item): entry.item for entry in saved if entry.item}
        pilots = [pilot for fingerprint, pilot in known.items() if fingerprint in wanted]
        return SharedRivals(
            sorted(ghosts, key=lambda ghost: ghost.standing.lap_s),
            sorted(pilots, key=lambda pilot: lap_on(track, pilot) or math.inf),
        )

    def add(self, track: Track, rival: Ghost | Autopilot) -> Path | None:
        """Note a ghost or an autopilot for a track. Return the new file, or None if it is known."""
        if isinstance(rival, Ghost):
            laps = [(lap.lap_s, lap.ghost) for lap in rival.laps.values()]
            name = f"ghost-{_hash(rival.driver, fingerprint_of(rival.car), laps)}"
            note = _Received(FORMAT, ghost=rival)
        else:
            note = _Received(FORMAT, autopilot=autopilot_fingerprint(rival))
            name = f"autopilot-{note.autopilot}"
        path = self.folder / f"{track.fingerprint}-{name}.json"
        return path if write_new(path, encode_json(note)) else None

    def _paths(self, track: Track) -> list[Path]:
        return sorted(self.folder.glob(f"{track.fingerprint}-*.json"))


def lap_on(track: Track, autopilot: Autopilot) -> float | None:
    """Return the lap time in an autopilot's file, in seconds, if it is for this track."""
    return autopilot.lap_s if autopilot.track_fingerprint == track.fingerprint else None


def autopilot_fingerprint(autopilot: Autopilot) -> str:
    """Return a hash that is equal for autopilots with the same law, rays, genes, car and limit."""
    numbers = [autopilot.ray_range, *autopilot.ray_angles, *autopilot.genes]
    numbers += [autopilot.max_speed] if autopilot.max_speed else []
    return _hash(autopilot.pilot, fingerprint_of(autopilot.vehicle), [float(n) for n in numbers])


def _hash(*parts: object) -> str:
    return hashlib.sha256(encode_json(parts)).hexdigest()[:16]
