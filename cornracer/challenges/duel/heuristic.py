"""`heuristic`: tries each action one step ahead, and takes the lowest distance + k·speed²."""

import numpy as np

from cornracer.challenges.duel.arena import CAR, Command, Observation, as_complex, useful_steering
from cornracer.sim.free_cars import FreeCars

TUNED_K = 0.0012  # s²/m; the best of `benchmarks.racing.heuristic_sweep`

# The nine ways to hold the arrow keys. Of equal actions the first is taken.
_WHEEL = np.tile(np.array([0, 1, -1], np.float32), 3)[:, None, None]
_PEDAL = np.repeat(np.array([1, 0, -1], np.float32), 3)[:, None, None]


def heuristic(observation: Observation, k: float = TUNED_K) -> Command:
    """Return the command with the lowest distance + k·speed² one step ahead; k is in s²/m."""
    me, speed = observation.me, observation.me.speed
    candidates = FreeCars(CAR, (len(_WHEEL), *speed.shape))
    candidates.state[:] = observation.own_state[:, None]
    candidates["x"], candidates["y"] = me.position.real, me.position.imag
    candidates["speed"] = speed
    candidates["steer_command"] = _WHEEL * useful_steering(speed)
    candidates["speed_command"] = speed + _PEDAL * CAR.top_speed
    candidates.move()
    distance = abs(as_complex(candidates["x"], candidates["y"]) - observation.waypoints[0])
    best = (distance + k * candidates["speed"] ** 2).argmin(axis=0)[None]
    steer, target = (
        np.take_along_axis(candidates[name], best, 0)[0]
        for name in ("steer_command", "speed_command")
    )
    return steer, target
