import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from readers.scenes import (
    BEAN,
    BLACK,
    CLEAR,
    GRASS,
    GREY,
    RED,
    ROAD_PIXELS,
    SIZE,
    TURN,
    WAVE,
    WHITE,
    chequered,
    dashed,
    eight,
    ellipse,
    fill,
    in_pixels,
    painted,
    saved,
)
from scipy import ndimage

from cornracer.base.errors import CornRacerError
from cornracer.model.car import CARS
from cornracer.track.readers import images, read_track
from cornracer.track.readers.reading import UnclearRoad

BAR = (240, 265)  # on the bean, where it runs level


def assert_follows(path, line, holes=1, **options):
    track, centre, pixels = in_pixels(path, **options)
    assert track.closed
    assert shapely.LinearRing(centre).hausdorff_distance(line) < ROAD_PIXELS / 3
    assert track.length_m * pixels == pytest.approx(line.length, rel=0.04)
    assert track.width_m * pixels == pytest.approx(ROAD_PIXELS, rel=0.12)
    assert track.widths.min() > 0.7 * track.width_m
    assert len(track.road.interiors) == holes
    assert track.road.contains(shapely.LinearRing(track.centre))
    return centre


def doodled():
    image = painted(edge=WHITE)
    fill(image, shapely.Point(240, 160).buffer(45), (40, 160, 230))
    ImageDraw.Draw(image).text((10, 5), "Loop 808", GREY, ImageFont.load_default(30))
    return fill(image, shapely.Point(BAR).buffer(7), RED)


def grainy(sigma):
    noise = np.random.default_rng(0).normal(0, sigma, (*SIZE[::-1], 3))
    return Image.fromarray((np.asarray(painted())[..., :3] + noise).clip(0, 255).astype(np.uint8))


def shaded():
    light = np.linspace(-25, 25, SIZE[0])[:, None]
    return Image.fromarray((np.asarray(painted())[..., :3] + light).astype(np.uint8))


def framed():
    image = painted()
    ImageDraw.Draw(image).rectangle((0, 0, SIZE[0] - 1, SIZE[1] - 1), outline=BLACK, width=6)
    return image


STYLES = {
    "grey on green": painted,
    "black on white": lambda: painted(road=BLACK, ground=WHITE),
    "white on black": lambda: painted(road=WHITE, ground=BLACK),
    "faint": lambda: painted(road=(205,) * 3, ground=WHITE),
    "transparent road": lambda: painted(road=CLEAR, ground=GREY),
    "transparent ground": lambda: painted(road=BLACK, ground=CLEAR),
    "line drawing": lambda: painted(road=WHITE, ground=WHITE, edge=BLACK),
    "dashes": lambda: dashed(painted()),
    "dashes of the ground's colour": lambda: dashed(painted(road=BLACK, ground=WHITE)),
    "solid centre line": lambda: fill(painted(), BEAN.buffer(1.2), WHITE),
    "kerbs": lambda: dashed(painted(edge=WHITE), offset=17, colours=(RED, WHITE)),
    "doodles": doodled,
    "frame": framed,
    "soft edges": lambda: painted().filter(ImageFilter.GaussianBlur(1.2)),
    "grain": lambda: grainy(12),
    "shading": shaded,
    "palette": lambda: painted().convert("RGB").quantize(8),
    "16 bits": lambda: Image.fromarray(np.asarray(painted().convert("L"), np.uint16) * 257),
}


@pytest.mark.parametrize("style", STYLES)
def test_the_road_is_found_in_any_style(tmp_path, style):
    assert_follows(saved(STYLES[style](), tmp_path / "a.png"), BEAN)


DOWN, ACROSS = np.indices(SIZE[::-1]) / SIZE[0]


def photographed(path, shade, line=BEAN):
    """Pencil on paper, with the share `shade` of the light missing at each pixel."""
    pixels = np.asarray(painted(line, (190, 188, 182), (235, 232, 225)))[..., :3]
    noise = np.random.default_rng(0).normal(0, 2, pixels.shape)
    return saved(Image.fromarray((pixels * (1 - shade)[..., None] + noise).astype(np.uint8)), path)


