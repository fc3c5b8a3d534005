import numpy as np
import pytest
import shapely
import shapely.ops
from readers.scenes import BEAN, WAVE, eight, svg, written

from cornracer.base.errors import CornRacerError
from cornracer.track.readers import read_file, read_track
from cornracer.track.readers.reading import UnclearRoad, transformed

CIRCLE = "M 100 200 a 100 100 0 0 0 200 0 a 100 100 0 0 0 -200 0"
PEN = 'fill="none" stroke="#000" stroke-width="20"'
SVG = {
    "circle": f'<circle cx="200" cy="200" r="100" {PEN}/>',
    "on a backdrop": f'<rect width="500" height="400" fill="green"/><path d="{CIRCLE}" {PEN}/>',
    "in a frame": f'<rect width="500" height="400" {PEN}/><path d="{CIRCLE}" {PEN}/>',
    "in pieces": f'<path d="M100 200A100 100 0 0 0 300 200M100 200A100 100 0 0 1 300 200" {PEN}/>',
    "transformed": f'<g transform="rotate(30) scale(3)"><path d="{CIRCLE}" {PEN}/></g>',
    "with a mask": f'<mask><circle r="900"/></mask><path d="{CIRCLE}" {PEN}/>',
    "a used and an unused symbol": f'<symbol id="a"><path d="{CIRCLE}" {PEN}/></symbol>'
    '<symbol><circle r="900"/></symbol><use href="#a"/>',
    "with a clear shape": f'<circle r="900" opacity="0"/><path d="{CIRCLE}" {PEN}/>',
    "drawn twice": f'<path d="{CIRCLE}" {PEN}/><path d="{CIRCLE}" fill="none" stroke="#fff"/>',
    "two edges": '<g fill="none" stroke="red"><circle r="110"/><circle r="90"/></g>',
    "a filled ring": '<path d="M110 0A110 110 0 1 0 110 1zM90 0A90 90 0 1 1 90-1z"/>',
}


@pytest.mark.parametrize("style", SVG)
def test_an_svg_ring_keeps_its_proportions_at_the_car_s_width(tmp_path, style):
    track = read_track(written(tmp_path / "a.svg", svg(SVG[style])))
    assert track.closed and track.width_m == pytest.approx(16)
    assert track.length_m == pytest.approx(16 * 2 * np.pi * 100 / 20, rel=0.03)


def test_an_svg_is_not_mirrored(tmp_path):
    track = read_track(written(tmp_path / "a.svg", svg(f'<path d="M0 0H300V200" {PEN}/>')))
    assert not track.closed
    assert track.centre[-1] - track.centre[0] == pytest.approx((240, -160), abs=1)


def test_two_like_outlines_need_a_point(tmp_path):
    path = written(
        tmp_path / "a.svg", svg(f'<g {PEN}><circle r="100"/><circle cx="300" r="90"/></g>')
    )
    with pytest.raises(UnclearRoad):
        read_track(path)
    assert read_track(path, road_at=(390, 0)).length_m == pytest.approx(16 * 9 * np.pi, rel=0.02)


def test_xml_loads_nothing_from_outside_the_file(tmp_path):
    other = written(tmp_path / "other.svg", svg(f'<path id="p" d="{CIRCLE}" {PEN}/>'))
    links = f'<use href="{other.name}#p"/><image href="{other.as_uri()}"/>'
    with pytest.raises(CornRacerError, match="no path or shape"):
        read_track(written(tmp_path / "a.svg", svg(links)))
    for name in ("b.svg", "b.gpx"):
        entity = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]>' + svg("&e;")
        with pytest.raises(CornRacerError, match="entities"):
            read_track(written(tmp_path / name, entity))


