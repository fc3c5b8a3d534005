"""How tractors get from their places to their goals: the speed law, and giving way.

A tractor claims a junction before it would have to brake for it, and only if no rival junction is
claimed and there is room beyond. So nobody ever waits inside one.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from cornracer.track.line import Array
from cornracer.traffic.lanes import Junction, Lane
from cornracer.traffic.tractor import Tractor

TICK_S = 0.25
SLOWEST_PACE = 0.7  # of the top speed, for a tractor that is ahead of the others
RIGHT_OF_WAY = 2.0  # stopping distances from which a tractor that keeps its lane claims a junction


@dataclass(eq=False)
class Trip:
    """One tractor. On a loop, metres count on from lap to lap."""

    lane: Lane
    at: float
    goal: float
    speed: float = 0.0
    leader: "Trip | None" = None
    leader_lap: float = 0.0  # m to add to the leader's place
    upcoming: int = 0  # the first junction that it has not claimed, counting on from lap to lap
    claims: list[tuple[Junction, float]] = field(default_factory=list)  # with where each ends

    def junction(self, number: int) -> tuple[Junction | None, float]:
        """With the place of its entry, which is infinite if there is no such junction."""
        junctions = self.lane.junctions
        if not junctions or (number >= len(junctions) and not self.lane.closed):
            return None, math.inf
        laps, index = divmod(number, len(junctions))
        return junctions[index], junctions[index].entry + laps * self.lane.length

    def ahead(self) -> float:
        return self.leader.at + self.leader_lap if self.leader else math.inf


def drive(tractor: Tractor, trips: list[Trip]) -> Array | None:
    """(ticks, trips): metres along, until all rest at their goals. None if they jam."""
    for trip in trips:
        while trip.junction(trip.upcoming)[1] < trip.at:
            trip.upcoming += 1
    places = [[trip.at for trip in trips]]
    while (furthest := max(trip.goal - trip.at for trip in trips)) > 0:
        for trip in trips:
            _claim(tractor, trip, trips)
            trip.speed = _next_speed(tractor, trip, (trip.goal - trip.at) / furthest)
        if max(trip.speed for trip in trips) < 1e-4 * tractor.top_speed:
            return None
        for trip in trips:
            _advance(trip, tractor)
        places.append([trip.at for trip in trips])
    return np.array(places)


def _advance(trip: Trip, tractor: Tractor) -> None:
    trip.at += trip.speed * TICK_S
    if trip.goal - trip.at < 1e-3 * tractor.length:
        trip.at = trip.goal
    if trip.claims and trip.at > trip.claims[0][1]:
        del trip.claims[0]


def _next_speed(tractor: Tractor, trip: Trip, pace: float) -> float:
    """Those with less far to go take it easier, so that all arrive at about the same time."""
    change, left = tractor.acceleration * TICK_S, trip.goal - trip.at
    cruise = tractor.top_speed * max(pace, SLOWEST_PACE)
    stop_line = trip.junction(trip.upcoming)[1] + tractor.least_gap
    return min(
        max(cruise, trip.speed - change),
        trip.speed + change,
        tractor.safe_speed(min(trip.ahead() - tractor.length, stop_line) - trip.at),
        math.sqrt(tractor.acceleration * left),
        left / TICK_S,
    )


def _claim(tractor: Tractor, trip: Trip, trips: list[Trip]) -> None:
    junction, entry = trip.junction(trip.upcoming)
    if junction is None or entry > trip.goal:
        return
    notice = tractor.stopping_m * (1.1 if junction.gives_way else RIGHT_OF_WAY)
    if entry - trip.at > notice or not _has_room_after(trip, junction, entry):
        return
    claimed = (held for other in trips if other is not trip for held, _ in other.claims)
    if junction.rivals.isdisjoint(claimed):
        trip.claims.append((junction, entry + junction.exit - junction.entry))
        trip.upcoming += 1


def _has_room_after(trip: Trip, junction: Junction, entry: float) -> bool:
    """Whether it is this tractor's turn, and those ahead leave it a place to wait beyond."""
    next_entry = trip.junction(trip.upcoming + 1)[1]
    ahead, lap, other = 0, trip.leader_lap, trip.leader
    while other and other is not trip and other.at + lap <= next_entry:
        if other.junction(other.upcoming)[1] + lap < entry + 1e-6:
            return False
        ahead, lap, other = ahead + 1, lap + other.leader_lap, other.leader
    return ahead < junction.room_after or next_entry == math.inf
