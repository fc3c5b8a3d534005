"""The terms of the total race time, which is the default fitness where the trial varies.

Each is minus a number of seconds, shape (n,). Distance would not do there: a corner that stops
every car would rank them by centimetres.
"""

from typing import TYPE_CHECKING

import numpy as np

from cornracer.evolve.fitness import stretch_costs
from cornracer.evolve.scores import total
from cornracer.track.line import Array

if TYPE_CHECKING:
    from cornracer.evolve.results import Results

RELIABLE_SHARE = 0.9  # of the starts; a car that finishes this many pays less for a failure
RARE_FAILURE_LAPS = 3.0  # what it pays: this many laps at its own pace
IMPACT_S = 6.0  # for each `min_speed` of speed: where all cars crash, the gentlest are the best


def lap_time(results: "Results") -> Array:
    """Return minus the time of each first lap or stretch that the car finished."""
    return -total(results.start_times_s * results.finished_starts)


def grip_excess(results: "Results") -> Array:
    """Return minus the penalty for asking more of the tyres than the safety margins allow."""
    if results.trial.has_stretches:
        return -total(stretch_costs.grip_excess_s(results))
    excess = results.outcomes["grip_excess"] * results.finished_starts
    return -results.trial.margins.grip_excess_cost * total(excess)


def failure(results: "Results") -> Array:
    """Return minus the time charged for the starts that the car did not finish."""
    if results.trial.has_stretches:
        return -total(stretch_costs.failure_s(results))
    return -total(_times(results) * ~results.finished_starts)


def near_miss(results: "Results") -> Array:
    """Return minus the fines for passing close to walls and things, which only stretches have."""
    return (
        -total(stretch_costs.near_miss_s(results))
        if results.trial.has_stretches
        else np.zeros(len(results))
    )


def places(results: "Results") -> Array:
    """Return the seconds paid for the places gained on rivals."""
    return -total(stretch_costs.places_s(results))


def race_time(results: "Results") -> Array:
    """Return the sum of all these terms."""
    if results.trial.has_stretches:
        terms = lap_time, grip_excess, failure, near_miss, places
        return sum((term(results) for term in terms), np.zeros(len(results)))
    return -total(_times(results))


def _times(results: "Results") -> Array:
    """Return the seconds charged for each start, shape (starts, n).

    A failure costs more than a lap at the least speed, and less the further the car came. Among
    hundreds of starts one failure must not outweigh every gain in speed, so a reliable car pays
    only a few laps at its own pace.
    """
    outcomes, finished = results.outcomes, results.finished_starts
    lengths, slowest = results.trial.lengths_m, results.car.min_speed
    excess_s = results.trial.margins.grip_excess_cost * outcomes["grip_excess"]
    laps = (outcomes["first_lap_s"] + excess_s) * finished
    failed = (1.5 * lengths - 0.3 * np.minimum(outcomes["distance_m"], lengths)) / slowest
    failed += IMPACT_S * outcomes["speed"] / slowest
    pace = total(laps) / np.maximum(total(lengths * finished), 1e-9)  # s/m
    reliable = finished.mean(axis=0) >= RELIABLE_SHARE
    failed = np.where(reliable, RARE_FAILURE_LAPS * pace * lengths, failed)
    return np.where(finished, laps, failed)
