"""Route finding in one call."""

from dataclasses import replace
from pathlib import Path

from cornracer.challenges.route.maps import Map, Point, map_of_track, open_map
from cornracer.challenges.route.methods import MethodName
from cornracer.challenges.route.penalties import NO_PENALTIES, Penalties
from cornracer.challenges.route.planner import Planner, Pose, Route, RouteQuery
from cornracer.store.home import Home
from cornracer.track.model import Track
from cornracer.track.readers import read_track


def load_map(
    source: Map | Track | str | Path, world_size_m: float | None = None, home: Home | None = None
) -> Map:
    """Return the map of a track, a track's name or file, a BZFlag world or `corn-maze`."""
    if isinstance(source, Map):
        return source
    if isinstance(source, Track):
        return map_of_track(source)
    return open_map(
        source, lambda name: read_track((home or Home()).tracks.find(name)), world_size_m
    )


def find_route(
    source: Map | Track | str | Path,
    start: Point | None = None,
    goal: Point | None = None,
    search: MethodName = "astar",
    *,
    cell_m: float | None = None,
    penalties: Penalties = NO_PENALTIES,
    cut_corners: bool = False,
    rival: Pose | None = None,
) -> Route:
    """Run a search to its end, and return the route.

    Points are (x, y) in metres. docs/search.md describes every argument.
    """
    query = RouteQuery.on_map(load_map(source), start, goal, cell_m)
    query = replace(query, penalties=penalties, cut_corners=cut_corners, rival=rival)
    return Planner(query).solve(search)
