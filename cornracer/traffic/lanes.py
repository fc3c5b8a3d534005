"""Lanes, and their junctions: the stretches where tractors could meet other than in a queue.

A lane change, a narrow stretch, a crossing and two overlapping roads are all junctions. They are
found by intersecting the areas that tractors sweep.
"""

from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.model.car import Car
from cornracer.track.line import Array, Flags, distances_along
from cornracer.track.model import Track
from cornracer.traffic.paths import Path, plan_paths
from cornracer.traffic.tractor import CLEARANCE, tractor_for

PASSING_ROOM = 2.2  # car widths between tractors abreast
LEAST_FREE_SHARE = 0.4  # of a lane outside junctions; with less, one lane flows better than two
SHORTEST_PIECE = 10  # queue spacings; a shorter piece of lane gets no tractors

_LANE_CACHE: WeakKeyDictionary[Track, dict[Car, list["Lane"]]] = WeakKeyDictionary()


@dataclass(eq=False)
class Junction:
    """A stretch of one lane that a tractor must claim before it enters."""

    entry: float  # m along its lane, for a tractor's centre
    exit: float
    gives_way: bool  # its lane is the one that moves over
    room_after: int = 0  # tractors that can queue before the next junction
    conflicting: set["Junction"] = field(default_factory=set)  # may include this junction


@dataclass(eq=False)
class Lane:
    """A line that tractors follow in single file.

    Step i runs from pose i to pose i + 1, and a loop ends on its first pose.
    """

    poses: Array  # (n, 3): x and y in metres, and the heading in rad
    swerves: Flags  # (n,) where it moves over to the other side
    closed: bool
    junctions: list[Junction] = field(default_factory=list)

    @cached_property
    def along(self) -> Array:
        """The metres from the lane's beginning to each pose, shape (n,)."""
        return distances_along(self.poses)

    @property
    def length(self) -> float:
        """The lane's length in metres."""
        return float(self.along[-1])

    @property
    def free(self) -> Flags:
        """Whether each pose lies outside every junction, shape (n,)."""
        free = np.ones(len(self.along), bool)
        for junction in self.junctions:
            free &= (self.along - junction.entry) % self.length > junction.exit - junction.entry
        return free

    def poses_at(self, metres: Array) -> Array:
        """Return x, y (m) and heading (rad), shape (..., 3), at distances along the lane."""
        metres = metres % self.length if self.closed else metres
        return np.stack([np.interp(metres, self.along, part) for part in self.poses.T], axis=-1)


def lanes_of(track: Track, car: Car) -> list[Lane]:
    """Return the lanes: loops if a tractor can drive a full lap, else the pieces that it fits."""
    cached = _LANE_CACHE.setdefault(track, {})
    if car not in cached:
        sides = [_drivable(path, track.closed, car) for path in plan_paths(track, car)]
        sides = [side for side in sides if side and side[0].closed] or sides
        cached[car] = _with_junctions([lane for side in sides for lane in side], car)
        if any(lane.free.mean() < LEAST_FREE_SHARE for lane in cached[car]):
            cached[car] = _with_junctions(max(sides, key=bool), car)
    return cached[car]


def _drivable(path: Path, closed: bool, car: Car) -> list[Lane]:
    poses, swerves, fits = path
    if fits.all():
        return [Lane(poses, swerves, closed)]
    pieces = [Lane(poses[a : b + 1], swerves[a : b + 1], False) for a, b in _runs(fits)]
    return [lane for lane in pieces if lane.length > SHORTEST_PIECE * tractor_for(car).spacing]


def _runs(flags: Flags) -> list[list[int]]:
    """Return [first, past the last] for each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()


def _with_junctions(lanes: list[Lane], car: Car) -> list[Lane]:
    if not lanes:
        return lanes
    first, second = _conflicting_steps(lanes, car)
    bounds = np.cumsum([len(lane.poses) - 1 for lane in lanes])
    conflicts = np.split(np.bincount(first, minlength=bounds[-1]) > 0, bounds[:-1])
    owners = [
        owner
        for lane, steps in zip(lanes, conflicts, strict=True)
        for owner in _mark_junctions(lane, steps, tractor_for(car).spacing)
    ]
    for a, b in zip(first.tolist(), second.tolist(), strict=True):
        owners[a].conflicting.add(owners[b])
    return lanes


def _conflicting_steps(lanes: list[Lane], car: Car) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the pairs of steps that two tractors must not take at once, as two index arrays.

    Steps are numbered through all the lanes in turn.
    """
    swept_areas = np.concatenate([tractor_for(car).swept_areas(lane.poses) for lane in lanes])
    steps = [len(lane.poses) - 1 for lane in lanes]
    owner = np.repeat(np.arange(len(lanes)), steps)
    loop = np.repeat([lane.length if lane.closed else np.inf for lane in lanes], steps)
    along = np.concatenate([lane.along[:-1] for lane in lanes])
    room = PASSING_ROOM * car.width
    a, b = shapely.STRtree(swept_areas).query(
        shapely.box(*_grown(shapely.bounds(swept_areas), room))
    )
    apart = abs(along[a] - along[b])
    same_lane = owner[a] == owner[b]
    queued = np.minimum(apart, loop[a] - apart) < tractor_for(car).spacing - along[1]
    a, b, same_lane = (column[~(same_lane & queued)] for column in (a, b, same_lane))
    needed = np.where(same_lane, CLEARANCE * tractor_for(car).width, room)
    conflict = shapely.dwithin(swept_areas[a], swept_areas[b], needed)
    return a[conflict], b[conflict]


def _grown(bounds: Array, metres: float) -> Array:
    return (bounds + np.array([-1, -1, 1, 1]) * metres).T


def _mark_junctions(lane: Lane, conflicts: Flags, spacing: float) -> list[Junction]:
    """Give the lane its junctions, with room to wait between them, and return each step's."""
    along, count = lane.along, len(conflicts)
    spans: list[list[int]] = []
    for first, end in _runs(conflicts):
        if spans and along[first] - along[spans[-1][1]] < spacing:
            first = spans.pop()[0]
        spans.append([first, end])
    may_wrap = lane.closed and len(spans) > 1
    if may_wrap and lane.length - along[spans[-1][1]] + along[spans[0][0]] < spacing:
        spans[-1][1] = spans.pop(0)[1] + count
    owners = [Junction(0, 0, False)] * count
    lane.junctions = []
    for first, end in spans:
        steps = np.arange(first, end) % count
        leaves = along[end] if end <= count else lane.length + along[end - count]
        lane.junctions.append(Junction(along[first], leaves, bool(lane.swerves[steps].any())))
        for step in steps:
            owners[step] = lane.junctions[-1]
    _count_room(lane, spacing)
    return owners


def _count_room(lane: Lane, spacing: float) -> None:
    entries = [junction.entry for junction in lane.junctions]
    last = lane.length + (sum(entries[:1]) if lane.closed else 0)
    for junction, entry in zip(lane.junctions, [*entries[1:], last], strict=False):
        junction.room_after = max(int((entry - junction.exit) / spacing + 0.9), 1)
