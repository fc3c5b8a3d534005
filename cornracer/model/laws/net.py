"""The net: a neural network with one hidden layer, whose outputs correct the classic law.

The genome holds the classic coefficients, and then for each hidden unit its input weights and its
two output weights. With zero weights a net drives exactly as the classic law does.
"""

from typing import Any

import numpy as np

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH, Vector, broadcast, load, multiply_add, sqrt, store
from cornracer.base.simd_maths import clip
from cornracer.model.car import Car
from cornracer.model.laser import Laser
from cornracer.model.laws.classic import classic_command, classic_kernel
from cornracer.model.laws.law import (
    Batch,
    CarConstants,
    Controller,
    Law,
    Moment,
    OwnInput,
    measured_speed,
    mirrored_rays,
)

HIDDEN_UNITS = 12
OWN_INPUTS = (  # after the rays
    OwnInput("speed", "the speed"),
    OwnInput("steer", "the last steering", is_sideways=True),
    OwnInput("error", "the speed's error"),
    OwnInput("bias", "a constant 1, the bias"),
)
_OWN_COUNT = len(OWN_INPUTS)
OUTPUTS = 2  # the changes to the steering and to the target speed
RANGE_FACTOR = 1.5  # a net's rays reach this many times as far as the classic ones
COEFFICIENT_STEP, WEIGHT_STEP = 0.2, 0.3  # how far CMA-ES moves each kind of gene


def gene_count(rays: int, own_inputs: tuple[OwnInput, ...] = OWN_INPUTS) -> int:
    """Return the length of a net's genome."""
    return rays + HIDDEN_UNITS * (rays + len(own_inputs) + OUTPUTS)


def forward_rays(car: Car, count: int) -> Laser:
    """Return `count` rays that crowd to the front, where a fast car needs them."""
    even = np.linspace(-1, 1, count)
    view = min(car.net_view, car.field_of_view / 2)
    angles = view * even * (car.net_spacing + (1 - car.net_spacing) * even**2)
    return Laser(tuple(angles.tolist()), min(car.ray_range * RANGE_FACTOR, car.laser_range))


@inlined
def scale_inputs(car: CarConstants, controller: Controller, batch: Batch, steering: Vector) -> None:
    """Write the rays and the first three own inputs. `steering` is the last, from -1 to 1.

    Each ray is measured against its usual length, so that near walls count as much as far ones.
    """
    rays, speed = controller.rays, measured_speed(car, batch)
    for ray in range(rays):
        per_usual = abs(controller.ray_sin[ray]) * (2.5 / car.road_width) + 2 / controller.ray_range
        relative = load(batch.inputs, ray * WIDTH) * per_usual
        store(batch.inputs, ray * WIDTH, 3 * (relative - 1) / (relative + 1))
    error = (load(batch.speed_command, 0) - speed) * (car.drive_gain / car.drive)
    store(batch.inputs, rays * WIDTH, speed * (4 / car.top_speed) - 2)
    store(batch.inputs, (rays + 1) * WIDTH, steering)
    store(batch.inputs, (rays + 2) * WIDTH, clip(error, broadcast(-1.0), broadcast(1.0)))


@inlined
def _add_inputs(batch: Batch, genes: np.ndarray, first: int, at: int, sums: Any) -> Any:
    """Add two weighted inputs to a unit's two sums, which keep the processor's pipeline full."""
    return (
        multiply_add(load(batch.inputs, at), load(genes, first + at), sums[0]),
        multiply_add(load(batch.inputs, at + WIDTH), load(genes, first + at + WIDTH), sums[1]),
    )


@inlined
def network(rays: int, own: int, batch: Batch, genes: np.ndarray) -> tuple[Vector, Vector]:
    """Return the two outputs. Three units are summed side by side, to share each input's load."""
    inputs, per_unit = (rays + own) * WIDTH, (rays + own + OUTPUTS) * WIDTH
    store(batch.inputs, inputs - WIDTH, broadcast(1.0))
    steer = speed = broadcast(0.0)
    for group in range(0, HIDDEN_UNITS, 3):
        first = rays * WIDTH + group * per_unit
        a = b = c = broadcast(0.0), broadcast(0.0)
        for at in range(0, inputs - WIDTH, 2 * WIDTH):
            a = _add_inputs(batch, genes, first, at, a)
            b = _add_inputs(batch, genes, first + per_unit, at, b)
            c = _add_inputs(batch, genes, first + 2 * per_unit, at, c)
        store(batch.hidden, group * WIDTH, a[0] + a[1])
        store(batch.hidden, (group + 1) * WIDTH, b[0] + b[1])
        store(batch.hidden, (group + 2) * WIDTH, c[0] + c[1])
    for unit in range(HIDDEN_UNITS):
        outputs = rays * WIDTH + unit * per_unit + inputs
        total = load(batch.hidden, unit * WIDTH)
        if (rays + own) % 2:  # the inputs were summed in pairs, which left out the last: the bias
            total += load(genes, outputs - WIDTH)
        activation = total / sqrt(multiply_add(total, total, 1.0))
        store(batch.hidden, unit * WIDTH, activation)
        steer = multiply_add(activation, load(genes, outputs), steer)
        speed = multiply_add(activation, load(genes, outputs + WIDTH), speed)
    return steer, speed


