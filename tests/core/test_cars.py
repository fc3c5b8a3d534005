"""Car files: how they are read, simulated and carried by what is saved."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from shapes import car_at, field, ring

from cornracer import api
from cornracer.cli import main
from cornracer.model.autopilot import blank_autopilot
from cornracer.model.car import F1TENTH, FILE_KEYS, ROAD
from cornracer.model.car_file import encode_car
from cornracer.sim.simulator import Simulator
from cornracer.sim.world import World

ROOT = Path(__file__).parents[2]
CLUB = "base: f1tenth\nmu: 0.7\nC_Sf: 5\nI: 0.06\ns_min: -0.25\nlatency: 0.08\nlaser_beams: 720\n"


@pytest.fixture
def car_of(tmp_path):
    def write(text, name="club", encoding="utf-8"):
        (path := tmp_path / f"{name}.yaml").write_bytes(text.encode(encoding))
        return api.load_car(path)

    return write


def alone(car, x=0.0, speed=0.0):
    return car_at(World(field(100.0), car), x, 0, 0, speed)


def test_a_file_changes_only_its_own_keys_and_is_written_back_the_same(car_of):
    own = {"friction": 0.7, "front_stiffness": 5, "yaw_inertia": 0.06, "right_lock": -0.25}
    car = car_of(CLUB)
    assert car == F1TENTH.changed(
        name="club", title="club car", latency=0.08, laser_beams=720, **own
    )
    assert car_of(encode_car(car).decode()) == car


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLUB.upper().replace("\n", "\r\n"), "utf-8-sig"),
        ("# 20° trim\n\n" + CLUB.replace(": ", ":\t"), "cp1252"),
        (CLUB.replace("0.06", "6e-2").replace("0.7", ".7").replace("laser_b", "laser-b"), "utf-16"),
        (
            "{'mu': .7, 'C_Sf': 5, 'I': .06, 's_min': -.25, 'latency': .08, 'laser_beams': 720}",
            "ascii",
        ),
    ],
)
def test_a_file_reads_alike_however_it_was_saved(car_of, text, encoding):
    assert car_of(text, encoding=encoding) == car_of(CLUB)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("latncy: 0.1", "no key latncy. Did you mean latency"),
        ("mu: 0,7", "Bad mu"),
        ("mu: -1", "Bad mu"),
        ("m: 4 kg", "Expected a number such as"),
        ("laser_beams:", "laser_beams has no value"),
        ("mu: nan", "Bad mu"),
        ("m: [1, 2]", "m must have a single value"),
        ("mu: 1\nMU: 2", "Line 2 gives MU"),
        ("s_max: 24", "radians"),
        ("s_min: 0.3", "Bad s_min"),
        ("latency: 80", "latency is in seconds"),
        ("lf: 1", r"lf \+ lr"),
        ("h: 0.5", "tip"),
        ("I: 0.0002", "I is too small"),
        ("laser_offset: 2", "laser_offset"),
        ("v_top: 30", "v_top is more than v_max"),
        ("base: no-such-car", "base must be"),
        ("- 1", "not a car"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_key(car_of, text, cause):
    with pytest.raises(api.CornRacerError, match=rf"club\.yaml: .*{cause}"):
        car_of(text)


@pytest.mark.parametrize("latency", [0, 0.01, 0.04, 0.13, 0.56])
def test_commands_reach_the_wheels_after_the_latency(latency):
    """In each step of 0.01 s, the steering turns 0.032 rad and the drive adds 0.0951 m/s."""
    simulator = alone(F1TENTH.changed(latency=latency, left_lock=1.5))
    for _ in range(2):  # a reset must forget the commands that are on their way
        simulator.command(1.5, 8.0)
        for decision in range(1, round(latency * 25) + 3):
            simulator.step()
            steps = 4 * decision - round(latency * 100)
            assert simulator["steer"][0] == pytest.approx(0.032 * max(steps - 2, 0), abs=1e-6)
            assert simulator["speed"][0] == pytest.approx(0.0951 * max(steps, 0), rel=0.05)
        simulator.reset()


def test_the_steering_stops_at_each_side_s_own_lock():
    car = ROAD.changed(left_lock=0.5, right_lock=-0.2)
    for command, angle in ((1.0, 0.5), (-1.0, -0.2)):
        manual = alone(car)
        manual.command(command, 1.0)
        manual.step(20)
        genes = np.where(np.arange(20) == 9 + 5 * command, 1.0, 0.0)  # the ray to that side
        law = Simulator(manual.world, blank_autopilot("classic", car).with_genes(genes))
        law.step()
        assert (manual["steer"][0], law["steer_command"][0]) == pytest.approx((angle, angle))


def test_the_laser_measures_from_its_own_place_within_its_range_and_view():
    car = F1TENTH.changed(laser_offset=0.25, laser_range=10.0, field_of_view=3.0)
    ranges = alone(car, x=96.0).scan([0, np.pi / 3, np.pi / 2])
    assert ranges == pytest.approx([3.75, 7.5, 10], abs=1e-3)
    for pilot in ("classic", "net"):
        laser = blank_autopilot(pilot, car).laser
        assert (max(laser.angles), laser.range_m) == pytest.approx((1.5, 10))


def test_a_stiff_light_car_gets_enough_physics_steps_to_turn_as_geometry_says(car_of):
    car = car_of("C_Sf: 20\nC_Sr: 20\nI: 0.02\nservo_gain: 1")
    simulator = alone(car, speed=1.0)
    simulator.command(0.2, 1.0)
    simulator.step(50)
    assert simulator["yaw_rate"][0] == pytest.approx(0.2 / car.wheelbase, rel=0.02)


@pytest.mark.parametrize("keys", ["length: 10\na_max: 1", "rate: 200", "latency: 0.7\na_max: 2"])
def test_a_long_weak_or_late_car_gets_away_from_the_start(car_of, keys):
    car = car_of(f"base: road\n{keys}")
    slowest = blank_autopilot("classic", car).with_genes(np.eye(20)[9] * 1e-3)
    assert api.replay(slowest, field(100.0)).distance_m > 90


def test_a_run_its_champion_and_a_track_keep_their_car_when_its_file_is_gone(car_of, tmp_path):
    car, options = car_of(CLUB), {"seed": 1, "population": 30}
    track = api.generate_track(2, "f1tenth")
    half = api.evolve(track, car=tmp_path / "club.yaml", generations=3, **options)
    saved_track = api.save_track(api.generate_track(2, car))
    (tmp_path / "club.yaml").unlink()
    run = api.Run.resume(half.files.checkpoint, generations=6).finish()
    champion = api.load_autopilot(run.files.autopilot)
    assert (champion.car, champion.vehicle, api.load_track(saved_track).car) == ("club", car, car)
    assert champion.genes == api.evolve(track, car=car, generations=6, **options).champion.genes
    assert champion.genes != api.evolve(track, generations=6, **options).champion.genes
    assert api.replay(champion, track).lap_s == [champion.lap_s]
    assert "--repeat" in champion.command


def test_an_autopilot_of_format_1_gets_the_built_in_car_in_full():
    path = ROOT / "tests/formats/1-net.json"
    again = json.loads(api.save_autopilot(api.load_autopilot(path)).read_text())
    assert "vehicle" not in json.loads(path.read_text())
    assert (again["format"], again["vehicle"]["mu"], again["vehicle"]["m"]) == (3, 1.2, 1200)


def test_a_car_of_the_home_folder_goes_by_its_name_in_every_command(home, capsys):
    path = home.cars.add(ROAD.changed(top_speed=10.0), "Slow one")
    assert home.cars.add(ROAD, "road").name == "road-2.yaml"
    track = str(api.save_track(ring(60)))
    for words in (["replay", "rookie", track], ["race", "rookie", "--track", track]):
        assert main([*words, "--headless", "--json", "--car", "slow-one"]) == 0
    replay, race = capsys.readouterr().out.splitlines()
    lap_s = json.loads(replay)["lap_s"][0]
    assert lap_s > 2 * np.pi * 52 / 10 > api.replay("rookie", track).lap_s[0]
    assert str(lap_s) in race
    assert main(["replay", "ace-f1tenth", track, "--headless", "--car", str(path)]) == 2
    assert (
        main(
            ["replay", "rookie", track, "--headless", "--car", str(path), "--telemetry", str(path)]
        )
        == 2
    )
    assert api.load_car("slow-one").top_speed == 10


def test_the_manual_explains_every_key():
    page = (ROOT / "docs/cars.md").read_text("utf-8")
    assert set(FILE_KEYS) <= set(re.findall(r"`(\w+)`", page))
