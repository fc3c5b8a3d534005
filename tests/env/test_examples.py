"""The code in docs/gymnasium.md, and the examples that need no torch."""

import inspect
import re
import runpy
import shutil
from pathlib import Path

import numpy as np

from cornracer import api
from cornracer.challenges.race import race
from cornracer.env import CornRacerVectorEnv
from cornracer.env.interface import Interface
from cornracer.env.task import Task

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/gymnasium.md").read_text("utf-8")
ONE_CAR, MANY_CARS, BASELINE, DRIVER = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def info_after(code):
    exec(code, names := {})
    return names["info"]


def race_result(driver):
    [result] = race([driver], ["oval"], laps=1).results[0]
    return result


def test_the_manuals_policy_laps_and_races_in_the_same_time(tmp_path):
    (tmp_path / "mine.py").write_text(DRIVER)
    info = info_after(ONE_CAR)
    assert info["finished"] and abs(race_result(tmp_path / "mine.py").time_s - info["lap_s"]) < 1e-3


def test_the_manuals_many_cars_drive_on_both_tracks():
    info = info_after(MANY_CARS)
    assert set(info["track"]) == {0, 1} and info["distance_m"].max() > 20


def test_the_manuals_baseline_is_the_replay():
    assert [info_after(BASELINE)["lap_s"]] == api.replay("ace", "clover").lap_s


def test_the_manual_lists_every_argument():
    listed = re.findall(r"(?m)^\| `(\w+)`", PAGE.split("## Arguments")[1].split("\n## ")[0])
    calls = Task, Interface, CornRacerVectorEnv
    taken = {name for call in calls for name in inspect.signature(call).parameters}
    assert set(listed) == taken - {"num_envs", "arguments", "interface"}


def test_the_cross_entropy_method_learns_to_lap():
    laps = runpy.run_path(str(ROOT / "examples/env_cross_entropy.py"))["laps"]
    assert np.count_nonzero(laps) > len(laps) / 4


def test_the_ppo_driver_races_saved_weights(tmp_path):
    steering = np.zeros((1, 24))
    steering[0, [5, 15]] = -1, 1  # the rays at 45° to the right and to the left
    layers = {"weight0": steering, "bias0": [0.0], "weight1": [[2.0], [0.0]], "bias1": [0, -0.6]}
    np.savez(tmp_path / "ppo_policy.npz", **layers)
    assert race_result(shutil.copy(ROOT / "examples/ppo_driver.py", tmp_path)).outcome == "finished"
