"""The record that describes a control law."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from cornracer.base.inlining import inlined
from cornracer.base.simd import Vector, load
from cornracer.model.car import Car
from cornracer.model.laser import MOST_RAYS, Laser

# The rows that a kernel may use in `batch.inputs`, `batch.hidden` and `batch.memory`.
INPUT_ROWS, HIDDEN_ROWS, MEMORY_ROWS = MOST_RAYS + 16, 32, 8

# What a kernel is given. `sim/state.py` defines the fields.
CarConstants: TypeAlias = Any  # the numbers of a `Car`, under the same names
Controller: TypeAlias = Any  # `rays`, `ray_range`, and each ray's `ray_cos` and `ray_sin`
Batch: TypeAlias = Any  # the state of eight cars


class Moment(NamedTuple):
    """What a control law knows when it decides."""

    ranges: np.ndarray  # (rays,), m
    speed: float  # m/s
    lock: float  # rad, the largest useful steering angle at this speed
    last_steer: float  # rad, the command before this one
    last_target: float  # m/s
    memory: np.ndarray  # (MEMORY_ROWS,), for the law to change; all zero at the start


class OwnInput(NamedTuple):
    """An input of a neural network that is not a ray."""

    label: str  # a word for a chart
    source: str  # as in "an input from ..."
    is_sideways: bool = False  # whether it changes its sign in a mirror


@inlined
def measured_speed(car: CarConstants, batch: Batch) -> Vector:
    """Return the speed of eight cars as their odometry gives it, in m/s, for a kernel."""
    return load(batch.speed, 0) * (1 / car.speed_factor)


def mirrored_rays(laser: Laser) -> np.ndarray:
    """Return, for each ray, the index of the ray nearest to its mirror image. Shape (rays,)."""
    directions = np.exp(1j * np.array(laser.angles))
    return abs(directions[:, None] - directions.conj()).argmin(axis=1)


@dataclass(frozen=True, kw_only=True)
class Law:
    """A control law. The genome of every law begins with one coefficient for each ray."""

    name: str  # as in `--pilot NAME`
    summary: str  # one sentence for the window
    gene_count: Callable[[int], int]  # for a number of rays
    laser: Callable[[Car, int], Laser]  # the layout of a number of rays on a car
    # Compiled: (car, controller, batch, genes, lock) -> (steering angle, target speed) of eight
    # cars. The first rows of `batch.inputs` hold the ranges. The step clips what it returns.
    kernel: Callable[..., Any]
    # The same in numpy: (autopilot, moment) -> (steering angle, target speed). The source of these
    # functions goes into an exported driver, which calls the last one.
    twin: tuple[Callable[..., Any], ...]
    # (directions, genes): how CMA-ES may change the genes, such as in mirror-image pairs.
    search_basis: Callable[[Laser], np.ndarray]
    default_search: Literal["tournament", "cma"] = "tournament"
    weight_scale: float = 1.0  # the size of the genes after the coefficients, over theirs
    hidden_units: int = 0  # of its neural network, which the window then draws
    own_inputs: tuple[OwnInput, ...] = ()  # of that network, after the rays
    # The constants, by name, that a genome's last genes set. The twin is given them as `tuning`.
    tuning: Callable[[list[float]], dict[str, float]] = lambda genes: {}
    extends: str | None = None  # the law that this one equals while its further genes are zero
    for_real_cars: bool = False  # whether it trains with safety margins on a `real` car

    def mirror(self, laser: Laser) -> np.ndarray:
        """Return the order of the genes that swaps the left and the right coefficients."""
        rays = len(laser.angles)
        return np.r_[mirrored_rays(laser), rays : self.gene_count(rays)]
