"""Progress along the course: gates crossed in order, then the way along the current leg."""

import math

import numpy as np

from cornracer.base.inlining import inlined
from cornracer.sim.state import CarConstants, Course, Record, Status

STALL_CHECK_DECISIONS = 32


@inlined
def share_along(x: float, y: float, span_x: float, span_y: float) -> float:
    """Return where, from 0 to 1, a segment from the origin comes nearest to (x, y)."""
    return min(max((x * span_x + y * span_y) / (span_x * span_x + span_y * span_y + 1e-20), 0), 1)


@inlined
def _crossing(gate: Record, batch: Record, slot: int) -> float:
    """Return the share of the last move at which the car went forwards through the gate, or -1."""
    span_x, span_y = gate.left_x - gate.right_x, gate.left_y - gate.right_y
    x, y = batch.x[slot] - gate.right_x, batch.y[slot] - gate.right_y
    past = x * span_y - y * span_x
    if past < 0:
        return -1.0
    last_x, last_y = batch.last_x[slot] - gate.right_x, batch.last_y[slot] - gate.right_y
    short = last_y * span_x - last_x * span_y
    if short <= 0:
        return -1.0
    share = short / (short + past)
    across = (last_x + share * (x - last_x)) * span_x + (last_y + share * (y - last_y)) * span_y
    return share if 0 <= across <= span_x * span_x + span_y * span_y else -1.0


@inlined
def pass_gates(
    car: CarConstants, course: Course, batch: Record, slot: int, outcome: Record
) -> None:
    """Count the gates and laps that a car's last move completed, and finish it after the last."""
    while outcome.status == Status.DRIVING:
        gate = course.gates[np.uintp(outcome.gate)]
        share = _crossing(gate, batch, slot)
        if share < 0:
            return
        batch.odometer[slot] = 0
        outcome.passed_m += gate.leg_m
        outcome.gates_passed += 1
        outcome.gate = outcome.gate + 1 if outcome.gate + 1 < len(course.gates) else 0
        if outcome.gates_passed == (outcome.laps + 1) * len(course.gates):
            outcome.lap_began_s = (outcome.decisions - 1 + share) * car.period
            outcome.laps += 1
            if outcome.laps == 1:
                outcome.first_lap_s = outcome.lap_began_s
        if outcome.gates_passed == outcome.gates_to_pass:
            outcome.status = Status.FINISHED.value
            outcome.finish_s = (outcome.decisions - 1 + share) * car.period


@inlined
def has_stalled(
    car: CarConstants, course: Course, stall_speed: float, batch: Record, slot: int, outcome: Record
) -> bool:
    """Return whether the car has nearly stopped, or driven too far without reaching its gate."""
    outcome.moved_m += abs(batch.speed[slot]) * car.period
    if outcome.decisions % STALL_CHECK_DECISIONS or stall_speed == 0:
        return False
    too_slow = outcome.moved_m < stall_speed * STALL_CHECK_DECISIONS * car.period
    outcome.moved_m = 0
    return too_slow or batch.odometer[slot] > course.gates[outcome.gate].patience_m


@inlined
def distance(course: Course, x: float, y: float, outcome: Record, first: int, end: int) -> float:
    """Return the metres along the course. Only the current leg counts, not a short cut.

    The nearest piece of the centre line is sought among those from `first` up to `end`.
    """
    if outcome.status == Status.FINISHED:
        return outcome.passed_m
    gate, line = course.gates[outcome.gate], course.centre
    nearest, along = math.inf, 0.0
    for i in range(max(gate.first_point, first), min(gate.last_point, end)):
        span_x, span_y = line[i + 1, 0] - line[i, 0], line[i + 1, 1] - line[i, 1]
        off_x, off_y = x - line[i, 0], y - line[i, 1]
        share = share_along(off_x, off_y, span_x, span_y)
        off_x, off_y = off_x - share * span_x, off_y - share * span_y
        if off_x * off_x + off_y * off_y < nearest:
            nearest = off_x * off_x + off_y * off_y
            along = line[i, 2] - line[gate.first_point, 2] + share * (line[i + 1, 2] - line[i, 2])
    return outcome.passed_m + min(along, 0.999 * gate.leg_m)
