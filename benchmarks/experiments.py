"""What an experiment costs beyond its car steps."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.steps import rate
from benchmarks.table import Row
from cornracer import api
from cornracer.sim.rollout import all_cores


def rows(outside: Path | None) -> Iterator[Row]:
    track, workers = api.load_track("grand-prix"), all_cores()
    usual = statistics.median(rate(track, seed=seed, workers=workers) for seed in range(1, 6))
    vary = {"mutation": [0, 0.15, 0.5]}
    done = api.experiment(track, vary, seeds=20, generations=30, workers=workers)
    about = f"experiment of 60 runs, {workers} workers", "Python", track.name
    yield Row(*about, done.wall_s, "s")
    yield Row(*about, done.wall_s / (done.car_steps / usual), "of its steps at evolve's rate", 1.15)
