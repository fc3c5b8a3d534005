"""The step, and the two kernels that Python calls: `drive` and `scan`.

One step is: sense, decide, move, check for a crash, count the gates.
"""

import numpy as np
from numpy.typing import NDArray

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH, fetch_and_increment, load, prefetch
from cornracer.sim import disturbances, lidar, progress
from cornracer.sim.collision import Point, Sweep, clearance, passes_close, sweep_of, touches
from cornracer.sim.control import decide
from cornracer.sim.jit import kernel
from cornracer.sim.outlines import trace_cars
from cornracer.sim.physics import move
from cornracer.sim.state import (
    GROUP_RAYS,
    NO_LAW,
    CarConstants,
    Cars,
    Controller,
    Course,
    Floats,
    Queue,
    Record,
    Rules,
    Status,
    Walls,
)


@inlined
def place(batch: Record, slot: int, outcome: Record) -> None:
    """Put a car at rest on the start that its outcome holds."""
    outcome.status, outcome.least_clearance = Status.DRIVING.value, np.inf
    batch.x[slot] = batch.last_x[slot] = outcome.x
    batch.y[slot] = batch.last_y[slot] = outcome.y
    batch.heading[slot], batch.cos[slot], batch.sin[slot] = (
        outcome.heading,
        outcome.cos,
        outcome.sin,
    )
    batch.speed[slot] = batch.slip[slot] = batch.yaw_rate[slot] = batch.steer[slot] = 0
    batch.steer_command[slot] = batch.speed_command[slot] = 0
    batch.delayed_steer[slot] = batch.delayed_speed[slot] = 0
    for age in range(len(batch.steer_queue)):
        batch.steer_queue[age, slot] = batch.speed_queue[age, slot] = 0
    for row in range(len(batch.memory)):
        batch.memory[row, slot] = 0
    batch.throttle[slot] = batch.tyre_use[slot] = batch.odometer[slot] = 0
    batch.grip_excess[slot] = batch.tyre_use_sum[slot] = batch.steering_sum[slot] = 0


@inlined
def locate(walls: Walls, batch: Record, slot: int, outcome: Record) -> None:
    """Look up the walls that a car can hit and see, which `after_move` and `sense` need."""
    x, y = batch.x[slot], batch.y[slot]
    outcome.cell = walls.cells[np.uintp(lidar.cell_at(walls, x, y))]
    if walls.laser_offset:
        x += np.float32(walls.laser_offset) * batch.cos[slot]
        y += np.float32(walls.laser_offset) * batch.sin[slot]
        seen = walls.cells[np.uintp(lidar.cell_at(walls, x, y))]
        outcome.cell.chain, outcome.cell.chain_end = seen.chain, seen.chain_end
    batch.laser[0, slot], batch.laser[1, slot] = x, y
    prefetch(walls.chains, outcome.cell.chain)
    prefetch(walls.chains, walls.chains.shape[1] + outcome.cell.chain)


@inlined
def sense(
    walls: Walls,
    rules: Rules,
    controller: Controller,
    batch: Record,
    slot: int,
    outcome: Record,
    ranges: Floats,
    others: tuple[Floats, int] | None = None,
) -> None:
    """Write one car's scan, in m, into `ranges`, which must have room for whole groups of rays.

    In a heat, `others` is the cars' outlines and a bit for each that is in range.
    """
    cell = outcome.cell
    for index in range(len(controller.groups)):
        group = controller.groups[index]
        rays = lidar.begin_scan(group, controller.ray_range, batch, slot)
        if rules.lost_beyond:
            rays = disturbances.lose_beams(rules, outcome, rays)
        rays = lidar.trace(rays, group, batch, slot, walls.chains, cell.chain, cell.chain_end)
        if rules.traffic.vertices:
            first, end = disturbances.traffic_now(rules.traffic, outcome)
            rays = lidar.trace(rays, group, batch, slot, rules.traffic.chains, first, end)
        if others is not None:  # decided by the compiler
            rays = trace_cars(rays, group, batch, slot, others[0], others[1])
        lidar.end_scan(rays, group, batch, ranges, index * (GROUP_RAYS - group.sees_between))
    if rules.sensor_noise:
        for index in range(len(controller.groups)):
            disturbances.add_noise(rules, outcome, ranges, index * GROUP_RAYS)


@inlined
def _near_walls(walls: Walls, at: int) -> tuple[Point, Point]:
    """Return both ends of eight walls. Any beyond a cell's own are real walls too."""
    near, stride = walls.near, walls.near.shape[1]
    first = Point(load(near, at), load(near, stride + at))
    return first, Point(load(near, 2 * stride + at), load(near, 3 * stride + at))


@inlined
def hits_wall(walls: Walls, sweep: Sweep, outcome: Record) -> bool:
    """Return whether a car's moving body met a wall of its cell."""
    close = False
    for at in range(outcome.cell.near, outcome.cell.near_end, WIDTH):
        close |= passes_close(sweep, *_near_walls(walls, at))
    if close:  # in a loop of its own, or the compiler prepares it at every step
        for at in range(outcome.cell.near, outcome.cell.near_end, WIDTH):
            if touches(sweep, *_near_walls(walls, at)):
                return True
    return False


