"""Random tracks with the hard parts of real full-size circuits.

Shapes are in road widths, which are 8 to 13 m for the road car. Every corner has its own radius.
"""

import random
from typing import NamedTuple

import numpy as np

from cornracer.model.car import ROAD, Car
from cornracer.track.generated.corners import with_arcs
from cornracer.track.generated.styles import STYLES, Style, is_drivable, random_corners
from cornracer.track.line import Array, resample
from cornracer.track.model import Track
from cornracer.track.stroke import track_from_line

WIDTHS_M, NARROWEST_M = (8.0, 13.0), 7.5  # for the road car
MAIN_STRAIGHT_M = (800.0, 1300.0)
LONGEST_LAP = 4.5  # main straights
TIGHTEST_RADIUS = 0.9
BRIDGE_SHARE = 0.25  # of the circuits


class Section(NamedTuple):
    """Corners that take the place of one corner, and their radii."""

    corners: list[complex]
    radii: list[float]


def mapped_circuit(rng: random.Random, car: Car, seed: int) -> Track:
    """Return a narrow circuit whose main straight ends in a hairpin or a slow chicane.

    Other corners tighten, or follow a fast kink or esses. It is named after `seed`.
    """
    crossings = int(rng.random() < BRIDGE_SHARE)
    style = STYLES["circuit"]._replace(corners=(7, 11), chicanes=0, crossings=crossings)
    width, line = rng.uniform(*WIDTHS_M), None
    while line is None:
        line = _line(style, rng.uniform(*MAIN_STRAIGHT_M) / width, rng)
    points = resample(line * width, width / 4, closed=True)
    points = np.roll(points, -int(np.hypot(*points.T).argmin()), axis=0)
    widths = np.maximum(width * _width_shares(len(points), rng), NARROWEST_M)
    scale = car.road_width / ROAD.road_width
    points, sides = points * (scale, rng.choice((scale, -scale))), np.c_[widths, widths] * scale / 2
    track = track_from_line(points, f"raceway-{seed}", sides=sides, car=car, closed=True)
    # The start may have fallen on the crossing.
    return track if track.gates.has_clean_finish else mapped_circuit(rng, car, seed)


def _line(style: Style, straight: float, rng: random.Random) -> Array | None:
    """Return a loop (n, 2) whose main straight passes (0, 0), or None if this try fails."""
    corners = random_corners(style, rng)
    lengths = abs(np.roll(corners, -1) - corners)
    corners = np.roll(corners, -int(lengths.argmax())) * straight / lengths.max()
    corners -= corners[0] + 0.3 * (corners[1] - corners[0])
    if lengths.sum() > LONGEST_LAP * lengths.max() or not is_drivable(corners, style):
        return None
    radii = np.exp([rng.uniform(*np.log(style.radii)) for _ in corners])
    radii[0] = rng.uniform(1.5, 6)  # a wider one would use up the straight
    for at in range(len(corners) - 1, 0, -1):  # backwards, so that earlier indices hold
        kinds = (_hairpin, _slow_chicane) if at == 1 else (_tightening, _kink, _esses, None)
        if (kind := rng.choice(kinds)) is None:
            continue
        corner, after = corners[at], corners[(at + 1) % len(corners)]
        section = kind(corner - corners[at - 1], after - corner, rng)
        trial = np.r_[corners[:at], corner + np.array(section.corners), corners[at + 1 :]]
        if is_drivable(trial, style):
            corners, radii = trial, np.r_[radii[:at], section.radii, radii[at + 1 :]]
        elif at == 1:
            return None
    return with_arcs(corners, radii, TIGHTEST_RADIUS)


# Each kind of section takes the sides into and out of a corner, which lies at 0.


def _hairpin(into: complex, out: complex, rng: random.Random) -> Section:
    """Return a hairpin at the end of a longer straight, and the way back from it."""
    ahead, gap = into / abs(into), rng.uniform(1.9, 3.5)
    aside, depth = 1j * ahead * np.sign((out / into).imag), rng.uniform(6, 16)
    tip = ahead * depth
    return Section([tip, tip + aside * gap, aside * (gap + rng.uniform(0, 4))], [gap, gap, 6])


def _slow_chicane(into: complex, out: complex, rng: random.Random) -> Section:
    """Return two sharp corners, one each way, shortly before the corner."""
    ahead, before = into / abs(into), rng.uniform(8, 20)
    step = ahead * complex(rng.uniform(0, 1.5), rng.uniform(2, 3.2) * rng.choice((1, -1)))
    radii = [rng.uniform(1, 1.8), rng.uniform(1, 1.8), rng.uniform(3, 15)]
    return Section([-ahead * before, -ahead * before + step, 0], radii)


def _tightening(into: complex, out: complex, rng: random.Random) -> Section:
    """Return the corner as a wide arc that runs into a tight one."""
    back = min(rng.uniform(8, 20), 0.4 * abs(into))
    on = min(back * rng.uniform(0.4, 0.9), 0.4 * abs(out))
    return Section([-back * into / abs(into), on * out / abs(out)], [30, rng.uniform(2, 5)])


def _kink(into: complex, out: complex, rng: random.Random) -> Section:
    """Return a fast bend just where the braking for a slow corner begins."""
    back = min(rng.uniform(8, 18), 0.5 * abs(into))
    kink = -back * into / abs(into) * np.exp(1j * rng.uniform(0.15, 0.4) * rng.choice((1, -1)))
    return Section([kink, 0], [rng.uniform(12, 35), rng.uniform(1.2, 3)])


def _esses(into: complex, out: complex, rng: random.Random) -> Section:
    """Return bends to left and right in turn, as many as the side has room for."""
    step, swing = rng.uniform(5, 11), rng.uniform(0.12, 0.3) * rng.choice((1j, -1j))
    count = min(int(abs(into) / step) - 1, rng.randint(3, 6))
    bends = [step * into / abs(into) * (swing * (-1) ** n - n) for n in range(count, 0, -1)]
    return Section([*bends, 0], [rng.uniform(4, 14) for _ in range(len(bends) + 1)])


def _width_shares(count: int, rng: random.Random) -> Array:
    """Return the width (count,) as a share of the usual one: level stretches with sudden steps."""
    knots, shares = [0], [1.0]
    while knots[-1] < count:
        level = knots[-1] + rng.randint(30, 250)
        knots += [level, level + rng.randint(2, 16)]
        shares += [shares[-1], rng.uniform(0.75, 1.35)]
    return np.interp(np.arange(count), knots, shares)
