"""The order in which to drive a table's rows, which a spreadsheet may have sorted."""

import numpy as np
from numpy.typing import NDArray

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array, distances_along
from cornracer.track.readers.zigzag import is_zigzag
from cornracer.track.stroke import check_values

FEW_CORNERS = 16  # so few may make a shorter line in a wrong order


def driving_order(
    points: Array, counters: dict[str, Array], least_noise: float = 0.0
) -> tuple[NDArray[np.intp], tuple[str, ...]]:
    """The rows' numbers, and a note if they were moved. `counters` may rise along the road."""
    check_values(points, np.ones(1))
    muddled = is_zigzag(points, least_noise)
    for name, counter in counters.items():
        if not muddled and _runs_on(points, counter):
            break
        order = np.argsort(counter, kind="stable")
        if len(np.unique(counter)) < 0.9 * len(np.unique(points @ (1, 1j))):
            continue
        is_better = muddled or _is_better(points, order, counter)
        if is_better and not is_zigzag(points[order], least_noise):
            return order, (f"The rows were put in the order of {name}.",)
    if muddled:
        raise CornRacerError(
            "The line zigzags, as if its rows were sorted or shuffled, and no index, time or "
            "distance column gives their order. Put the rows in the order of driving."
        )
    return np.arange(len(points)), ()


def _runs_on(points: Array, counter: Array) -> bool:
    """It rises, or falls only to start again as a lap's clock does, with no gap in the line."""
    rises, steps = np.diff(counter), np.diff(distances_along(points))
    falls = rises < 0
    restarts = (rises < -0.5 * np.ptp(counter)) & (steps <= 2 * steps[~falls].max(initial=0))
    return bool(rises.any() and (restarts == falls).all() and falls.mean() < 0.25)


def _is_better(points: Array, order: NDArray[np.intp], counter: Array) -> bool:
    """The line is no longer in this order, or the counter plainly numbers or measures it."""
    along, counted = distances_along(points[order]), counter[order] - counter.min()
    if along[-1] <= 1.001 * distances_along(points)[-1]:
        return True
    measures = np.allclose(counted * along[-1], along * counted[-1], rtol=0.05)
    counts = np.allclose(np.diff(counted), counted[1], rtol=0.05)
    return bool(measures or (counts and len(points) <= FEW_CORNERS))
