"""Packs a road polygon into the per-cell wall lists that the step reads."""

import math

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.base.errors import CornRacerError
from cornracer.base.simd import WIDTH
from cornracer.sim.state import CELL, Floats, Walls
from cornracer.sim.visibility import Cells, Indices, Mesh, Points, Scratch, find_visible_walls
from cornracer.track.line import wall_segments

MAX_GRID_CELLS = 4_000_000
MAX_LISTED_WALLS = 16_000_000


def rounding_slack(road: shapely.Polygon) -> float:
    """Return the metres that safely cover float32 rounding anywhere on this road."""
    return 4 * float(np.spacing(np.float32(max(map(abs, road.bounds)))))


def pack_walls(
    road: shapely.Polygon, cell_m: float, ray_range: float, reach: float, laser_offset: float
) -> Walls:
    """Return the walls of each grid cell, for cells `cell_m` wide and rays `ray_range` m long.

    `reach` is how far from where it decided a car can touch a wall, in m.
    """
    left, bottom, right, top = road.bounds
    cell_m = max(cell_m, math.sqrt((right - left) * (top - bottom) / MAX_GRID_CELLS))
    shape = (int((top - bottom) / cell_m) + 1, int((right - left) / cell_m) + 1)
    slack = rounding_slack(road)
    segments = wall_segments(road)
    triangles = shapely.orient_polygons(
        shapely.get_parts(shapely.constrained_delaunay_triangles(road))
    )
    places, firsts, overlapped = _cells_on_road(triangles, (left, bottom), cell_m, shape, slack)
    centres = (places + 0.5) * cell_m + (left, bottom)
    cells = Cells(centres, cell_m / math.sqrt(2) + slack, firsts, overlapped)
    cell, wall = _visible_pairs(_mesh(triangles, segments), cells, len(segments), ray_range, slack)

    is_near = _distances(centres[cell], segments[wall]) <= cells.radius + reach
    chains, chain_cell = _chains(cell, segments[wall])
    near = segments[wall[is_near]].reshape(-1, 4).T
    table = np.zeros(len(places) + 1, CELL)
    every = np.arange(len(places) + 1)
    for name, owners in (("chain", chain_cell), ("near", cell[is_near])):
        bounds = WIDTH + np.searchsorted(owners, every)
        table[name][1:], table[name + "_end"][1:] = bounds[:-1], bounds[1:]
    grid = np.zeros(shape, np.int32)
    grid[places[:, 1], places[:, 0]] = every[1:]
    return Walls(
        left, bottom, 1 / cell_m, float(laser_offset), grid, table, padded(chains), padded(near)
    )


def padded(table: NDArray[np.floating]) -> Floats:
    """Return the table with its end columns repeated, so that a vector can be read anywhere."""
    return np.ascontiguousarray(np.pad(table, ((0, 0), (WIDTH, WIDTH)), "edge"), np.float32)


def _cells_on_road(
    triangles: NDArray[np.object_],
    corner: tuple[float, float],
    cell_m: float,
    shape: tuple[int, int],
    slack: float,
) -> tuple[Indices, Indices, Indices]:
    """Return each cell's (column, row) and its triangles, by quartering the squares that touch."""
    tree, places = shapely.STRtree(triangles), np.zeros((1, 2), np.int64)
    quarters = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
    for level in reversed(range(max(shape).bit_length())):
        places = (2 * places[:, None] + quarters).reshape(-1, 2)
        places = places[((places << level) < shape[::-1]).all(axis=1)]
        size = cell_m * 2**level
        low, high = places * size + corner - slack, (places + 1) * size + corner + slack
        square, triangle = tree.query(shapely.box(*low.T, *high.T), "intersects")
        touching, firsts = np.unique(square, return_index=True)
        places = places[touching]
    return places, np.append(firsts, len(square)), np.ascontiguousarray(triangle, np.int64)


def _mesh(triangles: NDArray[np.object_], segments: Points) -> Mesh:
    rings = shapely.get_coordinates(triangles).reshape(-1, 4, 2)
    edges = np.concatenate([rings[:, :3], rings[:, 1:]], axis=2).reshape(-1, 4).tolist()
    across: dict[tuple[float, ...], int] = {
        (x2, y2, x1, y1): edge for edge, (x1, y1, x2, y2) in enumerate(edges)
    }
    for wall, ends in enumerate(segments.reshape(-1, 4).tolist()):
        across[tuple(ends)] = -1 - wall
    beyond = np.array([across[tuple(edge)] for edge in edges], np.int64)
    return Mesh(np.ascontiguousarray(rings[:, :3]).reshape(-1, 2), beyond)


def _visible_pairs(
    mesh: Mesh, cells: Cells, walls: int, ray_range: float, slack: float
) -> tuple[Indices, Indices]:
    """Return every pair of a cell and a wall in sight of it, sorted by both."""
    counts = np.zeros(len(cells.centres), np.int64)
    seen = np.empty(MAX_LISTED_WALLS, np.int64)  # untouched pages cost no memory
    scratch = Scratch(
        np.empty((1_000_000, 2)),
        np.empty((len(mesh.beyond) + 2, 3), np.int64),
        np.full(len(mesh.beyond) // 3, -1, np.int64),
        np.full(walls, -1, np.int64),
    )
    if not find_visible_walls(mesh, cells, float(ray_range), slack, scratch, seen, counts):
        raise CornRacerError("The track has too many walls in sight of each other to simulate.")
    cell = np.repeat(np.arange(len(counts)), counts)
    return np.divmod(np.sort(cell * walls + seen[: len(cell)]), walls)


def _distances(points: Points, segments: Points) -> Points:
    span, offset = segments[:, 1] - segments[:, 0], points - segments[:, 0]
    share = np.clip((offset * span).sum(axis=1) / (span * span).sum(axis=1), 0, 1)
    return np.hypot(*(offset - share[:, None] * span).T)


def _chains(cell: Indices, segments: Points) -> tuple[Points, Indices]:
    """Join neighbouring walls. Return rows of x, y and joined, and each vertex's cell."""
    follows = (cell[1:] == cell[:-1]) & (segments[1:, 0] == segments[:-1, 1]).all(axis=1)
    heads = np.flatnonzero(np.r_[True, ~follows])
    ends = np.c_[segments[:, 1], np.ones(len(cell))]
    starts = np.c_[segments[heads, 0], np.zeros(len(heads))]
    return np.insert(ends, heads, starts, axis=0).T, np.insert(cell, heads, cell[heads])
