"""The decision: hands a scan to a control law's kernel, and limits the command that it gives."""

from collections.abc import Callable
from typing import Any

from cornracer.base.inlining import inlined
from cornracer.base.simd import (
    WIDTH,
    Vector,
    broadcast,
    maximum,
    minimum,
    store,
    transpose,
)
from cornracer.base.simd_maths import clip
from cornracer.model.laws import ALL_LAWS
from cornracer.model.laws.law import measured_speed
from cornracer.sim.state import RANGE_COLUMNS, CarConstants, Controller, Floats, Record

LawKernel = Callable[..., tuple[Vector, Vector]]


def _selector(kernels: list[LawKernel], index: int = 0) -> LawKernel:
    """Return one function that calls the kernel at `controller.law`.

    Compiled code cannot look a function up in a list, so this builds a chain of if-statements.
    """
    if index == len(kernels) - 1:
        return kernels[index]
    this, later = kernels[index], _selector(kernels, index + 1)

    @inlined
    def select(car: Any, controller: Controller, batch: Record, genes: Floats, lock: Vector) -> Any:
        if controller.law == index:
            return this(car, controller, batch, genes, lock)
        return later(car, controller, batch, genes, lock)

    return select


_law_kernel = _selector([law.kernel for law in ALL_LAWS])


@inlined
def useful_lock(car: CarConstants, speed: Vector) -> Vector:
    """Return the steering angle, in rad, a little beyond the one that uses all the grip."""
    at_limit = (car.front_axle + car.rear_axle) * car.known_grip / maximum(speed * speed, 1e-3)
    return minimum(at_limit + car.lock_slack, car.lock)


@inlined
def decide(
    car: CarConstants, limit: float, controller: Controller, batch: Record, genes: Floats
) -> None:
    """Set the steering and speed commands of eight cars from their latest scans.

    `limit` is a speed limit in m/s, beside any that the autopilot has.
    """
    for ray in range(0, controller.rays, WIDTH):
        transpose(batch.ranges, ray, RANGE_COLUMNS, batch.inputs, ray * WIDTH)
    lock = useful_lock(car, measured_speed(car, batch))
    steer, target = _law_kernel(car, controller, batch, genes, lock)
    right, left = maximum(-lock, car.right_lock), minimum(lock, car.left_lock)
    store(batch.steer_command, 0, clip(steer, right, left))
    store(
        batch.speed_command,
        0,
        clip(target, broadcast(0.0), broadcast(min(limit, controller.speed_limit))),
    )
