import pygame
import pytest

from cornracer.app.core.host import value_of
from cornracer.app.ui.inputs import TextField
from cornracer.app.ui.widgets import Label, Tile
from cornracer.base.errors import CornRacerError
from cornracer.model.car import CARS, F1TENTH, FILE_KEYS, ROAD
from cornracer.model.car_file import is_car_file, read_car
from cornracer.model.car_text import parse_car, typed_values, with_values
from cornracer.store.cars import text_of
from cornracer.store.laps import BestLap

OURS = "# Weighed in May\nbase: road\nMu: 0.9   # on wet grass\nm: 1000\n"


@pytest.fixture
def ours(home):
    home.cars.folder.mkdir(parents=True)
    path = home.cars.folder / "ours.yaml"
    path.write_bytes(OURS.encode())
    return path


def name_of(window):
    return type(window.screen).__name__


def words_on(window):
    return " ".join(value_of(w.text) for w in window.screen.widgets if isinstance(w, Label))


def click_tile(window, index):
    window.click([w for w in window.screen.widgets if isinstance(w, Tile)][index].rect.center)
    window.settle()


def pick(window, title):
    click_tile(window, [option.title for option in window.screen.options].index(title))


def choose_on_home(window, title):
    window.click("Choose the car")
    pick(window, title)


def fill(window, index, text):
    window.click([w for w in window.screen.widgets if isinstance(w, TextField)][index].rect.center)
    window.press("ctrl+a")
    window.type(text)


def edit_ours(window):
    window.click("Cars")
    click_tile(window, len(CARS))
    window.click("Edit")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("MU: 1  # wet\r\n# end", "MU: 0.5  # wet\r\n# end\r\nm: 4\r\n"),
        ("---\n  mu:\t'1'\n...\n", "---\n  mu:\t0.5\n  m: 4\n...\n"),
        ("{mu: 1}", "{m: 4, mu: 0.5}"),
        ("m:\nmu: 1\nmu: 1\n", "m: 4\nmu: 0.5\nmu: 0.5\n"),
    ],
)
def test_changing_values_leaves_the_rest_of_the_text(before, after):
    assert with_values(before, {"mu": "0.5", "m": "4"}) == after


@pytest.mark.parametrize("title", ["a: b # c", '"x"', "no", "- 1", "🌽 玉米", "{m: 9}", "1.0"])
def test_a_title_stays_text(title):
    assert parse_car("x", with_values(OURS, {"title": title})).title == title


@pytest.mark.parametrize("car", CARS.values(), ids=str)
def test_the_values_in_the_fields_give_the_same_car(car):
    assert list(typed_values(car)) == FILE_KEYS
    assert parse_car(car.name, with_values("base: road", typed_values(car))) == car


def test_a_change_to_the_file_meanwhile_is_merged_or_else_left_alone(home, ours):
    ours.write_bytes(OURS.replace("1000", "900").encode())
    assert home.cars.edit(ours, OURS, {"mu": "0.7"}) == ours
    merged = OURS.replace("1000", "900").replace("0.9", "0.7")
    assert text_of(ours) == merged
    other = home.cars.edit(ours, OURS, {"m": "800"})
    assert text_of(ours) == merged
    assert text_of(other) == OURS.replace("1000", "800")


def test_a_copy_is_made_edited_and_driven_with_the_mouse(window, home):
    window.click("Cars")
    window.click("Copy")
    window.type("Wet one")
    window.click("Copy")
    fill(window, 0, "0.6")
    window.click("Save")
    window.click("Use this car")
    window.click("Drive")
    window.settle()
    expected = ROAD.changed(name="wet-one", title="Wet one", friction=0.6)
    assert window.screen.world.car == home.cars.load("wet-one") == expected


def test_an_impossible_value_is_named_and_saves_nothing(window, home, ours):
    edit_ours(window)
    fill(window, 8, "80")
    assert "latency is in seconds" in words_on(window)
    window.click("Save")
    assert name_of(window) == "CarEditorScreen"
    assert text_of(ours) == OURS
    with pytest.raises(CornRacerError, match="latency"):
        home.cars.edit(ours, OURS, {"latency": "80"})


def test_leaving_the_editor_asks_first(window, ours):
    edit_ours(window)
    fill(window, 0, "0.7")
    window.click("Back")
    assert text_of(ours) == OURS
    window.click("Save and leave")
    assert text_of(ours) == OURS.replace("0.9", "0.7")


