"""Speeds up the laser for scans of many rays, without changing a bit of any range.

In such a scan a group's rays form a narrow fan, which few of a cell's walls reach into. Nearly all
the time would go on sorting the other walls into the group's sectors. So each wall's bearings are
worked out once for the scan, and a group traces only the stretch of walls that its fan can meet.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH, absolute, broadcast, load, mask_bits, shift_in, store, where
from cornracer.base.simd_maths import atan2, wrap
from cornracer.model.laser import Laser
from cornracer.sim.ray_groups import grouped
from cornracer.sim.state import GROUP_RAYS, Controller, Floats, Record, Rules, Walls
from cornracer.sim.step import sense

FEWEST_GROUPS = 3  # with fewer, the bearings cost more than they save
MARGIN = 1e-3  # rad, far more than the rounding of any angle here
NEARLY_HALF_A_TURN = 3.0  # rad; rounding could put so wide a wall on the wrong side of the car


class Fans(NamedTuple):
    """The directions that each group of rays covers, and one thread's room for those of walls."""

    middles: Floats  # (groups,), rad from the car's heading
    half_widths: Floats  # (groups,), rad
    wall_middles: Floats  # for the wall that ends at each vertex of a cell
    wall_half_widths: Floats


def pack_fans(laser: Laser, tracks: Iterable[Walls]) -> Fans:
    """Return a laser's fans, with room for the fullest cell of these tracks."""
    angles = grouped(laser.angles)
    low, high = angles.min(axis=1), angles.max(axis=1)
    room = WIDTH + max((each.cells["chain_end"] - each.cells["chain"]).max() for each in tracks)
    fields = (low + high) / 2, (high - low) / 2 + MARGIN, np.zeros(room), np.zeros(room)
    return Fans(*(field.astype(np.float32) for field in fields))


@inlined
def _note_bearings(fans: Fans, chains: Floats, batch: Record, slot: int, cell: Record) -> None:
    """Note the directions in which a car sees each wall of its cell."""
    stride, before = chains.shape[1], broadcast(0.0)
    for at in range(cell.chain, cell.chain_end, WIDTH):
        x, y = (
            load(chains, at) - batch.laser[0, slot],
            load(chains, stride + at) - batch.laser[1, slot],
        )
        bearings = atan2(y, x) - batch.heading[slot]
        span = wrap(bearings - shift_in(before, bearings))
        half_width = where(absolute(span) > NEARLY_HALF_A_TURN, math.tau, absolute(span) * 0.5)
        is_wall = load(chains, 2 * stride + at) > 0
        store(fans.wall_middles, at - cell.chain, bearings - span * 0.5)
        store(fans.wall_half_widths, at - cell.chain, where(is_wall, half_width, -math.inf))
        before = bearings


@inlined
def _stretch_for(fans: Fans, group: int, count: int) -> tuple[int, int]:
    """Return the first and the end of those of `count` vertices that hold a fan's walls."""
    middle, half_width, first, end = fans.middles[group], fans.half_widths[group], count, 0
    for word in range(0, count, 64):  # a bit for each wall, so that no branch depends on one
        walls = 0
        for at in range(word, min(word + 64, count), WIDTH):
            apart = absolute(wrap(load(fans.wall_middles, at) - middle))
            walls |= mask_bits(apart <= load(fans.wall_half_widths, at) + half_width) << at - word
        if walls:
            first = min(first, word + trailing_zeros(walls) - 1)
            end = word + 64 - leading_zeros(walls)
    return first, min(end, count)


@inlined
def sense_any_width(
    walls: Walls,
    rules: Rules,
    controller: Controller,
    fans: Fans,
    batch: Record,
    slot: int,
    outcome: Record,
    ranges: Floats,
) -> None:
    """Write the same scan as `step.sense`, and sooner if it has many rays."""
    cell, is_wide = outcome.cell, len(controller.groups) >= FEWEST_GROUPS
    chain, count = cell.chain, cell.chain_end - cell.chain
    if is_wide:
        _note_bearings(fans, walls.chains, batch, slot, cell)
    for index in range(len(controller.groups)):
        if is_wide:  # for this group, the car's cell lists only these walls
            first, end = _stretch_for(fans, index, count)
            cell.chain, cell.chain_end = chain + first, chain + end
        law, rays, reach, cos, sin, sines, limit, groups = controller
        one_group = Controller(law, rays, reach, cos, sin, sines, limit, groups[index : index + 1])
        sense(walls, rules, one_group, batch, slot, outcome, ranges[index * GROUP_RAYS :])
    cell.chain, cell.chain_end = chain, chain + count
