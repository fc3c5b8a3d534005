"""A racing line: the smoothest path that keeps a car's width off the walls."""

from collections.abc import Iterator

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.linalg import spsolve

from cornracer.track.line import (
    Array,
    curvatures,
    left_normals,
    resample,
    room_across,
    smooth,
    traced,
)
from cornracer.track.model import Track
from cornracer.track.road import polygons_of

ROUNDS = 6
SPACING = 0.3  # road widths between points


def racing_lines(track: Track, car_width: float) -> Iterator[Array]:
    """Ever smoother lines. Each round slides the points sideways to bend the line least.

    They stop at one that misses a gate, as a line on open tarmac may by shrinking.
    """
    closed, spacing = track.closed, SPACING * track.width_m
    free = _free_space(track, car_width / 2)
    line = _round_obstacles(track.guide, free)
    line = smooth(resample(line[:-1] if closed else line, spacing / 2, closed), 1.0, closed)
    for done in range(ROUNDS):
        line = resample(line, spacing, closed)
        normals = left_normals(line, closed)
        if not closed:
            normals[-1] = left_normals(track.centre, closed)[-1]  # along the finish line
        right, left = _room_along(free, line, normals, closed, track.width_m, 0.9 * car_width)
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
    path = shapely.LineString(traced(line, track.closed))
    shapely.prepare(path)
    return bool(shapely.dwithin(path, shapely.linestrings(track.gates.ends), 1e-3).all())


def _room_along(
    free: shapely.Polygon, line: Array, normals: Array, closed: bool, reach: float, slack: float
) -> tuple[Array, Array]:
    """The room right and left of each point, less any that the steps beside it lack."""
    right, left = room_across(free, line, normals, reach, slack).T
    path, sideways = traced(line, closed), traced(normals, closed)
    starts = np.arange(len(path) - 1)
    for share in (1 / 3, 2 / 3):
        between = [rows[:-1] + share * np.diff(rows, axis=0) for rows in (path, sideways)]
        room = room_across(free, between[0], between[1], reach, slack)
        for ends in (starts, (starts + 1) % len(line)):
            right[ends] = np.maximum(right[ends], room[:, 0])
            left[ends] = np.minimum(left[ends], room[:, 1])
    return right, left


def _free_space(track: Track, margin: float) -> shapely.Polygon:
    """Where the car's centre may be. A blocked road is judged as if it were not."""
    gates = shapely.linestrings(track.gates.ends)
    for road in (track.road, track.tarmac):
        for part in polygons_of(road.buffer(-margin, quad_segs=3)):
            shapely.prepare(part)
            is_ring = not track.closed or len(part.interiors) > 0
            if is_ring and shapely.intersects(part, gates).all():
                return part
    return track.tarmac


def _round_obstacles(path: Array, free: shapely.Polygon) -> Array:
    """Replace each stretch that leaves the free space by the shorter way along its edge."""
    rings, pieces, done = shapely.get_rings(free), [], 0
    outside = np.r_[False, ~shapely.intersects_xy(free, *path[1:-1].T), False]
    for before, last in np.flatnonzero(np.diff(outside)).reshape(-1, 2):
        ends = shapely.points(path[[before, last + 1]])
        ring = rings[np.argmin(shapely.distance(rings, shapely.Point(path[before + 1])))]
        start, end = shapely.line_locate_point(ring, ends)
        way = (end - start + ring.length / 2) % ring.length - ring.length / 2
        along = (start + np.linspace(0, way, 4 * (last - before + 2))) % ring.length
        pieces += [path[done : before + 1], shapely.get_coordinates(ring.interpolate(along))]
        done = last + 1
    return np.concatenate([*pieces, path[done:]])


def _least_bending(line: Array, normals: Array, low: Array, high: Array, closed: bool) -> Array:
    """Slides within the bounds that minimise the squared second differences."""
    count = len(line)
    rows = np.arange(count) if closed else np.arange(1, count - 1)
    columns = (rows[:, None] + (-1, 0, 1)) % count
    places = np.repeat(np.arange(len(rows)), 3), columns.ravel()
    second = sparse.csr_array((np.tile([1.0, -2.0, 1.0], len(rows)), places))
    effect = sparse.vstack([second * normals[:, 0], second * normals[:, 1]]).tocsr()
    gradient = effect.T @ (second @ line).T.ravel()
    return _solve_in_box((effect.T @ effect).tocsc(), gradient, low, np.maximum(high, low + 1e-4))


def _solve_in_box(hessian: sparse.csc_array, gradient: Array, low: Array, high: Array) -> Array:
    """Minimise a quadratic between bounds, by the primal-dual interior point method."""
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
