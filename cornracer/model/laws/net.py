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
    measured_speed,
    mirrored_rays,
)

HIDDEN_UNITS = 12
OWN_INPUTS = 4  # after the rays: the speed, the last steering, the speed's error, and a bias of 1
OUTPUTS = 2  # the changes to the steering and to the target speed
RANGE_FACTOR = 1.5  # a net's rays reach this many times as far as the classic ones
COEFFICIENT_STEP, WEIGHT_STEP = 0.2, 0.3  # how far CMA-ES moves each kind of gene


def gene_count(rays: int) -> int:
    """Return the length of a net's genome."""
    return rays + HIDDEN_UNITS * (rays + OWN_INPUTS + OUTPUTS)


def forward_rays(car: Car, count: int) -> Laser:
    """Return `count` rays that crowd to the front, where a fast car needs them."""
    even = np.linspace(-1, 1, count)
    view = min(car.net_view, car.field_of_view / 2)
    angles = view * even * (car.net_spacing + (1 - car.net_spacing) * even**2)
    return Laser(tuple(angles.tolist()), min(car.ray_range * RANGE_FACTOR, car.laser_range))


@inlined
def _scale_inputs(car: CarConstants, controller: Controller, batch: Batch, lock: Vector) -> None:
    """Measure each ray against its usual length, so that near walls count as much as far ones."""
    rays, speed = controller.rays, measured_speed(car, batch)
    for ray in range(rays):
        per_usual = abs(controller.ray_sin[ray]) * (2.5 / car.road_width) + 2 / controller.ray_range
        relative = load(batch.inputs, ray * WIDTH) * per_usual
        store(batch.inputs, ray * WIDTH, 3 * (relative - 1) / (relative + 1))
    error = (load(batch.speed_command, 0) - speed) * (car.drive_gain / car.drive)
    store(batch.inputs, rays * WIDTH, speed * (4 / car.top_speed) - 2)
    store(batch.inputs, (rays + 1) * WIDTH, load(batch.steer_command, 0) / lock)
    store(batch.inputs, (rays + 2) * WIDTH, clip(error, broadcast(-1.0), broadcast(1.0)))
    store(batch.inputs, (rays + 3) * WIDTH, broadcast(1.0))


@inlined
def _add_inputs(batch: Batch, genes: np.ndarray, first: int, at: int, sums: Any) -> Any:
    """Add two weighted inputs to a unit's two sums, which keep the processor's pipeline full."""
    return (
        multiply_add(load(batch.inputs, at), load(genes, first + at), sums[0]),
        multiply_add(load(batch.inputs, at + WIDTH), load(genes, first + at + WIDTH), sums[1]),
    )


@inlined
def _network(rays: int, batch: Batch, genes: np.ndarray) -> tuple[Vector, Vector]:
    """Return the two outputs. Three units are summed side by side, to share each input's load."""
    inputs, per_unit = (rays + OWN_INPUTS) * WIDTH, (rays + OWN_INPUTS + OUTPUTS) * WIDTH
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
        if rays % 2:  # the inputs were summed in pairs, which left out the last: the bias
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
    _scale_inputs(car, controller, batch, lock)
    steer_change, speed_change = _network(controller.rays, batch, genes)
    return steer + steer_change * lock, target + speed_change * (0.25 * car.top_speed)


def net_command(autopilot: dict[str, Any], moment: Moment) -> tuple[float, float]:
    """Return the classic command (rad, m/s), with the changes that a small network makes to it."""
    car, angles = autopilot["car"], autopilot["ray_angles"]
    per_usual = abs(np.sin(angles)) * 2.5 / car["road_width"] + 2 / autopilot["ray_range"]
    relative = moment.ranges * per_usual
    error = np.clip((moment.last_target - moment.speed) * car["drive_gain"] / car["drive"], -1, 1)
    own = [4 * moment.speed / car["top_speed"] - 2, moment.last_steer / moment.lock, error, 1]
    inputs = np.append(3 * (relative - 1) / (relative + 1), own)

    units = autopilot["genes"][len(angles) :].reshape(-1, len(inputs) + 2)
    total = units[:, :-2] @ inputs
    steer_change, speed_change = total / np.sqrt(1 + total * total) @ units[:, -2:]
    steer, target = classic_command(autopilot, moment)
    return steer + steer_change * moment.lock, target + speed_change * 0.25 * car["top_speed"]


def mirrored_pairs(laser: Laser) -> np.ndarray:
    """Return a search basis, (directions, genes), that moves the units in mirror-image pairs.

    What the net learns in left turns it then knows in right turns, and the search has half as many
    numbers to find. The coefficients and each bias stay free, so a driver can favour one side.
    """
    rays = len(laser.angles)
    per_unit, genes = rays + OWN_INPUTS + OUTPUTS, np.eye(gene_count(rays))
    last_steering, bias, steering_output = rays + 1, rays + 3, rays + OWN_INPUTS
    mirror = np.eye(per_unit)[np.r_[mirrored_rays(laser), rays:per_unit]]
    mirror[[last_steering, steering_output]] *= -1
    rows = [COEFFICIENT_STEP * genes[:rays]]
    for unit, twin in genes[rays:].reshape(HIDDEN_UNITS // 2, 2, per_unit, -1):
        rows += [WEIGHT_STEP * (unit + mirror @ twin), WEIGHT_STEP * twin[[bias]] / 2]
    return np.concatenate(rows)


LAW = Law(
    name="net",
    summary="A net adds a small neural network to the coefficients.",
    gene_count=gene_count,
    laser=forward_rays,
    kernel=net_kernel,
    twin=(classic_command, net_command),
    search_basis=mirrored_pairs,
    default_search="cma",
    weight_scale=0.2,
    hidden_units=HIDDEN_UNITS,
    extends="classic",
    for_real_cars=True,
)
