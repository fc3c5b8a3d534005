"""The laser: exact rays against chains of walls, a group of one car's rays at once.

The rays' lines cut the plane round the car into sectors, and `sim/ray_groups.py` tabulates which
rays each sector lies to the left of. A ray hits a wall when the wall's first end lies to its right
and the second to its left. Both walls at a vertex share its sector, so no ray slips between them,
and most walls lie within one sector and cost nothing more. The scan keeps the largest *inverse*
distance, which costs one division per wall and none per ray.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from cornracer.base.inlining import inlined
from cornracer.base.simd import (
    WIDTH,
    IntVector,
    Vector,
    absolute,
    broadcast,
    int_zeros,
    load,
    mask_bits,
    masked,
    maximum,
    minimum,
    multiply_add,
    shift_in,
    shift_out,
    sqrt,
    store,
    where,
)
from cornracer.model.laser import STANDS_OUT
from cornracer.sim.state import CHAIN_BATCH, GROUP_RAYS, Floats, Record, Walls


class RayVector(NamedTuple):
    """Eight rays during a scan: their directions, and the nearest hit so far."""

    x: Vector
    y: Vector
    nearness: Vector  # 1/m


Scan = tuple[RayVector, RayVector, RayVector]


@inlined
def cell_at(walls: Walls, x: float, y: float) -> int:
    """Return the index in `walls.cells` of the grid cell that holds a point."""
    rows, columns = walls.grid.shape
    row = min(max(int((y - walls.bottom) * walls.cells_per_metre), 0), rows - 1)
    column = min(max(int((x - walls.left) * walls.cells_per_metre), 0), columns - 1)
    return walls.grid[np.uintp(row), np.uintp(column)]


@inlined
def _aim(group: Record, ray_range: float, first: int, cos: float, sin: float) -> RayVector:
    ahead, left = load(group.cos, first), load(group.sin, first)
    x, y = ahead * cos - left * sin, ahead * sin + left * cos
    return RayVector(x, y, broadcast(1 / ray_range))


@inlined
def _sectors(group: Record, ahead: Vector, left: Vector) -> IntVector:
    """Return each sector: four times the slopes exceeded, + 2 if behind, + 1 if to the right."""
    slope, sectors = absolute(left / ahead), int_zeros()
    for at in range(np.uintp(group.slope_count)):
        sectors -= slope > group.slopes[at]
    sectors += sectors - (ahead < 0)
    return sectors + sectors - (left < 0)


@inlined
def _prepare(
    group: Record, batch: Record, slot: int, chains: Floats, first: int, count: int
) -> int:
    """Note each vertex's sector and its wall's line. Return a bit for each wall to trace."""
    stride, cos, sin = chains.shape[1], batch.cos[slot], batch.sin[slot]
    from_x, from_y, before = batch.laser[0, slot], batch.laser[1, slot], int_zeros()
    walls = behind = 0
    for done in range(0, count, WIDTH):
        at = first + done
        x, y = load(chains, at), load(chains, stride + at)
        wall_x, wall_y = x - load(chains, at - 1), y - load(chains, stride + at - 1)
        x, y = x - from_x, y - from_y
        ahead, left = multiply_add(x, cos, y * sin), multiply_add(y, cos, x * -sin)
        sectors = _sectors(group, ahead, left)
        facing = (x * wall_y - y * wall_x) * load(chains, 2 * stride + at)
        scale = 1 / facing
        store(batch.wall_sector, done, sectors)
        store(batch.wall_x, done, wall_y * scale)
        store(batch.wall_y, done, -wall_x * scale)
        walls |= mask_bits((facing > 1e-7) & (sectors != shift_in(before, sectors))) << done
        behind |= mask_bits(ahead < 0) << done
        before = sectors
    out_of_view = behind & behind << 1 & group.forwards
    return walls & ~out_of_view & (1 << count) - 2


@inlined
def _meet(rays: RayVector, first: int, group: Record, batch: Record, wall: np.uintp) -> RayVector:
    start, end = batch.wall_sector[wall - np.uintp(1)], batch.wall_sector[wall]
    hit = load(group.left_of, end * GROUP_RAYS + first) & ~load(
        group.left_of, start * GROUP_RAYS + first
    )
    nearness = multiply_add(rays.x, batch.wall_x[wall], rays.y * batch.wall_y[wall])
    return RayVector(rays.x, rays.y, maximum(masked(hit, nearness), rays.nearness))


@inlined
def _squared_distances(batch: Record, slot: int, chains: Floats, at: int) -> Vector:
    x = load(chains, at) - batch.laser[0, slot]
    y = load(chains, chains.shape[1] + at) - batch.laser[1, slot]
    return multiply_add(x, x, y * y)


@inlined
def _note_corners(
    group: Record, batch: Record, slot: int, chains: Floats, first: int, end: int
) -> None:
    """Keep the nearest corner between each two rays, of those nearer than both their neighbours.

    A hidden corner does no harm, because whatever hides it is nearer still.
    """
    stride, cos, sin = chains.shape[1], batch.cos[slot], batch.sin[slot]
    for at in range(first, end, WIDTH):
        here = _squared_distances(batch, slot, chains, at)
        before = _squared_distances(batch, slot, chains, at - 1)
        after = _squared_distances(batch, slot, chains, at + 1)
        joined, joins = load(chains, 2 * stride + at), load(chains, 2 * stride + at + 1)
        is_nearest = (here * joined <= before) & (here * joins <= after)
        corners = mask_bits(is_nearest & (joined + joins > 0))
        corners &= (1 << min(end - at, WIDTH)) - 1
        if corners:
            x, y = (
                load(chains, at) - batch.laser[0, slot],
                load(chains, stride + at) - batch.laser[1, slot],
            )
            ahead, left = multiply_add(x, cos, y * sin), multiply_add(y, cos, x * -sin)
            store(batch.wall_sector, 0, _sectors(group, ahead, left))
            store(batch.wall_x, 0, here)
        while corners:
            corner, corners = np.uintp(trailing_zeros(corners)), corners & (corners - 1)
            ray = np.uintp(group.between[np.uintp(batch.wall_sector[corner])])
            batch.corners[ray] = min(batch.corners[ray], batch.wall_x[corner])


@inlined
def begin_scan(group: Record, reach: float, batch: Record, slot: int) -> Scan:
    """Return a group's rays, turned to the car's heading and `reach` metres long."""
    cos, sin = batch.cos[slot], batch.sin[slot]
    if group.sees_between:
        for first in range(0, GROUP_RAYS, WIDTH):
            store(batch.corners, first, broadcast(reach * reach))
    return (
        _aim(group, reach, 0, cos, sin),
        _aim(group, reach, WIDTH, cos, sin),
        _aim(group, reach, 2 * WIDTH, cos, sin),
    )


@inlined
def trace(
    scan: Scan, group: Record, batch: Record, slot: int, chains: Floats, first: int, end: int
) -> Scan:
    """Return the rays, shortened by the walls of `chains[:, first:end]`."""
    a, b, c = scan
    if group.sees_between:
        _note_corners(group, batch, slot, chains, first, end)
    while first + 1 < end:
        walls = _prepare(group, batch, slot, chains, first, min(end - first, CHAIN_BATCH))
        while walls:
            wall, walls = np.uintp(trailing_zeros(walls)), walls & (walls - 1)
            a = _meet(a, 0, group, batch, wall)
            b = _meet(b, WIDTH, group, batch, wall)
            c = _meet(c, 2 * WIDTH, group, batch, wall)
        first += CHAIN_BATCH - 1  # a batch's first vertex only begins a wall
    return a, b, c


@inlined
def _unseen(rays: Vector, next_rays: Vector, batch: Record, first: int) -> Vector:
    """Return the range of what stands out between each of eight rays and the next, or infinity."""
    corners = sqrt(load(batch.corners, first))
    stands_out = corners < minimum(rays, shift_out(rays, next_rays)) * STANDS_OUT
    return where(stands_out, corners, np.inf)


@inlined
def end_scan(scan: Scan, group: Record, batch: Record, ranges: Floats, first: int) -> None:
    """Write the rays' lengths, in m, into `ranges` from index `first` on."""
    a, b, c = 1 / scan[0].nearness, 1 / scan[1].nearness, 1 / scan[2].nearness
    if group.sees_between:
        batch.corners[GROUP_RAYS - 1] = np.inf  # it gathered the corners outside the group
        low, middle = _unseen(a, b, batch, 0), _unseen(b, c, batch, WIDTH)
        high = _unseen(c, c, batch, 2 * WIDTH)
        shared = broadcast(ranges[first] if first else np.inf)  # with the group before
        a = minimum(a, minimum(low, shift_in(shared, low)))
        b = minimum(b, minimum(middle, shift_in(low, middle)))
        c = minimum(c, minimum(high, shift_in(middle, high)))
    store(ranges, first, a)
    store(ranges, first + WIDTH, b)
    store(ranges, first + 2 * WIDTH, c)
