from itertools import pairwise

import numpy as np
import pygame
import pytest
from deap import base, tools
from evolving import SMALL, evolve, watch_until
from msgspec.structs import replace

from cornracer import api
from cornracer.app.core import theme
from cornracer.app.core.host import value_of
from cornracer.app.core.painter import Painter
from cornracer.app.features.evolve.advice import draw_advice
from cornracer.app.features.evolve.charts.chart import Chart
from cornracer.app.features.evolve.charts.curves import FITNESS, RUN_COLOURS, RunCurves
from cornracer.app.features.evolve.screen import EvolveScreen
from cornracer.app.features.evolve.setting_table import CONTROLS
from cornracer.app.features.evolve.setup.new_run import RunSettingsDialog
from cornracer.app.features.race_day.race_live import start_race
from cornracer.app.ui.inputs import Slider
from cornracer.app.ui.widgets import Button, Label
from cornracer.challenges.race import League
from cornracer.challenges.race.entrant import Entrant
from cornracer.evolve.checkpoint import read_checkpoint
from cornracer.evolve.fitness.terms import TERMS, Term
from cornracer.evolve.generation import Generation
from cornracer.evolve.operators.table import SELECT, Operator
from cornracer.evolve.run import Run
from cornracer.evolve.settings import GENETIC_SETTINGS, Change, Settings, make_settings
from cornracer.model.conditions import MAX_TRACTORS, Conditions
from cornracer.track.stroke import track_from_line
from cornracer.traffic.flow import flow_of


def ask(window, home, **settings):
    settings = Settings(
        **{"pilot": "classic", "search": "tournament", "rays": 20} | SMALL | settings
    )
    window.app.open("run settings", [home.tracks.load("oval")], settings)
    window.frames()


def start(window):
    window.click("Start evolving")
    window.settle()
    return window.screen


def more(window, tip):
    """Click the plus of a stepper."""
    widgets = window.screen.widgets
    *_, plus = (w for w in widgets if isinstance(w, Button) and value_of(w.tip).startswith(tip))
    window.click(plus.rect.center)


def labels(window):
    return [value_of(w.text) for w in window.screen.widgets if isinstance(w, Label)]


def has_colour(picture, colour):
    return bool(pygame.mask.from_threshold(picture, colour, (1, 1, 1)).count())


def test_the_textbook_preset_and_a_limit_give_the_run_that_python_gives(window, home):
    ask(window, home)
    window.click("Textbook")
    for _ in range(9):
        window.click("The run stops by itself")
    screen = start(window)
    assert not screen.player.turbo
    watch_until(window, 2)
    window.click("Turbo")
    window.until(lambda: "limit" in screen.advice())
    window.frames(5)
    assert len(screen.run.history) == 5
    wanted = api.evolve("oval", preset="textbook", generations=5, workers=1, **SMALL)
    window.until(lambda: screen.run.champion.genes == wanted.champion.genes, patience_s=10)


def test_every_setting_of_the_genetic_algorithm_has_a_control(window, home):
    ask(window, home)
    window.click("Breeding")
    assert {CONTROLS[name].name for name in GENETIC_SETTINGS} <= set(labels(window))


def test_a_new_operator_and_a_new_term_appear_and_can_be_chosen(window, home, monkeypatch):
    monkeypatch.setitem(SELECT, "worst", Operator(tools.selWorst, "The worst cars"))
    monkeypatch.setitem(TERMS, "patience", Term(lambda results: results.time_s, "Seconds driven"))
    ask(window, home)
    window.click("Breeding")
    window.click("Tournament")
    window.click(window.screen.widgets[-1].rect.center)
    assert not value_of(window.find("Cars in each contest").enabled)
    window.click("Fitness")
    window.press("page down")
    *_, slider = (widget for widget in window.screen.widgets if isinstance(widget, Slider))
    window.drag([slider.rail.midleft, slider.rail.center, slider.rail.midright])
    run = start(window).run
    assert run.settings.select == "worst"
    assert run.fitness.weights == {"distance": 1, "lap-speed": 1, "crawling": 1, "patience": 10}


