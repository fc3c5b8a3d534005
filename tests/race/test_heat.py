"""Cars that see and touch each other, checked against shapely and hand calculations."""

import itertools
import math

import numpy as np
import pytest
import shapely
from guiding import PLAIN_ACE
from shapes import body, field, ring

from cornracer import api
from cornracer.model.car import F1TENTH, ROAD
from cornracer.model.conditions import Conditions
from cornracer.model.laser import Laser
from cornracer.sim import impulse
from cornracer.sim.grid import starting_grid
from cornracer.sim.heat import Heat, HeatEpisode
from cornracer.sim.heat_state import BODY
from cornracer.sim.rollout import Episode, RolloutPool
from cornracer.sim.rules import pack_rules
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import OUTCOME, Status
from cornracer.sim.world import World
from cornracer.track.stroke import track_from_line

FIELD = World(field(400.0))
OVAL = World(api.load_track("oval"), ray_range=300.0)
ROOKIE, ACE = api.load_autopilot("rookie"), api.load_autopilot(PLAIN_ACE)  # neither dodges


def heat_of(world, cars, **options):
    """Return commanded cars, each from (x, y, heading, speed), that hold their speeds."""
    starts = np.array([world.start(None)] * len(cars), OUTCOME)
    x, y, heading, speed = np.array(cars, float).T
    starts["x"], starts["y"] = x - world.origin[0], y - world.origin[1]
    starts["heading"], starts["cos"], starts["sin"] = heading, np.cos(heading), np.sin(heading)
    heat = Heat(world, [None] * len(cars), starts, **{"people": range(8), **options})
    heat["speed"][:] = heat["speed_command"][:] = speed
    return heat


def poses(heat):
    return np.c_[heat["x"], heat["y"], heat["heading"]] + np.r_[heat.world.origin, 0]


def bodies(heat):
    return [body(heat.world.car, *pose) for pose in poses(heat)]


def scattered(rng, car, count, spread):
    """Return poses at which no two cars overlap."""
    found = []
    while len(found) < count:
        pose = (*rng.uniform(-spread, spread, 2), rng.uniform(-math.pi, math.pi))
        if all(body(car, *pose).distance(body(car, *other)) > 0.05 * car.width for other in found):
            found.append(pose)
    return found


def motion(heat):
    """Return the cars' momentum (x + iy) and their energy, per kilogram of one car."""
    velocity = heat["speed"] * np.exp(1j * (heat["heading"] + heat["slip"]).astype(float))
    spin = heat.world.car.gyration * heat["yaw_rate"].astype(float) ** 2
    return velocity.sum(), (abs(velocity) ** 2 + spin).sum() / 2


@pytest.mark.parametrize("car", [ROAD, F1TENTH.changed(laser_offset=0.29)])
def test_scans_agree_with_shapely(car):
    rng, size = np.random.default_rng(1), 12 * car.length
    world = World(field(size), car, size)
    laser, on_cars = Laser(tuple(np.linspace(-3.1, 3.1, 100)), size), 0
    for _ in range(12):
        heat = heat_of(world, [(*pose, 0) for pose in scattered(rng, car, 8, 0.6 * size)])
        gone, outlines = rng.integers(8), bodies(heat)
        heat.retire(gone)
        for slot in set(range(8)) - {gone}:
            x, y, heading = poses(heat)[slot]
            eye = np.array([x, y]) + car.laser_offset * np.r_[np.cos(heading), np.sin(heading)]
            angles = heading + np.array(laser.angles)
            ends = eye + size * np.c_[np.cos(angles), np.sin(angles)]
            rays = shapely.linestrings(np.stack(np.broadcast_arrays(eye, ends), axis=1))
            others = [one for at, one in enumerate(outlines) if at not in (slot, gone)]
            to_cars, to_walls = (
                np.fmin(shapely.distance(shapely.Point(eye), shapely.intersection(rays, it)), size)
                for it in (shapely.union_all(others), world.track.road.boundary)
            )
            on_cars += (to_cars < to_walls).sum()
            assert heat.scan(slot, laser) == pytest.approx(np.fmin(to_cars, to_walls), rel=1e-3)
    assert on_cars > 500


