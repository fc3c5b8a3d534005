"""The genetic algorithm's operators, and its record of each birth, against the genes."""

import csv
import itertools
import random
import shlex

import numpy as np
import pytest
from shapes import ring

from cornracer import api
from cornracer.cli import main
from cornracer.evolve.genetic import GeneticAlgorithm
from cornracer.evolve.operators.table import MATE, MUTATE, SELECT
from cornracer.evolve.scores import Scores
from cornracer.evolve.settings import make_settings
from cornracer.model.autopilot import blank_autopilot
from cornracer.model.car import ROAD

TRACK = ring(40)
BLANK = blank_autopilot("classic", ROAD)


def bred(fitness=None, generations=1, preset="textbook", **settings):
    """Return the last breeding, where a car's fitness is by default its first gene."""
    algorithm = GeneticAlgorithm(make_settings(preset, **{"seed": 1, **settings}), BLANK)
    for _ in range(generations):
        genomes = algorithm.ask()
        values = genomes[:, 0].astype(float) if fitness is None else np.asarray(fitness, float)
        algorithm.tell(Scores.of(values), genomes[values.argmax()])
    return algorithm.breeding


def children(breeding):
    births = map(breeding.birth, range(len(breeding.offspring)))
    return [birth for birth in births if birth.kind == "child"]


def crossings(mate):
    """Return the genes of the children, of their parents and of their mates."""
    breeding = bred(mate=mate, crossover=1, mutation=0, select="random")
    births = [birth for birth in children(breeding) if birth.parent != birth.mates[0]]
    parents, mates = [birth.parent for birth in births], [birth.mates[0] for birth in births]
    return np.array([birth.genes for birth in births]), *breeding.genomes[[parents, mates]]


@pytest.mark.parametrize(
    ("select", "mate", "mutate"), list(itertools.product(SELECT, MATE, MUTATE))
)
def test_every_combination_repeats_for_any_workers_and_resumes_exactly(select, mate, mutate):
    settings = {"select": select, "mate": mate, "mutate": mutate, "seed": 5, "population": 13}
    whole = api.evolve(TRACK, generations=4, workers=1, **settings)
    random.seed(select)
    half = api.evolve(TRACK, generations=2, workers=3, **settings)
    resumed = api.Run.resume(half.files.checkpoint, generations=4, workers=2).finish()
    assert (resumed.last_genomes == whole.last_genomes).all()
    assert resumed.champion.genes == whole.champion.genes


@pytest.mark.parametrize("preset", ["default", "textbook"])
def test_each_tournament_is_won_by_its_fittest_car(preset):
    breeding = bred(preset=preset, tournament=4)
    entrants = breeding.tournaments
    assert entrants.shape == (66 if preset == "default" else 199, 4)
    winners = entrants[range(len(entrants)), breeding.scores.fitness[entrants].argmax(axis=1)]
    assert winners.tolist() == breeding.selected.tolist()
    assert {birth.parent for birth in children(breeding)} <= set(winners.tolist())


