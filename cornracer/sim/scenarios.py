"""Packs tracks, with their traffic and their starts, as the scenarios that episodes draw from."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.model.conditions import Conditions
from cornracer.sim.episode_state import Scenario
from cornracer.sim.near_pieces import pack_line
from cornracer.sim.rules import pack_rules
from cornracer.sim.state import OUTCOME
from cornracer.sim.world import World
from cornracer.traffic.flow import tractor_poses

TIMETABLES = 8  # of the traffic, shared out among the tracks
CLEAR_S = 2.0  # for this long no tractor comes near a random start
CLEAR_LENGTHS = 3.0  # car lengths from centre to centre, which is what "near" means


def timetables_per_track(tracks: int, conditions: Conditions) -> int:
    """Return how many scenarios each of this many tracks has."""
    return math.ceil(TIMETABLES / tracks) if conditions.traffic else 1


def pack_scenarios(
    worlds: Sequence[World],
    conditions: Conditions,
    laps: int | None,
    random_starts: bool,
    retire: bool,
) -> list[Scenario]:
    """Return each world's scenarios in turn. A track's timetables have the seeds 0, 1, 2, ..."""
    scenarios = []
    for world in worlds:
        track = world.walls, world.course, pack_line(world.course)
        gates = len(world.course.gates) if random_starts else 1
        starts = np.array([world.start(laps, gate) for gate in range(gates)], OUTCOME)
        for seed in range(timetables_per_track(len(worlds), conditions)):
            usable = _fits(world, starts) & _clear_of_traffic(world, starts, conditions, seed)
            usable[0] = True  # the start line, as in a replay
            rules, origin = pack_rules(world, conditions, seed, retire), world.origin.tolist()
            scenarios.append(Scenario(*track, rules, starts[usable], *origin))
    return scenarios


def _fits(world: World, starts: NDArray[np.void]) -> NDArray[np.bool_]:
    """Return whether at each start the car, and one length ahead of it, is on the road."""
    outline = np.array([3 + 1j, -1 + 1j, -1 - 1j, 3 - 1j]) / 2
    outline = outline.real * world.car.length + 1j * outline.imag * world.car.width
    places = starts["x"] + 1j * starts["y"] + complex(*world.origin)
    corners = places[:, None] + outline * np.exp(1j * starts["heading"])[:, None]
    bodies = shapely.polygons(np.stack([corners.real, corners.imag], axis=-1))
    return shapely.contains_properly(world.track.road, bodies)


def _clear_of_traffic(
    world: World, starts: NDArray[np.void], conditions: Conditions, seed: int
) -> NDArray[np.bool_]:
    """Return whether a car has time to move off from each start before a tractor is there."""
    times = np.linspace(0, CLEAR_S, 9)
    poses = np.concatenate(
        [tractor_poses(world.track, world.car, conditions, seed, time_s) for time_s in times]
    )
    x, y = (poses[:, :2] - world.origin).T
    gaps = np.hypot(starts["x"][:, None] - x, starts["y"][:, None] - y)
    return (gaps > CLEAR_LENGTHS * world.car.length).all(axis=1)
