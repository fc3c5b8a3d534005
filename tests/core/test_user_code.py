"""A user's own fitness and operators, and outside optimisers that call `api.evaluate`."""

import random
import shutil

import numpy as np
import pytest
from deap import base, tools
from shapes import ring

from cornracer import api
from cornracer.cli import main

SMALL = {"seed": 1, "population": 30, "generations": 8}


def near_200_m(results):
    return -abs(results.distance_m - 200)


def evolve_with(path, *words):
    return main(
        ["evolve", "oval", "--headless", "--population", "12", "--fitness", str(path), *words]
    )


@pytest.mark.parametrize("more", [{}, {"search": "cma"}, {"starts": 1, "validation": 0}])
def test_the_fitness_chooses_the_champion_too(more):
    run = api.evolve("oval", fitness=near_200_m, **SMALL, **more)
    distance = api.replay(run.champion, "oval").distance_m
    assert -abs(distance - 200) == max(past.best_fitness for past in run.history)
    assert any(past.best_m > 400 for past in run.history) and abs(distance - 200) < 60


@pytest.mark.parametrize("seed", range(3))
def test_a_term_that_grows_with_the_laps_weighs_the_same_for_the_champion_as_in_selection(seed):
    def easy_on_the_tyres(results):
        bonus = np.where(results.finished, 8000 / results.lap_s, 0)
        return results.distance_m + bonus - 5 * results.grip_used * results.time_s

    run = api.evolve("oval", fitness=easy_on_the_tyres, seed=seed, population=60, generations=12)
    champion = api.evaluate(run.champion.genes, "oval", fitness=easy_on_the_tyres).fitness[0]
    for genes in run.last_genomes[run.last_results.fitness > champion]:
        assert len(api.replay(run.champion.with_genes(genes), "oval", laps=5).lap_s) < 5
    assert len(api.replay(run.champion, "oval", laps=5).lap_s) == 5


def test_a_champion_that_laps_but_has_not_passed_validation_is_reported_so(tmp_path, capsys):
    body = "results.distance_m - 1000 * results.finished"  # it pays for crashing late
    (path := tmp_path / "mine.py").write_text(
        f"import numpy as np\nfitness = lambda results: {body}"
    )
    assert evolve_with(path, "--seed", "1", "--population", "200", "--generations", "9") == 0
    assert "has not passed validation" in capsys.readouterr().out
    assert evolve_with("default", "--seed", "1", "--population", "200", "--generations", "1") == 0
    assert "validation" not in capsys.readouterr().out


def punishing_finishers(results):
    return results.distance_m - 50 * results.crashed - 2 * results.time_s * results.finished


@pytest.mark.parametrize("fitness", [punishing_finishers, lambda results: results.speed])
@pytest.mark.parametrize("seed", [1, 3, 4])
def test_once_a_car_has_passed_each_champion_is_fitter_and_replaces_the_last(fitness, seed, home):
    run = api.evolve("oval", fitness=fitness, seed=seed, population=40, generations=12)
    champions = [run.champion_of(past.number) for past in run.history if past.champion]
    passed = [len(api.replay(one, "oval", laps=5).lap_s) == 5 for one in champions]
    genes = [one.genes for one in champions[int(np.argmax(passed)) :]]
    values = api.evaluate(genes, "oval", fitness=fitness).fitness
    assert len(values) > 1 and (np.diff(values) > 0).all()
    assert list(home.autopilots.folder.glob("*.json")) == [run.files.autopilot]


@pytest.mark.parametrize("scale", [1, 1000])
def test_an_older_checkpoint_keeps_the_better_champion_even_in_other_units(scale):
    def speed(results):
        return results.speed

    first = api.evolve("oval", fitness=speed, seed=3, population=40, generations=2)
    older = first.files.checkpoint.read_bytes()
    best = api.Run.resume("last", fitness=speed, generations=12).finish()
    saved = best.files.autopilot.read_bytes()
    first.files.checkpoint.write_bytes(older)
    api.Run.resume("last", fitness=lambda results: scale * results.speed, generations=4).finish()
    assert best.files.autopilot.read_bytes() == saved


@pytest.mark.parametrize("pilot", ["classic", "net"])
def test_the_fitness_chooses_the_champion_where_the_trial_varies(pilot):
    def near_250_m_a_start(results):
        return -abs(results.distance_m - 2 * 250)

    noise = api.Conditions(sensor_noise=0.1)
    options = {"pilot": pilot, "conditions": noise, "seed": 3, "population": 40, "generations": 12}
    champion = api.evolve(ring(200), fitness=near_250_m_a_start, **options).champion
    assert 150 < api.replay(champion, ring(200), conditions=noise).distance_m < 350


