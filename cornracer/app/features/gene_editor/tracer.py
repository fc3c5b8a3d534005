"""Drives a genome for one lap, quickly enough to redraw its path in every frame."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.model.conditions import Conditions
from cornracer.sim.solo import SoloCar
from cornracer.sim.state import Status
from cornracer.track.line import Array
from cornracer.track.model import Track

PATH_ERROR = 0.06  # of the car's width: how far the drawn line may lie from the driven curve


class Lap(NamedTuple):
    """What one genome did from a standing start."""

    genes: Sequence[float]
    path: Array  # (samples, 2) in m, from the start to where the car stopped
    status: Status
    lap_s: float | None
    distance_m: float


def stride_of(car: Car) -> int:
    """Return the number of decisions between two samples of a path.

    A call of the simulator costs more than ten decisions do. In `t` seconds the tyres can pull a
    car at most `grip * t**2 / 8` off the straight line between two samples, which limits `t`.
    """
    return max(round(math.sqrt(8 * PATH_ERROR * car.width / car.grip) / car.period), 1)


class LapTracer:
    """Keeps `lap` up with genes that change, and spreads a very long lap over several frames."""

    def __init__(
        self, autopilot: Autopilot, track: Track, conditions: Conditions, seed: int
    ) -> None:
        self._simulator = SoloCar(
            track, autopilot.vehicle, autopilot, 1, conditions, seed
        ).simulator
        self._driving: Iterator[None] | None = None
        for _ in self._drive(tuple(autopilot.genes)):
            pass

    def update(self, genes: Sequence[float], budget_s: float) -> None:
        """Work for at most about `budget_s` towards the lap of these genes.

        A lap that is under way is finished first, so that a long drag still shows whole laps.
        """
        if self._driving is None and genes == self.lap.genes:
            return
        deadline = time.perf_counter() + budget_s
        self._driving = self._driving or self._drive(genes)
        for _ in self._driving:
            if time.perf_counter() > deadline:
                return
        self._driving = None

    def _drive(self, genes: Sequence[float]) -> Iterator[None]:
        """Pause after each sample, and set `lap` at the end."""
        simulator, driving = self._simulator, Status.DRIVING.value
        simulator.cars.genes[0, :, 0] = genes
        simulator.reset()
        outcome, stride = simulator.outcomes[0], stride_of(simulator.world.car)
        places = [(outcome["x"], outcome["y"])]
        while outcome["status"] == driving:
            simulator.step(stride)
            places.append((outcome["x"], outcome["y"]))
            yield
        self.lap: Lap = Lap(
            genes,
            np.array(places) + simulator.world.origin,
            Status(outcome["status"]),
            float(outcome["first_lap_s"]) or None,
            float(outcome["distance_m"]),
        )
