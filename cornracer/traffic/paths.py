"""The two lines that tractors follow: each keeps its side, and takes the other to pass a bale."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.cars import Car
from cornracer.track.course import Flags
from cornracer.track.line import Array, cross, left_normals, resample, smooth, tangents
from cornracer.track.model import Track
from cornracer.traffic.tractor import tractor_for

STATION = 0.55  # car lengths between the places where a path picks its offset
OFFSET_STEP = 0.125  # car lengths between the offsets that it picks from
OFFSET_STEPS = 24  # to each side of the centre line
LANE_OFFSETS = (2.0, 3.3)  # car widths from the centre line: room to pass, yet in the way
VERGE = 0.45  # car widths that a tractor likes to have beside it
LANE_CHANGE_STATIONS = 5  # before and after a bale

_SIDESTEPS = np.arange(-2, 3)  # offset steps from one station to the next
_SIDESTEP_COSTS = np.array([4.0, 0.3, 0.0, 0.3, 4.0])
_CRAMPED_COST, _BLOCKED_COST = 100.0, 1e5


class Path(NamedTuple):
    poses: Array  # (n, 3), evenly spaced; headings are not wrapped
    swerves: Flags  # (n,) where it is out of its own lane


def plan_paths(track: Track, car: Car) -> list[Path]:
    """The right lane's, then the left's. Where the road is too tight a path may touch a wall."""
    stations = resample(np.c_[track.centre, track.widths], STATION * car.length, track.closed)
    centre, normals = stations[:, :2], left_normals(stations[:, :2], track.closed)
    offsets = np.arange(-OFFSET_STEPS, OFFSET_STEPS + 1) * OFFSET_STEP * car.length
    places = centre[:, None] + offsets[:, None] * normals[:, None]
    by_bale = _near(places, track.bales, track.bale_radius + 0.7 * car.length)
    costs = _hazard_costs(track, car, places) + _CRAMPED_COST * by_bale
    paths = []
    for side in (-1, 1):
        lane = side * _lane_offset(stations[:, 2], car)
        changes = _meets(by_bale, offsets, lane) & ~_meets(by_bale, offsets, -lane)
        astray = (offsets - np.where(changes, -lane, lane)[:, None]) / car.width
        chosen = offsets[_cheapest_way(costs + np.abs(astray), track.closed)]
        line = smooth(centre + chosen[:, None] * normals, 1.5, track.closed)
        paths.append(_path(np.c_[line, abs(chosen - lane) > car.width], car, track.closed))
    return paths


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
    here = marked[np.arange(len(lane)), np.abs(offsets - lane[:, None]).argmin(axis=1)]
    around = np.arange(-LANE_CHANGE_STATIONS, LANE_CHANGE_STATIONS + 1)
    return here.take(np.arange(len(here))[:, None] + around, mode="wrap").any(axis=1)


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


def _path(line: Array, car: Car, closed: bool) -> Path:
    """From rows of x, y and 1 where it swerves."""
    even = resample(line, STATION * car.length / 2, closed)
    x, y = tangents(even[:, :2], closed).T
    return Path(np.c_[even[:, :2], np.unwrap(np.arctan2(y, x))], even[:, 2] > 0)
