"""The step, and the two kernels that Python calls: `drive` and `laser`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.model.car import Car
from cornracer.sim import hazards, lidar, progress
from cornracer.sim.collision import Point, passes_close, sweep_of, touches
from cornracer.sim.jit import inlined, kernel
from cornracer.sim.lanes import load, prefetch, take_ticket
from cornracer.sim.laws import decide
from cornracer.sim.physics import move
from cornracer.sim.state import LANES, Course, Floats, Law, Pilot, Record, Rules, Status, Walls


class Seats(NamedTuple):
    """The cars being driven."""

    packs: NDArray[np.void]  # (packs,)
    tallies: NDArray[np.void]  # (packs, LANES)
    genes: Floats  # (packs, genes, LANES)


class Queue(NamedTuple):
    """The cars to drive. Threads may share one; a run's tally returns to its place when it ends."""

    tallies: NDArray[np.void]
    genomes: Floats  # (genomes, genes)
    taken: NDArray[np.int64]  # (1,)


@inlined
def _locate(walls: Walls, pack: Record, lane: int, tally: Record) -> None:
    tally.cell = walls.cells[np.uintp(lidar.locate(walls, pack.x[lane], pack.y[lane]))]
    prefetch(walls.chains, tally.cell.chain)
    prefetch(walls.chains, walls.chains.shape[1] + tally.cell.chain)


@inlined
def _sense(
    walls: Walls, rules: Rules, pilot: Pilot, pack: Record, lane: int, tally: Record
) -> None:
    cell, scan = tally.cell, lidar.begin_scan(pilot, pack, lane)
    scan = lidar.trace(scan, pilot.fan, pack, lane, walls.chains, cell.chain, cell.chain_end)
    if rules.traffic_vertices:
        first, end = hazards.traffic_now(rules, tally)
        scan = lidar.trace(scan, pilot.fan, pack, lane, rules.traffic, first, end)
    lidar.end_scan(scan, pack, lane)
    if rules.sensor_noise:
        hazards.blur_ranges(rules, pack, lane, tally)


@inlined
def _near_walls(walls: Walls, at: int) -> tuple[Point, Point]:
    """Both ends of eight walls. Any beyond a cell's own are real too."""
    near, stride = walls.near, walls.near.shape[1]
    first = Point(load(near, at), load(near, stride + at))
    return first, Point(load(near, 2 * stride + at), load(near, 3 * stride + at))


@inlined
def _has_crashed(
    car: Car, walls: Walls, rules: Rules, pack: Record, lane: int, tally: Record
) -> bool:
    sweep = sweep_of(pack, lane, car.length / 2 + rules.margin, car.width / 2 + rules.margin)
    close = False
    for at in range(tally.cell.near, tally.cell.near_end, LANES):
        close |= passes_close(sweep, *_near_walls(walls, at))
    if close:  # in a loop of its own, or the compiler prepares it at every step
        for at in range(tally.cell.near, tally.cell.near_end, LANES):
            if touches(sweep, *_near_walls(walls, at)):
                return True
    return rules.traffic_vertices > 0 and hazards.hits_traffic(rules, sweep, tally)


@inlined
def _seat(queue: Queue, pack: Record, genes: Floats, lane: int, tallies: NDArray[np.void]) -> None:
    """Put the next waiting car, if there is one, at rest in this lane."""
    job = take_ticket(queue.taken, 0)
    if job >= len(queue.tallies):
        return
    tallies[lane] = queue.tallies[job]
    tally = tallies[lane]
    tally.job, tally.status = job, Status.DRIVING.value
    for gene in range(len(genes)):
        genes[gene, lane] = queue.genomes[tally.genome, gene]
    pack.x[lane] = pack.was_x[lane] = tally.x
    pack.y[lane] = pack.was_y[lane] = tally.y
    pack.heading[lane], pack.cos[lane], pack.sin[lane] = tally.heading, tally.cos, tally.sin
    pack.speed[lane] = pack.slip[lane] = pack.yaw_rate[lane] = pack.steer[lane] = 0
    pack.steer_command[lane] = pack.speed_command[lane] = pack.delayed_steer[lane] = 0
    pack.throttle[lane] = pack.tyre_use[lane] = pack.strain[lane] = pack.odometer[lane] = 0


@inlined
def _report(course: Course, queue: Queue, pack: Record, lane: int, tally: Record) -> None:
    tally.x, tally.y, tally.heading = pack.x[lane], pack.y[lane], pack.heading[lane]
    tally.strain, tally.speed = pack.strain[lane], pack.speed[lane]
    tally.distance_m = progress.distance(course, tally.x, tally.y, tally)
    queue.tallies[tally.job] = tally


@kernel
def drive(
    car: Car,
    walls: Walls,
    course: Course,
    rules: Rules,
    pilot: Pilot,
    seats: Seats,
    queue: Queue,
    decisions: int,
) -> None:
    """Step each pack up to `decisions` times. A lane whose run ends takes the next in the queue."""
    for index in range(len(seats.packs)):
        pack, tallies, genes = seats.packs[index], seats.tallies[index], seats.genes[index]
        for lane in range(LANES):
            if tallies[lane].status == Status.EMPTY:
                _seat(queue, pack, genes, lane, tallies)
        for decision in range(decisions):
            driving = False
            for lane in range(LANES):  # all first, so that their waits for memory overlap
                if tallies[lane].status == Status.DRIVING:
                    driving = True
                    _locate(walls, pack, lane, tallies[lane])
            if not driving:
                break
            for lane in range(LANES):
                if tallies[lane].status == Status.DRIVING:
                    _sense(walls, rules, pilot, pack, lane, tallies[lane])
            if pilot.law != Law.MANUAL:
                decide(car, pilot, pack, genes)
            move(car, pack, rules.tyre_limit)
            for lane in range(LANES):
                tally = tallies[lane]
                if tally.status != Status.DRIVING:
                    continue
                tally.decisions += 1
                if rules.push:
                    hazards.displace(rules, walls, pack, lane, tally)
                if _has_crashed(car, walls, rules, pack, lane, tally):
                    tally.status = Status.CRASHED.value
                elif progress.has_stalled(car, course, rules.stall_speed, pack, lane, tally):
                    tally.status = Status.STALLED.value
                progress.pass_gates(car, course, pack, lane, tally)
                if tally.status != Status.DRIVING or decision == decisions - 1:
                    _report(course, queue, pack, lane, tally)
                if tally.status != Status.DRIVING:
                    _seat(queue, pack, genes, lane, tallies)


@kernel
def laser(
    walls: Walls, rules: Rules, pilot: Pilot, seats: Seats, fans: NDArray[np.void], out: Floats
) -> None:
    """Scan from the first seat with any number of `fans`, into a row of `out` each."""
    pack, tally = seats.packs[0], seats.tallies[0, 0]
    _locate(walls, pack, 0, tally)
    for fan in range(len(fans)):
        _sense(walls, rules, Pilot(pilot.law, pilot.ray_range, fans[fan]), pack, 0, tally)
        for ray in range(out.shape[1]):
            out[fan, ray] = pack.ranges[0, ray]
