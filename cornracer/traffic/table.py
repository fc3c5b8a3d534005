"""A flow of traffic as the table that the compiled step reads."""

import numpy as np

from cornracer.sim.state import LANES, Floats
from cornracer.sim.walls import padded
from cornracer.sim.world import World
from cornracer.traffic.flow import flow_of
from cornracer.traffic.tractor import tractor_for

_OUTLINE = [0, 1, 2, 3, 0]


def pack_traffic(world: World, count: int, seed: int) -> tuple[Floats, int]:
    """`Rules.traffic` and `Rules.traffic_vertices`.

    The table's very first number, which is otherwise padding, is the decision that follows its
    last: 0 where the flow repeats, and the last itself where the tractors have parked.
    """
    flow = flow_of(world.track, world.car, count, seed)
    if not flow.lanes:
        return np.zeros((3, 0), np.float32), 0
    poses = flow.poses(np.arange(flow.decisions, dtype=float) * world.car.period)
    corners = tractor_for(world.car).outlines(poses) - world.origin
    vertices = len(flow.lanes) * len(_OUTLINE)
    chains = np.zeros((3, flow.decisions, max(vertices, LANES)), np.float32)
    chains[:2, :, :vertices] = corners[:, :, _OUTLINE].reshape(-1, vertices, 2).transpose(2, 0, 1)
    chains[:2, :, vertices:] = chains[:2, :, :1]
    chains[2, :, :vertices] = np.arange(vertices) % len(_OUTLINE) > 0
    table = padded(chains.reshape(3, -1))
    table[0, 0] = flow.decisions - 1 if flow.successors is None else 0
    return table, chains.shape[2]
