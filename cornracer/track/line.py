"""Geometry of polylines, which are (n, 2) arrays in metres.

A closed line does not repeat its first point. A *path* does, so that it holds every step.
"""

import numpy as np
import shapely
from numpy.typing import NDArray

Array = NDArray[np.float64]
Flags = NDArray[np.bool_]


def as_path(points: Array, closed: bool) -> Array:
    """Return the points, with the first repeated at the end if the line is closed."""
    return np.concatenate([points, points[:1]]) if closed else points


def distances_along(points: Array) -> Array:
    """Return the metres along the line from its first point to each point, shape (n,)."""
    return np.concatenate([[0.0], np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T))])


def points_at(points: Array, along: Array) -> Array:
    """Return the places `along` metres from the start. Further columns are interpolated too."""
    known = distances_along(points)
    return np.column_stack([np.interp(along, known, column) for column in points.T])


def resample(points: Array, spacing: float, closed: bool) -> Array:
    """Return evenly spaced points on the line, at most `spacing` metres apart."""
    path = as_path(points, closed)
    length = distances_along(path)[-1]
    pieces = max(int(np.ceil(length / spacing)), 3)
    return points_at(path, np.linspace(0, length, pieces + (not closed), endpoint=not closed))


def smooth(points: Array, sigma: float, closed: bool) -> Array:
    """Return the line after Gaussian smoothing over `sigma` points. An open one keeps its ends."""
    reach = int(np.ceil(3 * sigma))
    if reach == 0:
        return points
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    ends = ((reach, reach), (0, 0))
    if closed:
        longer = np.pad(points, ends, "wrap")
    else:
        longer = np.pad(points, ends, "reflect", reflect_type="odd")
    return np.column_stack([np.convolve(c, weights / weights.sum(), "valid") for c in longer.T])


def tangents(points: Array, closed: bool) -> Array:
    """Return the unit vector in the direction of travel at each point, shape (n, 2)."""
    if closed:
        steps = np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)
    else:
        steps = np.gradient(points, axis=0)
    angles = np.arctan2(steps[:, 1], steps[:, 0])
    return np.column_stack([np.cos(angles), np.sin(angles)])


def left_normals(points: Array, closed: bool) -> Array:
    """Return the unit vector to the left of travel at each point, shape (n, 2)."""
    return tangents(points, closed)[:, ::-1] * (-1, 1)


def cross(a: Array, b: Array) -> Array:
    """Return the cross products of (..., 2) vectors: positive where `b` points left of `a`."""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def segments(path: Array) -> Array:
    """Return each point paired with the next, shape (n - 1, 2, 2)."""
    return np.stack([path[:-1], path[1:]], axis=1)


def enclosed_faces(lines: shapely.Geometry) -> NDArray[np.object_]:
    """Return the polygons that `lines` enclose.

    It uses a union, as `shapely.node` fails where a line retraces itself.
    """
    return shapely.get_parts(shapely.polygonize([shapely.union_all(lines)]))


def wall_segments(road: shapely.Polygon) -> Array:
    """Return the road's edges in order, shape (n, 2, 2), each with the road on its left."""
    rings = shapely.get_rings(shapely.orient_polygons(road))
    return np.concatenate([segments(shapely.get_coordinates(ring)) for ring in rings])


def wall_offsets(
    road: shapely.Polygon, at: Array, normals: Array, reach: float, slack: float = 0.0
) -> Array:
    """Return the metres along each normal to the right wall (negative) and the left, (n, 2).

    Walls are looked for up to `reach` metres from the points `at`. A point up to `slack` metres
    off the road still finds the walls of the road beside it.
    """
    walls = wall_segments(road)
    probes = shapely.linestrings(np.stack([at - reach * normals, at + reach * normals], axis=1))
    probe, wall = shapely.STRtree(shapely.linestrings(walls)).query(probes, "intersects")
    span = walls[wall, 1] - walls[wall, 0]
    outwards = cross(normals[probe], span)
    offset = cross(walls[wall, 0] - at[probe], span) / np.where(outwards, outwards, np.nan)
    is_right, is_left = (outwards < 0) & (offset < slack), (outwards > 0) & (offset > -slack)
    right, left = np.full(len(at), -reach), np.full(len(at), reach)
    np.maximum.at(right, probe[is_right], offset[is_right])
    np.minimum.at(left, probe[is_left], offset[is_left])
    return np.column_stack([right, left])


def curvatures(points: Array, closed: bool) -> Array:
    """Return the curvature at each point, shape (n,), in 1/m and positive to the left."""
    around = np.pad(points, ((1, 1), (0, 0)), "wrap") if closed else points
    steps = np.diff(around, axis=0) @ (1, 1j)
    bends = 2 * np.angle(steps[1:] * steps[:-1].conj()) / (abs(steps[1:]) + abs(steps[:-1]))
    return bends if closed else np.pad(bends, 1)
