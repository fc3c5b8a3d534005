import numpy as np
import pytest
import shapely
from shapes import body, car_at, field, figure_eight, finger, ring

from cornracer.sim.state import Status
from cornracer.sim.world import World


@pytest.mark.parametrize("make", [figure_eight, lambda: finger(16.2), lambda: ring(12, width=2.0)])
def test_a_car_crashes_exactly_when_shapely_says_that_its_body_met_a_wall(make):
    track, draw = make(), np.random.default_rng(1)
    world, walls = World(track), track.road.boundary
    car, outcomes = world.car, []
    while len(outcomes) < 500:
        edge = walls.interpolate(draw.random(), normalized=True).coords[0]
        before = (*(edge + draw.normal(0, car.length / 2, 2)), draw.uniform(-3, 3))
        if not track.road.contains(body(car, *before).buffer(0.01)):
            continue
        simulator = car_at(world, *before, speed=draw.uniform(0, 0.8 * car.top_speed))
        simulator.cars.batches["slip"], simulator.cars.batches["yaw_rate"] = draw.normal(0, 0.4, 2)
        simulator.step()
        first, last = (
            np.array(body(car, *p).exterior.coords) for p in (before, simulator.poses[0])
        )
        shares = np.linspace(0, 1, 200)[:, None, None]
        swept = shapely.polygons(first + shares * (last - first))
        gap, crashed = shapely.distance(swept, walls).min(), not simulator.driving[0]
        assert crashed if gap == 0 else (not crashed or gap < 0.01 * car.length)
        outcomes.append(crashed)
    assert 50 < sum(outcomes) < 450


@pytest.mark.parametrize("slip", [0, np.pi / 2])
@pytest.mark.parametrize("distance", np.linspace(20, 24.2, 8))
def test_no_speed_carries_a_car_through_a_wall_a_millimetre_thick(slip, distance):
    wall = shapely.box(distance, -40, distance + 0.001, 40).exterior
    simulator = car_at(World(field(200.0, [wall])), 0, 0, -slip, speed=99.0)
    simulator.cars.batches["slip"] = slip
    simulator.step(20)
    assert simulator.outcomes["status"][0] == Status.CRASHED
    assert simulator.poses[0, 0] < distance + 5
