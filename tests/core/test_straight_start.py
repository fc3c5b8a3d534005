"""A drawn loop's start goes where a car can accelerate, with a grid behind it."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapes import ring

from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Status
from cornracer.sim.world import World
from cornracer.track.line import resample
from cornracer.track.straight_start import started_on_straight
from cornracer.track.stroke import track_from_line

# It begins in a hairpin. The longest straight runs along y = 0 from x = 0 to 400.
HAIRPIN = [(410, 15), (400, 30), (200, 30), (150, 160), (0, 160), (0, 0), (400, 0), (410, 15)]


def drawn(corners, tremor=0.0, seed=0, begin=0.0):
    line = resample(np.array(corners, float), 4.0, closed=False)[:-1]
    line = np.roll(line, -int(begin * len(line)), axis=0)
    return track_from_line(line + np.random.default_rng(seed).normal(0, tremor, line.shape))


def survives_full_throttle(track, seconds):
    simulator = Simulator(World(track))
    simulator.command(0.0, track.car.top_speed)
    for _ in range(round(seconds * track.car.rate)):
        simulator.step()
    return simulator.outcomes["status"][0] == Status.DRIVING


@pytest.mark.parametrize("begin", [0, 0.2, 0.45, 0.9])
def test_the_start_is_a_grid_length_into_the_longest_straight_either_way(begin):
    track = drawn(HAIRPIN, begin=begin)
    for way, x, forwards in ((track, 50, 1), (track.reversed(), 355, -1)):
        started = started_on_straight(way)
        assert started.centre[0] == pytest.approx((x, 0), abs=12)
        assert np.cos(started.start[2]) == pytest.approx(forwards, abs=1e-3)
        assert started.road.symmetric_difference(track.road).area < 0.01 * track.road.area


@pytest.mark.parametrize("seed", range(5))
def test_full_throttle_is_safe_for_five_seconds_on_a_shaky_drawing(seed):
    track = drawn(HAIRPIN, tremor=1.0, seed=seed)
    assert not survives_full_throttle(track, 3)
    assert survives_full_throttle(started_on_straight(track), 5)


def test_the_start_keeps_off_a_crossing_and_a_dead_end():
    crossed = [(50, 90), (50, -90), (0, -90), (0, 0), (400, 0), (300, 90), (50, 90)]
    spur = [(0, 0), (0, 150), (100, 150), (100, 600), (104, 600), (104, 150), (250, 150), (330, 0)]
    for corners in (crossed, [*spur, (0, 0)]):
        started = started_on_straight(drawn(corners))
        assert started.centre[0, 1] == pytest.approx(0, abs=1)
        assert shapely.LineString(started.gates.ends[-1]).length < 40


def test_a_bale_ends_a_straight():
    track = replace(drawn(HAIRPIN), bales=np.array([(55.0, 0.0), (120.0, 0.0)]))
    assert survives_full_throttle(started_on_straight(track), 5)


def test_a_sprint_a_circle_and_a_good_start_stay():
    good = drawn(HAIRPIN).started_at(65, 0)
    for track in (track_from_line(HAIRPIN[:5], closed=False), ring(), good):
        assert started_on_straight(track) is track
