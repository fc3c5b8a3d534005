"""The fitness, term by term, against sums done by hand."""

import numpy as np
import pytest
from shapes import body

from cornracer import api
from cornracer.evolve.fitness.table import FITNESSES
from cornracer.evolve.fitness.terms import TERMS
from cornracer.evolve.results import Results
from cornracer.evolve.safety_margins import SafetyMargins
from cornracer.evolve.trial import Trial
from cornracer.model.car import ROAD
from cornracer.sim.rollout import Episode
from cornracer.sim.rules import measuring_clearance, pack_rules
from cornracer.sim.state import OUTCOME, Status
from cornracer.sim.world import World

# The road car decides 20 times a second, is 4.2 by 1.8 m, and its least speed is 4 m/s.
STRAIGHT = api.Track(
    "straight", np.c_[np.linspace(0, 1000, 251), [0] * 251], np.full(251, 16.0), False
)


def finish(lap_s, **more):
    return {
        "status": Status.FINISHED,
        "first_lap_s": lap_s,
        "distance_m": 1000,
        "decisions": lap_s * 20,
        **more,
    }


def crash(distance_m, time_s, **more):
    return {"status": Status.CRASHED, "distance_m": distance_m, "decisions": time_s * 20, **more}


def results_of(*cars, cost=0.0, failed=None, crawling=False):
    """Each car is a list with an outcome for each start on the 1,000 m straight."""
    outcomes = np.zeros((len(cars[0]), len(cars)), OUTCOME)
    for car, starts in enumerate(cars):
        for start, values in enumerate(starts):
            for name, value in values.items():
                outcomes[name][start, car] = value
    world = World(STRAIGHT, ROAD)
    rules = measuring_clearance(pack_rules(world), world)
    trial = Trial(
        [Episode(world, rules, outcomes[:, 0])], b"", SafetyMargins(grip_excess_cost=cost)
    )
    results = Results(trial, outcomes, failed)
    results.penalise_crawling = crawling
    return results


def terms(results, name="default", varies=False, **weights):
    by_term = FITNESSES[name].for_run(varies, weights).by_term(results)
    return {term: values.tolist() for term, values in by_term.items()}


def score(results, name="default", varies=False):
    return FITNESSES[name].for_run(varies, {}).score(results)


def test_the_default_is_the_distance_and_ten_seconds_at_the_lap_speed():
    results = results_of([crash(300, 20)], [finish(40)], [finish(25)])
    assert terms(results) == {
        "distance": [300, 1000, 1000],
        "lap-speed": [0, 250, 400],
        "crawling": [0, 0, 0],
    }
    assert score(results).fitness.tolist() == [300, 1250, 1400]


def test_a_crawler_keeps_only_a_part_of_its_distance_and_gets_no_bonus():
    at_4, at_5, at_8, crashed_at_6 = [finish(250)], [finish(200)], [finish(125)], [crash(600, 100)]
    results = results_of(at_4, at_5, at_8, crashed_at_6, crawling=True)
    assert terms(results)["crawling"] == pytest.approx([-980, -750, 0, -300])
    assert score(results).fitness == pytest.approx([20, 250, 1080, 300])


def test_a_car_that_failed_validation_ranks_between_the_finishers_and_the_rest():
    results = results_of(
        [finish(20)], [finish(50)], [crash(990, 20)], failed=np.array([1, 0, 1], bool)
    )
    assert score(results).fitness.tolist() == [999, 1200, 990]
    assert results.crashed.tolist() == [True, False, True]


def test_of_two_cars_that_crash_in_one_place_the_gentler_is_better():
    results = results_of([crash(300, 20, speed=30)], [crash(300, 20, speed=10)])
    assert score(results).ranking().tolist() == [1, 0]
    assert score(results, "distance").ranking().tolist() == [0, 1]


def test_several_tracks_add_up():
    results = results_of([finish(20), finish(30)], [finish(20), crash(100, 5)])
    assert score(results).fitness.tolist() == [2000 + 10 * 2000 / 50, 1100]
    assert results.time_s.tolist() == [50, 25]
    assert (results.finished.tolist(), results.crashed.tolist()) == ([True, False], [False, True])


