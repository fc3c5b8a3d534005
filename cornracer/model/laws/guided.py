"""The guided net: a neural network that corrects a guide, which knows some vehicle dynamics.

The guide aims along the longest way that the car fits through, steers round things that stand in
the road, and keeps to a speed from which it can stop. The network bends its path and scales its
speed. The genome is a net's, with more inputs, followed by a gene for each constant of `Tuning`.
"""

from typing import Any

import numpy as np

from cornracer.base.inlining import inlined
from cornracer.base.simd import (
    WIDTH,
    Vector,
    absolute,
    broadcast,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    where,
)
from cornracer.base.simd_maths import clip
from cornracer.model.car import GRAVITY
from cornracer.model.laws import guide, net
from cornracer.model.laws.classic import classic_command, classic_kernel
from cornracer.model.laws.guide import Hazards, Path, Tuning, Way, hazards_in, way_in
from cornracer.model.laws.law import (
    Batch,
    CarConstants,
    Controller,
    Law,
    Moment,
    OwnInput,
    measured_speed,
)
from cornracer.model.laws.net import network_outputs, scaled_inputs

OWN_INPUTS = (
    *net.OWN_INPUTS[:-1],
    OwnInput("path", "the path's curvature", is_sideways=True),
    OwnInput("trim", "the steering of the last seconds", is_sideways=True),
    OwnInput("aim", "the direction of the way on", is_sideways=True),
    OwnInput("dodge", "the steering that would clear a thing", is_sideways=True),
    OwnInput("free", "the braking distance over the free path"),
    OwnInput("sight", "the braking distance over the sight"),
    OwnInput("threat", "a thing in the path"),
    OwnInput("its speed", "that thing's speed"),
    net.OWN_INPUTS[-1],
)
_OWN_COUNT, _USUAL = len(OWN_INPUTS), tuple(Tuning())

# Where each value lies in `batch.memory`. The twin keeps them in the same order.
AIM, CURVATURE, PATH, TRIM, THING, THING_SPEED = range(0, 6 * WIDTH, WIDTH)


@inlined
def _factor(value: Vector) -> Vector:
    """Return a positive number that is 1 for 0, and whose inverse belongs to -value."""
    size = absolute(value) + sqrt(value * value + 1)
    return where(value < 0, 1 / size, size)


def factor(value: Any) -> Any:
    """Return a positive number that is 1 for 0, and whose inverse belongs to -value."""
    return np.exp(np.arcsinh(value))


@inlined
def _tuned(genes: np.ndarray, at: int) -> tuple[Vector, Vector]:
    first = (len(genes) - len(_USUAL) + at) * WIDTH
    return (
        _factor(load(genes, first)) * _USUAL[at],
        _factor(load(genes, first + WIDTH)) * _USUAL[at + 1],
    )


@inlined
def _tuning(genes: np.ndarray) -> Tuning:
    low = _tuned(genes, 0) + _tuned(genes, 2) + _tuned(genes, 4) + _tuned(genes, 6)
    middle = _tuned(genes, 8) + _tuned(genes, 10) + _tuned(genes, 12) + _tuned(genes, 14)
    high = _tuned(genes, 16) + _tuned(genes, 18) + _tuned(genes, 20) + _tuned(genes, 22)
    return Tuning(*(low + middle + high))


@inlined
def _target_speed(
    car: CarConstants, tuning: Tuning, way: Way, path: Path, hazards: Hazards, change: Vector
) -> Vector:
    """Return the speed that the sight allows, within that which the free path allows."""
    sight = maximum(way.sight - tuning.sight_margin * car.length, 0.0)
    target = sqrt(sight * tuning.sight_braking * (2 * car.known_brake)) * _factor(change * 0.3)
    margin = tuning.path_margin * (path.speed * (0.1 + car.known_latency) + 0.3 * car.length)
    free = maximum(hazards.free - margin - (car.length / 2 - car.laser_offset), 0.0)
    safe = sqrt(free * tuning.path_braking * (2 * car.known_brake))
    return minimum(target * (1 - hazards.threat * tuning.caution), safe)


@inlined
def _hardest_braking(car: CarConstants, tuning: Tuning, path: Path) -> Vector:
    """Return the m/s^2 that the car can brake with. More would unload the rear, and spin it."""
    squared = path.speed * path.speed
    cornering = absolute(path.curvature) * squared * (1 / car.known_grip)
    used = minimum(cornering * tuning.braking_in_bends, 0.9)
    fast = 1 + squared * tuning.braking_fast * (1 / car.top_speed**2)
    return sqrt(1 - used * used) * tuning.braking * car.known_brake / fast


