from contextlib import closing
from itertools import combinations
from pathlib import Path

import pytest
from harness import Window
from shapes import ring

from cornracer import api
from cornracer.app.features.race_day.duel import DuelScreen
from cornracer.app.features.race_day.duel_evolve import DuelEvolveScreen
from cornracer.app.features.race_day.duel_live import LiveDuel
from cornracer.app.features.race_day.liveries import liveries_of
from cornracer.app.features.race_day.race import RaceScreen
from cornracer.app.features.race_day.race_live import LiveRace
from cornracer.app.features.race_day.table import TableScreen
from cornracer.app.ui.widgets import Button
from cornracer.challenges.duel import Tournament, duel
from cornracer.challenges.duel.duelist import duelists
from cornracer.challenges.duel.entrant import entrants_of
from cornracer.challenges.duel.evolution import DuelEvolution
from cornracer.challenges.race import League, race
from cornracer.challenges.race.entrant import Entrant
from cornracer.model.car import F1TENTH


def reach(window, kind, dt=0.1):
    window.until(lambda: isinstance(window.screen, kind), dt)
    window.frames()
    buttons = [widget for widget in window.screen.widgets if isinstance(widget, Button)]
    assert all(button.shown_width(window.app.ui) <= button.rect.width for button in buttons)
    assert not any(a.rect.colliderect(b.rect) for a, b in combinations(buttons, 2))
    return window.screen


def test_a_watched_league_ends_with_the_headless_table_and_saves_it(home, script):
    drivers, traffic = ["rookie", "gap", script("return None")], api.Conditions(traffic=3)
    headless = race(drivers, [ring(40), ring(30)], conditions=traffic)
    with closing(Window(home, lambda app: RaceScreen(app, headless.again()))) as window:
        reach(window, LiveRace).clock.speed = 8
        reach(window, TableScreen)
        window.click("Next race")
        reach(window, LiveRace)
        window.click("To the result")
        assert reach(window, TableScreen).contest.table == headless.table
        window.click("Save")
        window.click("Save")
    saved = [path.read_text().splitlines() for path in home.logs.glob("*.csv")]
    assert [len(lines) for lines in saved] == [4, 4]


def test_files_of_one_name_are_told_apart_by_their_folders():
    names = ["me", "/class/ann/driver.py", "/class/bo/driver.py", "/class/x.py", "up/down"]
    liveries = liveries_of([Entrant(name) for name in names])
    labels = [Path(liveries[name].label).as_posix() for name in names]
    assert labels == ["You", "ann/driver.py", "bo/driver.py", "x.py", "up/down"]
    assert len({livery.colour for livery in liveries.values()}) == 5


def test_a_league_started_again_from_its_set_up_keeps_its_car_and_laps(home):
    sprint = api.track_from_line([(0, 0), (200, 0)], closed=False)
    league = League([Entrant("gap")], [sprint, ring()], laps=3, car=F1TENTH)
    with closing(Window(home, lambda app: RaceScreen(app, league))) as window:
        reach(window, LiveRace)
        window.press("escape")
        window.press("return")
        assert reach(window, LiveRace).league.setups == league.setups


def test_a_person_drives_crashes_restarts_and_retires(home):
    with closing(Window(home, RaceScreen)) as window:
        reach(window, RaceScreen)
        window.press("return")
        live = reach(window, LiveRace)
        window.hold("up")
        window.until(lambda: live.human.result, dt=0.1)
        assert live.human.result.outcome == "crashed" and live.human.result.distance_m > 100
        window.press("r")
        assert live.clock.time_s < 0 and len(live.human.trail) == 1
        window.press("n")
        last = reach(window, TableScreen).contest.table[-1]
        assert (last.driver, last.results[0].outcome) == ("me", "retired")


def test_the_window_goes_on_while_a_driver_thinks(home, script):
    with closing(Window(home, RaceScreen)) as window:
        window.screen.add(script("time.sleep(3); return 0, 0", "import time"))
        window.press("return")
        live = reach(window, LiveRace)
        window.frames(40, dt=0.1)
        assert live.race.time_s < 0.5
        window.press("escape")
        assert isinstance(window.screen, RaceScreen)


def test_a_watched_round_robin_ends_with_the_headless_table(home, manuals_drivers):
    headless = duel(["duelist", "fuzzy", manuals_drivers[1]], 1, seed=4)
    fresh = Tournament(headless.entrants, 1, seed=4)
    with closing(Window(home, lambda app: DuelScreen(app, fresh))) as window:
        live = reach(window, LiveDuel)
        live.clock.speed = 8
        window.until(lambda: live.outcome, dt=0.1)
        window.click("Next duel")
        live = reach(window, LiveDuel)
        window.until(lambda: live.arena_view.steps > 5, dt=0.1)
        window.click("Skip ahead")
        assert reach(window, TableScreen).contest.table == headless.table


def test_esc_stops_a_skip_and_leads_back_to_the_duel(home):
    endless = Tournament(entrants_of(["fuzzy", "fuzzy"], home), 100_000)
    with closing(Window(home, lambda app: DuelScreen(app, endless))) as window:
        live = reach(window, LiveDuel)
        window.click("Skip ahead")
        window.press("escape")
        window.settle()
        assert window.screen is live and endless.played < 2


def test_a_duelist_that_cannot_be_saved_is_still_entered(home):
    (home.folder / "evolved").mkdir(parents=True)
    duelists(home).folder.write_text("a file in the way")
    evolution = DuelEvolution(1, generations=2, population=6)
    with closing(Window(home, lambda app: DuelScreen(app, evolution=evolution))) as window:
        window.until(lambda: evolution.is_over)
        window.click("Save and enter it")
        assert window.screen.entrants[-1].name == "my-duelist"
        assert "my-duelist.json" in window.messages[-1]


def test_a_person_scores_by_pointing_at_the_waypoints(home):
    with closing(Window(home, DuelScreen)) as window:
        window.screen.seed, window.screen.entrants[1:] = 1, []
        window.screen.add("heuristic")
        window.press("return")
        live = reach(window, LiveDuel)
        window.click(live.arena_view.camera.viewport.center)
        while live.arena_view.scores[0] < 2 and not live.outcome:
            goal = live.duel.arena.waypoints[0].item()
            window.app.mouse = live.arena_view.camera.to_pixel((goal.real, goal.imag))
            window.app.held = {ord("w")} if live.duel.arena.cars["speed"][0] < 10 else set()
            window.frames(dt=0.1)
        assert live.arena_view.scores[0] == 2


def test_a_duelist_evolved_in_the_window_is_saved_and_entered(home):
    evolution = DuelEvolution(1, generations=1, population=6)
    with closing(Window(home, lambda app: DuelScreen(app, evolution=evolution))) as window:
        reach(window, DuelEvolveScreen)
        window.until(lambda: evolution.is_over)
        window.click("Save and enter it")
        assert window.screen.entrants[-1].name == "my-duelist"
    assert duelists(home).load("my-duelist").genes == evolution.champion.genes


@pytest.mark.parametrize(("setup", "live"), [(RaceScreen, LiveRace), (DuelScreen, LiveDuel)])
def test_a_storm_of_random_input_leaves_the_screens_standing(home, setup, live):
    with closing(Window(home, setup)) as window:
        window.press("return")
        reach(window, live)
        window.press("escape")
        window.press("return")
        reach(window, live)
        window.storm(seed=1, actions=60)
        while len(window.app.screens) > 2:
            window.app.pop()
        window.storm(seed=2, actions=60)
        assert isinstance(window.app.screens[1], setup)
