"""Checks of where a car fits on a track, and where it does not."""

import numpy as np
import shapely

from cornracer.model.car import Car
from cornracer.track.line import Array, as_path
from cornracer.track.model import Track
from cornracer.track.road import polygons_of

MIN_GAP = 1.15  # car widths that a gap needs


def clear_start_gates(track: Track, car: Car) -> list[int]:
    """Return the indices of the legs that a car can start on; 0, the start line, is always one.

    A leg is the road up to a gate from the gate before. It needs two car lengths of clear road.
    """
    points = np.r_[0, track.gates.points[:-1]]
    places, headings = track.centre[points], track.headings[points]
    ahead = places + 2 * car.length * np.column_stack([np.cos(headings), np.sin(headings)])
    launch_areas = shapely.buffer(
        shapely.linestrings(np.stack([places, ahead], axis=1)), car.radius, quad_segs=2
    )
    shapely.prepare(track.road)
    return sorted({0, *np.flatnonzero(shapely.contains(track.road, launch_areas)).tolist()})


def tight_spots(track: Track, car: Car) -> Array:
    """Return the places, (n, 2) in m, where the road is blocked or too narrow for the car.

    The start is among them if the car does not fit there.
    """
    margin = MIN_GAP * car.width / 2
    free = track.tarmac.buffer(-margin).difference(_bales(track, margin))
    path = as_path(track.centre, track.closed)
    spots = [] if fits_at_start(track, car) else [path[0]]
    gates, firsts = track.gates, np.r_[0, track.gates.points[:-1]]
    lines = shapely.linestrings(gates.ends)
    shapely.prepare(free)
    for leg, (first, last) in enumerate(zip(firsts, gates.points, strict=True)):
        middle = shapely.LineString(path[first : last + 1])
        if free.contains(middle):
            continue
        before = (
            lines[leg - 1] if leg or track.closed else shapely.Point(path[0]).buffer(car.length)
        )
        reach = max(lines[leg].length, before.length, 2 * track.width_m)
        nearby = np.array(polygons_of(free.intersection(middle.buffer(reach))), object)
        passable = shapely.intersects(nearby, before) & shapely.intersects(nearby, lines[leg])
        if not passable.any():
            blocked = max(shapely.get_parts(middle.difference(free)), key=lambda part: part.length)
            spot = np.array(blocked.interpolate(0.5, normalized=True).coords[0])
            if not spots or np.hypot(*(spot - spots[-1])) > track.width_m:
                spots.append(spot)
    return np.array(spots).reshape(-1, 2)


def _bales(track: Track, margin: float) -> shapely.Geometry:
    """Return the ground that the bales cover, each grown by `margin` metres."""
    return shapely.union_all(
        shapely.buffer(shapely.points(track.bales), track.bale_radius + margin)
    )


def fits_at_start(track: Track, car: Car) -> bool:
    """Return whether the car's body, standing at the start, is clear of walls and bales."""
    x, y, heading = track.start
    ends = np.outer((-0.5, 0.5), (np.cos(heading), np.sin(heading))) * car.length + np.array([x, y])
    body = shapely.LineString(ends).buffer(car.width / 2, cap_style="flat")
    return bool(track.tarmac.contains(body) and not _bales(track, 0).intersects(body))
