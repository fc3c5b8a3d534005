"""Contact between the cars of a heat: finding it, counting it, and deciding who is at fault."""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH, load, mask_bits, sqrt
from cornracer.sim.boxes import Gap, first_touch
from cornracer.sim.collision import sweep_of
from cornracer.sim.heat_state import WALL, HeatCars
from cornracer.sim.state import CarConstants, Course, Record

TOUCH = 1e-3  # car widths; bodies that come this close have touched
SAME_CONTACT_S = 0.5  # touches that follow each other sooner count as one contact
CLEAR_FAULT = 2.0  # a car that closes in this many times as fast as the other is alone at fault
STANDING = 0.1  # of the other car's speed


@inlined
def _road_direction(course: Course, outcome: Record, x: float, y: float) -> tuple[float, float]:
    """Return the direction of the centre line nearest a point on a car's leg, as a unit vector."""
    gate, line, nearest, way = course.gates[outcome.gate], course.centre, math.inf, (1.0, 0.0)
    for i in range(gate.first_point, gate.last_point):
        span_x, span_y = np.float64(line[i + 1, 0] - line[i, 0]), line[i + 1, 1] - line[i, 1]
        span = math.sqrt(span_x * span_x + span_y * span_y)
        away = (line[i, 0] + span_x / 2 - x) ** 2 + (line[i, 1] + span_y / 2 - y) ** 2
        if away < nearest and span > 0:
            nearest, way = away, (span_x / span, span_y / span)
    return way


@inlined
def _move_of(batch: Record, slot: int) -> tuple[float, float]:
    return batch.x[slot] - batch.last_x[slot], batch.y[slot] - batch.last_y[slot]


@inlined
def at_fault(course: Course, cars: HeatCars, a: int, b: int, gap: Gap) -> int:
    """Return a bit for each of two touching cars that is at fault.

    A contact is along the road or across it, whichever is nearer to the way that it pushes. The car
    that moved towards the other in that direction is at fault. If that is unclear then both are,
    except for a car that was standing.
    """
    batch = cars.batches[0]
    x, y = _road_direction(course, cars.outcomes[a], batch.x[a], batch.y[a])
    along, across = gap.x * x + gap.y * y, gap.y * x - gap.x * y
    x, y = (x * along, y * along) if abs(along) > abs(across) else (-y * across, x * across)
    (a_x, a_y), (b_x, b_y) = _move_of(batch, a), _move_of(batch, b)
    a_closing, b_closing = a_x * x + a_y * y, -b_x * x - b_y * y
    a_moved, b_moved = math.hypot(a_x, a_y), math.hypot(b_x, b_y)
    if a_moved < STANDING * b_moved or b_moved < STANDING * a_moved:
        return 1 << (a if a_moved > b_moved else b)
    if max(a_closing, b_closing) > max(CLEAR_FAULT * min(a_closing, b_closing), 0.0):
        return 1 << (a if a_closing > b_closing else b)
    return 1 << a | 1 << b


@inlined
def count_touch(
    car: CarConstants, cars: HeatCars, slot: int, other: int, blamed: int, closing_speed: float
) -> None:
    """Note that a car has touched another or the `WALL`. `blamed` has a bit for each at fault."""
    pairs, outcome = cars.pairs[0], cars.outcomes[slot]
    last, now = pairs.last_touch[slot, other], outcome.decisions + 1
    pairs.last_touch[slot, other] = now
    if last and (now - last) * car.period <= max(SAME_CONTACT_S, car.period):
        return
    pairs.impact[slot] = max(closing_speed, 0.0)
    if other == WALL:
        outcome.wall_hits += 1
    else:
        outcome.contacts += 1
        outcome.contacts_at_fault += blamed >> slot & 1


@inlined
def _may_have_met(car: CarConstants, batch: Record, slot: int) -> int:
    """Return a bit for each car that was near enough to touch this one in the last move."""
    x, y = load(batch.x, 0) - batch.x[slot], load(batch.y, 0) - batch.y[slot]
    moved_x = x - (load(batch.last_x, 0) - batch.last_x[slot])
    moved_y = y - (load(batch.last_y, 0) - batch.last_y[slot])
    reach = sqrt(moved_x * moved_x + moved_y * moved_y) + (car.length + car.width)
    return mask_bits(x * x + y * y < reach * reach)


@inlined
def find_contacts(car: CarConstants, course: Course, cars: HeatCars, present: int) -> int:
    """Return a bit for each car that caused a contact in the last move.

    Under strict rules the contacts are counted too. Bumps change the move, and count their own.
    """
    batch, length, width, culprits = cars.batches[0], car.length / 2, car.width / 2, 0
    for a in range(1, WIDTH):
        near = _may_have_met(car, batch, a) & present & ((1 << a) - 1) if present >> a & 1 else 0
        while near:
            b, near = trailing_zeros(near), near & (near - 1)
            share, gap = first_touch(
                sweep_of(batch, a, length, width),
                sweep_of(batch, b, length, width),
                TOUCH * car.width,
            )
            if share > 1:
                continue
            blamed = at_fault(course, cars, a, b, gap)
            culprits |= blamed
            if not cars.bump:
                (a_x, a_y), (b_x, b_y) = _move_of(batch, a), _move_of(batch, b)
                speed = ((a_x - b_x) * gap.x + (a_y - b_y) * gap.y) / car.period
                for slot, other in ((a, b), (b, a)):
                    count_touch(car, cars, slot, other, blamed, speed)
    return culprits
