import json

import numpy as np
import pytest
import shapely
from readers.scenes import ellipse, gpx, lon_lat, written

from cornracer.base.errors import CornRacerError
from cornracer.base.text_files import read_text
from cornracer.track.readers import read_file, read_track

OVAL = ellipse(1200, 300).round(2)
LENGTH = shapely.LinearRing(OVAL).length
DEGREES = lon_lat(OVAL)


def rows(pattern, points=OVAL):
    return "".join(pattern.format(x=x, y=y, i=i) + "\n" for i, (x, y) in enumerate(points))


def assert_is_oval(track, width=16):
    assert track.closed and shapely.LinearRing(track.centre).is_ccw
    assert track.length_m == pytest.approx(LENGTH, rel=0.003)
    assert np.ptp(track.centre, axis=0) == pytest.approx((2400, 600), rel=0.01)
    assert track.width_m == pytest.approx(width)


PLAIN = {
    "header": "x,y\n" + rows("{x},{y}"),
    "no header": rows("{x},{y}"),
    "tabs": rows("{x}\t{y}"),
    "aligned with spaces": rows("{x:12.2f} {y:12.2f}"),
    "decimal commas": "X;Y\n" + rows("{x};{y}").replace(".", ","),
    "quoted decimal commas": rows('"{x}","{y}"').replace(".", ","),
    "thousands": rows('"{x:,.2f}","{y:,.2f}"'),
    "title, comments and remark": "My lap, 2024\n\nx,y\n# go\n" + rows("{x},{y}") + "End\n",
    "other columns": "name,y,speed,x\n" + rows("p{i},{y},3,{x}"),
    "sums below": "n,x,y\n" + rows("{i},{x},{y}") + "\nAverage,0,0\nMax:,1200,300\nTotal,,1\n",
    "a label that only sounds like a sum": "throttle,x,y\n" + rows("max,{x},{y}"),
    "an unnamed row number": rows("{i},{x},{y}"),
    "a data frame's index": ",x,y\n" + rows("{i},{x},{y}"),
    "a racing line": "# 7f3a\n# s_m; x_m; y_m; psi_rad\n" + rows("{i}; {x}; {y}; 1"),
    "millimetres": "x (mm),y (mm)\n" + rows("{x},{y}", OVAL * 1000),
    "feet in full": "X (feet),Y (feet)\n" + rows("{x},{y}", OVAL / 0.3048),
    "inches": "x_in,y_in\n" + rows("{x},{y}", OVAL / 0.0254),
    "a row of units": "t,x,y\ns,[km],[km]\n" + rows("{i},{x},{y}", OVAL / 1000),
    "an unnamed time": rows("1700000{i:03}.5,{x},{y}"),
    "a ROS topic": "%time,field.pose.position.x,field.pose.position.y,field.pose.orientation.x\n"
    + rows("7,{x},{y},0"),
    "heights, some missing": "x,y,z\n" + rows("{x},{y},{i}").replace(",7\n", ",\n"),
    "last point repeated": rows("{x},{y}", [*OVAL, OVAL[0]]),
    "typographic minus": "x,y\n" + rows("{x},{y}").replace("-", "−"),
    "degrees": "Latitude,Longitude\n" + rows("{y},{x}", DEGREES),
}


@pytest.mark.parametrize("style", PLAIN)
def test_a_csv_gives_the_same_line_however_it_was_saved(tmp_path, style):
    assert_is_oval(read_track(written(tmp_path / "a.csv", PLAIN[style])))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "shift_jis"])
def test_windows_encodings_and_line_ends_change_nothing(tmp_path, encoding):
    title = "# 鈴鹿サーキット\n" if encoding == "shift_jis" else "# Nürburg\n"
    text = (title + PLAIN["header"]).replace("\n", "\r\n")
    assert_is_oval(read_track(written(tmp_path / "a.csv", text, encoding)))


@pytest.mark.parametrize(
    "text",
    [
        "# x_m,y_m,w_tr_right_m,w_tr_left_m\n" + rows("{x},{y},7,3"),
        "left,y,right,x\n" + rows("3,{y},7,{x}"),
        rows("{x},{y},7,3"),
    ],
    ids=["circuit", "any order", "no header"],
)
def test_the_right_and_left_widths_put_the_walls_on_their_own_sides(tmp_path, text):
    road = read_track(written(tmp_path / "a.csv", text), width=30).road
    assert road.bounds[3] == pytest.approx(307, abs=0.2)
    assert road.interiors[0].bounds[3] == pytest.approx(297, abs=0.2)


def test_a_model_sized_line_gets_the_small_car_and_a_short_square_does_not(tmp_path):
    small = read_track(written(tmp_path / "a.csv", rows("{x},{y}", ellipse(15, 8))))
    square = read_track(written(tmp_path / "b.csv", "0,0\n100,0\n100,100\n0,100"))
    assert (small.car.name, small.width_m, square.car.name, square.closed) == (
        "f1tenth",
        2,
        "road",
        True,
    )


