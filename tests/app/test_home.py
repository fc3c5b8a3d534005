import pkgutil
import subprocess
import sys
from pathlib import Path

import pygame
import pytest
from harness import Window

from cornracer.app.core.host import value_of
from cornracer.app.core.route import Card, Route
from cornracer.app.routes import ROUTES
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.widgets import Label
from cornracer.track.generator import generate_track

ROOT = Path(__file__).parents[2]
GRID_RACE = """{"start": [2, 2], "finish": [[7, 1], [7, 4]],
"walls": [[[0, 0], [9, 0]], [[9, 0], [9, 5]], [[9, 5], [0, 5]], [[0, 5], [0, 0]]]}"""


def test_the_home_screen_is_drawn_without_loading_the_compiler():
    script = (
        "import sys\n"
        "from cornracer.app.main import open_window\n"
        "from cornracer.app.features.home.screen import HomeScreen\n"
        "from cornracer.store.home import Home\n"
        "app = open_window(Home()); app.push(HomeScreen(app)); app.frame(0, [])\n"
        "print(sorted({'numba', 'scipy', 'deap'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


def test_home_says_where_the_files_are(window, home):
    labels = [value_of(w.text) for w in window.screen.widgets if isinstance(w, Label)]
    assert any(str(home.folder) in label for label in labels)


def test_the_chosen_track_is_remembered_after_a_restart(window, home):
    window.press("right")
    window.press("right")
    again = Window(home)
    assert again.screen.track().name == "hairpins"
    again.close()


@pytest.mark.parametrize(
    ("key", "screen"), [("1", "DriveScreen"), ("2", "ReplayScreen"), ("3", "EvolveScreen")]
)
def test_a_number_opens_its_mode_and_escape_comes_back(window, key, screen):
    window.press("right")
    window.press(key)
    window.settle()
    assert (type(window.screen).__name__, window.screen.track.name) == (screen, "clover")
    window.press("escape")
    window.press("escape")
    assert type(window.screen).__name__ == "HomeScreen"


def test_a_random_track_is_saved_and_chosen(window):
    window.press("r")
    titles = [option.title for option in window.screen.options]
    window.click(
        window.screen.widgets[titles.index("For the F1TENTH car") - len(titles)].rect.center
    )
    window.settle()
    assert window.screen.track().car.name == "f1tenth"
    assert not window.screen.chosen.shipped


def test_a_deleted_track_can_be_brought_back(window, home):
    path, _ = home.tracks.add(home.tracks.load("oval"), "mine")
    window.screen.resume()
    window.frames()
    window.click("Delete")
    assert not path.exists()
    window.click("Undo delete")
    assert home.tracks.load(path).name == "mine"


def test_a_damaged_track_hides_no_other_and_names_its_fault(window, home):
    home.tracks.folder.mkdir(parents=True)
    (home.tracks.folder / "bad.json").write_text("{")
    window.screen.resume()
    window.press("1")
    assert window.screen.chosen.path.name == "bad.json"
    assert "damaged" in window.screen.chosen.problem
    window.press("right")
    assert window.screen.track().name == "oval"


def test_damaged_profile_files_count_as_missing(home):
    (home.folder / "profile").mkdir(parents=True)
    for name in ("preferences.json", "drawing.json"):
        (home.folder / "profile" / name).write_text('{"format": 1, "track": 5')
    window = Window(home)
    window.press("d")
    assert window.screen.document.track is None
    window.close()


@pytest.mark.parametrize(
    ("name", "text", "screen"),
    [
        ("line.csv", "x,y\n0,0\n100,0\n200,40\n300,0\n", "ImportScreen"),
        ("empty.json", "", "ImportScreen"),
        ("world.BZW", "box\nposition 0 0 0\nsize 30 30 9\nend\n", "RouteScreen"),
        ("races.json", GRID_RACE, "GridRaceScreen"),
    ],
)
def test_a_dropped_file_opens_its_own_screen_once(window, tmp_path, name, text, screen):
    (tmp_path / name).write_text(text)
    for _ in range(2):
        window.send(pygame.DROPFILE, file=str(tmp_path / name))
        window.settle()
    assert [type(shown).__name__ for shown in window.app.screens] == ["HomeScreen", screen]


def test_a_path_can_be_typed_straight_into_the_file_picker(window, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "line.csv").write_text("x,y\n0,0\n100,0\n200,40\n300,0\n")
    window.press("i")
    window.press("return")
    window.type("~/line.csv")
    window.press("return")
    assert window.screen.draft.path == tmp_path / "line.csv"


@pytest.mark.parametrize(
    ("row", "screen"),
    list(enumerate(["RivalsDialog", "RaceScreen", "DuelScreen", "RouteScreen", "GridRaceScreen"])),
)
def test_each_challenge_opens(window, row, screen):
    window.click("Challenges")
    window.click(window.screen.widgets[row - 5].rect.center)
    window.settle()
    assert type(window.screen).__name__ == screen


def test_a_screenshot_is_a_picture_of_the_whole_window(window, home):
    window.press("f12")
    window.press("f12")
    pictures = list((home.folder / "pictures").glob("*.png"))
    assert [pygame.image.load(path).size for path in pictures] == [(1024, 640)] * 2


def test_shortcuts_work_on_a_russian_keyboard(window):
    window.send(pygame.KEYDOWN, key=ord("в"), scancode=pygame.KSCAN_D, mod=0, unicode="в")
    assert type(window.screen).__name__ == "EditorScreen"
    assert window.app.held == {pygame.K_d}


@pytest.mark.parametrize("car", ["road", "f1tenth"])
def test_a_race_is_set_up_on_the_chosen_track(window, home, car):
    home.tracks.add(generate_track(5, car), "mine")
    window.screen.resume()
    window.click("Challenges")
    window.click(window.screen.widgets[-4].rect.center)
    window.settle()
    assert [track.name for track in window.screen.tracks] == ["mine"]
    assert [one.autopilot.car for one in window.screen.entrants if one.autopilot] == [car]


def test_a_route_line_gives_a_screen_its_card_and_its_name(window):
    mine = Route("mine", "garage.screen:GarageScreen", Card("home", "Mine", "", "flag", "j"))
    window.app.routes = [*window.app.routes, mine]
    window.screen.resume()
    window.press("j")
    assert window.screen.window_title() == "Garage"


def test_every_route_leads_to_a_screen():
    assert len({route.name for route in ROUTES}) == len(ROUTES)
    for route in ROUTES:
        assert issubclass(pkgutil.resolve_name(f"cornracer.app.features.{route.screen}"), Screen)
