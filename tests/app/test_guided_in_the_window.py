"""Setting up, watching and editing a guided net."""

import numpy as np
import pygame
import pytest
from evolving import watch_until
from guiding import CORRIDOR, HALL, guided_net

from cornracer import api
from cornracer.app.core.host import value_of
from cornracer.app.features.evolve.setup.carry_over import first_settings
from cornracer.app.features.experiment.options import OFFERS
from cornracer.app.features.garage.settings_text import describe_origin
from cornracer.app.features.gene_editor.groups import groups_of
from cornracer.app.features.replay.decisions import DecisionFinder
from cornracer.app.features.replay.playback import Playback
from cornracer.app.ui.widgets import Button, Label, Tile
from cornracer.evolve.settings import Settings
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.model.laws.guide import Tuning

pytestmark = pytest.mark.usefixtures("short_validation")

SMALL = {"seed": 1, "population": 10, "pilot": "net", "search": "cma"}
PAGE = "Real cars and rivals"


def ask(window, track, **settings):
    window.app.open("run settings", [track], Settings(**SMALL | settings))
    window.settle()
    window.click(PAGE)
    return window.screen


def lit(window):
    buttons = [w for w in window.screen.widgets if isinstance(w, Button)]
    return {value_of(w.text) for w in buttons if value_of(w._selected)} - {PAGE}


def step(window, tip, by=1):
    widgets = window.screen.widgets
    minus, plus = (w for w in widgets if isinstance(w, Button) and value_of(w.tip).startswith(tip))
    window.click((plus if by > 0 else minus).rect.center)


def words_on(window):
    return " ".join(value_of(w.text) for w in window.screen.widgets if isinstance(w, Label))


def test_the_dialog_shows_the_defaults_of_the_chosen_car_and_law(window):
    ask(window, HALL)
    assert lit(window) == {"Random", "On"}
    window.click("On")
    for words in ("Basics", "Classic", PAGE):
        window.click(words)
    assert lit(window) == {"None", "Off"}
    window.press("escape")
    dialog = ask(window, api.load_track("oval"), conditions=Conditions(traffic=2))
    assert lit(window) == {"None", "Off"}
    step(window, "The most other cars")
    assert (lit(window), dialog.settings.conditions) == ({"None", "On"}, IDEAL)


def test_a_run_gets_the_choices_and_the_next_one_keeps_them(window, home):
    ask(window, HALL, starts=3, validation=1)
    window.click("None")
    for tip in ("The most that the driver", "The most that the driver", "The most other cars"):
        step(window, tip)
    window.click("Start evolving")
    window.settle()
    screen = watch_until(window, 2)
    first = screen.run.settings
    assert (first.randomize, first.guided, first.max_speed, first.rivals) == (False, True, 1.5, 1)
    assert "stretches" in screen.player.lineage[-1].outcome(0)
    assert first.rays > 20  # a racer looks further back
    line = describe_origin(screen.run.champion, home)
    assert all(words in line for words in ("Guided net", "up to 1.5 m/s", "rivals 1"))
    window.press("b")
    window.settle()
    for _ in range(2):  # to the last step of CMA-ES
        window.move((700, 300))
        window.press("right")
    window.press("escape")
    window.press("s")
    window.settle()
    window.click(PAGE)
    assert window.screen.in_effect == first
    step(window, "The most that the driver", -1)
    step(window, "The most that the driver", -1)
    window.click("Start evolving")
    window.settle()
    assert watch_until(window, 1).run.champion.max_speed is None
    curves = window.screen.comparison
    assert curves.earlier[0].differences_from(curves.current) == "speed limit 1.5 m/s"
    assert curves.current.differences_from(curves.earlier[0]) == "speed limit none"


def test_a_default_that_an_earlier_run_had_follows_the_new_pilot():
    run = api.evolve(HALL, generations=1, population=8, workers=1)
    assert (run.settings.randomize, run.settings.guided) == (False, False)
    kept = first_settings(run)
    assert (kept.randomize, kept.guided, kept.starts) == (None, None, None)


def test_the_experiment_form_has_room_for_every_option(window):
    window.press("x")
    window.settle()
    window.click("Settings for every run")
    varied = window.app.screens[-2].form.vary
    assert all(OFFERS[name].title in words_on(window) for name in OFFERS.keys() - varied)
    window.press("escape")
    window.click("Nothing")
    assert sum(isinstance(w, Tile) for w in window.screen.widgets) == len(OFFERS) - len(varied)


def test_the_gene_editor_reaches_every_gene_and_names_the_guide_s_constants(window):
    net = guided_net(max_speed=3)
    places = [gene.place for group in groups_of(net) for gene in group.genes]
    assert sorted(places) == list(range(len(net.genes)))
    window.app.open("gene editor", CORRIDOR, net)
    window.settle()
    screen = window.screen
    window.press("page down")
    screen.draft.set(screen.selected.place, 0.75)
    usual = getattr(Tuning(), screen.selected.label.replace(" ", "_"))
    assert f"to {2 * usual:.3g}. At 0 it is {usual:g}." in words_on(window)
    for _ in range(5):
        window.press("page down")
        assert min(box.width for box in screen.bars.columns.values()) > 20


def test_a_decision_tells_the_guide_s_command_from_the_network_s_change():
    net = guided_net(spread=0.05)
    genes = np.array(net.genes)
    genes[20 : -len(Tuning())] = 0
    for autopilot, is_same in ((net, False), (net.with_genes(genes), True)):
        decision = DecisionFinder(Playback(autopilot, HALL, 1, IDEAL, 0)).at(0.6)
        assert (decision.without_network == decision.command) == is_same
        [aim] = (value for own, value in decision.own_inputs if own.label == "aim")
        assert aim > 0 and 0.05 < decision.way_on < 0.6  # the road bends to the left


def test_a_paused_replay_draws_a_guided_decision(window):
    window.app.open("replay", HALL, guided_net(max_speed=3))
    window.settle()
    window.click("Play or pause")
    box, pictures = window.screen.decision_view.box, []
    for time_s in (0.0, 2.0):
        window.screen.seek(time_s)
        window.move(box.center)
        pictures.append(pygame.image.tobytes(window.app.ui.surface.subsurface(box), "RGB"))
    assert pictures[0] != pictures[1]
