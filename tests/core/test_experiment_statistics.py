"""An experiment's statistics, against hand calculations and published tables."""

import math

import numpy as np
import pytest

from cornracer.evolve.experiment.statistics import (
    MEASURES,
    curve,
    median_estimate,
    quantiles,
    rate_estimate,
)
from cornracer.evolve.generation import Generation

INF = math.inf


def history(laps, memo_hits=0):
    return [
        Generation(at, 0, 0, 0, 0, lap, None, memo_hits, None) for at, lap in enumerate(laps, 1)
    ]


@pytest.mark.parametrize("count", [1, 2, 5, 20])
def test_quantiles_of_finite_values_are_numpy_s(count):
    values, shares = np.random.default_rng(count).normal(size=(count, 3)), [0.25, 0.5, 0.75]
    assert quantiles(values, shares) == pytest.approx(np.quantile(values, shares, axis=0))


@pytest.mark.parametrize(
    ("laps", "median"),
    [([10, 30, None], 30), ([10, None, None], INF), ([10, 20, None, None], INF), ([None], INF)],
)
def test_a_failure_counts_as_the_slowest(laps, median):
    assert median_estimate(laps) == (median, None, None)


@pytest.mark.parametrize(("count", "ranks"), [(6, (1, 6)), (10, (2, 9)), (20, (6, 15))])
def test_a_median_s_interval_has_the_sign_test_s_ranks(count, ranks):
    assert median_estimate(range(count, 0, -1)) == ((count + 1) / 2, *ranks)


def test_an_interval_that_reaches_a_failure_is_open():
    assert median_estimate([1, 2, 3, 4, 5, None]) == (3.5, 1, INF)


def test_a_rate_has_wilson_s_interval():
    assert rate_estimate(20, 20) == pytest.approx((1, 20 / (20 + 1.96**2), 1), abs=1e-4)
    assert rate_estimate(5, 10) == pytest.approx((0.5, 0.2366, 0.7634), abs=1e-4)


def test_a_lap_curve_begins_when_most_runs_have_a_lap():
    runs = [history([40, 30, 20]), history([None, 50, 40]), history([None, None, 60, 10])]
    laps = curve(runs, 10, MEASURES["lap"], "generations")
    assert [line.tolist() for line in laps] == [
        [1, 2, 3],
        [INF, 40, 30],
        [INF, 50, 40],
        [INF, INF, 50],
    ]
    success = curve(runs, 10, MEASURES["success"], "generations")
    assert success.middle == pytest.approx([100 / 3, 200 / 3, 100])


def test_against_evaluations_each_run_gives_its_latest_finished_generation():
    runs = [history([90, 80, 70]), history([60, 50, 40, 30], memo_hits=4)]  # 10 and 6 a generation
    laps = curve(runs, 10, MEASURES["lap"], "evaluations")
    assert laps.x.tolist() == [10, 11, 12, 17, 18, 19, 20, 23, 24]
    assert laps.middle.tolist() == [75, 75, 70, 70, 65, 65, 60, 60, 55]
