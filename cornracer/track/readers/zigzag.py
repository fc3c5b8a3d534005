"""Whether points were sorted or shuffled, so that the line through them is not the road."""

import numpy as np
import shapely

from cornracer.track.line import Array, Flags, enclosed_faces

_SHARP, _KINK = np.radians(115), np.radians(40)
_FAR, _LEAP = 4.0, 5.0  # times the way to the nearest point; times the median step
_NOISE, _MOST_NOISE_M = 0.03, 16.0  # the first is of the line's span
_FEW_POINTS = 100  # too sparse for a step to pass over nearer points


def is_zigzag(points: Array, least_noise: float = 0.0) -> bool:
    """Short steps may go any way, as a measurement's do. The points are in metres."""
    points = points[np.r_[True, np.diff(points, axis=0).any(axis=1)]]
    if len(points) < 6:
        return False
    noise = np.clip(_NOISE * np.ptp(points, axis=0).max(), least_noise, _MOST_NOISE_M)
    steps = np.diff(points, axis=0) @ (1, 1j)
    lengths, turns = np.hypot(steps.real, steps.imag), np.angle(steps[1:] * steps[:-1].conj())
    doubles_back = (lengths > noise) & _beside(abs(turns) > _SHARP)
    leaps = (lengths > max(noise, _LEAP * np.median(lengths))) & _beside(abs(turns) > _KINK)
    if not _is_much(doubles_back | leaps, lengths) or shapely.LinearRing(points).is_simple:
        return False
    skips = lengths > _FAR * _room(points)
    if _is_much(leaps & skips, lengths) and not shapely.LineString(points).is_simple:
        return True
    if not _is_much(doubles_back, lengths):
        return False
    if len(points) <= _FEW_POINTS and _crossings(points) >= max(3, len(points) / 4):
        return True
    advance = _least_advance(points, doubles_back)
    if _is_slalom(lengths, turns):
        return advance == 0
    return advance < 0.25 or _is_much(doubles_back & skips, lengths)


def _beside(corners: Flags) -> Flags:
    """The steps that lead to or from these corners."""
    return np.r_[corners, False] | np.r_[False, corners]


def _is_much(chosen: Flags, lengths: Array) -> bool:
    return bool(chosen.sum() >= 3 and lengths[chosen].sum() > 0.3 * lengths.sum())


def _room(points: Array) -> Array:
    """For each step, the way from an end to its nearest point, at the lonelier end."""
    from scipy.spatial import KDTree

    places, place_of = np.unique(points @ (1, 1j), return_inverse=True)
    distinct = np.column_stack([places.real, places.imag])
    nearest = KDTree(distinct).query(distinct, 2)[0][place_of, 1]
    return np.maximum(nearest[1:], nearest[:-1])


def _crossings(points: Array) -> int:
    """Each one fences off a piece of ground."""
    return len(enclosed_faces(shapely.LineString(points)))


def _least_advance(points: Array, legs: Flags) -> float:
    """Along x or y, if the points are in that order, over the legs' mean.

    A slalom gets on with each leg. The two sides of a sorted loop take turns as they happen to.
    """
    for advance in np.diff(points, axis=0).T:
        if (advance >= 0).all() or (advance <= 0).all():
            return abs(advance[legs]).min() / (abs(advance[legs]).mean() or 1)
    return np.inf


def _is_slalom(lengths: Array, turns: Array) -> bool:
    """Left and right by turns, on legs of like length."""
    corners = np.flatnonzero(abs(turns) > _SHARP)
    legs = lengths[corners[1:]]
    alternates = (turns[corners[1:]] * turns[corners[:-1]] < 0).all()
    return bool(len(legs) > 1 and alternates and legs.min() > 0.4 * legs.max())
