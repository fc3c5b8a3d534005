"""A centre line in CSV, with or without widths and a header."""

import re
from pathlib import Path

import numpy as np

from cornracer.errors import CornRacerError
from cornracer.track.line import Array
from cornracer.track.readers.globe import from_globe
from cornracer.track.readers.lines import from_metres
from cornracer.track.readers.reading import Reading, Wishes, read_text
from cornracer.track.readers.table import Table, parse_table

MAX_CSV_BYTES = 100_000_000
_METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "ft": 0.3048}
_FILLER = {"w", "tr", "track", "road", "pos", "position", "coord", "coordinate", "ref", "center"}
_FILLER |= {"centre", "deg", "degrees", "metres", "meters", "in", "gps", *_METRES_IN}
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
    for header in reversed(table.headers):
        cells = [header[0].lstrip("#%/ "), *header[1:]]
        cells = cells[1:] if header[0] in ("#", "%", "//") else cells
        meanings = [_meaning(cell) for cell in cells]
        roles = [role for role, _ in meanings]
        if {"x", "y"} <= set(roles) or {"lon", "lat"} <= set(roles):
            if twice := [role for role in roles if role and roles.count(role) > 1]:
                raise CornRacerError(f"Two columns are named {twice[0]}. Rename or remove one.")
            return {role: table.column(i) * unit for i, (role, unit) in enumerate(meanings) if role}
    return {}


def _meaning(name: str) -> tuple[str | None, float]:
    """What a column holds, and the metres in its unit."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    plain = " ".join(word for word in words if word not in _FILLER) or "".join(words[:1])
    return _ROLE_OF.get(plain), _METRES_IN.get(words[-1], 1.0) if words else 1.0


def _by_position(table: Table) -> tuple[Columns, tuple[str, ...]]:
    """x and y, then the metres to the right and left wall if the next two could be those."""
    used = table.numeric_columns()
    if len(used) < 2:
        raise CornRacerError("The lines do not agree on which columns hold x and y.")
    if len(used) > 2 and _counts_rows(table.column(used[0])):
        used = used[1:]
    columns = {"x": table.column(used[0]), "y": table.column(used[1])}
    if len(used) >= 4:
        right, left = table.column(used[2]), table.column(used[3])
        if min(right.min(), left.min()) > 0 and 0.2 < np.median(right / left) < 5:
            columns |= {"right": right, "left": left}
    if used == list(range(len(columns))):
        return columns, ()
    taken = ", ".join(f"{i + 1} as {role}" for i, role in zip(used, columns, strict=False))
    return columns, (f"No header names x and y, so the columns read were {taken}.",)


def _counts_rows(column: Array) -> bool:
    return column[0] in (0, 1) and bool((np.diff(column) == 1).all())


def _sides(columns: Columns) -> Array | None:
    if "right" in columns and "left" in columns:
        return np.column_stack([columns["right"], columns["left"]])
    if "right" in columns or "left" in columns:
        raise CornRacerError("It has a width for one side only. Name both, right and left.")
    return np.column_stack([columns["width"] / 2] * 2) if "width" in columns else None
