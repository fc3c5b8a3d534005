"""A person's best laps, and the paths that their ghost cars follow."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.base.files import FORMAT, encode_json, read_json, write_atomically
from cornracer.model.car import Car
from cornracer.store.cars import fingerprint_of
from cornracer.track.model import Track


class BestLap(msgspec.Struct, frozen=True):
    """A personal best: its time, and the path that the ghost car follows."""

    format: int
    lap_s: float
    ghost: list[tuple[float, float, float, float]]  # s into the lap, x, y, heading

    def __post_init__(self) -> None:
        if len(self.ghost) < 2 or self.lap_s <= 0 or not np.abs(self.ghost).max() <= 1e9:
            raise ValueError("it holds no lap")


def best_lap_of(
    trail: Sequence[Sequence[float]], period: float, began_s: float, lap_s: float
) -> BestLap:
    """Return the lap that began at `began_s` and has just ended.

    `trail` has a row that begins with x, y and heading for each `period` seconds since the start.
    """
    decisions = range(int(began_s / period), len(trail))
    rows = [(index * period - began_s, *trail[index][:3]) for index in decisions]
    return BestLap(FORMAT, lap_s, np.round(rows, 3).tolist())


class BestLaps:
    """The user's own best laps, for each track and car. A damaged file counts as missing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self, track: Track, car: Car) -> dict[bool, BestLap]:
        """Return the personal bests, keyed by whether the lap began at speed (a flying lap)."""
        laps = {}
        for flying in (False, True):
            with suppress(CornRacerError):
                laps[flying] = read_json(self._path(track, car, flying), BestLap, "a lap")
        return laps

    def save(self, track: Track, car: Car, flying: bool, lap: BestLap) -> None:
        """Save a personal best, unless another window has saved a better one meanwhile."""
        held = self.load(track, car).get(flying)
        if held is None or lap.lap_s < held.lap_s:
            write_atomically(self._path(track, car, flying), encode_json(lap))

    def _path(self, track: Track, car: Car, flying: bool) -> Path:
        start = "flying" if flying else "standing"
        return self.folder / f"{track.fingerprint}-{fingerprint_of(car)}-{start}.json"


def best_time(laps: dict[bool, BestLap]) -> float | None:
    """Return the shortest of the laps' times in seconds, or None without any."""
    return min((lap.lap_s for lap in laps.values()), default=None)
