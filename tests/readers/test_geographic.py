"""KML, KMZ, GeoJSON and GPX files that hold more than one clean line."""

import io
import json
import zipfile

import numpy as np
import pytest
import shapely
from readers.scenes import ellipse, gpx, lon_lat, written

from cornracer.base.errors import CornRacerError
from cornracer.track.readers import kml as kml_reader
from cornracer.track.readers import read_track


def ring(radius=300, count=120):
    return ellipse(radius, radius, count)[[*range(count), 0]]


def assert_is_ring(track, width=16):
    assert track.closed and shapely.LinearRing(track.centre).is_ccw
    assert track.length_m == pytest.approx(600 * np.pi, rel=0.003)
    assert track.width_m == pytest.approx(width, rel=0.03)


def path(points, tag="LineString", pattern="{},{},0\n"):
    tuples = "".join(pattern.format(*point) for point in lon_lat(np.array(points)))
    return f"<{tag}><coordinates>{tuples}</coordinates></{tag}>"


def polygon(outer, *holes):
    inner = "".join(f"<innerBoundaryIs>{path(h, 'LinearRing')}</innerBoundaryIs>" for h in holes)
    outer = f"<outerBoundaryIs>{path(outer, 'LinearRing')}</outerBoundaryIs>"
    return f"<Polygon>{outer}{inner}</Polygon>"


def recording(points):
    fixes = "".join(f"<gx:coord>{lon} {lat} 9</gx:coord>" for lon, lat in lon_lat(points))
    return f"<gx:Track><when>2024-05-01T09:00:00Z</when><gx:coord/>{fixes}</gx:Track>"


def kml(*shapes):
    body = "".join(f"<Placemark>{shape}</Placemark>" for shape in shapes)
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Folder>{body}</Folder></kml>'


def kmz(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


RING = ring()
START_LINE = np.array([(290, 0), (310, 0)])
LINES = {
    "a path and a pin": kml(path([(0, 0)], "Point"), path(RING)),
    "spaces after commas": kml(path(RING, pattern="{}, {} ")),
    "a polygon and its start line": kml(polygon(RING), path(START_LINE)),
    "an unclosed path and its start line": kml(path(RING[:-1]), path(START_LINE)),
    "inside the venue's boundary": kml(polygon(ring(900)), path(RING)),
    "a MultiGeometry": kml(f"<MultiGeometry>{path(RING[:61])}{path(RING[60:])}</MultiGeometry>"),
    "three recorded laps": kml(recording(np.tile(RING[:-1], (3, 1)))),
    "a MultiTrack": kml(
        f"<gx:MultiTrack>{recording(RING[:50])}{recording(RING[54:])}</gx:MultiTrack>"
    ),
}
EDGES = {
    "two paths": kml(path(ring(294)), path(ring(306, 170))),
    "drawn opposite ways": kml(path(ring(294)), path(np.roll(ring(306)[:0:-1], 40, axis=0))),
    "with a centre line": kml(path(RING), path(ring(294)), path(ring(306))),
    "a polygon with a hole": kml(polygon(ring(306), ring(294)[::-1])),
}


@pytest.mark.parametrize("style", [*LINES, *EDGES])
def test_kml_gives_the_same_road_however_it_was_drawn(tmp_path, style):
    track = read_track(written(tmp_path / "a.kml", (LINES | EDGES)[style]))
    assert_is_ring(track, 12 if style in EDGES else 16)


def test_a_sprint_s_two_edges_are_not_joined_into_a_loop(tmp_path):
    track = read_track(
        written(tmp_path / "a.kml", kml(path(ring(294)[:61]), path(ring(306)[60::-1])))
    )
    assert not track.closed and track.width_m == pytest.approx(12, rel=0.03)
    assert track.length_m == pytest.approx(300 * np.pi, rel=0.01)


def test_a_kmz_gives_its_top_level_document(tmp_path):
    files = {"files/other.kml": kml(path(ring(100))), "doc.kml": kml(path(RING))}
    (tmp_path / "a.KMZ").write_bytes(kmz(files))
    assert_is_ring(read_track(tmp_path / "a.KMZ"))


BAD_KML = {
    "cut off": (kml(path(RING))[:900].encode(), "cut off"),
    "pins alone": (kml(path([(0, 0)], "Point")).encode(), "no path, polygon or track"),
    "a link": (b"<kml><NetworkLink><href>b.kml</href></NetworkLink></kml>", "not followed"),
    "no spaces": (kml(path(RING, pattern="{},{},0,")).encode(), "Point 1 of a line"),
    "an outside entity": (b'<!DOCTYPE a [<!ENTITY e SYSTEM "b.kml">]><kml>&e;</kml>', "entities"),
    "an inside entity": (b'<!DOCTYPE a [<!ENTITY e "ha">]><kml>&e;</kml>', "entities"),
    "a cut archive": (kmz({"doc.kml": kml(path(RING))})[:900], "cut off"),
    "no document": (kmz({"a.png": "x"}), "holds no .kml"),
    "a zip bomb": (kmz({"doc.kml": " " * 2_000_000}), "unpacks to over the limit"),
    "an unbounded method": (kmz({"doc.kml": " "}, zipfile.ZIP_BZIP2), "deflate"),
}


@pytest.mark.parametrize("case", BAD_KML)
def test_bad_kml_is_refused_with_its_cause(tmp_path, monkeypatch, case):
    monkeypatch.setattr(kml_reader, "MAX_KML_BYTES", 100_000)
    data, cause = BAD_KML[case]
    (tmp_path / "a.kmz").write_bytes(data)
    with pytest.raises(CornRacerError, match=cause):
        read_track(tmp_path / "a.kmz")


def geojson(folder, *shapes):
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": shapely.transform(shape, lon_lat).__geo_interface__,
        }
        for name, shape in shapes
    ]
    text = json.dumps({"type": "FeatureCollection", "features": features})
    return written(folder / "a.geojson", text)


