import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace
from shapes import ring

from cornracer import api
from cornracer.challenges import script as scripts
from cornracer.challenges.duel import duel
from cornracer.challenges.race import race
from cornracer.challenges.race.entrant import entrants_of
from cornracer.challenges.race.league import points_for
from cornracer.challenges.race.racer import Result
from cornracer.challenges.tables import table_csv
from cornracer.cli import main
from cornracer.export.source import driver_source


def only_result(league):
    return league.table[0].results[0]


def test_an_autopilots_race_is_its_replay(pilot):
    conditions = api.Conditions(0.1, "random", 2)
    replay = api.replay(pilot, "oval", conditions=conditions, seed=7)
    result = only_result(race([pilot], "oval", conditions=conditions, seed=7))
    assert result.distance_m == replay.distance_m > 100
    two_laps = api.replay(pilot, "oval", 2).lap_s
    assert only_result(race([pilot], "oval", 2)).time_s == pytest.approx(sum(two_laps))


def test_finishers_score_by_place_and_a_dead_heat_shares_it():
    field = [Result("finished", s, 100) for s in (30, 20, 20, 40)] + [Result("crashed", None, 99)]
    assert [points_for(result, field) for result in field] == [15, 25, 25, 12, 0]


def test_the_gap_rival_laps_with_both_cars_and_through_traffic():
    tracks = ["hairpins", ring(10, width=2)]
    league = race(["gap"], tracks, conditions=api.Conditions(traffic=6))
    assert [result.outcome for result in league.table[0].results] == ["finished", "finished"]


def test_the_manuals_fifteen_line_driver_laps_the_oval(manuals_drivers):
    assert len(manuals_drivers[0].read_text().splitlines()) <= 15
    assert only_result(race([manuals_drivers[0]], "oval", 2)).outcome == "finished"


def test_an_exported_driver_races_like_its_autopilot(pilot, tmp_path):
    (tmp_path / "exported.py").write_text(driver_source(api.load_autopilot(pilot)))
    first, second = race([pilot, tmp_path / "exported.py"], "oval").results[0]
    assert second.time_s == pytest.approx(first.time_s, rel=0.02)


@pytest.mark.parametrize(
    ("body", "top", "words"),
    [
        ("return 1 / 0", "", "ZeroDivisionError on line 4"),
        ("sys.exit(3)", "import sys", "SystemExit"),
        ("os._exit(0)", "import os", "ended without an answer"),
        ("return input()", "", "EOFError"),
        ("pass", "", "returned None"),
        ("return 0.0, float('nan')", "", "returned (0.0, nan)"),
        ("return '1', '2'", "", "returned ('1', '2')"),
        ("return 1, 2, 3", "", "returned (1, 2, 3)"),
        ("return seen[0], 5", "", "not two finite numbers"),
        ("raise Odd", "class Odd(Exception): __str__ = None", "Odd on line 4"),
        ("raise OSError('word ' * 99)", "", "word word…"),
        ("raise OSError('a' + chr(27) + 'b' + chr(0xDC80) + 'c')", "", "a b c."),
        ("return (", "", "SyntaxError"),
        ("pass", "import no_such_module", "no_such_module"),
        ("pass\ndel Driver", "", "no class Driver"),
    ],
)
def test_a_faulty_driver_forfeits_with_its_cause_and_the_race_goes_on(
    pilot, script, body, top, words
):
    winner, loser = race([script(body, top), pilot], "oval").table
    assert (winner.driver, winner.points, loser.points) == (pilot, 25, 0)
    assert loser.results[0].outcome == "forfeit"
    assert words in loser.results[0].message


def test_a_driver_that_hangs_forfeits(script, monkeypatch):
    begin = scripts.ScriptProcess.begin

    def begin_with_little_time(self):
        begin(self)
        monkeypatch.setattr(scripts, "TIME_BANK_S", 0.2)
        self._bank_s = 0.2

    monkeypatch.setattr(scripts.ScriptProcess, "begin", begin_with_little_time)
    assert "too long" in only_result(race([script("while True: pass")], "oval")).message


def test_a_driver_that_hangs_holding_the_gil_ends_though_nobody_is_left_to_end_it(script):
    hangs = script("re.match('(a*)*b', 'a' * 60)", "import re")
    host = (
        "from cornracer.challenges import script_host as host; host.WATCHDOG_S = 2; "
        f"host._serve(host.Path({hangs!r}), *host._take_over_streams())"
    )
    argv, root = [sys.executable, "-c", host], Path(api.__file__).parents[1]
    ended = subprocess.run(argv, input=b"null\n[]\n", timeout=60, capture_output=True, cwd=root)
    assert (ended.returncode, ended.stdout, ended.stderr) == (1, b"[]\n[]\n", b"")


