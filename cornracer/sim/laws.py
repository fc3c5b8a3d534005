"""The autopilots' laws: ranges and speed in, a steering angle and a target speed out."""

from cornracer.model.car import RAYS, Car
from cornracer.sim.jit import inlined
from cornracer.sim.lanes import (
    Lanes,
    larger,
    load,
    load_strided,
    multiply_add,
    smaller,
    spread,
    sqrt,
    store,
)
from cornracer.sim.maths import atan2, clip
from cornracer.sim.state import (
    LANES,
    NET_HIDDEN,
    NET_INPUTS,
    NET_OUTPUTS,
    RAY_LANES,
    Floats,
    Law,
    Pilot,
    Record,
)


@inlined
def useful_lock(car: Car, speed: Lanes) -> Lanes:
    """Rad: a little more than the angle that uses all grip at this speed."""
    at_limit = (car.front_axle + car.rear_axle) * car.grip / larger(speed * speed, 1e-3)
    return smaller(at_limit + car.lock_slack, car.lock)


@inlined
def _resultant(pilot: Pilot, pack: Record, genes: Floats) -> tuple[Lanes, Lanes]:
    """The sum of the rays, each weighted by its coefficient. Leaves the ranges in the inputs."""
    forward = leftward = spread(0.0)
    for ray in range(RAYS):
        reach = load_strided(pack.ranges, ray, RAY_LANES)
        store(pack.inputs, ray * LANES, reach)
        weighted = reach * load(genes, ray * LANES)
        forward = multiply_add(weighted, pilot.fan.cos[ray], forward)
        leftward = multiply_add(weighted, pilot.fan.sin[ray], leftward)
    return forward, leftward


@inlined
def _scale_inputs(car: Car, pilot: Pilot, pack: Record, speed: Lanes, lock: Lanes) -> None:
    """Each ray is measured against its usual length, so that near walls count as much as far."""
    for ray in range(RAYS):
        reach = load(pack.inputs, ray * LANES)
        per_usual = abs(pilot.fan.sin[ray]) * (2.5 / car.road_width) + 2 / pilot.ray_range
        store(pack.inputs, ray * LANES, 3 * (reach * per_usual - 1) / (reach * per_usual + 1))
    error = (load(pack.speed_command, 0) - speed) * (car.drive_gain / car.drive)
    store(pack.inputs, RAYS * LANES, speed * (4 / car.top_speed) - 2)
    store(pack.inputs, (RAYS + 1) * LANES, load(pack.steer_command, 0) / lock)
    store(pack.inputs, (RAYS + 2) * LANES, clip(error, spread(-1.0), spread(1.0)))
    store(pack.inputs, (RAYS + 3) * LANES, spread(1.0))


@inlined
def _network(pack: Record, genes: Floats) -> tuple[Lanes, Lanes]:
    """Each hidden unit's genes are its input weights, then its two output weights."""
    steer = speed = spread(0.0)
    for unit in range(NET_HIDDEN):
        first = (RAYS + unit * (NET_INPUTS + NET_OUTPUTS)) * LANES
        even = odd = spread(0.0)  # two sums keep the processor's pipeline full
        for at in range(0, NET_INPUTS * LANES, 2 * LANES):
            even = multiply_add(load(pack.inputs, at), load(genes, first + at), even)
            odd = multiply_add(load(pack.inputs, at + LANES), load(genes, first + at + LANES), odd)
        total = even + odd
        firing = total / sqrt(multiply_add(total, total, 1.0))
        store(pack.hidden, unit * LANES, firing)
        steer = multiply_add(firing, load(genes, first + NET_INPUTS * LANES), steer)
        speed = multiply_add(firing, load(genes, first + (NET_INPUTS + 1) * LANES), speed)
    return steer, speed


@inlined
def decide(car: Car, pilot: Pilot, pack: Record, genes: Floats) -> None:
    """Set the commands. The network corrects the classic law, so zero weights change nothing."""
    speed = load(pack.speed, 0)
    lock = useful_lock(car, speed)
    forward, leftward = _resultant(pilot, pack, genes)
    steer = atan2(leftward, forward)
    target = larger(forward * car.classic_gain, car.walking_pace)
    if pilot.law == Law.NET:
        _scale_inputs(car, pilot, pack, speed, lock)
        steer_change, speed_change = _network(pack, genes)
        steer += steer_change * lock
        target += speed_change * (0.25 * car.top_speed)
    store(pack.forward, 0, forward)
    store(pack.leftward, 0, leftward)
    store(pack.steer_command, 0, clip(steer, -lock, lock))
    store(pack.speed_command, 0, clip(target, spread(0.0), spread(car.top_speed)))
