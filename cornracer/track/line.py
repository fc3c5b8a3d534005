"""Polylines as (n, 2) arrays in metres. A closed one does not repeat its first point."""

import numpy as np
import shapely
from numpy.typing import NDArray

Array = NDArray[np.float64]
Flags = NDArray[np.bool_]


def traced(points: Array, closed: bool) -> Array:
    """The points as a pen visits them: a loop returns to its first."""
    return np.concatenate([points, points[:1]]) if closed else points


def distances_along(points: Array) -> Array:
    return np.concatenate([[0.0], np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T))])


def points_at(points: Array, along: Array) -> Array:
    """The places `along` metres from the start. Columns after x and y are interpolated too."""
    known = distances_along(points)
    return np.column_stack([np.interp(along, known, column) for column in points.T])


def resample(points: Array, spacing: float, closed: bool) -> Array:
    """Evenly spaced points, at most `spacing` apart."""
    path = traced(points, closed)
    length = distances_along(path)[-1]
    pieces = max(int(np.ceil(length / spacing)), 3)
    return points_at(path, np.linspace(0, length, pieces + (not closed), endpoint=not closed))


def smooth(points: Array, sigma: float, closed: bool) -> Array:
    """Gaussian smoothing over `sigma` points. An open line keeps its ends."""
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
    """Unit vectors in the direction of travel."""
    if closed:
        steps = np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)
    else:
        steps = np.gradient(points, axis=0)
    angles = np.arctan2(steps[:, 1], steps[:, 0])
    return np.column_stack([np.cos(angles), np.sin(angles)])


def left_normals(points: Array, closed: bool) -> Array:
    return tangents(points, closed)[:, ::-1] * (-1, 1)


def cross(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def segments(path: Array) -> Array:
    """(n - 1, 2, 2): each point with the next."""
    return np.stack([path[:-1], path[1:]], axis=1)


def enclosed_faces(lines: shapely.Geometry) -> NDArray[np.object_]:
    """The polygons that lines fence in. `shapely.node` would fail where one retraces itself."""
    return shapely.get_parts(shapely.polygonize([shapely.union_all(lines)]))


def wall_segments(road: shapely.Polygon) -> Array:
    """(n, 2, 2): the road's edges in order, each with the road on its left."""
    rings = shapely.get_rings(shapely.orient_polygons(road))
    return np.concatenate([segments(shapely.get_coordinates(ring)) for ring in rings])


def room_across(
    road: shapely.Polygon, at: Array, normals: Array, reach: float, slack: float = 0.0
) -> Array:
    """(n, 2): metres along each normal to the right wall (negative) and the left, up to `reach`.

    A point up to `slack` off the road still finds the walls of the road beside it.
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
    """1/m at each point, positive to the left."""
    around = np.pad(points, ((1, 1), (0, 0)), "wrap") if closed else points
    steps = np.diff(around, axis=0) @ (1, 1j)
    bends = 2 * np.angle(steps[1:] * steps[:-1].conj()) / (abs(steps[1:]) + abs(steps[:-1]))
    return bends if closed else np.pad(bends, 1)
