"""Stretches of road: what stands and drives on them, and what they cost."""

import math
import random

import numpy as np
import pytest
import shapely
from guiding import CORRIDOR, HALL, guided_net
from shapes import body

from cornracer import api
from cornracer.evolve.beginning import first_checkpoint
from cornracer.evolve.fitness import stretch_costs as costs
from cornracer.evolve.fitness.table import FITNESSES
from cornracer.evolve.obstacles import Roadway
from cornracer.evolve.results import Results
from cornracer.evolve.safety_margins import SafetyMargins
from cornracer.evolve.sampler import EpisodeSampler
from cornracer.evolve.settings import Settings
from cornracer.evolve.trial import Stretch, Trial
from cornracer.model.car import F1TENTH
from cornracer.sim.grid import starting_grid
from cornracer.sim.heat import Heat, HeatEpisode
from cornracer.sim.rollout import Episode
from cornracer.sim.rules import pack_rules
from cornracer.sim.state import OUTCOME, Status
from cornracer.sim.world import World

WORLD = World(HALL, None, guided_net().ray_range)
MARGINS = SafetyMargins(grip_excess_cost=2, near_miss_cost=10, near_miss=0.5)
FINISHED = {"status": Status.FINISHED, "finish_s": 6, "distance_m": 30}
STOPPED = {"status": Status.STALLED, "decisions": 4 * F1TENTH.rate, "distance_m": 10}
CRASHED = STOPPED | {"status": Status.CRASHED, "speed": F1TENTH.top_speed / 2, "least_clearance": 0}
REST_S = 20 / min(costs.WALKING_PACE * F1TENTH.min_speed, F1TENTH.top_speed)
CRASH_S = 1.5 * costs.CRASH_S


@pytest.mark.parametrize(
    ("outcome", "stretch", "seconds"),
    [
        (FINISHED, {}, {"lap-time": 6}),
        (FINISHED | {"grip_excess": 0.25}, {}, {"lap-time": 6, "grip-excess": 0.5}),
        (FINISHED | {"grip_excess": 1e4}, {}, {"lap-time": 6, "grip-excess": costs.SPIN_S}),
        (
            FINISHED | {"least_clearance": F1TENTH.width / 2},
            {},
            {"lap-time": 6, "near-miss": 10 / math.e},
        ),
        (FINISHED | {"contacts": 1}, {}, {"lap-time": 6, "near-miss": costs.BEING_HIT_S}),
        (FINISHED, {"rivals_s": (5, 7, 9)}, {"lap-time": 6, "places": -2 * costs.PLACE_S}),
        (FINISHED | {"overtakes": 1, "overtaken": 2}, {}, {"lap-time": 6, "places": costs.PLACE_S}),
        (CRASHED, {"rivals_s": (9,)}, {"failure": 4 + REST_S + CRASH_S, "near-miss": 10}),
        (STOPPED, {}, {"failure": 4 + REST_S + costs.STALL_S}),
        (STOPPED, {"may_be_blocked": True}, {"failure": 4 + REST_S + costs.GIVING_UP_S}),
        (STOPPED, {"is_closed": True}, {}),
        (CRASHED, {"is_closed": True}, {"failure": CRASH_S, "near-miss": 10}),
    ],
)
def test_what_a_stretch_of_30_m_costs(outcome, stretch, seconds):
    outcomes = np.zeros((1, 1), OUTCOME)
    for name, value in {"least_clearance": 99, **outcome}.items():
        outcomes[name] = value
    episode = Episode(WORLD, pack_rules(WORLD), WORLD.start())
    results = Results(Trial([Stretch(episode, 30, **stretch)], b"", MARGINS), outcomes)
    terms = FITNESSES["default"].for_run(True, {}, on_stretches=True).by_term(results)
    charged = {name: -value[0] for name, value in terms.items()}
    assert charged == pytest.approx(dict.fromkeys(terms, 0) | seconds, abs=1e-4)


def outlines(world, traffic, count=1):
    """Return a table's vehicles as polygons on the track, shape (decisions, vehicles)."""
    decisions = traffic.repeat_from + 1
    points = traffic.chains[:2].T
    first = np.flatnonzero(traffic.chains[2])[0] - 1  # after any padding
    table = points[first : first + decisions * traffic.vertices].reshape(decisions, -1, 2)
    return shapely.polygons(table[:, : 5 * count].reshape(decisions, count, 5, 2) + world.origin)


