"""One file to share or hand in: written in one home folder, and opened in another."""

import functools
import json
import operator
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
from shapes import lap_along

from cornracer import api
from cornracer.cli import main
from cornracer.evolve.checkpoint import saved_runs
from cornracer.model.car import ROAD
from cornracer.share.runs import harmless_command
from cornracer.store.home import Home

SAMPLE = Path(__file__).parents[1] / "formats" / "3-shared.cornracer"
TURN = np.linspace(0, 2 * np.pi, 60)
RING = api.track_from_line(np.c_[40 * np.cos(TURN), 30 * np.sin(TURN)], "ring")
CHANGE = {"generation": 1, "setting": "select", "value": "rank"}
SMALL = {"population": 12, "generations": 4, "seed": 5, "workers": 1}


@pytest.fixture
def ada(tmp_path):
    """The sender's home folder. `home` is the receiver's."""
    return Home(tmp_path / "ada")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edited_sample(tmp_path, *changes):
    saved = json.loads(SAMPLE.read_text("utf-8"))
    for place, value in changes:
        parent = functools.reduce(operator.getitem, place[:-1], saved)
        parent[place[-1]] = value(parent[place[-1]]) if callable(value) else value
    (path := tmp_path / "edited.cornracer").write_text(json.dumps(saved))
    return path


def test_the_sample_opens_whole(home):
    opened = api.open_shared(SAMPLE)
    assert (opened.sender, opened.track.name, opened.cars) == ("Sample", "ring", ["slippery"])
    assert home.cars.load("slippery").friction == opened.track.car.friction == 1.0
    [ghost], [pilot] = home.friends.rivals_on(opened.track)
    assert (ghost.driver, ghost.standing.lap_s, ghost.flying.lap_s) == ("Sample", 20, 18)
    assert api.replay(pilot, opened.track).lap_s == [pytest.approx(pilot.lap_s, rel=0.02)]
    run = api.Run.repeat(opened.autopilots[0].run, workers=1, generations=1).finish()
    assert (run.settings.seed, run.settings.select, run.origin.vehicle.friction) == (5, "rank", 1)


@pytest.mark.parametrize(
    "settings",
    [
        {"car": ROAD.changed(name="slippery", friction=1.0), "select": "rank"},
        {"origin": "rookie", "pilot": "net", "generated": 1, "generations": 2},
    ],
    ids=["own car", "origin and a generated track"],
)
def test_a_teacher_repeats_a_run_by_its_command_and_gets_the_champion(ada, home, settings, capsys):
    champion = api.evolve(RING, home=ada, **SMALL | settings).champion
    path = shutil.copy(api.share(RING, home=ada).path, ada.folder.parent)
    shutil.rmtree(ada.folder)
    [received] = api.open_shared(path).autopilots
    assert saved_runs(home) == []  # so `--resume last` still means the teacher's own
    words = shlex.split(home.autopilots.load(received.autopilot.name).command)[1:]
    assert main([*words, "--workers", "1", "--json"]) == 0
    again = api.load_autopilot(json.loads(capsys.readouterr().out)["autopilot"])
    assert (again.genes, again.vehicle) == (champion.genes, champion.vehicle)


