"""The bump rules: cars bounce off each other and off the walls.

A decision in which anything touched is driven again in slices, each so short that no corner moves
further than a thin *skin* round the bodies. After each slice, bodies within a skin of each other
get an impulse and are moved apart. A car keeps to the path that its tyres gave it until it is
bumped, and coasts from then on. A car that is not bumped is left exactly as it was.
"""

import math

import numpy as np

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH
from cornracer.sim.boxes import Box, Gap, contact_point, gap_between
from cornracer.sim.contact import at_fault, count_touch
from cornracer.sim.heat_state import WALL, HeatCars
from cornracer.sim.impulse import collide
from cornracer.sim.lidar import cell_at
from cornracer.sim.state import CarConstants, Course, Record, Walls

SKIN = 0.02  # car widths
PASSES = 16  # over all contacts after a slice, at most, since parting two bodies may join others


@inlined
def _wrapped(angle: float) -> float:
    return (angle + math.pi) % math.tau - math.pi


@inlined
def _box_of(car: CarConstants, body: Record) -> Box:
    return Box(body.x, body.y, body.cos, body.sin, car.length / 2, car.width / 2)


@inlined
def _rewind(batch: Record, slot: int, body: Record) -> None:
    """Put a body where its car was at the decision before."""
    body.x, body.y = batch.last_x[slot], batch.last_y[slot]
    body.cos, body.sin = batch.last_cos[slot], batch.last_sin[slot]
    body.heading = math.atan2(body.sin, body.cos)


@inlined
def _read_body(car: CarConstants, batch: Record, slot: int, body: Record) -> None:
    _rewind(batch, slot, body)
    travel = np.float64(batch.heading[slot]) + batch.slip[slot]
    body.vx, body.vy = batch.speed[slot] * math.cos(travel), batch.speed[slot] * math.sin(travel)
    body.yaw_rate, body.mobility, body.is_bumped = batch.yaw_rate[slot], 1.0, False
    body.path_x = (batch.x[slot] - body.x) / car.period
    body.path_y = (batch.y[slot] - body.y) / car.period
    body.path_turn = _wrapped(batch.heading[slot] - body.heading) / car.period


@inlined
def _write_body(batch: Record, slot: int, body: Record) -> None:
    batch.x[slot], batch.y[slot], batch.heading[slot] = body.x, body.y, _wrapped(body.heading)
    batch.cos[slot], batch.sin[slot], batch.yaw_rate[slot] = body.cos, body.sin, body.yaw_rate
    ahead, left = body.vx * body.cos + body.vy * body.sin, body.vy * body.cos - body.vx * body.sin
    sign = math.copysign(1.0, ahead)  # a car that slides backwards has a negative speed
    batch.speed[slot] = sign * math.hypot(ahead, left)
    batch.slip[slot] = math.atan2(sign * left, abs(ahead))


@inlined
def _advance(car: CarConstants, cars: HeatCars, present: int, most_s: float) -> float:
    """Move the bodies on by one slice, of at most `most_s`. Return its length in s."""
    fastest, radius = 1e-9, math.hypot(car.length, car.width) / 2
    for slot in range(WIDTH):
        body = cars.bodies[slot]
        if present >> slot & 1:
            if body.is_bumped:
                body.path_x, body.path_y, body.path_turn = body.vx, body.vy, body.yaw_rate
            speed = math.sqrt(body.path_x**2 + body.path_y**2) + abs(body.path_turn) * radius
            fastest = max(fastest, speed)
    slice_s = min(SKIN * car.width / fastest, most_s)
    for slot in range(WIDTH):
        body = cars.bodies[slot]
        if present >> slot & 1:
            body.x += body.path_x * slice_s
            body.y += body.path_y * slice_s
            body.heading += body.path_turn * slice_s
            body.cos, body.sin = math.cos(body.heading), math.sin(body.heading)
    return slice_s


