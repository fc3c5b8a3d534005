import numpy as np
import pygame
import pytest
import shapely
from harness import Window
from readers.scenes import GRASS, GREY, ellipse, painted, ring_map, saved, write_map, written

from cornracer.app.features.importing.screen import ImportScreen
from cornracer.app.ui.widgets import Tile
from cornracer.track.readers import read_track
from cornracer.track.readers.reading import transformed


@pytest.fixture
def window(home):
    window = Window(home)
    yield window
    window.close()


def drop(window, path):
    window.send(pygame.DROPFILE, file=str(path))
    window.settle()


def click_file_at(window, *point):
    shown = window.screen.shown
    pixel = transformed(np.array(point), shown.preview.to_pixels @ shown.original.to_metres)
    window.click((pixel + window.screen.view.topleft).astype(int).tolist())
    window.settle()


def test_start_direction_scale_and_name_are_saved_as_shown(window, home, tmp_path):
    path = write_map(tmp_path, ring_map(), (-5, -1.5, 0))
    drop(window, path)
    click_file_at(window, 1, 5)
    for key in "r==":
        window.press(key)
    window.settle()
    window.screen.name = "<b>Hall"
    window.click("Save track")
    track = home.tracks.load("<b>Hall")
    assert track.length_m == pytest.approx(1.25 * read_track(path).length_m)
    assert track.start == pytest.approx((1.25, 6.25, 0), abs=0.3)
    assert not isinstance(window.screen, ImportScreen)


def test_one_click_settles_which_of_two_loops_is_the_road(window, home, tmp_path):
    loops = [shapely.LinearRing(ellipse(80, 130) + np.array([x, 180])) for x in (120, 360)]
    drop(window, saved(painted(shapely.union_all(loops)), tmp_path / "two.png"))
    colours = {tuple(c) for c in pygame.surfarray.array3d(window.app.ui.surface)[::8, 350]}
    assert {GRASS, GREY} <= colours
    window.press("return")
    assert isinstance(window.screen, ImportScreen)
    click_file_at(window, 440, 180)
    back = np.linalg.inv(window.screen.shown.original.to_metres)
    window.press("return")
    assert transformed(home.tracks.load("two").centre, back).mean(axis=0) == pytest.approx(
        (360, 180), abs=2
    )


def test_a_car_that_does_not_fit_blocks_saving_until_the_scale_suits_it(window, home, tmp_path):
    drop(window, write_map(tmp_path, ring_map()))
    window.click("Choose the car")
    window.click(next(w for w in window.screen.widgets if isinstance(w, Tile)).rect.center)
    window.settle()
    window.press("return")
    assert "too narrow" in window.screen.shown.problem
    for _ in range(7):
        window.press("=")
    window.settle()
    window.press("return")
    track = home.tracks.load("map")
    assert (track.car.name, track.width_m) == ("road", pytest.approx(16, abs=0.3))


def test_a_bad_file_shows_its_cause_and_another_can_follow(window, tmp_path):
    drop(window, written(tmp_path / "a.csv", "x,y\n1,2\n3,oops\n4,5"))
    assert "Line 3 has 'oops'" in window.screen.shown.problem
    drop(window, saved(painted(), tmp_path / "a.png"))
    assert window.screen.shown.track.closed


def test_a_width_that_spoils_the_track_is_taken_back(window, tmp_path):
    drop(window, written(tmp_path / "a.csv", "".join(f"{x},{y}\n" for x, y in ellipse(3, 3))))
    for _ in range(6):
        window.click((window.find("The file gives none").rect.move(205, 0)).center)
        window.settle()
    assert window.messages and window.screen.shown.track.width_m == window.screen.choices.width < 6


def test_random_input_breaks_nothing(window, tmp_path):
    drop(window, saved(painted(), tmp_path / "a.png"))
    window.storm(seed=1, actions=60)
    assert any(isinstance(screen, ImportScreen) for screen in window.app.screens)


def test_a_dropped_deepracer_array_is_shown(window, tmp_path):
    np.save(tmp_path / "a.npy", np.hstack([ellipse(r, r) for r in (5, 4.5, 5.5)]))
    drop(window, tmp_path / "a.npy")
    assert window.screen.shown.track.length_m == pytest.approx(10 * np.pi, rel=0.01)