def test_an_autopilot_sees_what_a_full_scan_does_and_noise_comes_after():
    starts = starting_grid(OVAL, 4)
    heat = Heat(OVAL, [ROOKIE] * 4, starts)
    alone = Simulator(OVAL, ROOKIE, start=starts[3])
    expected = heat.scan(3, ROOKIE.laser)
    assert (expected < alone.scan(ROOKIE.ray_angles) - 1).any()
    heat.step()
    assert (heat._teams.items[0].batches["ranges"][0, 3, : len(expected)] == expected).all()
    rules = pack_rules(FIELD, Conditions(sensor_noise=0.5))
    heat = heat_of(FIELD, [(0, 0, 0, 0), (20, 0, 0, 0)], rules=rules)
    ranges = heat.scan(0, Laser(tuple(np.linspace(-0.01, 0.01, 480)), 200.0))
    assert (ranges.mean(), ranges.std()) == pytest.approx((17.9, 0.5), abs=0.1)


def test_contacts_agree_with_shapely_on_finely_interpolated_poses():
    rng, found = np.random.default_rng(2), {True: 0, False: 0, "only between": 0}
    heat, shares = heat_of(FIELD, [(0, 0, 0, 0), (9, 0, 0, 0)]), np.linspace(0, 1, 400)[:, None]
    corners = np.array([2.1 + 0.9j, 2.1 - 0.9j, -2.1 - 0.9j, -2.1 + 0.9j])
    for _ in range(600):
        heat.reset()
        before = np.array(scattered(rng, ROAD, 2, 4.0))
        heat["x"][:], heat["y"][:], heat["heading"][:] = before.T
        heat["cos"][:], heat["sin"][:] = np.cos(before[:, 2]), np.sin(before[:, 2])
        heat["speed"][:], heat["yaw_rate"][:] = rng.uniform(0, 100, 2), rng.uniform(-3, 3, 2)
        heat.step()
        moves = poses(heat) - before
        moves[:, 2] = (moves[:, 2] + math.pi) % math.tau - math.pi
        paths = []
        for start, move in zip(before, moves, strict=True):
            x, y, heading = (start + shares * move).T[:, :, None]
            points = corners * np.exp(1j * heading) + x + 1j * y
            paths.append(shapely.polygons(np.stack([points.real, points.imag], axis=-1)))
        gaps = shapely.distance(*paths)
        if 0 < gaps.min() < 0.02:  # finer than the interpolation
            continue
        touched = bool(gaps.min() == 0)
        found[touched] += 1
        found["only between"] += touched and gaps[-1] > 0
        assert heat.outcomes["contacts"].tolist() == [touched, touched]
        assert (heat.outcomes["status"] == Status.CRASHED).any() == touched
    assert min(found.values()) > 15


@pytest.mark.parametrize("bump", [False, True])
def test_nothing_tunnels_head_on_at_top_speed(bump):
    for apart in np.linspace(4.5, 24, 25):
        heat = heat_of(FIELD, [(0, 0, 0, 100), (apart, 0, math.pi, 100)], bump=bump)
        heat.step(3)
        assert heat.outcomes["contacts_at_fault"].tolist() == [1, 1]
        assert heat.impacts == pytest.approx(200, rel=0.01)
        assert heat["x"][0] + 4.2 <= heat["x"][1] or not bump


@pytest.mark.parametrize(
    ("other", "faults"),
    [
        ((8, 0.5, 0, 10), [1, 0]),  # nose into tail
        ((-8, -0.5, 0, 30), [0, 1]),
        ((1.5, 2.5, -0.1, 20), [0, 1]),  # it moves across, from ahead or from behind
        ((-1.5, -2.5, 0.1, 20), [0, 1]),
        ((12, 1.9, 0.2, 0), [1, 0]),  # it stands
        ((30, 1, math.pi, 20), [1, 1]),  # head-on
    ],
)
def test_strict_rules_end_the_run_of_the_car_at_fault(other, faults):
    heat = heat_of(FIELD, [(0, 0, 0, 20), other])
    heat.step(40)
    assert heat.outcomes["contacts"].tolist() == [1, 1]
    assert heat.outcomes["contacts_at_fault"].tolist() == faults
    assert (heat.outcomes["status"] == Status.CRASHED).tolist() == faults


def test_cars_that_both_move_across_are_both_at_fault():
    heat = heat_of(FIELD, [(0, 0, 0.05, 20), (1, 2.5, -0.05, 20)])
    heat.step(40)
    assert heat.outcomes["contacts_at_fault"].tolist() == [1, 1]


def test_a_square_bump_matches_the_textbook():
    heat = heat_of(FIELD, [(0, 0, 0, 20), (4.5, 0, 0, 10)], bump=True)
    heat.step()
    assert heat["speed"] == pytest.approx([14, 16], abs=0.03)  # 15 ∓ 0.2 * 10 / 2
    assert heat["yaw_rate"] == pytest.approx(0, abs=1e-3)
    heat = heat_of(FIELD, [(397.5, 0, 0, 20)], bump=True)
    heat.step()
    assert (heat["speed"][0], heat.outcomes["wall_hits"][0]) == pytest.approx((-4, 1), abs=0.02)


