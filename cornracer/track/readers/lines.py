"""What the readers of centre lines share: pieces joined, and a car and a width chosen."""

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.model.car import CARS, ROAD
from cornracer.track.line import Array, distances_along, traced
from cornracer.track.readers.reading import Original, Reading, ReadOptions
from cornracer.track.stroke import (
    MAX_POINTS,
    SURVEY_SMOOTHING,
    check_size,
    check_values,
    close_loop,
    track_from_line,
)

MAX_PIECES = 2_000
LONGEST_MODEL_M = 700.0  # the longest real circuits, at 1/10


def check_count(points: int) -> None:
    if points > MAX_POINTS:
        raise CornRacerError(f"It has over {points:,} points; the limit is {MAX_POINTS:,}.")


def from_metres(
    points: Array,
    name: str,
    options: ReadOptions,
    sides: Array | None = None,
    surveyed: bool = False,
) -> Reading:
    check_values(points, np.ones(1))
    if len(points) > 1 and np.ptp(points, axis=0).max() < 0.2 and np.abs(points).max() <= 180:
        raise CornRacerError(
            "The points all lie within 0.2 m. If they are degrees, name the columns lat and lon."
        )
    car, has_width = options.car, sides is not None or options.width is not None
    if car is None and not has_width and _is_model(points, surveyed):
        car = "f1tenth"
    width, smoothing = options.width, SURVEY_SMOOTHING if surveyed else None
    if surveyed and not has_width:
        usual = CARS[car or "road"].road_width
        check_size(distances_along(points)[-1], usual)
        width = round(separate_width(points, usual / 2, usual), 1)
    track = track_from_line(points, name, width=width, sides=sides, car=car, smoothing=smoothing)
    note = f"The file gives no width, so the road is {track.width_m:g} m wide."
    return Reading(track, Original(lines=(points,)), () if has_width else (note,), sides is None)


def _is_model(points: Array, surveyed: bool) -> bool:
    """Whether the line is so small that a full-size road would swamp it."""
    length, width = distances_along(points)[-1], ROAD.road_width
    if len(points) < 3 or not 0 < length < LONGEST_MODEL_M:
        return False
    if np.ptp(points, axis=0).max() < 3 * width:
        return True
    paved = shapely.LineString(points).simplify(0.1, preserve_topology=False).buffer(width / 2)
    return not surveyed and paved.area < 0.93 * length * width


def separate_width(line: Array, least: float, most: float) -> float:
    """The widest road between those limits whose neighbouring stretches keep a verge between."""
    loop = close_loop(line, most)
    shape = shapely.LineString(line if loop is None else traced(loop, closed=True))
    shape = shape.simplify(least / 10, preserve_topology=False)
    thin, width = shape.buffer(least / 2, quad_segs=2), most
    while width > least:
        wide = shape.buffer(0.6 * width, quad_segs=2)
        if len(wide.interiors) == len(thin.interiors) and wide.length > 0.95 * thin.length:
            return width
        width *= 0.875
    return least


def joined(pieces: list[Array], gap: float) -> list[Array]:
    """Pieces whose ends lie within `gap`, chained into lines, longest first."""
    if len(pieces) > MAX_PIECES:
        raise CornRacerError(f"It has {len(pieces):,} separate lines; the limit is {MAX_PIECES:,}.")
    ends = np.array([piece[[0, -1]] for piece in pieces])
    lines = []
    for first in np.argsort([-distances_along(piece)[-1] for piece in pieces], kind="stable"):
        if np.isfinite(ends[first]).all():
            ends[first] = np.inf  # used
            lines.append(_chain(first, pieces, ends, gap))
    return sorted(lines, key=lambda line: -distances_along(line)[-1])


def _chain(first: int, pieces: list[Array], ends: Array, gap: float) -> Array:
    """Grown at whichever end has the nearest piece. It begins where its earliest piece does."""
    chain = [(first, pieces[first])]
    while True:
        tips = np.array([chain[-1][1][-1], chain[0][1][0]])
        apart = np.linalg.norm(ends - tips[:, None, None], axis=3)
        tip, piece, end = np.unravel_index(apart.argmin(), apart.shape)
        closing = np.hypot(*(tips[0] - tips[1]))
        if apart.min() > gap or closing <= apart.min():
            break
        ends[piece] = np.inf
        chain.insert(
            0 if tip else len(chain), (int(piece), pieces[piece][:: 1 if tip == end else -1])
        )
    earliest = chain.index(min(chain, key=lambda link: link[0])) if closing <= gap else 0
    return np.concatenate([points for _, points in chain[earliest:] + chain[:earliest]])
