"""The speed limit of an exported autopilot without a guide, which drives in slow motion."""

import numpy as np
import pytest
import shapely
from guiding import PLAIN_ACE, PLAIN_ACE_F1TENTH, driver_class

from cornracer import api
from cornracer.sim.rules import pack_rules
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Status
from cornracer.sim.world import World

BEAMS = np.linspace(-2.35, 2.35, 1080)
LAYOUT = BEAMS[0], BEAMS[1] - BEAMS[0]
CORRIDOR = np.minimum(np.where(BEAMS > 0, 0.5, 1.5) / abs(np.sin(BEAMS)), 9)


def lap(name, track, max_speed):
    """Return how the lap ended, and a row of x, y and the speed asked for at each decision."""
    autopilot, driver = api.load_autopilot(name), driver_class(name)(max_speed)
    world, beams = World(track, None, autopilot.ray_range), np.array(track.car.laser.angles)
    simulator = Simulator(world, rules=pack_rules(world, retire=False), start=world.start(1))
    rows = []
    while simulator.driving[0] and len(rows) < 10_000:
        speed = float(simulator["speed"][0])
        command = driver.plan(simulator.scan(beams), beams[0], beams[1] - beams[0], speed)
        simulator.command(*command)
        simulator.step()
        rows.append([*simulator.poses[0, :2], command[1]])
    return simulator.outcomes["status"][0], np.array(rows)


@pytest.mark.parametrize(
    ("name", "limit"),
    [(PLAIN_ACE_F1TENTH, 1), (PLAIN_ACE_F1TENTH, 2), (PLAIN_ACE_F1TENTH, 4), (PLAIN_ACE, 12)],
)
def test_a_limited_driver_laps_at_its_limit_near_its_usual_line(name, limit):
    track = api.generate_track(3, api.load_autopilot(name).vehicle)
    status, rows = lap(name, track, limit)
    assert status == Status.FINISHED
    assert rows[:, 2].max() == np.median(rows[:, 2]) == limit
    usual = shapely.LineString(lap(name, track, None)[1][:, :2])
    assert usual.distance(shapely.points(rows[:, :2])).mean() < 0.05 * track.width_m


def test_a_limited_classic_driver_laps():
    status, rows = lap("rookie", api.load_track("grand-prix"), 12)
    assert (status, rows[:, 2].max()) == (Status.FINISHED, 12)


def test_a_limit_that_is_never_reached_changes_nothing():
    track = api.generate_track(3, "f1tenth")
    free, limited = (lap(PLAIN_ACE_F1TENTH, track, limit)[1][:50] for limit in (None, 100))
    assert limited == pytest.approx(free, abs=0.01)


def test_wild_readings_never_break_the_limit_or_the_lock():
    driver, rng = driver_class(PLAIN_ACE_F1TENTH)(np.float32(1.5)), np.random.default_rng(0)
    lock = api.load_autopilot(PLAIN_ACE_F1TENTH).vehicle.lock
    for _ in range(500):
        speed = rng.choice([0, -3, 1, 20, 999, -999, np.nan])
        steer, target = driver.plan(rng.exponential(rng.uniform(0, 9), 1080), *LAYOUT, speed)
        assert type(steer) is type(target) is float
        assert abs(steer) <= lock
        assert 0 <= target <= 1.5


def test_a_limited_driver_that_goes_blind_holds_its_steering():
    driver = driver_class(PLAIN_ACE_F1TENTH)(1)
    for _ in range(20):
        steer, _ = driver.plan(CORRIDOR, *LAYOUT, 1.0)
    assert driver.plan([], *LAYOUT, 1.0) == (steer, 0)


def test_a_scan_from_left_to_right_is_turned_the_same_way():
    one, other = (driver_class(PLAIN_ACE_F1TENTH)(1) for _ in range(2))
    for _ in range(60):
        expected = one.plan(CORRIDOR, *LAYOUT, 1.0)
        assert other.plan(CORRIDOR[::-1], BEAMS[-1], -LAYOUT[1], 1.0) == pytest.approx(expected)


@pytest.mark.parametrize("limit", [0, -1, np.nan, np.inf, "2", True, [2], 1j])
def test_a_bad_limit_is_refused(limit):
    with pytest.raises(ValueError, match="max_speed must be"):
        driver_class("rookie")(max_speed=limit)
