"""How cars did: a row of an array for each car of a generation."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

SCORE = np.dtype(
    [
        ("distance_m", "f8"),  # along the course, over all of a trial's starts
        ("time_s", "f8"),  # for the laps, with penalties for strain and failure
        ("speed", "f8"),  # m/s along the course
        ("lap_s", "f8"),  # from the first start; 0 without a lap
        ("end", "f8", 2),  # where the run from the first start ended
        ("crashed", "?"),  # whether that run ended early
        ("finished", "?"),  # from every start
    ]
)
Scores = NDArray[np.void]


class Score(NamedTuple):
    """One row, as a checkpoint holds its champion's."""

    distance_m: float
    time_s: float
    finished: bool
    lap_s: float | None
    crash: tuple[float, float] | None
    speed: float = 0.0

    @classmethod
    def of(cls, row: np.void) -> Self:
        values: Any = row.item()
        distance_m, time_s, speed, lap_s, end, crashed, finished = values
        crash = tuple(end.tolist()) if crashed else None
        return cls(distance_m, time_s, finished, lap_s or None, crash, speed)


def by_distance(distances_m: NDArray[np.float64]) -> Scores:
    """For a search that has one number to climb."""
    scores = np.zeros(len(distances_m), SCORE)
    scores["distance_m"] = distances_m
    return scores


def fitnesses(scores: Scores) -> list[tuple[float, float]]:
    """Larger is better: distance, then time."""
    return list(zip(scores["distance_m"].tolist(), (-scores["time_s"]).tolist(), strict=True))


def ranking(scores: Scores) -> NDArray[np.intp]:
    """The rows in order of their `fitnesses`, the best first."""
    return np.lexsort((scores["time_s"], -scores["distance_m"]))
