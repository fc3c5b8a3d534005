from itertools import combinations, pairwise

import numpy as np
import pytest
from evolving import evolve, watch_until

from cornracer.app.core import theme
from cornracer.app.core.host import value_of
from cornracer.app.features.evolve import scored
from cornracer.app.features.evolve.heat_map import heat_map
from cornracer.app.features.evolve.lab import steps
from cornracer.app.features.evolve.lab.car import CarDialog
from cornracer.app.features.evolve.lab.family_tree import ancestors
from cornracer.app.features.evolve.lab.screen import BreedingScreen
from cornracer.app.features.evolve.scored import ScoredCar, ScoredGeneration, extended
from cornracer.app.ui.canvas import Canvas
from cornracer.app.ui.widgets import Button
from cornracer.evolve.operators.table import OPERATORS
from cornracer.evolve.run import Run
from cornracer.evolve.settings import make_settings


def lineage_of(home, generations, fitness_function=None, **settings):
    settings = make_settings(**{"seed": 3, "population": 24} | settings)
    track, lineage = home.tracks.load("oval"), ()
    with Run.start([track], settings, home=home, workers=1, fitness=fitness_function) as run:
        for _ in range(generations):
            run.step()
            lineage = extended(lineage, ScoredGeneration.latest_of(run))
    return lineage


def click_spot(window, words):
    """Click the part of a drawing whose tooltip starts with these words."""
    canvas, spot = next(
        (widget, spot)
        for widget in window.screen.widgets
        if isinstance(widget, Canvas)
        for spot in widget.spots
        if isinstance(spot.tip, str) and spot.tip.startswith(words)
    )
    window.click(spot.box.move(canvas.rect.topleft).center)


def go_to(window, stage):
    window.click(f"{list(window.screen.stages()).index(stage) + 1}  {stage}")
    return window.screen.step


@pytest.mark.parametrize("replacement", ["overlapping", "generational"])
def test_without_mutation_every_gene_is_found_among_the_ancestors_of_every_generation(
    home, replacement
):
    plain = {"mate": "uniform", "mutation": 0, "mirroring": 0, "elite": 0}
    lineage = lineage_of(home, 5, replacement=replacement, **plain)
    for row in range(24):
        car = ScoredCar(lineage, row)
        levels = ancestors(car, 5)
        assert [level[0].generation.number for level in levels] == [5, 4, 3, 2, 1]
        for depth, level in enumerate(levels):
            assert len(level) <= 2**depth
            assert (np.array([one.genes for one in level]) == car.genes).any(axis=0).all()


def test_the_rows_of_a_differential_crossover_add_up_to_the_car_that_then_drove(home):
    parents, children = lineage_of(home, 2, mutation=0, mirroring=0, crossover=1)
    for row in range(24 - len(parents.breeding.parents), 24):
        step = steps.cross(parents, parents.breeding, row)
        parent, *leaders, added, subtracted, child = (one.genes for one in step.rows)
        towards, weight = parents.breeding.birth(row).shares
        by_hand = parent + towards * (np.mean(leaders, axis=0) - parent)
        assert by_hand + weight * (added - subtracted) == pytest.approx(child, abs=1e-5)
        assert np.array_equal(child, children.genomes[row])
        assert all(parents.ranks[one.car] <= 3 for one in step.rows[1:4])


def test_the_car_shown_as_a_tournaments_winner_is_its_fittest(home):
    (first,) = lineage_of(home, 1, tournament=4)
    for pick in range(len(first.breeding.selected)):
        rows = steps.select(first, first.breeding, pick).rows
        (winner,) = (row for row in rows if "wins" in row.label)
        assert len(rows) == 4
        assert first.results.fitness[winner.car] == max(first.results.fitness[r.car] for r in rows)


def test_the_lit_genes_are_those_in_which_an_uncrossed_child_differs_from_its_parent(home):
    lineage = lineage_of(home, 2, preset="textbook", crossover=0, mutation=0.3)
    for row in range(1, 24):
        car = ScoredCar(lineage, row)
        (parent,) = car.parents()
        ((lit, _),) = steps.mutate(lineage[0].breeding, row).rows[-1].lit
        assert lit.tolist() == (car.genes != parent.genes).tolist()
        assert f"copy of {lineage[0].name(parent.row)} of generation 1" in car.origin()


def test_the_centre_shown_for_cma_es_is_the_first_car_of_the_next_generation(home):
    for before, after in pairwise(lineage_of(home, 3, pilot="net")):
        assert steps.move_centre(before).rows[-1].genes == pytest.approx(after.genomes[0], abs=1e-5)


def test_the_terms_add_up_to_the_fitness_without_running_a_users_function_again(home):
    calls = []

    def fitness(results):
        calls.append(1)
        return results.time_s

    (first,) = lineage_of(home, 1, fitness, weights={"distance": 2})
    calls.clear()
    assert first.terms["distance"] == pytest.approx(2 * first.results.distance_m)
    assert first.terms["own"] == pytest.approx(first.results.time_s)
    assert not calls


