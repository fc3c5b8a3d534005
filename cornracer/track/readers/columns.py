"""What each column of a track's table holds, from its name or else from its position."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array
from cornracer.track.readers.table import Table
from cornracer.track.readers.zigzag import is_zigzag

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
    "width": ("width", "w"),
    "lon": ("lon", "lng", "long", "longitude"),
    "lat": ("lat", "latitude"),
}
_ROLE_OF = {name: role for role, names in _NAMES.items() for name in names}
SIDE_PAIRS = (("right", "left"), ("inner", "outer"))
AXIS_PAIRS = (("x", "y"), ("lon", "lat"))
_SIDE_OF = {side: side for pair in SIDE_PAIRS for side in pair}
_SIDE_OF |= {"inside": "inner", "outside": "outer"}
_SIDE_FILLER = {"width", "dist", "distance", "d", "to", "edge", "border", "bound", "boundary"}

_COUNTING = {"index", "idx", "i", "n", "no", "nr", "num", "number", "id", "fid", "seq", "sequence"}
_COUNTING |= {"order", "row", "point", "waypoint", "wp", "sample", "frame", "step", "unnamed"}
_COUNTING |= {"t", "time", "timestamp", "stamp", "datetime", "utc", "elapsed", "sec", "seconds"}
_MEASURING = {"dist", "distance", "station", "chainage", "odometer", "progress"}


class Columns(NamedTuple):
    """A table's columns of numbers, each of shape (n,)."""

    by_role: dict[str, Array]  # "x", "lat", "width", "left", "left x" and so on; metres or degrees
    counters: dict[str, Array]  # those that may give the rows' order, by their name in a note
    names: list[str]  # from the header, if one names the position
    notes: tuple[str, ...] = ()


def find_columns(table: Table) -> Columns:
    """Return the table's columns by their roles."""
    return _by_name(table) or _by_position(table)


def position_roles(roles: set[str | None] | set[str]) -> list[tuple[str, str]]:
    """Return the pairs of roles that place the road: one per edge, one for its line, or none."""
    for prefixes in (*([f"{side} " for side in pair] for pair in SIDE_PAIRS), [""]):
        for east, north in AXIS_PAIRS:
            pairs = [(prefix + east, prefix + north) for prefix in prefixes]
            if all(roles.issuperset(pair) for pair in pairs):
                return pairs
    return []


def is_header(cells: list[str]) -> bool:
    """Return whether a row names the columns that place the road."""
    return bool(position_roles({_role(cell) for cell in cells}))


def name_words(name: str) -> list[str]:
    """Return the lower-case words in a name such as "leftX" or "w_tr_right_m"."""
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _role(name: str) -> str | None:
    words = _plain(name).split()
    if len(sides := [_SIDE_OF[word] for word in words if word in _SIDE_OF]) != 1:
        return _ROLE_OF.get(" ".join(words))
    rest = " ".join(word for word in words if word not in _SIDE_OF and word not in _SIDE_FILLER)
    if not rest:
        return sides[0]
    return f"{sides[0]} {_ROLE_OF[rest]}" if rest in _ROLE_OF else None


def _by_name(table: Table) -> Columns | None:
    for names in _headings(table):
        if is_header(names):
            plain = [_plain(name) for name in names]
            roles = [_role(name) for name in names]
            if _has_quaternion(table, plain):
                roles[plain.index("w")] = None
            if twice := [role for role in roles if role and roles.count(role) > 1]:
                raise CornRacerError(f"Two columns are named {twice[0]}. Rename or remove one.")
            _check_z_is_height(table, plain)
            used = {role: i for i, role in enumerate(roles) if role}
            columns = {role: table.column(i) * _unit(names[i]) for role, i in used.items()}
            return Columns(columns, _counters(table, names), names)
    edge_roles = [role for names in _headings(table) for role in map(_role, names) if role]
    if edge_roles := [role for role in edge_roles if " " in role]:
        raise CornRacerError(
            f"It names {', '.join(edge_roles)}, but not both edges. "
            "Name four columns left_x, left_y, right_x and right_y, or two x and y."
        )
    return None


def _has_quaternion(table: Table, names: list[str]) -> bool:
    """Return whether a column named w is part of a robot's orientation, and so is no width."""
    if "w" not in names or not {"z", "qz", "q z", "oz", "orientation z", "quat z"} & set(names):
        return False
    return bool(np.abs(table.column(names.index("w"))).max() <= 1.001)


def _counters(table: Table, names: list[str]) -> dict[str, Array]:
    """Return the columns that may give the rows' order. Distances come last: laps repeat them."""
    words = [{"used"} if _role(name) else set(name_words(name)) for name in names]
    counting = [i for i, some in enumerate(words) if some & _COUNTING or not (i or some)]
    measuring = [i for i, some in enumerate(words) if some & _MEASURING or _plain(names[i]) == "s"]
    found = {f"column {i + 1}": table.counter(i) for i in counting + measuring}
    return {name: counter for name, counter in found.items() if np.isfinite(counter).all()}


def _headings(table: Table) -> Iterator[list[str]]:
    """Yield each line that may name the columns, the lowest first, with any units under it."""
    units: list[str] = []
    for header in reversed(table.headers):
        names = header[1:] if header[0] in ("#", "%", "//") else header
        yield [f"{name} {unit}" for name, unit in zip_longest(names, units, fillvalue="")]
        units = [name if _plain(name) in _METRES_IN else "" for name in names]


def _plain(name: str) -> str:
    """Return a name without its unit and filler words: "x" for "pose.position.x (m)"."""
    words = name_words(name)
    return " ".join(word for word in words if word not in _FILLER) or "".join(words[:1])


def _unit(name: str) -> float:
    """Return the metres in the unit that ends a name, or 1."""
    return _METRES_IN.get("".join(name_words(name)[-1:]), 1.0)


def _check_z_is_height(table: Table, names: list[str]) -> None:
    """Refuse a y that is height, as games have it. They differ on which way z then points."""
    if {"x", "y", "z"} <= set(names):
        x, y, z = (table.span(names.index(axis)) for axis in "xyz")
        if z > max(2 * y, STEEPEST * x):
            raise CornRacerError("Its y looks like height. Name the two ground columns x and y.")


def _by_position(table: Table) -> Columns:
    """Return x and y, then the metres to the right and left wall if the next two could be those."""
    used = table.numeric_columns()
    if len(used) < 2:
        raise CornRacerError("The lines do not agree on which columns hold x and y.")
    counters = {}
    if len(used) > 2 and _starts_with_counter(table, used):
        counters, used = {f"column {used[0] + 1}": table.column(used[0])}, used[1:]
    columns = {"x": table.column(used[0]), "y": table.column(used[1])}
    if len(used) >= 4:
        right, left = table.column(used[2]), table.column(used[3])
        if min(right.min(), left.min()) > 0 and 0.2 < np.median(right / left) < 5:
            columns |= {"right": right, "left": left}
    if used == list(range(len(columns))) and not table.headers:
        return Columns(columns, counters, [])
    taken = ", ".join(f"{i + 1} as {role}" for i, role in zip(used, columns, strict=False))
    note = f"No header names x and y, so the columns read were {taken}."
    return Columns(columns, counters, [], (note,))


def _starts_with_counter(table: Table, used: list[int]) -> bool:
    """Return whether the first column is a row number, a distance or a lap's time."""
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
