"""One reader per file format, each imported only when a file needs it."""

import importlib
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cornracer.cars import CARS, CarName
from cornracer.errors import CornRacerError
from cornracer.store.files import blamed_on
from cornracer.track.model import Track
from cornracer.track.readers.reading import Reading, UnclearRoad, Wishes
from cornracer.track.stored import read_stored_track
from cornracer.track.stroke import check_size, check_values

_SUFFIXES = {
    "csv_line": (".csv", ".tsv", ".txt", ".dat", ""),
    "picture": (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tif", ".tiff", ".pgm", ".ppm"),
    "ros_map": (".yaml", ".yml"),
    "geojson": (".geojson", ".json"),
    "gpx": (".gpx",),
    "svg": (".svg",),
}
READER_OF = {suffix: reader for reader, suffixes in _SUFFIXES.items() for suffix in suffixes}
NARROWEST_ROAD = 1.5  # car widths


def read_track(
    path: Path,
    width: float | None = None,
    car: CarName | None = None,
    road_at: Sequence[float] | None = None,
    scale: float = 1.0,
) -> Track:
    """The track in any file that Corn Racer reads."""
    return read_file(path, width, car, road_at, scale).track


def read_file(
    path: Path,
    width: float | None = None,
    car: CarName | None = None,
    road_at: Sequence[float] | None = None,
    scale: float = 1.0,
) -> Reading:
    """The track, with the original to draw it over and notes on what had to be decided."""
    point = None if road_at is None else (float(road_at[0]), float(road_at[1]))
    reading = read_unfitted(path, Wishes(width, car, point))
    with blamed_on(path):
        # Any car may try a saved track: it has been accepted once, and a crash is a result.
        return reading if scale == 1 and _is_stored(path) else refitted(reading, scale, car)


def read_unfitted(path: Path, wishes: Wishes) -> Reading:
    """Before any check that the car suits the road."""
    with blamed_on(path):
        path = _map_beside(path) or path
    with blamed_on(path):
        if _is_stored(path):
            return Reading(read_stored_track(path))
        if wishes.width is not None:
            check_values(np.zeros(2), np.array([wishes.width]))
        if not np.isfinite(wishes.road_at or 0).all():
            raise CornRacerError("--road-at needs two finite numbers.")
        return _read(path, wishes)


def refitted(reading: Reading, scale: float = 1.0, car: CarName | None = None) -> Reading:
    """At another scale or for another car, which must fit. Nothing is scaled unasked."""
    if scale != 1:
        reading = reading.scaled(scale)
    track = reading.track
    if car not in (None, track.car):
        track = replace(track, car=car)
    check_values(track.centre, track.widths)
    check_size(track.length_m, track.width_m, shortest=1.0)
    fitted = CARS[track.car]
    if track.width_m < NARROWEST_ROAD * fitted.width:
        raise CornRacerError(
            f"The road is {track.width_m:.2g} m wide, too narrow for the {track.car} car "
            f"({fitted.width:g} m). Use a smaller car, or import the track at a larger scale."
        )
    _ = track.road, track.gates  # refuse an undrivable shape now, where its source is known
    return replace(reading, track=track)


def _read(path: Path, wishes: Wishes) -> Reading:
    reader = READER_OF.get(path.suffix.lower())
    if reader is None:
        raise CornRacerError(
            f"A {path.suffix} file is not a track. Corn Racer reads CSV, pictures (PNG, JPEG), "
            "ROS maps (YAML), GeoJSON, GPX and SVG."
        )
    try:
        return importlib.import_module(f"{__name__}.{reader}").read(path, wishes)
    except UnclearRoad as unclear:
        unclear.args = (f"{path}: {unclear}",)  # already blamed, it keeps its type on the way out
        raise


def _map_beside(image: Path) -> Path | None:
    """The YAML that makes this image a ROS map."""
    if READER_OF.get(image.suffix.lower()) != "picture":
        return None
    for path in (image.with_suffix(".yaml"), image.with_suffix(".yml")):
        names_it = rb"(?m)^[^#\n]*image[\"']?\s*:.*" + re.escape(os.fsencode(image.name))
        if path.is_file() and re.search(names_it, _head(path)):
            return path
    return None


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1 << 20).replace(b"\0", b"")  # UTF-16 has a zero beside each letter


def _is_stored(path: Path) -> bool:
    """A .json file is a saved track unless it has the keys of GeoJSON."""
    geojson_keys = rb'"(coordinates|features|geometry)"\s*:'
    return path.suffix.lower() == ".json" and not re.search(geojson_keys, _head(path))
