"""Exact rays against chains of walls, all rays of one car at once.

A ray hits a wall when the wall's first end lies to its right and the second to its left. Both
walls at a vertex share that test, so no ray slips between them. The scan keeps the largest
*inverse* distance, which costs one division per wall and none per ray.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from cornracer.sim.jit import inlined
from cornracer.sim.lanes import (
    Lanes,
    larger,
    load,
    multiply_add,
    negative,
    spread,
    store,
    true_lanes,
    where,
)
from cornracer.sim.state import CHAIN_BATCH, LANES, RAY_LANES, Floats, Pilot, Record, Walls

_FORWARD_BATCH = 56  # vertices, a bit each in an int64


class Fan(NamedTuple):
    """Eight rays in mid-scan."""

    x: Lanes
    y: Lanes
    side: Lanes  # of the last vertex
    nearness: Lanes  # 1/m


Scan = tuple[Fan, Fan, Fan]


@inlined
def locate(walls: Walls, x: float, y: float) -> int:
    rows, columns = walls.grid.shape
    row = min(max(int((y - walls.bottom) * walls.cells_per_metre), 0), rows - 1)
    column = min(max(int((x - walls.left) * walls.cells_per_metre), 0), columns - 1)
    return walls.grid[np.uintp(row), np.uintp(column)]


@inlined
def _aim(pilot: Pilot, first: int, cos: float, sin: float) -> Fan:
    ahead, left = load(pilot.rays, first), load(pilot.rays, RAY_LANES + first)
    x, y = ahead * cos - left * sin, ahead * sin + left * cos
    return Fan(x, y, spread(0.0), spread(1 / pilot.ray_range))


@inlined
def _meet(fan: Fan, pack: Record, at: int | np.uintp) -> Fan:
    x, y, scale = pack.chain_x[at], pack.chain_y[at], pack.chain_scale[at]
    side = multiply_add(fan.y, x, -(fan.x * y))
    hit = negative(side) & ~negative(fan.side)
    nearness = where(hit, (fan.side - side) * scale, 0.0)
    return Fan(fan.x, fan.y, side, larger(nearness, fan.nearness))


@inlined
def _looks_back(pilot: Pilot) -> bool:
    backwards = 0
    for first in range(0, RAY_LANES, LANES):
        backwards |= true_lanes(load(pilot.rays, first) < 0.01)
    return backwards != 0


@inlined
def _prepare(
    pack: Record, lane: int, chains: Floats, first: int, count: int, forwards: bool
) -> int:
    """Put vertices relative to the car, each with the inverse of its wall's cross product.

    For rays that all point `forwards`, returns a bit for each wall that they may hit.
    """
    stride, cos, sin, walls = chains.shape[1], pack.cos[lane], pack.sin[lane], 0
    for done in range(0, count, LANES):
        at = first + done
        x, y = load(chains, at), load(chains, stride + at)
        wall_x, wall_y = x - load(chains, at - 1), y - load(chains, stride + at - 1)
        x, y = x - pack.x[lane], y - pack.y[lane]
        cross = x * wall_y - y * wall_x
        scale = where(cross > 1e-7, load(chains, 2 * stride + at) / cross, 0)
        if forwards:
            is_ahead = x * cos + y * sin + larger(wall_x * -cos - wall_y * sin, 0.0) > 0
            scale = where(is_ahead, scale, 0)
            walls |= true_lanes(is_ahead) << done
        store(pack.chain_x, done, x)
        store(pack.chain_y, done, y)
        store(pack.chain_scale, done, scale)
    return walls


@inlined
def _sweep_all(scan: Scan, pack: Record, count: int) -> Scan:
    """Two loops, because three fans at once do not fit in the processor's registers."""
    a, b, c = scan
    for at in range(np.uintp(count)):
        a, b = _meet(a, pack, at), _meet(b, pack, at)
    for at in range(np.uintp(count)):
        c = _meet(c, pack, at)
    return a, b, c


@inlined
def _sweep_some(scan: Scan, pack: Record, count: int, walls: int) -> Scan:
    """Both ends of the walls whose bits are set, and the last vertex for the next batch."""
    a, b, c = scan
    last = 1 << (count - 1)
    waiting = again = (walls | walls >> 1) & (last - 1) | last
    while waiting:
        at, waiting = np.uintp(trailing_zeros(waiting)), waiting & (waiting - 1)
        a, b = _meet(a, pack, at), _meet(b, pack, at)
    while again:
        c, again = _meet(c, pack, np.uintp(trailing_zeros(again))), again & (again - 1)
    return a, b, c


@inlined
def begin_scan(pilot: Pilot, pack: Record, lane: int) -> Scan:
    cos, sin = pack.cos[lane], pack.sin[lane]
    return _aim(pilot, 0, cos, sin), _aim(pilot, LANES, cos, sin), _aim(pilot, 2 * LANES, cos, sin)


@inlined
def trace(
    scan: Scan, pilot: Pilot, pack: Record, lane: int, chains: Floats, first: int, end: int
) -> Scan:
    """Shorten the rays by the walls of `chains[:, first:end]`."""
    forwards = not _looks_back(pilot)
    while first < end:
        count = min(end - first, _FORWARD_BATCH if forwards else CHAIN_BATCH)
        walls = _prepare(pack, lane, chains, first, count, forwards)
        scan = _sweep_some(scan, pack, count, walls) if forwards else _sweep_all(scan, pack, count)
        first += count
    return scan


@inlined
def end_scan(scan: Scan, pack: Record, lane: int) -> None:
    store(pack.ranges, lane * RAY_LANES, 1 / scan[0].nearness)
    store(pack.ranges, lane * RAY_LANES + LANES, 1 / scan[1].nearness)
    store(pack.ranges, lane * RAY_LANES + 2 * LANES, 1 / scan[2].nearness)
