"""The guide's reading of a scan: the way on, the things to drive round, and the free path.

Each job has a compiled function for eight cars and a numpy twin for one, as a law has.
"""

from typing import Any, NamedTuple

import numpy as np

from cornracer.base.inlining import inlined
from cornracer.base.simd import (
    WIDTH,
    Vector,
    absolute,
    broadcast,
    load,
    maximum,
    minimum,
    multiply_add,
    sqrt,
    store,
    where,
)
from cornracer.base.simd_maths import clip
from cornracer.model.laws.law import Batch, CarConstants, Controller


class Tuning(NamedTuple):
    """The guide's constants, with their usual values. Each has a gene that scales it."""

    ray_width: Any = 0.4  # car widths on each side of a ray, in which anything blocks it
    ray_edge: Any = 10.0  # m that a ray goes on for each metre of further room
    loyalty: Any = 0.3  # how much the last aim is preferred to other directions
    path_width: Any = 0.55  # car widths on each side of the path
    path_edge: Any = 15.0  # as `ray_edge`
    dodge_time: Any = 4.0  # times the car's `swerve_s` ahead, within which things are dodged
    dodge_room: Any = 1.3  # car widths from the path to a thing
    wall_reach: Any = 2.5  # car lengths, within which a wall is steered round too
    wall_room: Any = 0.9  # car widths
    moving_on: Any = 0.5  # a moving thing counts as further off by this times its speed^2 / brake
    aim_gain: Any = 1.1
    resultant_gain: Any = 0.2
    dodge_gain: Any = 1.0
    smoothing: Any = 0.4  # of the gap to a new curvature, that the path closes in a decision
    grip_used: Any = 0.9
    load_shift: Any = 0.35  # of the tyres' response to braking and drive, that is allowed for
    sight_braking: Any = 0.5  # of the brakes, with which it could stop within its sight
    sight_margin: Any = 1.25  # car lengths
    path_braking: Any = 1.4  # the same for its free path
    path_margin: Any = 1.0
    caution: Any = 0.2  # the share of speed that it gives up for a thing in its path
    braking: Any = 0.9  # of the brakes, that it uses at most
    braking_fast: Any = 0.45  # how much less it brakes at top speed, where it would spin
    braking_in_bends: Any = 0.55  # how much cornering takes from that


class Way(NamedTuple):
    """The way on, found with rays that are as wide as the car."""

    aim: Any  # the sine of its direction
    sight: Any  # m that the car could drive straight, at most, measured along its heading
    ray: Any  # the index of the best ray


class Path(NamedTuple):
    """The arc that the car is on."""

    slip: Any  # rad from its heading to the laser's direction of travel
    curvature: Any  # 1/m
    speed: Any  # m/s
    thing_speed: Any  # m/s, of the nearest thing ahead


class Hazards(NamedTuple):
    """What lies on and beside the path. A *thing* has longer rays on both its sides."""

    free: Any  # m along the path to the first wall or thing
    dodge: Any  # 1/m of curvature that would clear the worst thing
    threat: Any  # from 0 to 1, for a near thing in the middle of the path
    thing: Any  # m to the nearest thing


