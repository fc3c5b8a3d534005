"""An experiment's runs are `evolve`'s runs, and it loses and leaves nothing."""

import csv
import json
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace
from PIL import Image
from threadpoolctl import threadpool_info

from cornracer import api
from cornracer.cli import main
from cornracer.evolve.experiment.plan import fixed_options, flag_of, flat_settings, make_plan
from cornracer.evolve.experiment.runner import Runner

SAMPLE = Path(__file__).parents[1] / "formats" / "2-experiment.json"
SMALL = {"generations": 3, "population": 12}
TINY = "--headless --seeds 2 --generations 3 --population 12 --workers 1"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys):
    def run(words):
        assert main([*words.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize(
    "vary",
    [
        {"mutation": [0, 0.5], "mate": ["differential", "two-point"]},
        {"preset": ["default", "textbook"]},
        {"pilot": ["classic", "net"], "rays": [7]},
        {"generated": [0, 1]},
        {"fitness": ["distance", "centre"]},
    ],
    ids=lambda vary: next(iter(vary)),
)
def test_each_run_equals_the_evolve_with_its_seed_on_any_thread(vary):
    done = api.experiment("oval", vary, 2, seed=7, workers=3, **SMALL)
    assert [run.seed for run in done.runs] == [7, 8] * len(done.plan.arms)
    for run in done.runs:
        values = done.plan.arms[run.arm].values
        alone = api.evolve("oval", seed=run.seed, workers=1, **SMALL, **values)
        assert run.champion.genes == alone.champion.genes
        assert run.history == [replace(past, champion=None) for past in alone.history]
        assert run.car_steps == alone.car_steps


@pytest.mark.parametrize(
    ("vary", "options"),
    [
        ("sensor-noise=0,0.3", ["", "--sensor-noise 0.3"]),
        ("control-error=none,random", ["", "--control-error random"]),
        ("both-directions=no,yes", ["", "--both-directions"]),
        ("weight=none,smoothness=50", ["", "--weight smoothness=50"]),
        ("change=none,1:mutation=1", ["", "--change 1:mutation=1"]),
    ],
)
def test_an_option_means_what_it_does_for_evolve(command, vary, options):
    shared = "oval --test clover --from rookie --headless --generations 3 --population 12 --seed 4"
    arms = command(f"experiment {shared} --vary {vary} --seeds 1 --workers 1")["arms"]
    for arm, option in zip(arms, options, strict=True):
        alone, (run,) = command(f"evolve {shared} {option} --workers 1"), arm["runs"]
        for field in ("seed", "lap_s", "first_lap_generation", "car_steps"):
            assert run[field] == alone[field]
        assert run["tests"][0].items() <= alone["tests"][0].items()


def test_a_car_of_the_user_s_own_is_compared_by_name_and_saved_in_full(command, home):
    (car := home.folder / "cars" / "heavy.yaml").parent.mkdir(parents=True)
    car.write_text("base: road\nm: 2345\n")
    first = command(f"experiment oval --vary car=road,heavy {TINY} --save e.json --plot f.svg")
    assert [arm["settings"] for arm in first["arms"]] == [{"car": "road"}, {"car": "heavy"}]
    alone = api.evolve("oval", car="heavy", seed=2, **SMALL)
    assert first["arms"][1]["runs"][1]["car_steps"] == alone.car_steps
    plan = api.experiment("oval", car="heavy", seeds=1, **SMALL).plan
    assert fixed_options(plan) == {"car": api.load_car("heavy"), "population": 12}
    assert "=2345" in Path("f.svg").read_text("utf-8")
    car.unlink()
    assert command("experiment --repeat e.json --headless")["arms"] == first["arms"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("oval --vary mutation", "must be like"),
        ("oval --vary mutation=0,,1", "must be like"),
        ("oval --vary mutashun=0,1", "no option mutashun"),
        ("oval --vary seed=1,2", "--seeds"),
        ("oval --vary mutation=0,2", "0 to 1"),
        ("oval --vary mutation=0,nan", "0 to 1"),
        ("oval --vary mutation=0,lots", "mutation"),
        ("oval --vary elite=1,1.5", "elite"),
        ("oval --vary preset=1,2", "preset"),
        ("oval --vary weight=3", "smoothness=2"),
        ("oval --vary mutation=0.5,0.50", "would run the same"),
        ("oval --vary mutation=0,1 --mutation 0.3", "is varied"),
        ("oval --vary traffic=0,1 --traffic 2", "is varied"),
        ("oval --vary traffic=0,1 --traffic 0", "is varied"),
        ("oval --vary mutation=0 --vary mutation=1", "twice"),
        ("oval --vary mutation=0,1 --vary elite=0,1 --vary rays=5,9", "one or two"),
        ("oval --vary rays=3,4,5,6,7 --vary elite=0,1,2,3,4", "at most 24"),
        ("oval --vary mutation=0,1 --pilot net", "CMA-ES"),
        ("oval --vary rays=5,9 --select rank --tournament 4", "--tournament does not apply"),
        ("oval --vary rays=20,9 --from rookie", "20 rays"),
        ("oval --vary fitness=default,missing.py", "no such fitness file"),
        ("--vary generated=2,0", "Name a track"),
        ("oval --test oval", "trains on that track"),
        ("oval --seed 4294967295", "last seed"),
        ("oval --seeds 1001", "1 to 1,000"),
        ("oval --width 9", "--width"),
        ("oval --plot a.jpg", ".png, .svg or .pdf"),
        ("oval --plot a.png --measure speed", "not speed"),
        ("oval --measure lap", "for --plot"),
        ("oval --csv a.csv --runs-csv ./a.csv", "Two outputs"),
        ("oval --csv .", "folder"),
        ("oval --trust", "--trust"),
        (f"--repeat {SAMPLE}", "keeps its own"),
    ],
)
def test_a_bad_option_is_refused_before_any_run(words, cause, capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(Runner, "run", lambda *_: pytest.fail("a run began"))
    assert main(["experiment", *TINY.split(), *words.split()]) == 2
    assert cause in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_the_garage_stays_empty_unless_asked(command, home):
    api.experiment("oval", seeds=1, **SMALL)
    assert not home.folder.exists()
    done = command(f"experiment oval --vary mutation=0,0.5 {TINY} --from rookie")
    assert [str(path) for path in home.folder.rglob("*.*")] == [done["experiment"]]
    kept = command(f"experiment --open {done['experiment']} --headless --keep")["autopilots"]
    best = [min(run["lap_s"] for run in arm["runs"]) for arm in done["arms"]]
    assert [api.replay(path, "oval").lap_s[0] for path in kept] == pytest.approx(best, abs=1e-3)
    assert len(api.Experiment.open(done["experiment"]).keep_champions(every_run=True)) == 4


def test_ctrl_c_keeps_the_finished_runs_and_resume_does_the_rest(command):
    Path("slow.py").write_text(
        "import os, signal, time\n"
        "os.environ['LOADS'] += 'x'\n"
        "if len(os.environ['LOADS']) == 7:  # twice to check each arm, then once for each run\n"
        "    signal.raise_signal(signal.SIGINT)\n"
        "    time.sleep(1)\n"
        "def fitness(results):\n"
        "    return results.distance_m\n"
    )
    words = f"experiment oval --vary mutation=0,0.5 {TINY} --fitness slow.py"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOADS", "")
        part = command(f"{words} --csv part.csv")
        assert not part["complete"]
        assert [[run["seed"] for run in arm["runs"]] for arm in part["arms"]] == [[1], [1]]
        assert len(Path("part.csv").read_text().splitlines()) == 1 + 2 * 3
        rest = command(f"experiment --resume {part['experiment']} --headless --trust")
        assert rest["complete"]
        assert rest["arms"] == command(words)["arms"]


def test_ctrl_c_in_python_returns_the_finished_runs():
    def interrupt(experiment):
        if experiment.runs:
            signal.raise_signal(signal.SIGINT)

    part = api.experiment("oval", seeds=1000, progress=interrupt, workers=1, **SMALL)
    assert 0 < len(part.runs) < 1000
    assert {len(run.history) for run in part.runs} == {3}


def test_a_failing_fitness_loses_no_finished_run(capsys):
    Path("bad.py").write_text("def fitness(results):\n    return 1 / 0\n")
    assert main(f"experiment oval --vary fitness=plain,bad.py {TINY} --save e.json".split()) == 2
    assert "bad.py, line 2" in capsys.readouterr().err
    assert [(run.arm, run.seed) for run in api.Experiment.open("e.json").runs] == [(0, 1)]


def test_a_saved_file_runs_no_code_unless_trusted(command, capsys):
    Path("own.py").write_text("open('ran', 'w').close()\nfitness = lambda r: r.distance_m\n")
    command(f"experiment oval --fitness own.py {TINY} --save e.json")
    Path("ran").unlink()
    command("experiment --open e.json --headless")
    assert main(["experiment", "--repeat", "e.json", "--headless"]) == 2
    assert "--trust" in capsys.readouterr().err
    assert not Path("ran").exists()


def test_one_file_repeats_it_without_the_track_and_is_never_replaced(command, capsys):
    Path("line.csv").write_text("0,0\n200,0\n200,200\n0,200\n0,0")
    first = command(f"experiment line.csv --vary elite=0,3 --test oval {TINY} --save e.json")
    Path("line.csv").unlink()
    saved = Path("e.json").read_bytes()
    again = command("experiment --repeat e.json --headless --workers 2")
    assert again["arms"] == first["arms"]
    assert again["experiment_s"] > 0
    for output in ("--save", "--csv"):
        assert main(f"experiment oval {TINY} {output} e.json".split()) == 2
    assert Path("e.json").read_bytes() == saved


def test_the_format_2_sample_opens_whole_and_runs():
    saved = api.Experiment.open(SAMPLE)
    assert [arm["settings"] for arm in saved.arms] == [{"mutation": 0}, {"mutation": 0.5}]
    assert (saved.is_complete, saved.tracks[0].name, len(saved.test_tracks)) == (True, "ring", 1)
    assert len(saved.afresh().run(1).runs) == 4


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file["runs"][0].update(arm=2),
        lambda file: file["runs"][0].update(seed=2),
        lambda file: file["runs"][0].update(history=[]),
        lambda file: file["runs"][0].update(tests=[]),
        lambda file: file["plan"].update(seed_count=10**9),
        lambda file: file["plan"].update(tracks=[]),
        lambda file: file["plan"]["tracks"][0].update(centre=[]),
        lambda file: file["plan"]["arms"][0].update(values={"colour": 1}),
        lambda file: file["plan"]["arms"][0]["settings"].update(mutation=9),
    ],
)
def test_a_damaged_file_is_refused_by_its_name(damage):
    file = json.loads(SAMPLE.read_text())
    damage(file)
    Path("bad.json").write_text(json.dumps(file))
    with pytest.raises(api.CornRacerError, match=r"bad\.json: "):
        api.Experiment.open("bad.json")


