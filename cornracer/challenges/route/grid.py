"""An occupancy grid, and the graph of moves between its open cells."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.base.errors import CornRacerError
from cornracer.challenges.route.graph import NO_EDGE, Graph
from cornracer.challenges.route.maps import Map, Point
from cornracer.challenges.route.penalties import NO_PENALTIES, Penalties
from cornracer.challenges.route.raster import open_cells
from cornracer.track.line import Array

Cells = NDArray[np.bool_]

MAX_CELLS = 50_000_000
MAX_OPEN_CELLS = 4_200_000
# Left, right, up, down, up-left, up-right, down-left, down-right.
MOVES = ((-1, 0), (1, 0), (0, 1), (0, -1), (-1, 1), (1, 1), (-1, -1), (1, -1))


class Grid:
    """An occupancy grid in which each open cell is a node. Row 0 is at the bottom."""

    def __init__(self, is_open: Cells, cell_m: float = 1.0, origin: Point = (0.0, 0.0)) -> None:
        """Number the open cells of `is_open`, (rows, columns). `origin` is the bottom left."""
        self.is_open, self.cell_m, self.origin = is_open, cell_m, np.array(origin)
        self.count = int(np.count_nonzero(is_open))
        _check_count(self.count, MAX_OPEN_CELLS, cell_m, "open cells")
        # A closed border lets every cell look at its neighbours.
        self._stride = is_open.shape[1] + 2
        self._flat_indices = np.flatnonzero(np.pad(is_open, 1))
        self._bordered = np.full((len(is_open) + 2, self._stride), NO_EDGE, np.int32)
        self._bordered.ravel()[self._flat_indices] = np.arange(self.count)

    @property
    def nodes(self) -> NDArray[np.int32]:
        """Each cell's node, or NO_EDGE for a blocked cell, shape (rows, columns)."""
        return self._bordered[1:-1, 1:-1]

    def centres(self, nodes: ArrayLike) -> Array:
        """Return the centres of the nodes' cells in metres, shape (n, 2)."""
        rows, columns = np.divmod(self._flat_indices[np.asarray(nodes)], self._stride)
        return self.origin + (np.column_stack([columns, rows]) - 0.5) * self.cell_m

    def nodes_around(self, point: Point, reach: int) -> NDArray[np.int32]:
        """Return the nodes within `reach` cells of a point, the nearest first."""
        place = (point - self.origin) / self.cell_m + 1e-9
        column, row = np.floor(place).astype(int)
        block = self.nodes[
            max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1
        ]
        nodes = block[block != NO_EDGE]
        offsets = self.centres(nodes) - (self.origin + place * self.cell_m)
        return nodes[np.argsort(np.hypot(*offsets.T), kind="stable")]

    def graph(self, penalties: Penalties = NO_PENALTIES, cut_corners: bool = False) -> Graph:
        """Return the graph of moves. Unless `cut_corners`, a diagonal needs both sides open."""
        ends = {move: self._shifted(self._bordered, move) for move in MOVES}
        if not cut_corners:
            for dx, dy in MOVES[4:]:
                ends[dx, dy][(ends[dx, 0] == NO_EDGE) | (ends[0, dy] == NO_EDGE)] = NO_EDGE
        factors = np.ravel(penalties.by_ring())
        prices = self.cell_m * np.concatenate([factors, math.sqrt(2) * factors])
        diagonal = np.array([len(factors) * all(move) for move in MOVES], np.uint8)
        kinds = np.tile(diagonal, (self.count, 1))
        if penalties != NO_PENALTIES:
            leaving = 3 * self.rings
            kinds += np.column_stack([leaving + self._shifted(self._ring_map, m) for m in MOVES])
        return Graph(np.column_stack(list(ends.values())), kinds, prices)

    def estimates(self, goal: int, penalties: Penalties = NO_PENALTIES) -> Array:
        """Return the heuristic, shape (nodes,): each node's cost to the goal over empty ground."""
        rows, columns = np.divmod(self._flat_indices.astype(np.int32), self._stride)
        up, across = np.abs(rows - rows[goal]), np.abs(columns - columns[goal])
        cells = np.maximum(up, across) + (math.sqrt(2) - 1) * np.minimum(up, across)
        return cells * (self.cell_m * np.min(penalties.by_ring()))

    @cached_property
    def rings(self) -> NDArray[np.uint8]:
        """Each node's nearness to an obstacle: 2 if it touches one, 1 in the next ring, else 0."""
        return self._shifted(self._ring_map, (0, 0))

    @cached_property
    def _ring_map(self) -> NDArray[np.uint8]:
        first = _dilated(np.pad(~self.is_open, 1))
        return first.astype(np.uint8) + _dilated(first)

    def _shifted(self, bordered: np.ndarray, move: tuple[int, int]) -> np.ndarray:
        """Return, for each node, the value of the cell one move away."""
        return bordered.take(self._flat_indices + (move[1] * self._stride + move[0]))


def grid_of(area: Map, cell_m: float) -> Grid:
    """Return the occupancy grid of a map, with cells `cell_m` metres wide."""
    low, high = np.reshape(area.bounds, (2, 2))
    widest = max(high - low)
    if not 0 < cell_m <= widest:
        raise CornRacerError(
            f"A cell must be more than 0 m wide and fit the map's {widest:g} m, not {cell_m:g} m."
        )
    _check_count(math.prod(side / cell_m for side in (high - low).tolist()), MAX_CELLS, cell_m)
    if area.track:  # whole multiples of the cell, with the outer wall inside the grid
        low, high = (np.floor(low / cell_m) - 1) * cell_m, high + 2 * cell_m
    columns, rows = np.floor((high - low) / cell_m + 1e-9).astype(int).tolist()
    return Grid(open_cells((area.walls - low) / cell_m, rows, columns), cell_m, tuple(low))


def _check_count(count: float, limit: int, cell_m: float, noun: str = "cells") -> None:
    if count > limit:
        raise CornRacerError(
            f"At {cell_m:g} m there are more than {limit:,} {noun}, the limit. Use larger cells."
        )


def _dilated(cells: Cells) -> Cells:
    """Return the cells together with all eight neighbours of each."""
    tall = cells.copy()
    tall[1:] |= cells[:-1]
    tall[:-1] |= cells[1:]
    wide = tall.copy()
    wide[:, 1:] |= tall[:, :-1]
    wide[:, :-1] |= tall[:, 1:]
    return wide
