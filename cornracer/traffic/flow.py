"""A flow of traffic: where the tractors start, and where they are at any time.

On a loop, each tractor drives to the starting position of another one further on, and pauses. That
is one round. The road then looks as it did at first, so the round repeats for ever without a jump.
Where tractors cannot drive a full lap, they drive on and park.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cornracer.model.car import Car
from cornracer.model.conditions import Conditions
from cornracer.track.line import Array
from cornracer.track.model import Track
from cornracer.traffic.driving import TICK_S, Trip, drive
from cornracer.traffic.lanes import Lane, lanes_of
from cornracer.traffic.tractor import Tractor, tractor_for

ROUND_S = 800.0  # driving time in a round, summed over tractors; it bounds the table's size
SHORTEST_ROUND_S = 60.0
SPRINT_ROUNDS = 3  # rounds' worth of distance that tractors drive before they park for good
CLEAR_AHEAD_S, CLEAR_BEHIND_S = 6.0, 10.0  # driving time kept clear around the start line
START_JITTER = 0.28  # random shift of a start, as a fraction of the mean distance between tractors
SPACINGS_PER_TRACTOR = 2.5  # queue spacings of lane for each, so that shifted starts stay safe
SPRINT_SHARE = 0.7  # the part of a sprint that tractors start in


@dataclass(frozen=True)
class Flow:
    """The positions of all tractors during one round."""

    lanes: list[Lane]  # one for each tractor
    metres: Array  # (ticks, tractors) along them
    successors: NDArray[np.intp] | None  # whose trip each drives next round; None if they park
    period: float  # s between a car's decisions

    @property
    def decisions(self) -> int:
        """The length of one round, in a car's decisions. It ends with every tractor at rest."""
        return math.ceil(len(self.metres) * TICK_S / self.period)

    def poses(self, seconds: Array) -> Array:
        """Return x, y (m) and heading (rad), (times, tractors, 3), at times in the first round."""
        ticks, poses = np.arange(len(self.metres)), np.empty((len(seconds), len(self.lanes), 3))
        for tractor, lane in enumerate(self.lanes):
            metres = np.interp(seconds / TICK_S, ticks, self.metres[:, tractor])
            poses[:, tractor] = lane.poses_at(metres)
        return poses

    def poses_at(self, time_s: float) -> Array:
        """Return the poses at any time, (tractors, 3). A tractor keeps its row in every round."""
        parts = np.arange(len(self.lanes))
        if self.successors is not None:
            rounds, time_s = divmod(max(time_s, 0.0), self.decisions * self.period)
            for _ in range(int(rounds)):
                parts = self.successors[parts]
        return self.poses(np.array([time_s]))[0, parts]


@lru_cache(maxsize=8)
def flow_of(track: Track, car: Car, count: int, seed: int) -> Flow:
    """Return the flow of `count` tractors, or of fewer if the road has no room for them all."""
    tractor, lanes = tractor_for(car), lanes_of(track, car)
    spots = [_starting_spots(lane, track, tractor) for lane in lanes]
    capacity = [
        len(s)
        * lane.along[1]
        / (SPACINGS_PER_TRACTOR * tractor.spacing)
        * (lane.closed or SPRINT_SHARE)
        for lane, s in zip(lanes, spots, strict=True)
    ]
    for fewer in range(min(count, sum(map(int, capacity))), 0, -1):
        rng = np.random.RandomState(seed % 2**32)
        trips, successors = _plan(
            tractor, lanes, spots, _tractors_per_lane(fewer, capacity, rng), rng
        )
        metres = drive(tractor, trips)
        if metres is not None:
            repeats = np.array(successors) if lanes[0].closed else None
            return Flow([trip.lane for trip in trips], metres, repeats, car.period)
    return Flow([], np.zeros((1, 0)), None, car.period)


