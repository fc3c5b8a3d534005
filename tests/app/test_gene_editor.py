import numpy as np
import pytest
import shapely
from msgspec.structs import replace

from cornracer import api
from cornracer.app.features.gene_editor.groups import groups_of
from cornracer.app.features.gene_editor.tracer import LapTracer
from cornracer.app.ui.dialogs import LeaveDialog
from cornracer.model.autopilot import blank_autopilot
from cornracer.model.car import CARS
from cornracer.model.conditions import IDEAL, Conditions


def open_editor(window, autopilot="rookie", track="oval"):
    window.app.open("gene editor", api.load_track(track), api.load_autopilot(autopilot))
    window.settle()
    return window.screen


def pull(window, share, release=True):
    """Drag the selected bar up by a share of the axis."""
    bars = window.screen.bars
    x, y = bars.columns[window.screen.selected].center
    end = x, y - round(share * bars.plot.height / 2)
    window.button((x, y), down=True)
    window.move(end)
    if release:
        window.button(end, down=False)


def catch_up(window):
    window.until(lambda: window.screen.lap.genes == window.screen.draft.genes)


@pytest.mark.parametrize("name", ["rookie", "ace", "ace-f1tenth"])
@pytest.mark.parametrize("conditions", [IDEAL, Conditions(sensor_noise=0.05, traffic=2)])
def test_the_sampled_path_is_the_one_that_a_replay_drives(name, conditions):
    autopilot = api.load_autopilot(name)
    track = api.generate_track(1, autopilot.car)
    tracer = LapTracer(autopilot, track, conditions, 5)
    edited = autopilot.with_genes(np.array(autopilot.genes) * 0.97)
    tracer.update(tuple(edited.genes), np.inf)
    recording = api.replay(edited, track, conditions=conditions, seed=5)
    driven = shapely.linestrings(recording.telemetry["x"], recording.telemetry["y"])
    error = shapely.hausdorff_distance(driven, shapely.linestrings(tracer.lap.path))
    assert error < 0.1 * autopilot.vehicle.width
    assert len(tracer.lap.path) < recording.decisions / 2
    assert tracer.lap.status == recording.status
    assert tracer.lap.lap_s == next(iter(recording.lap_s), None)


def test_a_lap_that_outlasts_a_frame_is_finished_while_the_drag_goes_on():
    rookie = api.load_autopilot("rookie")
    tracer, first = LapTracer(rookie, api.load_track("oval"), IDEAL, 0), tuple(rookie.genes)
    genomes = [(first[0] + 1e-4 * step, *first[1:]) for step in range(1, 200)]
    tracer.update(genomes[0], 0)
    assert tracer.lap.genes == first
    for genes in genomes[1:]:
        tracer.update(genes, 0)
    assert tracer.lap.genes == genomes[0]
    assert tracer.lap.lap_s


def test_the_path_follows_a_bar_while_it_is_still_held(window):
    screen = open_editor(window)
    place, reach = screen.selected.place, screen.bars.reach
    pull(window, 0.9, release=False)
    catch_up(window)
    change = np.subtract(screen.draft.genes, screen.draft.original.genes)
    assert np.flatnonzero(change).tolist() == [place]
    assert change[place] == pytest.approx(0.9 * reach, rel=0.02)
    recording = api.replay(screen.draft.autopilot(), "oval")
    assert recording.crashed
    assert screen.lap.path[-1] == pytest.approx(recording.telemetry[["x", "y"]][-1].item())
    assert screen.original_lap.lap_s == api.replay("rookie", "oval").lap_s[0]


def test_a_click_selects_a_gene_and_changes_nothing(window):
    screen = open_editor(window)
    gene, column = next(iter(screen.bars.columns.items()))
    window.click(column.move(0, 20).center)
    assert (screen.selected, screen.draft.is_edited, screen.draft.can_undo) == (gene, False, False)


def test_each_drag_and_a_reset_undo_as_one_step(window):
    draft = open_editor(window).draft
    steps = [draft.genes]
    for change in (lambda: pull(window, 0.2), lambda: window.click("Lower this gene")):
        change()
        steps.append(draft.genes)
    window.click("Reset")
    assert len(set(steps)) == 3
    assert draft.genes == steps[0]
    for genes in reversed(steps):
        window.click("Undo")
        assert draft.genes == genes
    window.click("Redo")
    assert draft.genes == steps[1]


def test_saving_makes_a_new_file_that_claims_no_run_or_lap(window, home):
    mine, _ = home.autopilots.add(replace(api.load_autopilot("rookie"), run="a-run"), "mine")
    before, draft = mine.read_bytes(), open_editor(window, "mine").draft
    for name in ("mine", "rookie"):
        pull(window, 0.05)
        window.click("Save")
        window.type(name)
        window.press("return")
        saved = home.autopilots.load(f"{name}-2")
        assert tuple(saved.genes) == draft.genes
        assert {saved.lap_s, saved.run, saved.command, saved.track_fingerprint} == {None}
    assert mine.read_bytes() == before
    window.click("Back")
    assert type(window.screen).__name__ == "HomeScreen"


def test_leaving_asks_first_and_can_save(window, home):
    draft = open_editor(window).draft
    pull(window, 0.1)
    window.click("Back")
    assert isinstance(window.screen, LeaveDialog)
    window.click("Save and leave")
    assert tuple(home.autopilots.load("rookie edited").genes) == draft.genes


def test_a_run_starts_from_the_edited_genes(window):
    draft = open_editor(window).draft
    pull(window, -0.1)
    window.click("Evolve")
    window.settle()
    window.until(lambda: window.screen.population)
    assert np.float32(draft.genes).tolist() in window.screen.population.genomes.tolist()


def test_another_track_keeps_the_edits_and_compares_both_there(window):
    screen = open_editor(window)
    pull(window, -0.1)
    window.click("Track")
    window.click(window.screen.widgets[-2].rect.center)
    window.settle()
    catch_up(window)
    assert screen.original_lap.lap_s == api.replay("rookie", "hairpins").lap_s[0]
    assert screen.lap.distance_m == api.replay(screen.draft.autopilot(), "hairpins").distance_m
    assert screen.draft.is_edited


@pytest.mark.parametrize("pilot", ["classic", "net"])
@pytest.mark.parametrize(("car", "rays"), [("road", 3), ("road", 64), ("f1tenth", 63)])
def test_every_gene_has_one_bar_that_can_be_dragged(window, pilot, car, rays):
    autopilot = blank_autopilot(pilot, CARS[car], rays)
    places = [gene.place for group in groups_of(autopilot) for gene in group.genes]
    assert sorted(places) == list(range(len(autopilot.genes)))
    window.resize((800, 500))
    screen = open_editor(window, autopilot, api.generate_track(1, car))
    window.press("page down")
    assert min(column.width for column in screen.bars.columns.values()) >= 4
    pull(window, 0.5)
    catch_up(window)
    assert np.flatnonzero(screen.draft.genes).tolist() == [screen.selected.place]


def test_the_garage_opens_it_on_the_autopilot_s_own_track(window, home):
    mine = replace(api.load_autopilot("rookie"), track="clover", track_fingerprint=None)
    home.autopilots.add(mine, "mine")
    window.click("Garage")
    window.click("Genes")
    window.settle()
    assert (window.screen.draft.original.name, window.screen.track.name) == ("mine", "clover")
