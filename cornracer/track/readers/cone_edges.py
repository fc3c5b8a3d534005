"""Loose cones put in order along the two edges of a road.

In the cones' Delaunay triangulation, the triangles with both a left and a right cone form a strip
that follows the road. A rung is a side of such a triangle that joins a left cone to a right one.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import shapely
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import Delaunay, KDTree, QhullError

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array, Flags, cross

LONGEST_RUNG = 6.0  # times the typical distance from a cone to the nearest on the other side
_SHARED = 1.1  # a cone that makes two stretches this nearly equal in width belongs to both
_PASSES = 3  # each edge is judged against the other, which the pass before has improved

Rung = tuple[int, int]  # the left cone's index and the right cone's
Triangle = tuple[Rung, Rung]  # the rung that a car enters it by, and the one that it leaves by


class Edges(NamedTuple):
    """The cones along each side of a road, as indices in the order of driving."""

    left: np.ndarray
    right: np.ndarray
    closed: bool


def order_cones(cones: Array, is_left: Flags) -> Edges:
    """Return the edges of the longest road between `cones` (n, 2), which may be in any order."""
    across = np.median(KDTree(cones[~is_left]).query(cones[is_left])[0])
    triangles = _road_triangles(cones, is_left, LONGEST_RUNG * across)
    if not triangles:
        raise CornRacerError("The blue and yellow cones do not mark out a road.")
    rungs, closed = _longest_strip(dict(_rejoined(triangles, cones)))
    if not closed:  # past a sprint's ends, long rungs fan out to whatever cones are in sight
        lengths = np.hypot(*(cones[rungs[:, 0]] - cones[rungs[:, 1]]).T)
        short = np.flatnonzero(lengths <= max(1.5 * across, np.median(lengths)))
        rungs = rungs[short[0] : short[-1] + 1]
    return _without_borrowed_cones(cones, rungs, closed)


def _without_borrowed_cones(cones: Array, rungs: np.ndarray, closed: bool) -> Edges:
    """Return the edges along a strip of `rungs` (m, 2), less the cones of neighbouring stretches.

    The strip reaches between two cones of its own to one just behind them, and so meets that cone
    twice. The cone belongs where it makes the road narrower. A row that two stretches share stays.
    """
    if closed:  # begin at a change of left cone, so that the ends split no visit to one
        rungs = np.roll(rungs[:-1], -np.argmax(np.diff(rungs[:, 0]) != 0) - 1, axis=0)
    firsts = [np.flatnonzero(np.r_[True, np.diff(side) != 0]) for side in rungs.T]
    if closed and rungs[0, 1] == rungs[-1, 1] and len(firsts[1]) > 1:
        firsts[1] = firsts[1][1:]
    visits = [rungs[first, side] for side, first in enumerate(firsts)]
    kept = [np.ones(len(side), bool) for side in visits]
    for _ in range(_PASSES):
        for side, other in ((0, 1), (1, 0)):
            if kept[other].sum() < 2:
                continue
            facing = np.searchsorted(firsts[other][kept[other]], firsts[side])
            near = facing[:, None] + np.arange(-2, 3)
            opposite = visits[other][kept[other]].take(near, mode="wrap" if closed else "clip")
            places = shapely.points(cones[visits[side]])
            widths = shapely.distance(places, shapely.linestrings(cones[opposite]))
            least = np.full(len(cones), np.inf)
            np.minimum.at(least, visits[side], widths)
            kept[side] = widths <= _SHARED * least[visits[side]]
    return Edges(visits[0][kept[0]], visits[1][kept[1]], closed)


def _road_triangles(cones: Array, is_left: Flags, longest: float) -> list[Triangle]:
    """Return the Delaunay triangles that have two rungs, neither over `longest` metres."""
    try:
        corners = Delaunay(cones - cones.mean(axis=0)).simplices
    except QhullError:  # all in one line
        return []
    triangles = []
    for a, b, c in corners.tolist():  # anticlockwise
        sides = (a, b), (b, c), (c, a)
        entries = [(i, j) for i, j in sides if is_left[i] and not is_left[j]]
        exits = [(j, i) for i, j in sides if is_left[j] and not is_left[i]]
        if entries and max(_length(cones, rung) for rung in entries + exits) <= longest:
            triangles.append((entries[0], exits[0]))
    return triangles


def _length(cones: Array, pair: tuple[int, int]) -> float:
    return float(np.hypot(*(cones[pair[0]] - cones[pair[1]])))


def _height(cones: Array, base: set[int], apex: set[int]) -> float:
    """Return a triangle's height in metres, from the indices of its base's ends and its apex."""
    one, other, top = cones[[*base, *apex]]
    return float(abs(cross(other - one, top - one)) / np.hypot(*(other - one)))


def _rejoined(triangles: list[Triangle], cones: Array) -> list[Triangle]:
    """Return the triangles with separate strips joined up wherever flipping a side does so.

    Where two stretches lie closer together than their cones do, a side can reach across both and
    cut the strip. The other diagonal of its two triangles runs along the road, and mends the cut.
    The flips that give the road its usual width are made first.
    """
    strips = DisjointSet(rung for triangle in triangles for rung in triangle)
    sharing = defaultdict(list)
    for index, (entry, leaving) in enumerate(triangles):
        strips.merge(entry, leaving)
        sharing[frozenset(entry) ^ frozenset(leaving)].append(index)
    width = np.median([_height(cones, set(a) ^ set(b), set(a) & set(b)) for a, b in triangles])
    flips = []
    for side, pair in sharing.items():
        diagonal = {cone for index in pair for cone in triangles[index][0]} - side
        crossing = shapely.linestrings(cones[[[*side], [*diagonal]]]) if len(pair) == 2 else None
        if crossing is not None and shapely.crosses(*crossing):
            misfit = sum(abs(_height(cones, diagonal, {cone}) - width) for cone in side)
            flips.append((misfit, pair[0], pair[1]))
    triangles = list(triangles)
    for _, first, second in sorted(flips):
        (entry, leaving), (other_entry, other_leaving) = triangles[first], triangles[second]
        if strips.merge(entry, other_entry):
            triangles[first], triangles[second] = (entry, other_leaving), (other_entry, leaving)
    return triangles


def _longest_strip(following: dict[Rung, Rung]) -> tuple[np.ndarray, bool]:
    """Return the longest chain of rungs, shape (m, 2), and whether it comes back to its start."""
    strips = []
    for first in [*sorted(following.keys() - following.values()), *following]:
        strip = [first]
        while strip[-1] in following:
            strip.append(following.pop(strip[-1]))
        strips.append(strip)
    longest = max(strips, key=len)
    return np.array(longest), longest[0] == longest[-1]
