"""Slow tractors. They ignore the racers, so a flow is worked out once and then looked up."""

from typing import TYPE_CHECKING

import numpy as np

from cornracer.model.conditions import Conditions
from cornracer.track.line import Array
from cornracer.traffic.flow import flow_of
from cornracer.traffic.tractor import tractor_size

if TYPE_CHECKING:
    from cornracer.sim.world import World

__all__ = ["tractor_poses", "tractor_size"]


def tractor_poses(world: "World", conditions: Conditions, seed: int, time_s: float) -> Array:
    """(tractors, 3): x, y and heading on the track. A small track holds as many as fit."""
    if not conditions.traffic:
        return np.zeros((0, 3))
    return flow_of(world.track, world.car, conditions.traffic, seed).poses_at(time_s)
