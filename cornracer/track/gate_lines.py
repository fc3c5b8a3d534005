"""Lines across the road that may serve as gates, and how far each one reaches.

A line runs from wall to wall and passes over islands. In a map or picture, though, a thin wall is
often broken into pieces that look like islands. A line that passed over one would reach into
another stretch of the lap, so it ends at the piece instead.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.track.line import (
    Array,
    Flags,
    cross,
    distances_along,
    segments,
    wall_offsets,
    wall_segments,
)

Indices = NDArray[np.int64]

MAX_GATE_LENGTH = 2.5  # road widths; a longer one runs down a side road
GATE_REACH = 10.0  # road widths to look for a wall
MAX_CRACK = 0.4  # road widths; a wider gap in a wall is a way through
SAME_STRETCH = 2.5  # road widths along the centre line; points further apart are other stretches

_SIDES = np.array([-1.0, 1.0])  # right, left


@dataclass(frozen=True)
class GateLines:
    """A road on which to lay lines through points of its centre line.

    The methods take `points` (n,), which index `path`, and unit `normals` (n, 2) to the left.
    `room` (n, 2) is the metres along each normal to the line's right end (negative) and left end.
    """

    paved: shapely.Polygon  # the road with its islands filled in
    islands: list[shapely.Polygon]
    path: Array  # (m, 2): the centre line, which on a loop returns to its first point
    widths: Array  # (m,)
    width: float  # m, the typical one
    closed: bool
    drawn: bool  # whether the road was made from its centre line, so that no wall is cracked

    def room(self, points: Indices, normals: Array) -> Array:
        """Return the room to the walls, or to the pieces of a cracked wall."""
        room = wall_offsets(self.paved, self.path[points], normals, self._reach)
        if self.drawn or not len(self._cracked_walls):
            return room
        limits = self._to_other_stretch(points, normals, room)
        longest = np.where(self.is_short(points, room), np.inf, self._longest(points) / 2)
        limits = np.minimum(limits, longest[:, None])
        stops = self._last_wall(self._cracked_walls, points, normals, np.minimum(limits, abs(room)))
        return np.where((limits < abs(room)) & (stops > 0), stops * _SIDES, room)

    def ends(self, points: Indices, normals: Array, room: Array) -> Array:
        """Return the right and left end of each line, shape (n, 2, 2)."""
        return self.path[points, None] + room[..., None] * normals[:, None]

    def is_unavoidable(self, points: Indices, normals: Array, room: Array) -> Flags:
        """Return which lines run from wall to wall and are only ever crossed forwards."""
        on_road = shapely.contains_xy(self.paved, *self.path[points].T)
        walled = on_road & (abs(room) < self._reach).all(axis=1)
        ends, steps = self.ends(points, normals, room), segments(self.path)
        tree = shapely.STRtree(shapely.linestrings(steps))
        # A centre line that doubles back at a gate only touches it, which rounding could hide.
        gate, step = tree.query(shapely.linestrings(ends), "dwithin", 1e-6)
        backwards = cross(steps[step, 1] - steps[step, 0], ends[gate, 1] - ends[gate, 0]) <= 0
        return walled & (np.bincount(gate[backwards], minlength=len(ends)) == 0)

    def is_short(self, points: Indices, room: Array) -> Flags:
        """Return which lines go across the road, and not down a side road."""
        return room[:, 1] - room[:, 0] <= self._longest(points)

    def is_in_own_stretch(self, points: Indices, normals: Array, room: Array) -> Flags:
        """Return which lines keep out of every other stretch of the lap."""
        right, left = (abs(room) <= self._to_other_stretch(points, normals, room)).T
        return right & left

    def within_own_stretch(self, points: Indices, normals: Array, room: Array) -> Array:
        """Return `room`, cut back to before any other stretch: to an island, if there is one."""
        limits = self._to_other_stretch(points, normals, room)
        stops = self._last_wall(_edges(self.islands), points, normals, limits)
        return np.where(limits < abs(room), np.where(stops > 0, stops, limits) * _SIDES, room)

    @property
    def _reach(self) -> float:
        return GATE_REACH * float(self.widths.max())

    def _longest(self, points: Indices) -> Array:
        return MAX_GATE_LENGTH * np.maximum(self.widths[points], self.width)

    def _to_other_stretch(self, points: Indices, normals: Array, room: Array) -> Array:
        """Return the metres (n, 2) to where each line enters another stretch, or infinity.

        The road at a point of the centre line is taken to be a disc as wide as the road is there.
        """
        along, radii = distances_along(self.path), self.widths / 2
        lines = shapely.linestrings(self.ends(points, normals, room))
        discs = shapely.box(*(self.path - radii[:, None]).T, *(self.path + radii[:, None]).T)
        line, other = shapely.STRtree(discs).query(lines, "intersects")
        own = points[line]
        apart = abs(along[other] - along[own])
        apart = np.minimum(apart, along[-1] - apart) if self.closed else apart
        is_other = apart > SAME_STRETCH * np.maximum(radii[own] + radii[other], self.width)

        offsets = self.path[other] - self.path[own]
        outwards, aside = (offsets * normals[line]).sum(axis=1), cross(offsets, normals[line])
        half_chords = np.sqrt(np.maximum(radii[other] ** 2 - aside**2, 0))
        met = is_other & (half_chords > 0)
        limits = np.full(room.shape, np.inf)
        side = (outwards > 0).astype(int)
        np.minimum.at(limits, (line[met], side[met]), (abs(outwards) - half_chords)[met])
        # Drawn lanes may overlap, and a car may then use the whole width of the pair.
        least = self._longest(points) / 2 if self.drawn else radii[points]
        return np.maximum(limits, least[:, None])

    def _last_wall(self, walls: Array, points: Indices, normals: Array, limits: Array) -> Array:
        """Return the metres (n, 2) to the last of `walls` (k, 2, 2) within `limits`, or 0."""
        limits = np.minimum(limits, self._reach)
        lines = shapely.linestrings(self.ends(points, normals, limits * _SIDES))
        line, wall = shapely.STRtree(shapely.linestrings(walls)).query(lines, "intersects")
        span = walls[wall, 1] - walls[wall, 0]
        facing = cross(normals[line], span)
        offsets = cross(walls[wall, 0] - self.path[points[line]], span) * np.sign(facing)
        met = offsets * facing > 0  # from the road's side, which is the wall's left
        stops, side = np.zeros(limits.shape), (facing > 0).astype(int)
        np.maximum.at(stops, (line[met], side[met]), abs(offsets[met] / facing[met]))
        return stops

    @cached_property
    def _cracked_walls(self) -> Array:
        """Segments (k, 2, 2): the islands that only cracks part from a wall, and those cracks."""
        if not self.islands:
            return np.zeros((0, 2, 2))
        walls = shapely.get_rings(self.paved)
        rings = np.concatenate([shapely.get_exterior_ring(self.islands), walls])
        count, widest = len(self.islands), MAX_CRACK * self.width
        one, other = shapely.STRtree(rings).query(rings[:count], "dwithin", widest)
        cracks = shapely.shortest_line(rings[one], rings[other])
        centre = shapely.LineString(self.path)
        shapely.prepare(centre)
        is_crack = (one != other) & ~shapely.intersects(centre, cracks)
        is_wall = np.arange(len(rings)) >= count
        while (joined := is_crack & is_wall[other] & ~is_wall[one]).any():
            is_wall[one[joined]] = True
        pieces = [self.islands[i] for i in np.flatnonzero(is_wall[:count])]
        seals = shapely.get_coordinates(cracks[is_crack & is_wall[one]]).reshape(-1, 2, 2)
        return np.concatenate([_edges(pieces), seals, seals[:, ::-1]])


def _edges(islands: list[shapely.Polygon]) -> Array:
    """Return the islands' edges, shape (k, 2, 2), each with the road on its left."""
    return np.concatenate([np.zeros((0, 2, 2)), *map(wall_segments, islands)])[:, ::-1]
