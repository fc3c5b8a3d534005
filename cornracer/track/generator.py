"""Seeded tracks: a polygon through random points, with features added and its corners rounded.

Shapes are complex numbers, in road widths.
"""

import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.model.car import CARS, CarName
from cornracer.track.line import Array, curvatures, distances_along, resample, smooth
from cornracer.track.model import Track
from cornracer.track.stroke import track_from_line

Shape = NDArray[np.complex128]

LANE_GAP = 1.8  # between the middles of two stretches of road
MOST_RUN_OFF = 0.45
TRAINING_SEEDS_FROM = 2**32  # above those of `track generate`, whose tracks therefore stay unseen
SPRINT_EVERY = 8


class Style(NamedTuple):
    widths: tuple[float, float]  # of the car's usual road
    size: tuple[float, float]  # of the field
    corners: tuple[int, int]
    radii: tuple[float, float]
    hairpins: int = 0  # at most
    chicanes: int = 0
    spurs: int = 0  # hairpins so tight that their lanes overlap, which leaves a cut
    crossings: int = 0
    pointed: bool = False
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
STYLES_FOR: dict[CarName, tuple[str, ...]] = {
    "road": (*STYLES, "ribbon", *["circuit", "speedway"] * 3),
    # The small car is flat out all round a fast circuit, and its halls have no junctions.
    "f1tenth": ("flowing", "street", "street", "hairpins", "zigzag", "zigzag"),
}


