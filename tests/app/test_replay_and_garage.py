import pytest
from msgspec.structs import replace
from PIL import Image

from cornracer import api
from cornracer.app.core import library
from cornracer.model.car import ROAD


@pytest.fixture
def mine(home):
    rookie = home.autopilots.load("rookie")
    return home.autopilots.add(
        replace(rookie, track="clover", track_fingerprint=None, lap_s=60.0), "mine"
    )[0]


@pytest.fixture
def replay(window):
    api.evolve("oval", generations=6, seed=3, population=40)
    window.press("2")
    window.settle()
    return window.screen


def test_a_replay_shows_the_lap_that_the_command_line_drives(window, replay):
    recording = api.replay(replay.playback.autopilot, "oval")
    for _ in range(4):
        window.press("=")
    window.until(lambda: not replay.playing, dt=0.1)
    assert replay.playback.lap_at(replay.time_s) == (0, recording.lap_s[0])
    assert tuple(replay.chased_pose()[:2]) == pytest.approx(
        recording.telemetry[["x", "y"]][-1].item()
    )


def test_a_paused_replay_can_be_scrubbed(window, replay):
    window.press("space")
    rail = next(widget.rail for widget in window.screen.widgets if hasattr(widget, "rail"))
    window.drag([rail.midleft, rail.center])
    window.frames(5)
    assert replay.time_s == pytest.approx(replay.playback.duration_s / 2, rel=0.01)


def test_a_lap_can_be_saved_as_a_small_gif(window, replay, home):
    window.press("e")
    window.click(window.screen.widgets[-2].rect.center)
    window.settle()
    (path,) = (home.folder / "pictures").glob("*.gif")
    with Image.open(path) as film:
        assert film.n_frames > 100
    assert path.stat().st_size < 3e6


def test_replay_prefers_what_was_evolved_on_the_track(home, mine):
    def chosen(track):
        return library.best_autopilot(home, home.tracks.load(track), ROAD).name

    assert chosen("clover") == "mine"
    assert chosen("hairpins") in home.autopilots.shipped


def test_a_lap_time_from_before_a_track_was_changed_is_not_its_record(home):
    path, _ = home.tracks.add(home.tracks.load("oval"), "mine")
    run = api.evolve("mine", generations=3, seed=3, population=40)
    track, pilots = home.tracks.load(path), home.autopilots.entries()
    assert run.champion.name in [pilot.name for pilot in library.evolved_on(track, ROAD, pilots)]
    home.tracks.update(path, track.reversed(), "mine")
    track = home.tracks.load(path)
    assert library.evolved_on(track, ROAD, pilots) == []
    assert library.best_autopilot(home, track, ROAD).name == run.champion.name


def test_an_autopilot_can_be_renamed_deleted_and_brought_back(window, home, mine):
    window.press("g")
    window.click("Rename")
    window.type("Speedy <i>")
    window.press("return")
    assert not mine.exists()
    window.click("Delete")
    assert "Speedy <i>" not in [row.name for row in window.screen.rows()]
    window.click("Deleted")
    assert [row.name for row in window.screen.rows()] == ["Speedy <i>"]
    window.click("Restore")
    assert home.autopilots.load("Speedy <i>").lap_s == 60


def test_an_autopilot_can_be_tried_on_another_track(window, mine):
    window.press("g")
    window.click("Try on")
    window.click(window.screen.widgets[-2].rect.center)
    window.settle()
    assert (window.screen.playback.autopilot.name, window.screen.track.name) == ("mine", "hairpins")


def test_evolving_further_starts_from_its_genes_on_its_track(window, home, mine):
    window.press("g")
    window.click("Evolve")
    window.settle()
    screen = window.screen
    window.until(lambda: screen.population)
    assert screen.track.name == "clover"
    assert home.autopilots.load(mine).genes in screen.population.genomes.tolist()


def test_a_damaged_autopilot_is_listed_with_its_fault_beside_the_rest(window, mine):
    mine.with_name("bad.json").write_text("[]")
    window.press("g")
    rows = {row.name: row.detail for row in window.screen.rows()}
    assert "damaged" in rows["bad"]
    assert {"mine", "rookie"} <= set(rows)
