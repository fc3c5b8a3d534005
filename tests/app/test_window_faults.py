"""Folders that cannot be written, a second window, and files that are absurd."""

import json
import os
import sys
import threading
from contextlib import closing
from dataclasses import replace

import pygame
import pytest
from harness import Window, blob

from cornracer import api
from cornracer.app.core.host import value_of
from cornracer.app.features.editor.rescue import RescueDialog
from cornracer.app.features.editor.screen import EditorScreen
from cornracer.app.features.race_day.liveries import Livery
from cornracer.evolve.run import Run
from cornracer.model.car import ROAD
from cornracer.store.home import Home
from cornracer.store.laps import BestLap
from cornracer.track.stored import read_stored_track

LOOP = blob((1024, 640))


@pytest.fixture
def blocked(home):
    """Nothing can be written until `blocked.unlink()`."""
    home.folder.write_text("a file where the folder should be")
    return home.folder


@pytest.fixture
def second(home):
    with closing(Window(home, EditorScreen)) as window:
        yield window


def draw(window, stroke=LOOP):
    if not isinstance(window.screen, EditorScreen):
        window.press("d")
    window.drag(stroke)
    return window.screen.document.track.fingerprint


def kept(home):
    paths = [*home.tracks.folder.glob("*.json"), *home.folder.glob("profile/drawing.json")]
    return sorted(read_stored_track(path).fingerprint for path in paths)


def test_a_drawing_can_be_driven_when_nothing_can_be_written(blocked, window):
    draw(window)
    window.press("1")
    assert str(blocked) in window.messages[-1]
    window.settle()
    assert window.screen.track.closed


def test_a_drawing_that_cannot_be_written_is_still_there_at_the_next_visit(blocked, window):
    drawn = draw(window)
    window.press("escape")
    window.press("d")
    assert window.screen.document.track.fingerprint == drawn


def test_closing_on_unwritten_drawings_offers_another_folder(blocked, window, tmp_path):
    drawn = {draw(window)}
    window.press("escape")
    drawn.add(draw(window, LOOP[:30]))
    window.send(pygame.QUIT)
    window.screen.folder = str(blocked)
    window.press("return")
    assert isinstance(window.screen, RescueDialog)
    window.screen.folder = f'"{tmp_path / "stick"}"'
    window.press("return")
    assert not window.app.screens
    assert {read_stored_track(path).fingerprint for path in tmp_path.glob("stick/*")} == drawn


def test_a_rescued_drawing_comes_back_when_it_is_dropped_on_the_window(window, home, tmp_path):
    drawn = draw(window)
    path, _ = replace(home.tracks, folder=tmp_path).add(window.screen.document.track, "rescued")
    window.send(pygame.DROPFILE, file=str(path))
    window.settle()
    window.press("return")
    back = home.tracks.load("rescued")
    assert back.fingerprint == drawn


def test_closing_twice_gives_the_drawing_up(blocked, window):
    draw(window)
    window.send(pygame.QUIT)
    assert window.app.screens
    window.send(pygame.QUIT)
    assert not window.app.screens


def test_closing_saves_the_drawing_if_there_is_room_again(blocked, window, home):
    drawn = draw(window)
    blocked.unlink()
    window.send(pygame.QUIT)
    assert (window.app.screens, kept(home)) == ([], [drawn])


def test_a_checkpoint_that_fails_as_the_window_closes_is_reported(window):
    window.press("3")
    window.settle()
    checkpoint = window.screen.run.files.checkpoint
    window.until(lambda: window.screen.population)
    checkpoint.unlink()
    checkpoint.mkdir()
    window.send(pygame.QUIT)
    assert checkpoint.name in str(window.app.failure)


def test_two_windows_keep_each_others_unsaved_drawings(window, second, home):
    assert kept(home) == []
    drawn = [draw(window), draw(second, LOOP[:30])]
    assert kept(home) == sorted(drawn)


def test_saving_does_not_replace_what_another_window_put_under_that_name(window, home):
    draw(window)
    window.press("ctrl+s")
    window.press("return")
    other = home.tracks.load("oval")
    home.tracks.update(home.tracks.find("drawing"), other, "drawing")
    for key in ("r", "ctrl+s", "return"):
        window.press(key)
    assert kept(home) == sorted([other.fingerprint, window.screen.document.track.fingerprint])


