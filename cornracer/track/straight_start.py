"""Moves the start of a drawn loop to a straight, where a beginner can just accelerate."""

from contextlib import suppress

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array, tangents, wall_offsets
from cornracer.track.model import Track
from cornracer.track.road import polygons_of
from cornracer.track.stroke import MIN_GATES

GRID_LENGTH = 10.0  # car lengths behind the line that eight cars stand on
GRID_BEND = np.radians(12)  # the most that a straight grid turns away from the start's heading
GOOD_ENOUGH = 0.9  # of the best score; such a start stays, so that small edits do not move it
LONGEST_LEG = 8.0  # road widths; a longer stretch without gates is a dead end or doubles back
MOST_CANDIDATES = 1000
MOST_TRIES = 20


def started_on_straight(track: Track) -> Track:
    """Return the loop with its start where a car can go far without steering.

    The start also leaves a straight grid behind it, as far as the road allows. The direction of
    travel stays, and a sprint is returned as it is.
    """
    if not track.closed:
        return track
    points = np.arange(0, len(track.centre), len(track.centre) // MOST_CANDIDATES + 1)
    behind, ahead = _clear_runs(track, points).T
    grid = np.minimum(_straight_behind(track, points), behind / (GRID_LENGTH * track.car.length))
    scores = ahead * (1 + grid) * (behind > track.car.length)
    legs = np.diff(track.along[track.gates.points], prepend=0)
    scores *= legs[np.searchsorted(track.gates.points, points)] < LONGEST_LEG * track.width_m
    present = scores[0] if track.gates.has_clean_finish else 0.0
    for _ in range(MOST_TRIES):
        if GOOD_ENOUGH * scores.max() <= present:
            break
        place = track.centre[points[scores.argmax()]]
        moved = track.started_at(*place)
        with suppress(CornRacerError):
            # A junction, or lanes that overlap, can have no finish line.
            if moved.gates.has_clean_finish and len(moved.gates.points) >= MIN_GATES:
                return moved
        scores[np.hypot(*(track.centre[points] - place).T) < track.width_m] = 0
    return track


def _clear_runs(track: Track, points: np.ndarray) -> Array:
    """Return the metres (n, 2) that a car can go straight back and on from the centre `points`."""
    places, ahead = track.centre[points], tangents(track.centre, closed=True)[points]
    clear = np.zeros((len(points), 2))
    for free in polygons_of(track.road.buffer(-0.75 * track.car.width, quad_segs=2)):
        inside = shapely.contains_xy(free, *places.T)
        clear[inside] = wall_offsets(free, places[inside], ahead[inside], track.length_m / 2)
    return abs(clear)


def _straight_behind(track: Track, points: np.ndarray) -> Array:
    """Return the share (n,) of a grid's length that is straight behind each of the `points`."""
    steps = np.arange(1, GRID_LENGTH * track.car.length / track.spacing_m + 1, dtype=int)
    behind = track.headings.take(points[:, None] - steps, mode="wrap")
    is_in_line = np.cos(behind - track.headings[points, None]) > np.cos(GRID_BEND)
    return np.logical_and.accumulate(is_in_line, axis=1).mean(axis=1)