@inlined
def net_kernel(
    car: CarConstants, controller: Controller, batch: Batch, genes: np.ndarray, lock: Vector
) -> tuple[Vector, Vector]:
    """Return the classic law's steering angle and target speed, with the network's changes."""
    steer, target = classic_kernel(car, controller, batch, genes, lock)
    scale_inputs(car, controller, batch, load(batch.steer_command, 0) / lock)
    steer_change, speed_change = network(controller.rays, _OWN_COUNT, batch, genes)
    return steer + steer_change * lock, target + speed_change * (0.25 * car.top_speed)


def scaled_inputs(autopilot: dict[str, Any], moment: Moment, steering: float) -> np.ndarray:
    """Return the network's first inputs: the rays, the speed, `steering` and the speed's error."""
    car, angles = autopilot["car"], autopilot["ray_angles"]
    per_usual = abs(np.sin(angles)) * 2.5 / car["road_width"] + 2 / autopilot["ray_range"]
    relative = moment.ranges * per_usual
    error = np.clip((moment.last_target - moment.speed) * car["drive_gain"] / car["drive"], -1, 1)
    own = [4 * moment.speed / car["top_speed"] - 2, steering, error]
    return np.append(3 * (relative - 1) / (relative + 1), own)


def network_outputs(autopilot: dict[str, Any], inputs: np.ndarray) -> np.ndarray:
    """Return the network's two outputs for all its inputs but the bias."""
    weights = autopilot["genes"][len(autopilot["ray_angles"]) :]
    units = weights[: len(weights) - len(autopilot["tuning"])].reshape(-1, len(inputs) + 3)
    total = units[:, :-2] @ np.append(inputs, 1)
    return total / np.sqrt(1 + total * total) @ units[:, -2:]


def net_command(autopilot: dict[str, Any], moment: Moment) -> tuple[float, float]:
    """Return the classic command (rad, m/s), with the changes that a small network makes to it."""
    inputs = scaled_inputs(autopilot, moment, moment.last_steer / moment.lock)
    steer_change, speed_change = network_outputs(autopilot, inputs)
    steer, target = classic_command(autopilot, moment)
    top_speed = autopilot["car"]["top_speed"]
    return steer + steer_change * moment.lock, target + speed_change * 0.25 * top_speed


def mirrored_pairs(
    laser: Laser, own_inputs: tuple[OwnInput, ...] = OWN_INPUTS, tuning: int = 0
) -> np.ndarray:
    """Return a search basis, (directions, genes), that moves the units in mirror-image pairs.

    What the net learns in left turns it then knows in right turns, and the search has half as many
    numbers to find. The coefficients and each bias stay free, so a driver can favour one side.
    So do the `tuning` genes that follow the units.
    """
    rays = len(laser.angles)
    per_unit, count = rays + len(own_inputs) + OUTPUTS, gene_count(rays, own_inputs)
    genes, bias, steering_output = np.eye(count + tuning), per_unit - 3, per_unit - 2
    sideways = [rays + at for at, own in enumerate(own_inputs) if own.is_sideways]
    mirror = np.eye(per_unit)[np.r_[mirrored_rays(laser), rays:per_unit]]
    mirror[[*sideways, steering_output]] *= -1
    rows = [COEFFICIENT_STEP * genes[:rays]]
    for unit, twin in genes[rays:count].reshape(HIDDEN_UNITS // 2, 2, per_unit, -1):
        rows += [WEIGHT_STEP * (unit + mirror @ twin), WEIGHT_STEP * twin[[bias]] / 2]
    return np.concatenate([*rows, WEIGHT_STEP * genes[count:]])


LAW = Law(
    name="net",
    summary="A net adds a small neural network to the coefficients.",
    gene_count=gene_count,
    laser=forward_rays,
    kernel=net_kernel,
    twin=(classic_command, scaled_inputs, network_outputs, net_command),
    search_basis=mirrored_pairs,
    default_search="cma",
    weight_scale=0.2,
    hidden_units=HIDDEN_UNITS,
    own_inputs=OWN_INPUTS,
    extends="classic",
    for_real_cars=True,
)
