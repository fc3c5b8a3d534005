import numpy as np
import pytest
from readers.scenes import svg, written

from cornracer.base.errors import CornRacerError
from cornracer.track.readers import read_track
from cornracer.track.readers.reading import UnclearRoad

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
