import math
import threading
from contextlib import closing
from itertools import combinations, pairwise

import numpy as np
import pytest
import shapely
from harness import Window
from PIL import Image
from shapes import ring

from cornracer import api
from cornracer.app.core import warmup
from cornracer.app.features.race_day.contact_live import LiveContactRace
from cornracer.app.features.race_day.contact_replay import RaceReplay
from cornracer.app.features.race_day.race import RaceScreen
from cornracer.app.features.race_day.race_live import start_race
from cornracer.app.features.race_day.result import ResultDialog
from cornracer.app.features.race_day.rivals import RivalsDialog
from cornracer.app.features.race_day.table import TableScreen
from cornracer.app.ui.dialogs import Loading
from cornracer.app.ui.widgets import Button
from cornracer.challenges.race import League, race
from cornracer.challenges.race.entrant import Entrant, entrants_of
from cornracer.challenges.race.strengths import NAMES, saved_champions, strengths_on
from cornracer.cli import main
from cornracer.model.car import ROAD
from cornracer.sim.grid import free_place
from cornracer.sim.recording import record
from cornracer.track.reference import reference_lap

RADIUS = 40
SPRINT = api.track_from_line([(0, 0), (250, 0)], closed=False)


@pytest.fixture
def window(home):
    with closing(Window(home)) as window:
        yield window


def reach(window, kind):
    window.until(lambda: isinstance(window.screen, kind), dt=0.1)
    window.frames()
    buttons = [widget for widget in window.screen.widgets if isinstance(widget, Button)]
    assert all(button.shown_width(window.app.ui) <= button.rect.width for button in buttons)
    assert not any(a.rect.colliderect(b.rect) for a, b in combinations(buttons, 2))
    return window.screen


def alone(window, track, laps=1, rules="bump"):
    start_race(window.app, League([Entrant("me")], [track], laps, contact=rules))
    live = reach(window, LiveContactRace)
    live.clock.time_s = 0
    return live


def round_the_ring(state, radius=RADIUS):
    """Steering and speed that hold a car on a circle about the origin, either way round."""
    here = complex(state.x, state.y)
    way = math.copysign(1, (np.exp(1j * state.heading) / here).imag)
    goal = radius * here / abs(here) * np.exp(0.25j * way)
    return float(np.angle((goal - here) / np.exp(1j * state.heading))) * 0.6, 16.0


def test_the_strengths_come_from_the_run_and_lap_in_the_times_that_they_give(home):
    oval = home.tracks.load("oval")
    champion = api.evolve(oval, generations=20, seed=1, workers=1).champion
    strengths = strengths_on(oval, ROAD, [], champion, saved_champions(home, champion))
    assert tuple(one.name for one in strengths) == NAMES
    times = [one.lap_s for one in strengths]
    assert times[0] > 2.4 * reference_lap(oval, ROAD).time_s
    assert all(slow > 1.1 * quick for slow, quick in pairwise(times))
    assert times[-1] == pytest.approx(record(champion, oval).lap_s[0], abs=0.01)
    assert strengths[0].field[0].autopilot.name.startswith("generation")
    for strength in strengths:
        solo = League(strength.field[:1], [oval], contact="strict").finish()
        assert solo.results[0][0].time_s == pytest.approx(strength.lap_s, rel=0.05)
        assert len(strength.field) == 3


def test_a_champion_that_cannot_lap_is_offered_and_the_built_in_rival_fills_in():
    hopeless = api.autopilot_from_genes(np.zeros(20))
    learner, *others = strengths_on(ring(RADIUS), ROAD, [], hopeless)
    assert (learner.field[0].autopilot, learner.lap_s) == (hopeless, None)
    assert others[0].name == "Easy" and others[0].field[0].autopilot is None
    assert others[0].lap_s > 1.4 * others[-1].lap_s


