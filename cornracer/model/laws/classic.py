"""The classic law: steer along the weighted sum of the rays, which is called their resultant."""

import math
from typing import Any

import numpy as np

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH, Vector, broadcast, load, maximum, multiply_add, store
from cornracer.base.simd_maths import atan2
from cornracer.model.car import Car
from cornracer.model.laser import Laser
from cornracer.model.laws.law import Batch, CarConstants, Controller, Law, Moment

WIDEST_SPACING = math.tau / 8  # rad; a few rays spread further than this would miss the road ahead


def even_rays(car: Car, count: int) -> Laser:
    """Return `count` rays spread evenly over the car's field of view."""
    if car.field_of_view >= math.tau and count * WIDEST_SPACING >= math.tau:
        angles = (np.arange(count) - (count - 1) // 2) * math.tau / count
    else:
        view = min(car.field_of_view, (count - 1) * WIDEST_SPACING)
        angles = np.linspace(-view / 2, view / 2, count)
    return Laser(tuple(angles.tolist()), car.seen_range)


@inlined
def classic_kernel(
    car: CarConstants, controller: Controller, batch: Batch, genes: np.ndarray, lock: Vector
) -> tuple[Vector, Vector]:
    """Return the steering angle and the target speed, and keep the resultant for the window."""
    forward = leftward = broadcast(0.0)
    for ray in range(controller.rays):
        weighted = load(batch.inputs, ray * WIDTH) * load(genes, ray * WIDTH)
        forward = multiply_add(weighted, controller.ray_cos[ray], forward)
        leftward = multiply_add(weighted, controller.ray_sin[ray], leftward)
    store(batch.forward, 0, forward)
    store(batch.leftward, 0, leftward)
    return atan2(leftward, forward), maximum(forward * car.classic_gain, car.min_speed)


def classic_command(autopilot: dict[str, Any], moment: Moment) -> tuple[float, float]:
    """Return the resultant's angle (rad), and a target speed (m/s) from its forward part."""
    car, angles = autopilot["car"], autopilot["ray_angles"]
    resultant = (autopilot["genes"][: len(angles)] * moment.ranges) @ np.exp(1j * angles)
    return np.angle(resultant), max(resultant.real * car["classic_gain"], car["min_speed"])


LAW = Law(
    name="classic",
    summary="Classic has one coefficient for each ray.",
    gene_count=lambda rays: rays,
    laser=even_rays,
    kernel=classic_kernel,
    twin=(classic_command,),
    search_basis=lambda laser: np.eye(len(laser.angles)),
)
