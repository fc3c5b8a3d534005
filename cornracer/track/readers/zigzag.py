"""Whether points were sorted or shuffled, so that the line through them is not the road."""

from itertools import combinations

import numpy as np
import shapely

from cornracer.track.line import Array, Flags, enclosed_faces

_SHARP, _KINK = np.radians(115), np.radians(40)
_FAR, _LEAP = 4.0, 5.0  # times the way to the nearest point; times the median step
_NOISE, _MOST_NOISE_M = 0.03, 16.0  # the first is of the line's span
_FEW_CORNERS = 40  # too few for a sorted loop to show as a zigzag
_SORTED_DETOUR, _SHUFFLED_DETOUR = 1.05, 1.3  # times the length of a short loop
_FEW_POINTS = 100  # too sparse for a step to pass over nearer points


def is_zigzag(points: Array, least_noise: float = 0.0) -> bool:
    """Return whether much of the line through `points` (n, 2), in metres, leaps to and fro.

    Short steps may go any way, as a measurement's do: those under `least_noise` metres always may.
    """
    points = points[np.r_[True, np.diff(points, axis=0).any(axis=1)]]
    if len(points) < 6:
        return False
    noise = np.clip(_NOISE * np.ptp(points, axis=0).max(), least_noise, _MOST_NOISE_M)
    steps = np.diff(points, axis=0) @ (1, 1j)
    lengths, turns = np.hypot(steps.real, steps.imag), np.angle(steps[1:] * steps[:-1].conj())
    doubles_back = (lengths > noise) & _beside(abs(turns) > _SHARP)
    leaps = (lengths > max(noise, _LEAP * np.median(lengths))) & _beside(abs(turns) > _KINK)
    if not _is_large_share(doubles_back | leaps, lengths) or shapely.LinearRing(points).is_simple:
        return False
    skips = lengths > _FAR * _spacing(points)
    if _is_large_share(leaps & skips, lengths) and not shapely.LineString(points).is_simple:
        return True
    if not _is_large_share(doubles_back, lengths):
        return False
    if len(points) <= _FEW_POINTS and _crossings(points) >= max(3, len(points) / 4):
        return True
    advance = _least_advance(points, doubles_back)
    if _is_slalom(lengths, turns):
        return advance == 0
    return advance < 0.25 or _is_large_share(doubles_back & skips, lengths)


def is_sorted_loop(points: Array) -> bool:
    """Return whether a few `points` (n, 2) look like a loop's corners, sorted or shuffled.

    They run in order of x or y, or their line crosses itself repeatedly, and another order makes a
    much shorter loop. A slalom, whose legs repeat evenly, is taken as it is.
    """
    points = points[np.r_[True, np.diff(points, axis=0).any(axis=1)]]
    if not 6 <= len(points) <= _FEW_CORNERS:
        return False
    steps = np.diff(points, axis=0)
    lengths = np.hypot(*steps.T)
    if np.allclose(lengths[2:], lengths[:-2], rtol=0.1):
        return False
    detour = shapely.LinearRing(points).length / _short_loop_length(points)
    if ((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)).any():
        headings = steps @ (1, 1j)
        corners = abs(np.angle(headings[1:] / headings[:-1])) > _KINK
        return bool(corners.sum() >= 2 and detour > _SORTED_DETOUR)
    return detour > _SHUFFLED_DETOUR and _crossings(points) >= 2


def _short_loop_length(points: Array) -> float:
    """Return the length of a short loop through all points, found by 2-opt."""
    loop = (points @ (1, 1j)).tolist()
    improved = True
    while improved:
        improved = False
        for i, j in combinations(range(len(loop)), 2):
            a, b, c, d = loop[i - 1], loop[i], loop[j - 1], loop[j]
            if abs(a - c) + abs(b - d) < 0.9999 * (abs(a - b) + abs(c - d)):
                loop[i:j], improved = loop[i:j][::-1], True
    return float(abs(np.array(loop) - np.roll(loop, 1)).sum())


def _beside(corners: Flags) -> Flags:
    """Return the steps that lead to or from these corners."""
    return np.r_[corners, False] | np.r_[False, corners]


def _is_large_share(chosen: Flags, lengths: Array) -> bool:
    return bool(chosen.sum() >= 3 and lengths[chosen].sum() > 0.3 * lengths.sum())


def _spacing(points: Array) -> Array:
    """Return, for each step, the larger of its two ends' distances to their nearest points."""
    from scipy.spatial import KDTree

    places, place_of = np.unique(points @ (1, 1j), return_inverse=True)
    distinct = np.column_stack([places.real, places.imag])
    nearest = KDTree(distinct).query(distinct, 2)[0][place_of, 1]
    return np.maximum(nearest[1:], nearest[:-1])


def _crossings(points: Array) -> int:
    """Return how often the line crosses itself. Each crossing fences off a piece of ground."""
    return len(enclosed_faces(shapely.LineString(points)))


def _least_advance(points: Array, legs: Flags) -> float:
    """Return the legs' least advance along x or y over their mean, if the points are so sorted.

    A slalom gets on with each leg. The two sides of a sorted loop take turns as they happen to.
    """
    for advance in np.diff(points, axis=0).T:
        if (advance >= 0).all() or (advance <= 0).all():
            return abs(advance[legs]).min() / (abs(advance[legs]).mean() or 1)
    return np.inf


def _is_slalom(lengths: Array, turns: Array) -> bool:
    """Return whether the line goes left and right by turns, on legs of like length."""
    corners = np.flatnonzero(abs(turns) > _SHARP)
    legs = lengths[corners[1:]]
    alternates = (turns[corners[1:]] * turns[corners[:-1]] < 0).all()
    return bool(len(legs) > 1 and alternates and legs.min() > 0.4 * legs.max())
