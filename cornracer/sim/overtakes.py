"""Counts overtakes. A car has overtaken another once it is a whole car length ahead of it."""

import math

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH
from cornracer.sim.heat_state import HeatCars
from cornracer.sim.state import CarConstants, Course

CHECK_DECISIONS = 8  # between two looks at the order, since measuring progress is slow


@inlined
def _lead_m(cars: HeatCars, a: int, b: int) -> float:
    """Return how far car `a` is ahead of car `b` along the course, in m."""
    head_start = cars.pairs[0].head_start_m
    return cars.outcomes[a].distance_m + head_start[a] - cars.outcomes[b].distance_m - head_start[b]


@inlined
def note_order(course: Course, cars: HeatCars) -> None:
    """Note the order on the start. The outcomes must be up to date."""
    pairs, lap_m = cars.pairs[0], course.centre[-1, 2]
    for a in range(WIDTH):
        outcome = cars.outcomes[a]
        leg_begins_m = course.centre[course.gates[outcome.gate].first_point, 2]
        pairs.head_start_m[a] = leg_begins_m - outcome.passed_m
        for b in range(a):
            pairs.laps_ahead[a, b] = math.floor(_lead_m(cars, a, b) / lap_m)


@inlined
def count_overtakes(car: CarConstants, course: Course, cars: HeatCars, present: int) -> None:
    """Count the changes of order since the last call, lapping included."""
    pairs, lap_m = cars.pairs[0], course.centre[-1, 2]
    for a in range(WIDTH):
        for b in range(a):
            if present >> a & present >> b & 1:
                lead = _lead_m(cars, a, b) - pairs.laps_ahead[a, b] * lap_m
                if lead > lap_m + car.length or lead < -car.length:
                    passing, passed = (a, b) if lead > 0 else (b, a)
                    pairs.laps_ahead[a, b] += 1 if lead > 0 else -1
                    cars.outcomes[passing].overtakes += 1
                    cars.outcomes[passed].overtaken += 1
