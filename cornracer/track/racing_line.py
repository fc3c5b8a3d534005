"""The racing line: the smoothest path that keeps a car clear of the walls."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

from cornracer.track.line import (
    Array,
    as_path,
    cross,
    curvatures,
    left_normals,
    resample,
    segments,
    smooth,
    wall_offsets,
)
from cornracer.track.model import Track
from cornracer.track.road import polygons_of

ROUNDS = 6  # of smoothing, at each spacing
SPACINGS = (0.3, 0.15, 0.075, 0.0375)  # road widths between points; finer ones are for tight spots
MARGINS = (1 / 2, 1 / 6, 1 / 20)  # car widths from the walls; the smaller ones are for narrow gaps
MIN_CLEARANCE = 0.5  # of the margin, which is only kept at the points and not between them


def racing_lines(track: Track, car_width: float) -> Iterator[Array]:
    """Yield one or more ever smoother lines, each (n, 2), that touch no wall.

    They keep about half of `car_width` (m) from the walls, or less if the car does not fit through
    a gap. A road that bales close altogether is treated as if it had none.
    """
    for road, share in product((track.road, track.tarmac), MARGINS):
        margin = share * car_width
        free = _free_space(track, road, margin)
        if free is not None and (lines := _clear_lines(track, road, free, margin)):
            yield from lines
            return
    yield track.centre


def _clear_lines(
    track: Track, road: shapely.Polygon, free: shapely.Polygon, margin: float
) -> list[Array]:
    """Return lines that keep off the walls of `road`, or none if `free` leaves no way round.

    A corner of a wall can poke between two points of a line. Such a line is led round the corner
    and smoothed again with its points closer together.
    """
    walls = road.boundary
    shapely.prepare([road, walls])

    def is_clear(line: Array) -> bool:
        path = shapely.LineString(as_path(line, track.closed))
        return road.contains(path) and not shapely.dwithin(walls, path, MIN_CLEARANCE * margin)

    def led_round(path: Array) -> Array:
        fine = shapely.get_coordinates(shapely.LineString(path).segmentize(margin / 2))
        return _round_obstacles(fine, free, margin / 2, track.closed)

    unsmoothed = led_round(track.progress_line)
    crossings = _net_crossings(as_path(unsmoothed, track.closed), track)
    if (crossings < _net_crossings(track.progress_line, track)).any():
        return []  # it met a barrier, and went back round the other way
    start, clear = (
        _round_obstacles(track.progress_line, free, margin / 2, track.closed),
        list[Array](),
    )
    for spacing in SPACINGS:
        lines = list(_smoothed(start, track, free, spacing * track.width_m, margin))
        clear += filter(is_clear, lines)
        if clear and clear[-1] is lines[-1]:
            break
        start = led_round(as_path(lines[-1], track.closed))
    return clear or list(filter(is_clear, [resample(unsmoothed, margin / 2, track.closed)]))


def _smoothed(
    line: Array, track: Track, free: shapely.Polygon, spacing: float, margin: float
) -> Iterator[Array]:
    """Yield the line after each round of sliding its points sideways to bend it least.

    It stops at a line that misses a gate, as one on open tarmac may by shrinking.
    """
    closed = track.closed
    line = smooth(resample(line, spacing / 2, closed), 1.0, closed)
    for done in range(ROUNDS):
        line = resample(line, spacing, closed)
        normals = left_normals(line, closed)
        if not closed:
            normals[-1] = left_normals(track.centre, closed)[-1]  # along the finish line
        right, left = _room_along(free, line, normals, closed, track.width_m, 1.8 * margin)
        bend = smooth(curvatures(line, closed)[:, None], 1.0, closed)[:, 0]
        fold = 0.6 / np.maximum(abs(bend), 1e-9)  # points that slid further inwards would cross
        right = np.where(bend < 0, np.maximum(right, -fold), right)
        left = np.where(bend > 0, np.minimum(left, fold), left)
        if not closed:
            right[0] = left[0] = 0
        slide = _least_bending(line / spacing, normals, right / spacing, left / spacing, closed)
        line = line + spacing * slide[:, None] * normals
        if done and not _meets_gates(line, track):
            return
        yield line


def _meets_gates(line: Array, track: Track) -> bool:
    path = shapely.LineString(as_path(line, track.closed))
    shapely.prepare(path)
    return bool(shapely.dwithin(path, shapely.linestrings(track.gates.ends), 1e-3).all())


def _room_along(
    free: shapely.Polygon, line: Array, normals: Array, closed: bool, reach: float, slack: float
) -> tuple[Array, Array]:
    """Return the metres right and left of each point, less any that the steps beside it lack."""
    right, left = wall_offsets(free, line, normals, reach, slack).T
    path, sideways = as_path(line, closed), as_path(normals, closed)
    starts = np.arange(len(path) - 1)
    for share in (1 / 3, 2 / 3):
        between = [rows[:-1] + share * np.diff(rows, axis=0) for rows in (path, sideways)]
        room = wall_offsets(free, between[0], between[1], reach, slack)
        for ends in (starts, (starts + 1) % len(line)):
            right[ends] = np.maximum(right[ends], room[:, 0])
            left[ends] = np.minimum(left[ends], room[:, 1])
    return right, left


def _free_space(track: Track, road: shapely.Polygon, margin: float) -> shapely.Polygon | None:
    """Return the part of `road` that is `margin` from the walls and meets every gate, if any."""
    gates = shapely.linestrings(track.gates.ends)
    for part in polygons_of(road.buffer(-margin, quad_segs=3)):
        shapely.prepare(part)
        is_ring = not track.closed or len(part.interiors) > 0
        if is_ring and shapely.intersects(part, gates).all():
            return part
    return None


def _round_obstacles(path: Array, free: shapely.Polygon, step: float, closed: bool) -> Array:
    """Return `path` with each stretch outside `free` replaced by the shorter way along its edge.

    That way has a point at least every `step` metres. A loop is returned without its repeated end.
    """
    path = path.copy()
    to_ends = shapely.shortest_line(free, shapely.points(path[[0, -1]]))
    path[[0, -1]] = shapely.get_coordinates(to_ends)[::2]
    rings, pieces, done = shapely.get_rings(free), [], 0
    outside = np.r_[False, ~shapely.intersects_xy(free, *path[1:-1].T), False]
    for before, last in np.flatnonzero(np.diff(outside)).reshape(-1, 2):
        ends = shapely.points(path[[before, last + 1]])
        ring = rings[np.argmin(shapely.distance(rings, shapely.Point(path[before + 1])))]
        start, end = shapely.line_locate_point(ring, ends)
        way = (end - start + ring.length / 2) % ring.length - ring.length / 2
        along = (start + np.linspace(0, way, int(abs(way) / step) + 2)) % ring.length
        pieces += [path[done : before + 1], shapely.get_coordinates(ring.interpolate(along))]
        done = last + 1
    return np.concatenate([*pieces, path[done : -1 if closed else None]])


def _net_crossings(path: Array, track: Track) -> NDArray[np.int64]:
    """Return the forward less the backward crossings of each gate but the finish line."""
    steps, gates = segments(path), track.gates.ends[:-1]
    lines = shapely.linestrings(gates)
    gate, step = shapely.STRtree(shapely.linestrings(steps)).query(lines, "dwithin", 1e-6)
    right, left = gates[gate, :1], gates[gate, 1:]
    is_past = cross(steps[step] - right, left - right) > 0  # at each step's two ends
    return np.bincount(gate, is_past @ (-1, 1), minlength=len(gates))


def _least_bending(line: Array, normals: Array, low: Array, high: Array, closed: bool) -> Array:
    """Return the sideways slides (n,) within the bounds that least bend the line.

    Bending is measured as the sum of the squared second differences.
    """
    count = len(line)
    rows = np.arange(count) if closed else np.arange(1, count - 1)
    columns = (rows[:, None] + (-1, 0, 1)) % count
    places = np.repeat(np.arange(len(rows)), 3), columns.ravel()
    second = sparse.csr_array((np.tile([1.0, -2.0, 1.0], len(rows)), places))
    effect = sparse.vstack([second * normals[:, 0], second * normals[:, 1]]).tocsr()
    gradient = effect.T @ (second @ line).T.ravel()
    return _solve_in_box((effect.T @ effect).tocsc(), gradient, low, np.maximum(high, low + 1e-4))


def _solve_in_box(hessian: sparse.csc_array, gradient: Array, low: Array, high: Array) -> Array:
    """Return the minimum of a quadratic between bounds (primal-dual interior point method)."""
    x, forces = (low + high) / 2, np.full((2, len(low)), 1e-2)
    signs = np.array([[1.0], [-1.0]])
    for _ in range(40):
        gaps = np.stack([x - low, high - x])
        barrier = 0.15 * (gaps * forces).mean()
        if barrier < 1e-11:
            break
        system = hessian + sparse.diags_array((forces / gaps).sum(axis=0), format="csc")
        pull = (signs * barrier / gaps).sum(axis=0) - hessian @ x - gradient
        step = spsolve(system, pull, permc_spec="NATURAL")
        force_step = (barrier - forces * signs * step) / gaps - forces
        x = x + step * 0.98 / max(0.98, (-signs * step / gaps).max())
        forces = forces + force_step * 0.98 / max(0.98, (-force_step / forces).max())
    return x
