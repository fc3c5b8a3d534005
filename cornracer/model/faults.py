"""Faults: the ways in which a real car differs from its description, unknown to its driver."""

import random
from typing import NamedTuple

from cornracer.model.car import Car

_EITHER_WAY = ("trim", "odometry")


class Faults(NamedTuple):
    """One car's faults. A car file's `vary_` keys give the largest size of each."""

    friction: float = 0.0  # the share of it that is lost
    drive: float = 0.0  # the share of the drive and the brakes that is lost
    latency: float = 0.0  # s more
    trim: float = 0.0  # rad added to every steering command
    odometry: float = 0.0  # the share by which the true speed exceeds the measured
    mount: float = 0.0  # m that the laser sits ahead of where it is said to
    noise: float = 0.0  # m, the standard deviation of each ray
    dropouts: float = 0.0  # the share of the laser's beams that give no return


def largest_faults(car: Car) -> Faults:
    """Return every fault at the largest size that the car's file gives it."""
    return Faults(*(getattr(car, f"vary_{name}") for name in Faults._fields))


def draw_faults(car: Car, rng: random.Random, only: str | None = None) -> Faults:
    """Return all faults, each between none and its largest size.

    With `only`, return that one fault at its largest size instead.
    """
    sizes = {}
    for name, largest in largest_faults(car)._asdict().items():
        share = rng.random() if only is None else float(name == only)
        sizes[name] = share * largest * (rng.choice((-1, 1)) if name in _EITHER_WAY else 1)
    return Faults(**sizes)