def test_a_beginner_wins_on_easy_and_is_offered_medium(window):
    window.app.open("quick race", SPRINT)
    reach(window, RivalsDialog)
    window.click("Strict")
    window.press("return")
    live = reach(window, LiveContactRace)
    window.hold("up")
    window.frames(20, dt=0.1)
    assert live.record.decisions == 0  # the countdown
    assert reach(window, ResultDialog).title == "You win!"
    window.click("Race Medium")
    names = [car.entrant.name for car in reach(window, LiveContactRace).record.cars]
    assert names[:3] == ["me", "Medium", "Easy"]
    window.press("n")
    assert reach(window, ResultDialog).title == "You did not finish"
    assert "Race Hard" not in [getattr(widget, "text", "") for widget in window.screen.widgets]


@pytest.mark.parametrize("rules", ["bump", "strict"])
def test_a_wall_is_heard_and_seen_and_ends_only_a_strict_race(window, monkeypatch, rules):
    heard = []
    monkeypatch.setattr(window.app.sounds, "knock", heard.append)
    live = alone(window, ring(RADIUS), rules=rules)
    window.hold("up")
    window.until(live.knocks, dt=0.05)
    assert heard[0] > 0 and bool(live.human.result) == (rules == "strict")


def test_bouncing_round_a_bend_is_slower_than_steering():
    times = []
    for command in (lambda state: (0.0, 100.0), round_the_ring):
        run = League([Entrant("me")], [ring(RADIUS)], contact="bump").start_contact_race()
        while not run.is_over and run.time_s < 60:
            run.step(*command(run.human.state()))
        times.append(run.time_s)
    assert times[0] > 1.3 * times[1]


def test_a_person_who_faces_the_wrong_way_is_told_and_put_back(window):
    live = alone(window, ring(RADIUS))
    x, y, heading = live.human.state()[:3]
    live.record.heat.put(0, (x, y, heading + math.pi))
    window.hold("up")
    window.frames(3, dt=0.1)
    assert live.trouble.is_wrong_way
    window.frames(32, dt=0.1)
    (decision,) = live.human.put_backs
    before, after = live.human.trail[decision - 1 : decision + 1]
    assert math.hypot(after.x, after.y) == pytest.approx(RADIUS, abs=0.5)
    assert after.distance_m <= before.distance_m + 0.1 and not live.trouble.is_wrong_way


def test_a_car_is_never_put_back_on_top_of_another():
    run = League(entrants_of(["me", "gap", "gap"], api.Home()), [ring()], contact="bump")
    run = run.start_contact_race()
    run.heat.put(1, free_place(run.heat.world, run.human.state().distance_m - 10, []))
    run.heat.put(0, free_place(run.heat.world, run.human.state().distance_m - 5, []))
    run.step()
    was_m = run.human.state().distance_m
    assert run.put_back(run.human)
    run.step()
    places = shapely.points([car.state()[:2] for car in run.cars])
    assert shapely.distance(places[0], places[1:]).min() > 1.5 * ROAD.width
    assert run.human.state().distance_m < was_m
    assert not run.heat.outcomes["contacts"].any()


@pytest.mark.parametrize(("field", "put_backs"), [(["gap"], 0), (["gap", "me"], 5)])
def test_a_stalled_rival_is_helped_only_in_a_person_s_race_and_not_for_ever(field, put_backs):
    entrants = [Entrant(name, speed_limit=0.0) for name in field]
    run = League(entrants, [ring()], contact="bump").start_contact_race()
    run.finish()
    assert (len(run.cars[0].put_backs), run.results[0].outcome) == (put_backs, "stalled")


