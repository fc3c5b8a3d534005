import math

import numpy as np
import pytest
from shapes import car_at, field

from cornracer.sim.world import World

GRIP = 1.2 * 9.81
MASS, DRAG = 1200, 0.4


@pytest.fixture(scope="module")
def road():
    return World(field())


@pytest.fixture(scope="module")
def model_hall():
    return World(field(200.0, car="f1tenth"))


def accelerations(simulator, decisions):
    """The size of the acceleration, from the velocity at each decision."""
    velocities = []
    for _ in range(decisions):
        simulator.step()
        velocities.append(
            simulator["speed"][0] * np.exp(1j * (simulator["heading"][0] + simulator["slip"][0]))
        )
    return abs(np.diff(velocities)) / simulator.world.car.period


def test_braking_distance_matches_the_closed_form(road):
    simulator = car_at(road, 0, 50, 0, speed=50.0)
    simulator.command(0, -10)
    while simulator["speed"][0] > 0:
        simulator.step()
    by_hand = MASS / (2 * DRAG) * math.log(1 + DRAG * 50**2 / (MASS * 0.9 * GRIP))
    assert simulator.poses[0, 0] == pytest.approx(by_hand, rel=0.01)


def test_top_speed_is_where_drag_takes_all_the_power(road):
    simulator = car_at(road, -5900, 50, 0)
    simulator.command(0, 100)
    simulator.step(2600)
    assert simulator["speed"][0] == pytest.approx((240_000 / DRAG) ** (1 / 3), rel=0.002)


def test_the_launch_is_limited_by_traction(road):
    simulator = car_at(road, 0, 50, 0)
    simulator.command(0, 100)
    simulator.step(20)
    assert simulator["speed"][0] == pytest.approx(0.8 * GRIP, rel=0.005)


@pytest.mark.parametrize("speed", [15.0, 30.0, 50.0])
def test_cornering_peaks_at_the_friction_limit(road, speed):
    steady = []
    for steer in 2.6 * GRIP / speed**2 * np.array([0.5, 1, 1.2, 1.5, 2]) + 0.02:
        simulator = car_at(road, 0, 0, 0, speed)
        simulator.command(steer, speed)
        steady.append(accelerations(simulator, 80)[-20:].mean())
    assert 0.96 * GRIP < max(steady) < 1.01 * GRIP + DRAG * speed**2 / MASS


def test_no_input_gets_more_than_the_friction_circle(road):
    draw, simulator = np.random.default_rng(0), car_at(road, 0, 0, 0, 40.0)
    for _ in range(60):
        simulator.command(draw.uniform(-0.6, 0.6), draw.choice([15.0, 100.0]))
        drag = DRAG * (simulator["speed"][0] + 5) ** 2 / MASS
        assert accelerations(simulator, 10).max() < 1.01 * GRIP + drag


@pytest.mark.parametrize("speed", [2.0, -2.0])
def test_at_a_crawl_the_turning_circle_is_geometric(road, speed):
    simulator = car_at(road, 0, 0, 0)
    simulator.command(0.2, speed)
    simulator.step(100)
    assert simulator["speed"][0] / simulator["yaw_rate"][0] == pytest.approx(2.6 / 0.2, rel=0.03)


def test_the_small_car_understeers_as_its_published_tyres_say(model_hall):
    simulator, speed, steer = car_at(model_hall, 0, 0, 0, 5.0), 5.0, 0.08
    simulator.command(steer, speed)
    simulator.step(100)
    gradient = (1 / 4.718 - 1 / 5.4562) / (1.0489 * 9.81)
    by_hand = speed * steer / (0.3302 + gradient * speed**2)
    assert simulator["yaw_rate"][0] == pytest.approx(by_hand, rel=0.03)


def test_the_small_car_steers_20_ms_late_at_its_servo_rate_and_stops_at_8_m_s(model_hall):
    simulator = car_at(model_hall, -100, 5, 0)
    simulator.command(0.4, 0)
    simulator.step()
    assert simulator["steer"][0] == pytest.approx(3.2 * (0.04 - 0.02))
    simulator.command(0, 20)
    simulator.step(100)
    assert simulator["speed"][0] == pytest.approx(8, abs=0.01)


def test_the_small_car_keeps_a_grip_limit(model_hall):
    simulator = car_at(model_hall, 0, 0, 0, 8.0)
    simulator.command(0.4, 8)
    assert accelerations(simulator, 25).max() == pytest.approx(1.0489 * 9.81, rel=0.02)
