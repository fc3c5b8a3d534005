"""Packs a car, and a control law with its rays, for the compiled step."""

from functools import lru_cache

import numpy as np

from cornracer.model.car import Car
from cornracer.model.laser import Laser
from cornracer.model.laws import LAWS
from cornracer.model.laws.law import Law
from cornracer.sim.ray_groups import pack_ray_groups
from cornracer.sim.state import NO_LAW, CarConstants, Controller


def pack_car(car: Car) -> CarConstants:
    """Return the numbers that compiled code needs of a car."""
    kinds = CarConstants.__annotations__  # an int where a float belongs would compile a new kernel
    return CarConstants(**{name: kind(getattr(car, name)) for name, kind in kinds.items()})


@lru_cache(maxsize=16)
def pack_controller(laser: Laser, law: Law | None = None) -> Controller:
    """Return a laser's rays with the law that steers by them, or with none."""
    index = list(LAWS).index(law.name) if law else NO_LAW
    angles = np.array(laser.angles)
    cos, sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
    return Controller(index, len(angles), float(laser.range_m), cos, sin, pack_ray_groups(angles))
