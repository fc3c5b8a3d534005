"""A real car's faults: how each is simulated, trained with, and shown on the report card."""

import json
import random

import numpy as np
import pytest
from shapes import car_at, field

from cornracer import api
from cornracer.cli import main
from cornracer.evolve.sampler import EpisodeSampler
from cornracer.model.autopilot import blank_autopilot
from cornracer.model.car import F1TENTH, ROAD
from cornracer.model.faults import Faults, draw_faults, largest_faults
from cornracer.sim.simulator import Simulator
from cornracer.sim.world import World

HALL = api.generate_track(2, "f1tenth")


def driven(faults, steer, speed, decisions, start_speed=0.0, car=ROAD):
    simulator = car_at(World(field(600.0), car).with_faults(faults), 0, 0, 0, start_speed)
    simulator.command(steer, speed)
    simulator.step(decisions)
    return simulator


def test_each_fault_does_to_the_car_what_its_name_says():
    assert driven(Faults(trim=0.02), 0.1, 5, 20)["steer"][0] == pytest.approx(0.12)
    assert driven(Faults(odometry=0.1), 0, 5, 100)["speed"][0] == pytest.approx(5.5, rel=1e-3)
    assert driven(Faults(drive=0.25), 0, 50, 10)["speed"][0] == pytest.approx(
        0.75 * 9.4176 / 2, rel=1e-3
    )
    assert driven(Faults(latency=0.3), 0, 50, 10)["speed"][0] == pytest.approx(
        9.4176 * 0.2, rel=1e-3
    )
    near_wall = car_at(World(field(100.0)).with_faults(Faults(mount=1.5)), 90, 0, 0)
    assert near_wall.scan([0])[0] == pytest.approx(8.5, abs=1e-3)
    braking = driven(Faults(friction=0.5), 0, 0, 10, start_speed=10)  # the tyres hold 0.6 g
    assert braking["speed"][0] == pytest.approx(10 - 0.6 * 9.81 / 2, abs=0.02)


def test_the_law_knows_nothing_of_the_faults_but_reads_the_wrong_speed():
    left = blank_autopilot("classic", ROAD).with_genes(np.eye(20)[14])  # it steers as far as it may
    simulator = Simulator(
        World(field(600.0)).with_faults(Faults(friction=0.5, odometry=0.25)), left
    )
    simulator.cars.batches["speed"] = 25
    simulator.step()
    assert simulator["steer_command"][0] == pytest.approx(2.6 * 1.2 * 9.81 / 20**2 + 0.04)


def test_drawn_faults_fill_the_car_file_s_ranges_and_trim_and_odometry_go_both_ways():
    rng, largest = random.Random(0), np.array(largest_faults(F1TENTH))
    shares = np.array([draw_faults(F1TENTH, rng) for _ in range(500)]) / largest
    assert shares.max(axis=0) == pytest.approx(1, abs=0.03)
    assert shares.min(axis=0) == pytest.approx([0, 0, 0, -1, -1, 0, 0, 0], abs=0.03)
    assert draw_faults(F1TENTH, rng, only="latency") == Faults(latency=0.06)


def test_a_randomized_run_drives_another_car_from_every_start_and_still_repeats(short_validation):
    options = {"pilot": "net", "randomize": True, "seed": 1, "population": 8}
    whole = api.evolve(HALL, generations=4, workers=1, **options)
    api.evolve(HALL, generations=2, workers=2, **options)
    assert api.Run.resume("last", generations=4).finish().champion.genes == whole.champion.genes
    sampler = EpisodeSampler(whole.tracks, whole.settings, whole.origin)
    episodes = [
        *sampler.trial(0).episodes,
        *sampler.trial(1).episodes,
        *sampler.validation.episodes,
    ]
    assert len({episode.world.packed[0].grip for episode in episodes}) == len(episodes) > 40
    assert whole.champion.vehicle == F1TENTH


def test_the_card_has_a_row_for_each_fault_that_the_car_has_with_wilson_s_interval(
    tmp_path, capsys
):
    none = "".join(f"vary_{name}: 0\n" for name in Faults._fields if name != "latency")
    (car := tmp_path / "late.yaml").write_text(none + "vary_latency: 0.5")
    track = str(api.save_track(HALL))
    assert main(["report", "ace-f1tenth", track, "--car", str(car), "--laps", "20", "--json"]) == 0
    clean, late, mixed = json.loads(capsys.readouterr().out)["rows"]
    assert [row["fault"] for row in (clean, late, mixed)] == ["none", "latency", "all"]
    assert (clean["finished"], late["finished"], late["lap_s"]) == (20, 0, None)
    assert 0 < mixed["finished"] < 20
    assert clean["finish_rate_interval"] == pytest.approx([20 / (20 + 1.96**2), 1], abs=1e-3)
    assert clean["lap_s"] == pytest.approx(api.replay("ace-f1tenth", HALL).lap_s[0], rel=0.03)
    assert 0 < clean["clearance_m"] < (HALL.widths.min() - F1TENTH.width) / 2


def test_training_and_export_show_the_card_of_a_real_car_only(tmp_path, capsys, short_validation):
    def card_of(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)["report_card"]

    short = "--headless", "--seed", 1, "--generations", 5, "--pilot", "net", "--population", 20
    assert card_of("evolve", api.save_track(HALL), *short)["tracks"] == [HALL.name]
    assert len(card_of("export", "ace-f1tenth", "-o", tmp_path / "a.py")["rows"]) == 10
    assert card_of("evolve", "oval", *short) is None
    assert card_of("export", "ace", "-o", tmp_path / "b.py") is None
