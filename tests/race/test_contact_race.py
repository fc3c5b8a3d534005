"""Races with contact, from the command line and a decision at a time."""

import json

import numpy as np
import pytest
from shapes import field

from cornracer import api
from cornracer.challenges import script as scripts
from cornracer.challenges.race import League
from cornracer.challenges.race.entrant import entrants_of
from cornracer.challenges.race.league import contact_rules
from cornracer.cli import main

FIELD = field(400.0)


def live(drivers, track=FIELD, rules="bump", **options):
    league = League(entrants_of(drivers, api.Home()), [track], contact=rules, **options)
    return league.start_contact_race()


def test_the_table_has_positions_overtakes_and_contacts(capsys):
    words = ["race", "gap", "rookie", "ace", "ace", "--track", "oval", "--headless", "--json"]
    assert main([*words, "--contact", "--rules", "bump"]) == 0
    report = json.loads(capsys.readouterr().out)
    table = report["table"]
    grid = {row["driver"]: row["results"][0]["grid"] for row in table}
    assert grid == {"gap": 1, "rookie": 2, "ace": 3, "ace (2)": 4} and report["rules"] == "bump"
    assert [row["results"][0]["position"] for row in table] == [1, 2, 3, 4]
    assert table[0]["points"] == 25 and table[0]["overtakes"] >= grid[table[0]["driver"]] - 1 > 0
    assert sum(row["contacts"] for row in table) % 2 == 0
    assert main(words) == 0
    report = json.loads(capsys.readouterr().out)
    assert list(report["table"][0]) == ["driver", "points", "wins", "results"]
    assert list(report["table"][0]["results"][0]) == ["outcome", "time_s", "distance_m", "message"]


@pytest.mark.parametrize(
    ("words", "message"),
    [(["gap"] * 9 + ["--contact"], "1 to 8 cars, not 9"), (["gap", "--rules", "bump"], "contact")],
)
def test_bad_requests_are_refused(words, message, capsys):
    assert main(["race", *words, "--track", "oval", "--headless"]) == 2
    assert message in capsys.readouterr().err


def test_the_default_rules_are_kind_to_a_person():
    programs, mixed = (entrants_of(names, api.Home()) for names in (["gap"], ["gap", "me"]))
    assert [contact_rules(field, True) for field in (programs, mixed)] == ["strict", "bump"]
    assert contact_rules(mixed, True, "strict") == "strict" and not contact_rules(mixed, False)
    with pytest.raises(api.CornRacerError, match="strict or bump"):
        api.race(["gap"], "oval", contact=True, rules="soft")


def test_a_file_sees_the_car_ahead_and_is_at_fault_for_hitting_it(script):
    slow, fast = script("return 0, 5", name="slow.py"), script("return 0, 30", name="fast.py")
    looks = script("return 0, 5 if seen[0][540] < 20 else 30", name="looks.py")
    for third, outcome, faults in ((fast, "crashed", 1), (looks, "finished", 0)):
        league = api.race([slow, slow, third], FIELD, contact=True)
        first, _, last = league.results[0]
        assert (first.outcome, first.contacts, first.contacts_at_fault) == ("finished", faults, 0)
        assert (last.outcome, last.contacts_at_fault) == (outcome, faults)
    assert league.rows()[0][-4:] == ["overtakes", "contacts", "at fault", "wall hits"]


def test_failing_files_forfeit_and_leave_the_track(script, monkeypatch):
    monkeypatch.setattr(scripts, "TIME_BANK_S", 2.0)
    broken = script("return 0, 5", top="1 / 0", name="broken.py")
    slow = script("time.sleep(60)", top="import time", name="slow.py")
    league = api.race([broken, slow, script("return 0, 30")], FIELD, contact=True)
    assert [one.outcome for one in league.results[0]] == ["forfeit", "forfeit", "finished"]
    assert "ZeroDivisionError" in league.forfeits()[0] and "too long" in league.forfeits()[1]
    assert league.results[0][2].contacts == 0


def test_a_live_race_has_order_gaps_events_and_trails(script):
    race = live([script("return 0, 10"), "me"])
    rival, me = race.cars
    for _ in range(300):
        race.step(0.0, 20.0)
    assert race.order(0) == [rival, me] and race.order() == [me, rival] and race.human is me
    lead_m = me.state().x - rival.state().x
    assert race.gap_s(rival, me) == pytest.approx(lead_m / 20, rel=0.01)
    assert race.gap_s(me, rival) == 0
    while not me.result:
        race.step(0.0, 20.0)
    race.finish()
    assert [(one.position, one.overtakes) for one in race.results] == [(2, 0), (1, 1)]
    assert race.gap_s(rival, me) == rival.result.time_s - me.result.time_s
    assert race.gap_s(rival, me, 300) == pytest.approx(lead_m / 20, rel=0.01)
    assert [event.kind for event in race.events if event.car is me] == ["overtake", "lap", "end"]
    assert me.lap_s == [me.result.time_s] and len(rival.trail) == race.decisions + 1
    assert np.diff([state.x for state in me.trail[200:]]) == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize(("rules", "outcome"), [("bump", "retired"), ("strict", "crashed")])
def test_a_person_who_only_accelerates_hits_a_wall(rules, outcome):
    race = live(["me", "rookie"], api.load_track("oval"), rules)
    events = [event for _ in range(400) for event in race.step(0.0, 100.0)]
    assert next(one for one in events if one.kind == "wall" and one.car is race.human).speed > 3
    race.finish()
    assert [one.outcome for one in race.results] == [outcome, "finished"]


def test_no_car_starts_on_a_tractor():
    sprint = api.track_from_line([(0, 0), (600, 0)], "lane", width=6.5, car="road")
    for track in (sprint, api.load_track("hairpins")):
        race = live(["me"] + ["rookie"] * 7, track, conditions=api.Conditions(traffic=40))
        assert not race.step()
