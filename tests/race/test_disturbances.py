import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapes import body, car_at, field, ring

from cornracer import api
from cornracer.model.conditions import Conditions
from cornracer.sim.rules import pack_rules
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Status
from cornracer.sim.world import World
from cornracer.track.stroke import track_from_line
from cornracer.traffic.flow import tractor_poses
from cornracer.traffic.tractor import tractor_size

ANGLES = np.linspace(-math.pi, math.pi, 360, endpoint=False)


def tractors(world, conditions, seed, time_s):
    length, width = tractor_size(world.car)
    size = world.car.changed(length=length, width=width)
    return [
        body(size, *pose)
        for pose in tractor_poses(world.track, world.car, conditions, seed, time_s)
    ]


def pushes(world, error, x, y, heading, steps=1, speed=3.0):
    """What each decision's push adds to the same move without one."""
    rules = pack_rules(world, Conditions(control_error=error), retire=False)
    pushed, plain = (car_at(world, x, y, heading, speed, rules=r) for r in (rules, None))
    offsets = [np.zeros(2)]
    for _ in range(steps):
        pushed.step()
        plain.step()
        offsets.append((pushed.poses - plain.poses)[0, :2])
    return np.diff(offsets, axis=0)


def test_sensor_noise_is_gaussian_fresh_at_each_decision_and_repeats_with_the_seed():
    world = World(ring())
    rules, truth = pack_rules(world, Conditions(0.5), retire=False), Simulator(world).scan(ANGLES)

    def noise(luck):
        simulator = Simulator(world, rules=rules, start=world.start(seed=luck))
        return np.array([simulator.step() or simulator.scan(ANGLES) - truth for _ in range(60)])

    errors = noise(1)
    assert (errors.mean(), errors.std()) == pytest.approx((0, 0.5), abs=0.02)
    assert (abs(errors) < 0.5).mean() == pytest.approx(0.683, abs=0.015)
    for a, b in ((errors[1:], errors[:-1]), (errors[:, 24:], errors[:, :-24]), (errors, noise(2))):
        assert abs(np.corrcoef(a.ravel(), b.ravel())[0, 1]) < 0.03
    assert np.array_equal(errors, noise(1))


def test_an_autopilot_perceives_the_noise_and_no_range_is_negative():
    world, rookie = World(ring()), api.load_autopilot("rookie")
    simulators = [Simulator(world, rookie, rules=pack_rules(world, Conditions(m))) for m in (0, 30)]
    for simulator in simulators:
        simulator.step()
    clean, noisy = (simulator["ranges"][0, :20] for simulator in simulators)
    assert (noisy != clean).all() and noisy.min() == 0


@pytest.mark.parametrize(("car", "reach"), [("road", 0.1), ("f1tenth", 0.1 * 0.58 / 4.2)])
def test_random_pushes_fill_a_disc_evenly(car, reach):
    moves = pushes(World(field(200, car=car)), "random", -150, 0, 0, steps=1500)
    sizes = np.hypot(*moves.T) / reach
    assert 0.98 < sizes.max() < 1.01
    assert (sizes < math.sqrt(0.5)).mean() == pytest.approx(0.5, abs=0.04)
    assert abs(moves.mean(axis=0)).max() < 0.05 * reach


def test_the_adversary_pushes_ten_centimetres_towards_the_nearest_wall_or_bale():
    track = replace(ring(), bales=np.array([(0.0, 80.0)]))
    world, rng = World(track), np.random.default_rng(0)
    for angle, radius in [(1.52, 80), (1.62, 81), *rng.uniform((2, 75), (7, 85), (30, 2))]:
        x, y, heading = radius * math.cos(angle), radius * math.sin(angle), angle + math.pi / 2
        plain = car_at(world, x, y, heading, 3.0)
        plain.step()
        line = shapely.shortest_line(shapely.Point(plain.poses[0, :2]), track.road.boundary)
        way = np.diff(line.coords, axis=0)[0] / line.length
        assert pushes(world, "adversarial", x, y, heading)[0] == pytest.approx(0.1 * way, abs=1e-3)


@pytest.mark.parametrize("error", ["random", "adversarial"])
def test_a_car_at_rest_is_not_pushed(error):
    assert not pushes(World(ring()), error, 82, 0, 1.5, steps=20, speed=0.0).any()


def test_a_cars_noise_does_not_depend_on_the_others():
    world, rookie = World(api.load_track("oval")), api.load_autopilot("rookie")
    rules = pack_rules(world, Conditions(0.3, "random", 6), seed=4)
    crowd = np.random.default_rng(0).uniform(-1, 1, (20, len(rookie.genes)))
    crowd[13] = rookie.genes
    alone, together = (
        Simulator(world, rookie, rules=rules),
        Simulator(world, rookie, crowd, rules=rules),
    )
    alone.step(150)
    together.step(150)
    assert alone.outcomes["distance_m"][0] > 50
    assert np.array_equal(alone.poses[0], together.poses[13])


@pytest.mark.parametrize("count", [1, 9])
@pytest.mark.parametrize("closed", [True, False])
def test_the_laser_sees_the_tractors_that_are_drawn_however_long_the_drive(closed, count):
    track = ring(50) if closed else track_from_line([(0, 0), (190, 0)], closed=False)
    world, conditions, seen = World(track), Conditions(traffic=count), 0
    simulator = Simulator(world, rules=pack_rules(world, conditions, 3, retire=False))
    x, y, heading = simulator.poses[0]
    ends = np.c_[x + 200 * np.cos(ANGLES + heading), y + 200 * np.sin(ANGLES + heading)]
    rays, empty = (
        shapely.linestrings([[(x, y), end] for end in ends]),
        Simulator(world).scan(ANGLES),
    )
    for _ in range(30):
        shapes = tractors(world, conditions, 3, simulator.decisions * world.car.period)
        met = shapely.intersection(rays, shapely.union_all(shapes))
        expected = np.fmin(shapely.distance(shapely.Point(x, y), met), empty)
        assert simulator.scan(ANGLES) == pytest.approx(expected, abs=0.02)
        seen += (expected < empty - 0.1).any()
        simulator.step(1013)
    assert seen > 0


@pytest.mark.parametrize(("aside", "crashes"), [(0.0, True), (1.8, True), (2.2, False)])
def test_a_car_hits_a_tractor_exactly_when_their_bodies_meet(aside, crashes):
    world = World(track_from_line([(0, 0), (900, 0)], closed=False))
    conditions = Conditions(traffic=1)
    x, y, _ = tractor_poses(world.track, world.car, conditions, 1, 0)[0]
    simulator = car_at(world, x - 30, y + aside, 0, 20.0, rules=pack_rules(world, conditions, 1))
    for decision in range(1, 100):
        simulator.step()
        (tractor,) = tractors(world, conditions, 1, decision * world.car.period)
        touching = tractor.intersects(body(world.car, *simulator.poses[0]))
        assert touching == (simulator.outcomes["status"][0] == Status.CRASHED)
        if touching:
            break
    assert touching == crashes


def test_the_traffic_table_stays_small_and_is_empty_without_traffic():
    world = World(api.load_track("grand-prix"))
    assert pack_rules(world).traffic.chains.size == 0
    assert all(
        pack_rules(world, Conditions(traffic=n)).traffic.chains.nbytes < 4e6 for n in (1, 6, 40)
    )
