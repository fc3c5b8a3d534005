"""No screen drops the user's work without asking."""

from contextlib import closing

import pygame
import pytest
from harness import Window
from shapes import ring

from cornracer.app.features.race_day.duel import DuelScreen
from cornracer.app.features.race_day.duel_live import LiveDuel
from cornracer.app.features.race_day.race import RaceScreen
from cornracer.app.features.race_day.race_live import LiveRace
from cornracer.app.features.race_day.table import TableScreen
from cornracer.app.ui.dialogs import Loading
from cornracer.challenges.duel import Tournament
from cornracer.challenges.duel.entrant import entrants_of
from cornracer.challenges.race import League
from cornracer.challenges.race.entrant import Entrant


def reach(window, kind):
    window.until(lambda: isinstance(window.screen, kind), dt=0.1)
    return window.screen


def finish_race(window):
    reach(window, LiveRace)
    window.click("To the result")
    return reach(window, TableScreen)


def saved_tables(home):
    return [path.read_text().splitlines() for path in home.logs.glob("table-*.csv")]


@pytest.fixture
def league(home):
    """The window on the table after the first of two races."""
    two_races = League([Entrant("gap")], [ring(40), ring(30)])
    with closing(Window(home, lambda app: RaceScreen(app, two_races))) as window:
        finish_race(window)
        yield window


@pytest.mark.parametrize("place", ["table", "second race", "final table"])
def test_esc_in_a_league_asks_and_a_second_esc_stays(league, place):
    if place != "table":
        league.click("Next race")
        reach(league, LiveRace)
    if place == "final table":
        finish_race(league)
    screen = league.screen
    league.press("escape")
    assert screen in league.app.screens and league.screen is not screen
    league.press("escape")
    assert league.screen is screen


@pytest.mark.parametrize(("answer", "tables"), [("Save and leave", 1), ("Leave anyway", 0)])
def test_the_answer_decides_whether_the_table_is_saved(league, home, answer, tables):
    league.click("Back")
    league.click(answer)
    assert isinstance(league.screen, RaceScreen)
    assert [lines[1][:9] for lines in saved_tables(home)] == ["1,gap,25,"] * tables


def test_a_table_that_cannot_be_saved_is_not_left(league, home):
    table = league.screen
    home.logs.parent.mkdir(parents=True, exist_ok=True)
    home.logs.write_text("a file in the way")
    league.press("escape")
    league.click("Save and leave")
    assert table in league.app.screens and league.messages


def test_a_finished_league_asks_before_it_is_raced_again_unless_it_is_saved(league):
    league.click("Next race")
    table = finish_race(league)
    league.click("Race again")
    league.click("Stay")
    assert league.screen is table
    league.click("Save")
    league.press("escape")
    assert isinstance(league.screen, RaceScreen)


def test_esc_on_the_spinner_between_two_races_leads_back_to_the_table(league):
    table = league.screen
    key = {"mod": 0, "unicode": ""}
    presses = [
        pygame.Event(pygame.KEYDOWN, key=k, **key) for k in (pygame.K_RETURN, pygame.K_ESCAPE)
    ]
    league.app.frame(0, presses)
    league.settle()
    assert league.screen is table


def test_closing_the_window_asks_and_closing_it_again_saves_the_table(league, home):
    league.send(pygame.QUIT)
    assert league.app.screens and not saved_tables(home)
    league.send(pygame.QUIT)
    assert not league.app.screens and len(saved_tables(home)) == 1


def test_a_single_race_is_left_at_once(home):
    one_race = League([Entrant("gap")], [ring(40)])
    with closing(Window(home, lambda app: RaceScreen(app, one_race))) as window:
        finish_race(window)
        window.press("escape")
        assert isinstance(window.screen, RaceScreen)


def test_a_round_robin_of_duels_asks_once_it_has_a_result(home):
    duels = Tournament(entrants_of(["fuzzy", "heuristic"], home), 3)
    with closing(Window(home, lambda app: DuelScreen(app, duels))) as window:
        live = reach(window, LiveDuel)
        live.clock.speed = 8
        window.until(lambda: live.outcome, dt=0.1)
        window.click("Next duel")
        window.until(lambda: not isinstance(window.screen, Loading))
        window.press("escape")
        window.click("Save and leave")
        assert isinstance(window.screen, DuelScreen)
    assert [len(lines) for lines in saved_tables(home)] == [3]


def test_a_grid_race_asks_once_the_user_has_moved(window):
    window.app.open("grid race")
    window.settle()
    screen = window.screen
    window.until(lambda: screen.summary)
    assert screen.unsaved_work() is None
    safe = next(choice for choice in screen.summary.choices if choice.moves)
    window.click(screen.camera.to_pixel(safe.aim))
    window.until(lambda: screen.summary.turns)
    window.press("escape")
    window.click("Stay")
    assert window.screen is screen


def test_an_adjusted_import_asks_before_esc_or_another_file_drops_it(window, tmp_path):
    path = tmp_path / "ring.csv"
    path.write_text("\n".join(f"{x},{y}" for x, y in ring(60).centre))
    window.send(pygame.DROPFILE, file=str(path))
    window.settle()
    screen = window.screen
    window.click("Reverse")
    window.settle()
    for leave in (
        lambda: window.press("escape"),
        lambda: window.send(pygame.DROPFILE, file=str(path)),
    ):
        leave()
        window.click("Stay")
        assert window.screen is screen and screen.choices.reverse