def test_only_so_many_generations_are_kept(home, monkeypatch):
    monkeypatch.setattr(scored, "MOST_GENES", 3 * 24 * 20)
    lineage = lineage_of(home, 6)
    assert [one.number for one in lineage] == [4, 5, 6]
    assert "generation 3, which the window has not kept" in ScoredCar(lineage[:1], 9).origin()


def test_the_heat_map_has_a_row_for_each_car_and_a_column_for_each_gene():
    picture = heat_map(np.array([[1.0, -1.0], [0.0, 1.0]]), (10, 10))
    corners = [picture.get_at(at)[:3] for at in ((0, 0), (9, 0), (0, 9), (9, 9))]
    assert corners == [theme.GOLD, theme.SKY, theme.NIGHT, theme.GOLD]


@pytest.mark.parametrize(
    "settings",
    [
        *({stage: name} for stage, table in OPERATORS.items() for name in table),
        {"rays": 3, "population": 4, "elite": 0, "tournament": 20},
        {"rays": 64, "pilot": "net", "mate": "one-point"},
        {"pilot": "net"},
    ],
    ids=str,
)
def test_next_step_leads_through_every_step_and_on_to_the_next_generation(window, home, settings):
    screen = evolve(window, home, **{"population": 12} | settings)
    window.click("Breeding")
    lab, titles = window.screen, set()
    for _ in list(lab.stages())[1:]:
        window.click("Next step")
        titles.add(lab.step.title)
    assert len(titles) == len(lab.stages()) - 1
    assert len(screen.run.history) == 1
    window.click("Watch them drive")
    window.until(lambda: screen.population.number == 2)
    if lab.scored.breeding:
        shown = [row.genes for row in lab.step.rows]
        assert np.array_equal(shown, screen.population.genomes)
    window.click("Skip")
    assert isinstance(window.screen, BreedingScreen)
    assert (window.screen.number, len(screen.run.history)) == (2, 2)


def test_a_car_in_the_ranking_leads_to_its_parent_and_to_its_birth(window, home):
    evolve(window, home, 3, preset="textbook")
    window.click("Breeding")
    lab = window.screen
    row = next(row for row in lab.scored.ranking if row)  # row 0 is the elite
    click_spot(window, f"{lab.scored.name(row)}:")
    car = window.screen.car
    assert (car.generation.number, car.row) == (3, row)
    click_spot(window, car.parents()[0].title)
    assert window.screen.car.generation.number == 2
    window.click("Back to generation 3")
    window.click("Show its birth")
    assert window.screen is lab
    assert np.array_equal(go_to(window, "Mutate").rows[-1].genes, car.genes)


def test_a_wreck_on_the_track_can_be_clicked_and_its_genes_edited(window, home):
    screen = evolve(window, home, 2)
    window.until(lambda: screen.population.alive < 40, dt=0.05)
    window.press("space")
    population = screen.population
    wreck = int(np.argmin(population.simulator.driving))
    window.click(screen.camera.to_pixel(population.poses[wreck]))
    assert np.hypot(*(population.poses[screen.picked.row] - population.poses[wreck])[:2]) < 1
    assert not population.simulator.driving[screen.picked.row]
    window.click("Family tree")
    assert isinstance(window.screen, CarDialog)
    window.click("Edit genes")
    window.settle()
    assert window.screen.draft.original.genes == population.genomes[screen.picked.row].tolist()


def test_the_view_goes_back_through_the_generations_and_drives_new_ones(window, home):
    screen = evolve(window, home, 2)
    window.click("Breeding")
    lab = window.screen
    window.press("]")
    window.until(lambda: lab.number == 3)
    assert np.array_equal(lab.scored.genomes, screen.run.last_genomes)
    window.press("[")
    window.press("[")
    go_to(window, "Offspring")
    window.click("Watch them drive")
    window.until(lambda: screen.population.time_s < 1 and screen.population.number == 2)
    window.click("Skip")
    window.click("Back")
    assert watch_until(window, 3).population.number == 3


@pytest.mark.parametrize(
    "way", [["Breeding"], ["Breeding", "3  Cross over"], ["Charts"], ["Adjust"]]
)
def test_no_button_is_clipped_and_random_input_crashes_nothing(window, home, way):
    evolve(window, home, 2, population=12, rays=30)
    for words in way:
        window.click(words)
    for size in ((800, 500), (1440, 900), (800, 600)):
        window.resize(size)
        buttons = [widget for widget in window.screen.widgets if isinstance(widget, Button)]
        for button in buttons:
            assert button.shown_width(window.app.ui) <= button.rect.width, value_of(button.text)
        assert not any(a.rect.colliderect(b.rect) for a, b in combinations(buttons, 2))
    window.storm(seed=len(way[0]), actions=60)
