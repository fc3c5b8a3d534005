"""`heuristic`: tries each action one step ahead, and takes the lowest distance + k·speed²."""

import numpy as np

from cornracer.challenges.duel.arena import CAR, Command, View, as_places, useful_lock
from cornracer.sim.duel_motion import FreeCars

TUNED_K = 0.0012  # s²/m; the best of `benchmarks.racing.heuristic_sweep`

# The nine ways to hold the arrow keys. Of equal actions the first is taken.
_WHEEL = np.tile(np.array([0, 1, -1], np.float32), 3)[:, None, None]
_PEDAL = np.repeat(np.array([1, 0, -1], np.float32), 3)[:, None, None]


def heuristic(view: View, k: float = TUNED_K) -> Command:
    me, speed = view.me, view.me.speed
    tries = FreeCars(CAR, (len(_WHEEL), *speed.shape))
    tries.state[:] = view.feel[:, None]
    tries["x"], tries["y"], tries["speed"] = me.place.real, me.place.imag, speed
    tries["steer_command"] = _WHEEL * useful_lock(speed)
    tries["speed_command"] = speed + _PEDAL * CAR.top_speed
    tries.move()
    distance = abs(as_places(tries["x"], tries["y"]) - view.waypoints[0])
    best = (distance + k * tries["speed"] ** 2).argmin(axis=0)[None]
    steer, target = (
        np.take_along_axis(tries[name], best, 0)[0] for name in ("steer_command", "speed_command")
    )
    return steer, target
