"""How a car did."""

from typing import NamedTuple


class Score(NamedTuple):
    distance_m: float  # along the course, over all of a trial's starts
    time_s: float  # for the laps, with penalties for strain and failure
    finished: bool  # from every start
    lap_s: float | None  # from the first track's start line
    crash: tuple[float, float] | None  # where the first start's run ended early
    speed: float = 0.0  # m/s along the course

    @property
    def rank(self) -> tuple[float, float]:
        """Larger is better: distance, then time."""
        return self.distance_m, -self.time_s