def _starting_spots(lane: Lane, track: Track, tractor: Tractor) -> Array:
    """Return the metres along a lane at which a tractor may start.

    They lie outside the junctions, and neither just past the start line nor just before it.
    """
    ahead, behind = (
        min(seconds * tractor.top_speed, track.length_m / 6)
        for seconds in (CLEAR_AHEAD_S, CLEAR_BEHIND_S)
    )
    from_start = np.hypot(*(lane.poses[:, :2] - track.centre[0]).T)
    clear = lane.free & (from_start > 2 * tractor.spacing)
    for passing in lane.along[from_start < min(from_start.min() * 1.5, track.width_m)]:
        past = lane.along - passing
        past = (past + behind) % lane.length - behind if lane.closed else past
        clear &= (past > ahead) | (past < -behind)
    if not lane.closed:  # nobody parks in the finish, or in the gap that ends the lane
        clear &= lane.along < lane.length - SPACINGS_PER_TRACTOR * tractor.spacing
    return lane.along[:-1][clear[:-1]]


def _tractors_per_lane(count: int, capacity: list[float], rng: np.random.RandomState) -> list[int]:
    """Return the number of tractors for each lane, in proportion to its capacity."""
    shares, jitter = [0] * len(capacity), rng.uniform(0.9, 1.1, len(capacity))
    for _ in range(count):
        not_full = [lane for lane, share in enumerate(shares) if share + 1 <= capacity[lane]]
        shares[
            max(not_full, key=lambda lane: jitter[lane] * capacity[lane] / (shares[lane] + 0.5))
        ] += 1
    return shares


def _plan(
    tractor: Tractor,
    lanes: list[Lane],
    spots: list[Array],
    shares: list[int],
    rng: np.random.RandomState,
) -> tuple[list[Trip], list[int]]:
    """Return the trips, lane by lane from the rear, and the trip at whose start each one ends."""
    trip_m = tractor.top_speed * max(ROUND_S / sum(shares), SHORTEST_ROUND_S)
    used = [each for each in zip(lanes, spots, shares, strict=True) if each[2]]
    widest_spacing = max(lane.length / share for lane, _, share in used)
    trips, successors, phase = list[Trip](), list[int](), rng.uniform()
    for number, (lane, free, share) in enumerate(used):
        even = np.arange(share) + phase + number / 2
        parts = np.sort((even + rng.uniform(-START_JITTER, START_JITTER, share)) / share % 1)
        if lane.closed:
            round_m = widest_spacing * -(-trip_m // widest_spacing)  # rounded up to whole spacings
            onward = np.arange(share) + max(round(round_m * share / lane.length), 1)
            successors += (len(trips) + onward % share).tolist()
            starts = free[(parts * len(free)).astype(int)]
            trips += _queued_trips(
                lane, starts, starts[onward % share] + onward // share * lane.length
            )
        else:
            trips += _parking_trips(tractor, lane, free, parts, SPRINT_ROUNDS * trip_m)
    return trips, successors


def _parking_trips(
    tractor: Tractor, lane: Lane, free: Array, parts: Array, trip_m: float
) -> list[Trip]:
    """Return trips that end `trip_m` metres on, or in a queue at the end of the lane."""
    starts = (parts * SPRINT_SHARE * len(free)).astype(int)
    bay = math.ceil(SPACINGS_PER_TRACTOR * tractor.spacing / lane.along[1])
    bays = len(free) - 1 - bay * np.arange(len(parts))[::-1]
    goals = np.minimum(starts + int(trip_m / lane.along[1]), bays).clip(starts)
    return _queued_trips(lane, free[starts], free[goals])


def _queued_trips(lane: Lane, starts: Array, goals: Array) -> list[Trip]:
    """Return a trip for each start and goal, each following the next one."""
    trips = [Trip(lane, *ends) for ends in zip(starts.tolist(), goals.tolist(), strict=True)]
    for trip, leader in pairwise(trips):
        trip.leader = leader
    if lane.closed:
        trips[-1].leader, trips[-1].leader_offset = trips[0], lane.length
    return trips


def tractor_poses(
    track: Track, car: Car, conditions: Conditions, seed: int, time_s: float
) -> Array:
    """Return the x, y and heading of each tractor that fits on the track, shape (n, 3)."""
    if not conditions.traffic:
        return np.zeros((0, 3))
    return flow_of(track, car, conditions.traffic, seed).poses_at(time_s)
