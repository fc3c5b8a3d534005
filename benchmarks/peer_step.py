"""f1tenth_gym's step, for one car: `base_classes.Simulator.step`, which `F110Env.step` calls.

Leaving out `F110Env` spares old gym and pyglet, and favours the peer: its laps go uncounted.
"""

import importlib
import sys
import tempfile
import warnings
from functools import partialmethod
from pathlib import Path
from types import ModuleType
from unittest import mock

import msgspec
import numpy as np

from benchmarks.peer import write_map
from benchmarks.table import timed
from cornracer.track.model import Track

STARTS, STEPS_PER_START = 40, 25  # short runs from all round the track, so that none meets a wall


def _base_classes(checkout: Path) -> ModuleType:
    """Return the peer's module, imported without its packages' `__init__` files."""
    for name in ("f110_gym", "f110_gym.envs"):
        package = sys.modules.setdefault(name, ModuleType(name))
        package.__path__ = [str(checkout.joinpath("gym", *name.split(".")))]
    return importlib.import_module("f110_gym.envs.base_classes")


def steps_per_second(checkout: Path, track: Track, beams: int) -> float:
    """Return the peer's steps of 0.01 s a second, on a 1/10-scale track."""
    peer = _base_classes(checkout)
    peer.RaceCar.scan_simulator = None  # all its cars share one laser, which the first one makes
    with_beams = partialmethod(peer.RaceCar.__init__, num_beams=beams)
    with (
        mock.patch.object(peer.RaceCar, "__init__", with_beams),
        warnings.catch_warnings(action="ignore"),
    ):
        simulator = peer.Simulator(msgspec.to_builtins(track.car), 1, 0)
    with tempfile.TemporaryDirectory() as folder:
        simulator.set_map(str(write_map(track, Path(folder))), ".png")
    points = np.linspace(0, len(track.centre) - 1, STARTS).astype(int)
    poses, action = np.column_stack([track.centre, track.headings])[points], np.array([[0.0, 2.0]])

    def drive() -> None:
        for pose in poses:
            simulator.reset(pose[None])
            for _ in range(STEPS_PER_START):
                scan = simulator.step(action)["scans"][0]
        assert len(scan) == beams

    drive()
    return STARTS * STEPS_PER_START / timed(drive, 5)