@pytest.mark.parametrize("search", ["tournament", "cma"])
def test_a_fitness_may_compare_the_cars_with_each_other(search):
    def standardised(results):
        value = results.distance_m + 10 * results.speed * results.finished
        return (value - value.mean()) / value.std()

    run = api.evolve("oval", fitness=standardised, search=search, **SMALL)
    laps = [past.lap_s for past in run.history if past.lap_s]
    assert laps[-1] < 0.9 * laps[0]


def test_a_run_is_not_repeated_unasked_with_an_edited_fitness_file(tmp_path, capsys):
    (path := tmp_path / "mine.py").write_text("def fitness(results):\n    return results.speed")
    repeat = ["evolve", "--repeat", str(api.evolve("oval", fitness=path, **SMALL).files.checkpoint)]
    assert main([*repeat, "--headless"]) == 0
    path.write_text("def fitness(results):\n    return -results.speed")
    assert main([*repeat, "--headless"]) == 2
    assert "has been edited" in capsys.readouterr().err
    assert main([*repeat, "--headless", "--fitness", str(path)]) == 0


def test_a_fitness_for_slow_laps_gets_a_slow_champion():
    def slow(results):
        return np.where(results.finished, results.lap_s, 0)

    quick, slowest = (
        api.evolve("oval", fitness=one, **SMALL).champion for one in ("default", slow)
    )
    assert slowest.lap_s > 2 * quick.lap_s


def test_a_fitness_that_changes_its_arrays_changes_nothing_else():
    def careless(results):
        fitness = results.distance_m
        fitness *= -1
        return fitness

    run = api.evolve("oval", fitness=careless, **SMALL)
    assert (run.last_results.fitness == -run.last_results.distance_m).all()
    assert run.history[0].mean_m > 0


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "line 4: The fitness failed with ZeroDivisionError"),
        ("return results.lap_s * np.nan", "line 3: The fitness returned NaN"),
        ("return results.distance_m + np.inf", "line 3: The fitness returned inf"),
        ("return results.distance_m[:, None]", "line 3: The fitness returned shape (12, 1)"),
        ("return 5", "line 3: The fitness returned shape ()"),
        ("pass", "line 3: The fitness returned None"),
        ("raise SystemExit", "line 4: The fitness failed with SystemExit"),
        ("return (", "line 4: The fitness file failed with SyntaxError"),
    ],
)
def test_a_bad_fitness_file_is_reported_with_its_line(body, message, tmp_path, capsys):
    (path := tmp_path / "mine.py").write_text(
        f"import numpy as np\n\ndef fitness(results):\n    {body}\n"
    )
    assert evolve_with(path) == 2
    assert f"{path}, {message}" in capsys.readouterr().err


@pytest.mark.parametrize("failing_call", range(5, 11))  # in training, and in validation
def test_a_run_that_its_fitness_stopped_loses_nothing(failing_call):
    calls = []

    def sound(results):
        return results.distance_m - results.time_s

    def flaky(results):
        calls.append(len(results))
        return sound(results) / (len(calls) != failing_call or np.nan)

    with pytest.raises(api.CornRacerError, match="NaN"):
        api.evolve("oval", fitness=flaky, **SMALL)
    with pytest.raises(api.CornRacerError, match="Pass it as fitness="):
        api.Run.resume("last")
    run = api.Run.resume("last", fitness=sound)
    assert len(run.history) >= 1
    unbroken = api.evolve("oval", fitness=sound, **SMALL)
    assert run.finish().champion.genes == unbroken.champion.genes
    assert [past.mean_m for past in run.history] == [past.mean_m for past in unbroken.history]


def test_a_resumed_run_scores_its_survivors_and_champion_by_the_edited_fitness(tmp_path):
    (path := tmp_path / "mine.py").write_text(
        "def fitness(results):\n    return results.distance_m"
    )
    assert api.evolve("oval", fitness=path, **SMALL).champion.lap_s
    path.write_text("def fitness(results):\n    return -results.distance_m")
    run = api.Run.resume("last", generations=10).finish()
    assert run.history[-1].memo_hits > 0
    assert (run.last_results.fitness == -run.last_results.distance_m).all()
    assert api.load_autopilot(run.files.autopilot).lap_s is None


def test_a_checkpoint_from_elsewhere_runs_no_python_file_unasked(tmp_path, capsys):
    (path := tmp_path / "mine.py").write_text("def fitness(results):\n    return results.speed")
    elsewhere = shutil.copy(api.evolve("oval", fitness=path, **SMALL).files.checkpoint, tmp_path)
    assert main(["evolve", "--resume", elsewhere, "--headless"]) == 2
    assert "name it with --fitness" in capsys.readouterr().err
    assert main(["evolve", "--resume", elsewhere, "--headless", "--fitness", str(path)]) == 0


