"""A sprint track made from a route."""

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.challenges.route.maps import Map
from cornracer.challenges.route.planner import Route
from cornracer.track.line import Array, resample, smooth
from cornracer.track.model import Track
from cornracer.track.stroke import MIN_LENGTH_WIDTHS, track_from_line

_NARROWEST = 5.0  # car widths; a tighter gap is widened, so that the track can be driven
_SHORTEST = MIN_LENGTH_WIDTHS + 1  # road widths, since smoothing shortens a route
_NUDGES = 30
_NUDGE = 1 / 24  # road widths


def sprint_along(area: Map, route: Route, name: str | None = None) -> Track:
    """Return a sprint along the route, eased away from walls and as wide as there is room."""
    if route.points is None or route.length_m is None:
        raise CornRacerError("There is no route to make a track from.")
    widest = min(area.road_width, route.length_m / _SHORTEST)
    narrowest = min(_NARROWEST * area.car.width, area.road_width)
    if widest < narrowest:
        raise CornRacerError(
            f"A track needs a route of at least {_SHORTEST * narrowest:.3g} m. Move the goal."
        )
    walls = shapely.STRtree(shapely.linestrings(area.walls))
    line = route.points
    for _ in range(_NUDGES):
        line = smooth(resample(line, widest / 4, closed=False), 0.5, closed=False)
        away, room = _from_walls(line, walls)
        line = line + away * np.clip(widest / 2 - room, 0, _NUDGE * widest)[:, None]
    halves = np.clip(_from_walls(line, walls)[1], narrowest / 2, widest / 2)
    sides = smooth(np.column_stack([halves, halves]), 2.0, closed=False)
    return track_from_line(
        line, name or f"{area.name} route", sides=sides, car=area.car, closed=False, smoothing=0.3
    )


def _from_walls(points: Array, walls: shapely.STRtree) -> tuple[Array, Array]:
    """Return the unit vector (n, 2) and the metres (n,) from the nearest wall to each point."""
    places = shapely.points(points)
    links = shapely.shortest_line(walls.geometries[walls.nearest(places)], places)
    offsets = points - shapely.get_coordinates(links)[::2]
    room = np.hypot(*offsets.T)
    return offsets / np.maximum(room, 1e-9)[:, None], room
