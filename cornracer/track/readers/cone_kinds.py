"""Whether a table lists cones, and which kind each row is."""

import random

import numpy as np

from cornracer.track.readers.columns import Columns, name_words
from cornracer.track.readers.table import Table

_COLOURS = {"blue": "left", "yellow": "right"}
_SIDES = {"left": "left", "right": "right", "l": "left", "r": "right", "b": "left", "y": "right"}
_NUMBERS = {"1": "right", "2": "left", "3": "orange", "4": "big orange"}  # fsd_path_planning's
_COLOUR_NAMES = {"cone", "color", "colour"}
_SIDE_NAMES = {"tag", "type", "side", "edge", "boundary", *_COLOUR_NAMES}
_SIMULATOR_NAMES = {"direction", "x_variance", "xy_covariance"}  # in EUFS's header for cones
_SAMPLE = 400  # rows that are looked at to find the column of colours


def cone_kinds(table: Table, columns: Columns) -> np.ndarray | None:
    """Return each row's kind as `from_cones` takes it, shape (n,), or None for any other table."""
    # Not every k-th row, since blue and yellow may take turns.
    sample = Table([], random.Random(0).sample(table.rows, min(_SAMPLE, len(table.rows))))
    is_named = _SIMULATOR_NAMES.issubset(name.strip().lower() for name in columns.names)
    for index in range(len(table.rows[0][1])):
        name = set(name_words(columns.names[index])) if index < len(columns.names) else set()
        kinds = _kinds(sample.cells(index), name)
        left, right = (kinds == "left").mean(), (kinds == "right").mean()
        if min(left, right) > 0.1 or (min(left, right) > 0 and "orange" in " ".join(kinds)):
            return _kinds(table.cells(index), name)
        is_named |= name in ({"cone"}, {"cone", "type"}) or "orange" in " ".join(kinds)
    left, right = (columns.by_role.get(side, np.zeros(1)) for side in ("left", "right"))
    if left.any() and right.any() and np.isin([left, right], (0, 1)).all() and not left @ right:
        return np.select([left == 1, right == 1], ["left", "right"], "")  # flags, not widths
    return np.full(len(table.rows), "") if is_named else None


def _kinds(cells: list[str], name: set[str]) -> np.ndarray:
    kind_of = {cell: _kind(cell, name) for cell in set(cells)}
    return np.array([kind_of[cell] for cell in cells])


def _kind(cell: str, name: set[str]) -> str:
    """Return the kind of cone that a cell gives, in a column whose name has these words."""
    words = [word for word in name_words(cell) if word not in ("cone", "cones")]
    text = "".join(words)
    if text in ("orange", "smallorange", "orangesmall"):
        return "orange"
    if text in ("bigorange", "orangebig", "largeorange", "orangelarge"):
        return "big orange"
    if text == "carstart":
        return "car"
    if name & _COLOUR_NAMES and cell.removesuffix(".0") in _NUMBERS:
        return _NUMBERS[cell.removesuffix(".0")]
    # In a column such as "turn", left and right say nothing about cones.
    return _COLOURS.get(text) or (_SIDES.get(text, "") if not name or name & _SIDE_NAMES else "")
