"""Formula Student tracks, given as loose cones."""

import numpy as np
import pytest
import shapely
from readers.scenes import ellipse, lon_lat, written

from cornracer import api
from cornracer.base.errors import CornRacerError
from cornracer.track.readers import read_file, read_track

OVAL = shapely.Polygon(ellipse(50, 25, 400)).exterior  # anticlockwise, from (50, 0)
GATE = [("big_orange", x, y) for x in (-0.3, 0.3) for y in (23.25, 26.75)]


def comb(pitch):
    """Return four straights `pitch` apart, joined by hairpins."""
    arc = pitch / 2 * np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 30))
    bends = 60 + arc, 20 + 1j * pitch - arc.conj(), 60 + 2j * pitch + arc, 1j * pitch - 3 * arc
    return shapely.LinearRing([(z.real, z.imag) for z in np.concatenate(bends)])


def cones(line, width=3.5, spacing=4.0, seed=0):
    """Return shuffled rows of colour, x and y. Cones are `spacing` apart, or closer in bends."""
    rng, rows = np.random.default_rng(seed), []
    along = np.arange(0, line.length - 0.2, 0.2)
    centre = shapely.get_coordinates(shapely.line_interpolate_point(line, along)) @ (1, 1j)
    heading = np.gradient(centre) / abs(np.gradient(centre))
    for colour, side in (("blue", 1j), ("yellow", -1j)):
        edge, last = centre + side * heading * width / 2, None
        for i in range(rng.integers(10) * line.is_closed, len(edge)):
            if last is not None:
                apart, turn = abs(edge[i] - edge[last]), abs(np.angle(heading[i] / heading[last]))
                if apart < (spacing if turn < 0.05 else 4) and turn < 0.5:
                    continue
            last = i
            rows.append((colour, *rng.normal((edge[i].real, edge[i].imag), 0.03)))
    return [rows[i] for i in rng.permutation(len(rows))]


def table(folder, rows, header="tag,x,y", pattern="{},{},{}"):
    return written(folder / "a.csv", "\n".join([header, *(pattern.format(*row) for row in rows)]))


def assert_follows(track, line, width=3.5):
    assert track.closed == line.is_closed and len(track.road.interiors) == line.is_closed
    assert shapely.distance(line, shapely.points(track.centre)).max() < width / 3
    assert track.length_m == pytest.approx(line.length, rel=0.04)
    assert track.width_m == pytest.approx(width, rel=0.08)