def test_the_sliders_show_the_terms_that_a_run_with_noise_really_uses(window, home):
    ask(window, home, conditions=Conditions(sensor_noise=0.1))
    window.click("Fitness")
    lit = {name for name, weight in pairwise(labels(window)) if weight == "× 1"}
    assert lit == {
        name.replace("-", " ").capitalize() for name in start(window).run.fitness.weights
    }


def test_a_fitness_file_that_cannot_be_read_leaves_the_dialog_open(window, home, tmp_path):
    (tmp_path / "mine.py").write_text("x = 1\ndef fitness(:\n")
    ask(window, home)
    window.click("Fitness")
    window.click("What the cars are scored on")
    window.click(window.screen.widgets[-1].rect.center)
    window.type(str(tmp_path / "mine.py"))
    window.press("return")
    assert isinstance(start(window), RunSettingsDialog)
    assert "mine.py, line 2" in window.messages[-1]


@pytest.mark.parametrize("good_generations", [0, 2])
def test_a_fitness_that_fails_stops_the_run_and_loses_nothing(
    window, home, tmp_path, good_generations
):
    file = tmp_path / "mine.py"
    file.write_text(
        "calls = []\n"
        "def fitness(results):\n"
        "    calls.extend([1] * (len(results) == 40))\n"
        f"    assert len(calls) <= {good_generations}, 'enough'\n"
        "    return results.distance_m\n"
    )
    ask(window, home, fitness=str(file), validation=0)
    screen = start(window)
    window.click("Turbo")
    window.until(lambda: screen.advice())
    assert "mine.py, line 4" in screen.advice()
    done = len(screen.run.history)
    assert bool(done) == bool(good_generations)
    window.click("Back")
    if done:
        assert len(read_checkpoint(screen.run.files.checkpoint).history) == done


def test_a_new_run_copes_with_the_rays_changes_operators_and_tracks_of_the_last(window, home):
    toolbox = base.Toolbox()
    toolbox.register("select", tools.selRandom)
    settings = Settings(
        seed=3, population=10, rays=7, generated=2, changes=(Change(1, "elite", 1),)
    )
    run = Run.start([home.tracks.load("oval")], settings, home=home, toolbox=toolbox)
    window.app.push(EvolveScreen(window.app, run))
    watch_until(window, 1)
    window.click("Settings")
    again = start(window).run
    assert again.settings == replace(run.settings, select="tournament", changes=())
    assert len(again.tracks) == 3
    watch_until(window, 1)
    window.click("Add a network")
    window.settle()
    assert (window.screen.run.origin.pilot, window.screen.run.settings.rays) == ("net", 7)
    window.click("Settings")
    window.click("Random genes")
    rookie = [option.title for option in window.screen.options].index("rookie")
    window.screen.choose(window.screen.options[rookie])
    assert start(window).run.settings.rays == 20


def test_a_change_is_logged_marked_and_gives_the_run_that_python_gives(window, home):
    screen = evolve(window, home, 2)
    window.click("Adjust")
    more(window, "The chance that each gene")
    window.click("Apply")
    watch_until(window, 5)
    changes = (Change(3, "mutation", 0.2),)
    assert screen.run.settings.changes == changes
    assert "Changed mutation to 0.2" in screen.run.files.log.read_text()
    wanted = api.evolve("oval", generations=5, workers=1, changes=changes, **SMALL)
    assert np.array_equal(screen.population.genomes, wanted.last_genomes)
    chart = screen.sidebar.chart
    assert chart.picture.get_at((round(chart.x_of(3)), chart.plot.top - 6))[:3] == theme.TEXT


def test_ten_clones_are_told_so_in_full_until_the_mutation_is_raised(window, home):
    screen = evolve(window, home, population=10, mutation=0, crossover=0)
    window.click("Turbo")
    window.until(lambda: "clones" in screen.advice())
    window.resize((800, 600))
    view = screen.camera.viewport
    assert view.contains(draw_advice(window.app.ui, screen.advice(), view))
    window.click("Watch")
    window.click("Adjust")
    more(window, "The chance that each gene")
    window.click("Apply")
    window.until(lambda: not screen.advice(), patience_s=10)


