"""Smooth random tracks: a polygon through random points, with features and round corners.

Shapes are arrays of complex numbers, in road widths.
"""

import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.model.car import Car
from cornracer.track.generated.corners import Shape, as_points
from cornracer.track.line import Array, curvatures, distances_along, resample, smooth
from cornracer.track.model import Track
from cornracer.track.stroke import track_from_line

LANE_GAP = 1.8  # road widths between the middles of two stretches of road
MAX_RUN_OFF = 0.45  # extra width at a corner, as a share of the road's


class Style(NamedTuple):
    """The ranges from which one kind of track is drawn. Lengths are in road widths."""

    widths: tuple[float, float]  # as shares of the car's usual road
    size: tuple[float, float]  # of the rectangle that the corners are drawn in
    corners: tuple[int, int]
    radii: tuple[float, float]
    hairpins: int = 0  # at most
    chicanes: int = 0
    spurs: int = 0  # hairpins so tight that their lanes overlap, which leaves a cut
    crossings: int = 0
    pointed: bool = False  # it has at least two very sharp corners
    eased: bool = False  # its corners tighten or open out
    approach: float = LANE_GAP  # of straight on each side of a feature: fast circuits need to brake


STYLES = {
    "flowing": Style((0.7, 1.0), (35, 70), (8, 13), (3.0, 16.0)),
    "circuit": Style((0.55, 0.9), (70, 140), (9, 15), (1.5, 30.0), chicanes=2, approach=12),
    "speedway": Style((0.5, 0.8), (110, 190), (10, 16), (5.0, 50.0), chicanes=2, approach=15),
    "street": Style((0.8, 1.1), (25, 45), (9, 15), (0.4, 2.5), hairpins=1, chicanes=2, spurs=1),
    "hairpins": Style((0.8, 1.1), (22, 40), (4, 7), (0.5, 2.5), hairpins=4, spurs=1),
    "zigzag": Style((0.75, 1.1), (20, 40), (6, 10), (0.2, 1.2), pointed=True),
    "eight": Style((0.7, 1.1), (25, 60), (7, 11), (1.5, 10.0), crossings=1),
    "ribbon": Style((0.8, 1.1), (22, 45), (4, 7), (3.0, 30.0), crossings=1, eased=True),
}
STYLES_FOR: dict[str, tuple[str, ...]] = {
    "circuit": (*STYLES, "ribbon", *["circuit", "speedway"] * 3),
    # The small car is flat out all round a fast circuit, and its halls have no junctions.
    "hall": ("flowing", "street", "street", "hairpins", "zigzag", "zigzag"),
}


def smooth_track(rng: random.Random, car: Car, seed: int) -> Track:
    """Return a loop with smooth walls in one of the `STYLES`, named after that and `seed`."""
    style_name = rng.choice(STYLES_FOR[car.venue])
    style = STYLES[style_name]
    corners = random_corners(style, rng)
    if style.spurs and car.venue == "circuit" and rng.random() < 0.5:
        corners = _with_feature(corners, _hairpin(rng), style, rng, _squeezed)
    line = _rounded(corners.conj() if rng.random() < 0.5 else corners, style, rng)

    width = car.road_width * rng.uniform(*style.widths)
    points = resample(as_points(line) * width, width / 4, closed=True)
    turn = distances_along(points) / distances_along(points)[-1] * 2 * np.pi
    width_change = sum(
        0.05 * np.sin(rng.randint(2, 9) * turn + rng.uniform(0, 7)) for _ in range(3)
    )
    sides = np.column_stack([width / 2 * (1 + width_change + _run_off(points, width, rng))] * 2)
    name = f"{style_name}-{seed}"
    return track_from_line(points, name, sides=sides, car=car, closed=True, smoothing=0.2)


