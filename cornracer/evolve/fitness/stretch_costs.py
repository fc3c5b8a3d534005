"""The seconds that a car is charged on stretches. Each function returns shape (starts, n).

A crash is rare and tells the search little. So a near miss costs almost as much, the more the
nearer it was, and every stretch says something about safety.
"""

from typing import TYPE_CHECKING

import numpy as np

from cornracer.sim.state import Status
from cornracer.track.line import Array

if TYPE_CHECKING:
    from cornracer.evolve.results import Results

CRASH_S = 5.0  # and as much again at top speed
SPIN_S = 5.0
STALL_S = 15.0  # more than a crash, or a car that never moved would be the safest
GIVING_UP_S = 1.5  # for stopping in front of something that it might have passed
WALKING_PACE = 5  # times the car's least speed, at which the part not driven is charged
PLACE_S = 6.0  # paid for each rival that it leaves behind
BEING_HIT_S = 6.0  # for a contact that was not its own fault, but that it might have avoided


def failure_s(results: "Results") -> Array:
    """Return the time driven, the time for the rest, and a fine, where a car did not finish."""
    trial, outcomes, car = results.trial, results.outcomes, results.car
    pace = np.minimum(trial.speed_limits, WALKING_PACE * car.min_speed)
    rest_s = np.maximum(trial.lengths_m - outcomes["distance_m"], 0) / pace
    time_s = (outcomes["decisions"] * car.period + rest_s) * ~trial.is_closed
    crash_s = CRASH_S * (1 + abs(outcomes["speed"]) / car.top_speed)
    stall_s = np.where(trial.may_be_blocked, GIVING_UP_S, STALL_S)
    fine_s = np.where(outcomes["status"] == Status.CRASHED.value, crash_s, stall_s)
    return (time_s + fine_s) * ~results.finished_starts


def grip_excess_s(results: "Results") -> Array:
    """Return the fine for overworking the tyres. A spin would be boundless, so it is limited."""
    return np.minimum(
        results.trial.margins.grip_excess_cost * results.outcomes["grip_excess"], SPIN_S
    )


def near_miss_s(results: "Results") -> Array:
    """Return a fine that is greatest for a touch, and fades as the least clearance grows."""
    margins, outcomes = results.trial.margins, results.outcomes
    gaps = outcomes["least_clearance"] / (margins.near_miss * results.car.width)
    was_hit = outcomes["contacts"] > outcomes["contacts_at_fault"]
    return margins.near_miss_cost * np.exp(-gaps.astype(float)) + BEING_HIT_S * was_hit


def places_s(results: "Results") -> Array:
    """Return the seconds paid, as a negative charge, for the places that a finisher gained."""
    outcomes = results.outcomes
    passed = (results.trial.rivals_s[:, None] > outcomes["finish_s"][..., None]).sum(axis=-1)
    gained = passed + outcomes["overtakes"] - outcomes["overtaken"]
    return -PLACE_S * gained * results.finished_starts
