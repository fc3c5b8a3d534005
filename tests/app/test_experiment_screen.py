"""The experiment screen, with the mouse alone."""

import json
from pathlib import Path

import pygame
import pytest
from PIL import Image

from cornracer import api
from cornracer.app.features.experiment.options import OFFERS
from cornracer.app.ui.dialogs import LeaveDialog, Menu
from cornracer.app.ui.widgets import Tile
from cornracer.base.files import encode_json
from cornracer.cli import main
from cornracer.evolve.experiment.plan import make_plan
from cornracer.evolve.experiment.statistics import AXES, MEASURES

SAMPLE = Path(__file__).parents[1] / "formats" / "2-experiment.json"


@pytest.fixture
def screen(window):
    """The form as it opens, but with runs that are over in a moment."""
    window.press("x")
    window.settle()
    form = window.screen.form
    form.seeds, form.generations, form.fixed["population"] = 2, 4, 20
    return window.screen


def run(window):
    window.click("Run")
    window.settle()


def pick(window, title):
    at = [option.title for option in window.screen.options].index(title)
    window.click([w for w in window.screen.widgets if isinstance(w, Tile)][at].rect.center)
    window.settle()


def drop(window, path):
    window.send(pygame.DROPFILE, file=str(path))
    window.settle()


def test_the_mutation_lesson_ends_with_a_figure(window, screen, home):
    run(window)
    alone = api.experiment("oval", {"mutation": [0, 0.15, 0.5]}, 2, generations=4, population=20)
    assert screen.experiment.arms == alone.arms
    window.until(lambda: len(screen.results.snapshot.runs) == 6)
    assert [row[0] for row in screen.results.snapshot.rows[1:]] == list(alone.curves())
    window.click("Diversity")
    window.click("Figure")
    window.settle()
    for kind in ("PNG", "SVG"):
        window.click(f"Save {kind}")
        window.settle()
    assert Image.open(next(home.folder.glob("pictures/*.png"))).width == 2000
    assert "Diversity" in next(home.folder.glob("pictures/*.svg")).read_text("utf-8")
    assert not home.autopilots.folder.exists()


def test_two_options_and_a_test_track_are_chosen_by_mouse(window, screen):
    for words in ("0.15", "Nothing", "Elite:", "3", "9", "No track"):
        window.click(words)
    window.click([w for w in window.screen.widgets if isinstance(w, Tile)][1].rect.center)
    run(window)
    arms = [tuple(arm["settings"].values()) for arm in screen.experiment.arms]
    assert arms == [(0, 0), (0, 9), (0.5, 0), (0.5, 9)]
    assert [track.name for track in screen.experiment.test_tracks] == ["clover"]
    for view in ((measure, axis) for measure in MEASURES for axis in AXES):
        window.click(MEASURES[view[0]].name)
        window.click(view[1].capitalize())
        window.until(lambda view=view: screen.results.snapshot.view == view)


@pytest.mark.parametrize("option", OFFERS)
def test_every_offered_value_can_be_compared(option):
    values = list(OFFERS[option].values)
    fixed = {"mapped": {"generated": 1}, "fault_size": {"randomize": True}}.get(option, {})
    assert len(make_plan([api.load_track("oval")], {option: values}, fixed).arms) == len(values)


def test_stop_keeps_the_finished_runs_and_carry_on_adds_to_them(window, screen):
    screen.form.seeds = 1000
    window.click("Run")
    window.until(lambda: screen.experiment.runs)
    window.click("Stop")
    window.settle()
    kept = screen.experiment.runs
    window.click("Carry on")
    window.until(lambda: len(screen.experiment.runs) > len(kept))
    assert all(run in screen.experiment.runs for run in kept)
    window.click("Back")
    window.click("Leave anyway")
    window.settle()
    assert not screen.experiment.active and not screen.experiment.is_complete


def test_results_are_not_dropped_without_a_question(window, screen, home):
    run(window)
    first = screen.experiment
    window.click("Run")
    assert isinstance(window.screen, Menu) and screen.experiment is first
    pick(window, "Save them and go on")
    assert api.Experiment.open(next(home.logs.iterdir())).arms == first.arms
    window.click("Back")
    assert isinstance(window.screen, LeaveDialog)
    window.click("Save and leave")
    assert len(list(home.logs.iterdir())) == 2 and screen not in window.app.screens


def test_a_bad_form_says_why_and_runs_nothing(window, screen):
    screen.form.fixed["pilot"] = "net"
    run(window)
    assert "CMA-ES" in window.messages[-1] and screen.experiment is None


def test_a_dropped_file_shows_its_results_and_exports_them(window, home):
    drop(window, SAMPLE)
    screen = window.screen
    assert (screen.form.vary, screen.form.fixed) == ({"mutation": [0, 0.5]}, {"population": 12})
    saved = encode_json(screen.experiment.plan).replace(b'"format":2', b'"format":3')
    assert encode_json(screen.form.plan()) == saved
    for title in ("Curves as CSV", "Keep the best champions"):
        window.click("Export")
        pick(window, title)
    assert len(next(home.logs.glob("*.csv")).read_text().splitlines()) == 1 + 4 * 3
    assert len(list(home.autopilots.folder.iterdir())) == 2
    window.click("Back")
    assert screen not in window.app.screens


def test_the_form_does_not_run_a_file_s_code(window, tmp_path):
    (code := tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    file = json.loads(SAMPLE.read_text())
    del file["runs"][-1]
    for arm in file["plan"]["arms"]:
        arm["settings"]["fitness"] = str(code)
    (path := tmp_path / "e.json").write_text(json.dumps(file))
    drop(window, path)
    for words in ("Run", "Carry on"):
        window.click(words)
        window.settle()
        assert "--trust" in window.messages[-1]
    assert not (tmp_path / "ran").exists()


def test_the_command_opens_the_screen_and_then_reports(capsys, tmp_path):
    words = "experiment oval --vary elite=0,3 --seeds 1 --generations 2 --population 8 --json"
    assert main([*words.split(), "--csv", str(tmp_path / "a.csv")]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert main([*words.split(), "--headless"]) == 0
    assert shown["arms"] == json.loads(capsys.readouterr().out)["arms"]
    assert (tmp_path / "a.csv").exists()
