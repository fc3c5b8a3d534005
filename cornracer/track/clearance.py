"""Where a car fits on a track, and where it does not."""

import numpy as np
import shapely

from cornracer.cars import Car
from cornracer.track.model import Track


def clear_start_gates(track: Track, car: Car) -> list[int]:
    """The start line's gate, and those whose leg begins with room for a car to set off."""
    points = np.r_[0, track.gates.points[:-1]]
    places, headings = track.centre[points], track.headings[points]
    ahead = places + 2 * car.length * np.column_stack([np.cos(headings), np.sin(headings)])
    runways = shapely.buffer(shapely.linestrings(np.stack([places, ahead], axis=1)), car.radius, 2)
    shapely.prepare(track.road)
    return sorted({0, *np.flatnonzero(shapely.contains(track.road, runways)).tolist()})
