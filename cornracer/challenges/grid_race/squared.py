"""A track copied onto squared paper."""

from dataclasses import replace

import numpy as np
import shapely

from cornracer.challenges.grid_race.problem import Problem
from cornracer.challenges.grid_race.rules import Pair, Segment
from cornracer.track.line import Array, left_normals, wall_segments
from cornracer.track.model import Track
from cornracer.track.road import polygons_of

SQUARES_ACROSS = 7  # the road; fewer seldom leave a safe win
LONGEST_RACE = 120  # road widths; a longer track is raced only so far
_FENCE_GAP = 0.6  # road widths between a fence across the road and the start or finish
_STRAIGHTENING = 0.4  # squares
_OVERHANG = 1.5  # squares by which a fence crosses the walls, so that rounding opens no gap


def problem_of_track(track: Track) -> Problem:
    """A loop is fenced at its start line, so that the finish is a lap away."""
    square, gap = track.width_m / SQUARES_ACROSS, _FENCE_GAP * track.width_m
    reached = track.along[track.gates.points]
    last = max(int(np.searchsorted(reached, LONGEST_RACE * track.width_m)) - 1, 0)
    fenced = {last} if last < len(reached) - 1 else set()
    end_m = reached[last] - gap * (track.closed or bool(fenced))
    fenced |= {len(reached) - 1} if track.closed else set()

    road = shapely.transform(track.road, lambda xy: xy / square).simplify(_STRAIGHTENING)
    walls = [*map(wall_segments, polygons_of(shapely.set_precision(road, 1.0)))]
    walls += [_lengthened(track.gates.ends[gate] / square, _OVERHANG)[None] for gate in fenced]
    whole = Problem(
        track.name,
        _pair(_across(track, gap * track.closed).mean(axis=0) / square),
        _segment(_lengthened(_across(track, end_m) / square, -1)),
        tuple(map(_segment, np.concatenate(walls))),
    )
    near = shapely.dwithin(whole.field, shapely.linestrings(whole.walls), 0.01)
    return replace(whole, walls=tuple(whole.walls[i] for i in np.flatnonzero(near)))


def _across(track: Track, along_m: float) -> Array:
    """(2, 2): a line over the road."""
    at = min(int(np.searchsorted(track.along, along_m)), len(track.centre) - 1)
    half = left_normals(track.centre, track.closed)[at] * min(track.widths[at], track.width_m) / 2
    return track.centre[at] + np.array([-half, half])


def _lengthened(ends: Array, by: float) -> Array:
    span = ends[1] - ends[0]
    return ends + np.outer((-by, by), span / np.hypot(*span))


def _pair(point: Array) -> Pair:
    return round(point[0]), round(point[1])


def _segment(ends: Array) -> Segment:
    return _pair(ends[0]), _pair(ends[1])
