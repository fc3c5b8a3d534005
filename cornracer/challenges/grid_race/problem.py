"""A grid race problem: a start, a finish line and walls on squared paper."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.challenges.grid_race.rules import (
    FINISH_REACH,
    Pair,
    Pairs,
    Segment,
    squared_distance,
    touches,
)
from cornracer.challenges.wall_union import union_of_walls

MAX_COORDINATE = 1_000_000
MAX_SIDE = 2000  # squares
MAX_WALLS = 5000
SHEET_MARGIN = 10  # squares from the drawing to the sheet's edge


@dataclass(frozen=True)
class Problem:
    """A start, a finish line and walls, all in whole squares."""

    name: str
    start: Pair
    finish: Segment
    walls: tuple[Segment, ...]

    def check(self) -> None:
        """Raise `CornRacerError` if the problem exceeds a limit or starts on a wall."""
        if len(self.walls) > MAX_WALLS:
            raise CornRacerError(f"It has {len(self.walls):,} walls; the limit is {MAX_WALLS:,}.")
        if max(abs(n) for point in self._points for n in point) > MAX_COORDINATE:
            raise CornRacerError(f"Coordinates must be within ±{MAX_COORDINATE:,}.")
        if (side := max(self.size)) > MAX_SIDE:
            raise CornRacerError(f"It is {side:,} squares across; the limit is {MAX_SIDE:,}.")
        if self.crashes(self.start, self.start):
            raise CornRacerError(f"The start {self.start} is on a wall.")

    @property
    def size(self) -> list[int]:
        """The width and the height, in squares."""
        return [max(values) - min(values) for values in zip(*self._points, strict=True)]

    def doubled(self) -> "Problem":
        """Return the same problem with every coordinate doubled."""

        def twice(segment: Segment) -> Segment:
            (ax, ay), (bx, by) = segment
            return (2 * ax, 2 * ay), (2 * bx, 2 * by)

        start = (2 * self.start[0], 2 * self.start[1])
        return Problem(f"{self.name} ×2", start, twice(self.finish), tuple(map(twice, self.walls)))

    @cached_property
    def barriers(self) -> np.ndarray:
        """The walls, shape (n, 2, 2), with the sheet's edge if they do not enclose the start."""
        walls = np.array(self.walls, np.int64).reshape(-1, 2, 2)
        if _enclosure_around(self.start, walls) is not None:
            return walls
        left, bottom = np.min(self._points, axis=0) - SHEET_MARGIN
        right, top = np.max(self._points, axis=0) + SHEET_MARGIN
        corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
        return np.concatenate([walls, np.stack([corners, np.roll(corners, 1, axis=0)], axis=1)])

    @cached_property
    def enclosure(self) -> shapely.Polygon:
        """The enclosed area that the car starts in."""
        return _enclosure_around(self.start, self.barriers)

    def crashes(self, origin: Pair, target: Pair) -> bool:
        """Return whether the straight move from `origin` to `target` touches a wall."""
        return bool(touches(origin, target, *self.barriers.transpose(1, 2, 0)).any())

    def impact(self, origin: Pair, target: Pair) -> tuple[float, float]:
        """Return the point where a move that crashes first meets a wall."""
        hit = touches(origin, target, *self.barriers.transpose(1, 2, 0))
        move = shapely.LineString([origin, target])
        meetings = shapely.shortest_line(move, shapely.linestrings(self.barriers[hit]))
        x, y = min(shapely.get_coordinates(meetings).tolist(), key=partial(math.dist, origin))
        return x, y

    def at_finish(self, position: Pairs) -> Any:
        """Return whether a position, or each of an array of them, is near enough to finish."""
        return squared_distance(position, *self.finish) <= FINISH_REACH**2

    def wall_distance(self, position: Pair) -> float:
        """Return the distance in squares to the nearest wall."""
        return float(np.sqrt(squared_distance(position, *self.barriers.transpose(1, 2, 0)).min()))

    @property
    def _points(self) -> list[Pair]:
        return [self.start, *self.finish, *(end for wall in self.walls for end in wall)]


def _enclosure_around(position: Pair, walls: np.ndarray) -> shapely.Polygon | None:
    lines = shapely.linestrings(walls[(walls[:, 0] != walls[:, 1]).any(axis=1)])
    enclosures = shapely.get_parts(shapely.polygonize([union_of_walls(lines)]))
    return next(iter(enclosures[shapely.intersects_xy(enclosures, *position)]), None)
