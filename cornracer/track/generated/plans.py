"""Floor plans of halls: ducts in a room, office corridors, and a winding lane.

Lengths are in metres for the `f1tenth` car, and places are complex numbers. Each plan comes with
a line that the car can follow, which proves that it can be driven.
"""

import random
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import shapely

from cornracer.track.generated.corners import Shape, as_points, with_arcs
from cornracer.track.generated.styles import STYLES, STYLES_FOR, random_corners
from cornracer.track.line import Array, distances_along, resample
from cornracer.track.road import road_polygon

TIGHTEST_RADIUS = 0.8  # a little more than the car's turning radius
CLEARANCE = 0.4  # from the line to anything that is put beside it
ROOM_LAPS, OFFICE_LAPS = (20, 80), (40, 150)
ROOM_GRIDS = ((3, 2), (5, 2), (3, 3), (3, 4), (3, 4), (4, 3), (4, 4), (4, 4), (3, 6), (5, 4))
OFFICE_GRIDS = ((2, 2), (2, 2), (3, 3), (3, 3), (4, 3), (4, 4))
STEPS = (1, 1j, -1, -1j)  # from a cell of a grid to its neighbours


class Plan(NamedTuple):
    """A bare floor, and a line round it that bends no more than `TIGHTEST_RADIUS`."""

    floor: shapely.Geometry
    line: Array  # (n, 2), closed
    crack_depth: float = 0.45  # enough to go through the plan's thin walls


def room(rng: random.Random) -> Plan:
    """Return a rectangular room that thin dividers part into lanes.

    The room is a grid of uneven cells, and the lap goes from cell to cell.
    """
    columns, rows = rng.choice(ROOM_GRIDS)
    lap, line = _grid_loop(columns, rows, rng), None
    moves = list(zip(lap, np.roll(lap, 1) - lap, np.roll(lap, -1) - lap, strict=True))
    while line is None or not ROOM_LAPS[0] < distances_along(line)[-1] < ROOM_LAPS[1]:
        nodes = _uneven_grid(columns, rows, rng)
        corners, radii = zip(*(_waypoint(nodes, *move, rng) for move in moves), strict=True)
        line = with_arcs(np.array(corners), np.array(radii), TIGHTEST_RADIUS)

    dividers = [
        as_points(np.array([_node(nodes, cell, step + side * step) for side in (1j, -1j)]))
        for cell, back, on in moves
        for step in (1, 1j)
        if cell + step in lap and step not in (back, on)
    ]
    thickness = rng.uniform(0.05, 0.3)
    walls = [shapely.MultiLineString(dividers).buffer(thickness / 2, quad_segs=1)]
    ducted, path = rng.choice((0, 0, 0.4, 1)), shapely.LinearRing(line)
    for cell, back, on in moves:
        if back != -on and rng.random() < ducted:
            duct = _corner_duct(nodes, cell, back, on, rng)
            walls += [duct] * (duct.distance(path) > CLEARANCE)
    # A duct beside an open corner would fence off a pocket of floor.
    open_corners = [] if ducted else _open_corners(lap, columns, rows)
    cells = [
        shapely.Polygon(as_points(np.array([_node(nodes, cell, s + 1j * s) for s in STEPS])))
        for cell in lap + open_corners
    ]
    return Plan(shapely.union_all(cells).difference(shapely.union_all(walls)), line)


def _grid_loop(columns: int, rows: int, rng: random.Random, detours: int = 99) -> list[complex]:
    """Return the cells of a random loop: a square of four, with up to `detours` pairs added."""
    first = complex(rng.randrange(0, columns - 1, 2), rng.randrange(0, rows - 1, 2))
    lap = [first, first + 1, first + 1 + 1j, first + 1j]
    cells = {complex(x, y) for x, y in product(range(columns), range(rows))}
    for _ in range(detours):
        free = cells.difference(lap)
        pairs = [
            (at, [one - 1j * (other - one), other - 1j * (other - one)])
            for at, (one, other) in enumerate(pairwise([*lap, lap[0]]), 1)
        ]
        pairs = [(at, pair) for at, pair in pairs if free.issuperset(pair)]
        if not pairs:
            break
        at, pair = rng.choice(pairs)
        lap[at:at] = pair
    return lap


