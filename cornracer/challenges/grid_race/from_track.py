"""A grid race problem made from a track."""

import math
from bisect import bisect
from dataclasses import replace

import numpy as np
import shapely

from cornracer.challenges.grid_race.problem import Problem
from cornracer.challenges.grid_race.rules import MAX_CHANGE, Pair, Segment
from cornracer.challenges.grid_race.state_space import top_speed
from cornracer.track.line import Array, as_path, wall_segments
from cornracer.track.model import Track
from cornracer.track.road import polygons_of

SQUARES_ACROSS = 7  # the road's width; fewer seldom leave a safe win
TARGET_STATES = 11_000_000  # a track that would need more is raced only part of the way
_FENCE_GAP = 0.6  # road widths between a fence across the road and the start or finish
_SIMPLIFY_TOLERANCE = 0.4  # squares by which a wall may move when it is simplified
_OVERHANG = 1.5  # squares by which a fence crosses the walls, so that rounding opens no gap


def problem_of_track(track: Track) -> Problem:
    """Return the track on squared paper. A loop gets a wall across its start line."""
    square, gap = track.width_m / SQUARES_ACROSS, _FENCE_GAP * track.width_m
    reached = track.along[track.gates.points]
    last = _last_gate(track, square)
    fenced = {last} if last < len(reached) - 1 else set()
    end_m = reached[last] - gap * (track.closed or bool(fenced))
    fenced |= {len(reached) - 1} if track.closed else set()

    road = shapely.transform(track.road, lambda xy: xy / square).simplify(_SIMPLIFY_TOLERANCE)
    walls = [*map(wall_segments, polygons_of(shapely.set_precision(road, 1.0)))]
    walls += [_lengthened(track.gates.ends[gate] / square, _OVERHANG)[None] for gate in fenced]
    whole = Problem(
        track.name,
        _pair(track.centre[_point_at(track, gap * track.closed)] / square),
        _finish_line(track, _point_at(track, end_m), square),
        tuple(map(_segment, np.concatenate(walls))),
    )
    near = shapely.dwithin(whole.enclosure, shapely.linestrings(whole.walls), 0.01)
    return replace(whole, walls=tuple(whole.walls[i] for i in np.flatnonzero(near)))


def _last_gate(track: Track, square: float) -> int:
    """Return the furthest gate up to which the problem has about TARGET_STATES states."""
    points = track.gates.points
    path = as_path(track.centre, track.closed) / square
    rooms = np.maximum.accumulate(path) - np.minimum.accumulate(path) + SQUARES_ACROSS
    areas = np.cumsum(track.widths) * track.spacing_m / square**2

    def states(gate: int) -> int:
        speeds = (2 * (top_speed(round(room)) + MAX_CHANGE) + 1 for room in rooms[points[gate]])
        return round(math.prod(speeds) * areas[points[gate] - 1])

    return max(bisect(range(len(points)), TARGET_STATES, key=states) - 1, 0)


def _point_at(track: Track, along_m: float) -> int:
    return min(int(np.searchsorted(track.along, along_m)), len(track.centre) - 1)


def _finish_line(track: Track, point: int, square: float) -> Segment:
    """Return a finish along a grid line; only then can all nine outcomes of a move reach it."""
    (x, y), heading = _pair(track.centre[point] / square), track.headings[point]
    half = SQUARES_ACROSS // 2
    dx, dy = (0, half) if abs(math.cos(heading)) > abs(math.sin(heading)) else (half, 0)
    return (x - dx, y - dy), (x + dx, y + dy)


def _lengthened(ends: Array, by: float) -> Array:
    span = ends[1] - ends[0]
    return ends + np.outer((-by, by), span / np.hypot(*span))


def _pair(point: Array) -> Pair:
    return round(point[0]), round(point[1])


def _segment(ends: Array) -> Segment:
    return _pair(ends[0]), _pair(ends[1])
