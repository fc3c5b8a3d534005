"""A person's time at the wheel: the car, the clock, the laps and any rival."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.model.conditions import Conditions
from cornracer.sim.solo import SoloCar
from cornracer.store.laps import BestLap, best_lap_of
from cornracer.track.line import Array
from cornracer.track.model import Track


class TrackedCar(SoloCar):
    """A car that laps for ever, and knows how far it had come at each decision."""

    def __init__(
        self, track: Track, car: Car, autopilot: Autopilot | None, conditions: Conditions, seed: int
    ) -> None:
        super().__init__(
            track, car, autopilot, None, conditions, seed, retire=autopilot is not None
        )
        self.furthest = [0.0]

    @property
    def pose(self) -> Array:
        """The car's x, y and heading."""
        return np.array(self.trail[-1][:3])

    @property
    def before(self) -> Array:
        """The car's x, y and heading a decision ago."""
        return np.array(self.trail[-2:][0][:3])

    def restart(self) -> None:
        super().restart()
        self.furthest = [0.0]

    def step(self) -> None:
        super().step()
        self.furthest.append(max(self.furthest[-1], self.trail[-1].distance_m))

    def decisions_since(self, distance: float) -> float:
        """Return how many decisions ago the car reached a distance in metres."""
        after = max(bisect_left(self.furthest, distance), 1)
        if after >= len(self.furthest):
            return 0.0
        near, far = self.furthest[after - 1 : after + 1]
        return len(self.furthest) - after - (distance - near) / max(far - near, 1e-9)


class Lap(NamedTuple):
    """A finished lap. A flying one began at speed, and not from rest."""

    flying: bool
    record: BestLap


class DriveSession:
    """The user's car and any rival, with the laps driven so far."""

    def __init__(
        self, track: Track, car: Car, rival: Autopilot | None, conditions: Conditions, seed: int
    ) -> None:
        self.rival_pilot, self.conditions, self.seed = rival, conditions, seed
        self.me = TrackedCar(track, car, None, conditions, seed)
        self.rival = TrackedCar(track, rival.vehicle, rival, conditions, seed) if rival else None
        self.world = self.me.simulator.world
        self.restart()

    def restart(self) -> None:
        """Put the cars back on the start line, and forget the laps."""
        for car in filter(None, [self.me, self.rival]):
            car.restart()
        self.lap_times: list[float] = []
        self.lap_began_s = 0.0

    @property
    def time_s(self) -> float:
        """The seconds since the start."""
        return int(self.me.outcome["decisions"]) * self.world.car.period

    def step(self) -> Lap | None:
        """Drive for one decision, and return the lap that it completed, if any."""
        self.me.step()
        if self.rival:
            self.rival.step()
        return self._close_lap() if self.me.outcome["laps"] > len(self.lap_times) else None

    @property
    def gap_s(self) -> float | None:
        """The seconds behind the rival, which are negative when ahead."""
        if self.rival is None:
            return None
        behind = self.rival.decisions_since(self.me.furthest[-1])
        ahead = self.me.decisions_since(self.rival.furthest[-1])
        leads = self.me.furthest[-1] > self.rival.furthest[-1]
        return (-ahead if leads else behind) * self.world.car.period

    def _close_lap(self) -> Lap:
        began, self.lap_began_s = self.lap_began_s, float(self.me.outcome["lap_began_s"])
        self.lap_times.append(self.lap_began_s - began)
        record = best_lap_of(self.me.trail, self.world.car.period, began, self.lap_times[-1])
        return Lap(len(self.lap_times) > 1, record)
