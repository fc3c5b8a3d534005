"""What the window remembers: preferences and personal bests."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.base.files import FORMAT, encode_json, read_json, write_atomically
from cornracer.model.car import Car
from cornracer.store.cars import fingerprint_of
from cornracer.store.home import Home
from cornracer.track.model import Track


class Preferences(msgspec.Struct, frozen=True):
    """The choices that last from one launch to the next."""

    format: int = FORMAT
    track: str = ""  # the file name of the one last chosen
    muted: bool = False
    chase: bool = True
    large_text: bool = False
    cars: dict[str, str] = {}  # the name of the car that is chosen for each track's fingerprint


class BestLap(msgspec.Struct, frozen=True):
    """A personal best: its time, and the path that the ghost car follows."""

    format: int
    lap_s: float
    ghost: list[tuple[float, float, float, float]]  # s into the lap, x, y, heading

    def __post_init__(self) -> None:
        if len(self.ghost) < 2 or self.lap_s <= 0 or np.abs(self.ghost).max() > 1e9:
            raise ValueError("it holds no lap")


class Profile:
    """The user's preferences and personal bests, in the home folder's profile/.

    A file here that cannot be read counts as missing.
    """

    def __init__(self, home: Home) -> None:
        self._folder = home.folder / "profile"
        self._preferences = self._folder / "preferences.json"
        self.preferences = Preferences()
        with suppress(CornRacerError):
            self.preferences = read_json(self._preferences, Preferences, "preferences")

    def prefer(self, **changes: Any) -> None:
        """Change some preferences, and save them."""
        self.preferences = msgspec.structs.replace(self.preferences, **changes)
        with suppress(CornRacerError, UnicodeError):  # they still hold until the window closes
            write_atomically(self._preferences, encode_json(self.preferences))

    def best_laps(self, track: Track, car: Car) -> dict[bool, BestLap]:
        """Return the personal bests, keyed by whether the lap began at speed (a flying lap)."""
        laps = {}
        for flying in (False, True):
            with suppress(CornRacerError):
                laps[flying] = read_json(self._lap_path(track, car, flying), BestLap, "a lap")
        return laps

    def save_best_lap(self, track: Track, car: Car, flying: bool, lap: BestLap) -> None:
        """Save a personal best, unless another window has saved a better one meanwhile."""
        held = self.best_laps(track, car).get(flying)
        if held is None or lap.lap_s < held.lap_s:
            write_atomically(self._lap_path(track, car, flying), encode_json(lap))

    def _lap_path(self, track: Track, car: Car, flying: bool) -> Path:
        start = "flying" if flying else "standing"
        return self._folder / "laps" / f"{track.fingerprint}-{fingerprint_of(car)}-{start}.json"


def best_time(laps: dict[bool, BestLap]) -> float | None:
    """Return the shortest of the laps' times in seconds, or None without any."""
    return min((lap.lap_s for lap in laps.values()), default=None)
