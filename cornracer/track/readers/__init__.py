"""One reader per file format, each imported only when a file needs it."""

import importlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming, head
from cornracer.base.text_files import MAX_YAML_BYTES, read_text
from cornracer.model.car import Car
from cornracer.model.car_file import CarLike, optional_car
from cornracer.track.model import NARROWEST_ROAD, Track
from cornracer.track.readers.reading import Reading, ReadOptions, UnclearRoad
from cornracer.track.stored import read_stored_track
from cornracer.track.stroke import check_size, check_values

# A format's name, its module here (which has `read(path, options) -> Reading`) and its suffixes.
FORMATS = (
    ("CSV", "csv_line", ".csv .tsv .txt .dat"),
    ("pictures", "picture", ".png .jpg .jpeg .jfif .bmp .gif .webp .tif .tiff .pgm .ppm"),
    ("ROS maps", "ros_map", ".yaml .yml"),
    ("GeoJSON", "geojson", ".geojson .json"),
    ("GPX", "gpx", ".gpx"),
    ("KML", "kml", ".kml .kmz"),
    ("SVG", "svg", ".svg"),
    ("DeepRacer", "deepracer", ".npy"),
    ("shared files", "shared", ".cornracer"),
)
FORMAT_NAMES = [name for name, _, _ in FORMATS]
READER_OF = {suffix: module for _, module, suffixes in FORMATS for suffix in suffixes.split()}
READER_OF[""] = "csv_line"


def read_track(
    path: Path,
    width: float | None = None,
    car: CarLike | None = None,
    road_at: Sequence[float] | None = None,
    scale: float = 1.0,
) -> Track:
    """Return the track in a file of any format that Corn Racer reads.

    `width` is the road's width in metres where the file has none. `road_at` is a point on the road,
    in the file's own coordinates. `scale` multiplies every length.
    """
    return read_file(path, width, car, road_at, scale).track


def read_file(
    path: Path,
    width: float | None = None,
    car: CarLike | None = None,
    road_at: Sequence[float] | None = None,
    scale: float = 1.0,
) -> Reading:
    """Return what `read_track` does, with the original to draw it over and notes for the user."""
    car = optional_car(car)
    reading = read_unfitted(path, ReadOptions(width, car, road_at))
    with errors_naming(path):
        # Any car may try a saved track: it has been accepted once, and a crash is a result.
        return reading if scale == 1 and _is_stored(path) else refitted(reading, scale, car)


def read_unfitted(path: Path, options: ReadOptions) -> Reading:
    """Return a file's reading before any check that the car fits the road."""
    with errors_naming(path):
        path = _map_beside(path) or path
    with errors_naming(path):
        options.check()
        return Reading(read_stored_track(path)) if _is_stored(path) else _read(path, options)


def refitted(reading: Reading, scale: float = 1.0, car: Car | None = None) -> Reading:
    """Return the reading at another scale or for another car. Refuse it if the car does not fit."""
    if not 1e-4 <= scale <= 1e4:
        raise CornRacerError(f"The scale must be 0.0001 to 10,000, not {scale}.")
    if scale != 1:
        reading = reading.scaled(scale)
    track = reading.track
    if car not in (None, track.car):
        track = replace(track, car=car)
    check_values(track.centre, track.widths)
    check_size(track.length_m, track.width_m, shortest=1.0)
    fitted = track.car
    if track.width_m < NARROWEST_ROAD * fitted.width:
        raise CornRacerError(
            f"The road is {track.width_m:.2g} m wide, too narrow for the {track.car} car "
            f"({fitted.width:g} m). Use a smaller car, or import the track at a larger scale."
        )
    _ = track.road, track.gates  # refuse an undrivable shape now, where its source is known
    return replace(reading, track=track)


def _read(path: Path, options: ReadOptions) -> Reading:
    reader = READER_OF.get(path.suffix.lower())
    if reader is None:
        raise CornRacerError(
            f"A {path.suffix} file is not a track. Corn Racer reads {', '.join(FORMAT_NAMES)}."
        )
    try:
        reading: Reading = importlib.import_module(f"{__name__}.{reader}").read(path, options)
    except UnclearRoad as unclear:
        unclear.args = (f"{path}: {unclear}",)  # already blamed, it keeps its type on the way out
        raise
    is_drawing = reader in ("picture", "svg")  # it has no scale, so the width sets one
    uses = {
        "car": True,
        "width": is_drawing or reading.width_is_free,
        "road_at": is_drawing or reading.original.pickable,
    }
    return replace(reading, options_used=tuple(name for name in uses if uses[name]))


def _map_beside(image: Path) -> Path | None:
    """Return the YAML file that makes this image a ROS map, if one lies beside it."""
    if READER_OF.get(image.suffix.lower()) != "picture":
        return None
    names_it = r"(?m)^[^#\n]*image[\"']?\s*:.*" + re.escape(image.name)
    for path in (image.with_suffix(".yaml"), image.with_suffix(".yml")):
        with suppress(FileNotFoundError, CornRacerError):
            if re.search(names_it, read_text(path, MAX_YAML_BYTES)):
                return path
    return None


def _is_stored(path: Path) -> bool:
    """Return whether a file is a saved track. Its keys tell such a .json file from GeoJSON."""
    if path.suffix.lower() != ".json":
        return False
    keys = set(re.findall(rb'"(\w+)"\s*:', head(path, 1 << 16)))
    return bool(keys & {b"format", b"centre"}) and not keys & {b"coordinates", b"features"}
