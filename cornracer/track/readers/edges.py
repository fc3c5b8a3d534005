"""The middle of a road that a file gives by its two edges. Lines are (n, 2) arrays in metres."""

from itertools import combinations

import numpy as np
import shapely

from cornracer.track.line import (
    Array,
    as_path,
    cross,
    distances_along,
    points_at,
    resample,
    tangents,
)
from cornracer.track.stroke import check_size, check_values

EDGES_APART_M = (2.0, 40.0)  # two lines on a map that are this far apart may be one road's edges
_BAND = 100  # points, a quarter of a road width apart, searched before and after the best match
_SAMPLES = 200  # along an edge, to compare it with another


def middle_of_rows(one: Array, other: Array) -> tuple[Array, Array]:
    """Return the centre line and the metres to its right and left, from edges listed row by row.

    The two points of a row usually face each other. Otherwise the edges are matched afresh.
    """
    centre, across = (one + other) / 2, other - one
    widths = np.hypot(*across.T)
    check_values(centre, widths)
    steps = np.diff(centre, axis=0)
    square = abs(cross(steps, across[1:])) >= 0.9 * np.hypot(*steps.T) * widths[1:]
    if len(centre) > 2 and square.mean() < 0.8:
        return middle_of_edges(one, other, ends_meet(one) and ends_meet(other))
    return centre, np.column_stack([widths, widths]) / 2


def middle_of_edges(
    one: Array, other: Array, closed: bool, aligned: bool = False
) -> tuple[Array, Array]:
    """Return the centre line and the metres to its right and left, each (m, 2).

    The edges may differ in their number of points. Unless they are `aligned`, they may also run
    opposite ways and begin far apart. The result follows `one`.
    """
    one, other = as_path(one, closed), as_path(other, closed)
    width = float(np.median(_gaps(one, other)))
    check_values(one, np.array([width]))
    for edge in (one, other):
        check_size(distances_along(edge)[-1], width, shortest=0.0)
    if not aligned and not _run_the_same_way(one, other):
        other = other[::-1]
    one, other = resample(one, width / 4, closed), resample(other, width / 4, closed)
    if closed:
        is_alongside = tangents(other, closed) @ tangents(one, closed)[0] > 0
        if aligned:  # a neighbouring stretch's edge may be just as near
            is_alongside[_BAND // 4 : -_BAND // 4] = False
        facing = np.where(is_alongside, np.hypot(*(other - one[0]).T), np.inf).argmin()
        other = np.roll(other, -facing, axis=0)
    one, other = as_path(one, closed), as_path(other, closed)
    pairs = _facing_pairs(one, other, width)
    if not closed:  # one edge may begin earlier or end later than the other
        before, after = ((pairs == pairs[end]).any(axis=1).sum() - 1 for end in (0, -1))
        pairs = pairs[before : max(len(pairs) - after, before + 2)]
    one, other = one[pairs[:, 0]], other[pairs[:, 1]]
    half = np.hypot(*(other - one).T) / 2
    return (one + other) / 2, np.column_stack([half, half])


def find_edges(lines: list[Array]) -> tuple[Array, Array] | None:
    """Return the two `lines` that run side by side all the way, in their order, or None.

    If a centre line lies between two edges, the edges are returned.
    """
    found = {}
    longest = max(distances_along(line)[-1] for line in lines)
    for one, other in combinations(lines, 2):
        if min(distances_along(one)[-1], distances_along(other)[-1]) > longest / 2:
            closed = ends_meet(one) and ends_meet(other)
            paths = as_path(one, closed), as_path(other, closed)
            gaps = np.r_[_gaps(*paths), _gaps(*paths[::-1])]
            narrow, typical, widest = np.percentile(gaps, (3, 50, 100))
            is_even = narrow > typical / 3 and widest < 4 * typical
            if is_even and EDGES_APART_M[0] < typical < EDGES_APART_M[1]:
                found[typical] = one, other
    return found[max(found)] if found else None


def ends_meet(line: Array) -> bool:
    """Return whether a line is a loop: the gap between its ends is like one of its steps."""
    along = distances_along(line)
    gap = np.hypot(*(line[-1] - line[0]))
    return bool(gap <= min(max(2 * np.diff(along).max(), along[-1] / 100), along[-1] / 4))


def _samples(line: Array, ahead: float = 0.0) -> np.ndarray:
    """Return shapely points spread evenly along a line, each moved `ahead` metres along it."""
    along = np.linspace(0, distances_along(line)[-1], _SAMPLES)
    return np.asarray(shapely.points(points_at(line, along + ahead)))


def _simplified(line: Array) -> shapely.Geometry:
    """Return a line without the points that only make a search along it slow."""
    return shapely.LineString(line).simplify(0.01, preserve_topology=False)


def _gaps(line: Array, other: Array) -> Array:
    """Return the metres to `other` from points spread evenly along `line`."""
    return np.asarray(shapely.distance(_samples(line), _simplified(other)))


def _run_the_same_way(one: Array, other: Array) -> bool:
    path = _simplified(other)
    here, ahead = (path.project(_samples(one, step)) for step in (0, path.length / _SAMPLES / 4))
    return bool(np.sign(ahead - here).sum() >= 0)


def _facing_pairs(one: Array, other: Array, width: float) -> np.ndarray:
    """Return indices (m, 2) that walk along both edges with the least squared distance between.

    This is dynamic time warping, within a band that follows the best walk so far.
    """
    first, second = one @ (1, 1j), other @ (1, 1j)
    low, totals, rows = 0, np.zeros(1), []
    for point in first:
        skipped = max(int(totals.argmin()) - _BAND, 0)
        low += skipped
        costs = abs(second[low : low + 2 * _BAND] - point) ** 2 - width**2
        above = np.full(len(costs), np.inf)
        above[: len(totals) - skipped] = totals[skipped:]
        entering = above - np.cumsum(costs) + costs
        best = np.minimum.accumulate(entering)
        totals = best + np.cumsum(costs)
        rows.append((low, entering == best))  # where the best walk comes from the point before
    i, j, pairs = len(first) - 1, low + len(totals) - 1, []
    while i >= 0:
        pairs.append((i, j))
        low, from_above = rows[i]
        i, j = (i - 1, j) if from_above[j - low] else (i, j - 1)
    return np.array(pairs[::-1])