def stock_toolbox():
    toolbox = base.Toolbox()
    toolbox.register("select", tools.selRoulette)
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.3, indpb=0.2)
    return toolbox


def test_a_toolbox_of_stock_operators_repeats_and_resumes():
    whole = api.evolve(ring(), toolbox=stock_toolbox(), **SMALL)
    random.seed(3)
    api.evolve(ring(), toolbox=stock_toolbox(), **{**SMALL, "generations": 3})
    with pytest.raises(api.CornRacerError, match="Pass it as toolbox="):
        api.Run.resume("last")
    resumed = api.Run.resume("last", toolbox=stock_toolbox(), generations=8).finish()
    assert (resumed.last_genomes == whole.last_genomes).all()
    assert "--mate python" in resumed.files.log.read_text()


def test_a_toolbox_replaces_only_the_operators_that_it_has_even_for_a_net():
    def set_first_gene(individual):
        individual[0] = 7 + np.random.random()
        return (individual,)

    toolbox = base.Toolbox()
    toolbox.register("mutate", set_first_gene)
    first, second = (api.evolve(ring(), pilot="net", toolbox=toolbox, **SMALL) for _ in "ab")
    assert (first.settings.search, first.settings.mate) == ("tournament", "differential")
    assert (first.last_genomes[-10:, 0] >= 7).all()
    assert (first.last_genomes == second.last_genomes).all()


@pytest.mark.parametrize(
    ("stage", "operator", "message"),
    [
        ("select", lambda cars, k: cars[:1], "select must return 10 individuals"),
        ("mate", lambda a, b: (a[:5], b[:5]), "mate must return 2 individuals of 20 genes"),
        ("mutate", lambda one: one, "mutate must return 1 individuals"),
        ("mutate", lambda one: ([np.nan] * 20,), "NaN"),
        ("mutate", lambda one: one[99], r"test_user_code.py, line \d+: .*IndexError"),
    ],
)
def test_a_bad_operator_is_named(stage, operator, message):
    toolbox = base.Toolbox()
    toolbox.register(stage, operator)
    with pytest.raises(api.CornRacerError, match=message):
        api.evolve(ring(), toolbox=toolbox, **SMALL)


@pytest.mark.parametrize(
    ("pilot", "car"), [("classic", "road"), ("net", "road"), ("classic", "f1tenth")]
)
def test_evaluate_agrees_with_a_replay_and_writes_nothing(pilot, car, home):
    track = api.generate_track(2, car)
    genes = np.zeros((12, 20 if pilot == "classic" else 332))
    genes[:, :20] = np.random.default_rng(1).normal(0.1, 0.04, (12, 20))
    genes[0, :20] = 0.002 * (1 + np.cos(np.linspace(-3, 3, 20)))
    results = api.evaluate(genes, track, pilot=pilot)
    assert np.isfinite(results.fitness).all() and results.fitness.shape == (12,)
    for row, genome in enumerate(genes):
        replay = api.replay(api.autopilot_from_genes(genome, pilot, car), track)
        if replay.lap_s:
            assert results.lap_s[row] == replay.lap_s[0]
        else:
            assert np.isnan(results.lap_s[row])
            assert (results.distance_m[row], results.crashed[row]) == (
                replay.distance_m,
                replay.crashed,
            )
    assert not home.folder.exists()


def test_evaluate_scores_a_first_generation_as_evolve_does():
    run = api.evolve("clover", seed=1, generations=1, validation=0, fitness="plain")
    assert (api.evaluate(run.last_genomes, "clover").fitness == run.last_results.fitness).all()


def test_evaluate_keeps_a_track_until_its_file_changes():
    path, genes = api.save_track(ring(), "mine"), api.load_autopilot("rookie").genes
    first, second = (api.evaluate(genes, "mine") for _ in "ab")
    assert first.trial.world is second.trial.world
    path.write_bytes(api.save_track(ring(160), "larger").read_bytes())
    assert api.evaluate(genes, "mine").distance_m[0] > 1.9 * first.distance_m[0]


@pytest.mark.parametrize(
    ("genes", "pilot", "message"),
    [
        ([[0.1] * 20, [np.nan] * 20], "classic", "Genome 1"),
        ([[0.1] * 20, [0.1] * 19], "classic", "table of numbers"),
        (np.zeros((0, 20)), "classic", "shape"),
        (np.zeros((2, 2, 20)), "classic", "shape"),
        (np.zeros((2, 20)), "net", "No net autopilot has 20 genes"),
        (np.zeros((2, 20)), "tree", "tree"),
    ],
)
def test_evaluate_names_what_is_wrong_with_the_genes(genes, pilot, message):
    with pytest.raises(api.CornRacerError, match=message):
        api.evaluate(genes, "oval", pilot=pilot)
