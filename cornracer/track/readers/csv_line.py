"""A centre line in CSV, with or without widths and a header."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import numpy as np

from cornracer.errors import CornRacerError
from cornracer.track.line import Array
from cornracer.track.readers.globe import from_globe
from cornracer.track.readers.lines import from_metres
from cornracer.track.readers.reading import Reading, Wishes, read_text
from cornracer.track.readers.table import Table, parse_table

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

Columns = dict[str, Array]


def read(path: Path, wishes: Wishes) -> Reading:
    table = parse_table(read_text(path, MAX_CSV_BYTES))
    named = _named(table)
    columns, notes = (named, ()) if named else _by_position(table)
    sides = _sides(columns)
    if "x" in columns and "y" in columns:
        points = np.column_stack([columns["x"], columns["y"]])
        return from_metres(points, path.stem, wishes, sides).noting(*notes)
    return from_globe([np.column_stack([columns["lon"], columns["lat"]])], path.stem, wishes, sides)


def _named(table: Table) -> Columns:
    for names in _headings(table):
        roles = [_ROLE_OF.get(_plain(name)) for name in names]
        if {"x", "y"} <= set(roles) or {"lon", "lat"} <= set(roles):
            if twice := [role for role in roles if role and roles.count(role) > 1]:
                raise CornRacerError(f"Two columns are named {twice[0]}. Rename or remove one.")
            _check_z_is_height(table, [_plain(name) for name in names])
            return {role: table.column(i) * _unit(names[i]) for i, role in enumerate(roles) if role}
    return {}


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


def _by_position(table: Table) -> tuple[Columns, tuple[str, ...]]:
    """x and y, then the metres to the right and left wall if the next two could be those."""
    used = table.numeric_columns()
    if len(used) < 2:
        raise CornRacerError("The lines do not agree on which columns hold x and y.")
    if len(used) > 2 and _counts_rows(table, used):
        used = used[1:]
    columns = {"x": table.column(used[0]), "y": table.column(used[1])}
    if len(used) >= 4:
        right, left = table.column(used[2]), table.column(used[3])
        if min(right.min(), left.min()) > 0 and 0.2 < np.median(right / left) < 5:
            columns |= {"right": right, "left": left}
    if used == list(range(len(columns))) and not table.headers:
        return columns, ()
    taken = ", ".join(f"{i + 1} as {role}" for i, role in zip(used, columns, strict=False))
    return columns, (f"No header names x and y, so the columns read were {taken}.",)


def _counts_rows(table: Table, used: list[int]) -> bool:
    """The first column is a row number, or a time that grows while the next two make a loop."""
    first = table.column(used[0])
    if first[0] in (0, 1) and (np.diff(first) == 1).all():
        return True
    if len(first) < 10 or not (np.diff(first) > 0).all():
        return False
    points = np.column_stack([table.column(i) for i in used[1:3]])
    spans = np.ptp(points, axis=0)
    returns = np.hypot(*(points[-1] - points[0])) < 0.2 * spans.max()
    return bool(returns and spans.min() > 0.1 * spans.max())


def _sides(columns: Columns) -> Array | None:
    if "right" in columns and "left" in columns:
        return np.column_stack([columns["right"], columns["left"]])
    if "right" in columns or "left" in columns:
        raise CornRacerError("It has a width for one side only. Name both, right and left.")
    return np.column_stack([columns["width"] / 2] * 2) if "width" in columns else None
