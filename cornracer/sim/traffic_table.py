"""Vehicles on a timetable, as the table that the compiled step reads."""

import numpy as np

from cornracer.base.simd import WIDTH
from cornracer.sim.state import NO_TRAFFIC, Traffic
from cornracer.sim.walls import padded
from cornracer.sim.world import World
from cornracer.track.line import Array
from cornracer.traffic.flow import flow_of
from cornracer.traffic.tractor import tractor_for

_OUTLINE = [0, 1, 2, 3, 0]


def pack_traffic(world: World, count: int, seed: int) -> Traffic:
    """Return the outlines of up to `count` tractors at each decision of their flow."""
    flow = flow_of(world.track, world.car, count, seed)
    if not flow.lanes:
        return NO_TRAFFIC
    poses = flow.poses(np.arange(flow.decisions, dtype=float) * world.car.period)
    corners = tractor_for(world.car).outlines(poses) - world.origin
    # On a sprint they park.
    return pack_outlines(corners, flow.decisions - 1 if flow.successors is None else 0)


def pack_outlines(corners: Array, repeat_from: int) -> Traffic:
    """Return the table of clockwise corners, shape (decisions, vehicles, 4, 2), in the world."""
    vertices = corners.shape[1] * len(_OUTLINE)
    chains = np.zeros((3, len(corners), max(vertices, WIDTH)), np.float32)
    chains[:2, :, :vertices] = corners[:, :, _OUTLINE].reshape(-1, vertices, 2).transpose(2, 0, 1)
    chains[:2, :, vertices:] = chains[:2, :, :1]
    chains[2, :, :vertices] = np.arange(vertices) % len(_OUTLINE) > 0
    return Traffic(padded(chains.reshape(3, -1)), chains.shape[2], repeat_from)
