"""Exact rays against chains of walls, all rays of one car at once.

The rays' lines cut the plane round the car into sectors, and `sim/fans.py` tabulates which rays
each sector lies to the left of. A ray hits a wall when the wall's first end lies to its right and
the second to its left. Both walls at a vertex share its sector, so no ray slips between them, and
most walls lie within one sector and cost nothing more. The scan keeps the largest *inverse*
distance, which costs one division per wall and none per ray.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from cornracer.sim.jit import inlined
from cornracer.sim.lanes import (
    Lanes,
    Wholes,
    larger,
    load,
    magnitude,
    multiply_add,
    only,
    shifted,
    spread,
    store,
    true_lanes,
    zeros,
)
from cornracer.sim.state import CHAIN_BATCH, LANES, RAY_LANES, Floats, Pilot, Record, Walls


class Rays(NamedTuple):
    """Eight rays in mid-scan."""

    x: Lanes
    y: Lanes
    nearness: Lanes  # 1/m


Scan = tuple[Rays, Rays, Rays]


@inlined
def locate(walls: Walls, x: float, y: float) -> int:
    rows, columns = walls.grid.shape
    row = min(max(int((y - walls.bottom) * walls.cells_per_metre), 0), rows - 1)
    column = min(max(int((x - walls.left) * walls.cells_per_metre), 0), columns - 1)
    return walls.grid[np.uintp(row), np.uintp(column)]


@inlined
def _aim(pilot: Pilot, first: int, cos: float, sin: float) -> Rays:
    ahead, left = load(pilot.fan.cos, first), load(pilot.fan.sin, first)
    x, y = ahead * cos - left * sin, ahead * sin + left * cos
    return Rays(x, y, spread(1 / pilot.ray_range))


@inlined
def _sectors(fan: Record, ahead: Lanes, left: Lanes) -> Wholes:
    """Four times the slopes exceeded, plus two if behind, plus one if to the right."""
    slope, sectors = magnitude(left / ahead), zeros()
    for at in range(np.uintp(fan.slope_count)):
        sectors -= slope > fan.slopes[at]
    sectors += sectors - (ahead < 0)
    return sectors + sectors - (left < 0)


@inlined
def _prepare(fan: Record, pack: Record, lane: int, chains: Floats, first: int, count: int) -> int:
    """Note each vertex's sector and its wall's line. Returns a bit for each wall to trace."""
    stride, cos, sin = chains.shape[1], pack.cos[lane], pack.sin[lane]
    car_x, car_y, before = pack.x[lane], pack.y[lane], zeros()
    walls = behind = 0
    for done in range(0, count, LANES):
        at = first + done
        x, y = load(chains, at), load(chains, stride + at)
        wall_x, wall_y = x - load(chains, at - 1), y - load(chains, stride + at - 1)
        x, y = x - car_x, y - car_y
        ahead, left = multiply_add(x, cos, y * sin), multiply_add(y, cos, x * -sin)
        sectors = _sectors(fan, ahead, left)
        facing = (x * wall_y - y * wall_x) * load(chains, 2 * stride + at)
        scale = 1 / facing
        store(pack.wall_sector, done, sectors)
        store(pack.wall_x, done, wall_y * scale)
        store(pack.wall_y, done, -wall_x * scale)
        walls |= true_lanes((facing > 1e-7) & (sectors != shifted(before, sectors))) << done
        behind |= true_lanes(ahead < 0) << done
        before = sectors
    out_of_view = behind & behind << 1 & fan.forwards
    return walls & ~out_of_view & (1 << count) - 2


@inlined
def _meet(rays: Rays, first: int, fan: Record, pack: Record, wall: np.uintp) -> Rays:
    start, end = pack.wall_sector[wall - np.uintp(1)], pack.wall_sector[wall]
    hit = load(fan.left_of, end * RAY_LANES + first) & ~load(fan.left_of, start * RAY_LANES + first)
    nearness = multiply_add(rays.x, pack.wall_x[wall], rays.y * pack.wall_y[wall])
    return Rays(rays.x, rays.y, larger(only(hit, nearness), rays.nearness))


@inlined
def begin_scan(pilot: Pilot, pack: Record, lane: int) -> Scan:
    cos, sin = pack.cos[lane], pack.sin[lane]
    return _aim(pilot, 0, cos, sin), _aim(pilot, LANES, cos, sin), _aim(pilot, 2 * LANES, cos, sin)


@inlined
def trace(
    scan: Scan, fan: Record, pack: Record, lane: int, chains: Floats, first: int, end: int
) -> Scan:
    """Shorten the rays by the walls of `chains[:, first:end]`."""
    a, b, c = scan
    while first + 1 < end:
        walls = _prepare(fan, pack, lane, chains, first, min(end - first, CHAIN_BATCH))
        while walls:
            wall, walls = np.uintp(trailing_zeros(walls)), walls & (walls - 1)
            a = _meet(a, 0, fan, pack, wall)
            b = _meet(b, LANES, fan, pack, wall)
            c = _meet(c, 2 * LANES, fan, pack, wall)
        first += CHAIN_BATCH - 1  # a batch's first vertex only begins a wall
    return a, b, c


@inlined
def end_scan(scan: Scan, pack: Record, lane: int) -> None:
    store(pack.ranges, lane * RAY_LANES, 1 / scan[0].nearness)
    store(pack.ranges, lane * RAY_LANES + LANES, 1 / scan[1].nearness)
    store(pack.ranges, lane * RAY_LANES + 2 * LANES, 1 / scan[2].nearness)
