"""One clean lap out of a GPS recording. Lines are (n, 2) arrays in metres."""

import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view

from cornracer.track.line import Array, Flags, distances_along, enclosed_faces, points_at

GPS_NOISE_M = 8.0  # how far a receiver at rest wanders from one place
SAME_PLACE_M = 12.0  # between two laps of one road, with ordinary GPS error
MOST_DRIFT_M = 40.0  # between two laps whose shapes show them to be one road
ONE_LAP_NOTE = "It goes round more than once, so one lap was used."
_PROBES = 50  # places along the line at which a lap is tried
_STANDSTILL_POINTS = 11


def is_moving(line: Array) -> Flags:
    """Return which points to keep, shape (n,): all but a receiver's wandering at a standstill."""
    kept = np.ones(len(line), bool)
    if len(line) < _STANDSTILL_POINTS:
        return kept
    spread = np.hypot(*np.ptp(sliding_window_view(line, _STANDSTILL_POINTS, axis=0), axis=2).T)
    along = distances_along(line)
    travelled = along[_STANDSTILL_POINTS - 1 :] - along[: 1 - _STANDSTILL_POINTS]
    wanders = np.pad(travelled > 2 * spread, _STANDSTILL_POINTS // 2, "edge")
    places, last = (line @ (1, 1j)).tolist(), 0
    for point in (np.flatnonzero(wanders[1:-1]) + 1).tolist():
        last = point - 1 if kept[point - 1] else last
        kept[point] = abs(places[point] - places[last]) > GPS_NOISE_M
    return kept


def one_lap(line: Array) -> tuple[slice, Array]:
    """Return the rows of the first typical lap, and their points with the lap's drift taken out.

    The way from the pits and back is left out. A line that goes round only once is kept whole.
    """
    stride = max(len(line) // 5000, 1)
    coarse = line[::stride]
    probes = np.linspace(0, len(coarse) - 2, _PROBES).astype(int)
    laps = [(first, *found) for first in probes if (found := _next_pass(coarse, first))]
    if len(laps) < _PROBES / 5:
        return slice(None), line
    along = distances_along(coarse)
    lengths = np.array([along[last] - along[first] for first, last, _ in laps])
    typical = np.sort(lengths)[len(laps) // 2]
    first, last, drift = laps[np.argmax(abs(lengths / typical - 1) < 0.03)]
    rows = slice(first * stride, last * stride + 1)
    along = distances_along(line[rows])
    return rows, line[rows] - np.outer(along / along[-1], drift)


def _next_pass(line: Array, first: int) -> tuple[int, Array] | None:
    """Return the last point before the line passes point `first` again, and its offset there."""
    along, steps = distances_along(line), np.diff(line, axis=0)
    ahead = points_at(line, along[:-1] + SAME_PLACE_M) - line[:-1]
    shares = ((line[first] - line[:-1]) * steps).sum(axis=1) / ((steps**2).sum(axis=1) + 1e-9)
    offsets = line[:-1] + shares.clip(0, 1)[:, None] * steps - line[first]
    apart = np.hypot(*offsets.T)
    nearest = (apart <= np.r_[np.inf, apart[:-1]]) & (apart < np.r_[apart[1:], 0])
    nearest[-1] = shares[-1] <= 1.01
    same_way = ahead @ ahead[first] > 0.8 * SAME_PLACE_M**2
    later = along[:-1] > along[first] + 10 * SAME_PLACE_M
    for last in np.flatnonzero(nearest & same_way & later & (apart < MOST_DRIFT_M))[:20]:
        again = along[last] + np.hypot(*(line[first] + offsets[last] - line[last]))
        if apart[last] < SAME_PLACE_M or _repeats(line, along[first], again, apart[last]):
            return int(last), offsets[last]
    return None


def _repeats(line: Array, start: float, again: float, drift: float) -> bool:
    """Return whether the stretch from `start` to `again` metres along is a lap that then repeats.

    A hill climb's switchbacks repeat too, but they enclose hardly any ground.
    """
    length = again - start
    onward = np.linspace(0, min(length / 2, distances_along(line)[-1] - again), 30)
    misses = np.hypot(*(points_at(line, again + onward) - points_at(line, start + onward)).T)
    if onward[-1] < length / 10 or (misses > 1.5 * MOST_DRIFT_M + 0.03 * onward).any():
        return False
    lap = shapely.LinearRing(points_at(line, np.linspace(start, again, 200)))
    return bool(shapely.area(enclosed_faces(lap)).sum() > drift * length / 2)
