import runpy

import msgspec
import numpy as np
import pytest

from cornracer import api
from cornracer.export.source import driver_source
from cornracer.model.autopilot import blank_autopilot
from cornracer.sim.fleet import Fleet
from cornracer.sim.world import World
from cornracer.track.generator import generate_track


def exported(autopilot, folder):
    (folder / "driver.py").write_text(driver_source(autopilot), "ascii")
    return runpy.run_path(str(folder / "driver.py"))


@pytest.mark.parametrize("car", ["road", "f1tenth"])
@pytest.mark.parametrize("pilot", ["classic", "net"])
def test_the_exported_driver_gives_the_compiled_laws_commands(pilot, car, tmp_path):
    blank, draw = blank_autopilot(pilot, car), np.random.default_rng(2)
    genes = draw.normal(0, 0.08, len(blank.genes))
    genes[:20] += 0.2 * np.cos(blank.ray_angles).clip(0)
    autopilot = blank.with_genes(genes)
    fleet = Fleet(World(generate_track(2, car), car, autopilot.ray_range), autopilot)
    driver = exported(autopilot, tmp_path)["Driver"]()
    beams = np.linspace(-np.pi, np.pi, 1441)
    nearest = abs(beams - np.array(autopilot.ray_angles)[:, None]).argmin(axis=1)
    for _ in range(30):
        speed = float(fleet["speed"][0])
        fleet.step()
        assert fleet.driving[0]
        scan = np.zeros(len(beams))
        scan[nearest] = fleet["ranges"][0, :20]
        scan[0] = scan[-1]
        command = driver.plan(scan, beams[0], beams[1] - beams[0], speed)
        compiled = fleet["steer_command"][0], fleet["speed_command"][0]
        assert command == pytest.approx(compiled, abs=2e-4)


def test_scans_may_run_either_way_and_lack_readings(tmp_path):
    driver = exported(api.load_autopilot("rookie"), tmp_path)["Driver"]()
    step = np.pi / 180
    scan = 20 + 5 * np.sin(np.arange(360) * step)
    expected = driver.plan(scan, 0, step, 10)
    assert driver.plan(scan[::-1].tolist(), 359 * step, -step, 10) == pytest.approx(expected)
    scan[18] = np.nan
    assert driver.plan(scan, 0, step, 10) == pytest.approx(expected, abs=0.02)
    assert np.isfinite(driver.plan(np.full(360, np.inf), 0, step, 10)).all()
    with pytest.raises(ValueError, match="must cover"):
        driver.plan(scan[:180], -np.pi / 2, step, 10)


def test_a_name_stays_text(tmp_path):
    name = '"""\'\n\\ raise SystemExit # 🌽 é'
    autopilot = msgspec.structs.replace(api.load_autopilot("rookie"), name=name)
    assert exported(autopilot, tmp_path)["AUTOPILOT"]["name"] == name
