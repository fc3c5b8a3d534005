"""Sensor noise, lost beams, control error and traffic, from one car's own random numbers."""

import math

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH, absolute, copysign, load, masked, maximum, store
from cornracer.sim.collision import Point, Sweep, clearance, passes_close, touches
from cornracer.sim.lidar import RayVector, Scan
from cornracer.sim.progress import share_along
from cornracer.sim.state import GROUP_RAYS, ErrorKind, Floats, Record, Rules, Traffic, Walls


@inlined
def first_rng_state(seed: int) -> int:
    """Return the state that a car's random numbers begin in. Python may call it too."""
    return (seed * 2654435761 + 1) & 0xFFFFFFFF


@inlined
def _draw(rules: Rules, outcome: Record) -> int:
    """Return a random place in the table of normal numbers, with a group's worth after it."""
    outcome.rng_state = (outcome.rng_state * 1664525 + 1013904223) & 0xFFFFFFFF
    return (outcome.rng_state * (len(rules.normals) - GROUP_RAYS)) >> 32


@inlined
def add_noise(rules: Rules, outcome: Record, ranges: Floats, first_ray: int) -> None:
    """Add sensor noise to the ranges of one group of rays."""
    first = _draw(rules, outcome)
    for ray in range(0, GROUP_RAYS, WIDTH):
        noise = load(rules.normals, first + ray) * rules.sensor_noise
        store(ranges, first_ray + ray, maximum(load(ranges, first_ray + ray) + noise, 0.0))


@inlined
def _beside_lost(rules: Rules, rays: RayVector, at: int) -> RayVector:
    luck = load(rules.normals, at)
    turn = masked(absolute(luck) > rules.lost_beyond, copysign(rules.beam_spacing, luck))
    return RayVector(rays.x - turn * rays.y, rays.y + turn * rays.x, rays.nearness)


@inlined
def lose_beams(rules: Rules, outcome: Record, scan: Scan) -> Scan:
    """Return the rays with some turned to the next beam, which a driver reads for a lost one."""
    first = _draw(rules, outcome)
    return (
        _beside_lost(rules, scan[0], first),
        _beside_lost(rules, scan[1], first + WIDTH),
        _beside_lost(rules, scan[2], first + 2 * WIDTH),
    )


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
def displace(rules: Rules, walls: Walls, batch: Record, slot: int, outcome: Record) -> None:
    """Apply control error: push a moving car by up to `rules.control_error_m`."""
    if abs(batch.speed[slot]) < rules.control_error_m:  # m/s: a car at rest is left alone
        return
    if rules.control_error == ErrorKind.ADVERSARIAL:
        x, y = _towards_nearest_wall(walls, outcome.cell, batch.x[slot], batch.y[slot])
        size = math.sqrt(x * x + y * y)
    else:  # two coordinates of a random point on a sphere in four dimensions fill a disc evenly
        at = _draw(rules, outcome)
        x, y = rules.normals[at], rules.normals[at + 1]
        z, w = rules.normals[at + 2], rules.normals[at + 3]
        size = math.sqrt(x * x + y * y + z * z + w * w)
    scale = rules.control_error_m / (size + 1e-12)
    batch.x[slot] += x * scale
    batch.y[slot] += y * scale


@inlined
def traffic_now(traffic: Traffic, outcome: Record) -> tuple[int, int]:
    """Return the range of `traffic.chains` that holds the vehicles at this car's time."""
    moments = (traffic.chains.shape[1] - 2 * WIDTH) // traffic.vertices
    moment, again = outcome.decisions, traffic.repeat_from
    if moment >= moments:
        moment = again + (moment - again) % (moments - again)
    first = WIDTH + moment * traffic.vertices
    return first, first + traffic.vertices


@inlined
def _sides(traffic: Traffic, at: int, end: int) -> tuple[Point, Point]:
    """Return both ends of eight of the vehicles' sides. Between two vehicles a side is a point."""
    at, stride = min(at, end - WIDTH), traffic.chains.shape[1]  # never read into the next moment
    joined = load(traffic.chains, 2 * stride + at)
    x, y = load(traffic.chains, at), load(traffic.chains, stride + at)
    back_x = (load(traffic.chains, at - 1) - x) * joined
    back_y = (load(traffic.chains, stride + at - 1) - y) * joined
    return Point(x + back_x, y + back_y), Point(x, y)


@inlined
def gap_to_traffic(traffic: Traffic, body: Sweep, outcome: Record, gap: float) -> float:
    """Return the gap from the body to the nearest vehicle, in m, if that is less than `gap`."""
    first, end = traffic_now(traffic, outcome)
    for at in range(first, end, WIDTH):
        gap = min(gap, clearance(body, *_sides(traffic, at, end)))
    return gap


@inlined
def hits_traffic(traffic: Traffic, sweep: Sweep, outcome: Record) -> bool:
    """Return whether the moving body met a vehicle."""
    first, end = traffic_now(traffic, outcome)
    for at in range(first, end, WIDTH):
        start, finish = _sides(traffic, at, end)
        if passes_close(sweep, start, finish) and touches(sweep, start, finish):
            return True
    return False