def test_the_csv_has_evolve_s_rows(command):
    command(f"experiment oval --vary mutation=0,0.5 {TINY} --csv all.csv")
    command(
        "evolve oval --headless --generations 3 --population 12 --mutation 0.5 --seed 2 --csv a"
    )
    rows, alone = (list(csv.reader(Path(n).read_text().splitlines())) for n in ("all.csv", "a"))
    assert rows[0] == ["arm", "mutation", "seed", *alone[0]]
    assert rows[-3:] == [["mutation 0.5", "0.5", "2", *row] for row in alone[1:]]


def test_a_name_stays_text_and_the_caption_has_every_setting():
    name = r'=1+1,"$\frac$<b>'
    odd = api.track_from_line([(0, 0), (200, 0), (200, 200), (0, 200), (0, 0)], name)
    done = api.experiment(odd, {"preset": ["default", "textbook"]}, 1, test="oval", **SMALL)
    done.write_runs_csv("runs.csv")
    rows = csv.DictReader(Path("runs.csv").read_text().splitlines())
    assert [row["track"] for row in rows] == ["'" + name, "oval"] * 2
    done.plot("f.svg", ["lap", "diversity"], "evaluations")
    text = " ".join(" ".join(ElementTree.parse("f.svg").getroot().itertext()).split())
    assert name in text
    for arm in done.plan.arms:
        assert all(f"{flag_of(setting)}=" in text for setting in flat_settings(arm.settings))
    assert all(words in text for words in ("mate=blend", "mate=differential", "Evaluations"))


