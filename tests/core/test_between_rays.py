"""Rays that see what stands between them, in the simulator and in a driver, and lost beams."""

import numpy as np
import pytest
import shapely
from guiding import among, driver_class, guided_net
from shapes import body, car_at, field

from cornracer.model.car import F1TENTH
from cornracer.model.faults import Faults
from cornracer.model.laser import STANDS_OUT
from cornracer.sim.heat import Heat
from cornracer.sim.rules import pack_rules, with_laser_faults
from cornracer.sim.world import World

ROOM = field(9.0, car="f1tenth")
BEAMS = np.linspace(-2.35, 2.35, 1080)


def expected_rays(walls, angles, reach):
    """Return thin rays from (0, 0), and the same shortened to what stands out between them."""
    eye, ends = shapely.Point(0, 0), 3 * reach * np.c_[np.cos(angles), np.sin(angles)]
    lines = shapely.linestrings(np.stack([0 * ends, ends], axis=1))
    thin = np.fmin(shapely.distance(eye, shapely.intersection(lines, walls)), reach)
    wedges = shapely.polygons(np.stack([0 * ends[1:], ends[:-1], ends[1:]], axis=1))
    nearest = shapely.distance(eye, shapely.intersection(wedges, walls))
    things = np.where(nearest < STANDS_OUT * np.minimum(thin[:-1], thin[1:]), nearest, np.inf)
    return thin, np.min([thin, np.r_[np.inf, things], np.r_[things, np.inf]], axis=0)


def places_ahead(seed, count):
    rng = np.random.default_rng(seed)
    places = rng.uniform(3, 6, count) * np.exp(1j * rng.uniform(-1.3, 1.3, count))
    return np.c_[places.real, places.imag]


def posts(seed, size, count=6):
    boxes = [shapely.box(x, y, x + size, y + size) for x, y in places_ahead(seed, count)]
    return [box for at, box in enumerate(boxes) if not shapely.intersects(box, boxes[:at]).any()]


def first_rays(net, world, rules=None):
    simulator = car_at(world, 0, 0, 0, autopilot=net, rules=rules)
    thin = simulator.scan(BEAMS).astype(float)
    simulator.step()
    return simulator["ranges"][0, : len(net.ray_angles)], thin


@pytest.mark.parametrize("kind", ["walls", "traffic"])
@pytest.mark.parametrize("rays", [5, 20, 24, 25, 47, 48, 64])
def test_a_post_between_two_rays_shortens_both(rays, kind):
    net, between = guided_net(rays=rays, racing=rays in (24, 47)), np.zeros(rays, bool)
    angles = np.array(net.ray_angles)
    # A tiny post in every third gap, so that three scenes try them all, then larger ones at random.
    middles = 4 * np.exp(0.5j * (angles[:-1] + angles[1:]))
    tiny = shapely.box(middles.real, middles.imag, middles.real + 0.01, middles.imag + 0.01)
    for boxes in (*(list(tiny[first::3]) for first in range(3)), posts(rays, 0.08)):
        holes = [box.exterior for box in boxes]
        world = World(
            field(9.0, holes, "f1tenth") if kind == "walls" else ROOM, None, net.ray_range
        )
        seen, _ = first_rays(net, world, among(world, boxes) if kind == "traffic" else None)
        walls = shapely.union_all([ROOM.road.boundary, *holes])
        thin, expected = expected_rays(walls, angles, net.ray_range)
        assert seen == pytest.approx(expected, abs=0.01)
        between |= expected < thin - 1
    assert between.all()


@pytest.mark.parametrize("rays", [7, 30])
def test_another_car_between_two_rays_shortens_both(rays):
    net, between = guided_net(rays=rays), 0
    world = World(ROOM, None, net.ray_range)
    for seed in range(15):
        poses = np.array([(0, 0, 0), (*places_ahead(seed, 1)[0], seed)])
        starts = np.array([world.start(None)] * 2)
        starts["x"], starts["y"] = (poses[:, :2] - world.origin).T
        starts["heading"] = poses[:, 2]
        starts["cos"], starts["sin"] = np.cos(poses[:, 2]), np.sin(poses[:, 2])
        heat = Heat(world, [net, None], starts, people=[1])
        heat.step()
        walls = ROOM.road.boundary | body(F1TENTH, *poses[1]).boundary
        thin, expected = expected_rays(walls, np.array(net.ray_angles), net.ray_range)
        # The simulator takes a thing's nearest corner, and a car's side may be a little nearer.
        seen = heat._teams.items[0].batches["ranges"][0, 0, :rays]
        assert seen == pytest.approx(expected, abs=0.03)
        between += (expected < thin - 1).any()
    assert between > 0


def read(net, scan, beams=BEAMS):
    return driver_class(net)().rays_from(scan, beams[0], beams[1] - beams[0])


@pytest.mark.parametrize("lost", [0, 0.05])
@pytest.mark.parametrize("upside_down", [False, True])
def test_a_driver_reads_from_a_full_scan_what_the_simulator_gave_it(lost, upside_down):
    net, rng, close, between = guided_net(), np.random.default_rng(0), [], 0
    world, way = World(ROOM, None, net.ray_range), -1 if upside_down else 1
    for seed in range(10):
        rays, scan = first_rays(net, world, among(world, posts(seed, 0.15)))
        between += (rays < np.interp(net.ray_angles, BEAMS, scan) - 1).sum()
        scan[rng.random(len(scan)) < lost] = np.inf
        close += list(abs(read(net, scan[::way], BEAMS[::way]) - rays) < 0.12)
    # A ray that grazes a post and the beam nearest to it may pass on different sides of its edge.
    assert between > 20 and np.mean(close) > 0.95


@pytest.mark.parametrize("first", [-np.pi, 0], ids=["from behind", "from ahead"])
def test_one_short_reading_is_dust_and_two_are_a_thing_in_an_all_round_scan(first):
    net, beams = guided_net(rays=4), first + (np.arange(720) + 0.5) * np.pi / 360
    scan, ahead = np.full(720, 8.0), np.argsort(-np.cos(beams))[:2]
    scan[ahead[0]] = 2
    assert read(net, scan, beams).tolist() == [8, 8, 8, 8]
    scan[ahead[1]] = 2
    assert read(net, scan, beams).tolist() == [8, 2, 2, 8]


@pytest.mark.parametrize("share", [0, 0.05, 0.3])
def test_a_lost_beam_is_replaced_by_one_of_its_neighbours(share):
    world, spacing = World(ROOM), F1TENTH.beam_spacing
    rules = with_laser_faults(pack_rules(world), Faults(dropouts=share))
    ranges = car_at(world, 0, 0, 0, rules=rules).scan(np.full(2000, 0.7))
    turns = (np.arccos(9 / ranges) - 0.7) / spacing
    assert turns == pytest.approx(turns.round(), abs=0.02)
    shares = [np.mean(turns.round() == turn) for turn in (-1, 0, 1)]
    assert shares == pytest.approx([share / 2, 1 - share, share / 2], abs=share / 6)
