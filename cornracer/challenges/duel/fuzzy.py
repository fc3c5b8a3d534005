"""`fuzzy`: a rule base for steering and speed, over the waypoint's bearing and distance.

A rule fires by the product of its two memberships, and the command is the rules' weighted mean.
"""

import numpy as np

from cornracer.challenges.duel.arena import Command, Observation, useful_steering
from cornracer.sim.state import Floats

# Each set is a triangle that peaks here and falls to nothing at its neighbours' peaks.
BEARINGS = {"ahead": 0.0, "slightly off": 0.3, "beside": 1.3, "behind": 2.6}  # rad to either side
DISTANCES = {"near": 5.0, "middling": 15.0, "far": 40.0}  # m

TURNS = {"straight": 0.0, "gently": 0.6, "hard": 1.0}  # fraction of the useful steering angle
SPEEDS = {"crawl": 4.0, "slow": 7.0, "brisk": 13.0, "fast": 22.0}  # m/s

RULES = {
    ("ahead", "near"): ("straight", "slow"),
    ("ahead", "middling"): ("straight", "brisk"),
    ("ahead", "far"): ("straight", "fast"),
    ("slightly off", "near"): ("hard", "slow"),
    ("slightly off", "middling"): ("hard", "brisk"),
    ("slightly off", "far"): ("gently", "fast"),
    ("beside", "near"): ("hard", "crawl"),
    ("beside", "middling"): ("hard", "slow"),
    ("beside", "far"): ("hard", "slow"),
    ("behind", "near"): ("hard", "crawl"),
    ("behind", "middling"): ("hard", "slow"),
    ("behind", "far"): ("hard", "slow"),
}


def memberships(value: Floats, sets: dict[str, float]) -> dict[str, Floats]:
    """Return the degree, 0 to 1, to which `value` belongs to each fuzzy set.

    The degrees add up to 1. A value beyond the first or last peak belongs wholly to that set.
    """
    index = np.interp(value, list(sets.values()), range(len(sets))).astype(np.float32)
    return {name: np.maximum(1 - abs(index - peak), 0) for peak, name in enumerate(sets)}


def fuzzy(observation: Observation) -> Command:
    """Return the rule base's (steering angle in rad, target speed in m/s)."""
    target = observation.me.to_local(observation.waypoints[0])
    bearing = np.angle(target)
    is_at, is_away = memberships(abs(bearing), BEARINGS), memberships(abs(target), DISTANCES)
    fired = [(is_at[side] * is_away[far], then) for (side, far), then in RULES.items()]
    turn = sum(strength * TURNS[how] for strength, (how, _) in fired)
    speed = sum(strength * SPEEDS[pace] for strength, (_, pace) in fired)
    return np.sign(bearing) * turn * useful_steering(observation.me.speed), speed
