"""Tables and arrays that give a road by its edges, or whose columns are easy to mistake."""

import io

import numpy as np
import pytest
from readers.scenes import ellipse, lon_lat, written

from cornracer.base.errors import CornRacerError
from cornracer.track.readers import read_track


def circle(radius):
    return ellipse(radius, radius)


def table(folder, header, *columns):
    rows = (",".join(map(str, row)) for row in np.column_stack(columns))
    return written(folder / "a.csv", "\n".join([header, *rows]))


def assert_is_ring(track, inner, outer):
    walls = track.road.interiors[0], track.road.exterior
    assert [wall.length / (2 * np.pi) for wall in walls] == pytest.approx([inner, outer], rel=0.006)


@pytest.mark.parametrize(
    "header",
    [
        "left_x,left_y,right_x,right_y",
        "x_inner,y_inner,x_outer,y_outer",
        "leftX,leftY,rightX,rightY",
    ],
)
@pytest.mark.parametrize("offset", [0, 7], ids=["facing", "out of step"])
def test_the_road_lies_between_two_edges_in_columns(tmp_path, header, offset):
    path = table(tmp_path, header, circle(100), np.roll(circle(110), offset, axis=0))
    assert_is_ring(read_track(path), 100, 110)


def test_half_an_edge_is_refused(tmp_path):
    with pytest.raises(CornRacerError, match="not both edges"):
        read_track(table(tmp_path, "left_x,left_y,right_x", circle(100), circle(110)[:, 0]))


@pytest.mark.parametrize("way", [1, -1], ids=["anticlockwise", "clockwise"])
def test_inner_and_outer_distances_go_to_their_own_sides(tmp_path, way):
    header = "x,y,dist_to_inner,dist_to_outer"
    path = table(tmp_path, header, circle(100)[::way], np.tile([2, 8], (120, 1)))
    assert_is_ring(read_track(path), 98, 108)


@pytest.mark.parametrize("header", ["x,y,qz,w", "x,y,z,w"])
def test_a_quaternion_s_w_is_no_width(tmp_path, header):
    path = table(tmp_path, header, circle(20), np.tile([0.6, 0.8], (120, 1)))
    assert read_track(path, width=2.2).width_m == pytest.approx(2.2)


def test_a_w_in_metres_is_still_a_width(tmp_path):
    path = table(tmp_path, "x,y,z,w", circle(100), np.tile([0, 9], (120, 1)))
    assert read_track(path).width_m == pytest.approx(9)


def test_a_logger_s_numbers_above_its_header_are_no_points(tmp_path):
    header = "Sample Rate,5\nBeacon Markers,0.0,24.0\n\ntime,longitude,latitude\ns,deg,deg"
    track = read_track(table(tmp_path, header, np.arange(120) / 5, lon_lat(circle(200))))
    assert_is_ring(track, 192, 208)


DEEPRACER = np.column_stack([circle(5), circle(4.5), circle(5.5)])[[0, *range(120), 0]]


def npy(array):
    data = io.BytesIO()
    np.save(data, array)
    return data.getvalue()


def read_npy(folder, data, **options):
    (folder / "a.npy").write_bytes(data)
    return read_track(folder / "a.npy", **options)


@pytest.mark.parametrize(
    "array",
    [DEEPRACER, np.asfortranarray(DEEPRACER, ">f4"), DEEPRACER[:, :2]],
    ids=["six columns", "another layout in memory", "a line alone"],
)
def test_a_deepracer_array_keeps_its_size(tmp_path, array):
    track = read_npy(tmp_path, npy(array), width=1.0 if array.shape[1] == 2 else 3.0)
    assert_is_ring(track, 4.5, 5.5)
    assert track.car.name == "f1tenth" and track.start == pytest.approx((5, 0, np.pi / 2), abs=0.05)


class Toucher:
    """An object that makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_an_array_of_objects_is_never_unpickled(tmp_path):
    with pytest.raises(CornRacerError, match="Python objects"):
        read_npy(tmp_path, npy(np.array([Toucher(tmp_path / "touched")])))
    assert not (tmp_path / "touched").exists()


BAD_ARRAYS = {
    "cut off": (npy(DEEPRACER)[:900], "cut off"),
    "claims a huge size": (
        npy(DEEPRACER).replace(b"(122, 6), }" + b" " * 9, b"(122000000000, 6), }"),
        "cut off",
    ),
    "wrong shape": (npy(np.zeros((9, 5))), r"shape \(9, 5\)"),
    "text": (npy(np.full((9, 6), "a")), "rows of 6 numbers"),
    "NaN": (npy(np.where(np.arange(122)[:, None] == 7, np.nan, DEEPRACER)), "Row 7"),
    "stray": (npy(DEEPRACER * np.where(np.arange(122) == 7, 10, 1)[:, None]), "Row 7 has a stray"),
    "other columns": (npy(DEEPRACER * [3, 3, 1, 1, 1, 1]), "do not lie between"),
}


@pytest.mark.parametrize("case", BAD_ARRAYS)
def test_a_bad_array_is_refused_with_its_cause(tmp_path, case):
    data, cause = BAD_ARRAYS[case]
    with pytest.raises(CornRacerError, match=cause):
        read_npy(tmp_path, data)
