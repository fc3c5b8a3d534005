"""A flow of traffic: where the tractors start, and where they are at any time.

On a loop, each tractor drives to the starting place of another further on, and pauses. The road
then looks as it did at first, so one short round repeats for ever without a jump. Where there is
no way round, they drive on and park.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cornracer.model.car import Car
from cornracer.track.line import Array
from cornracer.track.model import Track
from cornracer.traffic.driving import TICK_S, Trip, drive
from cornracer.traffic.lanes import Lane, lanes_of
from cornracer.traffic.tractor import Tractor, tractor_for

ROUND_S = 800.0  # of driving, shared among the tractors; it sets the size of the step's table
SHORTEST_ROUND_S = 60.0
SPRINT_ROUNDS = 3  # how much further tractors drive where they never set off again
CLEAR_AHEAD_S, CLEAR_BEHIND_S = 6.0, 10.0  # of a tractor's driving, round the start
SCATTER = 0.28  # of the mean distance between tractors, either way
ROOM_EACH = 2.5  # queue places, so that scattered tractors still start a safe gap apart
SPRINT_SHARE = 0.7  # the part of a sprint that tractors start in


@dataclass(frozen=True)
class Flow:
    lanes: list[Lane]  # each tractor's
    metres: Array  # (ticks, tractors) along them
    successors: NDArray[np.intp] | None  # whose part each plays in the next round, if there is one
    period: float  # s between a car's decisions

    @property
    def decisions(self) -> int:
        """In one round, which ends with every tractor at rest."""
        return math.ceil(len(self.metres) * TICK_S / self.period)

    def poses(self, seconds: Array) -> Array:
        """(times, tractors, 3), within the first round."""
        ticks, poses = np.arange(len(self.metres)), np.empty((len(seconds), len(self.lanes), 3))
        for tractor, lane in enumerate(self.lanes):
            metres = np.interp(seconds / TICK_S, ticks, self.metres[:, tractor])
            poses[:, tractor] = lane.poses_at(metres)
        return poses

    def poses_at(self, time_s: float) -> Array:
        """(tractors, 3). Each keeps its row from round to round."""
        parts = np.arange(len(self.lanes))
        if self.successors is not None:
            rounds, time_s = divmod(max(time_s, 0.0), self.decisions * self.period)
            for _ in range(int(rounds)):
                parts = self.successors[parts]
        return self.poses(np.array([time_s]))[0, parts]


@lru_cache(maxsize=8)
def flow_of(track: Track, car: Car, count: int, seed: int) -> Flow:
    """With fewer tractors than `count` only if the road has no room for them."""
    tractor, lanes = tractor_for(car), lanes_of(track, car)
    spots = [_starting_spots(lane, track, tractor) for lane in lanes]
    room = [
        len(s) * lane.along[1] / (ROOM_EACH * tractor.spacing) * (lane.closed or SPRINT_SHARE)
        for lane, s in zip(lanes, spots, strict=True)
    ]
    for fewer in range(min(count, sum(map(int, room))), 0, -1):
        draw = np.random.RandomState(seed % 2**32)
        trips, successors = _plan(tractor, lanes, spots, _share_out(fewer, room, draw), draw)
        metres = drive(tractor, trips)
        if metres is not None:
            repeats = np.array(successors) if lanes[0].closed else None
            return Flow([trip.lane for trip in trips], metres, repeats, car.period)
    return Flow([], np.zeros((1, 0)), None, car.period)


def _starting_spots(lane: Lane, track: Track, tractor: Tractor) -> Array:
    """Metres along, outside the junctions, neither just past the start nor about to reach it."""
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
        clear &= lane.along < lane.length - ROOM_EACH * tractor.spacing
    return lane.along[:-1][clear[:-1]]


def _share_out(count: int, room: list[float], draw: np.random.RandomState) -> list[int]:
    """Tractors for each lane, by its room."""
    shares, luck = [0] * len(room), draw.uniform(0.9, 1.1, len(room))
    for _ in range(count):
        roomy = [lane for lane, share in enumerate(shares) if share + 1 <= room[lane]]
        shares[max(roomy, key=lambda lane: luck[lane] * room[lane] / (shares[lane] + 0.5))] += 1
    return shares


def _plan(
    tractor: Tractor,
    lanes: list[Lane],
    spots: list[Array],
    shares: list[int],
    draw: np.random.RandomState,
) -> tuple[list[Trip], list[int]]:
    """The trips, lane by lane from the back, and which trip's start each one ends on."""
    far = tractor.top_speed * max(ROUND_S / sum(shares), SHORTEST_ROUND_S)
    used = [each for each in zip(lanes, spots, shares, strict=True) if each[2]]
    hop = max(lane.length / share for lane, _, share in used)
    trips, successors, phase = list[Trip](), list[int](), draw.uniform()
    for number, (lane, free, share) in enumerate(used):
        even = np.arange(share) + phase + number / 2
        parts = np.sort((even + draw.uniform(-SCATTER, SCATTER, share)) / share % 1)
        if lane.closed:
            onward = np.arange(share) + max(round(hop * -(-far // hop) * share / lane.length), 1)
            successors += (len(trips) + onward % share).tolist()
            starts = free[(parts * len(free)).astype(int)]
            trips += _in_file(lane, starts, starts[onward % share] + onward // share * lane.length)
        else:
            trips += _to_parking(tractor, lane, free, parts, SPRINT_ROUNDS * far)
    return trips, successors


def _to_parking(tractor: Tractor, lane: Lane, free: Array, parts: Array, far: float) -> list[Trip]:
    starts = (parts * SPRINT_SHARE * len(free)).astype(int)
    bay = math.ceil(ROOM_EACH * tractor.spacing / lane.along[1])
    bays = len(free) - 1 - bay * np.arange(len(parts))[::-1]
    goals = np.minimum(starts + int(far / lane.along[1]), bays).clip(starts)
    return _in_file(lane, free[starts], free[goals])


def _in_file(lane: Lane, starts: Array, goals: Array) -> list[Trip]:
    trips = [Trip(lane, *ends) for ends in zip(starts.tolist(), goals.tolist(), strict=True)]
    for trip, leader in pairwise(trips):
        trip.leader = leader
    if lane.closed:
        trips[-1].leader, trips[-1].leader_lap = trips[0], lane.length
    return trips