def test_a_slower_lap_from_another_window_does_not_replace_the_best(home):
    oval, ghost = home.tracks.load("oval"), [(0, 0, 0, 0), (1, 1, 1, 1)]
    for lap_s in (30, 40):
        Home(home.folder).best_laps.save(oval, ROAD, False, BestLap(1, lap_s, ghost))
    assert home.best_laps.load(oval, ROAD)[False].lap_s == 30


def test_a_resume_that_was_cancelled_does_not_hold_the_run(window, home):
    api.evolve("oval", generations=1, population=10, workers=1)
    opened = threading.Event()

    def resume():
        run = Run.resume(home=home, workers=1)
        opened.set()
        return run

    window.app.open("evolve", open_run=resume)
    assert opened.wait(120)
    window.press("escape")
    window.settle()
    with Run.resume(home=home, workers=1) as run:
        assert len(run.history) == 1


def add_altered(collection, name, **changes):
    path, _ = collection.add(collection.load(name), "odd")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    return path


def drive_a_square_outline(window, home, side):
    add_altered(home.tracks, "oval", outline=[[[0, 0], [side, 0], [side, side], [0, side]]])
    window.screen.resume()
    window.press("1")
    window.settle()


def test_a_tiny_outline_does_not_hold_up_the_home_screen(window, home):
    drive_a_square_outline(window, home, 1e-6)
    assert "off the road" in window.messages[0]


def test_a_huge_outline_is_shown_as_damaged_and_cannot_be_driven(window, home):
    drive_a_square_outline(window, home, 2e8)
    assert type(window.screen).__name__ == "HomeScreen"
    assert "limit" in window.screen.chosen.problem


def test_an_absurd_lap_time_reads_as_none(window, home):
    add_altered(home.autopilots, "rookie", lap_s=1e308)
    window.press("g")
    assert window.screen.rows()[0].facts[1] == "–"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_whose_name_is_not_text_can_be_imported_and_chosen(window, home, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9\n.csv")
    path.write_text("x,y\n0,0\n100,0\n200,40\n300,0\n")
    window.send(pygame.DROPFILE, file=str(path))
    window.settle()
    window.press("return")
    home.tracks.find("caf").rename(home.tracks.folder / os.fsdecode(b"\xe9.json"))
    window.screen.resume()
    assert window.screen.track().name == "caf"


def test_a_folder_that_cannot_be_listed_is_shown_and_cannot_be_deleted(home):
    home.folder.mkdir()
    for collection in (home.tracks, home.autopilots):
        collection.folder.write_text("a file where the folder should be")
    with closing(Window(home)) as window:
        window.press("left")
        assert "The tracks folder" in [
            value_of(getattr(w, "text", "")) for w in window.screen.widgets
        ]
        assert not value_of(window.find("Delete").enabled)
        window.press("g")
        row = window.screen.rows()[0]
        assert (row.name, row.damaged) == ("The evolved folder", True)
        assert not value_of(window.find("Delete").enabled)
        assert str(home.folder) not in row.detail


def test_a_random_track_that_was_cancelled_is_not_kept(window, home):
    window.press("r")
    window.screen.choose(window.screen.options[0])
    window.press("escape")
    window.settle()
    assert kept(home) == []


def test_a_name_that_is_cut_short_shows_whole_when_pointed_at(window, home):
    for name in ("W" * 80, "short"):
        home.tracks.add(home.tracks.load("oval"), name)
        window.screen.resume()
        window.frames()
        title = next(w for w in window.screen.widgets if value_of(getattr(w, "text", "")) == name)
        assert value_of(title.tip) == ("" if name == "short" else name)


def test_a_winner_with_a_long_name_is_still_said_to_win():
    assert Livery("W" * 80, (0, 0, 0)).does("win") == "W" * 23 + "… wins"


def test_a_run_of_one_generation_is_listed_in_the_singular(window):
    api.evolve("oval", generations=1, population=10, workers=1)
    window.press("g")
    window.click("Runs")
    window.settle()
    assert window.screen.rows()[0].detail.startswith("1 generation ·")
