"""A centre line in CSV, with or without widths and a header."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array
from cornracer.track.readers.globe import WANDERING_M, flattened, from_globe
from cornracer.track.readers.lines import from_metres
from cornracer.track.readers.reading import Reading, ReadOptions, read_text
from cornracer.track.readers.row_order import driving_order
from cornracer.track.readers.table import Table, parse_table
from cornracer.track.readers.zigzag import is_zigzag

MAX_CSV_BYTES = 100_000_000
STEEPEST = 0.15  # a road's rise over its run
_UNITS = {
    1.0: ("m", "metres", "meters"),
    0.01: ("cm", "centimetres", "centimeters"),
    0.001: ("mm", "millimetres", "millimeters"),
    1000.0: ("km", "kilometres", "kilometers"),
    0.0254: ("in", "inch", "inches"),
    0.3048: ("ft", "feet"),
    0.9144: ("yd", "yards"),
}
_METRES_IN = {name: metres for metres, names in _UNITS.items() for name in names}
_FILLER = {"w", "tr", "track", "road", "pos", "position", "coord", "coordinate", "ref", "center"}
_FILLER |= {"centre", "deg", "degrees", "gps", "field", "pose", *_METRES_IN}
_NAMES = {
    "x": ("x", "easting", "east", "cx", "px", "posx"),
    "y": ("y", "northing", "north", "cy", "py", "posy"),
    "right": ("right", "right width", "width right"),
    "left": ("left", "left width", "width left"),
    "width": ("width", "w"),
    "lon": ("lon", "lng", "long", "longitude"),
    "lat": ("lat", "latitude"),
}
_ROLE_OF = {name: role for role, names in _NAMES.items() for name in names}

_COUNTING = {"index", "idx", "i", "n", "no", "nr", "num", "number", "id", "fid", "seq", "sequence"}
_COUNTING |= {"order", "row", "point", "waypoint", "wp", "sample", "frame", "step", "unnamed"}
_COUNTING |= {"t", "time", "timestamp", "stamp", "datetime", "utc", "elapsed", "sec", "seconds"}
_MEASURING = {"dist", "distance", "station", "chainage", "odometer", "progress"}

Columns = dict[str, Array]


class Contents(NamedTuple):
    columns: Columns  # by role
    counters: Columns  # those that may give the rows' order, by the name for a note
    notes: tuple[str, ...] = ()


def read(path: Path, options: ReadOptions) -> Reading:
    table = parse_table(read_text(path, MAX_CSV_BYTES))
    columns, counters, notes = _named(table) or _by_position(table)
    if "x" in columns and "y" in columns:
        points = np.column_stack([columns["x"], columns["y"]])
        order, moved = driving_order(points, counters)
        reading = from_metres(points[order], path.stem, options, _sides(columns, order))
    else:
        degrees = np.column_stack([columns["lon"], columns["lat"]])
        order, moved = driving_order(flattened([degrees])[0], counters, WANDERING_M)
        reading = from_globe([degrees[order]], path.stem, options, _sides(columns, order))
    return reading.with_notes(*notes, *moved)


def _named(table: Table) -> Contents | None:
    for names in _headings(table):
        roles = [_ROLE_OF.get(_plain(name)) for name in names]
        if {"x", "y"} <= set(roles) or {"lon", "lat"} <= set(roles):
            if twice := [role for role in roles if role and roles.count(role) > 1]:
                raise CornRacerError(f"Two columns are named {twice[0]}. Rename or remove one.")
            _check_z_is_height(table, [_plain(name) for name in names])
            used = {role: i for i, role in enumerate(roles) if role}
            columns = {role: table.column(i) * _unit(names[i]) for role, i in used.items()}
            return Contents(columns, _counters(table, names))
    return None


def _counters(table: Table, names: list[str]) -> Columns:
    """Distances come last, since each lap of a session may repeat them."""
    words = [set(_words(name)) for name in names]
    counting = [i for i, some in enumerate(words) if some & _COUNTING or not (i or some)]
    measuring = [i for i, some in enumerate(words) if some & _MEASURING or _plain(names[i]) == "s"]
    found = {f"column {i + 1}": table.counter(i) for i in counting + measuring}
    return {name: counter for name, counter in found.items() if np.isfinite(counter).all()}


def _headings(table: Table) -> Iterator[list[str]]:
    """Each line that may name the columns, the lowest first, with any row of units under it."""
    units: list[str] = []
    for header in reversed(table.headers):
        names = header[1:] if header[0] in ("#", "%", "//") else header
        yield [f"{name} {unit}" for name, unit in zip_longest(names, units, fillvalue="")]
        units = [name if _plain(name) in _METRES_IN else "" for name in names]


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _plain(name: str) -> str:
    words = _words(name)
    return " ".join(word for word in words if word not in _FILLER) or "".join(words[:1])


def _unit(name: str) -> float:
    """In metres."""
    return _METRES_IN.get("".join(_words(name)[-1:]), 1.0)


def _check_z_is_height(table: Table, names: list[str]) -> None:
    """Games keep the height in y, and do not agree on which way z then points."""
    if {"x", "y", "z"} <= set(names):
        x, y, z = (table.span(names.index(axis)) for axis in "xyz")
        if z > max(2 * y, STEEPEST * x):
            raise CornRacerError("Its y looks like height. Name the two ground columns x and y.")


def _by_position(table: Table) -> Contents:
    """x and y, then the metres to the right and left wall if the next two could be those."""
    used = table.numeric_columns()
    if len(used) < 2:
        raise CornRacerError("The lines do not agree on which columns hold x and y.")
    counters = {}
    if len(used) > 2 and _counts_rows(table, used):
        counters, used = {f"column {used[0] + 1}": table.column(used[0])}, used[1:]
    columns = {"x": table.column(used[0]), "y": table.column(used[1])}
    if len(used) >= 4:
        right, left = table.column(used[2]), table.column(used[3])
        if min(right.min(), left.min()) > 0 and 0.2 < np.median(right / left) < 5:
            columns |= {"right": right, "left": left}
    if used == list(range(len(columns))) and not table.headers:
        return Contents(columns, counters)
    taken = ", ".join(f"{i + 1} as {role}" for i, role in zip(used, columns, strict=False))
    note = f"No header names x and y, so the columns read were {taken}."
    return Contents(columns, counters, (note,))


def _counts_rows(table: Table, used: list[int]) -> bool:
    """The first column is a row number, the distance along the next two, or their loop's time."""
    first, order = np.unique(table.column(used[0]), return_index=True)
    if len(first) < len(table.rows):
        return False
    if first[0] in (0, 1) and (np.diff(first) == 1).all():
        return True
    if len(first) < 10:
        return False
    points = np.column_stack([table.counter(i) for i in used[1:3]])[order]
    if np.allclose(np.diff(first), np.hypot(*np.diff(points, axis=0).T), rtol=0.02):
        return bool(np.ptp(points, axis=0).all())  # with a level z, it is x on a diagonal
    spans = np.ptp(points, axis=0)
    returns = np.hypot(*(points[-1] - points[0])) < 0.2 * spans.max()
    return bool(returns and spans.min() > 0.1 * spans.max() and not is_zigzag(points))


def _sides(columns: Columns, order: np.ndarray) -> Array | None:
    if "right" in columns and "left" in columns:
        if min(columns["right"].max(), columns["left"].max()) < 0:
            raise CornRacerError("One side's widths are negative. Give both as distances.")
        return np.column_stack([columns["right"], columns["left"]])[order]
    if "right" in columns or "left" in columns:
        raise CornRacerError("It has a width for one side only. Name both, right and left.")
    return np.column_stack([columns["width"] / 2] * 2)[order] if "width" in columns else None
