"""Which walls can be seen from anywhere in a grid cell.

The road is cut into triangles. A sight line from a cell passes through a series of them and ends
on a wall. Within a quarter turn of directions a line is a point (slope, offset), and "passes left
of this vertex" is a half plane, so the lines that get through a series form a convex polygon.
Following every series until its polygon is empty misses no wall: nothing is sampled.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.base.inlining import inlined
from cornracer.sim.jit import kernel
from cornracer.sim.progress import share_along

Points = NDArray[np.float64]
Indices = NDArray[np.int64]


class Mesh(NamedTuple):
    """The road as triangles. Edge 3t + i runs anticlockwise from corner i of triangle t."""

    corners: Points  # (edges, 2), where each edge begins
    beyond: Indices  # the same edge in the neighbouring triangle, or -1 - wall


class Cells(NamedTuple):
    """The grid cells that touch the road."""

    centres: Points
    radius: float  # m, to a corner
    firsts: Indices  # cell c overlaps triangles[firsts[c] : firsts[c + 1]]
    triangles: Indices


class Scratch(NamedTuple):
    """Working memory for the search, because compiled code allocates none."""

    lines: Points  # the polygons of sight lines that are still being followed, end to end
    open_edges: Indices  # (n, 3): the edge reached, and where its polygon begins and ends
    triangle_marks: Indices  # the last cell that overlapped each
    wall_marks: Indices  # the last cell that saw each


class View(NamedTuple):
    """A quarter turn of directions, seen from a cell's centre."""

    x: float
    y: float
    cos: float  # of the quarter's middle direction
    sin: float
    slack: float  # m by which a line may miss, to cover float32 rounding in the step


@inlined
def _next(edge: int) -> int:
    return edge - 2 if edge % 3 == 2 else edge + 1


@inlined
def _keep(lines: Points, first: int, end: int, view: View, vertex: Points, hand: float) -> int:
    """Write, from `end` on, the lines with the vertex on their left (1) or right (-1)."""
    x, y = vertex[0] - view.x, vertex[1] - view.y
    ahead, left = x * view.cos + y * view.sin, y * view.cos - x * view.sin
    out, last = end, end - 1
    for this in range(first, end):
        before = hand * (left - lines[last, 0] * ahead - lines[last, 1]) + view.slack
        now = hand * (left - lines[this, 0] * ahead - lines[this, 1]) + view.slack
        if (before < 0) != (now < 0):
            share = before / (before - now)
            lines[out, 0] = lines[last, 0] + share * (lines[this, 0] - lines[last, 0])
            lines[out, 1] = lines[last, 1] + share * (lines[this, 1] - lines[last, 1])
            out += 1
        if now >= 0:
            lines[out, 0], lines[out, 1] = lines[this, 0], lines[this, 1]
            out += 1
        last = this
    return out


@inlined
def _is_within(mesh: Mesh, edge: int, view: View, reach: float) -> bool:
    start, end = mesh.corners[edge], mesh.corners[_next(edge)]
    x, y = view.x - start[0], view.y - start[1]
    span_x, span_y = end[0] - start[0], end[1] - start[1]
    share = share_along(x, y, span_x, span_y)
    return math.hypot(x - share * span_x, y - share * span_y) <= reach


@inlined
def _open(scratch: Scratch, depth: int, edge: int, first: int, end: int) -> None:
    scratch.open_edges[depth, 0] = edge
    scratch.open_edges[depth, 1] = first
    scratch.open_edges[depth, 2] = end


@inlined
def _flood(
    mesh: Mesh, scratch: Scratch, cell: int, view: View, reach: float, edge: int, seen: Indices
) -> int:
    """Follow the lines in `scratch.lines[:4]` out through `edge`. Return the count of new walls."""
    lines, found, depth = scratch.lines, 0, 1
    _open(scratch, 0, edge, 0, 4)
    while depth:
        depth -= 1
        edge, first, end = scratch.open_edges[depth]
        if end + 2 * (end - first + 2) > len(lines) or depth + 2 > len(scratch.open_edges):
            raise MemoryError("too many walls in sight")
        middle = _keep(lines, first, end, view, mesh.corners[edge], -1.0)
        first, end = middle, _keep(lines, end, middle, view, mesh.corners[_next(edge)], 1.0)
        if first == end or not _is_within(mesh, edge, view, reach):
            continue
        beyond = mesh.beyond[edge]
        if beyond < 0:
            if scratch.wall_marks[-1 - beyond] != cell:
                scratch.wall_marks[-1 - beyond] = cell
                seen[found] = -1 - beyond
                found += 1
        elif scratch.triangle_marks[beyond // 3] != cell:  # the cell's own triangles start afresh
            _open(scratch, depth, _next(beyond), first, end)
            _open(scratch, depth + 1, _next(_next(beyond)), first, end)
            depth += 2
    return found


@kernel
def find_visible_walls(
    mesh: Mesh,
    cells: Cells,
    ray_range: float,
    slack: float,
    scratch: Scratch,
    seen: Indices,
    counts: Indices,
) -> bool:
    """List each cell's walls in `seen`, end to end. Return false if `seen` is too short."""
    total = 0
    for cell in range(len(cells.centres)):
        if total + len(scratch.wall_marks) > len(seen):
            return False
        began, own = total, cells.triangles[cells.firsts[cell] : cells.firsts[cell + 1]]
        for triangle in own:
            scratch.triangle_marks[triangle] = cell
        for quarter in range(4):
            angle = (quarter + 0.5) * math.pi / 2
            x, y = cells.centres[cell, 0], cells.centres[cell, 1]
            view = View(x, y, math.cos(angle), math.sin(angle), slack)
            for corner in range(4):  # every line of this quarter that crosses the cell
                scratch.lines[corner, 0] = 1.0 if corner < 2 else -1.0
                scratch.lines[corner, 1] = cells.radius if corner % 3 else -cells.radius
            for at in range(3 * len(own)):
                edge = 3 * own[at // 3] + at % 3
                reach = ray_range + cells.radius
                total += _flood(mesh, scratch, cell, view, reach, edge, seen[total:])
        counts[cell] = total - began
    return True
