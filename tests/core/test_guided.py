"""The guided net: its two forms, what its guide does untrained, and its speed limit."""

import json
import random

import numpy as np
import pytest
import shapely
from guiding import CORRIDOR, HALL, among, driver_class, guided_net
from msgspec.structs import replace
from shapes import body

from cornracer import api
from cornracer.evolve.obstacles import Roadway
from cornracer.model.car import F1TENTH, ROAD
from cornracer.model.laws.guide import Tuning
from cornracer.sim.grid import starting_grid
from cornracer.sim.heat import Heat
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Status
from cornracer.sim.world import World

LATE = F1TENTH.changed(name="late", latency=0.08, laser_offset=0.12, right_lock=-0.3)


@pytest.mark.parametrize("scene", ["bends", "box", "rival"])
@pytest.mark.parametrize(
    ("car", "rays"),
    [(F1TENTH, 20), (F1TENTH, 7), (F1TENTH, 25), (LATE, 21), (LATE, 64), (ROAD, 20)],
    ids=str,
)
def test_the_exported_driver_repeats_the_kernel_decision_by_decision(car, rays, scene):
    autopilot, scale = guided_net(car, rays, 0.03, rays > 20), car.length / F1TENTH.length
    track = HALL if scene == "bends" else CORRIDOR
    track = api.Track(scene, track.centre * scale, track.widths * scale, track.closed, car)
    world = World(track, car, autopilot.ray_range)
    rules = among(world, [shapely.box(*np.multiply((4, -0.1, 4.3, 0.2), scale))])
    if scene == "rival":
        rules = rules._replace(traffic=Roadway(world).rivals(2, 0, 30 * scale, random.Random(1))[0])
    simulator, new_driver = Simulator(world, autopilot, rules=rules), driver_class(autopilot)
    driver, differences, inputs = new_driver(), 0, []
    for _ in range(150):
        speed = float(simulator["speed"][0])
        simulator.step()
        ranges = simulator["ranges"][0, :rays].astype(float)
        driver.steer, driver.target = driver.command(ranges, speed)
        compiled = simulator["steer_command"][0], simulator["speed_command"][0]
        differences += (driver.steer, driver.target) != pytest.approx(compiled, 1e-3, 2e-4)
        inputs.append(simulator["inputs"][0, rays:].copy())
        if not simulator.driving[0]:
            simulator.reset()
            driver = new_driver()
    assert differences <= 2  # single precision may choose the other of two equally good rays
    shown = {"bends": "aim", "box": "threat", "rival": "its speed"}[scene]
    assert np.any(inputs, axis=0)[[own.label for own in autopilot.law.own_inputs].index(shown)]


def test_each_last_gene_scales_one_constant_and_its_opposite_undoes_that():
    net, usual = guided_net(), Tuning()._asdict()
    assert net.law.tuning(net.genes) == pytest.approx(usual)
    for place, name in enumerate(usual, -len(usual)):
        for gene, factor in ((0.75, 2), (-0.75, 0.5)):
            genes = [*net.genes]
            genes[place] = gene
            assert net.law.tuning(genes) == pytest.approx(usual | {name: factor * usual[name]})


def driven_among(boxes, car=F1TENTH, limit=None):
    net = guided_net(car, max_speed=limit)
    world = World(CORRIDOR, car, net.ray_range)
    simulator = Simulator(world, net, rules=among(world, boxes), start=world.start(1))
    speeds = []
    while simulator.driving[0]:
        simulator.step()
        speeds.append(simulator["speed"][0])
    return simulator.outcomes["status"][0], body(car, *simulator.poses[0]), max(speeds)


@pytest.mark.parametrize(("car", "limit"), [(F1TENTH, None), (LATE, 4)], ids=str)
@pytest.mark.parametrize("at", [6, 25])
def test_the_guide_alone_stops_in_front_of_a_barrier(car, limit, at):
    barrier = shapely.box(at, -1.5, at + 0.3, 1.5)
    status, stopped, fastest = driven_among([barrier], car, limit)
    assert status == Status.STALLED
    assert 0 < stopped.distance(barrier) < 3 * car.length
    assert fastest > 3


def test_the_guide_alone_drives_round_a_box():
    assert driven_among([shapely.box(15, -0.05, 15.3, 0.25)])[0] == Status.FINISHED


def test_a_reset_car_remembers_nothing():
    net = guided_net(spread=0.03, max_speed=3)
    simulator = Simulator(World(HALL, None, net.ray_range), net)
    commands = []
    for _ in range(2):
        simulator.reset()
        simulator.step(2)
        commands.append((simulator["steer_command"][0], simulator["speed_command"][0]))
        simulator.step(60)
    assert commands[0] == commands[1]


def limited(kind, limit):
    return replace(guided_net() if kind == "guided" else api.load_autopilot(kind), max_speed=limit)


@pytest.mark.parametrize(("kind", "limit"), [("guided", 1.5), ("guided", 3), ("rookie", 9)])
def test_a_replay_reaches_the_limit_and_never_asks_for_more(kind, limit):
    drive = api.replay(limited(kind, limit), HALL if kind == "guided" else "oval")
    assert drive.lap_s
    assert drive.telemetry["speed_command"].max() == limit
    assert drive.telemetry["speed"].max() == pytest.approx(limit, rel=0.02)


def test_in_a_heat_each_car_keeps_its_own_limit():
    nets = [guided_net(max_speed=limit) for limit in (3, 2, 1.5)]
    world = World(HALL, None, nets[0].ray_range)
    heat, asked = Heat(world, nets, starting_grid(world, 3)), []
    for _ in range(100):
        heat.step()
        asked.append(heat["speed_command"].copy())
    assert np.max(asked, axis=0).tolist() == [3, 2, 1.5]


@pytest.mark.parametrize("kind", ["guided", "rookie"])
@pytest.mark.parametrize(("own", "given"), [(2, None), (2, 5), (5, 2), (None, 2), (200, None)])
def test_an_exported_driver_keeps_to_the_lowest_of_its_limits(kind, own, given):
    autopilot = limited(kind, own)
    hasty = autopilot.with_genes(np.array(autopilot.genes) * 50)
    driver, open_road = driver_class(hasty)(given), np.full(1080, 1000.0)
    top_speed = autopilot.vehicle.top_speed
    asked = [driver.plan(open_road, -np.pi, np.pi / 540, v)[1] for v in np.linspace(0, top_speed)]
    assert max(asked) == min(filter(None, (own, given, top_speed)))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"max_speed": 0}, "max_speed"),
        ({"pilot": "classic"}, "cannot be guided"),
        ({"guided": False}, "genes"),
        ({"ray_angles": np.linspace(1, -1, 20).tolist()}, "must rise"),
    ],
)
def test_an_impossible_file_is_refused(fields, cause):
    path = api.save_autopilot(guided_net(), "net")
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))
    with pytest.raises(api.CornRacerError, match=cause):
        api.load_autopilot(path)


def test_the_number_of_genes_tells_a_guided_net_from_another():
    net = guided_net(spread=0.05)
    assert api.autopilot_from_genes(net.genes, "net", "f1tenth").laser == net.laser
    driven = api.evaluate([net.genes], CORRIDOR, "net")
    assert driven.distance_m.tolist() == [api.replay(net, CORRIDOR).distance_m]
