import pytest
from msgspec.structs import replace

from cornracer import api
from cornracer.app.core.host import value_of
from cornracer.evolve.run import Run
from cornracer.model import autopilot as autopilot_module


def add_autopilots(home, laps):
    rookie = home.autopilots.load("rookie")
    for number, lap_s in enumerate(laps, 1):
        home.autopilots.add(replace(rookie, lap_s=lap_s), f"car-{number}")


def own_names(window):
    return [row.name for row in window.screen.rows() if not row.shipped]


def open_runs(window):
    window.click("Garage")
    window.click("Runs")
    window.settle()


@pytest.mark.parametrize("track", ["oval", "mine"])
def test_a_run_and_its_champion_show_the_settings_that_are_not_the_default(window, home, track):
    home.tracks.add(home.tracks.load("oval"), "mine")
    api.evolve(track, generations=2, population=10, seed=7, mutation=0.5, select="rank", workers=1)
    window.click("Garage")
    settings = "Classic · road car · 10 cars · seed 7 · select rank · mutation 0.5"
    assert value_of(window.screen.rows()[0].detail) == settings
    window.click("Runs")
    window.settle()
    assert window.screen.rows()[0].detail == f"2 generations · {settings}"


def test_a_preset_is_named_in_place_of_its_settings(window):
    api.evolve("oval", generations=1, population=10, seed=7, preset="textbook", elite=3, workers=1)
    open_runs(window)
    assert window.screen.rows()[0].detail.endswith("seed 7 · textbook preset · elite 3")


def test_a_heading_sorts_both_ways_with_missing_values_last(window, home):
    add_autopilots(home, [50.0, None, 9.5, *[100.0] * 7])
    window.click("Garage")
    window.click("Lap time")
    assert own_names(window)[:2] == ["car-3", "car-1"]
    window.click("Lap time")
    assert own_names(window)[-3:] == ["car-1", "car-3", "car-2"]
    window.click("Name")
    assert own_names(window) == [f"car-{number}" for number in range(1, 11)]


def test_ticked_autopilots_are_deleted_together_and_undo_brings_them_back(window, home):
    add_autopilots(home, [60.0] * 30)
    before = {path: path.read_bytes() for path in home.autopilots.paths()}
    window.click("Garage")
    window.click("Tick all")
    kept = own_names(window)[0]
    window.click("Tick it")
    window.click("Delete 29")
    assert own_names(window) == [kept]
    assert len(list(home.autopilots.folder.glob("trash/*.json"))) == 29
    window.click("Delete")
    for _ in range(2):
        window.click("Undo delete")
    assert {path: path.read_bytes() for path in home.autopilots.paths()} == before


def test_a_file_that_has_gone_does_not_stop_the_deletion_of_the_others(window, home):
    add_autopilots(home, [60.0] * 3)
    window.click("Garage")
    window.click("Tick all")
    window.screen.rows()[0].path.unlink()
    window.click("Delete 3")
    assert (own_names(window), len(window.messages)) == ([], 1)
    window.click("Deleted")
    window.click("Tick all")
    window.click("Restore 2")
    assert len(list(home.autopilots.folder.glob("*.json"))) == 2


def test_a_deleted_run_can_be_restored_and_resumed_and_a_running_one_stays(window, home):
    done, other = (api.evolve("oval", generations=2, population=10, workers=1) for _ in range(2))
    log, running = done.files.log.read_bytes(), Run.resume(other.files.checkpoint, home=home)
    open_runs(window)
    window.click("Tick all")
    window.click("Delete 2")
    window.settle()
    running.close()
    assert [row.path for row in window.screen.rows()] == [other.files.checkpoint]
    assert not done.files.log.exists()
    window.click("Deleted")
    window.click("Restore")
    assert done.files.log.read_bytes() == log
    assert len(Run.resume(done.files.checkpoint, home=home, generations=3).finish().history) == 3


def test_only_new_and_changed_files_are_read_again(window, home, monkeypatch):
    add_autopilots(home, [60.0] * 20)
    window.click("Garage")
    read, read_json = [], autopilot_module.read_json
    monkeypatch.setattr(
        autopilot_module, "read_json", lambda *args: read.append(args[0]) or read_json(*args)
    )
    added, _ = home.autopilots.add(api.autopilot_from_genes([1, 1, 1]), "new")
    for words in ("Name", "Turn the page", "Delete", "Back", "Garage"):
        window.click(words)
    assert read == [added]
