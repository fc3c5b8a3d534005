"""The `Map` that a route is found on, from a track, a BZFlag world or a robot's map."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming
from cornracer.challenges.route.bzflag import read_world
from cornracer.challenges.wall_union import union_of_walls
from cornracer.model.car import F1TENTH, ROAD, Car
from cornracer.track.line import Array, wall_segments
from cornracer.track.model import Track
from cornracer.track.readers import READER_OF
from cornracer.track.readers.reading import ReadOptions
from cornracer.track.road import polygons_of

Point = tuple[float, float]

SHIPPED_MAZE = Path(__file__).with_name("corn-maze.bzw")
WORLD_CELLS = 200  # along a world's side, by default
ROAD_CELLS = 8  # across a road, by default
_MAX_DEFAULT_CELLS = 4000  # along a track's longer side


@dataclass(frozen=True, eq=False)
class Map:
    """The free space that a route may use, in metres with y up."""

    name: str
    free: shapely.Geometry  # all that is not an obstacle
    bounds: tuple[float, float, float, float]  # left, bottom, right, top
    cell_m: float  # the default side of a grid cell
    start: Point  # the default start and goal
    goal: Point
    car: Car = ROAD
    bases: tuple[tuple[int, shapely.Polygon], ...] = ()  # each with its team's number
    track: Track | None = None
    world_file: Path | None = None

    @property
    def width_m(self) -> float:
        """The map's extent along x, in metres."""
        return self.bounds[2] - self.bounds[0]

    @property
    def road_width(self) -> float:
        """The width in metres of the map's track or, without one, of its car's usual road."""
        return self.track.width_m if self.track else self.car.road_width

    @cached_property
    def walls(self) -> Array:
        """The edges of the free space, shape (n, 2, 2), each with the free space on its left."""
        return np.concatenate([np.zeros((0, 2, 2)), *map(wall_segments, polygons_of(self.free))])

    def with_obstacle(self, obstacle: shapely.Geometry) -> "Map":
        """Return the same map with one more obstacle."""
        return replace(self, free=self.free.difference(obstacle))


def map_of_track(track: Track) -> Map:
    """Return a map whose free space is the track's road."""
    left, bottom, right, top = bounds = track.road.bounds
    cell = max(track.width_m / ROAD_CELLS, max(right - left, top - bottom) / _MAX_DEFAULT_CELLS)
    start, goal = track.centre[[0, len(track.centre) // 2 if track.closed else -1]].tolist()
    cell = float(f"{cell:.2g}")
    ends = tuple(start), tuple(goal)
    return Map(track.name, track.road, bounds, cell, *ends, track.car, track=track)


def map_of_world(path: Path, size_m: float | None = None) -> Map:
    """Return the map of a .bzw file. `size_m` overrides the side of its square world."""
    world = read_world(path, size_m)
    half = world.size_m / 2
    bounds = (-half, -half, half, half)
    with errors_naming(path):
        free = shapely.box(*bounds).difference(union_of_walls(world.obstacles))
    ends = _default_ends(free, [base for _, base in world.bases], bounds)
    cell = world.size_m / WORLD_CELLS
    return Map(path.stem, free, bounds, cell, *ends, bases=tuple(world.bases), world_file=path)


def _default_ends(
    free: shapely.Geometry, bases: list[shapely.Polygon], bounds: tuple[float, ...]
) -> tuple[Point, Point]:
    """Return a default start and goal: the first two bases, or points near opposite corners."""
    centres = shapely.get_coordinates(shapely.centroid(bases))
    low, high = np.reshape(bounds, (2, 2))
    lattice = low + np.mgrid[1:32, 1:32].reshape(2, -1).T * (high - low) / 32
    centres, lattice = (xy[shapely.contains_xy(free, *xy.T)] for xy in (centres, lattice))
    places = np.concatenate([centres, lattice[:1], lattice[-1:], np.zeros((2, 2))])
    start, goal = places[:2].tolist()
    return tuple(start), tuple(goal)


def open_map(
    name: str | Path, track_of: Callable[[str], Track], world_size_m: float | None = None
) -> Map:
    """Return `corn-maze`, a BZFlag world, or the map of the track that `track_of` loads."""
    path = SHIPPED_MAZE if str(name) == SHIPPED_MAZE.stem else Path(name)
    if path.suffix.lower() == ".bzw":
        return map_of_world(path, world_size_m)
    if world_size_m is not None:
        raise CornRacerError(f"{name}: Only a BZFlag world (.bzw) has a world size.")
    try:
        return map_of_track(track_of(str(name)))
    except CornRacerError:
        if READER_OF.get(path.suffix.lower()) != "ros_map":
            raise
    return _map_of_ros_file(path)


def _map_of_ros_file(path: Path) -> Map:
    """Return the free space of a ROS map that holds no race track, such as an office floor."""
    from cornracer.track.readers.ros_map import free_space

    with errors_naming(path):
        free = free_space(path, ReadOptions())[0]
    left, bottom, right, top = free.bounds
    cell = float(f"{max(right - left, top - bottom) / WORLD_CELLS:.2g}")
    ends = _default_ends(free.buffer(-2 * cell), [], free.bounds)
    return Map(path.stem, free, free.bounds, cell, *ends, F1TENTH)
