from dataclasses import replace

import pytest
from harness import Window

from cornracer.app.features.search.grid_race import GridRaceScreen
from cornracer.app.features.search.route import RouteScreen
from cornracer.app.features.search.route_dialogs import NewTrack
from cornracer.app.ui.widgets import Tile
from cornracer.challenges.grid_race.game import Result
from cornracer.challenges.route.finder import find_route, load_map
from cornracer.challenges.route.methods import METHODS
from cornracer.challenges.route.penalties import Penalties
from cornracer.challenges.route.planner import RouteQuery


@pytest.fixture
def route(home):
    query = RouteQuery.on_map(load_map("corn-maze"), cell_m=5)
    window = Window(home, lambda app: RouteScreen(app, query))
    window.settle()
    yield window
    window.close()


@pytest.fixture
def race(home):
    window = Window(home, GridRaceScreen)
    window.settle()
    yield window
    window.close()


def pixel(window, place):
    return tuple(map(round, window.screen.camera.to_pixel(place)))


def test_two_clicks_set_the_ends_and_the_table_fills(route):
    route.click(pixel(route, (-160, 160)))
    route.click(pixel(route, (0, -160)))
    route.click("Avoid walls")
    route.settle()
    query, routes = route.screen.query, route.screen.session.routes
    assert [*query.start, *query.goal] == pytest.approx([-160, 160, 0, -160], abs=1)
    for method in METHODS:
        ends = query.area, query.start, query.goal
        assert routes[method][:3] == find_route(*ends, method, cell_m=5, penalties=Penalties())[:3]


def test_step_pops_one_node_of_the_chosen_search(route):
    route.press("2")
    route.press("s")
    route.settle()
    search = route.screen.session.shown["bfs"]
    before = search.popped
    route.press("s")
    route.frames(5)
    assert search.popped == before + 1
    assert list(route.screen.panes) == ["bfs"]


def test_a_step_after_the_end_starts_again_and_keeps_the_table(route):
    session = route.screen.session
    route.press("e")
    route.until(lambda: session.finished)
    table = dict(session.routes)
    route.press("s")
    route.settle()
    assert session.shown["astar"].popped == 1
    assert all(session.routes[method] is table[method] for method in METHODS)


def test_six_searches_run_side_by_side_to_the_tables_figures(route):
    route.click("Six side by side")
    route.press("e")
    route.until(lambda: not route.screen.running)
    session = route.screen.session
    assert len({tuple(pane) for pane in route.screen.panes.values()}) == 6
    assert all(session.shown[m].popped == session.routes[m].popped for m in METHODS)


def test_the_rival_changes_the_route_until_it_is_taken_off(route):
    screen = route.screen
    clear = screen.session.routes["astar"].cost
    route.drag([screen.markers.dock.center, pixel(route, (56, -124))])
    route.settle()
    assert screen.session.shown["astar"].cost > clear
    route.click(screen.markers.dock.center)
    route.settle()
    assert screen.session.shown["astar"].cost == clear


def test_one_click_saves_the_route_as_a_sprint(route, home):
    route.click("Make a track")
    route.settle()
    assert isinstance(route.screen, NewTrack)
    assert not home.tracks.load("corn-maze route").closed


def test_frames_go_on_during_a_very_long_search_and_leaving_stops_it(route):
    screen = route.screen
    screen.change(replace(screen.query, cell_m=0.4))
    screen.set_method("ids")
    route.until(lambda: screen.session.scoring and screen.session.scoring.popped > 200_000)
    route.press("e")
    route.until(lambda: not screen.session.planning)
    search = screen.session.shown["ids"]
    before = search.popped
    route.frames(3)
    assert search.popped > before
    route.press("escape")
    route.settle()
    assert not search.finished


def test_clicking_the_safest_moves_wins(race):
    race.click("Perfect")
    race.press("h")
    race.settle()
    promised = race.screen.summary.moves_left
    while choices := [choice for choice in race.screen.summary.choices if choice.moves]:
        race.click(pixel(race, min(choices, key=lambda choice: choice.moves).aim))
        race.settle()
    assert (race.screen.summary.result, len(race.screen.summary.turns)) == (Result.WON, promised)


def test_a_crash_can_be_undone_and_the_strategy_takes_over(race):
    race.click("Wall")
    race.settle()
    while race.screen.summary.choices:
        race.click(pixel(race, max(choice.aim for choice in race.screen.summary.choices)))
        race.settle()
    race.frames(3, dt=0.1)
    assert race.screen.summary.result is Result.CRASHED
    while not race.screen.summary.moves_left:
        race.press("ctrl+z")
        race.settle()
    race.press("space")
    race.until(lambda: race.screen.summary.result, dt=0.1)
    assert race.screen.summary.result is Result.WON


@pytest.mark.parametrize(("name", "key"), [("route", "m"), ("race", "p")])
def test_a_track_can_be_chosen_from_the_menu(request, name, key):
    window = request.getfixturevalue(name)
    window.press(key)
    for tile in (1, 0):  # "A track", then the first preset
        window.click([w for w in window.screen.widgets if isinstance(w, Tile)][tile].rect.center)
    window.settle()
    shown = window.screen.query.area if name == "route" else window.screen.problem
    assert shown.name == "oval"


@pytest.mark.parametrize("name", ["route", "race"])
def test_random_input_leaves_the_screen_standing(request, name):
    window = request.getfixturevalue(name)
    screen = window.screen
    window.storm(seed=1, actions=100)
    assert screen in window.app.screens
