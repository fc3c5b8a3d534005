"""The single-track model, for eight cars at once.

Forces are resolved along and across the direction of travel and are given per kilogram.
Below their limit the tyres are linear; each axle's force is cut to its friction circle.
"""

from typing import NamedTuple

from cornracer.base.inlining import inlined
from cornracer.base.simd import (
    WIDTH,
    Vector,
    absolute,
    broadcast,
    copysign,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    where,
)
from cornracer.base.simd_maths import clip, cos_sin, wrap
from cornracer.model.car import GRAVITY
from cornracer.sim.state import CarConstants, Floats, Record

# One axle may slip a little, as in a dab of the brakes, before that counts as excess.
AXLE_WEIGHT = 0.85


class AxleForce(NamedTuple):
    """The force of one axle's tyres, in m/s^2 along and across the direction of travel."""

    along: Vector
    across: Vector
    use: Vector  # demand over grip; above 1 the axle slides
    asked_across: Vector  # what a tyre without a limit would give


@inlined
def _axle_force(
    grip: Vector, stiffness: float, slip: Vector, push: Vector, speed: Vector
) -> AxleForce:
    """Return an axle's force. `push` is the share of grip that the engine or brakes ask for."""
    across = slip * stiffness
    scrub = absolute(across) * maximum(absolute(slip) - 1 / stiffness, 0.0)
    along = push - copysign(scrub, speed)
    use = sqrt(along * along + across * across)
    scale = grip / maximum(use, 1.0)
    return AxleForce(along * scale, across * scale, use, across * grip)


@inlined
def _speed_loop(car: CarConstants, speed: Vector, yaw_rate: Vector, target: Vector) -> Vector:
    """Return the acceleration asked for, within the engine, the brakes and traction control."""
    error = target - speed
    wanted = error * where(error > 0, car.drive_gain, car.brake_gain)
    cornering = speed * yaw_rate * (1 / car.grip)
    spare = sqrt(maximum(1 - cornering * cornering, car.traction_floor * car.traction_floor))
    engine = minimum(car.power / maximum(speed, 1.0), minimum(spare * car.grip, car.drive))
    return clip(wanted, broadcast(-car.brake), engine)


@inlined
def _substep(
    car: CarConstants, batch: Record, steer_target: Vector, speed_target: Vector
) -> tuple[Vector, Vector]:
    """Make one explicit Euler step. Return the tyre use and the sideways acceleration asked for."""
    dt = car.period / car.substeps
    speed, slip, yaw_rate = load(batch.speed, 0), load(batch.slip, 0), load(batch.yaw_rate, 0)
    heading, steer = load(batch.heading, 0), load(batch.steer, 0)

    wanted = _speed_loop(car, speed, yaw_rate, speed_target)
    wheelbase = car.front_axle + car.rear_axle
    shift = wanted * (car.mass_height * car.grip / (GRAVITY * wheelbase))
    front_grip = car.grip * car.rear_axle / wheelbase - shift
    per_speed = 1 / maximum(absolute(speed), car.creep_speed)
    front_slip = (speed * (steer - slip) - yaw_rate * car.front_axle) * per_speed
    rear_slip = (yaw_rate * car.rear_axle - speed * slip) * per_speed
    push = wanted * (1 / car.grip)
    front = _axle_force(front_grip, car.front_stiffness, front_slip, push, speed)
    rear = _axle_force(car.grip - front_grip, car.rear_stiffness, rear_slip, push, speed)

    moving = copysign(maximum(absolute(speed), 0.05 * car.creep_speed), speed)
    turning = (front.across + rear.across) / moving
    torque = front.across * car.front_axle - rear.across * car.rear_axle
    drag = speed * absolute(speed) * car.drag
    cos, sin = cos_sin(heading + slip)
    right, left = broadcast(car.right_steer_rate * dt), broadcast(car.left_steer_rate * dt)
    servo = clip((steer_target - steer) * car.servo_gain, right, left)

    store(batch.x, 0, load(batch.x, 0) + speed * dt * cos)
    store(batch.y, 0, load(batch.y, 0) + speed * dt * sin)
    store(batch.odometer, 0, load(batch.odometer, 0) + absolute(speed) * dt)
    store(batch.heading, 0, wrap(heading + yaw_rate * dt))
    store(batch.speed, 0, speed + (front.along + rear.along - drag) * dt)
    store(batch.slip, 0, _settled(slip + (turning - yaw_rate) * dt))
    store(batch.yaw_rate, 0, _settled(yaw_rate + torque * (dt / car.gyration)))
    store(batch.steer, 0, clip(steer + servo, broadcast(car.right_lock), broadcast(car.left_lock)))
    store(batch.throttle, 0, wanted * where(wanted > 0, 1 / car.drive, 1 / car.brake))
    return maximum(front.use, rear.use), front.asked_across + rear.asked_across


@inlined
def _settled(value: Vector) -> Vector:
    """Stop a decay before it reaches the subnormal numbers, which some processors crawl on."""
    return where(absolute(value) < 1e-12, 0.0, value)


@inlined
def _arriving(queue: Floats, command: Vector, decisions: int) -> Vector:
    """Put a command into a queue, and return the one that went in `decisions` decisions ago."""
    for age in range(decisions):
        older = load(queue, age * WIDTH)
        store(queue, age * WIDTH, command)
        command = older
    return command


@inlined
def move(car: CarConstants, batch: Record, tyre_limit: float) -> None:
    """Move eight cars by their commands, up to the next decision."""
    store(batch.last_x, 0, load(batch.x, 0))
    store(batch.last_y, 0, load(batch.y, 0))
    store(batch.last_cos, 0, load(batch.cos, 0))
    store(batch.last_sin, 0, load(batch.sin, 0))
    speed = clip(
        load(batch.speed_command, 0) * car.speed_factor,
        broadcast(-car.reverse_speed),
        broadcast(car.top_speed),
    )
    speed = _arriving(batch.speed_queue, speed, car.speed_delay[0])
    steer = _arriving(batch.steer_queue, load(batch.steer_command, 0), car.steer_delay[0])
    last_steer, last_speed = load(batch.delayed_steer, 0), load(batch.delayed_speed, 0)
    use = sideways = broadcast(0.0)
    for substep in range(car.substeps):
        steer_now = last_steer if substep < car.steer_delay[1] else steer
        speed_now = last_speed if substep < car.speed_delay[1] else speed
        demands = _substep(car, batch, steer_now + car.steer_trim, speed_now)
        use, sideways = use + demands[0], sideways + demands[1]
    use = use * (1 / car.substeps)
    demand = maximum(absolute(sideways) * (1 / (car.substeps * car.grip)), use * AXLE_WEIGHT)
    cos, sin = cos_sin(load(batch.heading, 0))
    store(batch.cos, 0, cos)
    store(batch.sin, 0, sin)
    store(batch.delayed_steer, 0, steer)
    store(batch.delayed_speed, 0, speed)
    store(batch.tyre_use, 0, use)
    store(batch.tyre_use_sum, 0, load(batch.tyre_use_sum, 0) + use)
    store(batch.steering_sum, 0, load(batch.steering_sum, 0) + absolute(steer - last_steer))
    store(
        batch.grip_excess,
        0,
        load(batch.grip_excess, 0) + maximum(demand - tyre_limit, 0.0) * car.period,
    )
