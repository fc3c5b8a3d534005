"""Packs conditions and an autopilot's rays for the compiled step."""

from functools import cache

import numpy as np

from cornracer.model.autopilot import Autopilot
from cornracer.model.car import ROAD
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.sim.fans import pack_fans
from cornracer.sim.state import Floats, Law, Pilot, Push, Rules
from cornracer.sim.world import World

STALL_SPEED = 0.4  # car lengths a second
ROAD_CAR_PUSH = 0.1  # m

_LAWS = {"classic": Law.CLASSIC, "net": Law.NET}
_PUSHES = {None: Push.NONE, "random": Push.RANDOM, "adversarial": Push.ADVERSARIAL}


@cache
def _normals() -> Floats:
    """The legacy generator's stream is frozen, so runs repeat under any numpy."""
    return np.random.RandomState(0).standard_normal(2**14).astype(np.float32)


def pack_rules(
    world: World, conditions: Conditions = IDEAL, seed: int = 0, retire: bool = True
) -> Rules:
    """`retire` ends the run of a car that stalls or is lost; people are given time."""
    car = world.car
    traffic, traffic_vertices = np.zeros((3, 0), np.float32), 0
    if conditions.traffic:
        from cornracer.traffic.table import pack_traffic

        traffic, traffic_vertices = pack_traffic(world, conditions.traffic, seed)
    return Rules(
        margin=world.slack,
        tyre_limit=1.0,
        stall_speed=STALL_SPEED * car.length if retire else 0.0,
        sensor_noise=float(conditions.sensor_noise),
        push=_PUSHES[conditions.control_error].value,
        push_m=ROAD_CAR_PUSH * car.length / ROAD.length,
        normals=_normals(),
        traffic=traffic,
        traffic_vertices=traffic_vertices,
    )


def pack_pilot(world: World, autopilot: Autopilot | None) -> Pilot:
    """Without an autopilot, Python gives the commands."""
    if autopilot is None:
        return Pilot(Law.MANUAL.value, float(world.ray_range), pack_fans([0.0])[0])
    fan = pack_fans(autopilot.ray_angles)[0]
    return Pilot(_LAWS[autopilot.pilot].value, float(autopilot.ray_range), fan)
