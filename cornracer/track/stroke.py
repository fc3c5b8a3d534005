"""The making of a `Track` from a centre line, whether drawn or measured."""

from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from cornracer.base.checks import checked
from cornracer.base.errors import CornRacerError
from cornracer.model.car import F1TENTH, ROAD
from cornracer.model.car_file import CarLike, optional_car
from cornracer.track.hooks import encloses_infield, outward_part, without_hooks
from cornracer.track.line import Array, distances_along, left_normals, resample, smooth, tangents
from cornracer.track.model import Track

MAX_POINTS = 1_000_000
MAX_LENGTH_WIDTHS = 30_000  # bounds the work, which grows with length over width
MAX_LENGTH_M = 250_000.0
MIN_WIDTH_M, MAX_WIDTH_M = 0.1, 500.0
MIN_LENGTH_WIDTHS = 3.0  # road widths
CLOSING_GAP = 2.5  # road widths between the end and the start that still make a loop
MAX_NEAR_MISS = 10.0  # road widths that an overshoot may run beside the road and not on it
MIN_GATES = 3  # of a loop; a car could shuttle between fewer
POINTS_PER_WIDTH = 6
HAND_SMOOTHING = 0.3  # road widths; irons out a hand's tremor
SURVEY_SMOOTHING = 0.1  # road widths; only rounds the joints of a measured line
SMALL_ROAD_M = 4.0  # a narrower road is taken to be at 1/10 scale

Smoothing = Annotated[float, msgspec.Meta(ge=0, le=10)]

_TOO_SHORT = "That is too short to drive. Make the line longer, or the road narrower."


def track_from_line(
    points: ArrayLike,
    name: str = "drawing",
    *,
    width: float | None = None,
    sides: ArrayLike | None = None,
    car: CarLike | None = None,
    closed: bool | None = None,
    smoothing: float | None = None,
) -> Track:
    """Return the track whose centre line is `points`, (n, 2) in metres, after smoothing.

    `sides` (n, 2) are the metres to the right and left wall; without them the road is `width`
    wide. `smoothing` is in road widths. Unless `closed` says, it is a loop if it ends near or past
    its start, and a start or finish where the line doubles back is moved to clear road.
    """
    name, closed = checked("name", name, str), checked("closed", closed, bool | None)
    smoothing = checked("smoothing", smoothing, Smoothing | None)
    car = optional_car(car)
    width = checked("width", width, float | None)
    line = _line_with_sides(points, sides, (car or ROAD).road_width if width is None else width)
    typical = float(np.median(line[:, 2] + line[:, 3]))
    check_size(distances_along(line)[-1], typical)
    if smoothing is None:
        smoothing = HAND_SMOOTHING if sides is None else SURVEY_SMOOTHING

    guessed = closed is None
    line, closed = _loop_or_sprint(line, typical, closed)
    line = _middle_of_road(line, typical, smoothing, closed)
    if guessed and not closed:
        line = without_hooks(line, typical)
    check_size(distances_along(line)[-1], typical)
    car = car or (F1TENTH if typical < SMALL_ROAD_M else ROAD)
    track = Track(name, line[:, :2].copy(), line[:, 2].copy(), closed, car)
    if guessed and closed and not track.gates.has_clean_finish:
        track = track.started_at(*track.centre[track.gates.points[0] % len(line)])
    _ = track.road, track.gates  # refuse an undrivable shape now, where its source is known
    if closed and len(track.gates.points) < MIN_GATES:
        raise CornRacerError("That loop is too tangled to count laps. Make it bigger or narrower.")
    return track


def _middle_of_road(line: Array, width: float, smoothing: float, closed: bool) -> Array:
    """Return smooth, evenly spaced rows of x, y, width, from rows of x, y, right, left."""
    spacing = width / POINTS_PER_WIDTH
    line = resample(line, spacing / 2, closed)
    line = smooth(line, 2 * smoothing * POINTS_PER_WIDTH, closed)
    right, left = line[:, 2:].T
    middle = line[:, :2] + left_normals(line[:, :2], closed) * ((left - right) / 2)[:, None]
    return resample(np.column_stack([middle, right + left]), spacing, closed).round(4)


def _loop_or_sprint(line: Array, width: float, closed: bool | None) -> tuple[Array, bool]:
    """Return the part of the line to keep, and whether it is a loop."""
    loop = None if closed is False else close_loop(line, width)
    if loop is None:
        return line, bool(closed)
    if closed or encloses_infield(loop, width):
        return loop, True
    return outward_part(resample(loop, width / 4, closed=True)), False


