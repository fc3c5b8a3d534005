import math

import numpy as np
import pytest
import shapely
from readers.scenes import ring_map, write_map, written

from cornracer.base.errors import CornRacerError
from cornracer.challenges.route.finder import find_route, load_map
from cornracer.track.readers import read_track

# ring_map() with its origin at (-5, -1.5): (0, 0) is in the middle of the lower straight.
ORIGIN = (-5.0, -1.5, 0.0)
CORRIDOR = shapely.box(-4.5, -1, 5.5, 6).difference(shapely.box(-2.5, 1, 3.5, 4))
PIXEL = 0.05


def assert_is_corridor(track, corridor=CORRIDOR):
    assert track.closed
    assert track.road.boundary.hausdorff_distance(corridor.boundary) < 0.6 * PIXEL
    assert track.length_m == pytest.approx(2 * (6 + 3) + 2 * math.pi, rel=0.03)


@pytest.mark.parametrize("outside", [0, 205, 254])
def test_walls_lie_on_pixel_edges_in_true_metres_whatever_is_outside(tmp_path, outside):
    track = read_track(write_map(tmp_path, ring_map(outside), ORIGIN))
    assert_is_corridor(track)
    assert (track.car, track.width_m) == ("f1tenth", pytest.approx(2, abs=0.03))


def test_curved_walls_stay_near_their_pixels_without_bias(tmp_path):
    radius = np.hypot(*(np.indices((200, 200)) - 99.5))
    free = (radius > 50) & (radius < 90)
    road = read_track(write_map(tmp_path, 254 * free, (0, 0, 0))).road
    rows, columns = np.nonzero(free)
    pixels = shapely.coverage_union_all(shapely.box(columns, 199 - rows, columns + 1, 200 - rows))
    assert abs(road.area / PIXEL**2 - free.sum()) / (road.length / PIXEL) < 0.1
    walls = shapely.points(shapely.get_coordinates(road.segmentize(0.02)) / PIXEL)
    strays = shapely.distance(walls, pixels.boundary)
    assert strays.mean() < 0.25 and strays.max() < 0.5**0.5
    assert shapely.get_num_coordinates(road) < 150


@pytest.mark.parametrize(("origin", "turn"), [(ORIGIN, 1), ((-5.0, -6.5, 0.0), -1)])
def test_the_car_starts_at_the_origin_heading_along_x(tmp_path, origin, turn):
    track = read_track(write_map(tmp_path, ring_map(), origin))
    assert track.start == pytest.approx((0, 0, 0), abs=0.2)
    assert shapely.LinearRing(track.centre).is_ccw == (turn == 1)


def test_the_origin_s_yaw_turns_the_map_about_its_corner(tmp_path):
    track = read_track(write_map(tmp_path, ring_map(), (*ORIGIN[:2], math.pi / 2)))
    assert_is_corridor(track, shapely.affinity.rotate(CORRIDOR, 90, ORIGIN[:2]))


def test_negate_swaps_black_and_white(tmp_path):
    assert_is_corridor(read_track(write_map(tmp_path, 255 - ring_map(0), ORIGIN, negate=1)))


def test_unknown_grey_is_not_road_even_if_the_threshold_admits_it(tmp_path):
    unwalled = np.where(ring_map() == 0, 205, ring_map())
    assert_is_corridor(read_track(write_map(tmp_path, unwalled, ORIGIN, free_thresh=0.25)))


def test_free_thresh_decides_other_greys(tmp_path):
    dim = np.where(ring_map() == 254, 180, 0)
    assert_is_corridor(read_track(write_map(tmp_path, dim, ORIGIN, free_thresh=0.3)))
    with pytest.raises(CornRacerError, match="no free space"):
        read_track(write_map(tmp_path, dim, ORIGIN, free_thresh=0.29))


def test_lone_specks_go_and_a_box_stays(tmp_path):
    greys = ring_map()
    greys[20:45:9, 20:200:13] = 0
    greys[135:141, 150:156] = 0
    road = read_track(write_map(tmp_path, greys, ORIGIN)).road
    assert sorted(shapely.Polygon(hole).area for hole in road.interiors) == pytest.approx(
        [0.09, 18], abs=0.2
    )


def test_a_crack_in_a_thin_wall_does_not_let_the_outside_in(tmp_path):
    greys = ring_map(254)
    greys[9, 100:102] = greys[50, 60:63] = 254
    track = read_track(write_map(tmp_path, greys, ORIGIN))
    assert track.road.area == pytest.approx(CORRIDOR.area, rel=0.01)


def test_a_diagonal_line_of_pixels_is_a_wall_to_go_round(tmp_path):
    greys = np.pad(np.full((180, 180), 254), 2)
    greys[np.arange(45, 140), np.arange(45, 140)] = 0
    track = read_track(write_map(tmp_path, greys))
    assert track.closed and track.road.is_valid and track.road.boundary.is_simple
    assert track.road.interiors[0].length == pytest.approx(2 * 95 * 2**0.5 * PIXEL, rel=0.03)


def test_a_corridor_with_a_pillar_but_no_loop_is_a_sprint_from_the_origin_s_end(tmp_path):
    greys = np.zeros((200, 300))
    greys[150:190, 10:290] = greys[10:190, 250:290] = 254
    greys[156:161, 120:125] = 0
    track = read_track(write_map(tmp_path, greys, (-2, -1.5, 0)))
    assert not track.closed
    assert track.centre[[0, -1]] == pytest.approx(np.array([(-0.5, 0), (11.5, 7)]), abs=0.4)


def test_an_empty_room_is_free_space_but_no_track(tmp_path):
    path = write_map(tmp_path, np.pad(np.full((100, 120), 254), 2))
    assert load_map(path).free.area == pytest.approx(5 * 6, rel=0.001)
    assert find_route(path, (1, 1), (4, 1), cell_m=0.1).length_m == pytest.approx(3, abs=0.11)
    with pytest.raises(CornRacerError, match="no loop or corridor"):
        read_track(path)


def test_an_image_is_a_map_only_beside_its_yaml(tmp_path):
    image = tmp_path / "große Halle.png"
    description = write_map(tmp_path, ring_map(), ORIGIN, image=image.name)
    assert read_track(image).width_m == pytest.approx(16)
    description.rename(image.with_suffix(".yaml"))
    assert_is_corridor(read_track(image))


def test_the_robot_s_own_path_to_the_image_need_not_exist(tmp_path):
    path = write_map(tmp_path, ring_map(), ORIGIN)
    assert_is_corridor(read_track(written(path, path.read_text().replace("map.", "/maps/map."))))


def test_a_car_that_does_not_fit_is_refused_unless_the_map_is_scaled(tmp_path):
    path = write_map(tmp_path, ring_map(), ORIGIN)
    with pytest.raises(CornRacerError, match="2 m wide, too narrow for the road car"):
        read_track(path, car="road")
    assert read_track(path, car="road", scale=8).width_m == pytest.approx(16, abs=0.3)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("map.pgm", "gone.pgm", "gone.pgm is missing"),
        ("0.05", ".nan", "resolution"),
        ("0.05", "-1", "resolution"),
        ("-5.0", "nan", "NaN"),
        ("resolution", "revolution", "missing required field `resolution`"),
    ],
)
def test_a_bad_description_is_refused_with_its_cause(tmp_path, old, new, cause):
    path = write_map(tmp_path, ring_map(), ORIGIN)
    with pytest.raises(CornRacerError, match=rf"map\.yaml: .*{cause}"):
        read_track(written(path, path.read_text().replace(old, new)))
