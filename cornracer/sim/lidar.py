"""Exact rays against chains of walls, all rays of one car at once.

A ray hits a wall when the wall's first end lies to its right and the second to its left. Both
walls at a vertex share that test, so no ray slips between them. The scan keeps the largest
*inverse* distance, which costs one division per wall and none per ray.
"""

from typing import NamedTuple

import numpy as np

from cornracer.sim.jit import inlined
from cornracer.sim.lanes import Lanes, larger, load, multiply_add, negative, spread, store, where
from cornracer.sim.state import CHAIN_BATCH, LANES, RAY_LANES, Floats, Pilot, Record, Walls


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
def _meet(fan: Fan, x: float, y: float, scale: float) -> Fan:
    side = multiply_add(fan.y, x, -(fan.x * y))
    hit = negative(side) & ~negative(fan.side)
    nearness = where(hit, (fan.side - side) * scale, 0.0)
    return Fan(fan.x, fan.y, side, larger(nearness, fan.nearness))


@inlined
def _prepare(pack: Record, lane: int, chains: Floats, first: int, count: int) -> None:
    """Put vertices relative to the car, each with the inverse of its wall's cross product."""
    stride = chains.shape[1]
    for done in range(0, count, LANES):
        at = first + done
        x, y = load(chains, at), load(chains, stride + at)
        wall_x, wall_y = x - load(chains, at - 1), y - load(chains, stride + at - 1)
        x, y = x - pack.x[lane], y - pack.y[lane]
        cross = x * wall_y - y * wall_x
        store(pack.chain_x, done, x)
        store(pack.chain_y, done, y)
        store(pack.chain_scale, done, where(cross > 1e-7, load(chains, 2 * stride + at) / cross, 0))


@inlined
def begin_scan(pilot: Pilot, pack: Record, lane: int) -> Scan:
    cos, sin = pack.cos[lane], pack.sin[lane]
    return _aim(pilot, 0, cos, sin), _aim(pilot, LANES, cos, sin), _aim(pilot, 2 * LANES, cos, sin)


@inlined
def trace(scan: Scan, pack: Record, lane: int, chains: Floats, first: int, end: int) -> Scan:
    """Shorten the rays by the walls of `chains[:, first:end]`."""
    a, b, c = scan
    while first < end:
        count = min(end - first, CHAIN_BATCH)
        _prepare(pack, lane, chains, first, count)
        # Two loops, because three fans at once do not fit in the processor's registers.
        for vertex in range(np.uintp(count)):
            x, y, scale = pack.chain_x[vertex], pack.chain_y[vertex], pack.chain_scale[vertex]
            a, b = _meet(a, x, y, scale), _meet(b, x, y, scale)
        for vertex in range(np.uintp(count)):
            c = _meet(c, pack.chain_x[vertex], pack.chain_y[vertex], pack.chain_scale[vertex])
        first += count
    return a, b, c


@inlined
def end_scan(scan: Scan, pack: Record, lane: int) -> None:
    store(pack.ranges, lane * RAY_LANES, 1 / scan[0].nearness)
    store(pack.ranges, lane * RAY_LANES + LANES, 1 / scan[1].nearness)
    store(pack.ranges, lane * RAY_LANES + 2 * LANES, 1 / scan[2].nearness)
