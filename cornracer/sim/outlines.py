"""The cars of a heat as chains of walls, which the laser traces like any others."""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH, load, mask_bits
from cornracer.sim import lidar
from cornracer.sim.state import CarConstants, Floats, Record

VERTICES = 5  # a rectangle's corners, and the first one again


def empty_outlines() -> Floats:
    """Return room for eight outlines, laid out and padded like `Walls.chains`."""
    return np.zeros((3, (VERTICES + 2) * WIDTH), np.float32)


@inlined
def draw_outlines(car: CarConstants, batch: Record, present: int, outlines: Floats) -> None:
    """Write the outline of each car that has a bit in `present`, and erase the others.

    They run clockwise, because the laser sees a wall only from its left.
    """
    length, width = np.float32(car.length / 2), np.float32(car.width / 2)
    for slot in range(WIDTH):
        x, y, cos, sin = batch.x[slot], batch.y[slot], batch.cos[slot], batch.sin[slot]
        is_present = present >> slot & 1
        if not is_present:  # an empty slot may hold any numbers
            x = y = cos = sin = np.float32(0)
        for vertex in range(VERTICES):
            at = WIDTH + VERTICES * slot + vertex
            ahead = -length if vertex == 2 or vertex == 3 else length
            left = -width if vertex == 1 or vertex == 2 else width
            outlines[0, at] = x + (ahead * cos - left * sin)
            outlines[1, at] = y + (ahead * sin + left * cos)
            outlines[2, at] = is_present if vertex else 0


@inlined
def cars_within(batch: Record, slot: int, reach: float, present: int) -> int:
    """Return a bit for each other car whose centre is within `reach` metres of this one's."""
    x, y = load(batch.x, 0) - batch.x[slot], load(batch.y, 0) - batch.y[slot]
    return mask_bits(x * x + y * y < reach * reach) & present & ~(1 << slot)


@inlined
def trace_cars(
    scan: lidar.Scan, group: Record, batch: Record, slot: int, outlines: Floats, seen: int
) -> lidar.Scan:
    """Return the rays, shortened by the cars that have a bit in `seen`."""
    while seen:  # the slots before the car's own, and then those after it
        part = seen & ((1 << slot) - 1) or seen
        first, end = trailing_zeros(part), 64 - leading_zeros(part)
        scan = lidar.trace(
            scan, group, batch, slot, outlines, WIDTH + VERTICES * first, WIDTH + VERTICES * end
        )
        seen ^= part
    return scan
