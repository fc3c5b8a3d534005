import json
from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image

from cornracer import api
from cornracer.cli import main
from cornracer.export.raceline import _closed_lap


def ring(radius, width, car):
    points = radius * np.exp(1j * np.linspace(0, 2 * np.pi, 200, endpoint=False))
    return api.track_from_line(np.c_[points.real, points.imag], "ring", width=width, car=car)


@pytest.fixture
def written(tmp_path, capsys):
    def write(track, *words):
        path = tmp_path / "line.csv"
        assert main(["track", "raceline", *map(str, [track, *words, "-o", path]), "--json"]) == 0
        header = path.read_text().splitlines()[2]
        assert header == "# s_m; x_m; y_m; psi_rad; kappa_radpm; vx_mps; ax_mps2"
        return np.loadtxt(path, delimiter=";"), json.loads(capsys.readouterr().out)

    return write


@pytest.mark.parametrize("source", [(), ("--autopilot", "ace-f1tenth")])
@pytest.mark.parametrize("way", [(), ("--reverse",)])
def test_the_columns_agree_with_each_other_and_with_the_road(written, source, way):
    track = api.generate_track(3, "f1tenth")
    rows, report = written(api.save_track(track), *source, *way)
    s, x, y, psi, kappa, speed, acceleration = rows.T
    assert (rows[0, 1:] == rows[-1, 1:]).all()
    steps = np.diff(x + 1j * y)
    assert s[0] == 0
    assert np.diff(s) == pytest.approx(abs(steps), abs=1e-6)
    assert 0.195 < abs(steps).min() < abs(steps).max() <= 0.2
    assert 0 <= psi.min() < psi.max() <= 2 * np.pi
    heading = np.unwrap(psi)
    assert abs(np.angle(steps * np.exp(-0.5j * (heading[1:] + heading[:-1])))).max() < 0.03
    assert np.gradient(heading, s)[1:-1] == pytest.approx(kappa[1:-1], rel=0.15, abs=0.15)
    seconds = 2 * np.diff(s) / (speed[1:] + speed[:-1])
    assert np.diff(speed) / seconds == pytest.approx(acceleration[:-1], abs=1e-3)
    assert 1 < speed.min() < speed.max() <= track.car.top_speed
    assert np.hypot(acceleration, kappa * speed**2).max() < 1.2 * track.car.grip
    assert seconds.sum() == pytest.approx(report["lap_s"])

    line = shapely.LineString(rows[:, 1:3])
    assert track.road.contains(line.buffer(track.car.width / 2))
    assert track.road.boundary.distance(line) == pytest.approx(report["margin_m"] + 0.155, abs=1e-6)
    assert shapely.LinearRing(line).is_ccw == shapely.LinearRing(track.centre).is_ccw ^ bool(way)


def test_a_ring_is_driven_at_the_speed_that_its_grip_allows():
    line = api.raceline(ring(4, 1.5, "f1tenth"))
    _, x, y, psi, kappa, speed, _ = line.table.T
    radius = np.hypot(x, y)
    assert kappa == pytest.approx(1 / radius, rel=0.1)
    assert speed == pytest.approx(np.sqrt(1.0489 * 9.81 * radius), rel=0.05)
    assert np.exp(1j * psi) == pytest.approx(1j * (x + 1j * y) / radius, abs=0.02)


def test_an_autopilots_line_is_its_flying_lap():
    track = api.generate_track(3, "f1tenth")
    line, laps = api.raceline(track, "ace-f1tenth"), api.replay("ace-f1tenth", track, 3)
    assert line.lap_s == pytest.approx(laps.lap_s[1], rel=0.005)
    driven = shapely.LineString(np.c_[laps.telemetry["x"], laps.telemetry["y"]])
    assert driven.distance(shapely.points(line.points)).max() < 0.05


def test_a_lap_that_ends_beside_its_start_is_closed_without_a_step():
    times = np.arange(0, 30, 0.04)
    spiral = (5 + 0.05 * times) * np.exp(2j * np.pi * times / 10)  # 0.5 m wider each lap
    lap = _closed_lap(times, np.c_[spiral.real, spiral.imag, times], 10, 10)
    radius = np.hypot(lap[:, 0], lap[:, 1])
    assert abs(radius - np.roll(radius, 1)).max() < 0.02


@pytest.mark.parametrize("autopilot", [None, "ace"])
def test_a_sprint_runs_from_rest_to_its_finish(autopilot):
    track = api.track_from_line([(0, 0), (150, 0), (300, 40)], "lane", closed=False)
    table = api.raceline(track, autopilot).table
    assert table[0, 5] == 0
    assert table[[0, -1], 1:3] == pytest.approx(track.centre[[0, -1]], abs=track.width_m / 2)
    assert abs(table[:, 4]).max() < np.tan(0.6) / track.car.wheelbase


@pytest.mark.parametrize("margin", [0, 0.2, 0.4])
def test_the_margin_is_kept_and_not_wasted(margin):
    track = api.generate_track(3, "f1tenth")
    points = api.raceline(track, margin=margin).points
    gap = track.road.boundary.distance(shapely.LinearRing(points)) - track.car.width / 2
    assert margin <= gap < margin + 0.15


def test_the_line_is_in_the_frame_of_a_ros_map(tmp_path, written):
    row, column = np.mgrid[:240, :300]
    radius = np.hypot(row - 110, column - 170) * 0.05
    Image.fromarray(np.uint8(254 * (abs(radius - 4) < 0.9))).save(tmp_path / "hall.png")
    (tmp_path / "hall.yaml").write_text("image: hall.png\nresolution: 0.05\norigin: [20, -30, 0]\n")
    middle = 20 + 170.5 * 0.05, -30 + (240 - 110.5) * 0.05
    rows, _ = written(tmp_path / "hall.yaml", "--start", middle[0], middle[1] + 4, 0)
    assert abs(np.hypot(*(rows[:, 1:3] - middle).T) - 4).max() < 0.9 - 0.155
    assert rows[0, 1] == pytest.approx(middle[0], abs=0.3)
    assert rows[0, 2] > middle[1]
    assert (rows[:, 4] < 0).all()  # eastwards at the top is clockwise


def test_no_line_is_written_through_a_wall_or_from_a_crash():
    track = ring(60, 12, "road")
    blocked = replace(track, bales=np.c_[np.arange(-67.0, -52), np.zeros(15)])
    with pytest.raises(api.CornRacerError, match="no line that keeps off the walls"):
        api.raceline(blocked)
    with pytest.raises(api.CornRacerError, match="needs three clean laps"):
        api.raceline(blocked, "rookie")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--margin -1", "The margin must be"),
        ("--margin nan", "The margin must be"),
        ("--autopilot ace --car f1tenth", "drives the road car"),
    ],
)
def test_bad_options_are_refused(tmp_path, capsys, words, message):
    assert main(["track", "raceline", "oval", "-o", str(tmp_path / "a.csv"), *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "a.csv").exists()
