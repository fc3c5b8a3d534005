"""The step of a heat, and its kernels. It is the lone car's step, with the other cars added.

All cars sense, then all decide and move, and then contact is settled. A car whose run has ended
leaves the track at once.
"""

from numba.cpython.unsafe.numbers import trailing_zeros

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH, fetch_and_increment, load, mask_bits, store
from cornracer.sim import disturbances, overtakes
from cornracer.sim.bump import SKIN, bump
from cornracer.sim.collision import sweep_of
from cornracer.sim.contact import find_contacts
from cornracer.sim.control import decide
from cornracer.sim.heat_state import WALL, HeatCars, HeatQueue
from cornracer.sim.jit import kernel
from cornracer.sim.native_list import item_at
from cornracer.sim.outlines import cars_within, draw_outlines
from cornracer.sim.physics import move
from cornracer.sim.progress import STALL_CHECK_DECISIONS
from cornracer.sim.state import (
    ENDLESS,
    CarConstants,
    Controller,
    Course,
    Floats,
    Record,
    Rules,
    Status,
    Walls,
)
from cornracer.sim.step import after_move, hits_wall, locate, place, report, sense

QUEUE_LENGTHS = 4.0  # a slow car is waiting if another is within this many car lengths ahead
PATIENCE_S = 5.0  # that a car may wait between two gates before the stall rule applies


@inlined
def _driving(cars: HeatCars) -> int:
    """Return a bit for each car that is on the track."""
    present = 0
    for slot in range(WIDTH):
        present |= (cars.outcomes[slot].status == Status.DRIVING) << slot
    return present


@inlined
def _line_up(course: Course, cars: HeatCars) -> None:
    """Put the cars at rest on the starts that their outcomes hold."""
    batch, pairs = cars.batches[0], cars.pairs[0]
    for slot in range(WIDTH):
        outcome = cars.outcomes[slot]
        pairs.waited_s[slot] = 0
        for other in range(WALL + 1):
            pairs.last_touch[slot, other] = 0
        if outcome.status == Status.READY:
            place(batch, slot, outcome)
            for index in range(len(cars.teams.rows)):
                place(item_at(cars.teams, index).batches[0], slot, outcome)
            report(course, batch, slot, outcome, 0, len(course.centre))
    overtakes.note_order(course, cars)


@inlined
def _sense_and_decide(
    car: CarConstants, walls: Walls, rules: Rules, cars: HeatCars, present: int
) -> None:
    """Set the commands of every car that has a controller."""
    batch = cars.batches[0]
    draw_outlines(car, batch, present, cars.outlines)
    for index in range(len(cars.teams.rows)):
        controller, slots, batches, genes = item_at(cars.teams, index)
        own, waiting = batches[0], slots & present
        if not waiting:
            continue
        while waiting:
            slot, waiting = trailing_zeros(waiting), waiting & (waiting - 1)
            seen = cars_within(batch, slot, controller.ray_range + 2 * car.length, present)
            outcome, ranges = cars.outcomes[slot], own.ranges[slot]
            sense(walls, rules, controller, batch, slot, outcome, ranges, (cars.outlines, seen))
        store(own.speed, 0, load(batch.speed, 0))
        decide(car, rules.speed_limit, controller, own, genes)
        for slot in range(WIDTH):
            if slots >> slot & 1:
                batch.steer_command[slot] = own.steer_command[slot]
                batch.speed_command[slot] = min(own.speed_command[slot], cars.speed_limits[slot])


@inlined
def _is_queueing(car: CarConstants, batch: Record, slot: int, present: int) -> bool:
    x, y = load(batch.x, 0) - batch.x[slot], load(batch.y, 0) - batch.y[slot]
    ahead = mask_bits(x * batch.cos[slot] + y * batch.sin[slot] > 0)
    return cars_within(batch, slot, QUEUE_LENGTHS * car.length, present & ahead) != 0


@inlined
def _excuse_waiting(
    car: CarConstants, rules: Rules, cars: HeatCars, slot: int, present: int
) -> None:
    """Keep the stall rule from a person, and for a while from a car that waits behind another."""
    batch, pairs, is_excused = cars.batches[0], cars.pairs[0], False
    if cars.people >> slot & 1:
        batch.odometer[slot], is_excused = 0, True
    elif abs(batch.speed[slot]) < rules.stall_speed and _is_queueing(car, batch, slot, present):
        pairs.waited_s[slot] += car.period
        is_excused = pairs.waited_s[slot] < PATIENCE_S
    if is_excused:  # it is credited with the distance that the next check asks for
        cars.outcomes[slot].moved_m = 2 * rules.stall_speed * STALL_CHECK_DECISIONS * car.period


