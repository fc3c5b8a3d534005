"""Mapped tracks can be driven, cannot be cut short, and have what real places have."""

import math
from functools import cache

import numpy as np
import pytest
import shapely

from cornracer import api
from cornracer.model.car import F1TENTH, FORMULA_STUDENT, ROAD
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Status
from cornracer.sim.world import World
from cornracer.track.clearance import clear_start_gates, tight_spots
from cornracer.track.generated.corners import with_arcs
from cornracer.track.generator import generate_track, training_tracks
from cornracer.track.line import curvatures, distances_along
from cornracer.track.road import polygons_of

WIDE_TURNING = F1TENTH.changed(name="wide-turning", right_lock=-0.25)
HALLS = [(seed, F1TENTH) for seed in range(30)]
HALLS += [(seed, car) for seed in (1, 6) for car in (FORMULA_STUDENT, WIDE_TURNING)]


@cache
def mapped(seed, car):
    return generate_track(seed, car, mapped=True)


def bodies(track, car):
    """Return the car's body at each centre point, with its rear axle on the line."""
    along = np.array([-1, 1, 1, -1]) * car.length / 2 + car.rear_axle
    corners = along + 1j * np.array([-1, -1, 1, 1]) * car.width / 2
    placed = (track.centre @ (1, 1j))[:, None] + np.exp(1j * track.headings)[:, None] * corners
    return shapely.polygons(np.stack([placed.real, placed.imag], axis=-1))


@pytest.mark.parametrize(("seed", "car"), HALLS, ids=str)
def test_a_car_can_follow_a_halls_centre_line_both_ways(seed, car):
    track = mapped(seed, car)
    assert track.outline.is_valid
    assert abs(curvatures(track.centre, True)).max() < math.tan(-car.right_lock) / car.wheelbase
    for way in (track, track.reversed()):
        assert shapely.contains(way.road, bodies(way, car)).all()
        assert len(clear_start_gates(way, car)) > 1
        assert not len(tight_spots(way, car))


@pytest.mark.parametrize("seed", range(6))
def test_a_slow_car_that_steers_at_the_centre_line_is_given_its_lap(seed):
    for track in (mapped(seed, F1TENTH), mapped(seed, F1TENTH).reversed()):
        world, line, at = World(track), track.centre @ (1, 1j), 0
        simulator = Simulator(world, start=world.start(laps=1))
        for _ in range(round(track.length_m * F1TENTH.rate)):
            x, y, heading = simulator.poses[0]
            while abs(way := line[at % len(line)] - complex(x, y)) < 0.6:
                at += 1
            bend = 2 * (way / np.exp(1j * heading)).imag / abs(way) ** 2  # pure pursuit
            simulator.command(math.atan(bend * F1TENTH.wheelbase), 1.5)
            simulator.step()
        assert simulator.outcomes["status"][0] == Status.FINISHED
        assert at == pytest.approx(len(line), abs=6)


@pytest.mark.parametrize("seed", range(30))
def test_no_crack_or_side_room_is_a_short_cut(seed):
    track = mapped(seed, F1TENTH)
    free = max(polygons_of(track.road.buffer(-F1TENTH.width / 2)), key=lambda part: part.area)
    # A way through a wall would split the infield, or cut a long piece off the outer wall.
    holes = sorted((shapely.Polygon(ring) for ring in free.interiors), key=lambda hole: hole.length)
    assert shapely.Polygon(track.centre).contains(holes[-1])
    assert all(hole.length < 8 for hole in holes[:-1])


def test_halls_have_dividers_dead_ends_islands_and_narrow_gaps_but_few_walls():
    tracks = [mapped(seed, F1TENTH) for seed in range(30)]
    rooms, offices = ([t for t in tracks if t.name.startswith(k)] for k in ("room", "office"))
    assert min(len(rooms), len(offices), 30 - len(rooms) - len(offices)) >= 4
    for room in rooms:  # growing the floor by 25 cm swallows a thin divider
        assert room.road.buffer(0.25, join_style="mitre").length < room.road.length - 2
    depths = [shapely.hausdorff_distance(t.road, shapely.LinearRing(t.centre)) for t in offices]
    assert np.median(depths) > 3.5
    assert sum(len(track.road.interiors) > 1 for track in tracks) >= 10
    assert sum(track.widths.min() < 1 for track in tracks) >= 8
    assert np.mean([shapely.get_num_coordinates(t.road) / t.length_m for t in tracks]) < 3.5


def test_a_raceway_starts_on_a_long_straight_that_ends_in_a_slow_corner():
    tracks = [mapped(seed, ROAD) for seed in range(8)]
    for track in tracks:
        bends = abs(curvatures(track.centre, True))
        ahead, behind = (int(np.argmax(way > 1e-3)) for way in (bends, bends[::-1]))
        assert (ahead + behind) * track.spacing_m > 500
        assert bends[ahead : ahead + 40].max() > 1 / 30
        assert track.road.contains(shapely.LinearRing(track.centre).buffer(3.5))
    assert min(track.widths.min() for track in tracks) == pytest.approx(7.5, abs=0.3)
    assert 0 < sum(len(track.road.interiors) == 2 for track in tracks) < 8


def test_arcs_shrink_to_fit_down_to_the_least_radius():
    square, radii = np.array([0, 4, 4 + 4j, 4j]), np.ones(4)
    for wanted, got in ((1, 1), (9, 2)):
        line = with_arcs(square, wanted * radii, least=0.5)
        length = distances_along(np.r_[line, line[:1]])[-1]
        assert length == pytest.approx(16 - 8 * got + 2 * np.pi * got, rel=1e-3)
    assert with_arcs(square, radii, least=2.1) is None


def test_training_mixes_mapped_halls_smooth_loops_and_a_sprint():
    tracks = training_tracks(0, 8, F1TENTH)
    assert sum(track.outline is not None for track in tracks) == 5
    assert [track.closed for track in tracks] == [True] * 7 + [False]


def test_a_mapped_track_repeats_and_survives_saving():
    track = api.generate_track(1, "f1tenth", mapped=True)
    assert track.fingerprint == mapped(1, F1TENTH).fingerprint
    assert api.load_track(api.save_track(track)).fingerprint == track.fingerprint
    assert api.generate_track(1, "f1tenth").outline is None