def close_loop(line: Array, width: float) -> Array | None:
    """Return the line without any overshoot if it makes a loop, else None.

    Rows begin with x and y, which like `width` are in metres.
    """
    along = distances_along(line)
    if along[-1] < MIN_LENGTH_WIDTHS * width:
        return None
    rejoined = _rejoining_point(line, width)
    if rejoined is not None:
        return line[along < rejoined]
    apart = np.hypot(*(line[-1, :2] - line[0, :2]))
    # A sparse list of corners leaves out its last side.
    sparse = len(line) >= 4 and apart <= min(1.05 * np.diff(along).max(), along[-1] / 2.5)
    return line if apart <= min(CLOSING_GAP * width, along[-1] / 4) or sparse else None


def _rejoining_point(line: Array, width: float) -> float | None:
    """Return the metres along at which the line comes back past its start to stay, if any."""
    even, gap = resample(line[:, :2], width / 4, closed=False), CLOSING_GAP * width
    step = distances_along(line)[-1] / (len(even) - 1)
    ahead = tangents(smooth(even, 2.0, closed=False), closed=False)
    from_start = np.hypot(*(even - even[0]).T)
    dips = (from_start[1:-1] <= from_start[:-2]) & (from_start[1:-1] < from_start[2:])
    for at in 1 + np.flatnonzero(dips & (from_start[1:-1] < gap)):
        if at * step < 2 * gap:
            continue
        ends_here = (len(even) - at) * step <= gap
        if ends_here or (ahead[at] @ ahead[0] > 0 and _retraces(even[at:], even[:at], width)):
            # Stopping short of a start that lies to one side blends the two ends without a kink.
            return float(at * step - 1.5 * from_start[at] * (from_start[at] > width / 4))
    return None


def _retraces(tail: Array, lap: Array, width: float) -> bool:
    """Return whether the tail is more of the same lap, and not a spiral beside it."""
    first_part, checks = lap[: 2 * len(tail)], tail[:: max(len(tail) // 16, 1)]
    distances = [np.hypot(*(first_part - point).T).min() for point in checks]
    if distances_along(tail)[-1] > MAX_NEAR_MISS * width and min(distances[4:]) > width:
        return False  # the first few were left out for lying by the lap's own end
    return bool(max(distances) < CLOSING_GAP * width / 2 + np.hypot(*(tail[0] - lap[0])))


def _line_with_sides(points: ArrayLike, sides: ArrayLike | None, width: float) -> Array:
    """Return checked rows of x, y and the metres to the right and left wall."""
    line = _pairs(points, "A centre line")
    if len(line) > MAX_POINTS:
        raise CornRacerError(f"The line has {len(line):,} points; the limit is {MAX_POINTS:,}.")
    room = np.full(line.shape, width / 2) if sides is None else _pairs(sides, "`sides`")
    if len(room) != len(line):
        raise CornRacerError(f"The line has {len(line):,} points but {len(room):,} `sides`.")
    line = np.column_stack([line, room])
    if len(line) < 2:
        raise CornRacerError(_TOO_SHORT)
    check_values(line[:, :2], line[:, 2] + line[:, 3])
    return line


def _pairs(values: ArrayLike, name: str) -> Array:
    try:
        pairs = np.asarray(values, dtype=float)
    except (ValueError, TypeError) as error:
        raise CornRacerError(f"{name} needs pairs of numbers: {error}.") from error
    if pairs.size and pairs.shape[1:] != (2,):
        raise CornRacerError(f"{name} needs the shape (n, 2), not {pairs.shape}.")
    return pairs.reshape(-1, 2)


def check_values(points: Array, widths: Array) -> None:
    """Raise `CornRacerError` unless `points` (n, 2) and `widths`, in m, are within the limits."""
    if not (np.abs(points) < 1e9).all() or np.isnan(widths).any():
        raise CornRacerError("The line or its width has a value that is NaN, infinite or huge.")
    for width in (widths.min(), widths.max()):
        if not MIN_WIDTH_M <= width <= MAX_WIDTH_M:
            raise CornRacerError(
                f"A road must be {MIN_WIDTH_M:g} to {MAX_WIDTH_M:g} m wide, not {width:g} m."
            )


def check_size(length: float, width: float, shortest: float = MIN_LENGTH_WIDTHS) -> None:
    """Raise `CornRacerError` if a road is too long, or shorter than `shortest` road widths."""
    if length < shortest * width:
        raise CornRacerError(_TOO_SHORT)
    limit = min(MAX_LENGTH_M, MAX_LENGTH_WIDTHS * width)
    if length > limit:
        raise CornRacerError(
            f"The track is {length / 1000:,.1f} km long; at this width the limit is "
            f"{limit / 1000:,.1f} km."
        )