def test_an_impulse_conserves_angular_momentum_too():
    rng = np.random.default_rng(3)
    pair = np.zeros(2, BODY).view(np.recarray)
    pair.mobility = 1

    def angular():
        return (pair.x * pair.vy - pair.y * pair.vx + 1.5 * pair.yaw_rate).sum()

    for _ in range(50):
        pair.x, pair.y, pair.vx, pair.vy, pair.yaw_rate = rng.normal(0, 3, (5, 2))
        before = angular()
        impulse.collide(pair[0], pair[1], 1.5, tuple(rng.normal(0, 2, 2)), (0.6, 0.8))
        assert angular() == pytest.approx(before)


def test_bumps_conserve_momentum_add_no_energy_and_leave_no_overlap():
    rng, bumps, spins = np.random.default_rng(4), 0, 0
    for _ in range(40):
        cars = [(*pose, rng.uniform(0, 60)) for pose in scattered(rng, ROAD, 8, 7.0)]
        bumped, ghosts = heat_of(FIELD, cars, bump=True), heat_of(FIELD, cars)
        bumped.step(), ghosts.step()  # strict rules leave the move as the tyres made it
        (momentum, energy), (free_momentum, free_energy) = motion(bumped), motion(ghosts)
        assert momentum == pytest.approx(free_momentum, abs=1e-3)
        assert energy <= free_energy * (1 + 1e-6)
        assert all(a.disjoint(b) for a, b in itertools.combinations(bodies(bumped), 2))
        bumps += bumped.outcomes["contacts"].sum()
        spins += (abs(bumped["yaw_rate"]) > 1).sum()
    assert bumps > 100 and spins > 50


@pytest.mark.parametrize("car", [ROAD, F1TENTH])
def test_wild_driving_never_puts_a_car_in_a_wall_or_another_car(car):
    rng, world = np.random.default_rng(5), World(api.load_track("hairpins", car=car), car)
    rules = pack_rules(world, Conditions(control_error="adversarial"))
    heat = Heat(world, [None] * 8, starting_grid(world, 8), rules=rules, bump=True, people=range(8))
    road = world.track.road
    shapely.prepare(road)
    for decision in range(500):
        if decision % 25 == 0:
            heat["steer_command"][:] = rng.normal(0, 0.15, 8)
            heat["speed_command"][:] = rng.choice([-1, 1, 1, 1], 8) * car.top_speed
        heat.step()
        outlines = np.array(bodies(heat))
        assert shapely.covers(road, outlines).all()
        assert shapely.intersects(outlines[:, None], outlines).sum() == 8
        assert abs(heat["speed"]).max() < 1.2 * car.top_speed
    assert (heat.outcomes["status"] == Status.DRIVING).all()
    assert heat.outcomes["wall_hits"].sum() > 8 and heat.outcomes["contacts"].sum() > 2


def test_a_person_scrapes_round_a_bend_and_reverses_from_a_wall():
    world = World(ring())
    heat = Heat(world, [None], starting_grid(world, 1), bump=True, people=[0])
    heat.command(0, 0.0, 20.0)
    heat.step(1500)
    assert heat.outcomes["status"][0] == Status.FINISHED and heat.outcomes["wall_hits"][0]
    heat = heat_of(FIELD, [(390, 0, 0, 10)], bump=True)
    heat.step(200)
    assert 397.5 < heat["x"][0] < 397.9
    heat.command(0, 0.0, -5.0)
    heat.step(60)
    assert heat["x"][0] < 388 and heat.outcomes["status"][0] == Status.DRIVING


def test_a_stuck_program_stalls_but_may_wait_behind_a_car_for_a_while():
    heat = heat_of(FIELD, [(390, 0, 0, 10), (0, 0, 0, 0), (6, 0, 0, 0)], bump=True, people=[2])
    heat.step(90)
    assert heat.outcomes["status"].tolist() == [Status.STALLED, Status.DRIVING, Status.DRIVING]
    heat.step(100)
    assert heat.outcomes["status"].tolist() == [Status.STALLED, Status.STALLED, Status.DRIVING]


def test_overtakes_are_counted_and_a_finisher_leaves_the_track():
    heat = heat_of(FIELD, [(0, 0, 0, 30), (10, 4, 0, 10), (20, -4, 0, 20), (30, 0, 0, 31)])
    heat.step(1000)
    assert (heat.outcomes["status"] == Status.FINISHED).all()
    assert heat.outcomes["overtakes"].tolist() == [2, 0, 0, 0]
    assert heat.outcomes["overtaken"].tolist() == [0, 1, 1, 0]
    assert not heat.outcomes["contacts"].any()