def test_the_race_time_charges_for_laps_grip_and_failures():
    clean = [finish(20, grip_excess=0.5), finish(30, grip_excess=1.0)]
    crashed = [finish(20), crash(400, 10, speed=12, grip_excess=9)]
    late = [finish(20), crash(1200, 30, speed=2, first_lap_s=25)]  # in the run-on after its lap
    results = results_of(clean, crashed, late, cost=3.0)
    failures = [0, (1500 - 0.3 * 400) / 4 + 6 * 12 / 4, (1500 - 0.3 * 1000) / 4 + 6 * 2 / 4]
    assert terms(results, varies=True) == {
        "lap-time": [-50, -20, -20],
        "grip-excess": [-4.5, 0, 0],
        "failure": [-seconds for seconds in failures],
    }
    scores = score(results, varies=True)
    assert scores.fitness.tolist() == scores.tie_break.tolist() == [-54.5, -383, -323]


def test_a_car_that_finishes_nine_starts_in_ten_pays_three_of_its_own_laps():
    good, bad = finish(20, grip_excess=1), crash(0, 1, speed=4)
    results = results_of([good] * 9 + [bad], [good] * 8 + [bad] * 2, cost=2.0)
    assert terms(results, varies=True)["failure"] == pytest.approx([-3 * 22, -2 * (375 + 6)])


def test_the_further_terms():
    sums = {"steering_sum": 30, "tyre_use_sum": 400, "clearance_sum": 3550}  # over 1,000 decisions
    results = results_of([finish(50, **sums)], [crash(900, 50, **sums)])
    every = terms(results, "distance", **dict.fromkeys(TERMS, 1))
    assert every["crash"] == [0, -42]
    assert every["smoothness"] == pytest.approx([200 / (1 + 0.6 / 0.2), 0])
    assert every["spare-grip"] == pytest.approx([200 * 0.6, 0])
    assert every["clearance"] == pytest.approx([200 * 3.55 / 7.1, 0])
    assert score(results, "smooth").fitness[0] == pytest.approx(1200 + 4 * 50)
    assert score(results, "centre").fitness[0] == pytest.approx(1200 + 4 * 100)
    assert score(results, "plain").fitness.tolist() == [1200, 900]
    assert terms(results, distance=0.5, crawling=0) == {
        "distance": [500, 450],
        "lap-speed": [200, 0],
    }


def test_the_measures_agree_with_the_telemetry_and_with_shapely():

    track, rookie = (
        api.track_from_line([(0, 0), (150, 0), (220, 60), (220, 200)], width=11),
        api.load_autopilot("rookie"),
    )
    results, log = api.evaluate(rookie.genes, track), api.replay(rookie, track).telemetry
    gaps = [
        track.road.boundary.distance(body(ROAD, *row))
        for row in log[["x", "y", "heading"]][1:].tolist()
    ]
    assert results.finished[0] and results.time_s[0] == pytest.approx(log["t"][-1])
    assert results.steering_effort[0] == pytest.approx(
        abs(np.diff(log["steer_command"])).sum() / log["t"][-1], rel=1e-4
    )
    assert results.grip_used[0] == pytest.approx(log["tyre_use"][1:].mean(), rel=1e-4)
    assert results.clearance_m[0] == pytest.approx(min(gaps), abs=1e-3)
    assert results.mean_clearance_m[0] == pytest.approx(np.mean(gaps), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "measure"),
    [("smooth", lambda r: -r.steering_effort[0]), ("centre", lambda r: r.mean_clearance_m[0])],
)
def test_a_named_fitness_gets_more_of_what_it_pays_for_than_the_default(name, measure):
    def champions(fitness):
        runs = (
            api.evolve("oval", fitness=fitness, seed=s, population=60, generations=15)
            for s in range(3)
        )
        return np.median([measure(api.evaluate(run.champion.genes, "oval")) for run in runs])

    assert champions(name) > champions("default")
