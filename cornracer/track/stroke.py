"""A centre line, drawn or measured, becomes a track."""

import numpy as np
import shapely
from numpy.typing import ArrayLike

from cornracer.cars import CARS, CarName
from cornracer.checks import checked
from cornracer.errors import CornRacerError
from cornracer.track.line import (
    Array,
    distances_along,
    left_normals,
    resample,
    smooth,
    tangents,
)
from cornracer.track.model import Track

MAX_POINTS = 1_000_000
MAX_LENGTH_WIDTHS = 30_000  # bounds the work, which grows with length over width
MAX_LENGTH_M = 250_000.0
MIN_WIDTH_M, MAX_WIDTH_M = 0.1, 500.0
SHORTEST = 3.0  # road widths
CLOSING_GAP = 2.5  # road widths between the end and the start that still make a loop
POINTS_PER_WIDTH = 6
HAND_SMOOTHING = 0.3  # road widths; irons out a hand's tremor
SURVEY_SMOOTHING = 0.1  # road widths; only rounds the joints of a measured line
SMALL_ROAD_M = 4.0  # a narrower road is taken to be at 1/10 scale

_TOO_SHORT = "That is too short to drive. Make the line longer."


def track_from_line(
    points: ArrayLike,
    name: str = "drawing",
    *,
    width: float | None = None,
    sides: ArrayLike | None = None,
    car: CarName | None = None,
    closed: bool | None = None,
    smoothing: float | None = None,
) -> Track:
    """Smooth `points` (n, 2) into a road. It is a loop if it ends near or past its start.

    `sides` (n, 2) are the metres to the right and left wall; without them the road is `width`
    wide. `smoothing` is in road widths.
    """
    car = checked("car", car, CarName | None)
    width = checked("width", width, float | None)
    line = _rows(points, sides, CARS[car or "road"].road_width if width is None else width)
    typical = float(np.median(line[:, 2] + line[:, 3]))
    check_size(distances_along(line)[-1], typical)
    if closed is not False:
        loop = close_loop(line, typical)
        if loop is not None and closed is None and not _encloses_ground(loop, typical):
            line, loop = line[: np.hypot(*(line[:, :2] - line[0, :2]).T).argmax() + 1], None
        line, closed = (line, bool(closed)) if loop is None else (loop, True)
    if smoothing is None:
        smoothing = HAND_SMOOTHING if sides is None else SURVEY_SMOOTHING

    spacing = typical / POINTS_PER_WIDTH
    line = resample(line, spacing / 2, closed)
    line = smooth(line, 2 * smoothing * POINTS_PER_WIDTH, closed)
    right, left = line[:, 2:].T
    middle = line[:, :2] + left_normals(line[:, :2], closed) * ((left - right) / 2)[:, None]
    line = resample(np.column_stack([middle, right + left]), spacing, closed).round(4)
    check_size(distances_along(line)[-1], typical)
    car = car or ("f1tenth" if typical < SMALL_ROAD_M else "road")
    track = Track(name, line[:, :2].copy(), line[:, 2].copy(), closed, car)
    _ = track.road, track.gates  # refuse an undrivable shape now, where its source is known
    return track


def close_loop(line: Array, width: float) -> Array | None:
    """The line without any overshoot if it makes a loop, else None."""
    gap = CLOSING_GAP * width
    along = distances_along(line)
    if along[-1] < 2 * gap:
        return None
    rejoined = _rejoining_point(line, width)
    if rejoined is not None:
        return line[along < rejoined]
    apart = np.hypot(*(line[-1, :2] - line[0, :2]))
    # A sparse list of corners leaves out its last side.
    sparse = len(line) >= 4 and apart <= min(1.05 * np.diff(along).max(), along[-1] / 2.5)
    return line if apart <= min(gap, along[-1] / 4) or sparse else None


def _encloses_ground(loop: Array, width: float) -> bool:
    """A stroke that comes back along itself does not, and is a sprint to its far end."""
    ring = shapely.LinearRing(resample(loop[:, :2], width / 2, closed=True))
    faces = shapely.get_parts(shapely.polygonize([shapely.node(ring)]))
    return not shapely.is_empty(shapely.buffer(faces, -0.55 * width, quad_segs=2)).all()


def _rejoining_point(line: Array, width: float) -> float | None:
    """Metres along at which the line comes back past its start and stays by its first part."""
    even = resample(line[:, :2], width / 4, closed=False)
    step = distances_along(line)[-1] / (len(even) - 1)
    ahead = tangents(smooth(even, 2.0, closed=False), closed=False)
    from_start = np.hypot(*(even - even[0]).T)
    dips = (from_start[1:-1] <= from_start[:-2]) & (from_start[1:-1] < from_start[2:])
    for at in 1 + np.flatnonzero(dips & (from_start[1:-1] < CLOSING_GAP * width)):
        tail = even[at:]
        if at * step < 2 * CLOSING_GAP * width:
            continue
        ends_here = len(tail) * step <= CLOSING_GAP * width
        checks = tail[:: max(len(tail) // 16, 1)]
        first_part = even[: min(2 * len(tail), at)]
        stray = max(np.hypot(*(first_part - point).T).min() for point in checks)
        if ends_here or (
            stray < CLOSING_GAP * width / 2 + from_start[at] and ahead[at] @ ahead[0] > 0
        ):
            # Stopping short of a start that lies to one side blends the two ends without a kink.
            return float(at * step - 1.5 * from_start[at] * (from_start[at] > width / 4))
    return None


def _rows(points: ArrayLike, sides: ArrayLike | None, width: float) -> Array:
    """Rows of x, y, right, left."""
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
    if not (np.abs(points) < 1e9).all() or np.isnan(widths).any():
        raise CornRacerError("The line or its width has a value that is NaN, infinite or huge.")
    for width in (widths.min(), widths.max()):
        if not MIN_WIDTH_M <= width <= MAX_WIDTH_M:
            raise CornRacerError(
                f"A road must be {MIN_WIDTH_M:g} to {MAX_WIDTH_M:g} m wide, not {width:g} m."
            )


def check_size(length: float, width: float, shortest: float = SHORTEST) -> None:
    if length < shortest * width:
        raise CornRacerError(_TOO_SHORT)
    limit = min(MAX_LENGTH_M, MAX_LENGTH_WIDTHS * width)
    if length > limit:
        raise CornRacerError(
            f"The track is {length / 1000:,.1f} km long; at this width the limit is "
            f"{limit / 1000:,.1f} km."
        )
