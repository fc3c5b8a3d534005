import ast
import runpy

import msgspec
import numpy as np
import pytest
from guiding import PLAIN_ACE_F1TENTH, guided_net

from cornracer import api
from cornracer.export.source import driver_source
from cornracer.model.autopilot import blank_autopilot
from cornracer.model.car import CARS
from cornracer.sim.simulator import Simulator
from cornracer.sim.world import World
from cornracer.track.generator import generate_track


def exported(autopilot, folder):
    (folder / "driver.py").write_text(driver_source(autopilot), "ascii")
    return runpy.run_path(str(folder / "driver.py"))


@pytest.mark.parametrize("car", ["road", "f1tenth"])
@pytest.mark.parametrize("pilot", ["classic", "net"])
def test_the_exported_driver_gives_the_compiled_laws_commands(pilot, car, tmp_path):
    blank, draw = blank_autopilot(pilot, CARS[car]), np.random.default_rng(2)
    genes = draw.normal(0, 0.08, len(blank.genes))
    genes[:20] += 0.2 * np.cos(blank.ray_angles).clip(0)
    autopilot = blank.with_genes(genes)
    simulator = Simulator(World(generate_track(2, car), None, autopilot.ray_range), autopilot)
    driver = exported(autopilot, tmp_path)["Driver"]()
    beams = np.linspace(-np.pi, np.pi, 1441)
    nearest = abs(beams - np.array(autopilot.ray_angles)[:, None]).argmin(axis=1)
    for _ in range(30):
        speed = float(simulator["speed"][0])
        simulator.step()
        assert simulator.driving[0]
        scan = np.ones(len(beams))
        scan[nearest] = simulator["ranges"][0, :20]
        scan[0] = scan[-1]
        command = driver.plan(scan, beams[0], beams[1] - beams[0], speed)
        compiled = simulator["steer_command"][0], simulator["speed_command"][0]
        assert command == pytest.approx(compiled, abs=2e-4)


def test_scans_may_run_either_way_and_lack_readings(tmp_path):
    driver = exported(api.load_autopilot("rookie"), tmp_path)["Driver"]()
    step = np.pi / 180
    scan = 20 + 5 * np.sin(np.arange(360) * step)
    expected = driver.plan(scan, 0, step, 10)
    assert driver.plan(scan[::-1].tolist(), 359 * step, -step, 10) == pytest.approx(expected)
    scan[18] = np.nan
    assert driver.plan(scan, 0, step, 10) == pytest.approx(expected, abs=0.02)
    with pytest.raises(ValueError, match="must cover"):
        driver.plan(scan[:180], -np.pi / 2, step, 10)


BEAMS = np.linspace(-2.35, 2.35, 1080)
LAYOUT = BEAMS[0], BEAMS[1] - BEAMS[0]
NO_RETURN = [np.inf, 0.0, np.nan, 65.533, float(np.float32(65.533))]


def corridor(end):
    """The scan from 0.8 m beside the left wall of a straight 2 m wide that ends `end` m ahead."""
    to_side = np.where(BEAMS > 0, 0.8, 1.2) / abs(np.sin(BEAMS))
    return np.minimum(to_side, end / np.cos(BEAMS).clip(1e-9))


@pytest.fixture(scope="module")
def ace(tmp_path_factory):
    return exported(api.load_autopilot(PLAIN_ACE_F1TENTH), tmp_path_factory.mktemp("ace"))["Driver"]


def first_command(driver_class, scan):
    return driver_class().plan(scan, *LAYOUT, 4.0)


@pytest.mark.parametrize("no_return", [*NO_RETURN, -np.inf, -1.0, 0.004])
@pytest.mark.parametrize(("share", "tolerance"), [(0.05, 0.03), (0.6, 0.15)])
def test_scattered_lost_beams_hardly_change_the_command(ace, no_return, share, tolerance):
    scan, rng = corridor(6), np.random.default_rng(0)
    steer, speed = first_command(ace, scan)
    for _ in range(50):
        command = first_command(ace, np.where(rng.random(1080) < share, no_return, scan))
        assert command[0] == pytest.approx(steer, abs=tolerance)
        assert command[1] == pytest.approx(speed, rel=tolerance)


