"""Which cells lie wholly in the free space. However thin a wall, it blocks the cells it enters."""

import numpy as np
from numpy.typing import NDArray

from cornracer.track.line import Array

Indices = NDArray[np.intp]
Marks = NDArray[np.int16]  # (rows, columns + 1): changes that add up along each row

_GRAZE = 1e-7  # cells; a wall along the side of a cell does not enter it
_AT_ONCE = 2_000_000  # walls times rows, which bounds the memory


def open_cells(walls: Array, rows: int, columns: int) -> NDArray[np.bool_]:
    """`walls` (n, 2, 2) are closed rings with the free space on their left, measured in cells."""
    marks = np.zeros((rows, columns + 1), np.int16)
    for some in np.array_split(walls, 1 + len(walls) * rows // _AT_ONCE):
        _mark_free_centres(marks, some)
        _unmark_entered(marks, some)
    return np.cumsum(marks, axis=1, out=marks)[:, :-1] > 0


def _mark_free_centres(marks: Marks, walls: Array) -> None:
    first, stop = np.ceil(np.sort(walls[:, :, 1]) - 0.5).T
    crossing, row = _by_row(walls, first, stop, len(marks))
    downwards = crossing[:, 1, 1] < crossing[:, 0, 1]
    _add(marks, row, np.ceil(_x_at(crossing, row + 0.5) - 0.5), np.where(downwards, 1, -1))


def _unmark_entered(marks: Marks, walls: Array) -> None:
    low, high = np.sort(walls[:, :, 1]).T
    inside, row = _by_row(walls, np.floor(low + _GRAZE), np.ceil(high - _GRAZE), len(marks))
    level = inside[:, 0, 1] == inside[:, 1, 1]
    ends = np.column_stack([_x_at(inside, row), _x_at(inside, row + 1)])
    left, right = np.sort(np.where(level[:, None], inside[:, :, 0], ends)).T
    _add(marks, row, np.floor(left + _GRAZE), -1)
    _add(marks, row, np.ceil(right - _GRAZE), 1)


def _by_row(walls: Array, first: Array, stop: Array, rows: int) -> tuple[Array, Indices]:
    """Each wall once for every row from its `first` to before its `stop`, and that row."""
    begin, end = np.clip([first, stop], 0, rows).astype(np.intp)
    counts = np.maximum(end - begin, 0)
    row = np.arange(counts.sum()) + np.repeat(begin - (np.cumsum(counts) - counts), counts)
    return np.repeat(walls, counts, axis=0), row


def _x_at(walls: Array, y: np.ndarray) -> Array:
    """Where each wall comes nearest to a height."""
    start, span = walls[:, 0], walls[:, 1] - walls[:, 0]
    share = (y - start[:, 1]) / np.where(span[:, 1] == 0, 1, span[:, 1])
    return start[:, 0] + np.clip(share, 0, 1) * span[:, 0]


def _add(marks: Marks, row: Indices, column: Array, change: np.ndarray | int) -> None:
    column = np.clip(column, 0, marks.shape[1] - 1)
    np.add.at(marks, (row, column.astype(np.intp)), np.asarray(change, marks.dtype))
