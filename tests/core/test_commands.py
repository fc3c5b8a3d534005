import csv
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from cornracer import api
from cornracer.cli import main
from cornracer.store.home import PRESETS

ROOT = Path(__file__).parents[2]
SMALL = ["--headless", "--seed", "3", "--population", "30"]


@pytest.fixture
def run(capsys):
    def call(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return call


def python(*words, **options):
    return subprocess.Popen([sys.executable, *words], cwd=ROOT, text=True, **options)


def test_a_replay_repeats_the_trained_lap_and_its_telemetry_adds_up(run, tmp_path):
    evolved = run("evolve", "oval", *SMALL, "--generations", 12)
    file = tmp_path / "lap.csv"
    replayed = run("replay", evolved["autopilot"], "oval", "--headless", "--telemetry", file)
    assert replayed["lap_s"] == [evolved["lap_s"]]
    assert (replayed["laps"], replayed["crashed"], evolved["generations"]) == (1, False, 12)
    rows = list(csv.DictReader(file.read_text().splitlines()))
    t, x, y, speed = (np.array([float(row[n]) for row in rows]) for n in ("t", "x", "y", "speed"))
    assert np.diff(t) == pytest.approx(0.05)
    assert t[-2] < evolved["lap_s"] <= t[-1]
    assert np.hypot(np.diff(x), np.diff(y)).sum() == pytest.approx(
        np.trapezoid(speed, t), rel=0.002
    )


def test_the_logs_command_repeats_the_run(run):
    first = run(
        "evolve", "clover", "--headless", "--population", 20, "--generations", 4, "--mutation", 0
    )
    champion = api.load_autopilot(first["autopilot"])
    assert champion.command.rsplit(" --generations")[0] in Path(first["log"]).read_text()
    second = run(*shlex.split(champion.command)[1:])
    assert second["autopilot"] != first["autopilot"]
    assert api.load_autopilot(second["autopilot"]).genes == champion.genes


@pytest.mark.parametrize("track", PRESETS)
@pytest.mark.parametrize("autopilot", ["rookie", "ace"])
def test_the_shipped_autopilots_keep_lapping_the_presets(run, autopilot, track):
    assert run("replay", autopilot, track, "--headless", "--laps", 5)["laps"] == 5


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("replay nobody oval", "nobody: There is no such file or autopilot"),
        ("replay rookie nowhere", "nowhere: There is no such file or track"),
        ("replay rookie oval --car f1tenth", "drives the road car"),
        ("replay rookie oval --sensor-noise nan", "Sensor noise"),
        ("replay rookie oval --width nan", "NaN"),
        ("replay rookie oval --road-at 1e308 0", "two finite numbers"),
        (f"replay rookie oval --laps {'9' * 400}", "laps must be 1 to"),
        ("evolve", "Name a track"),
        ("evolve oval --population 1", "population must be 4 to"),
        ("evolve --resume last", "no run to resume"),
        ("evolve --resume last --seed 4", "keeps its own"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_input_exits_with_2_and_its_cause(words, cause, capsys, home):
    assert main([*words.split(), "--headless"]) == 2
    printed = capsys.readouterr()
    assert cause in printed.err
    assert not printed.out
    assert not list(home.folder.rglob("*.json"))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: api.evolve("oval", generations=-1), "generations"),
        (lambda: api.evolve("oval", seconds=np.nan), "seconds"),
        (lambda: api.evolve("oval", workers=-2), "workers"),
        (lambda: api.Run.start([api.load_track("oval")], workers=-2), "workers"),
        (
            lambda: api.Run.start([api.load_track("oval")], api.Settings(car="no-such-car")),
            "no-such-car",
        ),
        (lambda: api.track_from_line([(0, 0), ("far", 0)]), "pairs of numbers"),
        (lambda: api.track_from_line([(0, 0), (99, 0)], sides=[(8, 8)]), "2 points but 1"),
        (lambda: api.track_from_line([(0, 0), (99, 0)], car="no-such-car"), "no-such-car"),
        (lambda: api.evolve("oval", population="8"), "population"),
        (lambda: api.evolve("oval", populace=8), "no setting named populace"),
        (lambda: api.evolve("oval", generations=object()), "object is no plain value"),
        (lambda: api.evolve("oval", pilot="nett"), "nett"),
        (lambda: api.evolve("oval", population=8.5), "population"),
        (lambda: api.replay("ace", "oval", laps=1.5), "laps"),
        (lambda: api.replay("ace", "oval", seed=-1), "seed"),
        (lambda: api.load_track("oval", car="no-such-car"), "no-such-car"),
        (lambda: api.generate_track(1, "bus"), "bus"),
        (lambda: api.load_track("oval", scale=-1), "scale"),
        (lambda: api.load_track("oval", road_at=[1]), "two finite numbers"),
    ],
)
def test_bad_arguments_from_python_get_a_message_too(call, cause, home):
    with pytest.raises(api.CornRacerError, match=cause):
        call()
    assert not home.folder.exists()


