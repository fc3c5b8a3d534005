"""What the readers of centre lines share: pieces joined, and a car and a width chosen."""

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.model.car import F1TENTH, ROAD
from cornracer.track.line import Array, as_path, distances_along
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
FORK = 0.01  # of the gap that may be bridged; pieces whose ends are this close start together
LONGEST_MODEL_M = 700.0  # the longest real circuits, at 1/10


def check_count(points: int) -> None:
    """Refuse a file that has too many points."""
    if points > MAX_POINTS:
        raise CornRacerError(f"It has over {points:,} points; the limit is {MAX_POINTS:,}.")


def check_pieces(pieces: int) -> None:
    """Refuse a file that has too many separate lines."""
    if pieces > MAX_PIECES:
        raise CornRacerError(f"It has {pieces:,} separate lines; the limit is {MAX_PIECES:,}.")


def from_metres(
    points: Array,
    name: str,
    options: ReadOptions,
    sides: Array | None = None,
    surveyed: bool = False,
) -> Reading:
    """Return the track along the centre line `points` (n, 2), in metres.

    `sides` (n, 2) are the metres to the right and left wall. A `surveyed` line follows a real road,
    so it is smoothed less, and a road of unknown width narrows to keep its stretches apart.
    """
    check_values(points, np.ones(1))
    if len(points) > 1 and np.ptp(points, axis=0).max() < 0.2 and np.abs(points).max() <= 180:
        raise CornRacerError(
            "The points all lie within 0.2 m. If they are degrees, name the columns lat and lon."
        )
    car, has_width = options.car, sides is not None or options.width is not None
    if car is None and not has_width and _is_model_scale(points, surveyed):
        car = F1TENTH
    width, smoothing = options.width, SURVEY_SMOOTHING if surveyed else None
    if surveyed and not has_width:
        usual = (car or ROAD).road_width
        check_size(distances_along(points)[-1], usual)
        width = round(separate_width(points, usual / 2, usual), 1)
    track = track_from_line(points, name, width=width, sides=sides, car=car, smoothing=smoothing)
    note = f"The file gives no width, so the road is {track.width_m:g} m wide."
    return Reading(track, Original(lines=(points,)), () if has_width else (note,), sides is None)


def _is_model_scale(points: Array, surveyed: bool) -> bool:
    """Return whether the line is so small that a full-size road would swamp it."""
    length, width = distances_along(points)[-1], ROAD.road_width
    if len(points) < 3 or not 0 < length < LONGEST_MODEL_M:
        return False
    if np.ptp(points, axis=0).max() < 3 * width:
        return True
    paved = shapely.LineString(points).simplify(0.1, preserve_topology=False).buffer(width / 2)
    return not surveyed and paved.area < 0.93 * length * width


def separate_width(line: Array, least: float, most: float) -> float:
    """Return the greatest width, `least` to `most`, at which neighbouring stretches stay apart."""
    loop = close_loop(line, most)
    shape = shapely.LineString(line if loop is None else as_path(loop, closed=True))
    shape = shape.simplify(least / 10, preserve_topology=False)
    thin, width = shape.buffer(least / 2, quad_segs=2), most
    while width > least:
        wide = shape.buffer(0.6 * width, quad_segs=2)
        if len(wide.interiors) == len(thin.interiors) and wide.length > 0.95 * thin.length:
            return width
        width *= 0.875
    return least


def joined(pieces: list[Array], gap: float) -> list[Array]:
    """Return lines made by chaining pieces (n, 2) whose ends lie within `gap`, longest first."""
    check_pieces(len(pieces))
    ends = np.array([piece[[0, -1]] for piece in pieces])
    lines = []
    for first in np.argsort([-distances_along(piece)[-1] for piece in pieces], kind="stable"):
        if np.isfinite(ends[first]).all():
            ends[first] = np.inf  # used
            lines.append(_chain(first, pieces, ends, gap))
    return sorted(lines, key=lambda line: -distances_along(line)[-1])


def _chain(first: int, pieces: list[Array], ends: Array, gap: float) -> Array:
    """Return the line through piece `first`, grown at whichever end has the nearest piece.

    At a fork it goes straight on. A loop begins where its earliest piece does.
    """
    chain = [(first, pieces[first])]
    while True:
        tips = np.array([chain[-1][1][-1], chain[0][1][0]])
        apart = np.linalg.norm(ends - tips[:, None, None], axis=3)
        closing = np.hypot(*(tips[0] - tips[1]))
        if apart.min() > gap or closing <= apart.min():
            break
        forks = np.argwhere(apart <= min(apart.min() + FORK * gap, gap))[:8].tolist()
        outward = _outward(chain[-1][1]), _outward(chain[0][1][::-1])
        tip, piece, end = min(
            forks, key=lambda at: outward[at[0]] @ _outward(pieces[at[1]][:: 1 if at[2] else -1])
        )
        ends[piece] = np.inf
        chain.insert(
            0 if tip else len(chain), (int(piece), pieces[piece][:: 1 if tip == end else -1])
        )
    earliest = chain.index(min(chain, key=lambda link: link[0])) if closing <= gap else 0
    return np.concatenate([points for _, points in chain[earliest:] + chain[:earliest]])


def _outward(piece: Array) -> Array:
    """Return the unit vector in which a piece is heading at its last point."""
    step = piece[-1] - piece[max(len(piece) - 2, 0)]
    return step / (np.hypot(*step) or 1.0)