@pytest.mark.parametrize("no_return", NO_RETURN)
def test_a_sector_beyond_the_lasers_range_is_clear(ace, no_return):
    scan = corridor(100)
    clear = first_command(ace, np.where(scan > 10, 30, scan))
    assert first_command(ace, np.where(scan > 10, no_return, scan)) == clear
    assert first_command(ace, scan.clip(0, 10)) != pytest.approx(clear, abs=0.01)


@pytest.mark.parametrize("no_return", NO_RETURN)
def test_a_dark_patch_too_narrow_to_drive_through_is_wall(ace, no_return):
    scan = corridor(2)
    patched = np.where(abs(BEAMS) < 0.06, no_return, scan)  # 24 cm of the wall ahead
    assert first_command(ace, patched) == pytest.approx(first_command(ace, scan), abs=0.01)


def test_a_sector_too_close_to_measure_is_not_clear(ace):
    covered = abs(BEAMS) < 0.3
    touching = first_command(ace, np.where(covered, 0.03, corridor(6)))
    command = first_command(ace, np.where(covered, -np.inf, corridor(6)))
    assert command == pytest.approx(touching, abs=0.05)


def test_lost_beams_are_filled_across_the_seam_of_an_all_round_scan(tmp_path):
    driver_class = exported(api.load_autopilot("rookie"), tmp_path)["Driver"]
    scan = np.full(360, 8.0)
    expected = driver_class().plan(scan, 0, np.pi / 180, 10)
    scan[:4] = scan[-4:] = np.inf  # 1.3 m, which is narrower than the car
    assert driver_class().plan(scan, 0, np.pi / 180, 10) == expected


BLIND = [
    ([], 4.0),
    *((np.full(1080, no_return), 4.0) for no_return in [*NO_RETURN, -np.inf]),
    (np.r_[np.full(1079, np.nan), 30], 4.0),
    (np.where(np.arange(1080) % 10, np.inf, corridor(6)), 4.0),
    (np.where(abs(BEAMS) < 1.8, 0, corridor(6)), 4.0),  # it sees only where no ray looks
    *((corridor(6), speed) for speed in (np.nan, np.inf, -np.inf, 1e308)),
]


@pytest.mark.parametrize(("scan", "speed"), BLIND)
def test_a_blind_driver_stops_and_then_recovers(ace, scan, speed):
    driver = ace()
    steer, target = driver.plan(corridor(6), *LAYOUT, 4.0)
    assert target > 2
    assert driver.plan(scan, *LAYOUT, speed) == (steer, 0)
    assert driver.plan(corridor(6), *LAYOUT, 4.0)[1] > 2


@pytest.mark.parametrize("autopilot", [PLAIN_ACE_F1TENTH, guided_net()], ids=["plain", "guided"])
def test_the_exported_file_suits_python_3_8(autopilot):
    """ROS 2 Foxy has Python 3.8, which fails on `tuple[float]` and `A | B` if it evaluates them."""
    tree = ast.parse(api.driver_source(autopilot), feature_version=(3, 8))
    assert ast.unparse(tree.body[1]) == "from __future__ import annotations"
    nodes = list(ast.walk(tree))
    hints = [getattr(node, field, None) for node in nodes for field in ("annotation", "returns")]
    never_evaluated = {node for hint in hints if hint for node in ast.walk(hint)}
    for node in set(nodes) - never_evaluated:
        if isinstance(node, ast.Subscript):
            assert ast.unparse(node.value) not in ("tuple", "list", "dict", "set", "type")
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "zip":
            assert not node.keywords  # `strict` came with 3.10


def test_a_name_stays_text(tmp_path):
    name = '"""\'\n\\ raise SystemExit # 🌽 é'
    autopilot = msgspec.structs.replace(api.load_autopilot("rookie"), name=name)
    assert exported(autopilot, tmp_path)["AUTOPILOT"]["name"] == name
