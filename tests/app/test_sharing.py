"""Sharing a track from one window, and racing its sender in another."""

from pathlib import Path

import pygame
import pytest
from harness import Window
from shapes import lap_along

from cornracer import api
from cornracer.app.core.host import value_of
from cornracer.app.features.drive.session import DriveSession
from cornracer.app.ui.widgets import Label, Tile
from cornracer.model.car import ROAD
from cornracer.share.file import read_shared
from cornracer.sim.state import Status
from cornracer.store.home import Home

SAMPLE = Path(__file__).parents[1] / "formats" / "3-shared.cornracer"
STRAIGHT = api.track_from_line([(0, 0), (150, 0)], "straight")


def drop(window, path):
    window.send(pygame.DROPFILE, file=str(path))
    window.settle()


def choose(window, index):
    window.click([w for w in window.screen.widgets if isinstance(w, Tile)][index].rect.center)
    window.settle()


def words_on(window):
    return " ".join(value_of(w.text) for w in window.screen.widgets if isinstance(w, Label))


def drive_to_the_finish(window, lift_off=False):
    window.hold("up")
    if lift_off:
        window.release("up")
        window.frames(10, dt=0.1)
        window.hold("up")
    window.until(lambda: window.screen.session.me.status == Status.FINISHED, dt=0.1)
    window.release("up")
    return window.screen.session.lap_times[0]


def test_a_friend_races_a_driven_lap_and_keeps_their_own_best(home, tmp_path):
    sender = Window(Home(tmp_path / "sender"))
    api.save_track(STRAIGHT, home=sender.app.home)
    sender.screen.resume()
    sender.press("1")
    sender.settle()
    theirs = drive_to_the_finish(sender)
    sender.press("escape")
    sender.click("Share")
    sender.settle()
    sender.type("Ada")
    sender.click("Save the file")
    sender.settle()
    path = sender.screen.written.path
    sender.close()

    window = Window(home)
    drop(window, path)
    assert "Ada shared straight" in words_on(window)
    assert window.app.screens[0].track().name == "straight"
    choose(window, 0)
    assert (window.screen.bests, window.screen.ghost_pose()) == ({}, None)
    window.hold("up")
    window.frames(20, dt=0.1)
    assert window.screen.friend_pose() == pytest.approx(window.screen.chased_pose(), abs=0.01)
    window.press("r")
    mine = drive_to_the_finish(window, lift_off=True)
    assert f"Ada was {mine - theirs:.2f} s quicker on that lap." in window.messages
    assert home.best_laps.load(STRAIGHT, ROAD)[False].lap_s == mine > theirs
    window.close()


def test_only_what_is_ticked_goes_in(window, home):
    oval = api.load_track("oval")
    home.best_laps.save(oval, ROAD, False, lap_along(oval, 40))
    for seed in (1, 2):
        api.evolve(oval, population=8, generations=1, seed=seed, workers=1)
    window.click("Share")
    window.settle()
    first, second = (pilot.name for pilot in window.screen._pilots)
    for name in ("Your ghost", first, second):
        ticks = [w for w in window.screen.widgets if value_of(w.tip).endswith(f": {name}")]
        window.click(ticks[0].rect.center)
    window.click("Save the file")
    window.settle()
    contents = read_shared(window.screen.written.path)
    assert (contents.ghosts, [one.autopilot.name for one in contents.autopilots]) == ([], [second])


def test_the_import_picker_opens_it_and_the_home_screen_leads_back_to_its_rivals(window):
    window.press("i")
    window.press("return")
    window.screen._open(SAMPLE)
    window.settle()
    assert "the track, 1 ghost, 1 autopilot and 1 new car" in words_on(window)
    window.press("escape")
    window.press("right")
    drop(window, SAMPLE)
    assert "You had it already" in words_on(window)
    window.press("escape")
    window.click("Race a friend")
    choose(window, 1)
    window.click("Start the race")
    window.settle()
    live = window.screen
    assert [car.entrant.name for car in live.record.cars] == ["ring-classic", "me"]
    assert (live.world.car.friction, live.friend.driver) == (1.0, "Sample")
    assert live.friend_pose()[:2] == pytest.approx(live.track.start[:2], abs=0.5)


def test_a_friend_s_ghost_is_among_the_rivals_and_stays_when_an_autopilot_joins(window):
    drop(window, SAMPLE)
    choose(window, 2)
    for option in (1, 2):
        window.press("v")
        choose(window, option)
    assert (window.screen.friend.driver, window.screen.session.rival_pilot.name) == (
        "Sample",
        "rookie",
    )


@pytest.mark.parametrize(
    ("name", "pilot", "error"),
    [("clover", "ace", None), ("oval", "ace", "random"), ("generated", "ace-f1tenth", None)],
)
def test_laps_that_were_really_driven_pass_the_checks(home, name, pilot, error):
    driver, conditions = api.load_autopilot(pilot), api.Conditions(control_error=error)
    car = driver.vehicle
    track = api.generate_track(1, car) if name == "generated" else api.load_track(name)
    session = DriveSession(track, car, driver, conditions, 0)
    session.me, session.rival = session.rival, None
    while len(session.lap_times) < 2 and session.me.status == Status.DRIVING:
        if lap := session.step():
            home.best_laps.save(track, car, *lap)
    [ghost] = read_shared(api.share(track).path).ghosts
    assert [ghost.standing.lap_s, ghost.flying.lap_s] == session.lap_times


def test_a_damaged_file_gets_a_message_and_changes_nothing(window, home, tmp_path):
    (path := tmp_path / "cut.cornracer").write_bytes(SAMPLE.read_bytes()[:-50])
    drop(window, path)
    assert "damaged" in window.messages[0]
    assert (len(window.app.screens), home.folder.exists()) == (1, False)


def test_the_garage_repeats_a_shared_run(window):
    api.open_shared(SAMPLE)
    window.press("g")
    assert "12 cars · seed 5" in words_on(window)
    window.click("Runs")
    window.settle()
    assert "ring-classic Shared with you" in words_on(window)
    window.click("Repeat")
    window.settle()
    assert (window.screen.run.settings.seed, window.screen.run.settings.select) == (5, "rank")