@pytest.mark.parametrize(("name", "aside"), [("Pit lane", 0.02), ("", 0.1), ("", -0.1)])
def test_a_pit_lane_is_left_out_by_its_name_or_because_it_turns_off(tmp_path, name, aside):
    lane = RING[:21] * (1 + aside * np.minimum(1, 3 * np.sin(np.linspace(0, np.pi, 21))))[:, None]
    lines = {name: lane, "Pit straight": RING[:21], "Back": RING[20:]}
    track = read_track(geojson(tmp_path, *((k, shapely.LineString(v)) for k, v in lines.items())))
    assert_is_ring(track)
    assert np.ptp(np.hypot(*(track.centre - track.centre.mean(axis=0)).T)) < 1


@pytest.mark.parametrize("line", [START_LINE, [(0, 0), (200, 0)]], ids=["start line", "footpath"])
def test_a_short_line_does_not_displace_a_circuit_s_polygon(tmp_path, line):
    shapes = ("", shapely.Polygon(RING)), ("", shapely.LineString(line))
    assert_is_ring(read_track(geojson(tmp_path, *shapes)))


def test_gpx_tags_may_have_a_prefix(tmp_path):
    text = gpx(lon_lat(RING)).replace("<trk", "<g:trk").replace("</trk", "</g:trk")
    assert_is_ring(read_track(written(tmp_path / "a.gpx", text.replace("xmlns", "xmlns:g"))))


@pytest.mark.parametrize("laps", [3, 6])
@pytest.mark.parametrize("drift", [(0, 15), (15, 15), (0, 25)], ids=str)
@pytest.mark.parametrize("suffix", ["gpx", "csv"])
def test_laps_that_drift_give_one_lap(tmp_path, suffix, laps, drift):
    lap = ellipse(600, 150, 240)
    session = np.tile(lap, (laps, 1)) + np.outer(np.arange(240 * laps) / 240, drift)
    in_metres = "easting,northing\n" + "".join(f"{x},{y}\n" for x, y in session)
    text = gpx(lon_lat(session)) if suffix == "gpx" else in_metres
    track = read_track(written(tmp_path / f"a.{suffix}", text))
    assert track.closed and len(track.road.interiors) == 1
    assert track.length_m == pytest.approx(shapely.LinearRing(lap).length, rel=0.015)


def test_a_hill_climb_s_switchbacks_are_no_drifting_laps(tmp_path):
    corners = [(300 * ((i + 1) // 2 % 2), 17 * (i // 2)) for i in range(16)]
    climb = shapely.LineString(corners).segmentize(8)
    track = read_track(written(tmp_path / "a.gpx", gpx(lon_lat(np.array(climb.coords)))))
    assert not track.closed and track.length_m == pytest.approx(climb.length, rel=0.02)