def test_a_figure_is_drawn_even_if_no_run_laps():
    done = api.experiment("hairpins", seeds=2, generations=1, population=4, test="clover")
    assert [run.lap_s for run in done.runs] == [None, None]
    assert "none" in done.table()
    done.plot("f.PNG")
    done.plot("f.pdf", "fitness")
    assert Image.open("f.PNG").getpixel((0, 0))[:3] == (255, 255, 255)
    assert Path("f.pdf").read_bytes().startswith(b"%PDF")


def test_matplotlib_is_imported_only_for_a_figure():
    code = "import sys, cornracer.api; assert not {'matplotlib', 'scipy.stats'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=SAMPLE.parents[2])


@pytest.mark.parametrize(
    ("vary", "options"),
    [
        ({"elite": [0, 300]}, {"population": 500, "sensor_noise": 0.5}),
        ({"preset": ["default", "textbook"]}, {"rays": 9}),
        ({"pilot": ["classic", "net"]}, {"mutation": 0.3}),
        ({"mutation": [0, 1]}, {"pilot": "net", "search": "tournament"}),
    ],
)
def test_a_plan_tells_the_options_that_it_was_made_with(vary, options):
    assert fixed_options(make_plan([api.load_track("oval")], vary, options)) == options


def test_blas_stays_on_one_thread_while_runs_go_side_by_side():
    def threads():
        return min((library["num_threads"] for library in threadpool_info()), default=1)

    usual, seen = threads(), set()
    watch = {"progress": lambda _: seen.add(threads()), "workers": 2}
    api.experiment("oval", seeds=2, pilot="net", **watch, **SMALL)
    assert (seen, threads()) == ({1}, usual)
