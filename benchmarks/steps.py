"""Car steps a second in whole runs, the search and its files included."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.samples import circuit, wavy_loop
from benchmarks.table import Row
from cornracer import api
from cornracer.store.home import PRESETS
from cornracer.track.generator import generate_track


def rate(track: api.Track, **options: Any) -> float:
    run = api.evolve(track, **{"seed": 1, "workers": 1, **options})
    return run.car_steps / run.evolve_s


def rows(outside: Path | None, peer: Path | None = None) -> Iterator[Row]:
    yardstick = None
    if peer:
        from benchmarks.peer import scans_per_second

        small = outside and api.load_track(outside / "f1tenth/Spielberg_map.yaml")
        yardstick = scans_per_second(peer, small or generate_track(3, "f1tenth"))
        yield Row("f1tenth_gym's laser", "Python", "20 beams", yardstick / 1e6, "M scans/s")

    big = circuit(outside)
    drawn = api.track_from_line(wavy_loop(900), "drawn")
    for track in (big, *map(api.load_track, PRESETS), drawn):
        for pilot in ("classic", "net"):
            steps = rate(track, pilot=pilot)
            about = f"evolve {pilot}, one core", "Python", track.name
            yield Row(*about, steps / 1e6, "M steps/s")
            if yardstick:
                goal = 12 if (track, pilot) == (big, "classic") else 8
                yield Row(*about, steps / yardstick, "the peer's laser, ×", goal)
    for pilot in ("classic", "net"):
        gain = statistics.median(
            rate(big, pilot=pilot, seed=seed, workers=2) / rate(big, pilot=pilot, seed=seed)
            for seed in range(1, 8)
        )
        yield Row(f"evolve {pilot}, two workers", "Python", big.name, gain, "one worker, ×", 1.8)

    few = statistics.median(rate(big, population=50, seed=seed) for seed in range(1, 8))
    sizes = [few, rate(big, population=20_000, generations=4)]
    yield Row("step time", "Python", "50 and 20,000 cars", max(sizes) / min(sizes), "ratio", 1.5)
    lengths = [rate(api.track_from_line(wavy_loop(metres))) for metres in (500, 21_000)]
    yield Row("step time", "Python", "0.5 and 21 km", max(lengths) / min(lengths), "ratio", 1.5)
