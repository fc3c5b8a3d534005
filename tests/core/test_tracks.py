from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapes import figure_eight, ring

from cornracer.cars import CARS, ROAD
from cornracer.errors import CornRacerError
from cornracer.track.clearance import tight_spots
from cornracer.track.generator import generate_track
from cornracer.track.line import traced
from cornracer.track.reference import lap_along, reference_lap
from cornracer.track.stroke import track_from_line


def arc(turns, radius=100.0, drift=0.0):
    angle = np.linspace(0, 2 * np.pi * turns, 500)
    return ((radius + drift * angle / (2 * np.pi)) * np.array([np.cos(angle), np.sin(angle)])).T


@pytest.mark.parametrize("turns", [0.95, 1.0, 1.04, 1.3, 2.0])
@pytest.mark.parametrize("drift", [0, 6])
def test_a_stroke_that_ends_near_or_past_its_start_is_one_loop(turns, drift):
    track = track_from_line(arc(turns, drift=drift))
    assert track.closed
    assert track.length_m == pytest.approx(2 * np.pi * (100 + drift / 2), rel=0.01)
    assert len(track.road.interiors) == 1


def test_a_stroke_that_stops_well_short_is_a_sprint():
    track = track_from_line(arc(0.75))
    assert not track.closed
    assert track.length_m == pytest.approx(150 * np.pi, rel=0.01)


def test_a_figure_eight_begun_at_its_crossing_keeps_both_lobes():
    turn = np.linspace(0, 2 * np.pi * 1.02, 400)
    track = track_from_line(np.c_[170 * np.sin(turn), 80 * np.sin(2 * turn)])
    assert track.closed
    assert len(track.road.interiors) == 2


def test_four_corners_make_a_loop():
    track = track_from_line([(0, 0), (300, 0), (300, 200), (0, 200)])
    assert track.closed
    assert track.length_m == pytest.approx(1000, rel=0.02)


def test_the_road_is_as_wide_as_asked():
    assert ring(width=10).road.area == pytest.approx(2 * np.pi * 80 * 10, rel=0.01)
    assert len(figure_eight().road.interiors) == 2


def test_right_and_left_widths_lie_on_their_own_sides():
    track = track_from_line(arc(1), sides=np.tile([3.0, 9.0], (500, 1)))
    assert shapely.Polygon(track.road.exterior).area == pytest.approx(np.pi * 103**2, rel=0.003)
    assert shapely.Polygon(track.road.interiors[0]).area == pytest.approx(np.pi * 91**2, rel=0.003)


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([], "too short"),
        ([(5, 5)], "too short"),
        ([(5, 5)] * 9, "too short"),
        ([(0, 0), (20, 0)], "too short"),
        ([(0, 0), (np.nan, 0), (300, 0)], "NaN"),
        ([(0, 0), (1e6, 0)], "limit is 250"),
    ],
)
def test_an_undrivable_line_is_refused_with_its_cause(points, cause):
    with pytest.raises(CornRacerError, match=cause):
        track_from_line(points)


def test_a_stroke_there_and_back_along_itself_is_a_sprint_to_its_far_end():
    track = track_from_line([(0, 0), (300, 0), (300, 3), (0, 3)])
    assert not track.closed
    assert track.length_m == pytest.approx(300, rel=0.03)


@pytest.mark.parametrize("car", CARS)
def test_generated_tracks_differ_repeat_and_leave_room_for_the_car(car):
    tracks = [generate_track(seed, car) for seed in range(15)]
    assert len({track.fingerprint for track in tracks}) == 15
    assert generate_track(3, car).fingerprint == tracks[3].fingerprint
    for track in tracks:
        assert track.closed
        assert track.road.contains(shapely.LinearRing(track.centre).buffer(CARS[car].width))


def test_only_a_blocked_road_is_marked():
    track = ring()
    row = np.c_[np.zeros(5), np.linspace(73.5, 86.5, 5)]
    assert len(tight_spots(replace(track, bales=row[:3]), ROAD)) == 0
    assert tight_spots(replace(track, bales=row), ROAD) == pytest.approx(np.array([[0, 80]]), abs=3)
    assert tight_spots(replace(track, bales=track.centre[:1] + 1), ROAD)[0] == pytest.approx(
        track.centre[0]
    )


def test_the_reference_speed_on_a_circle_is_the_friction_limit():
    lap = lap_along(arc(1, 50.0)[:-1], True, ROAD)
    assert lap.speeds[-1] == pytest.approx((1.2 * 9.81 * 50) ** 0.5, rel=0.002)


def test_the_reference_for_a_short_sprint_is_a_flat_out_launch():
    track = track_from_line([(0, 0), (20, 0)], width=5)
    assert reference_lap(track).time_s == pytest.approx(
        (2 * 20 / (0.8 * 1.2 * 9.81)) ** 0.5, rel=0.01
    )


@pytest.mark.parametrize("seed", [0, 5, 12])
def test_the_racing_line_keeps_off_walls_and_bales_and_beats_the_centre_line(seed):
    track = generate_track(seed)
    track = replace(track, bales=track.centre[40::150])
    lap = reference_lap(track)
    assert track.road.contains(shapely.LineString(traced(lap.line, True)).buffer(0.3))
    assert lap.time_s < 0.95 * lap_along(track.centre, True, ROAD).time_s
