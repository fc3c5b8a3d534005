"""A route query, and the planner that turns it into a graph and searches that."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import shapely

from cornracer.base.errors import CornRacerError
from cornracer.challenges.route.bzflag import rectangle
from cornracer.challenges.route.grid import Grid, grid_of
from cornracer.challenges.route.maps import Map, Point
from cornracer.challenges.route.methods import MethodName
from cornracer.challenges.route.penalties import NO_PENALTIES, Penalties
from cornracer.challenges.route.search import Search
from cornracer.track.line import Array, distances_along

Pose = tuple[float, float, float]  # x, y and heading in rad

_SNAP_CELLS = 3  # how far an end may move to reach an open cell
_RIVAL_SHARE = 1 / 25  # of a world's side; a car to scale would be too small to see


@dataclass(frozen=True)
class RouteQuery:
    """What a route is wanted for: a map, a start and a goal in metres, and the rules of moving."""

    area: Map
    start: Point
    goal: Point
    cell_m: float
    penalties: Penalties = NO_PENALTIES
    cut_corners: bool = False
    rival: Pose | None = None

    @classmethod
    def on_map(
        cls,
        area: Map,
        start: Point | None = None,
        goal: Point | None = None,
        cell_m: float | None = None,
    ) -> "RouteQuery":
        """Return a query on a map, which supplies defaults for whatever is left out."""
        start, goal = area.start if start is None else start, area.goal if goal is None else goal
        return cls(area, start, goal, area.cell_m if cell_m is None else cell_m)

    def with_map(self, area: Map) -> "RouteQuery":
        """Return a query on another map, with the same rules of moving."""
        return replace(self.on_map(area), penalties=self.penalties, cut_corners=self.cut_corners)

    @property
    def rival_size(self) -> tuple[float, float]:
        """The length and the width of the parked rival, in metres."""
        car = self.area.car
        length = car.length if self.area.track else self.area.width_m * _RIVAL_SHARE
        return length, length * car.width / car.length

    def area_with_rival(self) -> Map:
        """Return the map with the parked rival, if there is one, as an obstacle."""
        if self.rival is None:
            return self.area
        (x, y, heading), (length, width) = self.rival, self.rival_size
        return self.area.with_obstacle(rectangle(x, y, length / 2, width / 2, heading))


class Route(NamedTuple):
    """A search's result. If no route exists, only `popped` is set."""

    popped: int
    cost: float | None = None
    length_m: float | None = None
    points: Array | None = None  # (n, 2) the centres of its cells


class Planner:
    """The grid and the graph of one query, which any number of searches can share."""

    def __init__(self, query: RouteQuery) -> None:
        self.query, area = query, query.area_with_rival()
        for role, point in (("start", query.start), ("goal", query.goal)):
            _check_place(query.area, area, point, role)
        self.grid = grid_of(area, query.cell_m)
        self._start = _node_at(area, self.grid, query.start, "start")
        self._goal = _node_at(area, self.grid, query.goal, "goal")
        self._graph = self.grid.graph(query.penalties, query.cut_corners)
        self._estimates = self.grid.estimates(self._goal, query.penalties)

    def search(self, method: MethodName) -> Search:
        """Return a new search that has popped nothing yet."""
        return Search(self._graph, self._start, self._goal, method, self._estimates)

    def route(self, search: Search) -> Route:
        """Return the result of a finished search."""
        if not search.found:
            return Route(search.popped)
        points = self.grid.centres(search.path())
        return Route(search.popped, search.cost, float(distances_along(points)[-1]), points)

    def solve(self, method: MethodName) -> Route:
        """Run a search to its end, and return its result."""
        return self.route(self.search(method).finish())


def _check_place(area: Map, with_rival: Map, point: Point, role: str) -> None:
    (x, y), (left, bottom, right, top) = point, area.bounds
    place = f"The {role} ({x:g}, {y:g})"
    if not (left <= x <= right and bottom <= y <= top):
        raise CornRacerError(
            f"{place} is off the map, where x is {left:g} to {right:g} and y is {bottom:g} to "
            f"{top:g}."
        )
    if not shapely.intersects_xy(area.free, x, y):
        raise CornRacerError(f"{place} is {'off the road' if area.track else 'in an obstacle'}.")
    if not shapely.intersects_xy(with_rival.free, x, y):
        raise CornRacerError(f"The rival is parked on the {role}.")


def _node_at(area: Map, grid: Grid, point: Point, role: str) -> int:
    """Return the point's node or, if a wall clips its cell, the nearest node that it can see."""
    for node in grid.nodes_around(point, _SNAP_CELLS).tolist():
        centre = grid.centres([node])[0]
        if math.dist(centre, point) == 0 or area.free.covers(shapely.LineString([point, centre])):
            return node
    raise CornRacerError(f"No open cell is near the {role}. Use cells under {grid.cell_m:g} m.")