def test_a_name_stands_for_its_track_or_autopilot():
    oval, ace = api.load_track("oval"), api.load_autopilot("ace")
    assert api.reference_lap("oval").time_s == api.reference_lap(oval).time_s
    assert api.load_track(api.save_track("oval", "mine")).fingerprint == oval.fingerprint
    assert api.driver_source("ace") == api.driver_source(ace)


def test_numpy_s_numbers_will_do_as_arguments():
    run = api.evolve("oval", seed=np.int64(1), population=8, generations=np.int32(2))
    assert len(run.history) == 2


def test_an_output_never_replaces_saved_work_or_an_input(run, tmp_path):
    evolved = run("evolve", "oval", *SMALL, "--generations", 1)
    (tmp_path / "a.csv").write_text("0,0\n100,0\n100,100\n0,100")
    paths = [tmp_path / "a.csv", *(Path(evolved[kind]) for kind in ("autopilot", "log", "run"))]
    for path in paths:
        before = path.read_bytes()
        assert main(["replay", "ace", str(paths[0]), "--headless", "--telemetry", str(path)]) == 2
        assert path.read_bytes() == before


@pytest.mark.parametrize("words", ["export ace -o", "track info oval --png"])
def test_a_folder_is_no_output(words):
    assert main([*words.split(), "."]) == 2


def test_a_home_that_cannot_be_written_gets_a_message(home, capsys):
    home.folder.write_text("a file in the way")
    assert main(["evolve", "oval", *SMALL]) == 2
    assert str(home.logs) in capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_run_resumes_to_the_champion_of_an_unbroken_one(stop, run, home):
    words = ["main.py", "evolve", "oval", *SMALL, "--generations", "100000"]
    process = python(*words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while not any("generation    5" in log.read_text() for log in home.logs.glob("*.log")):
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(getattr(signal, stop))
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode == 0) == (stop != "SIGKILL")
    assert all(entry.item for entry in home.autopilots.entries())
    generations = next(home.logs.glob("*.log")).read_text().count("\ngeneration") + 5
    resumed = run("evolve", "--resume", "last", "--headless", "--generations", generations)
    whole = run("evolve", "oval", *SMALL, "--generations", generations)
    champions = [api.load_autopilot(result["autopilot"]).genes for result in (resumed, whole)]
    assert champions[0] == champions[1]


def test_the_api_never_imports_pygame():
    script = """if True:
        import sys
        from cornracer import api
        api.replay("rookie", "oval")
        print("pygame" in sys.modules)
    """
    assert python("-c", script, stdout=subprocess.PIPE).communicate()[0] == "False\n"


def test_the_core_stays_within_its_arrays():
    """Compiled code checks no index, so run it once with the checks on."""
    script = """if True:
        from cornracer import api
        from cornracer.sim.simulator import Simulator
        hard = api.Conditions(sensor_noise=1.0, control_error="adversarial", traffic=3)
        api.evolve("hairpins", pilot="net", population=21, generations=2, seed=1, conditions=hard)
        run = api.evolve(api.track_from_line([(0, 0), (90, 9), (150, 90)]), generations=2, seed=1)
        Simulator(run.showcase.world).scan([0.1] * 50)
        racing = {"rivals": 2, "randomize": True, "rays": 64, "validation": 1}
        api.evolve("oval", population=9, generations=1, seed=1, **racing)
    """
    assert python("-c", script, env={**os.environ, "NUMBA_BOUNDSCHECK": "1"}).wait() == 0


def test_an_unseen_track_is_reported_as_a_replay_gives_it(run):
    evolved = run("evolve", "oval", *SMALL, "--generations", 6, "--test", "clover")
    replayed = run("replay", evolved["autopilot"], "clover", "--headless")
    assert [test["distance_m"] for test in evolved["tests"]] == [replayed["distance_m"]]
