"""Stray points: a mistyped row or a GPS glitch, which would add a spike to the road."""

from collections.abc import Sequence

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array, Flags

LONGEST_GLITCH = 10  # points in a row
LEAP = 3.0  # times the steps before and after it
SMALLEST_LEAP = 0.01  # of the line's span; smoothing removes a smaller one
_NEARBY_STEPS = 2  # on each side, that a leap is compared with
_FEWEST_POINTS = 6
_FEWEST_SAMPLES = 15  # even steps that show a line to be measured, and not a list of corners


def find_strays(points: Array, noise_m: float = 0.0) -> Flags:
    """Return which of `points` (n, 2) are strays, shape (n,). A leap under `noise_m` is ignored.

    The line leaps to a stray, or to a short run of them, and leaps back to where it left off.
    """
    is_new = np.r_[True, np.diff(points, axis=0).any(axis=1)]
    places = points[is_new] @ (1, 1j)
    is_ring = len(places) > 1 and places[0] == places[-1]
    places = places[:-1] if is_ring else places
    strays = np.zeros(len(places), bool)
    if len(places) >= _FEWEST_POINTS:
        span = np.ptp(np.percentile(points, (10, 90), axis=0), axis=0).max()
        least = max(noise_m, SMALLEST_LEAP * span)
        strays = _spikes(places, least)
        if not is_ring and not strays.any():
            strays[[0, -1]] = _ends_astray(places[::-1], least), _ends_astray(places, least)
    return strays[(np.cumsum(is_new) - 1) % len(places)]


def rows_without_strays(points: Array, noise_m: float) -> np.ndarray:
    """Return the indices of `points` (n, 2) that are no strays. A loop stays a loop."""
    strays = find_strays(points, noise_m)
    rows = np.flatnonzero(~strays)
    if lost_at_ends := rows[0] + len(points) - 1 - rows[-1]:
        longest_step = np.hypot(*np.diff(points[rows], axis=0).T).max()
        if np.hypot(*(points[rows[-1]] - points[rows[0]])) < (lost_at_ends + 1.5) * longest_step:
            return np.r_[rows, rows[0]]
    return rows


def refuse_strays(points: Array, numbers: Sequence[int], noun: str) -> None:
    """Raise an error that names the first stray of `points` (n, 2), as in "Line 12"."""
    for stray in np.flatnonzero(find_strays(points))[:1]:
        x, y = points[stray]
        raise CornRacerError(
            f"{noun} {numbers[stray]} has a stray point, ({x:g}, {y:g}), far from those before and "
            "after it. Correct or remove it. If the road does go there, add points along the way."
        )


def _spikes(places: np.ndarray, least: float) -> Flags:
    """Return which complex `places` lie between a leap away and a leap back, read as a loop."""
    count = len(places)
    steps = np.roll(places, -1) - places
    lengths, nearby = abs(steps), range(1, _NEARBY_STEPS + 1)
    before = np.max([np.roll(lengths, shift) for shift in nearby], axis=0)
    after = np.max([np.roll(lengths, -shift) for shift in nearby], axis=0)
    strays = np.zeros(count, bool)
    for run in range(1, min(LONGEST_GLITCH, max(count // 10, 1)) + 1):
        away = np.flatnonzero(lengths > least)
        back = (away + run) % count
        leap = np.minimum(lengths[away], lengths[back])
        # The step from a sprint's finish to its start is no measure of its spacing.
        usual = np.maximum(
            np.where(away < _NEARBY_STEPS, 0, before[away]),
            np.where(back >= count - 1 - _NEARBY_STEPS, 0, after[back]),
        )
        usual = np.maximum(usual, np.median(lengths))
        skipped = abs(places[(back + 1) % count] - places[away])
        cancels = abs(steps[away] + steps[back]) < 0.75 * leap
        found = (leap > np.maximum(least, LEAP * usual)) & cancels
        found &= skipped < 2 * (run + 1) * usual
        # Two long straights and a hairpin also go out and back, but the road leads into them.
        corners = abs(np.angle(steps[away] / (steps[away - 1] + 1e-30)))
        corners += abs(np.angle(steps[(back + 1) % count] / (steps[back] + 1e-30)))
        found &= (corners > np.pi / 2) | (run == 1) & (leap > 1.5 * LEAP * usual)
        strays[(away[found, None] + np.arange(1, run + 1)) % count] = True
    return strays


def _ends_astray(places: np.ndarray, least: float) -> bool:
    """Return whether the last step is far longer than any other, and no straight to a finish."""
    steps = np.diff(places)
    last, others = abs(steps[-1]), abs(steps[:-1])
    is_even = others.max() < 2 * np.median(others)  # a line drawn by hand has long straights
    is_sampled = is_even and len(others) >= _FEWEST_SAMPLES
    if last < max(least, (LEAP if is_sampled else 2 * LEAP) * others.max()):
        return False
    turn = np.degrees(abs(np.angle(steps[-1] / steps[-2])))
    return bool(turn > (10 if is_even else 45) or (is_even and last > 2 * others.sum()))
