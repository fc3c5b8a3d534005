"""`PolicyDriver`: a trained policy as a driver for `cornracer race`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.api import load_car
from cornracer.base.errors import CornRacerError
from cornracer.base.simd import WIDTH
from cornracer.env.interface import Interface, checked_actions
from cornracer.model.car import ROAD
from cornracer.model.car_file import CarLike
from cornracer.sim.packing import pack_car
from cornracer.sim.scaling import OWN_STATE, command_one, observe_one
from cornracer.sim.state import BATCH, Floats

SAME_BEAM = 1e-4  # rad; it allows for a scan whose angles were rounded to float32


class PolicyDriver:
    """A driver that gives a policy the environment's observation, and follows its action.

    `policy` takes one observation and returns one action. `car` and the other arguments (`rays`,
    `field_of_view`, `min_speed`, `max_speed`, ...) must be those that it was trained with.
    """

    def __init__(
        self, policy: Callable[[Floats], ArrayLike], car: CarLike = ROAD, **interface: Any
    ) -> None:
        self._policy, self._interface = policy, Interface(load_car(car), **interface)
        vehicle, laser = self._interface.car, self._interface.laser
        if laser.range_m > vehicle.laser.range_m:
            raise CornRacerError(
                f"The policy's rays reach {laser.range_m:g} m, "
                f"and the {vehicle} car's laser only {vehicle.laser.range_m:g} m."
            )
        self._car, self._angles = pack_car(vehicle), np.array(laser.angles)
        self._batches, self._locks = np.zeros(1, BATCH), np.zeros(WIDTH, np.float32)
        self._action = np.zeros(2)

    def plan(
        self, ranges: ArrayLike, angle_min: float, angle_increment: float, speed: float
    ) -> tuple[float, float]:
        """Return (steering angle in rad, left positive; target speed in m/s)."""
        scan = np.asarray(ranges, np.float32)
        rays = scan[self._beams(len(scan), angle_min, angle_increment)]
        reach = self._interface.laser.range_m
        if reach < self._interface.car.laser.range_m:
            rays = np.minimum(rays, np.float32(reach))
        observation = np.empty(len(rays) + OWN_STATE, np.float32)
        observe_one(self._car, rays, float(speed), self._action, observation)

        self._action[:] = checked_actions(self._policy(observation), (2,))
        batch = self._batches[0]
        batch["speed"] = speed
        command_one(self._car, self._interface.scaling, self._batches, self._locks, self._action)
        return float(batch["steer_command"][0]), float(batch["speed_command"][0])

    def _beams(self, count: int, angle_min: float, increment: float) -> NDArray[np.int64]:
        """Return the index of each ray's beam in a scan."""
        places = (self._angles - angle_min + SAME_BEAM) % (2 * np.pi) - SAME_BEAM
        beams = np.rint(places / increment).astype(np.int64)
        missing = (abs(places - beams * increment) > SAME_BEAM) | (beams >= count) | (beams < 0)
        if missing.any():
            raise CornRacerError(
                f"The scan has no beam at {self._angles[missing][0]:.4f} rad, where the policy has "
                f"a ray. Race the {self._interface.car} car, with rays that lie on its beams."
            )
        return beams
