"""Sensor noise, control error and traffic, for one car. Each car draws on its own luck."""

import math

from cornracer.sim.collision import Point, Sweep, passes_close, touches
from cornracer.sim.jit import inlined
from cornracer.sim.lanes import larger, load, store
from cornracer.sim.progress import share_along
from cornracer.sim.state import LANES, RAY_LANES, Push, Record, Rules, Walls


@inlined
def _draw(rules: Rules, tally: Record) -> int:
    """A place in the table of normal numbers, with at least a scan's worth after it."""
    tally.luck = (tally.luck * 1664525 + 1013904223) & 0xFFFFFFFF
    return (tally.luck * (len(rules.normals) - RAY_LANES)) >> 32


@inlined
def blur_ranges(rules: Rules, pack: Record, lane: int, tally: Record) -> None:
    first = _draw(rules, tally)
    for ray in range(0, RAY_LANES, LANES):
        noise = load(rules.normals, first + ray) * rules.sensor_noise
        at = lane * RAY_LANES + ray
        store(pack.ranges, at, larger(load(pack.ranges, at) + noise, 0.0))


@inlined
def _towards_nearest_wall(walls: Walls, cell: Record, x: float, y: float) -> tuple[float, float]:
    nearest, way = math.inf, (0.0, 0.0)
    for end in range(cell.chain + 1, cell.chain_end):
        from_x, from_y = walls.chains[0, end - 1], walls.chains[1, end - 1]
        joined = walls.chains[2, end]
        span_x = (walls.chains[0, end] - from_x) * joined
        span_y = (walls.chains[1, end] - from_y) * joined
        share = share_along(x - from_x, y - from_y, span_x, span_y)
        to_x, to_y = from_x + share * span_x - x, from_y + share * span_y - y
        if to_x * to_x + to_y * to_y < nearest:
            nearest, way = to_x * to_x + to_y * to_y, (to_x, to_y)
    return way


@inlined
def displace(rules: Rules, walls: Walls, pack: Record, lane: int, tally: Record) -> None:
    """Push a moving car by up to `push_m`."""
    if abs(pack.speed[lane]) < rules.push_m:  # m/s: a car at rest is left alone
        return
    if rules.push == Push.ADVERSARIAL:
        x, y = _towards_nearest_wall(walls, tally.cell, pack.x[lane], pack.y[lane])
        size = math.sqrt(x * x + y * y)
    else:  # two coordinates of a random point on a sphere in four dimensions fill a disc evenly
        at = _draw(rules, tally)
        x, y = rules.normals[at], rules.normals[at + 1]
        z, w = rules.normals[at + 2], rules.normals[at + 3]
        size = math.sqrt(x * x + y * y + z * z + w * w)
    scale = rules.push_m / (size + 1e-12)
    pack.x[lane] += x * scale
    pack.y[lane] += y * scale


@inlined
def traffic_now(rules: Rules, tally: Record) -> tuple[int, int]:
    """The vertices of `rules.traffic` that hold the vehicles at this car's time."""
    moments = (rules.traffic.shape[1] - 2 * LANES) // rules.traffic_vertices
    moment, again = tally.decisions, int(rules.traffic[0, 0])  # see traffic/table.py
    if moment >= moments:
        moment = again + (moment - again) % (moments - again)
    first = LANES + moment * rules.traffic_vertices
    return first, first + rules.traffic_vertices


@inlined
def hits_traffic(rules: Rules, sweep: Sweep, tally: Record) -> bool:
    first, end = traffic_now(rules, tally)
    stride = rules.traffic.shape[1]
    for at in range(first, end, LANES):
        at = min(at, end - LANES)  # never read into the next moment
        joined = load(rules.traffic, 2 * stride + at)
        x, y = load(rules.traffic, at), load(rules.traffic, stride + at)
        back_x = (load(rules.traffic, at - 1) - x) * joined
        back_y = (load(rules.traffic, stride + at - 1) - y) * joined
        start, finish = Point(x + back_x, y + back_y), Point(x, y)
        if passes_close(sweep, start, finish) and touches(sweep, start, finish):
            return True
    return False
