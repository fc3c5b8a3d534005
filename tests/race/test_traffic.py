import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapes import figure_eight, finger, ring

from cornracer.model.car import ROAD
from cornracer.model.conditions import Conditions
from cornracer.sim.world import World
from cornracer.track.stroke import track_from_line
from cornracer.traffic.driving import TICK_S, Trip, drive
from cornracer.traffic.flow import flow_of, tractor_poses
from cornracer.traffic.lanes import lanes_of
from cornracer.traffic.tractor import tractor_for, tractor_size

TRACTOR = tractor_for(ROAD)


def sprint(width=16):
    x = np.linspace(0, 700, 100)
    return track_from_line(np.c_[x, 30 * np.sin(x / 60)], width=width)


def small_eight():
    eight = figure_eight()
    return track_from_line(eight.centre / 8, width=2)


SHAPES = {
    "ring": ring,
    "narrow ring": lambda: ring(width=7),
    "crossing": figure_eight,
    "overlapping roads": lambda: finger(10),
    "sprint": sprint,
    "1/10 scale": small_eight,
}


def with_bales(track, count, seed):
    rng = np.random.default_rng(seed)
    places = track.centre[rng.integers(15, len(track.centre) - 15, count)]
    return replace(track, bales=places + rng.uniform(-0.4, 0.4, (count, 2)) * track.width_m)


def bodies(poses, car):
    length, width = tractor_size(car)
    ahead = np.stack([np.cos(poses[..., 2]), np.sin(poses[..., 2])], axis=-1)
    left = ahead[..., ::-1] * (-1, 1)
    corners = [(1, 1), (1, -1), (-1, -1), (-1, 1)]
    points = [poses[..., :2] + a * length / 2 * ahead + b * width / 2 * left for a, b in corners]
    return shapely.polygons(np.stack(points, axis=-2))


def whole_round(track, count, seed, step_s=0.2):
    flow = flow_of(track, track.car, count, seed)
    return flow.poses(np.arange(0, flow.decisions * flow.period, step_s))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("seed", "bales", "count"), [(1, 0, 12), (2, 4, 6), (3, 12, 30)])
def test_tractors_never_touch_each_other_a_bale_or_a_wall(shape, seed, bales, count):
    """A round repeats for ever, so this covers a drive of any length."""
    track = with_bales(SHAPES[shape](), bales, seed)
    car, poses = track.car, whole_round(track, count, seed)
    assert poses.shape[1] == count if count <= 12 and not bales else poses.shape[1] > 0
    shapes = bodies(poses, car)
    shapely.prepare(track.road)
    assert shapely.contains_properly(track.road, shapes).all()
    a, b = np.triu_indices(poses.shape[1], 1)
    near = np.linalg.norm(poses[:, a, :2] - poses[:, b, :2], axis=2) < 2 * car.length
    assert not shapely.intersects(shapes[:, a][near], shapes[:, b][near]).any()


@pytest.mark.parametrize("shape", ["ring", "crossing", "1/10 scale"])
def test_tractors_keep_going_for_an_hour_without_a_jump(shape):
    world = World(with_bales(SHAPES[shape](), 3, 2))
    flow, top = flow_of(world.track, world.car, 7, 5), tractor_for(world.car).top_speed
    round_s = flow.decisions * flow.period

    def moved(start_s, seconds):
        before, after = (
            tractor_poses(world.track, world.car, Conditions(traffic=7), 5, t)
            for t in (start_s, start_s + seconds)
        )
        return np.linalg.norm((after - before)[:, :2], axis=1)

    for turn in np.arange(round_s, 3600, round_s):
        assert moved(turn - 0.05, 0.1).max() < 0.05 * top
        assert moved(turn, 8).mean() > 2 * top


def test_the_speed_law_matches_a_hand_calculation():
    # 2·(√(1 + 2·(12 − 4)/2) − 1) = 4
    assert TRACTOR.safe_speed(12.0) == pytest.approx(4.0)
    assert TRACTOR.safe_speed(4.0) == TRACTOR.safe_speed(1.0) == 0


