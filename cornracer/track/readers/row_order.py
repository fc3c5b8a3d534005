"""The order in which to drive a table's rows, which a spreadsheet may have sorted."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array, distances_along
from cornracer.track.readers.strays import find_strays
from cornracer.track.readers.zigzag import is_sorted_loop, is_zigzag
from cornracer.track.stroke import check_values

MOST_STRAYS = 0.05  # of the points
FEW_CORNERS = 16  # so few may make a shorter line in a wrong order


def driving_order(
    points: Array, counters: dict[str, Array], least_noise: float = 0.0
) -> tuple[NDArray[np.intp], tuple[str, ...]]:
    """Return the indices of `points` (n, 2) in driving order, and a note if that moves any.

    `counters` are columns (n,) that may rise along the road. Steps under `least_noise` metres may
    go any way. Rows that are out of order, with no counter to restore them, are refused.
    """
    check_values(points, np.ones(1))
    zigzags = partial(is_zigzag, least_noise=least_noise)
    out_of_order = _despite_strays(zigzags, points, least_noise)
    for name, counter in counters.items():
        if not out_of_order and _keeps_rising(points, counter):
            return np.arange(len(points)), ()
        order = np.argsort(counter, kind="stable")
        if len(np.unique(counter)) < 0.9 * len(np.unique(points @ (1, 1j))):
            continue
        is_better = out_of_order or _is_better(points, order, counter)
        if is_better and not _despite_strays(zigzags, points[order], least_noise):
            return order, (f"The rows were put in the order of {name}.",)
    if out_of_order or _despite_strays(is_sorted_loop, points, least_noise):
        raise CornRacerError(
            "The line zigzags, as if its rows were sorted or shuffled, and no index, time or "
            "distance column gives their order. Put the rows in the order of driving, and "
            "number them if the road does zigzag."
        )
    return np.arange(len(points)), ()


def _despite_strays(is_wrong: Callable[[Array], bool], points: Array, least_noise: float) -> bool:
    """Return whether the line `is_wrong`, and a few stray points are not the cause."""
    if not is_wrong(points):
        return False
    strays = find_strays(points, least_noise)
    return bool(strays.sum() > max(1, MOST_STRAYS * len(points))) or is_wrong(points[~strays])


def _keeps_rising(points: Array, counter: Array) -> bool:
    """Return whether a counter rises, or falls only to restart as a lap's clock does."""
    rises, steps = np.diff(counter), np.diff(distances_along(points))
    falls = rises < 0
    restarts = (rises < -0.5 * np.ptp(counter)) & (steps <= 2 * steps[~falls].max(initial=0))
    return bool(rises.any() and (restarts == falls).all() and falls.mean() < 0.25)


def _is_better(points: Array, order: NDArray[np.intp], counter: Array) -> bool:
    """Return whether `order` does not lengthen the line, or the counter numbers or measures it."""
    along, counted = distances_along(points[order]), counter[order] - counter.min()
    if along[-1] <= 1.001 * distances_along(points)[-1]:
        return True
    measures = np.allclose(counted * along[-1], along * counted[-1], rtol=0.05)
    counts = np.allclose(np.diff(counted), counted[1], rtol=0.05)
    return bool(measures or (counts and len(points) <= FEW_CORNERS))
