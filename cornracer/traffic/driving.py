"""How tractors drive from their starts to their goals: following, and giving way.

A tractor claims a junction before it would have to brake for it. It may do so only if no
conflicting junction is claimed and there is room beyond, so it never has to wait inside one.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from cornracer.track.line import Array
from cornracer.traffic.lanes import Junction, Lane
from cornracer.traffic.tractor import Tractor

TICK_S = 0.25
MIN_SPEED_FRACTION = 0.7  # fraction of the top speed, for a tractor with little distance left
RIGHT_OF_WAY = 2.0  # stopping distances from which a tractor that keeps its lane claims a junction


@dataclass(eq=False)
class Trip:
    """One tractor's drive along a lane, in metres that keep counting from lap to lap."""

    lane: Lane
    position: float  # m along the lane
    goal: float  # m along the lane
    speed: float = 0.0  # m/s
    leader: "Trip | None" = None
    leader_offset: float = 0.0  # m to add to the leader's position, if it is a lap ahead
    upcoming: int = 0  # the first junction that it has not claimed, counting on from lap to lap
    claims: list[tuple[Junction, float]] = field(default_factory=list)  # with where each ends

    def junction(self, number: int) -> tuple[Junction | None, float]:
        """Return a junction and its entry in metres, or (None, infinity) if there is none."""
        junctions = self.lane.junctions
        if not junctions or (number >= len(junctions) and not self.lane.closed):
            return None, math.inf
        laps, index = divmod(number, len(junctions))
        return junctions[index], junctions[index].entry + laps * self.lane.length

    def leader_position(self) -> float:
        """Return the position in metres of the tractor in front, or infinity."""
        return self.leader.position + self.leader_offset if self.leader else math.inf


def drive(tractor: Tractor, trips: list[Trip]) -> Array | None:
    """Return metres along the lanes, (ticks, trips), until all arrive; None if they jam."""
    for trip in trips:
        while trip.junction(trip.upcoming)[1] < trip.position:
            trip.upcoming += 1
    positions = [[trip.position for trip in trips]]
    while (furthest := max(trip.goal - trip.position for trip in trips)) > 0:
        for trip in trips:
            _claim(tractor, trip, trips)
            trip.speed = _next_speed(tractor, trip, (trip.goal - trip.position) / furthest)
        if max(trip.speed for trip in trips) < 1e-4 * tractor.top_speed:
            return None
        for trip in trips:
            _advance(trip, tractor)
        positions.append([trip.position for trip in trips])
    return np.array(positions)


def _advance(trip: Trip, tractor: Tractor) -> None:
    trip.position += trip.speed * TICK_S
    if trip.goal - trip.position < 1e-3 * tractor.length:
        trip.position = trip.goal
    if trip.claims and trip.position > trip.claims[0][1]:
        del trip.claims[0]


def _next_speed(tractor: Tractor, trip: Trip, pace: float) -> float:
    """Return the speed for the next tick in m/s.

    `pace` is the distance left as a fraction of the longest one left. A tractor with less far to go
    drives more slowly, so that all arrive at about the same time.
    """
    change, left = tractor.acceleration * TICK_S, trip.goal - trip.position
    cruise = tractor.top_speed * max(pace, MIN_SPEED_FRACTION)
    stop_line = trip.junction(trip.upcoming)[1] + tractor.least_gap
    return min(
        max(cruise, trip.speed - change),
        trip.speed + change,
        tractor.safe_speed(min(trip.leader_position() - tractor.length, stop_line) - trip.position),
        math.sqrt(tractor.acceleration * left),
        left / TICK_S,
    )


def _claim(tractor: Tractor, trip: Trip, trips: list[Trip]) -> None:
    junction, entry = trip.junction(trip.upcoming)
    if junction is None or entry > trip.goal:
        return
    claim_distance = tractor.stopping_m * (1.1 if junction.gives_way else RIGHT_OF_WAY)
    if entry - trip.position > claim_distance or not _has_room_after(trip, junction, entry):
        return
    claimed = (held for other in trips if other is not trip for held, _ in other.claims)
    if junction.conflicting.isdisjoint(claimed):
        trip.claims.append((junction, entry + junction.exit - junction.entry))
        trip.upcoming += 1


def _has_room_after(trip: Trip, junction: Junction, entry: float) -> bool:
    """Whether it is this tractor's turn, and those ahead leave it a place to wait beyond."""
    next_entry = trip.junction(trip.upcoming + 1)[1]
    ahead, lap, other = 0, trip.leader_offset, trip.leader
    while other and other is not trip and other.position + lap <= next_entry:
        if other.junction(other.upcoming)[1] + lap < entry + 1e-6:
            return False
        ahead, lap, other = ahead + 1, lap + other.leader_offset, other.leader
    return ahead < junction.room_after or next_entry == math.inf
