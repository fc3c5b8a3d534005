"""Files as released versions saved them must keep opening."""

import base64
import functools
import json
import math
import operator
import shutil
from pathlib import Path

import pytest

from cornracer import api
from cornracer.app.core.profile import Preferences
from cornracer.base.files import read_json
from cornracer.challenges.duel import duel
from cornracer.store.laps import BestLap

FORMATS = Path(__file__).parents[1] / "formats"


def test_tracks_open_whole():
    ring, yard = (api.load_track(FORMATS / f"1-{n}.json") for n in ("track", "track-outline"))
    assert (ring.name, ring.closed, ring.bales.tolist()) == ("ring", True, [[0, 35]])
    assert ring.length_m == pytest.approx(2 * math.pi * 30, rel=0.02)
    assert yard.road.area == 80**2 - 30**2


@pytest.mark.parametrize("pilot", ["classic", "net"])
def test_an_autopilot_still_drives_its_lap_on_the_track_that_it_knows(pilot):
    autopilot = api.load_autopilot(FORMATS / f"1-{pilot}.json")
    saved = api.load_track(FORMATS / "1-track.json")
    ring = api.Track("ring", saved.centre, saved.widths, True)
    assert ring.fingerprint == autopilot.track_fingerprint
    assert api.replay(autopilot, ring).lap_s == [pytest.approx(autopilot.lap_s, rel=0.02)]


@pytest.mark.parametrize("kind", ["tournament", "cma", "cma-average", "cma-spread"])
def test_a_run_carries_on(kind, tmp_path):
    path = Path(shutil.copy(FORMATS / f"1-{kind}.run.json", tmp_path))
    before = json.loads(path.read_text())["history"]
    run = api.Run.resume(path, generations=4).finish()
    assert [past.best_m for past in run.history[:2]] == [past[1] for past in before]
    assert (len(run.history), run.settings.search) == (4, kind.split("-")[0])


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        ("1-cma.run", ("search", "sigma"), 0),
        ("1-cma.run", ("search", "sigma"), 1e308),
        ("1-cma-spread.run", ("search", "spread"), base64.b64encode(b"\xff" * 1600).decode()),
        ("1-cma-spread.run", ("search", "spread"), base64.b64encode(bytes(1599)).decode()),
        ("1-cma-spread.run", ("search", "spread"), base64.b64encode(bytes(400)).decode()),
        ("1-cma.run", ("champion", 0, 1), 1e308),
        ("1-tournament.run", ("history", 0, 8), base64.b64encode(b"\xff" * 80).decode()),
        ("1-tournament.run", ("generations_wanted",), -1),
        ("1-track-outline", ("outline", 0, 1, 1), 1e6),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_absurd_number_is_refused_by_the_file_s_name(name, place, value, tmp_path):
    saved = json.loads((FORMATS / f"{name}.json").read_text())
    functools.reduce(operator.getitem, place[:-1], saved)[place[-1]] = value
    (path := tmp_path / "bad.json").write_text(json.dumps(saved))
    with pytest.raises(api.CornRacerError, match=r"bad\.json: "):
        (api.Run.resume if name.endswith("run") else api.load_track)(path)


def test_a_duelist_still_beats_the_heuristic():
    table = duel([str(FORMATS / "1-duelist.json"), "heuristic"], rounds=3).table
    assert [row.driver for row in table][1:] == ["heuristic"]


def test_the_profile_opens():
    preferences = read_json(FORMATS / "1-preferences.json", Preferences, "preferences")
    assert (preferences.track, preferences.muted) == ("ring", True)
    assert read_json(FORMATS / "1-best-lap.json", BestLap, "a lap").lap_s == 12.5


def test_format_2_keeps_a_user_s_car_the_rays_and_the_operators(tmp_path):
    track = api.load_track(FORMATS / "2-track.json")
    autopilot = api.load_autopilot(FORMATS / "2-net.json")
    assert (track.car.latency, track.car.friction, len(autopilot.ray_angles)) == (0.1, 1.0, 5)
    assert autopilot.vehicle == track.car
    assert api.replay(autopilot, track).lap_s == [pytest.approx(autopilot.lap_s, rel=0.02)]
    path = shutil.copy(FORMATS / "2-tournament.run.json", tmp_path)
    run = api.Run.resume(path, generations=4).finish()
    assert (run.champion.vehicle, run.fitness.weights["crash"]) == (track.car, 1)
    assert (run.breeding.settings.select, run.breeding.settings.mutation) == ("rank", 0.5)


def as_saved_by_1_3_0(path):
    """Take what format 3 added out of a file."""

    def older(fields):
        new = ("guided", "max_speed", "mapped", "rivals")
        fields = {key: value for key, value in fields.items() if key not in new}
        return fields | ({"format": 2} if "format" in fields else {})

    path.write_text(json.dumps(json.loads(path.read_text(), object_hook=older)))
    return path


AS_IN_1_3_0 = {"car": "f1tenth", "pilot": "net", "generated": 1, "seed": 1, "population": 8}
AS_IN_1_3_0 |= {"guided": False, "randomize": False, "mapped": False, "workers": 1}


def test_an_earlier_net_for_a_real_car_carries_on_without_guide_faults_or_mapped_tracks(tmp_path):
    whole = api.evolve([], generations=3, **AS_IN_1_3_0)
    path = as_saved_by_1_3_0(api.evolve([], generations=1, **AS_IN_1_3_0).files.checkpoint)
    resumed = api.Run.resume(path, generations=3, workers=1).finish()
    assert (resumed.settings, resumed.history) == (whole.settings, whole.history)
    assert api.Run.repeat(path, workers=1).finish().history == whole.history


def test_an_earlier_experiment_repeats(tmp_path):
    done = api.experiment([], seeds=1, generations=2, **AS_IN_1_3_0)
    done.save(path := tmp_path / "old.json")
    again = api.Experiment.open(as_saved_by_1_3_0(path)).afresh().run(1)
    assert (again.plan, again.runs[0].history) == (done.plan, done.runs[0].history)


def test_an_earlier_run_can_be_shared(home, tmp_path):
    path = shutil.copy(FORMATS / "2-tournament.run.json", tmp_path)
    run = api.Run.repeat(path, generations=1, workers=1).finish()
    as_saved_by_1_3_0(run.files.checkpoint)
    written = api.share(run.tracks[0], autopilots=as_saved_by_1_3_0(run.files.autopilot))
    elsewhere = api.Home(tmp_path / "elsewhere")
    [received] = api.open_shared(written.path, elsewhere).autopilots
    again = api.Run.repeat(received.run, home=elsewhere, workers=1).finish()
    assert again.champion.genes == run.champion.genes


def test_format_3_keeps_the_guide_the_limit_and_the_rivals(tmp_path, short_validation):
    autopilot = api.load_autopilot(FORMATS / "3-guided.json")
    assert (autopilot.guided, autopilot.max_speed, len(autopilot.ray_angles)) == (True, 12, 5)
    drive = api.replay(autopilot, FORMATS / "1-track.json")
    assert drive.lap_s == [pytest.approx(autopilot.lap_s, rel=0.02)]
    assert drive.telemetry["speed_command"].max() == 12
    path = shutil.copy(FORMATS / "3-rivals.run.json", tmp_path)
    run = api.Run.resume(path, generations=3, workers=1).finish()
    assert (run.settings.rivals, run.settings.randomize, len(run.history)) == (2, True, 3)
    assert (run.champion.guided, run.champion.max_speed) == (True, 12)
