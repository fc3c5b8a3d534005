"""The two lines that tractors follow: each keeps its side, and takes the other to pass a bale."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.model.car import Car
from cornracer.track.course import Flags
from cornracer.track.line import Array, cross, left_normals, resample, smooth, tangents, traced
from cornracer.track.model import Track
from cornracer.traffic.tractor import ELBOW_ROOM, tractor_for

STATION = 0.55  # car lengths between the places where a path picks its offset
OFFSET_STEP = 0.125  # car lengths between the offsets that it picks from
OFFSET_STEPS = 24  # to each side of the centre line
LANE_OFFSETS = (2.0, 3.3)  # car widths from the centre line: room to pass, yet in the way
VERGE = 0.45  # car widths that a tractor likes to have beside it
LANE_CHANGE_STATIONS = 7  # before and after a bale
TRIES = 3

_SIDESTEPS = np.arange(-2, 3)  # offset steps from one station to the next
_SIDESTEP_COSTS = np.array([1.6, 0.3, 0.0, 0.3, 1.6])
_CRAMPED_COST, _BLOCKED_COST = 100.0, 1e5


class Path(NamedTuple):
    poses: Array  # (n, 3), evenly spaced, a loop's first again at its end; headings are not wrapped
    swerves: Flags  # (n,) where it is out of its own lane
    fits: Flags  # (n - 1,) the steps that touch no wall or bale


def plan_paths(track: Track, car: Car) -> list[Path]:
    """The right lane's, then the left's."""
    lattice = _Lattice(track, car)
    return [lattice.path(side) for side in (-1, 1)]


class _Lattice:
    """Rows of places across the road. A path takes one from each row."""

    def __init__(self, track: Track, car: Car) -> None:
        self._track, self._car, self._tractor = track, car, tractor_for(car)
        rows = resample(np.c_[track.centre, track.widths], STATION * car.length, track.closed)
        self._lane = _lane_offset(rows[:, 2], car)
        self._offsets = np.arange(-OFFSET_STEPS, OFFSET_STEPS + 1) * OFFSET_STEP * car.length
        normals = left_normals(rows[:, :2], track.closed)
        self._places = rows[:, None, :2] + self._offsets[:, None] * normals[:, None]
        self._by_bale = _near(self._places, track.bales, track.bale_radius + 0.7 * car.length)
        self._costs = _hazard_costs(track, car, self._places) + _CRAMPED_COST * self._by_bale
        self._road = track.road.buffer(-ELBOW_ROOM * self._tractor.width)
        shapely.prepare(self._road)

    def path(self, side: int) -> Path:
        """Where a try clips a corner, the next one puts clearance before keeping its lane."""
        lane, offsets = side * self._lane, self._offsets
        changes = _meets(self._by_bale, offsets, lane) & ~_meets(self._by_bale, offsets, -lane)
        astray = abs(offsets - np.where(changes, -lane, lane)[:, None]) / self._car.width
        wary = np.zeros(len(lane), bool)
        for _ in range(TRIES):
            costs = self._costs + astray + self._closeness(wary)
            columns = _cheapest_way(costs, self._track.closed)
            line = self._places[np.arange(len(lane)), columns]
            path, clips = self._follow(line, abs(offsets[columns] - lane) > self._car.width)
            if not (clips & ~wary).any():
                break
            wary |= _widened(clips)
        return path

    def _closeness(self, rows: Flags) -> Array:
        """A cost that grows towards the walls, in these rows only."""
        costs = np.zeros(self._costs.shape)
        metres = shapely.distance(self._road.boundary, shapely.points(self._places[rows]))
        costs[rows] = 10 * _CRAMPED_COST * (1 - metres / self._tractor.length).clip(0) ** 2
        return costs

    def _follow(self, line: Array, swerves: Flags) -> tuple[Path, Flags]:
        """The smoothed path, and the rows in which it does not fit."""
        closed = self._track.closed
        columns = np.c_[smooth(line, 1.5, closed), swerves, np.arange(len(line))]
        even = resample(columns, STATION * self._car.length / 2, closed)
        x, y = traced(tangents(even[:, :2], closed), closed).T
        even = traced(even, closed)
        poses = np.c_[even[:, :2], np.unwrap(np.arctan2(y, x))]
        fits = shapely.contains(self._road, self._tractor.ground(poses))
        clips = np.bincount(even[:-1, 3][~fits].astype(int), minlength=len(line)) > 0
        return Path(poses, even[:, 2] > 0, fits), clips


def _lane_offset(widths: Array, car: Car) -> Array:
    by_the_verge = (widths - tractor_for(car).width) / 2 - VERGE * car.width
    return np.clip(widths / 4, *np.multiply(LANE_OFFSETS, car.width)).clip(None, by_the_verge)


def _near(places: Array, points: Array, metres: float) -> Flags:
    return _within(shapely.multipoints(points).buffer(metres), places)


def _within(shape: shapely.Geometry, places: Array) -> Flags:
    shapely.prepare(shape)
    return shapely.contains_xy(shape, places[..., 0], places[..., 1])


def _hazard_costs(track: Track, car: Car, places: Array) -> Array:
    """For walls, for offsets that fold back inside a tight bend, and for a car on the start."""
    half = tractor_for(car).width / 2
    blocked = ~_within(track.road.buffer(-half - 0.1 * car.width), places)
    cramped = ~_within(track.road.buffer(-half - 0.9 * VERGE * car.width), places)
    steps = np.gradient(places, axis=0)
    across = places[:, -1:] - places[:, :1]
    folds = cross(steps, across / np.linalg.norm(across, axis=2, keepdims=True))
    blocked |= folds < 0.3 * STATION * car.length
    on_start = _near(places, track.centre[:1], car.radius + half)
    return _BLOCKED_COST * blocked + _CRAMPED_COST * (cramped + 0.1 * on_start)


def _meets(marked: Flags, offsets: Array, lane: Array) -> Flags:
    """The stations within a lane change of a marked place in this lane."""
    return _widened(marked[np.arange(len(lane)), abs(offsets - lane[:, None]).argmin(axis=1)])


def _widened(here: Flags) -> Flags:
    around = np.arange(-LANE_CHANGE_STATIONS, LANE_CHANGE_STATIONS + 1)
    return here.take(np.arange(len(here))[:, None] + around, mode="wrap").max(axis=1)


def _cheapest_way(costs: Array, closed: bool) -> NDArray[np.intp]:
    """A column for each row of `costs`. A loop is pinned where its lane is clearest."""
    if not closed:
        return _cheapest_columns(costs)
    seam = int(smooth(costs, 6.0, True).min(axis=1).argmin())
    pin = np.where(np.arange(costs.shape[1]) == costs[seam].argmin(), 0, np.inf)
    rolled = np.roll(costs, -seam, axis=0)
    return np.roll(_cheapest_columns(np.vstack([pin, rolled[1:], pin]))[:-1], seam)


def _cheapest_columns(costs: Array) -> NDArray[np.intp]:
    """Dynamic programming: the least total up to each place, then back from the best end."""
    sources = (np.arange(costs.shape[1])[:, None] + _SIDESTEPS).clip(0, costs.shape[1] - 1)
    totals = costs.copy()
    for row in range(1, len(costs)):
        totals[row] += (totals[row - 1, sources] + _SIDESTEP_COSTS).min(axis=1)
    way = [totals[-1].argmin()]
    for before in totals[-2::-1]:
        options = sources[way[-1]]
        way.append(options[(before[options] + _SIDESTEP_COSTS).argmin()])
    return np.array(way[::-1])
