"""A spreadsheet may have sorted a centre line's rows."""

import numpy as np
import pytest
import shapely
from readers.scenes import ellipse, lon_lat, written

from cornracer.base.errors import CornRacerError
from cornracer.track.readers import read_file, read_track

TURN = np.linspace(0, 2 * np.pi, 150, endpoint=False)
LOOP = ellipse(500, 300, 150) * (1 + 0.2 * np.sin(3 * TURN + 1))[:, None]
WIDTHS = 12 + 3 * np.sin(2 * TURN + 0.5)
ALONG = np.r_[0, np.hypot(*np.diff(LOOP, axis=0).T).cumsum()]
EIGHT = np.array([(0, 0), (200, 150), (400, 0), (200, -150), (-200, 150), (-400, 0), (-200, -150)])
SLALOM = np.array([(40 * i, 60 * (-1) ** i) for i in range(12)])
ORDERS = {
    "shuffled": np.random.default_rng(0).permutation(150),
    "by x": LOOP[:, 0].argsort(),
    "by y, falling": LOOP[:, 1].argsort()[::-1],
    "by width": WIDTHS.argsort(),
    "as text": np.arange(150).astype(str).argsort(),
    "in stretches": np.arange(150).reshape(10, 15)[[0, 5, 2, 8, 4, 1, 6, 3, 9, 7]].ravel(),
}
COUNTERS = {
    "Index": range(1, 151),
    "": range(150),
    "s_m": ALONG,
    "Time (s)": np.sqrt(ALONG),
    "timestamp": [f"2024-05-01T09:{8 + i // 60:02}:{i % 60:02}Z" for i in range(150)],
    "point": [f"P{i}" for i in range(150)],
}


def table(folder, header, *columns, order=slice(None)):
    rows = np.array([",".join(map(str, row)) for row in zip(*columns, strict=True)])
    return written(folder / "a.csv", "\n".join([header, *rows[order]]))


def assert_same(track, other):
    assert np.array_equal(track.centre, other.centre)
    assert np.array_equal(track.widths, other.widths)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("name", COUNTERS)
def test_sorted_rows_go_back_in_the_order_that_a_column_gives(tmp_path, name, order):
    clean = read_track(table(tmp_path, "x,y,width", *LOOP.T, WIDTHS))
    columns = COUNTERS[name], *LOOP.T, WIDTHS
    reading = read_file(table(tmp_path, f"{name},x,y,width", *columns, order=ORDERS[order]))
    assert_same(reading.track, clean)
    assert reading.notes == ("The rows were put in the order of column 1.",)


@pytest.mark.parametrize(
    ("header", "counter", "points"),
    [("", range(150), LOOP), ("", ALONG, LOOP), ("t,lon,lat", range(150), lon_lat(LOOP))],
    ids=["unnamed row number", "unnamed distance", "degrees"],
)
def test_shuffled_rows_are_restored_in_other_layouts(tmp_path, header, counter, points):
    track = read_track(table(tmp_path, header, counter, *points.T, order=ORDERS["shuffled"]))
    assert track.closed
    assert track.length_m == pytest.approx(shapely.LinearRing(LOOP).length, rel=0.01)


def test_a_sprint_s_unnamed_distance_is_not_taken_for_x(tmp_path):
    track = read_track(table(tmp_path, "", ALONG[:70], *LOOP[:70].T))
    assert track.centre[[0, -1]] == pytest.approx(LOOP[[0, 69]], abs=1)


def test_a_few_numbered_corners_are_restored_though_sorting_shortened_their_line(tmp_path):
    columns = range(7), *EIGHT.T
    clean = read_track(table(tmp_path, "n,x,y", *columns))
    order = EIGHT[:, 0].argsort()
    assert_same(read_track(table(tmp_path, "n,x,y", *columns, order=order)), clean)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("header", ["x,y", "lon,lat", "x,y,index"])
def test_sorted_rows_are_refused_if_nothing_gives_their_order(tmp_path, header, order):
    points = (lon_lat(LOOP) if "lon" in header else LOOP)[ORDERS[order]]
    numbered_afresh = [range(150)] * ("index" in header)
    with pytest.raises(CornRacerError, match=r"a\.csv: .*sorted or shuffled"):
        read_track(table(tmp_path, header, *points.T, *numbered_afresh))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id", np.random.default_rng(1).permutation(150)),
        ("id", [*range(70), 149, *range(70, 149)]),
        ("lap time", np.roll(np.arange(150), 40)),
        ("distance", np.r_[0, np.diff(ALONG)]),
        ("time", np.arange(150) // 10),
        ("time", [""] * 150),
    ],
    ids=["arbitrary", "added later", "restarting", "of each step", "coarse", "empty"],
)
def test_rows_in_order_stay_so_whatever_another_column_says(tmp_path, name, values):
    clean = read_track(table(tmp_path, "x,y", *LOOP.T))
    assert_same(read_track(table(tmp_path, f"x,y,{name}", *LOOP.T, values)), clean)


HONEST = {
    "eight": EIGHT,
    "star": ellipse(400, 400, 14) * np.resize([1, 0.35], 14)[:, None],
    "slalom": SLALOM,
    "slanted switchbacks": SLALOM * (1, 4) @ [[0.8, 0.6], [-0.6, 0.8]],
    "slalom and back": [*SLALOM, (520, -200), (-80, -200)],
    "serpentine": [(40 * (i // 2), 400 * ((i + 1) // 2 % 2)) for i in range(12)],
}


@pytest.mark.parametrize("shape", HONEST)
def test_sharp_corners_alone_make_no_zigzag(tmp_path, shape):
    points = np.array(HONEST[shape])
    track = read_track(table(tmp_path, "x,y", *points.T))
    assert shapely.distance(track.road, shapely.points(points)).max() < 5


@pytest.mark.parametrize("count", range(8, 17))
@pytest.mark.parametrize("axis", [0, 1])
def test_a_sorted_loop_of_a_few_points_is_refused(tmp_path, count, axis):
    points = LOOP[np.linspace(0, 150, count, endpoint=False).astype(int)]
    assert read_track(table(tmp_path, "x,y", *points.T)).closed
    with pytest.raises(CornRacerError, match="sorted or shuffled"):
        read_track(table(tmp_path, "x,y", *points.T, order=points[:, axis].argsort()))


def test_numbered_rows_show_that_an_uneven_zigzag_is_meant(tmp_path):
    points = np.array([(0, 0), (90, 80), (200, -60), (420, 90), (500, -40), (640, 70), (900, 0)])
    track = read_track(table(tmp_path, "n,x,y", range(7), *points.T))
    assert track.length_m == pytest.approx(shapely.LineString(points).length, rel=0.05)