def test_open_repeat_tells_an_honest_champion_from_an_edited_one(ada, capsys):
    api.evolve(RING, home=ada, **SMALL)
    path = api.share(RING, home=ada).path
    for is_honest in (True, False):
        assert main(["open", str(path), "--repeat", "--workers", "1", "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["autopilots"][0]["same_champion"] is is_honest
        saved = json.loads(path.read_text())
        saved["autopilots"][0]["autopilot"]["genes"][0] += 0.5
        path.write_text(json.dumps(saved))


def test_a_run_travels_on_with_its_autopilot_but_not_with_an_edited_one(ada, home):
    champion = api.evolve(RING, home=ada, **SMALL).champion
    edited = champion.with_genes(np.array(champion.genes) + 1)
    written = api.share(RING, autopilots=[champion, edited], home=ada)
    assert [bool(one.run) for one in written.contents.autopilots] == [True, False]
    assert ["No saved run" in note for note in written.notes] == [True]
    received = api.open_shared(written.path).autopilots[0].autopilot
    assert api.share("ring").contents.autopilots == []  # Ada's are not the receiver's own
    passed_on = api.share("ring", autopilots=received.name).contents.autopilots
    assert passed_on[0].run == written.contents.autopilots[0].run


def test_a_python_fitness_is_named_plainly_and_neither_it_nor_its_path_is_sent(ada, tmp_path):
    (code := tmp_path / "secret.py").write_text("def fitness(r):\n    return r.distance_m\n")
    champion = api.evolve(RING, home=ada, fitness=code, **SMALL).champion
    written = api.share(RING, home=ada)
    assert "secret" not in written.path.read_text()
    [received] = api.open_shared(written.path).autopilots
    assert "a fitness written in Python" in received.note
    assert received.note in written.notes[0]
    with pytest.raises(api.CornRacerError, match="Python"):
        api.Run.repeat(received.run)
    assert api.Run.repeat(received.run, fitness=code, workers=1).finish().champion.genes == (
        champion.genes
    )


def test_opening_overwrites_nothing_and_a_second_time_adds_nothing(home, tmp_path):
    theirs = api.open_shared(SAMPLE, Home(tmp_path / "elsewhere"))
    api.save_track("oval", "ring")
    api.save_autopilot(api.load_autopilot("rookie"), theirs.autopilots[0].autopilot.name)
    home.cars.add(ROAD.changed(friction=0.5), "slippery")
    home.best_laps.save(theirs.track, theirs.track.car, False, lap_along(theirs.track, 50))
    before = files_in(home.folder)
    opened = api.open_shared(SAMPLE)
    assert before.items() < files_in(home.folder).items()
    assert (opened.track.name, opened.cars) == ("ring-2", ["slippery-2"])
    pilot = opened.autopilots[0].autopilot
    assert (pilot.name, pilot.track) == ("ring-classic-2", "ring-2")
    assert [lap.lap_s for lap in home.best_laps.load(opened.track, pilot.vehicle).values()] == [50]
    home.tracks.rename(opened.track_path, "mine now")
    renamed, _ = home.autopilots.rename(home.autopilots.find(pilot.name), "hers")
    before = files_in(home.folder)
    assert (api.open_shared(SAMPLE).added, files_in(home.folder)) == ([], before)
    assert [one.name for one in home.friends.rivals_on(opened.track).autopilots] == ["hers"]
    home.autopilots.delete(renamed)
    assert home.friends.rivals_on(opened.track).autopilots == []
    assert home.friends.rivals_on(api.load_track("oval")) == ([], [])


LAP, PILOT, RUN = (
    ("ghosts", 0, "standing"),
    ("autopilots", 0, "autopilot"),
    ("autopilots", 0, "run"),
)


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (("format",), 99, "newer"),
        (("sender",), " \n", "name cannot be empty"),
        (("track", "centre"), lambda rows: rows[:2], "The track"),
        (("track", "car", "base"), "boat", "not based on"),
        ((*PILOT, "genes"), [1.0], "genes"),
        ((*PILOT, "lap_s"), -1, "No lap"),
        ((*PILOT, "name"), "", "Autopilot 1"),
        ((*RUN, "settings", "fitness"), "mine.py", "only data"),
        ((*RUN, "settings", "car"), "mine.yaml", "settings"),
        ((*RUN, "settings", "guided"), True, "settings"),
        ((*PILOT, "max_speed"), 5, "settings"),
        ((*RUN, "settings", "starts"), None, "settings"),
        ((*RUN, "settings", "changes"), [CHANGE | {"value": "a b"}, CHANGE], "settings"),
        ((*RUN, "generations_wanted"), None, "settings"),
        ((*RUN, "tracks", 0, "centre"), [], "damaged"),
        ((*LAP, "ghost", 3, 1), float("nan"), "damaged"),
        ((*LAP, "ghost", 3, 1), 1e300, "no lap"),
        ((*LAP, "ghost", 3, 1), 500, "leaves the road"),
        ((*LAP, "lap_s"), 5, "clock"),
        (LAP, lambda _: msgspec.to_builtins(lap_along(RING, 0.5)), "faster"),
        (LAP, lambda _: msgspec.to_builtins(lap_along(RING.reversed(), 20)), "whole"),
        ((*LAP, "ghost"), lambda rows: [rows[0], [20, *rows[1][1:]]], "whole"),
        ((*LAP, "ghost"), lambda rows: rows[:1] * 200_000 + rows, "at most"),
        (("ghosts",), lambda ghosts: ghosts * 21, "length"),
    ],
    ids=lambda value: "" if callable(value) else str(value)[-24:],
)
def test_one_bad_part_refuses_the_whole_file(home, tmp_path, place, value, cause):
    with pytest.raises(api.CornRacerError, match=rf"edited\.cornracer: .*{cause}"):
        api.open_shared(edited_sample(tmp_path, (place, value)))
    assert not home.folder.exists()