SOFT_SHADES = {
    "from one side": 0.6 * ACROSS,
    "in the corners": 1.5 * ((ACROSS - 0.5) ** 2 + (DOWN - 0.37) ** 2),
    "of a head": 0.5 * np.exp(-((np.hypot(ACROSS - 0.8, DOWN - 0.5) / 0.2) ** 2)),
}
SHARP_SHADOWS = {
    "over one end": 0.4 * (ACROSS > 0.7),
    "as dark as the road": 0.19 * (ACROSS + DOWN > 1.2),
    "of an arm": 0.5 * (abs(ACROSS - 0.3) < 0.12),
}


@pytest.mark.parametrize("shade", SOFT_SHADES)
def test_a_faint_road_is_found_whole_under_soft_shading(tmp_path, shade):
    assert_follows(photographed(tmp_path / "a.jpg", SOFT_SHADES[shade]), BEAN)


@pytest.mark.parametrize("shadow", SHARP_SHADOWS)
def test_a_road_that_a_sharp_shadow_cuts_short_is_refused(tmp_path, shadow):
    with pytest.raises(CornRacerError, match="shadow"):
        read_track(photographed(tmp_path / "a.jpg", SHARP_SHADOWS[shadow]))


def in_shadow(path, image, shade):
    pixels = np.asarray(image)[..., :3] * (1 - shade)[..., None]
    return saved(Image.fromarray(pixels.astype(np.uint8)), path)


def disc(across, down, radius):
    return np.hypot(ACROSS - across, DOWN - down) < radius


@pytest.mark.parametrize("shade", [0.25, 0.6])
@pytest.mark.parametrize(
    ("road", "ground"), [(GREY, GRASS), (WHITE, GREY), ((170, 185, 160), (20, 30, 180))]
)
def test_a_figure_eight_with_one_lobe_cut_by_a_shadow_is_refused(tmp_path, road, ground, shade):
    image = painted(eight(190, 130), road, ground)
    with pytest.raises(CornRacerError, match="shadow"):
        read_track(in_shadow(tmp_path / "a.png", image, shade * disc(0.88, 0.15, 0.15)))


def test_the_kerb_of_a_road_that_a_shadow_cuts_is_not_taken_for_the_road(tmp_path):
    image = dashed(painted(WAVE, edge=WHITE), WAVE)
    with pytest.raises(CornRacerError, match="shadow"):
        read_track(in_shadow(tmp_path / "a.png", image, 0.64 * disc(0.5, 0.3, 0.22)))


ROADLIKE_SHADOWS = {
    "across a dark road": (BEAN, (40, 40, 45), 0.4 * (abs(DOWN - 0.3) < 0.06)),
    "beside a faint road": (BEAN, (230, 227, 220), 0.2 * (abs(DOWN - 0.69) < 0.03)),
    "joined to a road of its own grey": (
        WAVE,
        (190, 188, 182),
        0.19 * ((abs(DOWN + 0.25 * ACROSS - 0.485) < 0.026) & (ACROSS < 0.8)),
    ),
}


@pytest.mark.parametrize("shadow", ROADLIKE_SHADOWS)
def test_a_sharp_shadow_is_not_taken_for_road(tmp_path, shadow):
    line, road, shade = ROADLIKE_SHADOWS[shadow]
    with pytest.raises(UnclearRoad, match="may be a shadow"):
        read_track(in_shadow(tmp_path / "a.png", painted(line, road, (235, 232, 225)), shade))


@pytest.mark.parametrize("bar", [BLACK, (60, 60, 60), RED])
def test_a_grey_road_that_runs_off_white_paper_is_no_shadow(tmp_path, bar):
    image = painted(WAVE, (150, 150, 150), WHITE)
    fill(image, WAVE.buffer(15) & shapely.box(138, 0, 150, 360), bar)
    assert not read_track(saved(image.crop((80, 0, 400, 360)), tmp_path / "a.png")).closed


