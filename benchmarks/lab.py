"""Outside optimisers on `api.evaluate`, and whether the textbook algorithm laps the presets."""

import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.steps import rate
from benchmarks.table import Row, timed
from cornracer import api
from cornracer.store.home import PRESETS

SEEDS = 10


def evaluate_rate(genes: np.ndarray, track: str, workers: int) -> float:
    """Return the car steps a second of repeated calls, with the track given by its name."""
    steps = api.evaluate(genes, track, workers=workers).car_steps
    return steps / timed(lambda: api.evaluate(genes, track, workers=workers), repeats=21)


def rows(outside: Path | None) -> Iterator[Row]:
    for name in ("oval", "grand-prix"):
        track = api.load_track(name)
        populations = {
            "random": np.random.default_rng(1).uniform(-1, 1, (200, 20)),
            "evolved": api.evolve(track, seed=1, generations=20).last_genomes,
        }
        for workers in (1, 2):
            evolving = statistics.median(rate(track, seed=s, workers=workers) for s in range(1, 4))
            for kind, genes in populations.items():
                share = evaluate_rate(genes, name, workers) / evolving
                subject = f"200 {kind} genomes, {name}"
                yield Row(
                    f"evaluate, {workers} workers", "Python", subject, share, "evolve, ×", 0.85
                )
    for name in PRESETS:
        runs = (api.evolve(name, preset="textbook", seed=seed) for seed in range(1, SEEDS + 1))
        lapped = sum(run.champion.lap_s is not None for run in runs)
        yield Row("textbook, 50 generations", "Python", name, lapped, f"of {SEEDS} lap, ×", 9)
