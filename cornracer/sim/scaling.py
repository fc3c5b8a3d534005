"""The one definition of a policy's observation and action, whose numbers all lie in [-1, 1].

An observation holds only what a driver in a race knows too: the scan, the speed, and its own last
action. Actions are scaled in float64, so that a command survives the way there and back.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH, Vector, broadcast, load, store
from cornracer.sim.control import useful_lock
from cornracer.sim.jit import kernel
from cornracer.sim.state import CarConstants, Floats, Record

OWN_STATE = 3  # numbers after the rays: the speed, and both parts of the last action

Action = NDArray[np.float64]  # (2,): steering and target speed


class Scaling(NamedTuple):
    """What the ends of an action's range stand for."""

    min_speed: float  # m/s, the target speed at -1
    max_speed: float  # m/s, at 1
    full_lock: bool  # whether steering at 1 is the car's lock, or the useful lock at its speed


@inlined
def _scaled(car: CarConstants, ranges: Vector) -> Vector:
    """Return 0 for a ray of one road width. Near walls matter most, and get most of the scale."""
    usual = np.float32(car.road_width)
    return (ranges - usual) / (ranges + usual)


@inlined
def observe(
    car: CarConstants, ranges: Floats, speed: float, last_action: Action, observation: Floats
) -> None:
    """Write one car's observation, (rays + OWN_STATE,), from its ranges (m) and speed (m/s)."""
    rays = len(observation) - OWN_STATE
    if rays < WIDTH:
        for ray in range(rays):
            observation[ray] = _scaled(car, ranges[ray])
    else:
        for ray in range(0, rays, WIDTH):
            ray = min(ray, rays - WIDTH)  # the last vector overlaps the one before
            store(observation, ray, _scaled(car, load(ranges, ray)))
    observation[rays] = min(max(speed / car.top_speed, -1.0), 1.0)
    observation[rays + 1], observation[rays + 2] = last_action[0], last_action[1]


@inlined
def note_locks(car: CarConstants, scaling: Scaling, batch: Record, locks: Floats) -> None:
    """Write the steering angle, in rad, that an action of 1 now means for each of eight cars."""
    lock = broadcast(car.lock) if scaling.full_lock else useful_lock(car, load(batch.speed, 0))
    store(locks, 0, lock)


@inlined
def command(scaling: Scaling, lock: float, action: Action, batch: Record, slot: int) -> None:
    """Clip an action to [-1, 1], in place, and set one car's commands from it."""
    for part in range(2):
        action[part] = min(max(action[part], -1.0), 1.0)
    span = scaling.max_speed - scaling.min_speed
    batch.steer_command[slot] = action[0] * lock
    batch.speed_command[slot] = scaling.min_speed + (action[1] + 1) / 2 * span


@inlined
def action_for(scaling: Scaling, lock: float, batch: Record, slot: int, action: Action) -> None:
    """Write the action that comes nearest to one car's commands: the inverse of `command`."""
    span = scaling.max_speed - scaling.min_speed
    action[0] = np.float64(batch.steer_command[slot]) / lock
    action[1] = min(max((batch.speed_command[slot] - scaling.min_speed) / span * 2 - 1, -1.0), 1.0)


@kernel
def observe_one(
    car: CarConstants, ranges: Floats, speed: float, last_action: Action, observation: Floats
) -> None:
    """Call `observe` from Python."""
    observe(car, ranges, speed, last_action, observation)


@kernel
def command_one(
    car: CarConstants, scaling: Scaling, batches: NDArray[np.void], locks: Floats, action: Action
) -> None:
    """Call `command` from Python, for the first car of the first batch."""
    note_locks(car, scaling, batches[0], locks)
    command(scaling, locks[0], action, batches[0], 0)