@pytest.mark.parametrize("bump", [False, True])
def test_different_controllers_far_apart_each_drive_exactly_as_alone(bump):
    world = World(ring(1500.0), ray_range=300.0)
    short = api.autopilot_from_genes(np.linspace(1, 2, 9) ** 0, pilot="classic")
    drivers = [ACE, ROOKIE, None, ACE.with_genes(np.array(ACE.genes) * 0.98), short]
    stride, conditions = len(world.course.gates) // 5, Conditions(0.1, "random")
    starts = [world.start(gate=stride * at, seed=at) for at in range(5)]
    rules = pack_rules(world, conditions)
    heat = Heat(world, drivers, starts, rules=rules, bump=bump)
    heat.command(2, 0.002, 10.0)
    heat.step(80)
    for slot in (0, 1, 3, 4):
        alone = Simulator(world, drivers[slot], rules=rules, start=starts[slot])
        alone.step(80)
        for name in ("status", "x", "y", "heading", "speed", "distance_m", "grip_excess"):
            assert heat.outcomes[name][slot] == alone.outcomes[name][0]
    assert heat["speed"][2] == pytest.approx(10, abs=0.1)


@pytest.mark.parametrize("name", ["oval", "clover", "hairpins", "grand-prix"])
@pytest.mark.parametrize("car", [ROAD, F1TENTH])
def test_the_grid_is_on_the_road_behind_the_line(name, car):
    world = World(api.load_track(name, car=car), car)
    heat = Heat(world, [None] * 8, starting_grid(world, 8))
    outlines, behind = bodies(heat), -heat.outcomes["distance_m"] / car.length
    assert shapely.covers(world.track.road, outlines).all()
    assert min(a.distance(b) for a, b in itertools.combinations(outlines, 2)) > 0.2 * car.width
    assert behind[0] > 0.5 and (np.diff(behind) > 0.8).all() and behind[-1] < 12


def test_a_narrow_sprint_has_a_single_file_that_extends_forwards():
    line = np.c_[np.linspace(0, 300, 50), np.zeros(50)]
    world = World(track_from_line(line, "lane", width=6.5))
    heat = Heat(world, [None] * 8, starting_grid(world, 8))
    assert np.ptp(heat["y"]) < 0.01 and (np.diff(heat["x"]) <= -2 * 4.2 + 0.01).all()
    to_go = world.track.length_m - heat.outcomes["distance_m"]
    heat["speed"][:] = heat["speed_command"][:] = 20
    heat.step(1000)
    assert heat.outcomes["lap_began_s"] == pytest.approx(to_go / 20, rel=0.01)


def test_a_car_from_the_back_of_the_grid_drives_whole_laps_to_the_same_line():
    heat = Heat(OVAL, [ROOKIE], starting_grid(OVAL, 8, laps=2)[7:])
    heat.step(10**5)
    outcome = heat.outcomes[0]
    assert (outcome["status"], outcome["laps"]) == (Status.FINISHED, 2)
    assert outcome["distance_m"] == pytest.approx(2 * OVAL.track.length_m, rel=1e-5)
    assert shapely.LineString(OVAL.track.gates.ends[-1]).distance(bodies(heat)[0]) < 1


def test_training_heats_match_a_stepped_heat_for_any_number_of_workers():
    rng, rules = np.random.default_rng(6), pack_rules(OVAL, Conditions(sensor_noise=0.05))
    genomes = np.array(ACE.genes) * rng.normal(1, 0.05, (9, len(ACE.genes)))
    starts, rivals = starting_grid(OVAL, 5), [genomes[0], None, ACE.genes, genomes[1], None]
    episodes = [Episode(OVAL, rules, OVAL.start()), HeatEpisode(OVAL, rules, starts, rivals)]
    results = []
    for workers in (1, 3):
        pool = RolloutPool(ACE, workers)
        results.append(pool.begin(episodes, genomes)())
        pool.close()
    assert results[0].shape == (3, 9) and results[0].tobytes() == results[1].tobytes()
    assert results[0]["contacts"].any() and not results[0]["contacts"][0].any()
    for genome, outcomes in zip(genomes, results[0][1:].T, strict=True):
        drivers = [ACE.with_genes(np.array(genome if one is None else one)) for one in rivals]
        heat = Heat(OVAL, drivers, starts, rules=rules)
        while (heat.outcomes["status"] == Status.DRIVING).any():
            heat.step(5)
        for name in ("status", "decisions", "distance_m", "contacts", "overtakes", "overtaken"):
            assert (heat.outcomes[name][[1, 4]] == outcomes[name]).all()