def generate_track(seed: int, car: CarName = "road", name: str | None = None) -> Track:
    draw = random.Random(seed)
    style_name = draw.choice(STYLES_FOR[car])
    style = STYLES[style_name]
    corners = _outline(style, draw)
    for feature, most in ((_hairpin, style.hairpins), (_chicane, style.chicanes)):
        for _ in range(draw.randint(most // 2, most)):
            corners = _with_feature(corners, feature(draw), style, draw)
    if style.spurs and car == "road" and draw.random() < 0.5:
        corners = _with_feature(corners, _hairpin(draw), style, draw, _squeezed)
    line = _rounded(corners.conj() if draw.random() < 0.5 else corners, style, draw)

    width = CARS[car].road_width * draw.uniform(*style.widths)
    points = resample(np.column_stack([line.real, line.imag]) * width, width / 4, closed=True)
    turn = distances_along(points) / distances_along(points)[-1] * 2 * np.pi
    swell = sum(0.05 * np.sin(draw.randint(2, 9) * turn + draw.uniform(0, 7)) for _ in range(3))
    sides = np.column_stack([width / 2 * (1 + swell + _run_off(points, width, draw))] * 2)
    name = name or f"{style_name}-{seed}"
    return track_from_line(points, name, sides=sides, car=car, closed=True, smoothing=0.2)


def training_tracks(seed: int, count: int, car: CarName) -> list[Track]:
    """Some are cut down to sprints, or a driver would learn to turn back from any dead end."""
    first = TRAINING_SEEDS_FROM + seed * 1000
    tracks = [generate_track(first + n, car, f"generated-{n}") for n in range(1, count + 1)]
    for at in range(SPRINT_EVERY - 1, count, SPRINT_EVERY):
        track, kept = tracks[at], len(tracks[at].centre) // 3
        centre, widths = track.centre[:kept], track.widths[:kept]
        tracks[at] = Track(track.name, centre, widths, closed=False, car=car)
    return tracks


def _run_off(points: Array, width: float, draw: random.Random) -> Array:
    """Extra width, as a share of the road's, that opens out half of the tight corners."""
    bend = smooth(abs(curvatures(points, closed=True))[:, None], 6.0, closed=True)[:, 0] * width
    corner = np.cumsum(np.diff(bend > 0.02, prepend=False))
    wanted = np.array([draw.choice((0, draw.uniform(0.2, 1))) for _ in range(corner[-1] + 1)])
    extra = np.minimum(bend * wanted[corner], MOST_RUN_OFF)
    return smooth(extra[:, None], 2.0, closed=True)[:, 0]


def _outline(style: Style, draw: random.Random) -> Shape:
    while True:
        size, count = draw.uniform(*style.size), draw.randint(*style.corners)
        points: list[complex] = []
        while len(points) < count:
            point = complex(draw.uniform(0, size), draw.uniform(0, 0.65 * size))
            if all(abs(point - other) > size / 9 for other in points):
                points.append(point)
        corners = _short_tour(np.array(points))
        if style.pointed:  # in order round the middle, near and far points make sharp corners
            corners = corners[np.argsort(np.angle(corners - corners.mean()))]
        if style.crossings:
            corners[: count // 2] = corners[: count // 2][::-1].copy()
        sharp = not style.pointed or (_turns(corners) > np.radians(128)).sum() >= 2
        if sharp and _is_drivable(corners, style):
            return corners


def _short_tour(points: Shape) -> Shape:
    """Reverse stretches until none shortens the loop, which leaves no crossing."""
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
    sides = np.roll(corners, -1) - corners
    return abs(np.angle(sides / np.roll(sides, 1)))


def _is_drivable(corners: Shape, style: Style) -> bool:
    """No corner is a needle, lanes keep apart, and any crossing is square and on two straights."""
    sides = np.roll(corners, -1) - corners
    if _turns(corners).max() > np.radians(155):
        return False
    points = np.column_stack([corners.real, corners.imag])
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


def _hairpin(draw: random.Random) -> Shape:
    """Features lie along the x axis, from 0."""
    gap, depth = draw.uniform(1.9, 3.2), draw.uniform(4, 10) * draw.choice((1j, -1j))
    return np.array([0, depth, gap + depth, gap])


def _chicane(draw: random.Random) -> Shape:
    step, stay = draw.uniform(0.6, 2.0), draw.uniform(1.9, 5)
    aside = draw.uniform(1.8, 2.6) * draw.choice((1j, -1j))
    return np.array([0, step + aside, step + stay + aside, 2 * step + stay + draw.uniform(0, 8)])


def _squeezed(feature: Shape) -> Shape:
    return 0.65 * feature.real / feature[-1].real + 1j * feature.imag


def _with_feature(
    corners: Shape,
    feature: Shape,
    style: Style,
    draw: random.Random,
    finish: Callable[[Shape], Shape] = np.copy,
) -> Shape:
    """Set the feature into a side that has room for it, if one is found."""
    for _ in range(12):
        at = draw.randrange(len(corners))
        side = corners[(at + 1) % len(corners)] - corners[at]
        room = abs(side) - feature[-1].real - 2 * style.approach
        offset, ahead = style.approach + draw.random() * room, side / abs(side)
        trial = np.insert(corners, at + 1, corners[at] + (offset + feature) * ahead)
        if room > 0 and _is_drivable(trial, style):
            return np.insert(corners, at + 1, corners[at] + (offset + finish(feature)) * ahead)
    return corners


def _rounded(corners: Shape, style: Style, draw: random.Random) -> Shape:
    """An arc at each corner. The line begins on the longest straight."""
    sides = np.roll(corners, -1) - corners
    arcs = []
    for corner, before, after in zip(corners, np.roll(sides, 1), sides, strict=True):
        turn, ahead = float(np.angle(after / before)), before / abs(before)
        lean = max(np.tan(abs(turn) / 2), 1e-6)
        wanted = np.exp(draw.uniform(*np.log(style.radii)))
        radius = min(wanted, 0.49 * min(abs(before), abs(after)) / lean)
        if style.eased:
            back, on = (
                side * min(wanted * lean * draw.uniform(0.7, 2.5) / abs(side), 0.49)
                for side in (before, after)
            )
            share = np.linspace(0, 1, 48)
            arcs.append(corner - back * (1 - share) ** 2 + on * share**2)
            continue
        inwards = 1j * ahead * np.sign(turn) * radius
        sweep = np.exp(1j * np.linspace(0, turn, 48))
        arcs.append(corner - ahead * radius * lean + inwards * (1 - sweep))
    line = np.concatenate(arcs)
    straights = np.roll(line, -1) - line
    longest = int(np.argmax(abs(straights)))
    start = line[longest] + 0.3 * straights[longest]
    return np.r_[start, np.roll(line, -longest - 1), start]
