"""The main job's commands from launch to result, and their Python twins."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.samples import wavy_loop
from benchmarks.table import MAIN, Row, command, timed
from cornracer import api
from cornracer.track.reference import reference_lap

CLI = "command line"

# A child's peak starts from its parent's size, so a small parent must measure it. Needs POSIX.
_PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def evolve_milestones(*words: object) -> tuple[float, float, float]:
    """Seconds to the first lap and to the end, and the peak memory in MB."""
    argv = [sys.executable, str(MAIN), "evolve", "--headless", "--seed", "1", *map(str, words)]
    argv = [sys.executable, "-c", _PRINT_PEAK, *argv]
    began, first_lap = time.perf_counter(), float("inf")
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        for line in process.stderr:
            if line.startswith(b"First lap"):
                first_lap = time.perf_counter() - began
        peak = int(process.stdout.read())
    return first_lap, time.perf_counter() - began, peak / (1e6 if sys.platform == "darwin" else 1e3)


def rows(outside: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "cold")):
            cold, warm = (evolve_milestones("oval", "--generations", 1)[1] for _ in range(2))
        yield Row("first compilation", CLI, "empty cache", cold - warm, "s", 15)
        for metres, is_small in ((1200, True), (21_000, False)):
            yield from _rows_for(folder, metres, is_small)
        yield Row(
            "export",
            CLI,
            "ace",
            timed(lambda: command("export", "ace", "-o", folder / "d.py")),
            "s",
        )
    small = "oval", "--population", 12, "--workers", 1, "--generations"
    short, long = (evolve_milestones(*small, generations)[2] for generations in (500, 10_000))
    yield Row("memory growth", CLI, "500 to 10,000 generations", long - short, "MB", 20)


def _rows_for(folder: Path, metres: int, has_goals: bool) -> Iterator[Row]:
    stroke, file, subject = (
        wavy_loop(metres),
        folder / f"{metres}.csv",
        f"{metres / 1000:g} km drawn",
    )
    np.savetxt(file, stroke, "%.2f", ",")
    track = api.track_from_line(stroke)
    api.replay("ace", track)
    measured = zip(
        ("first lap", "default run", "default run"), evolve_milestones(file), strict=True
    )
    for (feature, value), unit, goal in zip(measured, ("s", "s", "MB"), (2.5, 6, 400), strict=True):
        yield Row(feature, CLI, subject, value, unit, goal if has_goals or unit == "MB" else None)
    replay = partial(command, "replay", "ace", file, "--headless")
    yield Row("replay", CLI, subject, timed(replay), "s")
    yield Row("replay", "Python", subject, timed(partial(api.replay, "ace", track)), "s")
    yield Row(
        "stroke to track", "Python", subject, timed(partial(api.track_from_line, stroke)), "s"
    )
    seconds = timed(lambda: reference_lap.__wrapped__(track))
    yield Row("reference lap", "Python", subject, seconds, "s", 1 if has_goals else None)