def test_a_file_over_the_limit_is_refused_by_its_size(tmp_path):
    with (path := tmp_path / "big.cornracer").open("wb") as file:
        file.truncate(51_000_000)
    for read in (api.open_shared, api.load_track):
        with pytest.raises(api.CornRacerError, match="limit is 50 MB"):
            read(path)


def test_a_write_that_fails_takes_back_the_earlier_ones(home):
    home.folder.mkdir()
    (home.folder / "profile").write_text("in the way")
    with pytest.raises(api.CornRacerError, match="profile"):
        api.open_shared(SAMPLE)
    assert list(files_in(home.folder)) == [home.folder / "profile"]


def test_names_stay_text_and_inside_the_home_folder(home, tmp_path):
    name = "../../<b>out\n$(x)"
    places = [("sender",), ("track", "name"), ("track", "car", "name"), (*PILOT, "name")]
    places += [(*PILOT, "run"), (*PILOT, "command"), (*RUN, "name"), ("ghosts", 0, "driver")]
    path = edited_sample(tmp_path, *((place, name) for place in places))
    opened = api.open_shared(path)
    assert {file.resolve() for file in opened.added} == set(files_in(home.folder))
    pilot = opened.autopilots[0].autopilot
    assert {opened.sender, opened.track.name, pilot.name} == {"../../<b>out $(x)"}
    assert "out" not in pilot.command + pilot.run


def test_the_same_genes_under_another_limit_are_another_autopilot(ada, home):
    rookie = api.load_autopilot("rookie")
    slow = msgspec.structs.replace(rookie, name="slow", max_speed=9)
    [received] = api.open_shared(api.share(RING, autopilots=slow, home=ada).path).autopilots
    assert home.autopilots.load(received.autopilot.name).max_speed == 9


def test_only_a_command_of_plain_settings_is_kept():
    honest = api.load_autopilot("rookie").command
    assert honest
    assert harmless_command(honest) == honest
    for more in ("; echo", " --csv notes", " --fitness x.PY", " --repeat last", "\nls"):
        assert harmless_command(honest + more) is None


def test_the_commands_choose_what_goes_in_and_never_replace_a_file(home, tmp_path, capsys):
    def run(*words):
        status = main([*map(str, words), "--json"])
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    api.save_track(RING)
    home.best_laps.save(RING, ROAD, False, lap_along(RING, 25))
    best = api.evolve(RING, **SMALL).champion.name
    full = run("share", "ring", "-o", tmp_path / "work", "--sender", "Bo")
    assert (full["autopilots"], full["ghosts"][0]["lap_s"]) == ([best], 25)
    assert "exists already" in run("share", "oval", "-o", tmp_path / "work.cornracer")
    bare = run("share", "ring", "--no-ghost", "--no-autopilots")
    assert (bare["autopilots"], bare["ghosts"]) == ([], [])
    assert run("share", "ring", "--autopilot", "ace")["path"].endswith("ring-2.cornracer")
    assert run("track", "info", full["path"])["length_m"] == pytest.approx(RING.length_m)
    assert "do not apply" in run("track", "import", full["path"], "--reverse")
    renamed = shutil.copy(full["path"], tmp_path / "attachment.json")
    assert run("track", "import", renamed)["shared"]["ghosts"][0]["driver"] == "Bo"


def test_a_ghost_comes_with_the_car_that_drove_it(ada, home):
    car = api.load_car(ada.cars.add(ROAD.changed(friction=0.9), "wet"))
    ada.best_laps.save(RING, car, False, lap_along(RING, 30))
    ada.best_laps.save(replace(RING, bales=np.array([[0.0, 36]])), ROAD, False, lap_along(RING, 9))
    opened = api.open_shared(api.share(RING, home=ada).path)
    assert [(ghost.driver, ghost.car.friction) for ghost in opened.ghosts] == [("A friend", 0.9)]
    assert home.cars.load("wet") == car