def test_thick_dashes_of_the_ground_s_colour_are_not_islands(tmp_path):
    image = painted(road=BLACK, ground=WHITE)
    for first in range(0, 240, 10):
        dash = shapely.LineString(BEAN.coords[first : first + 6])
        fill(image, dash.buffer(2.8, cap_style="flat"), WHITE)
    assert_follows(saved(image, tmp_path / "a.png"), BEAN)


def test_a_long_blurred_shadow_is_not_taken_for_a_road(tmp_path):
    shade = ndimage.gaussian_filter(0.6 * (abs(ACROSS - 2 * DOWN + 0.25) < 0.09), 4)
    with pytest.raises(UnclearRoad, match="may be a shadow"):
        read_track(photographed(tmp_path / "a.png", shade, shapely.Point(40, 320)))


def test_a_sharp_shadow_on_pure_colours_is_refused(tmp_path):
    pixels = np.asarray(painted(road=(255, 240, 230), ground=(220, 220, 0)))[..., :3]
    image = Image.fromarray((pixels * np.where(ACROSS > 0.7, 0.55, 1)[..., None]).astype(np.uint8))
    with pytest.raises(CornRacerError, match="shadow"):
        read_track(saved(image, tmp_path / "a.png"))


@pytest.mark.parametrize("seed", range(6))
def test_flat_greys_beside_a_road_that_narrows_are_no_shadow(tmp_path, seed):
    chance = np.random.default_rng(seed)
    road, ground, kerb = ((int(grey),) * 3 for grey in chance.permutation([30, 120, 220]))
    radii = 13 + 7 * np.sin(3 * TURN + chance.uniform(0, 6))
    shape = shapely.union_all(shapely.buffer(shapely.points(BEAN.coords[:-1]), radii))
    image = fill(fill(Image.new("RGBA", SIZE, ground), shape.buffer(3), kerb), shape, road)
    track, centre, _ = in_pixels(saved(image, tmp_path / "a.png"))
    assert track.closed and shapely.LinearRing(centre).hausdorff_distance(BEAN) < 5


def test_a_kerb_half_as_wide_as_the_road_is_not_its_rival(tmp_path):
    image = Image.new("RGBA", SIZE, GRASS)
    radii = 6 + 2.5 * np.sin(3 * TURN)
    road = shapely.union_all(shapely.buffer(shapely.points(BEAN.coords[:-1]), radii))
    fill(image, road.buffer(6), WHITE)
    _, centre, _ = in_pixels(saved(fill(image, road, GREY), tmp_path / "a.png"))
    assert shapely.LinearRing(centre).hausdorff_distance(BEAN) < 3


def test_an_infield_with_ponds_is_not_a_road_round_them(tmp_path):
    image = fill(Image.new("RGBA", SIZE, GRASS), BEAN.buffer(5), GREY)
    fill(image, shapely.MultiPoint([(150, 180), (240, 170), (330, 180)]).buffer(34), RED)
    _, centre, _ = in_pixels(saved(image, tmp_path / "a.png"))
    assert shapely.LinearRing(centre).hausdorff_distance(BEAN) < 3


def test_a_painted_road_may_run_off_the_picture(tmp_path):
    image = painted(WAVE).crop((80, 0, 400, 360)).filter(ImageFilter.GaussianBlur(1.2))
    assert not read_track(saved(image, tmp_path / "a.png")).closed


def test_a_sprint_that_ends_short_of_a_shadow_is_whole(tmp_path):
    track, _, pixels = in_pixels(photographed(tmp_path / "a.jpg", 0.5 * (ACROSS > 0.94), WAVE))
    assert track.length_m * pixels == pytest.approx(WAVE.length, rel=0.08)


def test_a_coarse_jpeg_reads_like_its_original(tmp_path):
    assert_follows(saved(dashed(painted(edge=WHITE)), tmp_path / "a.jpg", quality=40), BEAN)