def test_columns_that_were_guessed_are_reported(tmp_path):
    reading = read_file(written(tmp_path / "a.csv", rows("{x},{y},12.5")))
    assert "1 as x, 2 as y" in reading.notes[-1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("x,y\n", "No line has two numbers"),
        ("x,y\nn/a,0\n" + rows("{x},{y}"), "Line 2 has 'n/a' in column 1"),
        ("x,y\n#REF!,0\n" + rows("{x},{y}"), "Line 2 has '#REF!'"),
        (rows("{x},{y}") + "4,NaN", "Line 121 has 'NaN' in column 2"),
        (rows("{x},{y}") + "11", "Line 121 has nothing in column 2"),
        ("x,y,right\n" + rows("{x},{y},5"), "one side only"),
        ("x,y,left,right\n" + rows("{x},{y},5,-4"), "widths are negative"),
        ("x,y,z\n" + rows("{x},0.5,{y}"), "y looks like height"),
        (rows("{x:,.0f};{y:,.0f}"), "decimals or thousands"),
        (rows("{x},{y}", DEGREES), "name the columns lat and lon"),
        (rows("{x},{y}", OVAL * 100), "limit is 250.0 km"),
        ("1,2\n" * 1_000_500, "limit is 1,000,000"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_csv_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(CornRacerError, match=rf"a\.csv: .*{cause}"):
        read_track(written(tmp_path / "a.csv", text))


def feature(kind, coordinates):
    return {"type": "Feature", "geometry": {"type": kind, "coordinates": coordinates}}


RING = [*DEGREES.tolist(), DEGREES[0].tolist()]
GEOJSON = {
    "bare line": {"type": "LineString", "coordinates": RING},
    "heights": feature("LineString", [[*point, 140] for point in RING]),
    "polygon": feature("Polygon", [RING]),
    "pieces in any order": feature("MultiLineString", [RING[:61], RING[90:], RING[90:59:-1]]),
    "among other things": {
        "type": "FeatureCollection",
        "features": [
            feature("Point", RING[0]),
            {"type": "Feature", "geometry": None},
            feature("LineString", RING[10:20]),
            feature("LineString", RING),
        ],
    },
}


@pytest.mark.parametrize("style", GEOJSON)
def test_geojson_comes_out_in_true_metres(tmp_path, style):
    assert_is_oval(read_track(written(tmp_path / "a.json", json.dumps(GEOJSON[style]))))


PITS = lon_lat(np.array([(1400, -150)]))[0]
WANDERING = np.random.default_rng(0).normal(0, 1.5, (300, 2))
GPX = {
    "track": gpx(DEGREES),
    "route": gpx(DEGREES, kind="rte"),
    "segments": gpx(DEGREES[:50], DEGREES[50:]),
    "three laps": gpx([*DEGREES, *DEGREES, *DEGREES]),
    "from the pits and back": gpx([PITS, *DEGREES, *DEGREES, *DEGREES[:3], PITS]),
    "waiting to set off": gpx([*lon_lat(OVAL[0] + WANDERING), *DEGREES]),
    "over the date line": gpx((lon_lat(OVAL, lon=180) + 180) % 360 - 180),
}


@pytest.mark.parametrize("style", GPX)
def test_gpx_comes_out_as_one_lap_in_true_metres(tmp_path, style):
    assert_is_oval(read_track(written(tmp_path / "a.gpx", GPX[style])))


def test_a_slow_and_noisy_lap_is_not_taken_for_a_standstill(tmp_path):
    walk = ellipse(100, 100, 2000) + np.random.default_rng(0).normal(0, 0.5, (2000, 2))
    track = read_track(written(tmp_path / "a.gpx", gpx(lon_lat(walk))))
    assert track.closed and track.length_m == pytest.approx(200 * np.pi, rel=0.02)


def test_a_surveyed_road_narrows_rather_than_merge_with_its_neighbour(tmp_path):
    corners = [(0, 0), (400, 0), (400, 200), (250, 200), (250, 14), (150, 14), (150, 200), (0, 200)]
    track = read_track(written(tmp_path / "a.gpx", gpx(lon_lat(np.array(corners)))))
    assert 8 <= track.width_m < 14 and len(track.road.interiors) == 1


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.gpx", GPX["track"][:900], "cut off"),
        ("a.gpx", gpx([(np.nan, 45), (9, 45)]), "nan, 45 is not a longitude"),
        ("a.gpx", gpx([*DEGREES, (0, 0)]), "500 km apart"),
        ("a.geojson", json.dumps(GEOJSON["polygon"])[:900], "cut off"),
        ("a.geojson", json.dumps(feature("LineString", [[np.nan, 1]])), "NaN"),
        ("a.geojson", json.dumps(feature("LineString", OVAL.tolist())), "not a longitude"),
        ("a.geojson", json.dumps(feature("Point", [1, 2])), "no LineString"),
        ("a.xlsx", "PK", "not a track"),
    ],
    ids=lambda value: value[:16],
)
def test_other_bad_files_are_refused_with_their_cause(tmp_path, name, text, cause):
    with pytest.raises(CornRacerError, match=f"{name}: .*{cause}"):
        read_track(written(tmp_path / name, text))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("龘靐", "utf-8"), ("𠮷", "utf-8"), ("é’€", "utf-8"), ("ü’s €", "cp1252"), ("龘", "utf-16")],
)
@pytest.mark.parametrize("pattern", ["{}", "image: {}.pgm", '<?xml encoding="latin1"?>{}'])
def test_a_short_text_keeps_its_rare_characters(tmp_path, pattern, name, encoding):
    text = pattern.format(name)
    assert read_text(written(tmp_path / "a.txt", text, encoding), 100) == text