@inlined
def _steering_per_curvature(
    car: CarConstants, tuning: Tuning, speed: Vector, target: Vector
) -> Vector:
    """Return the m of steering angle over curvature. Braking lessens it, and drive adds to it."""
    error, wheelbase = target - speed, car.front_axle + car.rear_axle
    push = error * where(error > 0, car.known_drive_gain, 0.3 * car.known_brake_gain)
    push = clip(push, broadcast(-0.6 * car.known_brake), broadcast(car.known_brake))
    shift = push * tuning.load_shift * (car.mass_height / GRAVITY)
    shift = clip(shift, broadcast(-0.7 * car.front_axle), broadcast(0.7 * car.rear_axle))
    front = car.front_stiffness * (1 - shift * (1 / car.rear_axle))
    rear = car.rear_stiffness * (1 + shift * (1 / car.front_axle))
    understeer = (1 / front - 1 / rear) * (1 / car.known_grip)
    return maximum(wheelbase + understeer * speed * speed, 0.3 * wheelbase)


@inlined
def _follow_thing(car: CarConstants, memory: np.ndarray, thing: Vector, speed: Vector) -> None:
    """Update the estimate of the nearest thing's speed, from how its range has changed."""
    moved, before = thing - load(memory, THING), load(memory, THING_SPEED)
    measured = where(absolute(moved) < car.length, speed + moved * (1 / car.period), 0.0)
    measured = where(absolute(moved) > 0, measured, 0.0)  # nothing was in sight either time
    store(memory, THING_SPEED, before + (measured - before) * 0.2)
    store(memory, THING, thing)


@inlined
def guided_kernel(
    car: CarConstants, controller: Controller, batch: Batch, genes: np.ndarray, lock: Vector
) -> tuple[Vector, Vector]:
    """Return the guide's steering angle and target speed, with the network's changes."""
    memory, tuning, wheelbase = batch.memory, _tuning(genes), car.front_axle + car.rear_axle
    speed, bend = maximum(measured_speed(car, batch), 0.03), load(memory, PATH)
    squared = speed * speed
    lever = car.rear_axle + car.laser_offset - squared * (1 / (car.rear_stiffness * car.known_grip))
    path = Path(bend * lever, bend, speed, maximum(load(memory, THING_SPEED), 0.0))
    way = guide.find_way(car, controller, batch, tuning, load(memory, AIM))
    hazards = guide.find_hazards(car, controller, batch, tuning, way, path)
    resultant, _ = classic_kernel(car, controller, batch, genes, lock)

    most = minimum(car.known_grip / squared, car.lock / wheelbase)  # curvature
    stopping, first = squared * (0.5 / car.known_brake), (controller.rays + 3) * WIDTH
    net.scale_inputs(car, controller, batch, load(memory, CURVATURE) / most)
    own = (
        bend / most,
        load(memory, TRIM) * 2,
        way.aim * 3,
        clip(hazards.dodge / most * 2, broadcast(-2.0), broadcast(2.0)),
        4 * stopping / (stopping + hazards.free) - 1,
        6 * stopping / (stopping + way.sight) - 1.5,
        hazards.threat * 2,
        path.thing_speed * (3 / car.top_speed),
    )
    for index, value in enumerate(own):
        store(batch.inputs, first + index * WIDTH, value)
    bend_change, speed_change = net.network(controller.rays, _OWN_COUNT, batch, genes)

    aim = (way.aim - path.slip) * tuning.aim_gain + resultant * tuning.resultant_gain
    curvature = (
        aim * 2 / (car.length + speed * (1.7 * car.known_swerve_s))
        + hazards.dodge * tuning.dodge_gain
    )
    curvature += bend_change * minimum(most, 0.2 / wheelbase)
    limit = minimum(tuning.grip_used * car.known_grip / squared, car.lock / wheelbase)
    curvature = clip(curvature, -limit, limit)
    last_target = load(batch.speed_command, 0)
    slowest = minimum(speed, last_target) - _hardest_braking(car, tuning, path) * car.period
    target = maximum(_target_speed(car, tuning, way, path, hazards, speed_change), slowest)

    store(memory, AIM, way.aim)
    store(memory, CURVATURE, curvature)
    store(memory, PATH, bend + (curvature - bend) * minimum(tuning.smoothing, 1.0))
    store(memory, TRIM, load(memory, TRIM) + (curvature / most - load(memory, TRIM)) * 0.03)
    _follow_thing(car, memory, hazards.thing, speed)
    # The last target is within any speed limit, which the law is not told.
    gearing = _steering_per_curvature(car, tuning, speed, minimum(target, last_target))
    return curvature * gearing, target


def guided_speed(
    autopilot: dict[str, Any], way: Way, path: Path, hazards: Hazards, change: float, last: float
) -> float:
    """Return the target speed in m/s, from the network's `change` and the `last` target."""
    car, tuning, speed = autopilot["car"], autopilot["tuning"], path.speed
    brake, length = car["usable_brake"], car["length"]
    sight = max(way.sight - tuning["sight_margin"] * length, 0)
    target = np.sqrt(sight * tuning["sight_braking"] * 2 * brake) * factor(change * 0.3)
    margin = tuning["path_margin"] * (speed * (0.1 + car["latency"]) + 0.3 * length)
    free = max(hazards.free - margin - (length / 2 - car["laser_offset"]), 0)
    safe = np.sqrt(free * tuning["path_braking"] * 2 * brake)
    target = min(target * (1 - hazards.threat * tuning["caution"]), safe)

    used = min(abs(path.curvature) * speed**2 / car["grip"] * tuning["braking_in_bends"], 0.9)
    fast = 1 + tuning["braking_fast"] * (speed / car["top_speed"]) ** 2
    hardest = np.sqrt(1 - used**2) * tuning["braking"] * brake / fast
    return max(target, min(speed, last) - hardest * autopilot["period"])


