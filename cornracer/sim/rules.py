"""Packs a run's conditions as the `Rules` that the compiled step reads."""

from functools import cache
from statistics import NormalDist

import numpy as np

from cornracer.model.car import ROAD, Car
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.model.faults import Faults
from cornracer.sim.progress import STALL_CHECK_DECISIONS
from cornracer.sim.state import NO_TRAFFIC, ErrorKind, Floats, Rules
from cornracer.sim.world import World

STALL_SPEED = 0.4  # car lengths a second
ROAD_CAR_ERROR_M = 0.1  # the control error of the road car; other cars' scale with their length


@cache
def _normals() -> Floats:
    """Return standard normal numbers from the legacy generator, whose stream never changes."""
    return np.random.RandomState(0).standard_normal(2**14).astype(np.float32)


def _stall_speed(car: Car) -> float:
    """Return the mean speed, in m/s, under which a car has stalled.

    It is lowered for a long, weak or late car, which could not otherwise get away from rest.
    """
    check_s = STALL_CHECK_DECISIONS * car.period
    moving_s = check_s - car.latency
    acceleration = min(car.drive, car.grip, car.min_speed * car.drive_gain)
    reachable = min(0.45 * car.min_speed, 0.25 * acceleration * moving_s) * moving_s / check_s
    return min(STALL_SPEED * car.length, reachable)


def pack_rules(
    world: World, conditions: Conditions = IDEAL, seed: int = 0, retire: bool = True
) -> Rules:
    """Return the rules for driving under `conditions`. `seed` chooses the traffic.

    `retire` ends the run of a car that stalls or is lost. A person is given time instead.
    """
    car, traffic = world.car, NO_TRAFFIC
    if conditions.traffic:
        from cornracer.sim.traffic_table import pack_traffic

        traffic = pack_traffic(world, conditions.traffic, seed)
    return Rules(
        margin=world.slack,
        tyre_limit=1.0,
        stall_speed=_stall_speed(car) if retire else 0.0,
        clearance_range=0.0,
        sensor_noise=float(conditions.sensor_noise),
        lost_beyond=0.0,
        beam_spacing=car.beam_spacing,
        speed_limit=car.top_speed,
        control_error=ErrorKind[(conditions.control_error or "none").upper()].value,
        control_error_m=ROAD_CAR_ERROR_M * car.length / ROAD.length,
        normals=_normals(),
        traffic=traffic,
    )


def with_laser_faults(rules: Rules, faults: Faults) -> Rules:
    """Return the rules with a faulty laser's noise and lost beams."""
    lost_beyond = NormalDist().inv_cdf(1 - faults.dropouts / 2) if faults.dropouts > 1e-9 else 0.0
    noise = max(rules.sensor_noise, faults.noise)
    return rules._replace(sensor_noise=noise, lost_beyond=lost_beyond)


def measuring_clearance(rules: Rules, world: World) -> Rules:
    """Return the rules with the gap to the walls measured, as far as the cells list the walls."""
    return rules._replace(clearance_range=world.reach - world.car.radius)
