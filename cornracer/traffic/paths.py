"""The two lines that tractors follow: each keeps its side, and takes the other to pass a bale."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.model.car import Car
from cornracer.track.line import (
    Array,
    Flags,
    as_path,
    cross,
    left_normals,
    resample,
    smooth,
    tangents,
)
from cornracer.track.model import Track
from cornracer.traffic.tractor import CLEARANCE, tractor_for

ROW_SPACING = 0.55  # car lengths between the rows of the lattice
OFFSET_STEP = 0.125  # car lengths between the points of a row
OFFSET_STEPS = 24  # to each side of the centre line
LANE_OFFSETS = (2.0, 3.3)  # car widths from the centre line: room to pass, yet in the way
EDGE_MARGIN = 0.45  # car widths that a tractor likes to have beside it
LANE_CHANGE_ROWS = 7  # before and after a bale
TRIES = 3

_SIDESTEPS = np.arange(-2, 3)  # offset steps from one row to the next
_SIDESTEP_COSTS = np.array([1.6, 0.3, 0.0, 0.3, 1.6])
_CRAMPED_COST, _BLOCKED_COST = 100.0, 1e5


class Path(NamedTuple):
    """A smooth line along one side of the road."""

    poses: Array  # (n, 3), evenly spaced, a loop's first again at its end; headings are not wrapped
    swerves: Flags  # (n,) where it is out of its own lane
    fits: Flags  # (n - 1,) the steps that touch no wall or bale


def plan_paths(track: Track, car: Car) -> list[Path]:
    """Return the right lane's path and the left lane's."""
    lattice = _Lattice(track, car)
    return [lattice.path(side) for side in (-1, 1)]


class _Lattice:
    """Rows of candidate points across the road. A path takes one point from each row."""

    def __init__(self, track: Track, car: Car) -> None:
        self._track, self._car, self._tractor = track, car, tractor_for(car)
        rows = resample(np.c_[track.centre, track.widths], ROW_SPACING * car.length, track.closed)
        self._lane = _lane_offset(rows[:, 2], car)
        self._offsets = np.arange(-OFFSET_STEPS, OFFSET_STEPS + 1) * OFFSET_STEP * car.length
        normals = left_normals(rows[:, :2], track.closed)
        self._points = rows[:, None, :2] + self._offsets[:, None] * normals[:, None]
        self._by_bale = _near(self._points, track.bales, track.bale_radius + 0.7 * car.length)
        self._costs = _hazard_costs(track, car, self._points) + _CRAMPED_COST * self._by_bale
        self._road = track.road.buffer(-CLEARANCE * self._tractor.width)
        shapely.prepare(self._road)

    def path(self, side: int) -> Path:
        """Return the cheapest path on one side of the road: -1 is right and 1 is left.

        Where one attempt clips a corner, the next values clearance above keeping to its lane.
        """
        lane, offsets = side * self._lane, self._offsets
        changes = _near_marked(self._by_bale, offsets, lane) & ~_near_marked(
            self._by_bale, offsets, -lane
        )
        lane_error = abs(offsets - np.where(changes, -lane, lane)[:, None]) / self._car.width
        needs_clearance = np.zeros(len(lane), bool)
        for _ in range(TRIES):
            costs = self._costs + lane_error + self._wall_costs(needs_clearance)
            columns = _cheapest_path(costs, self._track.closed)
            line = self._points[np.arange(len(lane)), columns]
            path, clips = self._follow(line, abs(offsets[columns] - lane) > self._car.width)
            if not (clips & ~needs_clearance).any():
                break
            needs_clearance |= _dilated(clips)
        return path

    def _wall_costs(self, rows: Flags) -> Array:
        """Return a cost, (rows, offsets), that grows towards the walls in the flagged rows."""
        costs = np.zeros(self._costs.shape)
        metres = shapely.distance(self._road.boundary, shapely.points(self._points[rows]))
        costs[rows] = 10 * _CRAMPED_COST * (1 - metres / self._tractor.length).clip(0) ** 2
        return costs

    def _follow(self, line: Array, swerves: Flags) -> tuple[Path, Flags]:
        """Return the smoothed path, and a flag for each row in which a tractor does not fit."""
        closed = self._track.closed
        columns = np.c_[smooth(line, 1.5, closed), swerves, np.arange(len(line))]
        even = resample(columns, ROW_SPACING * self._car.length / 2, closed)
        x, y = as_path(tangents(even[:, :2], closed), closed).T
        even = as_path(even, closed)
        poses = np.c_[even[:, :2], np.unwrap(np.arctan2(y, x))]
        fits = shapely.contains(self._road, self._tractor.swept_areas(poses))
        clips = np.bincount(even[:-1, 3][~fits].astype(int), minlength=len(line)) > 0
        return Path(poses, even[:, 2] > 0, fits), clips


def _lane_offset(widths: Array, car: Car) -> Array:
    outermost = (widths - tractor_for(car).width) / 2 - EDGE_MARGIN * car.width
    return np.clip(widths / 4, *np.multiply(LANE_OFFSETS, car.width)).clip(None, outermost)


def _near(places: Array, points: Array, metres: float) -> Flags:
    return _within(shapely.multipoints(points).buffer(metres), places)


def _within(shape: shapely.Geometry, places: Array) -> Flags:
    shapely.prepare(shape)
    return shapely.contains_xy(shape, places[..., 0], places[..., 1])


def _hazard_costs(track: Track, car: Car, places: Array) -> Array:
    """Return the cost of each point, (rows, offsets).

    A point is costly near a wall, near a car on the start line, and where the rows cross each other
    on the inside of a tight bend.
    """
    half = tractor_for(car).width / 2
    blocked = ~_within(track.road.buffer(-half - 0.1 * car.width), places)
    cramped = ~_within(track.road.buffer(-half - 0.9 * EDGE_MARGIN * car.width), places)
    steps = np.gradient(places, axis=0)
    across = places[:, -1:] - places[:, :1]
    folds = cross(steps, across / np.linalg.norm(across, axis=2, keepdims=True))
    blocked |= folds < 0.3 * ROW_SPACING * car.length
    on_start = _near(places, track.centre[:1], car.radius + half)
    return _BLOCKED_COST * blocked + _CRAMPED_COST * (cramped + 0.1 * on_start)


def _near_marked(marked: Flags, offsets: Array, lane: Array) -> Flags:
    """Return a flag for each row that is within a lane change of a marked point in this lane."""
    return _dilated(marked[np.arange(len(lane)), abs(offsets - lane[:, None]).argmin(axis=1)])


def _dilated(here: Flags) -> Flags:
    around = np.arange(-LANE_CHANGE_ROWS, LANE_CHANGE_ROWS + 1)
    return here.take(np.arange(len(here))[:, None] + around, mode="wrap").max(axis=1)


def _cheapest_path(costs: Array, closed: bool) -> NDArray[np.intp]:
    """Return a column for each row of `costs`. A loop begins and ends where it is cheapest."""
    if not closed:
        return _cheapest_columns(costs)
    seam = int(smooth(costs, 6.0, True).min(axis=1).argmin())
    pin = np.where(np.arange(costs.shape[1]) == costs[seam].argmin(), 0, np.inf)
    rolled = np.roll(costs, -seam, axis=0)
    return np.roll(_cheapest_columns(np.vstack([pin, rolled[1:], pin]))[:-1], seam)


def _cheapest_columns(costs: Array) -> NDArray[np.intp]:
    """Return the cheapest sequence of columns, one for each row, by dynamic programming."""
    sources = (np.arange(costs.shape[1])[:, None] + _SIDESTEPS).clip(0, costs.shape[1] - 1)
    totals = costs.copy()
    for row in range(1, len(costs)):
        totals[row] += (totals[row - 1, sources] + _SIDESTEP_COSTS).min(axis=1)
    way = [totals[-1].argmin()]
    for before in totals[-2::-1]:
        options = sources[way[-1]]
        way.append(options[(before[options] + _SIDESTEP_COSTS).argmin()])
    return np.array(way[::-1])