def steering_per_curvature(autopilot: dict[str, Any], speed: float, target: float) -> float:
    """Return the m of steering angle over curvature. Braking lessens it, and drive adds to it."""
    car, error = autopilot["car"], target - speed
    push = error * (car["drive_gain"] if error > 0 else 0.3 * car["brake_gain"])
    push = min(max(push, -0.6 * car["usable_brake"]), car["usable_brake"])
    shift = push * autopilot["tuning"]["load_shift"] * car["mass_height"] / 9.81
    shift = min(max(shift, -0.7 * car["front_axle"]), 0.7 * car["rear_axle"])
    front = car["front_stiffness"] * (1 - shift / car["rear_axle"])
    rear = car["rear_stiffness"] * (1 + shift / car["front_axle"])
    understeer = (1 / front - 1 / rear) / car["grip"]
    return max(car["wheelbase"] + understeer * speed**2, 0.3 * car["wheelbase"])


def guided_command(autopilot: dict[str, Any], moment: Moment) -> tuple[float, float]:
    """Return the guide's command (rad, m/s), with the changes that a small network makes to it."""
    car, tuning, speed = autopilot["car"], autopilot["tuning"], max(moment.speed, 0.03)
    last_aim, last_curvature, bend, trim, last_thing, thing_speed = moment.memory[:6]
    lever = car["rear_axle"] + car["laser_offset"] - speed**2 / car["rear_cornering"]
    path = Path(bend * lever, bend, speed, max(thing_speed, 0))
    way = way_in(autopilot, moment.ranges, last_aim)
    hazards = hazards_in(autopilot, moment.ranges, way, path)

    tightest = car["lock"] / car["wheelbase"]
    most, stopping = min(car["grip"] / speed**2, tightest), speed**2 / 2 / car["usable_brake"]
    own = [bend / most, trim * 2, way.aim * 3, min(max(hazards.dodge / most * 2, -2), 2)]
    own += [4 * stopping / (stopping + hazards.free) - 1]
    own += [6 * stopping / (stopping + way.sight) - 1.5]
    own += [hazards.threat * 2, path.thing_speed * 3 / car["top_speed"]]
    inputs = np.append(scaled_inputs(autopilot, moment, last_curvature / most), own)
    bend_change, speed_change = network_outputs(autopilot, inputs)

    resultant, _ = classic_command(autopilot, moment)
    aim = (way.aim - path.slip) * tuning["aim_gain"] + resultant * tuning["resultant_gain"]
    look_ahead = car["length"] + speed * 1.7 * car["swerve_s"]
    curvature = aim * 2 / look_ahead + hazards.dodge * tuning["dodge_gain"]
    curvature += bend_change * min(most, 0.2 / car["wheelbase"])
    limit = min(tuning["grip_used"] * car["grip"] / speed**2, tightest)
    curvature = min(max(curvature, -limit), limit)
    target = guided_speed(autopilot, way, path, hazards, speed_change, moment.last_target)

    moved = hazards.thing - last_thing
    measured = speed + moved / autopilot["period"] if 0 < abs(moved) < car["length"] else 0
    bend += (curvature - bend) * min(tuning["smoothing"], 1)
    trim += (curvature / most - trim) * 0.03
    thing_speed += (measured - thing_speed) * 0.2
    moment.memory[:6] = way.aim, curvature, bend, trim, hazards.thing, thing_speed
    gearing = steering_per_curvature(autopilot, speed, min(target, moment.last_target))
    return curvature * gearing, target


def tuning_of(genes: list[float]) -> dict[str, float]:
    """Return the guide's constants that a genome gives, by name."""
    values = factor(np.array(genes[-len(_USUAL) :])) * _USUAL
    return dict(zip(Tuning._fields, values.tolist(), strict=True))


LAW = Law(
    name="net",
    summary="A guided net corrects a guide that dodges things and brakes in time.",
    gene_count=lambda rays: net.gene_count(rays, OWN_INPUTS) + len(_USUAL),
    laser=net.forward_rays,
    kernel=guided_kernel,
    twin=(
        *(Way, Path, Hazards, way_in, hazards_in, classic_command, scaled_inputs, network_outputs),
        *(factor, guided_speed, steering_per_curvature, guided_command),
    ),
    search_basis=lambda laser: net.mirrored_pairs(laser, OWN_INPUTS, len(_USUAL)),
    default_search="cma",
    weight_scale=0.2,
    hidden_units=net.HIDDEN_UNITS,
    own_inputs=OWN_INPUTS,
    tuning=tuning_of,
    for_real_cars=True,
)
