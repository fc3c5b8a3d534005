"""A race at the time that is on screen, while the cars are simulated ahead of it."""

import math
from typing import Generic, Protocol, TypeVar

from cornracer.challenges.race.entrant import Entrant
from cornracer.challenges.race.racer import Result
from cornracer.sim.solo import CarState


class Recorded(Protocol):
    """A car that keeps its states: a `Racer`, or the `RaceCar` of a race with contact."""

    entrant: Entrant
    trail: list[CarState]
    result: Result | None


RacerT = TypeVar("RacerT", bound=Recorded)


class RaceTimeline(Generic[RacerT]):
    """The racers' states at one chosen time, `time_s`, and their `order` at that time."""

    def __init__(self, racers: list[RacerT], period: float) -> None:
        self.racers, self.period = racers, period
        self.show(0.0)

    def show(self, time_s: float) -> None:
        """Move to `time_s` seconds after the start, and sort the racers by their places then."""
        self.time_s = max(time_s, 0.0)
        self.order = sorted(self.racers, key=self._rank)

    def driven_s(self, racer: RacerT) -> float:
        """Return the seconds of the race for which this racer has been simulated."""
        return (len(racer.trail) - 1) * self.period

    @property
    def unfinished_rivals(self) -> list[RacerT]:
        """The racers, other than the user, whose runs are still being simulated."""
        return [racer for racer in self.racers if not (racer.result or racer.entrant.is_human)]

    @property
    def known_s(self) -> float:
        """The time in seconds up to which every rival has been simulated."""
        return min(map(self.driven_s, self.unfinished_rivals), default=math.inf)

    @property
    def end_s(self) -> float:
        """The time in seconds at which the last car stops; infinite until that is known."""
        return max(self.driven_s(racer) if racer.result else math.inf for racer in self.racers)

    def state(self, racer: RacerT, later: int = 0) -> CarState:
        """Return the racer's state at its latest decision by `time_s`, or `later` decisions on."""
        return racer.trail[min(int(self.time_s / self.period) + later, len(racer.trail) - 1)]

    def speed(self, racer: RacerT) -> float:
        """Return the racer's speed in m/s at `time_s`, which is 0 once its run has ended."""
        return 0.0 if self.result(racer) else self.state(racer).speed

    def result(self, racer: RacerT) -> Result | None:
        """Return the racer's result if its run has ended by `time_s`, and otherwise None."""
        return racer.result if self.time_s >= self.driven_s(racer) else None

    def _rank(self, racer: RacerT) -> tuple[bool, float, float]:
        result = self.result(racer)
        return result.rank if result else (False, math.inf, -self.state(racer).distance_m)