@pytest.mark.parametrize("track", [HALL, api.generate_track(2, "f1tenth")], ids=lambda t: t.name)
def test_rivals_keep_to_the_road_and_reach_the_end_when_they_say(track):
    world, arrivals = World(track), 0
    line = shapely.LinearRing(track.centre)
    for seed in range(6):
        from_m = (0.2 + seed / 7) * track.length_m  # the later ones cross the start line
        traffic, ends_s = Roadway(world).rivals(2, from_m, from_m + 25, random.Random(seed))
        cars = outlines(world, traffic, 2)
        assert shapely.contains(track.road, cars).all()
        assert shapely.area(cars) == pytest.approx(F1TENTH.length * F1TENTH.width, rel=1e-3)
        along = shapely.line_locate_point(line, shapely.centroid(cars))
        come = np.unwrap((along - from_m) % line.length, period=line.length, axis=0)
        assert (come[0] > F1TENTH.length).all()
        for way, end_s in zip(come.T, ends_s, strict=True):
            if way[-1] > 25:
                arrivals += 1
                at_end = np.interp(end_s * F1TENTH.rate, np.arange(len(way)), way)
                assert at_end == pytest.approx(25, abs=F1TENTH.length)
            else:  # it is parked
                assert end_s > len(way) * F1TENTH.period
    assert arrivals > 6


def test_a_barrier_closes_the_road_and_a_box_leaves_a_way_past():
    world = World(CORRIDOR)
    for seed in range(10):
        roadway, at_m = Roadway(world), 5 + 3 * seed
        for traffic, pieces in (
            (roadway.barrier(at_m), 2),
            (roadway.box(at_m, random.Random(seed)), 1),
        ):
            [[thing]] = outlines(world, traffic)
            assert thing.centroid.x == pytest.approx(at_m, abs=0.01)
            free = (CORRIDOR.road - thing).buffer(-F1TENTH.width / 2)
            assert shapely.get_num_geometries(free) == pieces


@pytest.mark.parametrize("gate", [0, 1, 9, -1])
def test_a_grid_stands_behind_any_gate_and_its_cars_finish_on_one_line(gate):
    gates, line = WORLD.course.gates, shapely.LinearRing(HALL.centre)
    gate %= len(gates)
    starts, line_m = starting_grid(WORLD, 4, line_gate=gate), HALL.along[gates["first_point"][gate]]
    starts["gates_to_pass"] = 3
    heat = Heat(WORLD, [guided_net(max_speed=2)] * 4, starts)

    def past_the_line():
        places = shapely.points(np.c_[heat.outcomes["x"], heat.outcomes["y"]] + WORLD.origin)
        along = shapely.line_locate_point(line, places) - line_m
        return (along + line.length / 2) % line.length - line.length / 2

    before = past_the_line()
    assert (np.diff(before, prepend=0) < 0).all()
    assert HALL.road.contains(
        body(F1TENTH, *(np.r_[WORLD.origin, 0] + starts[["x", "y", "heading"]][-1].item()))
    )
    heat.step(1)
    assert heat.outcomes["distance_m"] == pytest.approx(before, abs=0.4)
    heat.step(400)
    assert (heat.outcomes["status"] == Status.FINISHED).all()
    assert past_the_line() == pytest.approx(np.roll(gates["leg_m"], -gate)[:3].sum(), abs=0.4)


def trials(track=HALL, **options):
    saved = first_checkpoint([track], Settings(seed=1, pilot="net", **options), None)
    sampler = EpisodeSampler([track], saved.settings, saved.origin)
    return [sampler.trial(generation) for generation in range(20)]


def test_the_car_file_gives_the_shares_of_boxes_barriers_and_limits(short_validation):
    car = F1TENTH.changed(name="mine", vary_box=0.4, vary_barrier=0.2, vary_speed_limit=0.5)
    drawn = trials(car=car, starts=11)
    for trial in drawn:  # ten stretches follow the lap
        assert (trial.lengths_m[0], trial.episodes[0].rules.traffic.vertices) == (HALL.length_m, 0)
        assert (trial.is_closed.sum(), trial.may_be_blocked.sum()) == (2, 6)
    limits = np.array([trial.speed_limits[1:] for trial in drawn])
    assert np.mean(limits < car.top_speed) == pytest.approx(0.5, abs=0.1)


def test_the_exact_car_meets_no_faults_and_no_obstacles(short_validation):
    for trial in trials(randomize=False):
        assert not trial.may_be_blocked.any()
        assert {episode.world.packed[0].grip for episode in trial.episodes} == {
            WORLD.packed[0].grip
        }


def test_a_fault_size_scales_the_faults(short_validation):
    grips = [e.world.packed[0].grip for trial in trials(fault_size=0.5) for e in trial.episodes]
    assert 1 - min(grips) / F1TENTH.grip == pytest.approx(F1TENTH.vary_friction / 2, rel=0.05)


def test_a_run_with_rivals_has_a_heat_and_never_more_of_them_than_it_names(short_validation):
    drawn = trials(rivals=2)
    assert all(isinstance(trial.episodes[-1], HeatEpisode) for trial in drawn)
    assert {len(trial.episodes[-1].starts) for trial in drawn} == {3}
    assert {count for trial in drawn for count in (trial.rivals_s > 0).sum(axis=1)} == {0, 1, 2}
