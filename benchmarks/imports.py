"""Importing each kind of file, small and with ten times the points or pixels."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.table import MAIN, Row, command, timed
from cornracer.app.features.importing.draft import Choices, Draft, prepare
from cornracer.track.line import Array
from cornracer.track.readers import read_track

GOAL_S, GOAL_MB, GOAL_GROWTH = 2.0, 500.0, 11.0
OUTSIDE = ("circuits/*.csv", "*/*.yaml", "painted/*.png", "geo/*", "svg/*")
_PEAK_MEMORY = """
import pathlib, resource, sys
from cornracer.track.readers import read_track
read_track(pathlib.Path(sys.argv[1]))
status = pathlib.Path("/proc/self/status")  # Linux's getrusage counts the parent's peak too
if status.exists():
    print(int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024)
else:
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20)
"""


def rows(outside: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for small, large in zip(_files(Path(folder), 1), _files(Path(folder), 10), strict=True):
            yield from _costs(small, GOAL_S, GOAL_MB)
            yield from _costs(large, None, None)
            before, after = (timed(partial(read_track, path)) for path in (small, large))
            yield Row("import", "Python", small.name, before, "s", GOAL_S)
            yield Row("import growth", "Python", large.name, after / before, "fold", GOAL_GROWTH)
            yield Row(
                "import preview", "window", small.name, timed(partial(_show, small)), "s", GOAL_S
            )
    for pattern in OUTSIDE:
        for path in sorted(outside.glob(pattern)) if outside else ():
            yield from _costs(path, GOAL_S, GOAL_MB)


def _costs(path: Path, seconds: float | None, megabytes: float | None) -> Iterator[Row]:
    took = timed(partial(command, "track", "info", path, "--json"))
    yield Row("import", "command line", path.name, took, "s", seconds)
    if sys.platform != "win32":
        peak = subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY, path], cwd=MAIN.parent)
        yield Row("import memory", "Python", path.name, float(peak), "MB", megabytes)


def _show(path: Path) -> None:
    prepare(Draft(path), Choices(), (1060, 780), whole=False)


def _loop(points: int) -> Array:
    """About 8 units round, within 1.3 of the origin."""
    turn = np.linspace(0, 2 * np.pi, points + 1)
    radius = 1 + 0.2 * np.sin(3 * turn) + 0.1 * np.cos(5 * turn)
    return radius[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])


def _files(folder: Path, size: int) -> list[Path]:
    """One file of each kind. Lines are about 2.1 km long times `size`."""
    metres = _loop(1000 * size) * 295 * size
    degrees = metres / (78_847, 111_132) + (9, 45)
    track_points = "".join(f'<trkpt lon="{lon}" lat="{lat}"/>' for lon, lat in degrees)
    corners = " ".join(f"{x:.2f},{y:.2f}" for x, y in metres)
    side = round(1400 * size**0.5)
    _paint(side, (40, 140, 50), (70, 70, 75)).save(folder / f"picture-{size}x.png")
    _paint(side, (0, 0, 0), (255, 255, 255)).convert("L").save(folder / f"grid-{size}x.png")
    texts = {
        "csv": "\n".join(f"{x},{y},6,6" for x, y in metres),
        "geojson": json.dumps({"type": "LineString", "coordinates": degrees.tolist()}),
        "gpx": f"<gpx><trk><trkseg>{track_points}</trkseg></trk></gpx>",
        "svg": f'<svg><polygon points="{corners}" stroke="red" stroke-width="16"/></svg>',
        "yaml": f"image: grid-{size}x.png\nresolution: {60 / side}\norigin: [0, 0, 0]",
    }
    paths = [folder / f"loop-{size}x.{suffix}" for suffix in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        path.write_text(text)
    return [*paths, folder / f"picture-{size}x.png"]


def _paint(side: int, ground: tuple[int, ...], road: tuple[int, ...]) -> Image.Image:
    image = Image.new("RGB", (side, side), ground)
    for x, y in (_loop(2000) / 2.9 + 0.5) * side:
        ImageDraw.Draw(image).circle((x, y), side / 60, road)
    return image