@inlined
def find_way(
    car: CarConstants, controller: Controller, batch: Batch, tuning: Tuning, last_aim: Vector
) -> Way:
    """Return the way on for eight cars, from the ranges in `batch.inputs`."""
    rays, half_width = controller.rays, tuning.ray_width * car.width
    forward = leftward = sight = best = best_ray = broadcast(0.0)
    for ray in range(rays):
        cos, sin = controller.ray_cos[ray], controller.ray_sin[ray]
        if cos <= 0:
            continue
        reach = load(batch.inputs, ray * WIDTH)
        for other in range(max(ray - rays // 3, 0), min(ray + rays // 3 + 1, rays)):
            seen = load(batch.inputs, other * WIDTH)
            room = multiply_add(
                seen, controller.ray_sines[np.uintp(ray), np.uintp(other)], -half_width
            )
            reach = minimum(reach, multiply_add(maximum(room, 0.0), tuning.ray_edge, seen))
        sight = maximum(sight, reach * cos)
        merit = reach * (1 - tuning.loyalty * absolute(last_aim - sin))
        best_ray, best = where(merit > best, ray, best_ray), maximum(best, merit)
        weight = maximum(reach * (1 / controller.ray_range), 0.01)
        for _ in range(3):  # to the eighth power, so that the longest rays decide
            weight *= weight
        forward, leftward = multiply_add(weight, cos, forward), multiply_add(weight, sin, leftward)
    return Way(leftward / sqrt(forward * forward + leftward * leftward + 1e-36), sight, best_ray)


def way_in(autopilot: dict[str, Any], ranges: np.ndarray, last_aim: float) -> Way:
    """Return the way on for one car, from its ranges in m."""
    tuning, angles = autopilot["tuning"], autopilot["ray_angles"]
    rays = np.arange(len(angles))
    sines = np.sin(np.minimum(abs(angles[:, None] - angles), np.pi / 2))
    room = ranges * sines - tuning["ray_width"] * autopilot["car"]["width"]
    blocked_at = ranges + np.maximum(room, 0) * tuning["ray_edge"]
    is_near = abs(rays[:, None] - rays) <= len(rays) // 3
    is_forward = np.cos(angles) > 0
    reach = np.where(is_near, blocked_at, np.inf).min(axis=1) * is_forward
    merit = reach * (1 - tuning["loyalty"] * abs(last_aim - np.sin(angles)))
    weights = np.maximum(reach / autopilot["ray_range"], 0.01) ** 8 * is_forward
    aim = np.sin(np.angle(weights @ np.exp(1j * angles)))
    return Way(aim, (reach * np.cos(angles)).max(), merit.argmax())


@inlined
def find_hazards(
    car: CarConstants, controller: Controller, batch: Batch, tuning: Tuning, way: Way, path: Path
) -> Hazards:
    """Return the hazards of eight cars, from the ranges in `batch.inputs`."""
    zero, one, longest = broadcast(0.0), broadcast(1.0), broadcast(0.0)
    for ray in range(controller.rays):
        store(batch.scratch, ray * WIDTH, longest)
        if controller.ray_cos[ray] > 0:
            longest = maximum(longest, load(batch.inputs, ray * WIDTH))
    # In a tight turn the nose swings out.
    half_width = tuning.path_width * car.width + absolute(path.curvature) * (0.15 * car.length**2)
    room, horizon = (
        tuning.dodge_room * car.width,
        tuning.dodge_time * car.known_swerve_s * path.speed + 2 * car.length,
    )
    wall_room, per_reach = tuning.wall_room * car.width, 2 / (tuning.wall_reach * car.length)
    further = tuning.moving_on * path.thing_speed * path.thing_speed * (1 / car.known_brake)
    free = thing = broadcast(controller.ray_range)
    longest = dodge = threat = zero
    for ray in range(controller.rays - 1, -1, -1):
        if controller.ray_cos[ray] <= 0:
            continue
        seen = load(batch.inputs, ray * WIDTH)
        beyond = minimum(longest, load(batch.scratch, ray * WIDTH)) - seen
        alone, longest = clip(beyond * (1 / car.length) - 0.5, zero, one), maximum(longest, seen)
        aside = seen * (controller.ray_sin[ray] - path.slip - path.curvature * seen * 0.5)
        if controller.ray_cos[ray] > 0.3:
            blocked_at = seen + maximum(absolute(aside) - half_width, 0.0) * tuning.path_edge
            free = minimum(free, blocked_at + alone * further)
        near, side = clip(2 - 2 * seen / horizon, zero, one) * alone, where(way.ray > ray, 1, -1)
        met_at = maximum(seen, 1.4 * car.length)
        needed = clip(room + side * aside, zero, 2 * room) * near * 2 / (met_at * met_at)
        close = clip(2 - seen * per_reach, zero, one) / maximum(seen * seen, car.length**2)
        needed = maximum(needed, clip(wall_room + side * aside, zero, wall_room) * close * 2)
        dodge = where(needed > absolute(dodge), needed * side, dodge)
        threat = maximum(threat, near * clip(2 - 2 * absolute(aside) / room, zero, one))
        thing = where(alone > 0.5, minimum(thing, seen), thing)
    return Hazards(free, dodge, threat, thing)


def hazards_in(autopilot: dict[str, Any], ranges: np.ndarray, way: Way, path: Path) -> Hazards:
    """Return the hazards of one car, from its ranges in m."""
    car, tuning, reach = autopilot["car"], autopilot["tuning"], autopilot["ray_range"]
    rays = np.flatnonzero(np.cos(autopilot["ray_angles"]) > 0)[::-1]
    seen, angles = ranges[rays], autopilot["ray_angles"][rays]
    longest = np.minimum(np.maximum.accumulate(seen), np.maximum.accumulate(seen[::-1])[::-1])
    alone = np.clip((longest - seen) / car["length"] - 0.5, 0, 1)
    aside = seen * (np.sin(angles) - path.slip - path.curvature * seen / 2)

    swing = abs(path.curvature) * 0.15 * car["length"] ** 2
    spare = np.maximum(abs(aside) - tuning["path_width"] * car["width"] - swing, 0)
    further = tuning["moving_on"] * path.thing_speed**2 / car["usable_brake"]
    blocked_at = seen + spare * tuning["path_edge"] + alone * further

    room, side = tuning["dodge_room"] * car["width"], np.where(way.ray > rays, 1, -1)
    horizon = tuning["dodge_time"] * car["swerve_s"] * path.speed + 2 * car["length"]
    near = np.clip(2 - 2 * seen / horizon, 0, 1) * alone
    met_at = np.maximum(seen, 1.4 * car["length"])
    needed = np.clip(room + side * aside, 0, 2 * room) * near * 2 / met_at**2
    close = np.clip(2 - 2 * seen / (tuning["wall_reach"] * car["length"]), 0, 1)
    wall_room, met_at = tuning["wall_room"] * car["width"], np.maximum(seen, car["length"])
    from_wall = np.clip(wall_room + side * aside, 0, wall_room) * close * 2 / met_at**2
    needed = np.maximum(needed, from_wall)
    return Hazards(
        free=blocked_at[np.cos(angles) > 0.3].min(initial=reach),
        dodge=(needed * side)[needed.argmax()],
        threat=(near * np.clip(2 - 2 * abs(aside) / room, 0, 1)).max(),
        thing=seen[alone > 0.5].min(initial=reach),
    )
