"""Runs with a guide, faults or rivals: their defaults, and that they repeat."""

import json
import shlex

import numpy as np
import pytest
from guiding import CORRIDOR, HALL, TURN, guided_net

from cornracer import api
from cornracer.cli import main
from cornracer.evolve.beginning import with_defaults
from cornracer.evolve.settings import Settings
from cornracer.model.car import F1TENTH
from cornracer.share.runs import harmless_command

pytestmark = pytest.mark.usefixtures("short_validation")

TINY = api.Track("tiny", 1.8 * np.c_[np.cos(TURN), np.sin(TURN)], np.full(120, 1.4), True, F1TENTH)
DASH = api.Track("dash", CORRIDOR.centre[:9], CORRIDOR.widths[:9], False, F1TENTH)
SMALL = {"seed": 2, "population": 8, "pilot": "net", "starts": 5}


def own_fitness(results):
    return results.distance_m - 50 * results.crashed + results.clearance_m


@pytest.mark.parametrize(
    ("given", "pilot", "guided", "randomize"),
    [
        ({"car": "f1tenth"}, "classic", False, False),
        ({"car": "f1tenth", "pilot": "net"}, "net", True, True),
        ({"car": F1TENTH.changed(name="mine"), "pilot": "net"}, "net", True, True),
        ({"car": "f1tenth", "pilot": "net", "randomize": False}, "net", True, False),
        ({"pilot": "net"}, "net", False, False),
        ({"rivals": 2}, "net", True, False),
        ({"guided": True}, "net", True, False),
        ({"rivals": 2, "pilot": "classic"}, "classic", False, False),
    ],
)
def test_the_defaults_suit_the_car_and_the_law(given, pilot, guided, randomize):
    chosen = with_defaults(Settings(**given), [], None)
    assert (chosen.pilot, chosen.guided, chosen.randomize) == (pilot, guided, randomize)


RUNS = {
    "faults": (HALL, {}),
    "rivals": (HALL, {"rivals": 3}),
    "sprint": (CORRIDOR, {"rivals": 2, "both_directions": True}),
    "tiny loop": (TINY, {"rivals": 7}),
    "tiny sprint": (DASH, {"rivals": 1}),
    "traffic": (HALL, {"conditions": api.Conditions(traffic=1, sensor_noise=0.02)}),
    "genetic": (HALL, {"search": "tournament", "rivals": 1}),
    "classic": (HALL, {"pilot": "classic", "randomize": True, "rivals": 2}),
    "unguided": (HALL, {"guided": False}),
    "own fitness": (HALL, {"fitness": own_fitness, "rivals": 2}),
    "named fitness": (HALL, {"fitness": "smooth", "validation": 0}),
    "one start": (HALL, {"starts": 1, "rivals": 1, "max_speed": 3}),
}


@pytest.mark.parametrize("name", RUNS)
def test_a_run_resumes_exactly_on_any_number_of_workers(name):
    track, options = RUNS[name]
    options = SMALL | {"validation": 1} | options
    whole = api.evolve(track, generations=4, workers=1, **options)
    api.evolve(track, generations=2, workers=2, **options)
    code = {"fitness": own_fitness} if name == "own fitness" else {}
    resumed = api.Run.resume("last", generations=4, workers=1, **code).finish()
    assert resumed.history == whole.history
    assert whole.last_results.trial.has_stretches
    assert np.isfinite(whole.last_results.fitness).all()
    assert np.ptp(whole.last_results.fitness) > 0


@pytest.mark.parametrize(
    "words",
    [
        "oval --rivals 2 --randomize --fault-size 0.5 --max-speed 20",
        "oval --pilot classic --rivals 1",
        "oval --from rookie --max-speed 12",
        "--generated 1 --no-mapped --car f1tenth --pilot net --no-randomize",
        "--generated 1 --no-mapped --car f1tenth --pilot net --no-guided",
    ],
)
def test_a_champion_s_command_repeats_it(words, capsys):
    def champion(words):
        assert main([*words, "--workers", "1", "--json"]) == 0
        return api.load_autopilot(json.loads(capsys.readouterr().out)["autopilot"])

    small = "--headless --seed 1 --population 8 --starts 3 --generations 2 --validation 1"
    first = champion(f"evolve {words} {small}".split())
    assert "--repeat" not in first.command
    assert harmless_command(first.command) == first.command
    again = champion(shlex.split(first.command)[1:])
    assert (again.genes, again.max_speed, again.lap_s) == (
        first.genes,
        first.max_speed,
        first.lap_s,
    )


@pytest.mark.parametrize(("own", "given", "limit"), [(2, None, 2), (2, 3, 3), (None, 2, 2)])
def test_a_run_from_an_autopilot_keeps_its_limit_unless_it_is_given_one(own, given, limit):
    origin = guided_net(spread=0.01, max_speed=own)
    run = api.evolve(HALL, origin=origin, max_speed=given, generations=1, workers=1, **SMALL)
    saved = api.load_autopilot(run.files.autopilot)
    assert saved.guided
    assert api.replay(saved, HALL).telemetry["speed_command"].max() == limit
    assert run.last_results.speed.max() < limit * (1 + F1TENTH.vary_odometry)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--pilot classic --guided", "cannot be guided"),
        ("--from rookie --pilot net --guided", "not guided, and stays so"),
        ("--rivals 2 --traffic 2", "rivals or traffic"),
        ("--rivals 8", "0 to 7"),
        ("--max-speed 0.5", "max speed must be"),
        ("--max-speed nan", "max speed must be"),
        ("--no-mapped", "--generated"),
        ("--fault-size 0.5", "--randomize"),
    ],
)
def test_an_impossible_run_is_refused(words, cause, capsys, home):
    assert main(f"evolve oval --headless --generations 1 {words}".split()) == 2
    assert cause in capsys.readouterr().err
    assert not home.logs.exists()


def test_an_experiment_compares_faults_and_limits():
    vary = {"randomize": [False, True], "max_speed": [2, 3]}
    done = api.experiment(HALL, vary, 1, generations=1, workers=1, **SMALL)
    assert [run.champion.max_speed for run in done.runs] == [2, 3, 2, 3]
    alone = api.evolve(HALL, generations=1, workers=1, max_speed=3, **SMALL)
    fitnesses = [run.history[0].best_fitness for run in done.runs]
    assert fitnesses[1] != fitnesses[3] == alone.history[0].best_fitness