def test_the_last_run_stays_on_the_chart_and_a_saved_one_can_be_added(window, home):
    first = evolve(window, home, 3)
    assert not has_colour(first.sidebar.chart.picture, RUN_COLOURS[0])
    window.click("Settings")
    more(window, "The chance that each gene")
    second = start(window)
    assert has_colour(second.sidebar.chart.picture, RUN_COLOURS[0])
    (earlier,) = second.comparison.earlier
    assert earlier.differences_from(second.comparison.current) == "mutation chance 15%"
    api.evolve("clover", generations=1, workers=1, **SMALL)
    window.click("Charts")
    window.click("Clear")
    window.click("Compare")
    window.settle()
    assert len(window.screen.options) == 1
    window.click(window.screen.widgets[-1].rect.center)
    assert second.comparison.earlier == [earlier]


def test_the_chart_zooms_by_a_drag_and_by_the_wheel(window, home):
    screen = evolve(window, home, 8)
    window.press("space")
    box = window.find("Generation").rect

    def at(generation):
        return round(box.x + screen.sidebar.chart.x_of(generation)), box.centery

    window.drag([at(7), at(5), at(3)])
    assert (screen.sidebar.chart.span, screen.player.revisited) == ((3, 7), None)
    window.wheel(1)
    assert screen.sidebar.chart.span == (3, 6)
    window.wheel(-9)
    assert screen.sidebar.chart.span == (1, 10)


def test_a_chart_leaves_out_the_fitness_that_format_1_did_not_keep():
    history = [Generation(n, 9, 5, 1, 0, None, None, 0, None) for n in (1, 2)]
    history.append(replace(history[0], number=3, best_fitness=9, mean_fitness=5, worst_fitness=1))
    chart = Chart(Painter(pygame.Surface((400, 200)), 1), [FITNESS], RunCurves(Settings(), history))
    gold = pygame.mask.from_threshold(chart.picture.subsurface(chart.plot), theme.GOLD, (1, 1, 1))
    assert chart.plot.x + gold.centroid()[0] == pytest.approx(chart.x_of(3), abs=1.5)


@pytest.mark.parametrize("last", [10, 76, 1306, 12_700])
def test_the_numbers_on_a_charts_axis_stay_apart(last):
    boxes = []

    class Recorder(Painter):
        def text(self, text, *args, **style):
            box = super().text(text, *args, **style)
            if text[0].isdigit():
                boxes.append(box)
            return box

    ui = Recorder(pygame.Surface((338, 200)), 1, large_text=True)
    Chart(ui, [FITNESS], RunCurves(Settings(), []), span=(1, last))
    assert len(boxes) > 2
    assert all(len(box.inflate(12, 0).collidelistall(boxes)) == 1 for box in boxes)


def test_car_faults_can_be_chosen_for_a_run(window, home, short_validation):
    ask(window, home)
    window.click("Real cars and rivals")
    assert not window.screen.settings.randomize
    window.click("Random")
    assert start(window).run.settings.randomize


@pytest.mark.parametrize("route", ["evolve", "drive", "replay", "gene editor", "race"])
def test_the_header_counts_the_tractors_that_fit(window, home, route):
    turn = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    ring = track_from_line(60 * np.column_stack([np.cos(turn), np.sin(turn)]), "ring", closed=True)
    conditions = Conditions(traffic=MAX_TRACTORS)
    if route == "evolve":
        window.app.open(route, ring, make_settings(seed=1, population=10, conditions=conditions))
    elif route == "race":
        start_race(window.app, League([Entrant("gap")], [ring], 1, conditions, 1))
    else:
        driver = {} if route == "drive" else {"autopilot": home.autopilots.load("rookie")}
        window.app.open(route, ring, conditions=conditions, seed=1, **driver)
    window.settle()
    fitted = len(flow_of(ring, ring.car, MAX_TRACTORS, 1).lanes)
    assert 1 < fitted < MAX_TRACTORS
    assert f"{fitted} tractors" in [label.split(" · ")[-1] for label in labels(window)]
