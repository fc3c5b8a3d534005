"""The named terms that fitnesses add up. Each maps `Results` to a number for each car, shape (n,).

Higher is better, so a penalty is negative.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cornracer.evolve.fitness import race_time
from cornracer.evolve.scores import total
from cornracer.track.line import Array

if TYPE_CHECKING:  # it brings numba with it, which the settings and the menus do without
    from cornracer.evolve.results import Results

BONUS_S = 10.0  # a finisher's bonus is the distance that it covers in this time
CRAWLER_SHARE = 0.02  # of the distance covered at the law's least speed, that still counts
SMOOTH_STEERING = 0.2  # rad/s; steering as busy as this earns half of the smoothness bonus
CRASH_CAR_LENGTHS = 10


class Term(NamedTuple):
    """A term's function, and a sentence about it for the window and the manual."""

    function: "Callable[[Results], Array]"
    summary: str
    needs_clearance: bool = False  # measuring it slows the simulation by about a tenth


def distance(results: "Results") -> Array:
    """Return the metres driven along the course."""
    return results.distance_m


def lap_speed(results: "Results") -> Array:
    """Return a finisher's bonus: the metres covered in ten seconds at its first lap's speed."""
    earns = results.finished & (_share_that_counts(results) == 1)
    laps_s = np.where(earns, total(results.start_times_s), np.inf)
    return BONUS_S * results.trial.lengths_m.sum() / np.where(laps_s > 0, laps_s, np.inf)


def crawling(results: "Results") -> Array:
    """Return minus the part of the distance that does not count, because the car crawled."""
    return results.distance_m * (_share_that_counts(results) - 1)


def _share_that_counts(results: "Results") -> Array | float:
    """Return the share of each car's distance that the crawling term leaves it.

    At the law's least speed no gene changes the speed, so crawlers must not take over.
    """
    if not results.penalise_crawling:
        return 1.0
    return np.minimum(np.maximum(results.speed / results.car.min_speed - 1, CRAWLER_SHARE), 1)


def crash(results: "Results") -> Array:
    """Return minus ten car lengths for a car that crashed."""
    return np.where(results.crashed, -CRASH_CAR_LENGTHS * results.car.length, 0.0)


def smoothness(results: "Results") -> Array:
    """Return the lap speed bonus again, in full for a still wheel and less for a busy one."""
    return lap_speed(results) / (1 + results.steering_effort / SMOOTH_STEERING)


def clearance(results: "Results") -> Array:
    """Return the lap speed bonus again, times the mean gap to the walls over the widest gap."""
    widest = (results.trial.world.track.width_m - results.car.width) / 2
    return lap_speed(results) * results.mean_clearance_m / max(widest, results.car.width)


def spare_grip(results: "Results") -> Array:
    """Return the lap speed bonus again, times the share of the grip that was left unused."""
    return lap_speed(results) * np.maximum(1 - results.grip_used, 0)


TERMS: dict[str, Term] = {
    "distance": Term(distance, "Metres along the course"),
    "lap-speed": Term(lap_speed, "A bonus for finishing, larger for a quicker lap"),
    "crawling": Term(crawling, "Takes most of a very slow car's distance back"),
    "crash": Term(crash, "A penalty for hitting something"),
    "smoothness": Term(smoothness, "A finisher's bonus for moving the wheel little"),
    "clearance": Term(clearance, "A finisher's bonus for keeping away from the walls", True),
    "spare-grip": Term(spare_grip, "A finisher's bonus for going easy on the tyres"),
    "lap-time": Term(race_time.lap_time, "Minus the seconds of every lap that it finished"),
    "grip-excess": Term(race_time.grip_excess, "A real car's penalty for overworking the tyres"),
    "failure": Term(race_time.failure, "Minus a long time for every start that it failed"),
    "near-miss": Term(race_time.near_miss, "On stretches, a penalty for passing close or touching"),
    "places": Term(race_time.places, "Among rivals, a bonus for each place that it gained"),
}