@inlined
def _has_crashed(
    car: CarConstants, walls: Walls, rules: Rules, batch: Record, slot: int, outcome: Record
) -> bool:
    sweep = sweep_of(batch, slot, car.length / 2 + rules.margin, car.width / 2 + rules.margin)
    if hits_wall(walls, sweep, outcome):
        return True
    return rules.traffic.vertices > 0 and disturbances.hits_traffic(rules.traffic, sweep, outcome)


@inlined
def _measure_clearance(
    car: CarConstants, walls: Walls, rules: Rules, batch: Record, slot: int, outcome: Record
) -> None:
    body, gap = sweep_of(batch, slot, car.length / 2, car.width / 2), rules.clearance_range
    for at in range(outcome.cell.near, outcome.cell.near_end, WIDTH):
        gap = min(gap, clearance(body, *_near_walls(walls, at)))
    if rules.traffic.vertices:
        gap = disturbances.gap_to_traffic(rules.traffic, body, outcome, gap)
    gap *= outcome.status != Status.CRASHED
    outcome.clearance_sum += gap
    outcome.least_clearance = min(outcome.least_clearance, gap)


@inlined
def after_move(
    car: CarConstants,
    walls: Walls,
    course: Course,
    rules: Rules,
    batch: Record,
    slot: int,
    outcome: Record,
) -> None:
    """End one car's decision: apply control error, then check for a crash, a stall and gates."""
    outcome.decisions += 1
    if rules.control_error:
        disturbances.displace(rules, walls, batch, slot, outcome)
    if _has_crashed(car, walls, rules, batch, slot, outcome):
        outcome.status = Status.CRASHED.value
    elif progress.has_stalled(car, course, rules.stall_speed, batch, slot, outcome):
        outcome.status = Status.STALLED.value
    if rules.clearance_range:
        _measure_clearance(car, walls, rules, batch, slot, outcome)
    progress.pass_gates(car, course, batch, slot, outcome)


@inlined
def report(course: Course, batch: Record, slot: int, outcome: Record, first: int, end: int) -> None:
    """Bring a car's outcome up to date with its slot. `first` and `end` are for `distance`."""
    outcome.x, outcome.y, outcome.heading = batch.x[slot], batch.y[slot], batch.heading[slot]
    outcome.grip_excess, outcome.speed = batch.grip_excess[slot], batch.speed[slot]
    outcome.tyre_use_sum, outcome.steering_sum = batch.tyre_use_sum[slot], batch.steering_sum[slot]
    outcome.distance_m = progress.distance(course, outcome.x, outcome.y, outcome, first, end)


@inlined
def _take_next(queue: Queue, genes: Floats, slot: int, outcomes: NDArray[np.void]) -> None:
    """Give a free slot to the next car in the queue, if there is one."""
    if queue.taken[0] >= len(queue.outcomes):  # a read is cheaper than the threads' shared count
        return
    job = fetch_and_increment(queue.taken, 0)
    if job < len(queue.outcomes):
        outcomes[slot] = queue.outcomes[job]
        outcome = outcomes[slot]
        outcome.job, outcome.status = job, Status.READY.value
        for gene in range(len(genes)):
            genes[gene, slot] = queue.genomes[outcome.genome, gene]


@kernel
def drive(
    car: CarConstants,
    walls: Walls,
    course: Course,
    rules: Rules,
    controller: Controller,
    cars: Cars,
    queue: Queue,
    decisions: int,
) -> None:
    """Step each batch up to `decisions` times.

    With a queue, a car whose run ends hands in its outcome, and the next car takes its slot.
    """
    for index in range(len(cars.batches)):
        batch, outcomes, genes = cars.batches[index], cars.outcomes[index], cars.genes[index]
        for decision in range(max(decisions, 1)):
            driving = False
            for slot in range(WIDTH):  # all first, so that their waits for memory overlap
                if outcomes[slot].status != Status.DRIVING:
                    if outcomes[slot].status == Status.EMPTY:
                        _take_next(queue, genes, slot, outcomes)
                    if outcomes[slot].status != Status.READY:
                        continue
                    place(batch, slot, outcomes[slot])
                driving = True
                locate(walls, batch, slot, outcomes[slot])
            if not driving or not decisions:
                break
            for slot in range(WIDTH):
                if outcomes[slot].status == Status.DRIVING:
                    sense(walls, rules, controller, batch, slot, outcomes[slot], batch.ranges[slot])
            if controller.law != NO_LAW:
                decide(car, rules.speed_limit, controller, batch, genes)
            move(car, batch, rules.tyre_limit)
            for slot in range(WIDTH):
                outcome = outcomes[slot]
                if outcome.status != Status.DRIVING:
                    continue
                after_move(car, walls, course, rules, batch, slot, outcome)
                if outcome.status != Status.DRIVING or decision == decisions - 1:
                    report(course, batch, slot, outcome, 0, len(course.centre))
                if outcome.status != Status.DRIVING and len(queue.outcomes):
                    queue.outcomes[outcome.job] = outcome
                    outcome.status = Status.EMPTY.value


@kernel
def scan(walls: Walls, rules: Rules, controller: Controller, cars: Cars, ranges: Floats) -> None:
    """Write the scan of the first car into `ranges`. The controller may have any number of rays."""
    batch, outcome = cars.batches[0], cars.outcomes[0, 0]
    locate(walls, batch, 0, outcome)
    sense(walls, rules, controller, batch, 0, outcome, ranges)