def random_corners(style: Style, rng: random.Random) -> Shape:
    """Return the corners of a random drivable polygon, with its hairpins and chicanes."""
    corners = _outline(style, rng)
    for feature, most in ((_hairpin, style.hairpins), (_chicane, style.chicanes)):
        for _ in range(rng.randint(most // 2, most)):
            corners = _with_feature(corners, feature(rng), style, rng)
    return corners


def _run_off(points: Array, width: float, rng: random.Random) -> Array:
    """Return the extra width (n,), as a share of the road's, at half of the tight corners."""
    bend = smooth(abs(curvatures(points, closed=True))[:, None], 6.0, closed=True)[:, 0] * width
    corner = np.cumsum(np.diff(bend > 0.02, prepend=False))
    wanted = np.array([rng.choice((0, rng.uniform(0.2, 1))) for _ in range(corner[-1] + 1)])
    extra = np.minimum(bend * wanted[corner], MAX_RUN_OFF)
    return smooth(extra[:, None], 2.0, closed=True)[:, 0]


def _outline(style: Style, rng: random.Random) -> Shape:
    """Return the corners of a random drivable polygon."""
    while True:
        size, count = rng.uniform(*style.size), rng.randint(*style.corners)
        points: list[complex] = []
        while len(points) < count:
            point = complex(rng.uniform(0, size), rng.uniform(0, 0.65 * size))
            if all(abs(point - other) > size / 9 for other in points):
                points.append(point)
        corners = _two_opt(np.array(points))
        if style.pointed:  # in order round the middle, near and far points make sharp corners
            corners = corners[np.argsort(np.angle(corners - corners.mean()))]
        if style.crossings:
            corners[: count // 2] = corners[: count // 2][::-1].copy()
        sharp = not style.pointed or (_turns(corners) > np.radians(128)).sum() >= 2
        if sharp and is_drivable(corners, style):
            return corners


def _two_opt(points: Shape) -> Shape:
    """Return the points in the order of a short loop, which has no crossing (2-opt search)."""
    count, improved = len(points), True
    while improved:
        improved = False
        for i in range(count - 2):
            for j in range(i + 2, count):
                a, b, c, d = points[[i, i + 1, j, (j + 1) % count]]
                if abs(a - c) + abs(b - d) < abs(a - b) + abs(c - d) - 1e-9:
                    points[i + 1 : j + 1], improved = points[i + 1 : j + 1][::-1].copy(), True
    return points


def _turns(corners: Shape) -> NDArray[np.float64]:
    """Return the angle turned at each corner, in rad and without its sign."""
    sides = np.roll(corners, -1) - corners
    return abs(np.angle(sides / np.roll(sides, 1)))


def is_drivable(corners: Shape, style: Style) -> bool:
    """Return whether no corner is too sharp, lanes keep apart and crossings are square."""
    sides = np.roll(corners, -1) - corners
    if _turns(corners).max() > np.radians(155):
        return False
    points = as_points(corners)
    edges = shapely.linestrings(np.stack([points, np.roll(points, -1, axis=0)], axis=1))
    first, second = np.triu_indices(len(edges), 2)
    gaps = shapely.distance(edges[first], edges[second])
    close = (gaps < LANE_GAP) & (second - first < len(edges) - 1)
    if close.sum() != style.crossings or gaps[close].any():
        return False
    for i, j in zip(first[close], second[close], strict=True):
        crossing = complex(*edges[i].intersection(edges[j]).coords[0])
        if abs(np.sin(np.angle(sides[i] / sides[j]))) < 0.7 or abs(corners - crossing).min() < 5:
            return False
    return True


def _hairpin(rng: random.Random) -> Shape:
    """Return the corners of a hairpin. Like every feature it lies along the x axis, from 0."""
    gap, depth = rng.uniform(1.9, 3.2), rng.uniform(4, 10) * rng.choice((1j, -1j))
    return np.array([0, depth, gap + depth, gap])


def _chicane(rng: random.Random) -> Shape:
    step, stay = rng.uniform(0.6, 2.0), rng.uniform(1.9, 5)
    aside = rng.uniform(1.8, 2.6) * rng.choice((1j, -1j))
    return np.array([0, step + aside, step + stay + aside, 2 * step + stay + rng.uniform(0, 8)])


def _squeezed(feature: Shape) -> Shape:
    """Return a hairpin narrowed until its lanes overlap."""
    return 0.65 * feature.real / feature[-1].real + 1j * feature.imag


def _with_feature(
    corners: Shape,
    feature: Shape,
    style: Style,
    rng: random.Random,
    adjust: Callable[[Shape], Shape] = np.copy,
) -> Shape:
    """Return the corners with the feature set into a side, if one with room is found."""
    for _ in range(12):
        at = rng.randrange(len(corners))
        side = corners[(at + 1) % len(corners)] - corners[at]
        room = abs(side) - feature[-1].real - 2 * style.approach
        offset, ahead = style.approach + rng.random() * room, side / abs(side)
        trial = np.insert(corners, at + 1, corners[at] + (offset + feature) * ahead)
        if room > 0 and is_drivable(trial, style):
            return np.insert(corners, at + 1, corners[at] + (offset + adjust(feature)) * ahead)
    return corners


def _rounded(corners: Shape, style: Style, rng: random.Random) -> Shape:
    """Return the line with an arc at each corner, beginning on the longest straight."""
    sides = np.roll(corners, -1) - corners
    arcs = []
    for corner, before, after in zip(corners, np.roll(sides, 1), sides, strict=True):
        turn, ahead = float(np.angle(after / before)), before / abs(before)
        half_tangent = max(np.tan(abs(turn) / 2), 1e-6)
        wanted = np.exp(rng.uniform(*np.log(style.radii)))
        radius = min(wanted, 0.49 * min(abs(before), abs(after)) / half_tangent)
        if style.eased:
            back, on = (
                side * min(wanted * half_tangent * rng.uniform(0.7, 2.5) / abs(side), 0.49)
                for side in (before, after)
            )
            share = np.linspace(0, 1, 48)
            arcs.append(corner - back * (1 - share) ** 2 + on * share**2)
            continue
        inwards = 1j * ahead * np.sign(turn) * radius
        sweep = np.exp(1j * np.linspace(0, turn, 48))
        arcs.append(corner - ahead * radius * half_tangent + inwards * (1 - sweep))
    line = np.concatenate(arcs)
    straights = np.roll(line, -1) - line
    longest = int(np.argmax(abs(straights)))
    start = line[longest] + 0.3 * straights[longest]
    return np.r_[start, np.roll(line, -longest - 1), start]