@inlined
def _end_decision(
    car: CarConstants,
    walls: Walls,
    course: Course,
    rules: Rules,
    cars: HeatCars,
    present: int,
    culprits: int,
) -> None:
    """Check each car as a lone one is checked, and end the runs of the `culprits`."""
    batch, pairs = cars.batches[0], cars.pairs[0]
    for slot in range(WIDTH):
        if not present >> slot & 1:
            continue
        outcome, is_culprit = cars.outcomes[slot], culprits >> slot & 1
        gates_passed = outcome.gates_passed
        if cars.bump:  # the walls have been dealt with
            outcome.cell.near_end = outcome.cell.near
        if is_culprit:  # beforehand, so that it crosses no finish line
            outcome.status = Status.CRASHED.value
        _excuse_waiting(car, rules, cars, slot, present)
        after_move(car, walls, course, rules, batch, slot, outcome)
        if is_culprit:
            outcome.status = Status.CRASHED.value
        elif outcome.status == Status.CRASHED:
            outcome.wall_hits += 1
            pairs.impact[slot] = abs(batch.speed[slot])
        if outcome.gates_passed != gates_passed:
            pairs.waited_s[slot] = 0


@inlined
def _hit_walls(car: CarConstants, walls: Walls, cars: HeatCars, present: int) -> bool:
    """Return whether any car came near enough to a wall to bounce."""
    margin, is_hit = SKIN * car.width / 2, False
    for slot in range(WIDTH):
        if present >> slot & 1:
            sweep = sweep_of(cars.batches[0], slot, car.length / 2 + margin, car.width / 2 + margin)
            is_hit |= hits_wall(walls, sweep, cars.outcomes[slot])
    return is_hit


@inlined
def _drive(
    car: CarConstants,
    walls: Walls,
    course: Course,
    rules: Rules,
    errors: Rules,
    cars: HeatCars,
    decisions: int,
    bumps: bool | None,
) -> None:
    """Step a heat. Where `bumps` is None, the compiler leaves the bump rules out."""
    batch = cars.batches[0]
    if cars.outcomes[0].status == Status.READY:
        _line_up(course, cars)
    present = _driving(cars)
    for decision in range(decisions):
        if not present & cars.watched:
            break
        for slot in range(WIDTH):
            if present >> slot & 1:
                locate(walls, batch, slot, cars.outcomes[slot])
        _sense_and_decide(car, walls, rules, cars, present)
        move(car, batch, rules.tyre_limit)
        for slot in range(WIDTH if errors.control_error else 0):
            if present >> slot & 1:
                disturbances.displace(errors, walls, batch, slot, cars.outcomes[slot])
        culprits = find_contacts(car, course, cars, present)
        if bumps is not None:  # noqa: SIM102  (the compiler needs this test on its own)
            if bumps and (culprits or _hit_walls(car, walls, cars, present)):
                bump(car, walls, course, cars, present)
                culprits = 0
        _end_decision(car, walls, course, rules, cars, present, culprits)
        before, present = present, _driving(cars)
        age = cars.outcomes[trailing_zeros(before)].decisions
        is_due = present != before or age % overtakes.CHECK_DECISIONS == 0
        if is_due or decision == decisions - 1:
            for slot in range(WIDTH):
                if before >> slot & 1:
                    report(course, batch, slot, cars.outcomes[slot], 0, len(course.centre))
        if is_due:
            overtakes.count_overtakes(car, course, cars, before)


@kernel
def drive_heat(
    car: CarConstants,
    walls: Walls,
    course: Course,
    rules: Rules,
    errors: Rules,
    cars: HeatCars,
    decisions: int,
) -> None:
    """Step a heat up to `decisions` times, after lining it up if its cars are `READY`.

    Control error must come before contact is settled, so `errors` has it and `rules` must not.
    """
    _drive(car, walls, course, rules, errors, cars, decisions, cars.bump)


@kernel
def drive_heats(
    car: CarConstants,
    walls: Walls,
    course: Course,
    rules: Rules,
    errors: Rules,
    cars: HeatCars,
    queue: HeatQueue,
) -> None:
    """Run strict heats until the queue is empty. Each genome drives the watched cars."""
    genes, genomes = item_at(cars.teams, 0).genes, len(queue.genomes)
    genome = fetch_and_increment(queue.taken, 0)
    while genome < genomes:
        for slot in range(WIDTH):
            cars.outcomes[slot] = queue.starts[slot]
            if cars.watched >> slot & 1:
                for gene in range(len(genes)):
                    genes[gene, slot] = queue.genomes[genome, gene]
        _drive(car, walls, course, rules, errors, cars, ENDLESS, None)
        job = genome
        for slot in range(WIDTH):
            if cars.watched >> slot & 1:
                outcome = cars.outcomes[slot]
                outcome.job, outcome.genome = job, genome
                queue.outcomes[job] = outcome
                job += genomes
        genome = fetch_and_increment(queue.taken, 0)


@kernel
def scan_in_heat(
    car: CarConstants,
    walls: Walls,
    rules: Rules,
    controller: Controller,
    cars: HeatCars,
    slot: int,
    ranges: Floats,
) -> None:
    """Write one car's scan into `ranges`, with any number of rays. Its run is not changed."""
    batch, outcome, present = cars.batches[0], cars.outcomes[slot], _driving(cars)
    rng_state = outcome.rng_state
    outcome.rng_state ^= outcome.decisions * 40503
    draw_outlines(car, batch, present, cars.outlines)
    locate(walls, batch, slot, outcome)
    seen = cars_within(batch, slot, controller.ray_range + 2 * car.length, present)
    sense(walls, rules, controller, batch, slot, outcome, ranges, (cars.outlines, seen))
    outcome.rng_state = rng_state