@pytest.mark.parametrize(
    ("select", "fitness", "shares"),
    [
        ("roulette", [1, 2, 3, 14], [0.05, 0.1, 0.15, 0.7]),
        ("roulette", [-10, -9, -7, -4], [0, 0.1, 0.3, 0.6]),
        ("roulette", [0, 0, 0, 0], [0.25] * 4),
        ("rank", [1, 2, 3, 1000], [1 / 16, 3 / 16, 5 / 16, 7 / 16]),
        ("tournament", [1, 2, 3, 1000], [1 / 64, 7 / 64, 19 / 64, 37 / 64]),
        ("best", [1, 2, 3, 4], [0, 0, 0.25, 0.75]),
        ("random", [1, 2, 3, 1000], [0.25] * 4),
    ],
)
def test_selection_gives_each_quarter_of_the_cars_its_share(select, fitness, shares):
    selected = bred(np.repeat(fitness, 500), select=select, population=2000, elite=0).selected
    assert np.bincount(selected // 500, minlength=4) / 2000 == pytest.approx(shares, abs=0.03)


@pytest.mark.parametrize(
    ("mate", "most_cuts"), [("one-point", 1), ("two-point", 2), ("uniform", 19)]
)
def test_a_swapping_crossover_takes_every_gene_from_one_of_the_two_parents(mate, most_cuts):
    child, parent, other = crossings(mate)
    assert ((child == parent) | (child == other)).all()
    cuts = np.diff(child == parent, axis=1).sum(axis=1)
    assert cuts.min() >= 1 and cuts.max() <= most_cuts and cuts.mean() > 0.4 * most_cuts


def test_a_blend_reaches_half_the_gap_beyond_each_parent():
    child, parent, other = crossings("blend")
    share = ((child - parent) / (other - parent))[abs(other - parent) > 0.01]
    assert np.percentile(share, [0, 25, 75, 100]) == pytest.approx([-0.5, 0, 1, 1.5], abs=0.06)


def test_sbx_spreads_half_of_the_genes_between_the_parents_and_half_outside():
    child, parent, other = crossings("sbx")
    spread = (2 * child - parent - other) / (parent - other)
    assert np.median(spread) == pytest.approx(1, abs=0.03) and spread.std() > 0.2


def test_a_differential_child_is_made_as_its_birth_says():
    breeding = bred(preset="default", generations=3)
    genes, top = breeding.genomes, set(breeding.scores.ranking()[:20].tolist())
    crossed = [birth for birth in children(breeding) if birth.mates]
    mirror = [*range(18, -1, -1), 19]  # the last ray points straight back
    mirrored = 0
    for birth in crossed:
        (first, second, *leaders), (towards, weight) = birth.mates, birth.shares
        own = genes[birth.parent]
        child = (
            own
            + towards * (genes[leaders].mean(axis=0) - own)
            + weight * (genes[first] - genes[second])
        )
        assert birth.after_crossover == pytest.approx(child, abs=1e-5) and set(leaders) <= top
        if (birth.after_mirroring != birth.after_crossover).any():
            assert birth.after_mirroring == pytest.approx((child + child[mirror]) / 2, abs=1e-5)
            mirrored += 1
    assert len(crossed) / len(children(breeding)) == pytest.approx(0.9, abs=0.08)
    assert mirrored / len(crossed) == pytest.approx(0.7 * 0.9**2, abs=0.13)


@pytest.mark.parametrize("mate", MATE)
@pytest.mark.parametrize("preset", ["default", "textbook"])
def test_with_every_operator_off_each_car_is_a_copy_of_its_recorded_parent(preset, mate):
    breeding = bred(preset=preset, mate=mate, crossover=0, mutation=0, population=31, generations=2)
    births = [breeding.birth(row) for row in range(31)]
    assert (breeding.offspring == breeding.genomes[[birth.parent for birth in births]]).all()
    assert not any(birth.mates or birth.mutated.any() for birth in births)


@pytest.mark.parametrize(
    ("settings", "size"),
    [
        ({"mutation_size": 0.2}, 0.2),
        ({"mutation_size": 0.2, "breeding": "vectorised"}, 0.2),
        ({"mutation_size": 0.4, "cooling": 0.5, "generations": 3}, 0.1),
        ({"mutation_size": 0.1, "mutate": "polynomial"}, 0.1 * 2**0.5),  # of a Laplace distribution
    ],
)
def test_mutation_has_its_chance_and_size(settings, size):
    births = children(bred(mutation=0.3, **settings))
    steps = np.array([birth.genes - birth.after_mirroring for birth in births])
    assert np.array([birth.mutated for birth in births]).mean() == pytest.approx(0.3, abs=0.03)
    assert steps[steps != 0].std() == pytest.approx(size, rel=0.1)


def test_a_reset_gene_is_drawn_as_in_the_first_generation():
    births = children(bred(mutate="reset", mutation=0.5, generations=8))
    new = np.concatenate([birth.genes[birth.mutated] for birth in births])
    assert np.percentile(new, [0, 25, 50, 100]) == pytest.approx([-1, -0.5, 0, 1], abs=0.08)


@pytest.mark.parametrize("elite", [0, 1, 30])
def test_the_elites_are_the_best_cars_and_the_only_ones_to_survive_a_textbook_generation(elite):
    breeding = bred(elite=elite, mutation=1)
    best = breeding.genomes[np.argsort(-breeding.genomes[:, 0])[:elite]]
    assert (breeding.offspring[:elite] == best).all()
    assert sum((breeding.genomes == car).all(axis=1).any() for car in breeding.offspring) == elite


def test_a_change_mid_run_is_logged_resumed_and_repeated(capsys):
    settings = make_settings(seed=2, population=20, mutation=0)
    with api.Run.start([api.load_track("oval")], settings) as run:
        run.step(settle=False)
        assert not any(birth.mutated.any() for birth in children(run.breeding))
        run.change(mutation=1.0, select="rank", tournament=3)
        run.step()
        assert all(birth.mutated.all() for birth in children(run.breeding))
        assert run.breeding.tournaments is None
        with pytest.raises(api.CornRacerError, match="mutation must be 0 to 1"):
            run.change(mutation=2)
    resumed = api.Run.resume(run.files.checkpoint, generations=6).finish()
    log = resumed.files.log.read_text()
    assert "# Changed select to rank, for the children of generation 2" in log
    assert main(shlex.split(log.splitlines()[1])[4:]) == 0
    with api.Run.resume("last") as repeated:
        assert repeated.files.log != resumed.files.log
        assert [past.mean_m for past in repeated.history] == [
            past.mean_m for past in resumed.history
        ]


def test_the_textbook_preset_laps_and_its_champion_is_its_fittest_car():
    run = api.evolve("oval", preset="textbook", seed=1, population=50, generations=10)
    best = [past.best_fitness for past in run.history]
    assert best == sorted(best) and run.champion.lap_s
    assert api.evaluate(run.champion.genes, "oval", fitness="plain").fitness[0] == best[-1]


def test_ten_clones_without_mutation_are_told_so_and_not_to_widen_the_road():
    run = api.evolve("hairpins", seed=1, population=10, mutation=0, generations=80)
    assert run.has_plateaued and run.history[-1].diversity < 0.05
    assert "mutation 0" in run.stall_cause() and "road" not in run.stall_cause()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--select rank --tournament 5", "--tournament does not apply"),
        ("--mutate reset --mutation-size 1", "--mutation-size does not apply"),
        ("--search cma --elite 2", "--elite does not apply"),
        ("--search cma --change 2:mutation=1", "--change does not apply"),
        ("--elite 200", "less than the population"),
        ("--rays 65", "3 to 64"),
        ("--from rookie --rays 9", "has 20 rays"),
        ("--fitness fastest", "FILE.py"),
        ("--weight speed=1", "no term speed"),
        ("--weight distance=nan", "weight of distance"),
        ("--change 3:population=9", "can change"),
        ("--change 3:elite=0.5", "3:elite=0.5"),
        ("--change 3:select=lottery", "lottery"),
        ("--select roulette --population 6000", "5,000"),
    ],
)
def test_a_setting_that_cannot_be_used_is_refused_before_anything_is_saved(
    words, cause, capsys, home
):
    assert main(["evolve", "oval", "--headless", *words.split()]) == 2
    assert cause in capsys.readouterr().err
    assert not home.logs.exists()


def test_the_csv_has_a_row_for_each_generation(tmp_path):

    words = (
        f"evolve oval --headless --seed 1 --population 12 --generations 3 --csv {tmp_path}/a.csv"
    )
    assert main(words.split()) == 0
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    first = api.evolve("oval", seed=1, population=12, generations=1)
    assert [row["generation"] for row in rows] == ["1", "2", "3"]
    assert float(rows[0]["mean_fitness"]) == pytest.approx(first.last_results.fitness.mean())
    assert float(rows[0]["diversity"]) == pytest.approx(first.last_genomes.std(axis=0).mean())
    assert int(rows[2]["evaluations"]) == 36 - sum(int(row["memo_hits"]) for row in rows)


def test_python_refuses_a_setting_that_cannot_apply_too():
    with pytest.raises(api.CornRacerError, match="elite does not apply"):
        api.evolve("oval", pilot="net", elite=1)
