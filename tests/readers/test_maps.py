import math

import numpy as np
import pytest
import shapely
from readers.scenes import ring_map, write_map, written

from cornracer.base.errors import CornRacerError
from cornracer.challenges.route.finder import find_route, load_map
from cornracer.track.readers import read_file, read_track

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
    assert (track.car.name, track.width_m) == ("f1tenth", pytest.approx(2, abs=0.03))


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


def respelled(folder, old, new, greys=None):
    path = write_map(folder, ring_map() if greys is None else greys, ORIGIN, negate=0)
    assert old in path.read_text()
    return written(path, path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.05", ".05"),
        ("0.05", "+5e-2"),
        ("-5.0", "-5."),
        *[("negate: 0", f"negate: {word}") for word in ("no", "Off", "FALSE", "n", "0.0")],
        ("negate: 0", "mode: Trinary"),
        ("negate: 0", "mode: SCALE"),
    ],
)
def test_any_spelling_that_map_server_takes_is_read(tmp_path, old, new):
    assert_is_corridor(read_track(respelled(tmp_path, old, new)))


@pytest.mark.parametrize("line", ["negate: yes", "negate: True", "negate: 2", "Negate: 1"])
def test_any_spelling_of_true_negates(tmp_path, line):
    assert_is_corridor(read_track(respelled(tmp_path, "negate: 0", line, 255 - ring_map(0))))


@pytest.mark.parametrize(("mode", "free"), [("trinary", 255), ("scale", 255), ("raw", 0)])
def test_a_pixel_exactly_at_the_threshold_is_free(tmp_path, mode, free):
    greys = np.where(ring_map() == 254, free, 100)
    assert_is_corridor(read_track(write_map(tmp_path, greys, ORIGIN, mode=mode, free_thresh=0.0)))


def test_alpha_is_averaged_in_only_in_trinary_mode(tmp_path):
    # Grey 200 is 0.216 occupied. With an alpha of 255 as a fourth channel it is 0.162.
    road = (ring_map() == 254)[..., None]
    pixels = np.where(road, (200, 200, 200, 255), (255, 255, 255, 0))
    assert_is_corridor(read_track(write_map(tmp_path, pixels, ORIGIN, "map.png")))
    with pytest.raises(CornRacerError, match="no free space"):
        read_track(write_map(tmp_path, pixels, ORIGIN, "map.png", mode="scale"))


def test_a_pixel_that_is_partly_clear_is_unknown_in_scale_mode(tmp_path):
    pixels = np.where((ring_map() == 254)[..., None], (255,) * 4, (255, 255, 255, 200))
    assert_is_corridor(read_track(write_map(tmp_path, pixels, ORIGIN, "map.png", mode="scale")))


POSTS = {  # the resolution, and the greys of a post 10 cm across
    "square": (0.05, [[0, 0], [0, 0]]),
    "seen from one side": (0.05, [[0, 0], [205, 205]]),
    "two pixels": (0.05, [[0, 0]]),
    "one coarse pixel": (0.1, [[0]]),
    "hollow": (0.025, np.pad(np.full((2, 2), 205), 1)),
}


@pytest.mark.parametrize("post", POSTS)
def test_a_post_that_a_car_could_hit_stays(tmp_path, post):
    resolution, pixels = POSTS[post]
    greys, (rows, columns) = ring_map(), np.shape(pixels)
    greys[130 : 130 + rows, 100 : 100 + columns] = pixels
    reading = read_file(write_map(tmp_path, greys, (0, 0, 0), resolution=resolution))
    middle = shapely.Point((100 + columns / 2) * resolution, (30 - rows / 2) * resolution)
    road = reading.track.road
    assert len(road.interiors) == 2 and not road.contains(middle)
    assert road.contains(shapely.LinearRing(reading.track.centre))
    assert not any("speck" in note for note in reading.notes)


def test_the_specks_dropped_from_the_road_are_counted(tmp_path):
    greys = ring_map(254)
    greys[30, 40:101:20] = 0  # four stray returns
    greys[130:132, 60:62] = 205  # a patch that no beam crossed
    greys[80, 100] = 0  # in the infield, so not on the road
    reading = read_file(write_map(tmp_path, greys, ORIGIN))
    assert_is_corridor(reading.track)
    assert "5 specks were dropped from the road as sensor noise." in reading.notes


@pytest.mark.parametrize(("left", "note"), [(-1.5, "by the map's origin"), (-6.5, "5.0 m from it")])
def test_the_note_on_a_corridor_says_where_it_really_starts(tmp_path, left, note):
    greys = np.zeros((60, 400))
    greys[10:50, 10:390] = 254
    reading = read_file(write_map(tmp_path, greys, (left, -1.5, 0)))
    assert reading.track.start == pytest.approx((left + 1.5, 0, 0), abs=0.1)
    assert note in reading.notes[0]


def test_an_origin_in_a_side_corridor_is_not_said_to_be_the_start(tmp_path):
    greys = np.pad(ring_map(), ((0, 100), (0, 0)), constant_values=205)
    greys[150:250, 90:120] = 254
    reading = read_file(write_map(tmp_path, greys, (-5.25, -1.5, 0)))
    away = math.hypot(*reading.track.centre[0])
    assert away > 4 and f"{away:.1f} m from the map's origin" in reading.notes[0]


def test_a_bump_on_a_wall_is_no_speck(tmp_path):
    greys = ring_map()
    greys[10, 100] = 0
    assert len(read_file(write_map(tmp_path, greys, ORIGIN)).notes) == 1