def test_a_photo_is_turned_upright_as_its_exif_says(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    assert_follows(saved(painted().rotate(90, expand=True), tmp_path / "a.jpg", exif=exif), BEAN)


BARS = {
    "red": lambda: fill(painted(), shapely.box(237, 245, 243, 285), RED),
    "the edges' white": lambda: fill(painted(edge=WHITE), shapely.box(237, 245, 243, 283), WHITE),
    "chequer": lambda: chequered(painted(), *BAR),
    "chequer of road and ground": lambda: chequered(painted(road=BLACK, ground=WHITE), *BAR),
    "chequer over dashes": lambda: chequered(dashed(painted()), *BAR),
}


@pytest.mark.parametrize("bar", BARS)
def test_a_bar_across_the_road_is_the_start(tmp_path, bar):
    centre = assert_follows(saved(BARS[bar](), tmp_path / "a.png"), BEAN)
    assert np.hypot(*(centre[0] - BAR)) < ROAD_PIXELS / 2


@pytest.mark.parametrize("shape", [(190, 130), (200, 55), (130, 150)])
def test_a_figure_eight_is_driven_straight_through_its_crossing(tmp_path, shape):
    assert_follows(saved(painted(eight(*shape)), tmp_path / "a.png"), eight(*shape), holes=2)


def test_a_knot_is_driven_straight_through_each_crossing(tmp_path):
    x, y = np.sin(TURN) + 2 * np.sin(2 * TURN), np.cos(TURN) - 2 * np.cos(2 * TURN)
    knot = shapely.LinearRing(np.column_stack([240 + 75 * x, 205 + 60 * y]))
    assert_follows(saved(painted(knot), tmp_path / "a.png"), knot, holes=4)


def test_a_kerb_between_two_straights_stays_a_wall(tmp_path):
    corners = [(60, 60), (420, 60), (420, 162), (160, 162), (160, 198), (420, 198), (420, 300)]
    line = shapely.LinearRing([*corners, (60, 300)])
    track, _, pixels = in_pixels(saved(painted(line, edge=RED), tmp_path / "a.png"))
    assert track.length_m * pixels == pytest.approx(line.length, rel=0.06)


def test_a_fork_leaves_an_island_and_the_lap_takes_the_wider_branch(tmp_path):
    lane = shapely.LineString([(110, 275), (140, 330), (340, 330), (370, 275)])
    path = saved(fill(painted(), lane.buffer(8), GREY), tmp_path / "a.png")
    assert_follows(path, BEAN, holes=2)


@pytest.mark.parametrize("edge", [None, WHITE])
def test_a_road_with_two_ends_is_a_sprint(tmp_path, edge):
    track, _, pixels = in_pixels(saved(painted(WAVE, edge=edge), tmp_path / "a.png"))
    assert not track.closed
    assert track.length_m * pixels == pytest.approx(WAVE.length, rel=0.08)


def test_two_like_loops_need_a_point_and_then_give_that_one(tmp_path):
    left, right = (shapely.LinearRing(ellipse(80, 130) + np.array([x, 180])) for x in (120, 360))
    path = saved(painted(shapely.union(left, right)), tmp_path / "two.png")
    with pytest.raises(UnclearRoad, match=r"two\.png.*More than one.*--road-at"):
        read_track(path)
    assert_follows(path, right, road_at=(440, 180))
    for off_road in ((360, 180), (5, 5), (-3, 900)):
        with pytest.raises(UnclearRoad, match="no road at that point"):
            read_track(path, road_at=off_road)


@pytest.mark.parametrize("car", ["road", "f1tenth"])
def test_a_picture_is_scaled_to_the_car(tmp_path, car):
    track = read_track(saved(painted(), tmp_path / "a.png"), car=car)
    assert (track.car.name, track.width_m) == (car, pytest.approx(CARS[car].road_width))


def test_a_large_picture_keeps_its_own_pixel_coordinates(tmp_path):
    path = saved(painted().resize((2400, 1800)), tmp_path / "a.png", compress_level=1)
    _, centre, _ = in_pixels(path, road_at=np.multiply(BAR, 5))
    assert shapely.LinearRing(centre / 5).hausdorff_distance(BEAN) < 3


@pytest.mark.parametrize("seed", range(4))
def test_a_photograph_is_refused(tmp_path, seed):
    noise = np.random.default_rng(seed).normal(size=(3, *SIZE[::-1], 3))
    layers = [
        ndimage.gaussian_filter(n, (s, s, 0)) * s for n, s in zip(noise, (40, 8, 1), strict=True)
    ]
    photo = 128 + 170 * layers[0] + 50 * layers[1] + 15 * layers[2]
    with pytest.raises(CornRacerError, match="No road was found"):
        read_track(saved(Image.fromarray(photo.clip(0, 255).astype(np.uint8)), tmp_path / "a.jpg"))


def test_a_blob_with_a_handle_is_no_road_unless_pointed_at(tmp_path):
    handle = shapely.LinearRing(ellipse(45, 45) + np.array([400, 180])).buffer(6)
    limbs = shapely.MultiLineString([[(40, y), (350, 180)] for y in (30, 130, 230, 330)]).buffer(12)
    path = saved(fill(Image.new("RGBA", SIZE, WHITE), handle | limbs, BLACK), tmp_path / "a.png")
    with pytest.raises(UnclearRoad, match="No road was found"):
        read_track(path)
    assert read_track(path, road_at=(445, 180)).closed


@pytest.mark.parametrize("ground", [GRASS, CLEAR])
def test_a_blank_picture_is_refused(tmp_path, ground):
    with pytest.raises(CornRacerError, match="No road was found"):
        read_track(saved(Image.new("RGBA", SIZE, ground), tmp_path / "a.png"))


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_cut_off_picture_is_refused(tmp_path, suffix):
    path = saved(painted(), tmp_path / f"a{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(CornRacerError, match="cut off"):
        read_track(path)


def test_too_many_pixels_are_refused_from_the_header_alone(tmp_path):
    path = tmp_path / "a.pgm"
    path.write_bytes(b"P5 9000 9000 255\n")
    with pytest.raises(CornRacerError, match=f"limit is {images.MAX_PIXELS:,}"):
        read_track(path)


@pytest.mark.parametrize(
    ("suffix", "dtype", "ground", "road"),
    [
        (".tif", np.float32, 0.1, 0.9),
        (".tif", np.float32, 1200.0, -3.5),
        (".tif", np.int32, 0, 255),
        (".tif", np.int32, -70_000, 1 << 24),
        (".png", np.uint16, 100, 1000),
        (".png", np.uint8, 0, 1),
    ],
)
def test_greys_are_read_whatever_part_of_their_range_they_use(
    tmp_path, suffix, dtype, ground, road
):
    greys = np.where(np.asarray(painted())[..., 0] == GREY[0], road, ground).astype(dtype)
    if dtype == np.float32:
        greys[0, :3] = np.nan, np.inf, 1e30
    Image.fromarray(greys).save(tmp_path / f"a{suffix}")
    assert_follows(tmp_path / f"a{suffix}", BEAN)


@pytest.mark.parametrize(("tile", "seam"), [(12, 1), (25, 1), (32, 2)])
def test_seams_between_tiles_are_road(tmp_path, tile, seam):
    pixels = np.array(painted())
    on_seam = (np.indices(SIZE[::-1]) % tile < seam).any(axis=0) & (pixels[..., 0] == GREY[0])
    pixels[on_seam, :3] = 130
    assert_follows(saved(Image.fromarray(pixels), tmp_path / "a.png"), BEAN)


def test_a_hairline_between_two_straights_is_a_wall_and_no_seam(tmp_path):
    corners = [(60, 60), (420, 60), (420, 164), (160, 164), (160, 196), (420, 196), (420, 300)]
    line = shapely.LinearRing([*corners, (60, 300)])
    track, _, pixels = in_pixels(saved(painted(line), tmp_path / "a.png"))
    assert track.length_m * pixels == pytest.approx(line.length, rel=0.06)