def _open_corners(lap: list[complex], columns: int, rows: int) -> list[complex]:
    """Return the room's corner cells that the lap bends away from, which become open floor."""
    return [
        cell
        for (x, dx), (y, dy) in product(((0, 1), (columns - 1, -1)), ((0, 1j), (rows - 1, -1j)))
        if (cell := complex(x, y)) not in lap
        and {cell + dx, cell + dy, cell + dx + dy} <= set(lap)
        and abs(lap.index(cell + dx) - lap.index(cell + dy)) in (2, len(lap) - 2)
    ]


def _uneven_grid(columns: int, rows: int, rng: random.Random) -> Shape:
    """Return the cells' corners, (columns + 1, rows + 1). The outer ones make a rectangle."""
    longest, widest = rng.choice((2.5, 3.5, 5)), rng.choice((1.8, 2.5, 4.5))
    x = np.cumsum([0, *(rng.uniform(1.5, longest) for _ in range(columns))])
    y = np.cumsum([0, *(1.2 * (widest / 1.2) ** rng.random() for _ in range(rows))])
    x[columns // 2 + 1 :] += rng.choice((0, rng.uniform(0, 8)))  # for long dividers
    nodes, slant = x[:, None] + 1j * y, rng.choice((0.03, 0.2, 0.35))
    for at in product(range(columns + 1), range(rows + 1)):
        for lines, index, direction in ((x, at[0], 1), (y, at[1], 1j)):
            if 0 < index < len(lines) - 1:
                gap = np.diff(lines[index - 1 : index + 2]).min()
                nodes[at] += direction * gap * rng.uniform(-slant, slant)
    return nodes


def _node(nodes: Shape, cell: complex, diagonal: complex) -> complex:
    """Return the corner of `cell` that lies towards `diagonal`, which is one of ±1 ± i."""
    return complex(
        nodes[int(cell.real) + (diagonal.real > 0), int(cell.imag) + (diagonal.imag > 0)]
    )


def _waypoint(
    nodes: Shape, cell: complex, back: complex, on: complex, rng: random.Random
) -> tuple[complex, float]:
    """Return the line's corner in a cell and its radius. `back` and `on` lead to the next cells."""
    if back == -on:
        return sum(_node(nodes, cell, step + 1j * step) for step in STEPS) / 4, 3.0
    inner, outer = _node(nodes, cell, back + on), _node(nodes, cell, -back - on)
    entry, leaving = _node(nodes, cell, back - on) - inner, _node(nodes, cell, on - back) - inner
    # In a narrow lane the line must swing wide to get round a divider's tip.
    swing = rng.uniform(1, 1.4) * TIGHTEST_RADIUS
    u, v = (max(0.5, min(swing, abs(door) - 0.55) / abs(door)) for door in (entry, leaving))
    place = inner + u * (1 - v) * entry + v * (1 - u) * leaving + u * v * (outer - inner)
    return place, 0.6 * min(abs(entry), abs(leaving))


def _corner_duct(
    nodes: Shape, cell: complex, back: complex, on: complex, rng: random.Random
) -> shapely.Polygon:
    """Return the floor that is lost behind a duct laid round the outside of a bend."""
    outer, share = _node(nodes, cell, -back - on), np.linspace(0, 1, rng.choice((2, 5, 5)))
    reach = rng.uniform(0.6, 1) if len(share) > 2 else rng.uniform(0.25, 0.5)
    one, other = (reach * (_node(nodes, cell, side * (back - on)) - outer) for side in (1, -1))
    curve = outer + np.r_[0, one * (1 - share) ** 2 + other * share**2]
    return shapely.Polygon(as_points(curve)).buffer(0.01, join_style="mitre")


def office(rng: random.Random) -> Plan:
    """Return corridors that meet at right angles, with dead ends, doors and side rooms."""
    columns, rows = rng.choice(OFFICE_GRIDS)
    lap = np.array(_grid_loop(columns, rows, rng, rng.randint(columns - 1, columns + 1)))
    lap = lap[np.roll(lap, -1) - lap != lap - np.roll(lap, 1)]
    sides = np.zeros(1, complex)
    while not OFFICE_LAPS[0] < abs(sides).sum() < OFFICE_LAPS[1]:
        x, y = (np.cumsum([rng.uniform(3.5, 60 / n) for _ in range(n)]) for n in (columns, rows))
        corners = x[lap.real.astype(int)] + 1j * y[lap.imag.astype(int)]
        sides = np.roll(corners, -1) - corners
    widest = rng.uniform(1.5, 3)
    halves = np.array([rng.uniform(max(1.3, widest - 1), widest) / 2 for _ in sides])
    line = with_arcs(corners, 1.2 * np.minimum(halves, np.roll(halves, 1)), TIGHTEST_RADIUS)
    assert line is not None  # every side is longer than two arcs

    corridors, additions = [], []
    dead_ends, doors = rng.choice((0.15, 0.4, 0.6)), rng.uniform(0.05, 0.3)
    for at, (start, side, half) in enumerate(zip(corners, sides, halves, strict=True)):
        ahead, length, after = side / abs(side), abs(side), (at + 1) % len(sides)
        corridors.append(rectangle(start, ahead, -halves[at - 1], length + halves[after], half))
        for corner, way, crossing in ((start, -ahead, at - 1), (start + side, ahead, after)):
            # A dead end is much shorter than the true way, so that a scan tells them apart.
            depth = min(rng.uniform(1, 5), 0.4 * abs(sides[crossing]))
            if rng.random() < dead_ends:
                mouth = corner + way * halves[crossing]
                additions.append((mouth, way, rectangle(mouth, way, -0.01, depth, half)))
        for _ in range(round(doors * length)):
            way = ahead * rng.choice((1j, -1j))
            mouth = start + ahead * rng.uniform(1.5, length - 1.5) + way * half
            additions.append((mouth, way, _side_opening(mouth, way, rng)))
    floor = shapely.union_all(corridors)
    for mouth, way, addition in additions:
        # One that met any other floor would make a second way round.
        beyond = addition.buffer(0.15, join_style="mitre") & rectangle(mouth, way, 0.02, 99, 99)
        if not floor.intersects(beyond):
            floor |= addition
    return Plan(floor, line)


def _side_opening(mouth: complex, way: complex, rng: random.Random) -> shapely.Geometry:
    """Return a door's recess, a room behind a doorway, an alcove or a short side corridor."""
    kind, door = rng.random(), rng.uniform(0.4, 0.55)
    if kind < 0.5:
        return rectangle(mouth, way, -0.01, rng.uniform(0.1, 0.4), door)
    if kind < 0.8:
        half = rng.uniform(1, 2.2)
        middle = mouth + 1j * way * rng.uniform(door - half, half - door)
        return rectangle(mouth, way, -0.01, 0.3, door) | rectangle(
            middle, way, 0.2, rng.uniform(2, 4), half
        )
    return rectangle(mouth, way, -0.01, rng.uniform(0.5, 3), rng.uniform(0.6, 1.6))


def rectangle(
    origin: complex, ahead: complex, near: float, far: float, half: float
) -> shapely.Polygon:
    """Return the rectangle from `near` to `far` along the unit `ahead`, `half` to either side."""
    corners = np.array([near, far, far, near]) + 1j * half * np.array([-1, -1, 1, 1])
    return shapely.Polygon(as_points(origin + ahead * corners).round(6))


def lane(rng: random.Random) -> Plan:
    """Return a winding lane in one of the smooth styles, whose width swells and shrinks."""
    style, width, line = STYLES[rng.choice(STYLES_FOR["hall"])], rng.uniform(1.3, 2.2), None
    style = style._replace(size=(0.7 * style.size[0], 0.7 * style.size[1]))
    while line is None:
        corners = random_corners(style, rng) * width
        radii = width * np.exp([rng.uniform(*np.log(style.radii)) for _ in corners])
        line = with_arcs(corners, radii, TIGHTEST_RADIUS)
    points = resample(line, 0.3, closed=True)
    knots = np.arange(0, len(points), rng.randint(10, 30))
    shares = [0.8 * 2 ** rng.random() ** 2 for _ in knots]  # lanes are 1.8 widths apart
    widths = width * np.interp(np.arange(len(points)), knots, shares, period=len(points))
    floor = road_polygon(points, widths, closed=True).simplify(0.04)
    return Plan(floor, line, crack_depth=2.0)
