"""An option is spelt in full, and either applies or is refused."""

import argparse
import json
import re
import shlex
from pathlib import Path

import pytest
from shapes import ring

from cornracer import api
from cornracer.cli import build_parser, main
from cornracer.traffic.flow import tractor_poses

ROOT = Path(__file__).parents[2]
TINY = "--headless --seed 1 --population 4 --generations 1 --workers 1"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corners = ["0,0", "200,0", "200,200", "0,200", "0,0"]
    Path("line.csv").write_text("\n".join(corners))
    Path("wide.csv").write_text("x,y,width\n" + "\n".join(f"{xy},14" for xy in corners))
    Path("sprint.csv").write_text("0,0\n100,0\n200,0\n300,0")


def parsers(parser):
    yield parser
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from parsers(command)


def test_no_option_can_be_abbreviated(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(f"evolve oval {TINY} --mu 0.7".split())
    assert "unrecognized arguments: --mu" in capsys.readouterr().err
    assert [parser.prog for parser in parsers(build_parser()) if parser.allow_abbrev] == []


def test_the_reference_has_every_option_and_no_other():
    documented = set(re.findall(r"--[a-z][a-z-]*", (ROOT / "docs/commands.md").read_text("utf-8")))
    flags = {flag for parser in parsers(build_parser()) for flag in parser._option_string_actions}
    assert documented == {flag for flag in flags if flag.startswith("--")}


@pytest.mark.parametrize(
    ("words", "option"),
    [
        ("replay ace oval --headless --width 8", "--width"),
        ("replay ace wide.csv --headless --width 8", "--width"),
        ("replay ace line.csv --headless --road-at 1 1", "--road-at"),
        ("replay ace sprint.csv --headless --laps 2", "--laps"),
        ("drive oval --width 8", "--width"),
        ("track info oval --width 8", "--width"),
        ("track import wide.csv --width 8", "--width"),
        ("track import line.csv --road-at 1 1", "--road-at"),
        ("race ace --track oval --track wide.csv --headless --width 8", "--width"),
        ("race ace --track sprint.csv --headless --laps 2", "--laps"),
        ("route --headless --width 8", "--width"),
        ("route --headless --car f1tenth", "--car"),
        ("route --headless --compare --search bfs", "--search"),
        ("grid-race --headless --road-at 1 1", "--road-at"),
        ("grid-race oval --headless --car f1tenth", "--car"),
        ("duel --headless --population 8", "--population"),
        (f"evolve oval {TINY} --width 8", "--width"),
        (f"evolve oval {TINY} --search cma --mutation 0.3", "--mutation"),
        (f"evolve oval {TINY} --pilot net --crossover 0", "--crossover"),
        (f"evolve oval {TINY} --from ace --tournament 3", "--tournament"),
        (f"evolve oval clover {TINY} --test clover", "--test"),
        (f"evolve line.csv {TINY} --test ./line.csv", "--test"),
    ],
)
def test_an_option_that_cannot_apply_is_refused_before_anything_is_saved(
    words, option, capsys, home
):
    assert main(words.split()) == 2
    assert f"{option} does not apply" in capsys.readouterr().err
    assert not home.folder.exists()


@pytest.mark.parametrize("start", ["--resume", "--repeat"])
@pytest.mark.parametrize("words", ["--traffic 0", "--sensor-noise 0", "--width 8", "--test oval"])
def test_a_saved_run_refuses_them_too(start, words):
    assert main(f"evolve oval {TINY} --sensor-noise 0.1".split()) == 0
    assert main(f"evolve {start} last --headless {words}".split()) == 2


def test_a_person_cannot_enter_a_duel_that_is_played_without_them(capsys):
    assert (
        main(["duel", "me", "--evolve", "--headless", "--generations", "1", "--population", "4"])
        == 2
    )
    assert "`me` cannot" in capsys.readouterr().err


@pytest.mark.parametrize(
    "words",
    [
        "replay ace line.csv --headless --width 12",
        "race ace --track oval --track line.csv --track sprint.csv --headless --width 12 --laps 2",
        f"evolve oval {TINY} --test line.csv --width 12",
        f"evolve oval {TINY} --pilot net --search tournament --mutation 0.3",
        "route --headless --car f1tenth --rival 0 0",
        "route --headless --compare --search bfs --json",
    ],
)
def test_an_option_that_applies_to_some_part_is_accepted(words):
    assert main(words.split()) == 0


def test_a_command_from_a_log_of_version_1_2_0_gives_its_run(capsys):
    logged = (
        "evolve oval --width 8.0 --headless --seed 1 --pilot classic --car road --search cma "
        "--population 8 --mutation 0.3 --crossover 0.9 --tournament 3 --starts 1 --generations 2"
    )
    assert main([*logged.split(), "--json"]) == 0
    saved = api.load_autopilot(json.loads(capsys.readouterr().out)["autopilot"])
    plain = api.evolve("oval", seed=1, search="cma", population=8, generations=2, workers=1)
    assert saved.genes == plain.champion.genes


def test_the_command_of_a_shipped_net_still_starts():
    words = shlex.split(api.load_autopilot("ace").command)[1:]
    assert main([*words, "--generated", "1", "--generations", "1", "--workers", "1"]) == 0


@pytest.mark.parametrize("words", ["replay ace", "race ace --track", f"evolve {TINY}"])
def test_the_tractors_that_fitted_are_counted(words, capsys):
    track = api.load_track(api.save_track(ring(30), "small"))
    fitted = len(tractor_poses(track, track.car, api.Conditions(traffic=40), 1, 0.0))
    assert main(f"{words} small --headless --seed 1 --traffic 40 --json".split()) == 0
    printed = capsys.readouterr()
    assert 0 < fitted < 40 and json.loads(printed.out)["tractors"] in (fitted, [fitted])
    assert f"small: {fitted} of 40 tractors" in printed.err