COPIES = "".join(f'<g id="g{i + 1}">' + f'<use href="#g{i}"/>' * 10 + "</g>" for i in range(9))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (svg(SVG["circle"])[:-9], "cut off"),
        (svg('<circle id="g0" r="9"/>' + COPIES), "too detailed"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_svg_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(CornRacerError, match=f"a.svg: .*{cause}"):
        read_track(written(tmp_path / "a.svg", text))


def data_of(shape):
    """Return the path data of a line, or of a polygon's edges."""
    lines = shapely.get_rings(shapely.get_parts(shape)) if shape.area else shapely.get_parts(shape)
    return "".join("M" + " ".join(f"{x:.2f},{y:.2f}" for x, y in line.coords) for line in lines)


def path_of(shape, style=""):
    return f'<path d="{data_of(shape)}" {style}/>'


def assert_follows(tmp_path, body, line, width=20, page='width="500" height="400"', **options):
    """Check the track's centre line and width, in the drawing's own units."""
    text = f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{body}</svg>'
    reading = read_file(written(tmp_path / "a.svg", text), **options)
    back, track = np.linalg.inv(reading.original.to_metres), reading.track
    centre = shapely.LineString(transformed(track.centre, back))
    assert track.closed == line.is_closed
    assert centre.hausdorff_distance(line) < 0.6 * width
    assert track.length_m * back[0, 0] == pytest.approx(line.length, rel=0.04)
    assert track.width_m * back[0, 0] == pytest.approx(width, rel=0.05)


ROAD = path_of(BEAN, PEN)
THIN = 'fill="none" stroke="red"'
TURN = np.linspace(0, 2 * np.pi, 400)
FLOWER = shapely.LineString(
    (140 + 40 * np.cos(12 * TURN))[:, None] * np.column_stack([np.cos(TURN), np.sin(TURN)]) + 200
)
SCENERY = {
    "undisplayed": path_of(FLOWER, f'{PEN} style="display: none !important"'),
    "undisplayed by a later sheet": path_of(FLOWER, f'{PEN} class="a"')
    + "<style>.a{display:none}</style>",
    "in a clear group": '<g opacity="0.00">' + path_of(FLOWER, f'{PEN} opacity="1"') + "</g>",
    "unpainted": path_of(FLOWER, 'fill="none"'),
    "a clear stroke": path_of(FLOWER, f'{PEN} stroke-opacity="0"'),
    "a clear fill": path_of(FLOWER, 'fill="transparent"'),
    "a stroke of no width": path_of(FLOWER, f'{THIN} stroke-width="0"'),
    "off the page": path_of(FLOWER, f'{PEN} transform="translate(-2000)"'),
    "a legend": f'<rect x="440" y="0" width="900" height="900" {THIN}/>',
    "a rounded legend": '<rect x="440" y="0" width="900" height="900" rx="20" fill="tan"/>',
    "a legend in the infield": f'<rect x="130" y="170" width="220" height="50" {THIN}/>',
    "a pond": '<ellipse cx="240" cy="190" rx="130" ry="50" fill="blue"/>',
    "empty elements": '<path/><path d=""/><polyline/>',
    "an icon": f'<symbol id="i" viewBox="0 0 400 400">{path_of(FLOWER, PEN)}</symbol>'
    '<use href="#i" x="5" y="5" width="10" height="10"/>',
}


@pytest.mark.parametrize("scenery", SCENERY)
def test_scenery_and_unseen_shapes_are_not_the_road(tmp_path, scenery):
    assert_follows(tmp_path, SCENERY[scenery] + ROAD, BEAN)


def test_a_long_thin_line_beside_a_wide_one_needs_a_point(tmp_path):
    body = ROAD + path_of(FLOWER, THIN)
    with pytest.raises(UnclearRoad, match="More than one line"):
        assert_follows(tmp_path, body, BEAN)
    assert_follows(tmp_path, body, BEAN, road_at=BEAN.coords[0])


PAGES = [
    'viewBox="0 0 500 400" width="100%" height="auto"',
    'viewBox="0,0,500,400" width="40em" height="32em"',
    'viewBox="0 0 500 400" style="width:90vw;height:auto"',
    'viewBox="0 0 500 400" width="210mm" height="297mm"',
    'viewBox="-300 -100 900 600" width="90" height="60"',
]


@pytest.mark.parametrize("page", PAGES)
def test_a_point_on_the_road_is_in_the_file_s_units_on_any_page(tmp_path, page):
    body = f'<g {PEN}><circle cx="110" cy="200" r="90"/><circle cx="370" cy="200" r="100"/></g>'
    for x, radius in ((110, 90), (370, 100)):
        circle = shapely.Point(x, 200).buffer(radius).exterior
        assert_follows(tmp_path, body, circle, page=page, road_at=(x, 200 + radius))


def test_a_point_far_from_every_line_is_refused(tmp_path):
    with pytest.raises(UnclearRoad, match="no road at that point"):
        assert_follows(tmp_path, ROAD, BEAN, road_at=(900, 900))


def test_a_skewed_arc_keeps_its_shape(tmp_path):
    circle = shapely.Point(200, 200).buffer(100).exterior
    skewed = shapely.affinity.affine_transform(circle, [1, 0.9, 0, 1, -150, 0])
    body = f'<path d="{CIRCLE}" {PEN} transform="matrix(1 0 .9 1 -150 0)"/>'
    assert_follows(tmp_path, body, skewed)


def test_a_nested_drawing_is_moved_to_its_place(tmp_path):
    moved = shapely.affinity.translate(BEAN, 40, 30)
    assert_follows(tmp_path, f'<svg x="40" y="30">{ROAD}</svg>', moved)


def test_a_page_that_stretches_its_drawing_stretches_the_track(tmp_path):
    page = 'viewBox="0 0 400 400" width="800" height="400" preserveAspectRatio="none"'
    text = svg(SVG["circle"]).replace('width="500" height="400"', page)
    across, up = np.ptp(read_track(written(tmp_path / "a.svg", text)).centre, axis=0)
    assert across / up == pytest.approx(2, rel=0.02)


def band(line, width=20):
    return line.buffer(width / 2, cap_style="flat")


def part_of(line, start, end):
    return shapely.ops.substring(shapely.LineString(line), start, end, normalized=True)


def with_curl(edge):
    """Return a ring that crosses itself, in a curl a tenth of a unit across, at its first point."""
    first, second = np.array(edge.coords[:2]) @ (1, 1j)
    curl = first + (second - first) / abs(second - first) * np.array([0, 0.1 + 0.1j, 0.1j, 0.1])
    return shapely.LineString([*zip(curl.real, curl.imag, strict=True), *edge.coords[1:]])


EIGHT = eight(190, 130)
RING = band(BEAN)
OBLONG = shapely.box(50, 50, 450, 350).exterior
EDGES = data_of(with_curl(RING.exterior)) + data_of(RING.interiors[0])


def under_a_bridge(gap):
    deck = band(part_of(EIGHT, 0.3, 0.7))
    return path_of(band(EIGHT) - band(part_of(EIGHT, 0.4, 0.6), 20 + 2 * gap) | deck)


BANDS = {
    "a sprint": (path_of(band(WAVE)), WAVE),
    "an outlined sprint": (path_of(band(WAVE), 'fill="grey" stroke="red"'), WAVE),
    "filled edges with a curl": (f'<path d="{EDGES}" fill-rule="evenodd"/>', BEAN),
    "stroked edges with a curl": (f'<path d="{EDGES}" {THIN}/>', BEAN),
    "a bridge": (under_a_bridge(6), EIGHT),
    "cut at the start line": (path_of(band(part_of(BEAN, 0.005, 0.995))), BEAN),
    "in sectors": (
        "".join(path_of(band(part_of(BEAN, n / 3, (n + 1) / 3))) for n in range(3)),
        BEAN,
    ),
    "cut out of a backdrop": (path_of(shapely.box(0, 0, 500, 400) - RING), BEAN),
    "on a lawn": ('<ellipse cx="250" cy="190" rx="240" ry="185"/>' + path_of(RING), BEAN),
    "edges turned into outlines": (path_of(RING - RING.buffer(-1.5)), BEAN),
    "two filled boxes on a backdrop": (
        '<rect width="500" height="400"/>'
        + "".join(path_of(shapely.Polygon(edge)) for edge in shapely.get_rings(band(OBLONG))),
        OBLONG,
    ),
    "an oblong round a pond": (
        path_of(band(OBLONG)) + '<circle cx="250" cy="200" r="70"/>',
        OBLONG,
    ),
    "a stroke with two gaps": (
        path_of(part_of(BEAN, 0.01, 0.69) | part_of(BEAN, 0.71, 0.99), PEN),
        BEAN,
    ),
}


@pytest.mark.parametrize("style", BANDS)
def test_the_track_runs_along_the_middle_of_a_band(tmp_path, style):
    assert_follows(tmp_path, *BANDS[style])


@pytest.mark.parametrize(
    "body",
    [under_a_bridge(35), path_of(band(part_of(BEAN, 0.04, 0.56) | part_of(BEAN, 0.64, 0.96)))],
    ids=["a bridge", "two pieces"],
)
def test_a_band_with_a_wide_gap_is_refused(tmp_path, body):
    with pytest.raises(CornRacerError, match="gap"):
        read_track(written(tmp_path / "a.svg", svg(body)))


def test_a_filled_silhouette_is_driven_round(tmp_path):
    assert_follows(tmp_path, path_of(BEAN), BEAN, width=BEAN.length / 200)
