"""Many cars in one `Simulator`, any number of rays, and the shipped drivers."""

import runpy
import tracemalloc

import numpy as np
import pytest
from shapes import ring

from cornracer import api
from cornracer.model.autopilot import blank_autopilot
from cornracer.model.car import CARS
from cornracer.model.laws import LAWS
from cornracer.sim import recording
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Status
from cornracer.sim.world import World


def test_each_of_many_cars_follows_its_own_command_as_it_would_alone():
    world, steers, speeds = World(ring()), np.linspace(-0.1, 0.1, 19), np.linspace(3, 20, 19)
    together = Simulator(world, size=19)
    together.command(steers, speeds)
    together.step(50)
    assert 0 < together.driving.sum() < 19
    for car in range(19):
        alone = Simulator(world)
        alone.command(steers[car], speeds[car])
        alone.step(50)
        assert (alone.poses[0] == together.poses[car]).all()


def test_resetting_some_cars_starts_them_afresh_and_leaves_the_others_alone():
    rookie, world = api.load_autopilot("rookie"), World(ring())
    genomes = np.array(rookie.genes) * np.linspace(0.5, 3, 17)[:, None]
    reset, untouched, fresh = (Simulator(world, rookie, genomes) for _ in "abc")
    chosen = np.isin(np.arange(17), [0, 9, 16])
    reset.step(200)
    assert not reset.driving[16]
    reset.reset(chosen)
    reset.step(30), untouched.step(230), fresh.step(30)
    assert (reset.outcomes[chosen] == fresh.outcomes[chosen]).all()
    assert (reset.poses[~chosen] == untouched.poses[~chosen]).all()


def test_a_roll_out_gives_what_the_training_pool_does():
    track, genomes = ring(), np.random.default_rng(0).uniform(-1, 1, (30, 20))
    results = api.evaluate(genomes, track)
    world, rules, start = results.trial.episodes[0]
    simulator = Simulator(
        world, api.autopilot_from_genes(genomes[0]), genomes, rules=rules, start=start
    )
    assert (simulator.roll_out()["distance_m"] == results.distance_m).all()
    assert not simulator.driving.any()


@pytest.mark.parametrize("rays", [3, 4, 7, 24, 25, 49, 64])
@pytest.mark.parametrize("pilot", LAWS)
@pytest.mark.parametrize("car", CARS)
def test_with_any_rays_the_kernel_the_laser_and_the_exported_driver_agree(
    car, pilot, rays, tmp_path
):
    blank, track = blank_autopilot(pilot, CARS[car], rays), api.generate_track(2, car)
    genes = np.random.default_rng(rays).normal(0, 0.05, len(blank.genes))
    genes[:rays] += 1 / rays
    autopilot = blank.with_genes(genes)
    (path := tmp_path / "driver.py").write_text(api.driver_source(autopilot))
    driver = runpy.run_path(str(path))["Driver"]()
    simulator = Simulator(World(track, None, autopilot.ray_range), autopilot)
    for _ in range(15):
        ranges, speed = simulator.scan(autopilot.ray_angles), float(simulator["speed"][0])
        simulator.step()
        assert simulator["ranges"][0, :rays] == pytest.approx(ranges, rel=1e-3)
        driver.steer, driver.target = driver.command(
            simulator["ranges"][0, :rays].astype(float), speed
        )
        compiled = simulator["steer_command"][0], simulator["speed_command"][0]
        assert (driver.steer, driver.target) == pytest.approx(compiled, abs=2e-3)


@pytest.mark.parametrize("rays", [3, 9, 64])
@pytest.mark.parametrize("pilot", LAWS)
def test_any_number_of_rays_trains_resumes_and_replays(pilot, rays):
    api.evolve("oval", pilot=pilot, rays=rays, seed=1, population=40, generations=3)
    run = api.Run.resume("last", generations=6).finish()
    saved = api.load_autopilot(run.files.autopilot)
    assert len(saved.ray_angles) == rays
    assert api.replay(saved, "oval").lap_s == [saved.lap_s]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("name", "slowest"),  # the small car's drivers leave room for a real car's faults
    [("ace", 1.3), ("racer", 1.3), ("ace-f1tenth", 1.6), ("racer-f1tenth", 1.4)],
)
def test_the_shipped_nets_drive_unseen_tracks_close_to_the_reference_lap(name, slowest, seed):
    ace = api.load_autopilot(name)
    track = api.generate_track(seed, ace.car)
    laps = api.replay(ace, track, laps=3).lap_s
    assert len(laps) == 3 and 0.95 < laps[0] / api.reference_lap(track).time_s < slowest


@pytest.mark.parametrize("name", ["ace", "ace-f1tenth", "racer", "racer-f1tenth"])
def test_the_shipped_nets_were_trained_on_generated_tracks_alone(name):
    words = api.load_autopilot(name).command.split()
    assert words[:3] == ["cornracer", "evolve", "--headless"]  # no track is named
    assert "--generated" in words and "--from" not in words


def test_a_long_replay_keeps_no_telemetry_until_it_is_asked_for(monkeypatch):
    track = ring()
    api.replay("rookie", track)
    tracemalloc.start()
    long = api.replay("rookie", track, laps=1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(long.lap_s), long.status) == (1000, Status.FINISHED)
    assert peak < 1e6 < long.decisions * recording.TELEMETRY.itemsize
    monkeypatch.setattr(recording, "MAX_TELEMETRY_ROWS", 1000)
    with pytest.raises(api.CornRacerError, match="fewer laps"):
        long.telemetry_csv()
