from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapes import figure_eight, ring

from cornracer.base.errors import CornRacerError
from cornracer.model.car import CARS, ROAD
from cornracer.track.clearance import tight_spots
from cornracer.track.generator import generate_track
from cornracer.track.line import as_path, resample
from cornracer.track.model import Track
from cornracer.track.preview import draw_preview
from cornracer.track.readers.reading import Original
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


@pytest.mark.parametrize(
    "xs",
    [(0, 300, 285), (15, 0, 300), (0, 300, 150), (15, 0, 300, 285), (0, 300, 0, 300)],
)
def test_a_sprint_that_doubles_back_at_an_end_runs_one_way(xs):
    track = track_from_line([(x, 0) for x in xs], width=8)
    assert track.centre[[0, -1], 0] == pytest.approx([0, 300], abs=5)
    assert (np.diff(track.centre[:, 0]) > 0).all()


def test_a_bend_there_and_back_is_kept_beyond_its_point_furthest_from_the_start():
    track = track_from_line(np.r_[arc(0.8), arc(0.8)[::-1]])
    assert track.length_m == pytest.approx(160 * np.pi, rel=0.02)


def test_a_sprint_keeps_its_way_back_from_round_a_field():
    stem = np.linspace((400, 0), (100, 0))
    track = track_from_line(np.r_[stem, arc(1), stem[::-1][:25]])
    assert track.centre[-1] == pytest.approx(stem[25], abs=0.1)


@pytest.mark.parametrize("turns", [1.5, 2.5, 3])
@pytest.mark.parametrize("drift", [-20, 20, 35])
def test_a_spiral_whose_lanes_never_touch_is_a_sprint_of_every_turn(turns, drift):
    track = track_from_line(arc(turns, 150, drift))
    assert not track.closed
    assert track.length_m == pytest.approx(2 * np.pi * turns * (150 + drift * turns / 2), rel=0.01)


def test_a_small_circle_is_a_loop():
    assert ring(12).closed


@pytest.mark.parametrize("lead_in", [(100, 12), (300, 0)])
def test_a_loop_begun_on_a_spur_starts_on_the_loop_itself(lead_in):
    spur = np.linspace(lead_in, (100, 0))
    track = track_from_line(np.r_[spur, arc(1), spur[::-1]])
    x, y, heading = track.start
    assert track.closed
    assert np.hypot(x, y) == pytest.approx(100, abs=4)
    assert np.cos(heading - np.arctan2(x, -y)) > 0.7


def test_a_loop_starts_where_it_was_drawn_from_even_at_a_corner():
    track = track_from_line([(0, 0), (300, 0), (150, 200), (0, 0)])
    assert track.start[:2] == pytest.approx((0, 0), abs=4)


def test_a_loop_with_one_gate_is_refused_but_a_saved_one_has_a_reference_lap():
    hub = [(30 * np.cos(a), 30 * np.sin(a)) for a in np.linspace(-1.3, 4.4, 20)]
    corners = [*hub, *hub[::-1], *hub]
    with pytest.raises(CornRacerError, match="too tangled"):
        track_from_line(corners, closed=True)
    centre = resample(np.array(corners), 16 / 6, closed=True)
    saved = Track("saved", centre, np.full(len(centre), 16.0), closed=True)
    saved = saved.started_at(0, -30)
    assert len(saved.gates.points) == 1
    assert shapely.Polygon(reference_lap(saved).line).contains(shapely.Point(0, 0))


def test_a_line_may_retrace_itself_exactly():
    for end in np.linspace(2, 5, 12):
        bend = arc(end / (2 * np.pi))[np.r_[:499:25, 499]]
        track = track_from_line(np.r_[bend, bend[::-1], bend, bend[::-1]])
        assert track.length_m == pytest.approx(100 * end, abs=10)  # the tip is rounded off


def test_numpy_may_say_that_a_line_is_no_loop():
    assert not track_from_line(arc(1), closed=np.False_).closed


@pytest.mark.parametrize("option", [{"closed": "no"}, {"name": 5}, {"smoothing": -1}])
def test_a_bad_option_is_refused_by_name(option):
    with pytest.raises(CornRacerError, match=f"Bad {min(option)}"):
        track_from_line(arc(1), **option)


def test_a_track_whose_first_point_is_repeated_can_be_drawn_and_shortened():
    track = track_from_line([(0, 0), (300, 0)])
    twice = np.r_[0, : len(track.centre)]
    track = replace(track, centre=track.centre[twice], widths=track.widths[twice])
    assert track.started_at(100, 0).length_m == pytest.approx(200, abs=2)
    assert len(draw_preview(track, Original(), (200, 100)).image.getcolors(20_000)) > 3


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
    assert track.road.contains(shapely.LineString(as_path(lap.line, True)).buffer(0.3))
    assert lap.time_s < 0.95 * lap_along(track.centre, True, ROAD).time_s


@pytest.mark.parametrize("turns", [0.1, 0.3, 0.4])
def test_a_sprints_racing_line_ends_on_the_finish_line(turns):
    track = track_from_line(np.r_[[(30, -200)], arc(turns, 30)], closed=False)
    finish = shapely.LineString(track.gates.ends[-1])
    assert finish.distance(shapely.Point(reference_lap(track).line[-1])) < 0.01
