"""A line that doubles back along itself, as a hand does on pressing or letting go."""

import numpy as np
import shapely

from cornracer.track.line import Array, enclosed_faces, resample, tangents

LANES_APART = 1.1  # road widths between the middles of two lanes that have a wall between


def without_hooks(line: Array, width: float) -> Array:
    """An even sprint, less any end that doubles back on its own road.

    A car would start facing a dead end, or have to pass the finish line and turn round.
    """
    for _ in ("finish", "start"):
        while (first := _hook(line, width)) is not None:
            line = np.concatenate([line[:first], half_way_back(line[first:])])
        line = line[::-1]
    return line


def _hook(line: Array, width: float) -> int | None:
    """The point from which the line goes out and comes back beside itself to its end, if any."""
    ahead = tangents(line[:, :2], closed=False)
    beside = np.hypot(*(line[:, :2] - line[-1, :2]).T) < LANES_APART * width
    opposed = np.flatnonzero(beside & (ahead @ ahead[-1] < 0))
    if not len(opposed) or len(line) < 4 or encloses_ground(line[opposed[-1] :], width):
        return None
    return int(opposed[-1])


def half_way_back(there_and_back: Array) -> Array:
    """The far end is only roughly in the middle, so it is approached in steps."""
    return there_and_back[: 3 * len(there_and_back) // 4]


def encloses_ground(loop: Array, width: float) -> bool:
    """A line that comes back along itself does not."""
    ring = shapely.LinearRing(resample(loop[:, :2], width / 2, closed=True))
    ground = shapely.buffer(enclosed_faces(ring), -LANES_APART / 2 * width, quad_segs=2)
    return not shapely.is_empty(ground).all()
