"""How good the evolved and the shipped drivers are, against the reference lap."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.table import Row
from cornracer import api
from cornracer.track.generator import generate_track
from cornracer.track.reference import reference_lap

DRIVERS = {
    "classic, default run": (lambda track: api.evolve(track, seed=1).champion, 1.38),
    "net, 60 s": (lambda track: api.evolve(track, seed=1, pilot="net", seconds=60).champion, 1.06),
    "ace, unseen": (lambda track: "ace", 1.15),
}


def rows(outside: Path | None) -> Iterator[Row]:
    files = sorted(outside.glob("circuits/*.csv")) if outside else []
    tracks = [api.load_track(file) for file in files] or [generate_track(s) for s in range(3)]
    for name, (driver_for, goal) in DRIVERS.items():
        ratios = []
        for track in tracks:
            laps = api.replay(driver_for(track), track).lap_s
            ratios.append(laps[0] / reference_lap(track).time_s if laps else float("inf"))
            yield Row(name, "Python", track.name, ratios[-1], "of the reference")
        yield Row(name, "Python", "median", statistics.median(ratios), "of the reference", goal)