def test_a_renamed_car_stays_chosen_and_a_deleted_one_comes_back(window, home, ours):
    choose_on_home(window, "Ours car")
    window.click("Cars")
    window.click("Rename")
    window.type("Tractor")
    window.click("Rename")
    window.click("Delete")
    assert home.cars.paths() == []
    window.click("Undo delete")
    assert [text_of(path) for path in home.cars.paths()] == [OURS + "title: Tractor\n"]
    window.click("Back")
    assert window.find("Choose the car").text == "Tractor"


def test_a_damaged_car_shows_its_message_and_is_not_swapped_for_another(window, ours):
    choose_on_home(window, "Ours car")
    ours.write_text("muu: 1")
    window.press("1")
    window.settle()
    assert name_of(window) == "HomeScreen"
    assert "Did you mean mu?" in window.messages[-1]
    window.click("Cars")
    assert "Did you mean mu?" in words_on(window)
    ours.write_text(OURS)
    window.frames(12, dt=0.1)
    assert window.screen.selected.item.friction == 0.9


def test_a_dropped_car_file_is_offered_and_a_ros_map_is_not(window, home, tmp_path):
    car, ros_map = tmp_path / "club.yml", tmp_path / "map.yaml"
    car.write_bytes(OURS.encode("utf-16"))
    ros_map.write_text("image: map.pgm\nresolution: 0.05\norigin: [0, 0, 0]\nwidth: 9\n")
    assert not is_car_file(ros_map)
    window.send(pygame.DROPFILE, file=str(car))
    assert home.cars.paths() == []
    window.click("Add to my cars")
    assert [text_of(path) for path in home.cars.paths()] == [OURS]


@pytest.mark.parametrize("keys", ["1", "2", "3", "12", "13", "21", "23", "s\r"])
def test_the_chosen_car_is_the_one_on_the_track(window, ours, keys):
    choose_on_home(window, "Ours car")
    for key in keys:
        window.press("return" if key == "\r" else key)
        window.settle()
    shown = window.screen.quick if keys == "21" else window.screen.world
    assert shown.car == read_car(ours)


def test_the_editor_keeps_the_car_for_the_edited_track(window, ours):
    choose_on_home(window, "Ours car")
    for key in "er1":
        window.press(key)
        window.settle()
    assert window.screen.world.car == read_car(ours)


def test_a_random_track_follows_edits_of_its_car_and_refuses_a_wide_one(window, ours):
    ours.write_text("base: f1tenth\n")
    window.press("r")
    pick(window, "For the ours car")
    choose_on_home(window, "Road car")
    assert "too wide" in window.messages[-1]
    window.press("escape")
    ours.write_text("mu: 0.5\n")
    window.press("2")
    window.settle()
    assert window.screen.playback.autopilot.name == "ace-f1tenth"
    assert window.screen.world.car.friction == 0.5


def test_a_race_takes_the_chosen_car_and_drops_who_cannot_drive_another(window, ours):
    choose_on_home(window, "Ours car")
    window.app.open("race")
    window.settle()
    assert window.screen.car == read_car(ours)
    assert len(window.screen.entrants) == 3
    window.click("Choose the car")
    pick(window, "F1TENTH car")
    assert [entrant.autopilot for entrant in window.screen.entrants] == [None, None]
    window.click("Start the race")
    window.settle()
    assert window.screen.world.car == F1TENTH


def test_an_experiment_takes_the_chosen_car(window, ours):
    choose_on_home(window, "Ours car")
    window.app.open("experiment")
    window.settle()
    assert {arm.settings.car for arm in window.screen.form.plan().arms} == {read_car(ours)}
    assert "ours" in words_on(window) + str([getattr(w, "text", "") for w in window.screen.widgets])


def test_best_laps_belong_to_the_figures_of_a_car(home, ours):
    track, car = home.tracks.load("oval"), read_car(ours)
    lap = BestLap(2, 30.0, [(0, 0, 0, 0), (30, 0, 0, 0)])
    for driven in (car, ROAD):
        home.best_laps.save(track, driven, False, lap)
    assert (home.folder / "profile/laps" / f"{track.fingerprint}-road-standing.json").exists()
    assert home.best_laps.load(track, car.changed(name="new", title="new")) == {False: lap}
    assert home.best_laps.load(track, car.changed(friction=2.0)) == {}
    assert home.best_laps.load(track, ROAD.changed(friction=2.0)) == {}


def test_a_storm_of_random_input_damages_no_car(window, home, ours):
    edit_ours(window)
    window.storm(seed=1, actions=60)
    window.app.open("cars")
    window.storm(seed=2, actions=60)
    assert [entry.problem for entry in home.cars.entries() if entry.problem] == []
