"""Runs the scripts in examples/, and checks that the lessons' commands still work."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from cornracer import api
from cornracer.cli import main

ROOT = Path(__file__).parents[2]
LESSONS = re.findall(r"^    cornracer (.*)", (ROOT / "docs/lessons.md").read_text("utf-8"), re.M)


def output_of(script):
    """It runs in a process of its own, because DEAP's `creator` and `random` are global."""
    run = f"import runpy; runpy.run_path({str(script)!r}, run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", run], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("name", ["deap_ea_simple", "cma_es", "own_fitness", "own_operator"])
def test_an_example_evolves_a_driver_that_laps_oval_well(name):
    output = output_of(ROOT / "examples" / f"{name}.py")
    laps = [float(lap) for lap in re.findall(r"laps oval in ([\d.]+) s", output)]
    assert laps
    assert max(laps) < 2 * api.reference_lap("oval").time_s


def test_the_own_fitness_as_a_file_keeps_further_from_the_walls_than_the_default(capsys):
    def clearance_m(fitness):
        options = "evolve oval --headless --json --population 60 --generations 20 --seed 1"
        main([*options.split(), "--workers", "1", "--fitness", str(fitness)])
        champion = api.load_autopilot(json.loads(capsys.readouterr().out)["autopilot"])
        return api.evaluate([champion.genes], "oval").clearance_m[0]

    assert clearance_m(ROOT / "examples/own_fitness.py") > clearance_m("default") + 0.5


@pytest.mark.parametrize("command", LESSONS)
def test_a_lesson_s_command_runs_the_arms_that_its_table_has(
    command, capsys, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    main([*shlex.split(command), "--seeds", "1", "--json", "--workers", "1"])
    after = (ROOT / "docs/lessons.md").read_text("utf-8").partition(command)[2]
    rows = re.search(r"\|---.*\n((?:\|.*\n)+)", after)[1].splitlines()
    assert len(json.loads(capsys.readouterr().out)["arms"]) == len(rows)
    assert len(list(tmp_path.glob("*.png"))) == 1