def test_a_tractor_reaches_top_speed_within_five_seconds():
    poses = whole_round(ring(), 1, 0, step_s=0.25)[:, 0, :2]
    speeds = np.linalg.norm(np.diff(poses, axis=0), axis=1) / 0.25
    assert speeds[19] == pytest.approx(8.0, rel=0.01) == speeds.max()
    assert abs(np.diff(speeds)).max() <= 2.0 * 0.25 * 1.01


def test_a_tractor_closes_on_a_parked_one_by_the_speed_law():
    lane = lanes_of(sprint(), ROAD)[0]
    parked = Trip(lane, 200.0, 200.0)
    metres = drive(TRACTOR, [Trip(lane, 50.0, 191.9, leader=parked), parked])[:, 0]
    gaps, speeds = 196 - metres[:-1], np.diff(metres) / TICK_S
    braking = (gaps < 10) & (gaps > 4.5)
    assert speeds[braking] == pytest.approx(2 * (np.sqrt(1 + (gaps[braking] - 4)) - 1))
    assert braking.sum() > 10 and gaps.min() > 4


def bale_in_the_right_lane():
    road = track_from_line([(0, 0), (600, 0)], width=16, closed=False)
    return lanes_of(replace(road, bales=np.array([(300.0, -4.0)])), ROAD)


def test_a_tractor_changes_lane_at_a_bale_without_stopping_when_nobody_is_coming():
    right, _ = bale_in_the_right_lane()
    metres = drive(TRACTOR, [Trip(right, 200.0, 450.0)])[:, 0]
    x, y, _ = right.poses_at(metres).T
    assert np.interp([240, 300, 360], x, y) == pytest.approx([-4, 4, -4], abs=0.4)
    assert np.diff(metres)[(x[1:] > 240) & (x[1:] < 360)] / TICK_S == pytest.approx(8.0)


def test_a_tractor_waits_at_a_bale_for_one_that_is_coming_from_behind():
    right, left = bale_in_the_right_lane()
    metres = drive(TRACTOR, [Trip(right, 200.0, 450.0), Trip(left, 190.0, 440.0)])
    speeds, by_bale = np.diff(metres, axis=0) / TICK_S, (metres[1:] > 240) & (metres[1:] < 330)
    assert speeds[by_bale[:, 0], 0].min() < 0.2
    assert speeds[by_bale[:, 1], 1].min() > 5
    assert (metres[:, 1] > 300).argmax() < (metres[:, 0] > 300).argmax()


@pytest.mark.parametrize("shape", SHAPES)
def test_nobody_is_run_over_on_the_start_line(shape):
    track = SHAPES[shape]()
    car = track.car
    for seed in range(4):
        shapes = bodies(whole_round(track, 20, seed, step_s=0.5), car)
        room = shapely.distance(shapely.Point(track.centre[0]), shapes)
        assert room[0].min() > 3 * car.length
        assert room[:18].min() > car.length
        if shape != "narrow ring":
            assert room.min() > car.width


@pytest.mark.parametrize("width", [7, 9, 12, 16])
def test_there_is_always_room_to_overtake(width):
    track = ring(width=width)
    for shapes in bodies(whole_round(track, 20, 1, step_s=5), ROAD):
        free = track.road.difference(shapely.union_all(shapes)).buffer(-0.9 * ROAD.width)
        loops = [shapely.Polygon(part.exterior) for part in shapely.get_parts(free)]
        assert shapely.contains_xy(loops, 0, 0).any()


def test_a_seed_decides_the_flow():
    first, again, other = (whole_round(ring(), 6, seed)[100] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other, atol=1)


def test_a_track_gets_only_as_many_tractors_as_fit():
    assert (
        0 < whole_round(ring(radius=30), 40, 0).shape[1] < 2 * math.tau * 30 / TRACTOR.spacing / 2
    )
    assert tractor_poses(ring(width=2.3, car="road"), ROAD, Conditions(traffic=5), 0, 3).size == 0
