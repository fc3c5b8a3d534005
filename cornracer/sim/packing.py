"""Packs a car, and a control law with its rays, for the compiled step."""

from functools import lru_cache

import numpy as np

from cornracer.model.autopilot import Autopilot
from cornracer.model.car import MAX_LATENCY_DECISIONS, Car
from cornracer.model.faults import Faults
from cornracer.model.laser import Laser
from cornracer.model.laws import ALL_LAWS
from cornracer.model.laws.law import Law
from cornracer.sim.ray_groups import pack_joined_groups, pack_ray_groups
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
    own |= {
        f"known_{name}": getattr(car, name)
        for name in ("drive_gain", "brake_gain", "latency", "swerve_s")
    } | {"known_brake": car.usable_brake}
    kinds = CarConstants.__annotations__  # an int where a float belongs would compile a new kernel
    values = (
        kind(own[name] if name in own else getattr(actual, name)) for name, kind in kinds.items()
    )
    return CarConstants(*values)


@lru_cache(maxsize=16)
def pack_controller(laser: Laser, law: Law | None = None, limit: float | None = None) -> Controller:
    """Return a laser's rays with the law that steers by them, or with none. `limit` is in m/s."""
    index = ALL_LAWS.index(law) if law else NO_LAW
    angles = np.array(laser.angles)
    cos, sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
    steered_by = angles[: len(angles) if law else 0]  # a whole scan's table would take megabytes
    sines = np.sin(np.minimum(abs(steered_by[:, None] - steered_by), np.pi / 2)).astype(np.float32)
    groups = pack_joined_groups(angles) if laser.sees_between else pack_ray_groups(angles)
    reach, limit = float(laser.range_m), float(limit or np.inf)
    return Controller(index, len(angles), reach, cos, sin, sines, limit, groups)


def controller_of(autopilot: Autopilot) -> Controller:
    """Return an autopilot's rays, law and speed limit."""
    return pack_controller(autopilot.laser, autopilot.law, autopilot.max_speed)
