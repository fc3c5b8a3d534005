"""Packs a car, and a control law with its rays, for the compiled step."""

from functools import lru_cache

import numpy as np

from cornracer.model.car import MAX_LATENCY_DECISIONS, Car
from cornracer.model.faults import Faults
from cornracer.model.laser import Laser
from cornracer.model.laws import LAWS
from cornracer.model.laws.law import Law
from cornracer.sim.ray_groups import pack_ray_groups
from cornracer.sim.state import NO_LAW, CarConstants, Controller


def pack_car(car: Car, faults: Faults | None = None) -> CarConstants:
    """Return the numbers that compiled code needs of a car, with any faults in its physics."""
    faults = faults or Faults()
    actual = car.changed(
        friction=car.friction * (1 - faults.friction),
        drive=car.drive * (1 - faults.drive),
        speed_gain=car.speed_gain and car.speed_gain * (1 - faults.drive),
        latency=min(car.latency + faults.latency, MAX_LATENCY_DECISIONS * car.period),
        physics_rate=car.substeps * car.rate,
    )
    own = {"known_grip": car.grip, "steer_trim": faults.trim, "speed_factor": 1 + faults.odometry}
    kinds = CarConstants.__annotations__  # an int where a float belongs would compile a new kernel
    values = (
        kind(own[name] if name in own else getattr(actual, name)) for name, kind in kinds.items()
    )
    return CarConstants(*values)


@lru_cache(maxsize=16)
def pack_controller(laser: Laser, law: Law | None = None) -> Controller:
    """Return a laser's rays with the law that steers by them, or with none."""
    index = list(LAWS).index(law.name) if law else NO_LAW
    angles = np.array(laser.angles)
    cos, sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
    return Controller(index, len(angles), float(laser.range_m), cos, sin, pack_ray_groups(angles))
