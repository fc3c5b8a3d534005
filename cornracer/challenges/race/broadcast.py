"""A race as it stands at one time, though each car may have been driven further."""

import math

from cornracer.challenges.race.racer import Moment, Racer, Result


class Broadcast:
    def __init__(self, racers: list[Racer]) -> None:
        self.racers, self.period = racers, racers[0].fleet.world.car.period
        self.show(0.0)

    def show(self, time_s: float) -> None:
        self.time_s = max(time_s, 0.0)
        self.order = sorted(self.racers, key=self._rank)

    def driven_s(self, racer: Racer) -> float:
        return (len(racer.trail) - 1) * self.period

    @property
    def unfinished_rivals(self) -> list[Racer]:
        return [racer for racer in self.racers if not (racer.result or racer.entrant.is_human)]

    @property
    def known_s(self) -> float:
        """How far every rival has been driven."""
        return min(map(self.driven_s, self.unfinished_rivals), default=math.inf)

    @property
    def end_s(self) -> float:
        """When the last car stops; infinite until that is known."""
        return max(self.driven_s(racer) if racer.result else math.inf for racer in self.racers)

    def moment(self, racer: Racer, later: int = 0) -> Moment:
        """At the last decision, or a `later` one."""
        return racer.trail[min(int(self.time_s / self.period) + later, len(racer.trail) - 1)]

    def speed(self, racer: Racer) -> float:
        return 0.0 if self.result(racer) else self.moment(racer).speed

    def result(self, racer: Racer) -> Result | None:
        return racer.result if self.time_s >= self.driven_s(racer) else None

    def _rank(self, racer: Racer) -> tuple[bool, float, float]:
        result = self.result(racer)
        return result.rank if result else (False, math.inf, -self.moment(racer).distance_m)