@pytest.mark.parametrize("fault", [None, "wall", "help"])
def test_only_a_clean_flying_lap_is_a_personal_best(window, home, monkeypatch, fault):
    track = ring(RADIUS)
    live = alone(window, track, laps=2)
    me = live.human

    def command(*_):
        is_due = 300 < me.state().distance_m < 340
        if is_due and fault == "help" and not me.put_backs:
            window.app.defer(live.shortcuts["b"])
        is_wide = is_due and fault == "wall"
        return round_the_ring(me.state(), RADIUS + track.width_m * is_wide)

    monkeypatch.setattr(live._controls, "command", command)
    while not me.result:
        live.update(0.1)
        if window.app._deferred:
            window.press("x")
    saved = {flying: lap.lap_s for flying, lap in home.best_laps.load(track, ROAD).items()}
    assert (me.result.wall_hits > 0, len(me.put_backs)) == (fault == "wall", fault == "help")
    assert saved == ({} if fault else {True: me.lap_s[1]})


def test_a_watched_league_with_contact_ends_with_the_headless_table(home, script):
    drivers = ["rookie", "gap", script("return None")]
    headless = race(drivers, [ring(40), ring(30)], contact=True, rules="bump")
    with closing(Window(home, lambda app: RaceScreen(app, headless.again()))) as window:
        reach(window, LiveContactRace).clock.speed = 8
        reach(window, ResultDialog)
        window.press("return")
        reach(window, TableScreen)
        window.click("Next race")
        reach(window, LiveContactRace)
        window.click("To the result")
        reach(window, ResultDialog)
        window.click("Points table")
        assert reach(window, TableScreen).contest.table == headless.table


def test_the_window_goes_on_while_a_driver_thinks(window, home, script):
    slow = entrants_of([script("time.sleep(5); return 0, 0", "import time"), "me"], home)
    start_race(window.app, League(slow, [ring()], contact="bump"))
    live = reach(window, LiveContactRace)
    window.frames(45, dt=0.1)
    assert (live.record.decisions, live._hint()) == (0, "A driver is thinking…")
    window.press("escape")
    window.settle()
    assert not live.record.has_planners and not window.messages


def test_the_replay_shows_any_moment_from_any_car_and_saves_a_gif(window, home):
    run = League(entrants_of(["gap", "rookie"], home), [SPRINT], contact="bump")
    run = run.start_contact_race()
    run.finish()
    window.app.push(RaceReplay(window.app, run))
    replay = reach(window, RaceReplay)
    window.press("space")
    window.click(replay._slider.rail.center)
    assert replay.race.time_s == pytest.approx(run.time_s / 2, rel=0.01)
    seen = set()
    for _ in run.cars:
        window.press("tab")
        seen.add(replay.focus())
        there = replay.focus().trail[round(replay.race.time_s / run.period)]
        assert replay.chased_pose()[:2] == pytest.approx(there[:2], abs=2)
    assert seen == set(run.cars)
    window.press("e")
    window.screen.choose(window.screen.options[0])
    window.settle()
    with Image.open(next(home.folder.glob("pictures/*.gif"))) as gif:
        assert gif.n_frames == pytest.approx(min(run.time_s, 15) * 20, abs=8)


def test_a_race_waits_behind_a_spinner_until_it_is_compiled(window, monkeypatch):
    assert warmup.start_warming(heats=True).wait(200)
    compiled = threading.Event()
    monkeypatch.setattr(warmup._warming(), "heats_ready", compiled)
    window.app.open("quick race", SPRINT)
    window.frames(5)
    assert isinstance(window.screen, Loading) and "Warming up" in window.screen._detail()
    compiled.set()
    reach(window, RivalsDialog)


def test_the_command_opens_the_window(monkeypatch):
    opened = []
    monkeypatch.setattr("cornracer.app.main.launch", lambda *args: opened.append(args[-1]))
    assert main(["race", "me", "rookie", "--track", "oval", "--contact"]) == 0
    assert opened[0].contact == "bump"


def test_a_storm_of_random_input_leaves_the_race_standing(window):
    window.app.open("quick race", SPRINT)
    reach(window, RivalsDialog)
    window.press("return")
    reach(window, LiveContactRace)
    window.storm(seed=3, actions=80)
    assert len(window.app.screens) > 1
