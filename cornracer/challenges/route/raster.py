"""Scan-line rasterising: which cells lie wholly in the free space.

A wall blocks every cell that it enters, however thin it is.
"""

import numpy as np
from numpy.typing import NDArray

from cornracer.track.line import Array

Indices = NDArray[np.intp]
Marks = NDArray[np.int16]  # (rows, columns + 1): changes that add up along each row

_TOLERANCE = 1e-7  # cells; a wall along the side of a cell does not enter it
_BATCH_SIZE = 2_000_000  # walls times rows, which bounds the memory


def open_cells(walls: Array, rows: int, columns: int) -> NDArray[np.bool_]:
    """Return whether each cell is wholly free, shape (rows, columns).

    `walls`, shape (n, 2, 2) and measured in cells, form closed rings with the free space on their
    left.
    """
    marks = np.zeros((rows, columns + 1), np.int16)
    for some in np.array_split(walls, 1 + len(walls) * rows // _BATCH_SIZE):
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
    inside, row = _by_row(walls, np.floor(low + _TOLERANCE), np.ceil(high - _TOLERANCE), len(marks))
    level = inside[:, 0, 1] == inside[:, 1, 1]
    ends = np.column_stack([_x_at(inside, row), _x_at(inside, row + 1)])
    left, right = np.sort(np.where(level[:, None], inside[:, :, 0], ends)).T
    _add(marks, row, np.floor(left + _TOLERANCE), -1)
    _add(marks, row, np.ceil(right - _TOLERANCE), 1)


def _by_row(walls: Array, first: Array, stop: Array, rows: int) -> tuple[Array, Indices]:
    """Return each wall once for every row in its range [first, stop), and those rows."""
    begin, end = np.clip([first, stop], 0, rows).astype(np.intp)
    counts = np.maximum(end - begin, 0)
    row = np.arange(counts.sum()) + np.repeat(begin - (np.cumsum(counts) - counts), counts)
    return np.repeat(walls, counts, axis=0), row


def _x_at(walls: Array, y: np.ndarray) -> Array:
    """Return the x at which each wall comes nearest to the height y."""
    start, span = walls[:, 0], walls[:, 1] - walls[:, 0]
    share = (y - start[:, 1]) / np.where(span[:, 1] == 0, 1, span[:, 1])
    return start[:, 0] + np.clip(share, 0, 1) * span[:, 0]


def _add(marks: Marks, row: Indices, column: Array, change: np.ndarray | int) -> None:
    column = np.clip(column, 0, marks.shape[1] - 1)
    np.add.at(marks, (row, column.astype(np.intp)), np.asarray(change, marks.dtype))
