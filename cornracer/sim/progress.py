"""Progress along the course: gates crossed in order, then the way along the current leg."""

import math

import numpy as np

from cornracer.model.car import Car
from cornracer.sim.jit import inlined
from cornracer.sim.state import Course, Record, Status

STALL_CHECK_DECISIONS = 32


@inlined
def share_along(x: float, y: float, span_x: float, span_y: float) -> float:
    """Where on a segment from the origin the point nearest (x, y) lies, from 0 to 1."""
    return min(max((x * span_x + y * span_y) / (span_x * span_x + span_y * span_y + 1e-20), 0), 1)


@inlined
def _crossing(gate: Record, pack: Record, lane: int) -> float:
    """The share of the last move at which the car went forwards through the gate, else -1."""
    span_x, span_y = gate.left_x - gate.right_x, gate.left_y - gate.right_y
    x, y = pack.x[lane] - gate.right_x, pack.y[lane] - gate.right_y
    past = x * span_y - y * span_x
    if past < 0:
        return -1.0
    was_x, was_y = pack.was_x[lane] - gate.right_x, pack.was_y[lane] - gate.right_y
    short = was_y * span_x - was_x * span_y
    if short <= 0:
        return -1.0
    share = short / (short + past)
    across = (was_x + share * (x - was_x)) * span_x + (was_y + share * (y - was_y)) * span_y
    return share if 0 <= across <= span_x * span_x + span_y * span_y else -1.0


@inlined
def pass_gates(car: Car, course: Course, pack: Record, lane: int, tally: Record) -> None:
    while tally.status == Status.DRIVING:
        gate = course.gates[np.uintp(tally.gate)]
        share = _crossing(gate, pack, lane)
        if share < 0:
            return
        pack.odometer[lane] = 0
        tally.passed_m += gate.leg_m
        tally.gates_passed += 1
        tally.gate = tally.gate + 1 if tally.gate + 1 < len(course.gates) else 0
        if tally.gates_passed == (tally.laps + 1) * len(course.gates):
            tally.lap_began_s = (tally.decisions - 1 + share) * car.period
            tally.laps += 1
            if tally.laps == 1:
                tally.first_lap_s = tally.lap_began_s
        if tally.gates_passed == tally.gates_to_pass:
            tally.status = Status.FINISHED.value


@inlined
def has_stalled(
    car: Car, course: Course, stall_speed: float, pack: Record, lane: int, tally: Record
) -> bool:
    """Whether the car crawls, or has driven too far without reaching its gate."""
    tally.moved_m += abs(pack.speed[lane]) * car.period
    if tally.decisions % STALL_CHECK_DECISIONS or stall_speed == 0:
        return False
    crawls = tally.moved_m < stall_speed * STALL_CHECK_DECISIONS * car.period
    tally.moved_m = 0
    return crawls or pack.odometer[lane] > course.gates[tally.gate].patience_m


@inlined
def distance(course: Course, x: float, y: float, tally: Record) -> float:
    """Metres along the course. Only the current leg is searched, so other lanes earn nothing."""
    if tally.status == Status.FINISHED:
        return tally.passed_m
    gate, line = course.gates[tally.gate], course.centre
    nearest, along = math.inf, 0.0
    for i in range(gate.first_point, gate.last_point):
        span_x, span_y = line[i + 1, 0] - line[i, 0], line[i + 1, 1] - line[i, 1]
        off_x, off_y = x - line[i, 0], y - line[i, 1]
        share = share_along(off_x, off_y, span_x, span_y)
        off_x, off_y = off_x - share * span_x, off_y - share * span_y
        if off_x * off_x + off_y * off_y < nearest:
            nearest = off_x * off_x + off_y * off_y
            along = line[i, 2] - line[gate.first_point, 2] + share * (line[i + 1, 2] - line[i, 2])
    return tally.passed_m + min(along, 0.999 * gate.leg_m)
