"""One wrong point must not add a spike to the road."""

import numpy as np
import pytest
import shapely
from readers.scenes import ellipse, gpx, lon_lat, written

from cornracer.base.errors import CornRacerError
from cornracer.track.readers import read_file, read_track


def table(folder, rows, header="x,y"):
    return written(folder / "a.csv", "\n".join([header, *(",".join(map(str, r)) for r in rows)]))


@pytest.mark.parametrize("row", [0, 1, 5, -2, -1])
@pytest.mark.parametrize(("count", "kept"), [(12, 12), (30, 30), (200, 200), (200, 120)])
def test_a_row_ten_times_too_large_is_refused_by_its_line(tmp_path, count, kept, row):
    points = ellipse(400, 200, count)[:kept]
    points[row] *= 10
    with pytest.raises(CornRacerError, match=f"Line {row % kept + 2} has a stray point"):
        read_track(table(tmp_path, points))


def test_a_width_ten_times_too_large_is_refused_by_its_line(tmp_path):
    rows = np.column_stack([ellipse(400, 200), np.where(np.arange(120) == 40, 90, 9)])
    with pytest.raises(CornRacerError, match="Line 42 makes the road 90 m wide"):
        read_track(table(tmp_path, rows, "x,y,width"))


@pytest.mark.parametrize("rows", [[0], [40], [119], [40, 41, 42], [20, 60, 90]], ids=str)
@pytest.mark.parametrize("suffix", ["gpx", "csv"])
def test_a_gps_glitch_is_left_out(tmp_path, suffix, rows):
    points = ellipse(500, 300)
    length = shapely.LinearRing(points).length
    points[rows] += (180, 240)
    if suffix == "gpx":
        reading = read_file(written(tmp_path / "a.gpx", gpx(lon_lat(points))))
    else:
        reading = read_file(table(tmp_path, np.c_[lon_lat(points), [9] * 120], "lon,lat,width"))
    assert reading.track.closed and reading.track.length_m == pytest.approx(length, rel=0.005)
    assert f"Left out {len(rows)} stray" in " ".join(reading.notes)


def test_a_fix_on_another_continent_is_named(tmp_path):
    degrees = np.insert(lon_lat(ellipse(500, 300)), 7, (0, 0), axis=0)
    with pytest.raises(CornRacerError, match="point 8 at longitude 0, latitude 0"):
        read_track(written(tmp_path / "a.gpx", gpx(degrees)))


BEND = ellipse(30, 30, 24)[6:19]  # a half circle from (0, 30) to (0, -30)
LONG_STRAIGHTS = {
    "to a hairpin of two corners": [*BEND, (500, -30), (500, 30)],
    "to a rounded hairpin": [*BEND, *((500, 0) - BEND[::3])],
    "to the finish": [*ellipse(100, 100, 80)[:41], (-100, -400)],
}


@pytest.mark.parametrize("shape", LONG_STRAIGHTS)
def test_a_long_straight_without_points_is_no_stray(tmp_path, shape):
    points = np.array(LONG_STRAIGHTS[shape])
    track = read_track(table(tmp_path, points))
    assert shapely.distance(track.road, shapely.points(points)).max() < 5
