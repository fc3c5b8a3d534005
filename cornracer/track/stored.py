"""The JSON form in which a track is saved."""

from pathlib import Path

import msgspec
import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.base.files import FORMAT, as_text, encode_json, errors_naming, read_json
from cornracer.model.car import CARS, Car
from cornracer.track.line import distances_along
from cornracer.track.model import Track
from cornracer.track.stroke import check_size, check_values

Point = tuple[float, float]


class StoredTrack(msgspec.Struct):
    """The fields of a saved track. Lengths are in metres."""

    format: int
    name: str
    car: str | Car  # the name of a built-in car, or a user's in full
    closed: bool
    centre: list[tuple[float, float, float]]  # x, y, width
    outline: list[list[Point]] | None = None  # the outer ring, then the holes
    bales: list[Point] = []


def to_stored(track: Track, name: str) -> StoredTrack:
    """Return the saved form of `track`, under `name`."""
    rings = None if track.outline is None else shapely.get_rings(track.outline)
    return StoredTrack(
        FORMAT,
        as_text(name),
        track.car.stored,
        track.closed,
        np.column_stack([track.centre, track.widths]).tolist(),
        None if rings is None else [shapely.get_coordinates(ring).tolist() for ring in rings],
        track.bales.tolist(),
    )


def from_stored(stored: StoredTrack) -> Track:
    """Return the track that `stored` holds, or raise `CornRacerError` if it is damaged."""
    if len(stored.centre) < 4:
        raise CornRacerError("This is damaged: the centre line has fewer than 4 points.")
    line, bales = np.array(stored.centre), np.array(stored.bales, float).reshape(-1, 2)
    centre, widths = line[:, :2].copy(), line[:, 2].copy()
    check_values(np.concatenate([centre, bales]), widths)
    width = float(np.median(widths))
    check_size(distances_along(centre)[-1], width, shortest=0.5)
    outline = None if stored.outline is None else _outline(stored.outline)
    if outline is not None:
        check_size(np.ptp(outline.exterior.coords, axis=0).max(), width, shortest=0.0)
    car = CARS.get(stored.car) if isinstance(stored.car, str) else stored.car
    if car is None:
        raise CornRacerError(f"This is damaged: there is no {stored.car} car.")
    car.check()
    return Track(stored.name, centre, widths, stored.closed, car, outline, bales)


def _outline(rings: list[list[Point]]) -> shapely.Polygon:
    if rings and min(map(len, rings)) >= 4:
        outline = shapely.Polygon(rings[0], rings[1:])
        if max(map(abs, outline.bounds)) < 1e9 and outline.is_valid:
            return outline
    raise CornRacerError("This is damaged: the outline is not a valid polygon.")


def encode_track(track: Track, name: str) -> bytes:
    """Return the JSON file of `track`, under `name`."""
    return encode_json(to_stored(track, name))


def read_stored_track(path: Path) -> Track:
    """Return the track that is saved at `path`."""
    with errors_naming(path):
        return from_stored(read_json(path, StoredTrack, "a track"))