CONES = cones(OVAL)
NUMBERS = {"yellow": 1, "blue": 2, "big_orange": 4}
ROWS = [*CONES, *GATE]
LAYOUTS = {
    "EUFS": (
        [*ROWS, ("car_start", 9, 24), ("midpoint", 50, 0), ("inactive_noise", 0, 0)],
        "tag,x,y,direction,x_variance,y_variance,xy_covariance",
        "{},{},{},0,0.01,0.01,0",
    ),
    "FSDS": (ROWS, "", "{},{},{},0,0.01,0.01,0"),
    "flags for the side": (
        [(*row, int(row[0] == "yellow"), int(row[0] == "blue")) for row in ROWS],
        "cone_type,X,Y,Z,right,left",
        "{},{},{},0,{},{}",
    ),
    "numbered colours": ([(NUMBERS[c], x, y) for c, x, y in ROWS], "cone_type,x,y", "{},{},{}"),
    "capitals, last": ([(c.upper(), x, y) for c, x, y in ROWS], "X;Y;Colour", "{1};{2};{0}"),
    "listed twice": (ROWS + CONES, "tag,x,y", "{},{},{}"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_cones_give_a_loop_with_blue_on_the_left_that_starts_at_the_orange_ones(tmp_path, layout):
    track = read_track(table(tmp_path, *LAYOUTS[layout]))
    assert_follows(track, OVAL)
    assert track.start[:2] == pytest.approx((0, 25), abs=0.5)
    assert np.cos(track.start[2]) == pytest.approx(-1, abs=0.02)


def test_the_order_of_the_rows_changes_nothing(tmp_path):
    one, other = (read_track(table(tmp_path, rows)) for rows in (ROWS, sorted(ROWS)))
    assert one.centre == pytest.approx(other.centre)


def test_swapped_colours_reverse_the_direction_and_the_car_s_row_can_give_the_start(tmp_path):
    rows = [("left" if colour == "yellow" else "right", x, y) for colour, x, y in CONES]
    track = read_track(table(tmp_path, [*rows, ("car_start", -50, 0)]))
    assert track.start == pytest.approx((-50, 0, np.pi / 2), abs=0.5)


def test_cones_in_degrees_come_out_in_metres(tmp_path):
    degrees = lon_lat(np.array([row[1:] for row in CONES]))
    rows = [(row[0], *place) for row, place in zip(CONES, degrees, strict=True)]
    track = read_track(table(tmp_path, rows, "color,lon,lat"))
    assert track.length_m == pytest.approx(OVAL.length, rel=0.01)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("width", "verge"), [(3, 1), (3, 3), (3, 6), (5, 0.5), (5, 3)])
def test_sparse_cones_keep_to_their_own_stretch_beside_a_close_one(tmp_path, width, verge, seed):
    line = comb(width + verge)
    track = read_track(table(tmp_path, cones(line, width, spacing=10, seed=seed)))
    assert_follows(track, line, width)
    assert track.car.name == "formula-student"


def test_a_straight_between_cones_is_a_sprint(tmp_path):
    rows = [(c, x, y) for x in range(0, 80, 5) for c, y in (("blue", 1.75), ("yellow", -1.75))]
    track = read_track(table(tmp_path, rows))
    assert_follows(track, shapely.LineString([(0, 0), (75, 0)]))
    assert track.start == pytest.approx((0, 0, 0), abs=0.5)


def test_a_cone_far_from_the_road_is_left_out_and_named(tmp_path):
    reading = read_file(table(tmp_path, [("blue", 500, 30), *CONES]))
    assert_follows(reading.track, OVAL)
    assert "1 cone" in reading.notes[0] and "line 2" in reading.notes[0]


TURN = np.linspace(0, 2 * np.pi, 300)
EIGHT = shapely.LinearRing(np.column_stack([40 * np.sin(TURN), 20 * np.sin(2 * TURN)]))
REFUSED = {
    "no yellow": ([row for row in ROWS if row[0] != "yellow"], "need colours"),
    "a crossing": (cones(EIGHT), "a crossing"),
    "a piece missing": ([row for row in CONES if abs(row[1]) > 10 or row[2] < 0], "a gap"),
    "two tracks": (CONES + [(c, x + 200, y) for c, x, y in CONES], "not mark out one road"),
    "all in a row": ([(("blue", "yellow")[x % 2], x, 0) for x in range(9)], "not mark out a road"),
    "too many": (CONES * 200, "limit is 20,000"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_cones_that_make_no_road_are_refused_with_the_cause(tmp_path, case):
    rows, cause = REFUSED[case]
    with pytest.raises(CornRacerError, match=cause):
        read_track(table(tmp_path, rows))


def test_a_simulator_s_cones_of_unknown_colour_are_not_taken_for_a_centre_line(tmp_path):
    rows = [("unknown", x, y) for x, y in ellipse(50, 25)]
    with pytest.raises(CornRacerError, match="need colours"):
        read_track(table(tmp_path, rows, *LAYOUTS["EUFS"][1:]))


def test_a_centre_line_s_column_of_left_and_right_turns_makes_no_cones(tmp_path):
    rows = [("left" if x > 0 else "right", x, y) for x, y in ellipse(500, 250)]
    assert read_track(table(tmp_path, rows, "turn,x,y")).width_m == 16


@pytest.mark.parametrize("seed", range(3))
def test_the_formula_student_car_laps_the_narrowest_and_tightest_legal_track(tmp_path, seed):
    track = api.load_track(table(tmp_path, cones(comb(6), width=3.0, seed=seed)))
    run = api.evolve(track, seed=seed, generations=10)
    assert run.champion.car == "formula-student"
    assert len(api.replay(run.champion, track, laps=3).lap_s) == 3


def test_a_model_s_cone_track_gets_the_small_car(tmp_path):
    halved = [(colour, x / 2, y / 2) for colour, x, y in cones(comb(8))]
    assert api.load_track(table(tmp_path, halved)).car.name == "f1tenth"