def test_a_driver_may_use_its_own_modules_and_numpy_numbers(script, tmp_path):
    (tmp_path / "tuning.py").write_text("SPEED = 10 ** 40")
    top = "import numpy as np, tuning"
    result = only_result(race([script("return [np.float32(0), float(tuning.SPEED)]", top)], "oval"))
    assert result.outcome == "crashed" and result.distance_m > 100


def test_a_driver_that_stands_still_or_circles_is_retired(script):
    drivers = [script("return 0, 0", name="a.py"), script("return 0.6, 3", name="b.py")]
    league = race(drivers, ring(width=40))
    assert [row.results[0].outcome for row in league.table] == ["stalled", "stalled"]


def test_what_a_driver_prints_stays_out_of_the_json(pilot, script, capfd, tmp_path):
    noisy = script("print('hello'); os.write(1, b'there'); raise ValueError('no')", "import os")
    words = ["race", noisy, "gap", pilot, "--track", "oval", "--track", "oval", "--headless"]
    assert main([*words, "--json", "--csv", str(tmp_path / "table.csv")]) == 0
    out, err = capfd.readouterr()
    expected = [(pilot, 50), ("gap", 36), (noisy, 0)]
    assert [(row["driver"], row["points"]) for row in json.loads(out)["table"]] == expected
    assert "hello" in err and "there" in err
    with (tmp_path / "table.csv").open(newline="") as file:
        assert [(row["driver"], int(row["points"])) for row in csv.DictReader(file)] == expected


def test_a_table_that_cannot_be_written_is_shown_with_the_message(capsys, tmp_path):
    (tmp_path / "a file").touch()
    table = str(tmp_path / "a file" / "table.csv")
    assert main(["race", "rookie", "--track", "oval", "--headless", "--csv", table]) == 2
    message, _, row = capsys.readouterr().err.splitlines()
    assert str(tmp_path) in message and row.split()[:3] == ["1", "rookie", "25"]


def test_a_window_closed_before_any_finish_leaves_the_old_table(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("cornracer.app.main.launch", lambda *_, **__: None)
    (table := tmp_path / "table.csv").write_text("last week's")
    assert main(["race", "rookie", "--track", "oval", "--csv", str(table)]) == 0
    assert table.read_text() == "last week's"
    assert "After race 0 of 1." in capsys.readouterr().out


def test_an_autopilot_called_me_is_not_the_user(home):
    namesake = replace(api.load_autopilot("rookie"), name="me")
    entrants = entrants_of([namesake, "me"], home)
    assert [(e.name, e.is_human) for e in entrants] == [("me (2)", False), ("me", True)]


@pytest.mark.parametrize("seed", [-1, 2**32])
def test_a_seed_out_of_range_is_refused(seed):
    with pytest.raises(api.CornRacerError, match="seed must be"):
        race(["rookie"], "oval", seed=seed)
    with pytest.raises(api.CornRacerError, match="seed must be"):
        duel(seed=seed)


def test_a_python_file_is_run_only_when_named_as_one(script, tmp_path, monkeypatch):
    script("pass", f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.chdir(tmp_path)
    assert main(["race", "mine", "--track", "oval", "--headless"]) == 2
    assert not (tmp_path / "ran").exists()


def test_names_stay_distinct_and_are_never_formulas():
    sly = replace(api.load_autopilot("rookie"), name="=SUM(1,2)")
    rows = list(csv.reader(io.StringIO(table_csv(race([sly, sly], "oval")).decode())))
    assert [row[1] for row in rows[1:]] == ["'=SUM(1,2)", "'=SUM(1,2) (2)"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["me"], "window"),
        (["me", "me"], "only once"),
        (["missing.py"], "missing.py: No such file"),
        (["nobody"], "gap, me or a .py file"),
        (["rookie", "--car", "f1tenth"], "road car"),
        (["gap"] * 41, "At most 40"),
        (["gap", "--laps", "1001"], "1 to 1000"),
    ],
)
def test_bad_input_is_refused_with_its_cause(words, cause, capsys):
    assert main(["race", *words, "--track", "oval", "--headless"]) == 2
    assert cause in capsys.readouterr().err
