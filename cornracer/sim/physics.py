"""The single-track model, for eight cars at once.

Forces are resolved along and across the direction of travel and are given per kilogram.
Below their limit the tyres are linear; each axle's force is cut to its friction circle.
"""

from typing import NamedTuple

from cornracer.model.car import GRAVITY, Car
from cornracer.sim.jit import inlined
from cornracer.sim.lanes import (
    Lanes,
    larger,
    load,
    magnitude,
    smaller,
    spread,
    sqrt,
    store,
    where,
    with_sign,
)
from cornracer.sim.maths import clip, cos_sin, wrap
from cornracer.sim.state import Record

# One axle may slip a little, as in a dab of the brakes, before that counts as strain.
AXLE_WEIGHT = 0.85


class AxleForce(NamedTuple):
    along: Lanes
    across: Lanes
    use: Lanes  # demand over grip; above 1 the axle slides
    asked_across: Lanes  # what a tyre without a limit would give


@inlined
def _axle_force(grip: Lanes, stiffness: float, slip: Lanes, push: Lanes, speed: Lanes) -> AxleForce:
    """`push` is the share of grip that the engine or brakes ask for."""
    across = slip * stiffness
    scrub = magnitude(across) * larger(magnitude(slip) - 1 / stiffness, 0.0)
    along = push - with_sign(scrub, speed)
    use = sqrt(along * along + across * across)
    scale = grip / larger(use, 1.0)
    return AxleForce(along * scale, across * scale, use, across * grip)


@inlined
def _speed_loop(car: Car, speed: Lanes, yaw_rate: Lanes, target: Lanes) -> Lanes:
    """The acceleration asked of the tyres, within the engine, the brakes and traction control."""
    error = target - speed
    wanted = error * where(error > 0, car.drive_gain, car.brake_gain)
    cornering = speed * yaw_rate * (1 / car.grip)
    spare = sqrt(larger(1 - cornering * cornering, car.traction_floor * car.traction_floor))
    engine = smaller(car.power / larger(speed, 1.0), smaller(spare * car.grip, car.drive))
    return clip(wanted, spread(-car.brake), engine)


@inlined
def _substep(
    car: Car, pack: Record, steer_target: Lanes, speed_target: Lanes
) -> tuple[Lanes, Lanes]:
    """One explicit Euler step. Returns the tyre use and the sideways acceleration asked for."""
    dt = car.period / car.substeps
    speed, slip, yaw_rate = load(pack.speed, 0), load(pack.slip, 0), load(pack.yaw_rate, 0)
    heading, steer = load(pack.heading, 0), load(pack.steer, 0)

    wanted = _speed_loop(car, speed, yaw_rate, speed_target)
    wheelbase = car.front_axle + car.rear_axle
    shift = wanted * (car.mass_height * car.grip / (GRAVITY * wheelbase))
    front_grip = car.grip * car.rear_axle / wheelbase - shift
    per_speed = 1 / larger(magnitude(speed), car.creep_speed)
    front_slip = (speed * (steer - slip) - yaw_rate * car.front_axle) * per_speed
    rear_slip = (yaw_rate * car.rear_axle - speed * slip) * per_speed
    push = wanted * (1 / car.grip)
    front = _axle_force(front_grip, car.front_stiffness, front_slip, push, speed)
    rear = _axle_force(car.grip - front_grip, car.rear_stiffness, rear_slip, push, speed)

    moving = with_sign(larger(magnitude(speed), 0.05 * car.creep_speed), speed)
    turning = (front.across + rear.across) / moving
    torque = front.across * car.front_axle - rear.across * car.rear_axle
    drag = speed * magnitude(speed) * car.drag
    cos, sin = cos_sin(heading + slip)
    reach = spread(car.steer_rate * dt)
    servo = clip((steer_target - steer) * car.servo_gain, -reach, reach)

    store(pack.x, 0, load(pack.x, 0) + speed * dt * cos)
    store(pack.y, 0, load(pack.y, 0) + speed * dt * sin)
    store(pack.odometer, 0, load(pack.odometer, 0) + magnitude(speed) * dt)
    store(pack.heading, 0, wrap(heading + yaw_rate * dt))
    store(pack.speed, 0, speed + (front.along + rear.along - drag) * dt)
    store(pack.slip, 0, _settled(slip + (turning - yaw_rate) * dt))
    store(pack.yaw_rate, 0, _settled(yaw_rate + torque * (dt / car.gyration)))
    store(pack.steer, 0, clip(steer + servo, spread(-car.lock), spread(car.lock)))
    store(pack.throttle, 0, wanted * where(wanted > 0, 1 / car.drive, 1 / car.brake))
    return larger(front.use, rear.use), front.asked_across + rear.asked_across


@inlined
def _settled(value: Lanes) -> Lanes:
    """Stop a decay before it reaches the subnormal numbers, which some processors crawl on."""
    return where(magnitude(value) < 1e-12, 0.0, value)


@inlined
def move(car: Car, pack: Record, tyre_limit: float) -> None:
    """Follow the commands up to the next decision."""
    store(pack.was_x, 0, load(pack.x, 0))
    store(pack.was_y, 0, load(pack.y, 0))
    store(pack.was_cos, 0, load(pack.cos, 0))
    store(pack.was_sin, 0, load(pack.sin, 0))
    steer, delayed = load(pack.steer_command, 0), load(pack.delayed_steer, 0)
    speed = clip(load(pack.speed_command, 0), spread(-car.reverse_speed), spread(car.top_speed))
    use = sideways = spread(0.0)
    for substep in range(car.substeps):
        demands = _substep(car, pack, delayed if substep < car.steer_delay else steer, speed)
        use, sideways = use + demands[0], sideways + demands[1]
    use = use * (1 / car.substeps)
    demand = larger(magnitude(sideways) * (1 / (car.substeps * car.grip)), use * AXLE_WEIGHT)
    cos, sin = cos_sin(load(pack.heading, 0))
    store(pack.cos, 0, cos)
    store(pack.sin, 0, sin)
    store(pack.delayed_steer, 0, steer)
    store(pack.tyre_use, 0, use)
    store(pack.strain, 0, load(pack.strain, 0) + larger(demand - tyre_limit, 0.0) * car.period)
