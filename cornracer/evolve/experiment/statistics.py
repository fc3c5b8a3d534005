"""Medians, quartiles and confidence intervals in which failed runs count.

A run without a lap is given an infinite lap time, so it ranks behind every run that has one. A
median is therefore infinite, and shown as "none", unless more than half of the runs have a lap.
"""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from cornracer.evolve.generation import Generation
from cornracer.track.line import Array

CONFIDENCE = 0.95
FEWEST_FOR_INTERVAL = 6  # runs; the range of five holds the median only 94 % of the time

Axis = Literal["generations", "evaluations"]
AXES: dict[str, str] = {"generations": "Generation", "evaluations": "Evaluations (cars simulated)"}
_MOST_POINTS = 400  # of a curve against evaluations


class Measure(NamedTuple):
    """Something that can be read from each generation, and drawn as a curve."""

    name: str
    axis_label: str
    read: Callable[[Generation], float | None]  # None for a run that has no lap yet
    is_share: bool = False  # its curve is a mean of yes and no, and not a median


MEASURES = {
    "lap": Measure("Lap time", "Champion's lap time (s)", lambda past: past.lap_s),
    "success": Measure(
        "Success rate", "Runs with a lap (%)", lambda past: 100.0 * bool(past.lap_s), True
    ),
    "fitness": Measure("Best fitness", "Best fitness", lambda past: past.best_fitness),
    "diversity": Measure("Diversity", "Diversity (mean gene s.d.)", lambda past: past.diversity),
    "distance": Measure("Distance", "Furthest distance (m)", lambda past: past.best_m),
}


class Estimate(NamedTuple):
    """A value and its 95 % confidence interval. The ends are None where there are too few runs."""

    value: float
    low: float | None
    high: float | None


class Curve(NamedTuple):
    """The median and quartiles of several runs. Each array has shape (points,)."""

    x: Array
    low: Array
    middle: Array
    high: Array


def quantiles(values: Array, shares: Sequence[float]) -> Array:
    """Return quantiles along the first axis, as `np.quantile` does, of values that may be +inf."""
    ordered, places = np.sort(values, axis=0), np.asarray(shares) * (len(values) - 1)
    rows = []
    for place in places:
        below, above, part = ordered[math.floor(place)], ordered[math.ceil(place)], place % 1
        rows.append((1 - part) * below + part * above if part else below)
    return np.array(rows)


def median_estimate(values: Sequence[float | None]) -> Estimate:
    """Return the median of one or more values, where None is worse than any number.

    The interval lies between two of the sorted values, which the binomial distribution picks. It
    assumes nothing about their distribution and, unlike a bootstrap, draws no random numbers.
    """
    from scipy.stats import binom  # slow to import

    ordered = np.sort(_with_infinity(values))
    median = float(quantiles(ordered, [0.5])[0])
    if len(ordered) < FEWEST_FOR_INTERVAL:
        return Estimate(median, None, None)
    rank = int(binom.ppf((1 - CONFIDENCE) / 2, len(ordered), 0.5))
    return Estimate(median, float(ordered[rank - 1]), float(ordered[-rank]))


def rate_estimate(successes: int, runs: int) -> Estimate:
    """Return a share of one or more runs, from 0 to 1, with its Wilson interval."""
    from scipy.stats import binomtest

    low, high = binomtest(successes, runs).proportion_ci(CONFIDENCE, "wilson")
    return Estimate(successes / runs, float(low), float(high))


def evaluations(history: Sequence[Generation], population: int) -> Array:
    """Return the number of cars that had been simulated by the end of each generation."""
    return np.cumsum([population - past.memo_hits for past in history])


def curve(
    histories: Sequence[Sequence[Generation]], population: int, measure: Measure, axis: str
) -> Curve:
    """Return a measure's curve over one or more runs. It ends where the shortest of them does."""
    values = [_with_infinity([measure.read(past) for past in history]) for history in histories]
    if axis == "generations":
        length = min(map(len, histories))
        x, table = np.arange(1.0, length + 1), np.array([row[:length] for row in values])
    else:
        counts = [evaluations(history, population) for history in histories]
        first, last = max(row[0] for row in counts), min(row[-1] for row in counts)
        ends = np.concatenate(counts)
        x = np.union1d(ends, ends - 1)  # so that a value holds until the next generation ends
        x = x[(first <= x) & (x <= last)]
        if len(x) > _MOST_POINTS:
            x = x[np.linspace(0, len(x) - 1, _MOST_POINTS).round().astype(int)]
        latest = [np.searchsorted(row, x, "right") - 1 for row in counts]
        table = np.array([row[at] for row, at in zip(values, latest, strict=True)])
    if measure.is_share:
        mean = table.mean(axis=0)
        return Curve(x, mean, mean, mean)
    return Curve(x, *quantiles(table, [0.25, 0.5, 0.75]))


def _with_infinity(values: Sequence[float | None]) -> Array:
    return np.array([math.inf if value is None else value for value in values], float)
