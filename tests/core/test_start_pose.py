import json

import numpy as np
import pytest

from cornracer import api
from cornracer.cli import main

TURN = np.linspace(0, 2 * np.pi, 300, endpoint=False)


@pytest.fixture
def ring(tmp_path):
    np.savetxt(tmp_path / "ring.csv", 100 * np.c_[np.cos(TURN), np.sin(TURN)], delimiter=",")
    return str(tmp_path / "ring.csv")


@pytest.mark.parametrize(("heading", "direction"), [(0.4, 1), (3, -1), (-3, -1), (6.2, 1)])
def test_the_start_moves_to_the_middle_of_the_road_and_faces_along_it(ring, heading, direction):
    x, y, facing = api.load_track(ring, start=np.array([0, 105, heading])).start
    assert (x, y, np.cos(facing)) == pytest.approx((0, 100, direction), abs=2)
    assert np.cos(facing) == pytest.approx(direction, abs=0.01)


@pytest.mark.parametrize("heading", np.pi / 4 * np.array([1, 3, 5, 7]))
def test_at_a_crossing_the_heading_chooses_the_lane(heading):
    eight = api.track_from_line(np.c_[200 * np.sin(TURN), 100 * np.sin(2 * TURN)], "eight")
    track = api.load_track(eight, start=(1, 0, heading))
    assert np.cos(track.start[2] - heading) > 0.99


def test_a_sprint_begins_there_and_ends_where_it_heads():
    lane = api.track_from_line([(0, 0), (200, 0), (400, 0)], "lane", closed=False)
    assert api.load_track(lane, start=(100, 0, 0)).length_m == pytest.approx(300, abs=3)
    assert api.load_track(lane, start=(100, 0, 3)).length_m == pytest.approx(100, abs=3)
    with pytest.raises(api.CornRacerError, match="too near the finish"):
        api.load_track(lane, start=(395, 0, 0))


def test_an_imported_track_keeps_a_start_given_in_scaled_metres(ring, capsys):
    assert (
        main(["track", "import", ring, "--scale", "2", "--start", "0", "-200", "0", "--json"]) == 0
    )
    saved = api.load_track(json.loads(capsys.readouterr().out)["path"])
    assert saved.start == pytest.approx((0, -200, 0), abs=3)


def test_a_replay_drives_a_whole_lap_from_there(ring, tmp_path, capsys):
    words = f"--headless --json --start -100 0 1.57 --telemetry {tmp_path / 'lap.csv'}"
    assert main(["replay", "rookie", ring, *words.split()]) == 0
    assert json.loads(capsys.readouterr().out)["distance_m"] == pytest.approx(628, rel=0.02)
    rows = np.genfromtxt(tmp_path / "lap.csv", delimiter=",", names=True)
    assert rows["x"][0] == pytest.approx(-100, abs=1)
    assert rows["y"][40] > rows["y"][0] + 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("track info RING --start 50 0 0", "is off the road"),
        ("track info RING --start 100 0 0", "points across the road"),
        ("track info RING --start 100 0 90", "in radians"),
        ("track info RING --start nan 0 1", "in metres"),
        ("track info RING --start 100 0 1.5 --reverse", "both choose the direction"),
        ("race rookie --headless --track RING --track RING --start 100 0 1.5", "one track"),
        ("evolve --generated 1 --headless --test RING --start 100 0 1.5", "does not apply"),
    ],
)
def test_a_start_that_cannot_be_used_is_refused(ring, capsys, words, message):
    assert main([ring if word == "RING" else word for word in words.split()]) == 2
    assert message in capsys.readouterr().err