@inlined
def _nearest(
    car: CarConstants, walls: Walls, cars: HeatCars, present: int, slot: int
) -> tuple[int, Box, Gap]:
    """Return the slot (or `WALL`) and the box of what is nearest to a car, and the gap to it.

    Only the nearest counts, or a car that slides along a wall would catch on the next one's end.
    """
    own, near = _box_of(car, cars.bodies[slot]), walls.near
    cell = walls.cells[cell_at(walls, own.x, own.y)]
    nearest = WALL, own, Gap(math.inf, 1.0, 0.0)
    for at in range(cell.near - WIDTH, cell.near_end):  # the other cars, and then the walls
        other = min(at - cell.near + WIDTH, WALL)
        if other == WALL:
            x, y = np.float64(near[2, at] - near[0, at]), np.float64(near[3, at] - near[1, at])
            size = math.sqrt(x * x + y * y)
            box = Box(near[0, at] + x / 2, near[1, at] + y / 2, x / size, y / size, size / 2, 0.0)
        elif other != slot and present >> other & 1:
            box = _box_of(car, cars.bodies[other])
        else:
            continue
        reach = box.half_length + box.half_width + own.half_length + car.width
        if box.half_length and (box.x - own.x) ** 2 + (box.y - own.y) ** 2 < reach * reach:
            gap = gap_between(own, box)
            if gap.metres < nearest[2].metres:
                nearest = other, box, gap
    return nearest


@inlined
def _part(
    car: CarConstants, walls: Walls, course: Course, cars: HeatCars, present: int, slot: int
) -> bool:
    """Bounce a car off the nearest thing within its skin. Return whether there was one."""
    other, box, gap = _nearest(car, walls, cars, present, slot)
    skin = SKIN * car.width
    if gap.metres >= skin:
        return False
    a, b = cars.bodies[slot], cars.bodies[other]
    point = contact_point(_box_of(car, a), box, gap, skin)
    speed = collide(a, b, car.gyration, point, (gap.x, gap.y))
    shift = (1.1 * skin - gap.metres) / (a.mobility + b.mobility)
    blamed = 0 if other == WALL else at_fault(course, cars, slot, other, gap)
    for one, against, metres in ((slot, other, -shift), (other, slot, shift)):
        if one != WALL:
            body = cars.bodies[one]
            body.x, body.y, body.is_bumped = body.x + metres * gap.x, body.y + metres * gap.y, True
            count_touch(car, cars, one, against, blamed, speed)
    return True


@inlined
def _undo_overlaps(car: CarConstants, walls: Walls, cars: HeatCars, present: int) -> None:
    """Stop any car that is wedged too tightly to be parted, where it was a decision ago."""
    for _ in range(WIDTH):  # a car that goes back may be in the way of the one behind it
        for slot in range(WIDTH):
            if present >> slot & 1 and _nearest(car, walls, cars, present, slot)[2].metres < 0:
                body = cars.bodies[slot]
                _rewind(cars.batches[0], slot, body)
                body.vx, body.vy, body.yaw_rate, body.is_bumped = 0.0, 0.0, 0.0, True


@inlined
def bump(car: CarConstants, walls: Walls, course: Course, cars: HeatCars, present: int) -> None:
    """Drive the last move again with bumps, for the cars that have a bit in `present`."""
    batch, left_s = cars.batches[0], car.period
    for slot in range(WIDTH):
        _read_body(car, batch, slot, cars.bodies[slot])
    while left_s > 0:
        left_s -= _advance(car, cars, present, left_s)
        for _ in range(PASSES):
            has_parted = False
            for slot in range(WIDTH):
                if present >> slot & 1:
                    has_parted |= _part(car, walls, course, cars, present, slot)
            if not has_parted:
                break
    _undo_overlaps(car, walls, cars, present)
    for slot in range(WIDTH):
        if cars.bodies[slot].is_bumped:
            _write_body(batch, slot, cars.bodies[slot])
