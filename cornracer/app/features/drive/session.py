"""A person's time at the wheel: the car, the clock, the laps and any rival."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from cornracer.app.core.profile import BestLap
from cornracer.base.files import FORMAT
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.model.conditions import Conditions
from cornracer.sim.rules import pack_rules
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Status
from cornracer.sim.world import world_of
from cornracer.track.model import Track


class TrackedCar:
    """One car, with its last two poses and the distance that it had reached at each step."""

    def __init__(self, simulator: Simulator) -> None:
        self.simulator, self.outcome = simulator, simulator.outcomes[0]
        self.before = self.pose = simulator.poses[0]
        self.furthest = [0.0]

    @property
    def status(self) -> Status:
        """Whether the car is driving, or else why it stopped."""
        return Status(self.outcome["status"])

    def step(self) -> None:
        """Drive for one decision."""
        self.simulator.step()
        self.before, self.pose = self.pose, self.simulator.poses[0]
        self.furthest.append(max(self.furthest[-1], float(self.outcome["distance_m"])))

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
        self.world = world_of(track, car, car.ray_range)
        self.rival_pilot, self.conditions, self.seed = rival, conditions, seed
        self._rules = pack_rules(self.world, conditions, seed, retire=False)
        if rival:
            self._rival_world = world_of(track, rival.vehicle, rival.ray_range)
            self._rival_rules = pack_rules(self._rival_world, conditions, seed)
        self.restart()

    def restart(self) -> None:
        """Put the cars back on the start line, and forget the laps."""
        start = self.world.start(laps=None, seed=self.seed)
        self.me = TrackedCar(Simulator(self.world, rules=self._rules, start=start))
        self.rival: TrackedCar | None = None
        if self.rival_pilot:
            self.rival = TrackedCar(
                Simulator(self._rival_world, self.rival_pilot, rules=self._rival_rules, start=start)
            )
        self.lap_times: list[float] = []
        self.lap_began_s = 0.0
        self._trail = [(0.0, *self.me.pose.tolist())]

    @property
    def time_s(self) -> float:
        """The seconds since the start."""
        return int(self.me.outcome["decisions"]) * self.world.car.period

    def step(self) -> Lap | None:
        """Drive for one decision, and return the lap that it completed, if any."""
        self.me.step()
        if self.rival:
            self.rival.step()
        self._trail.append((self.time_s, *self.me.pose.tolist()))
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
        ghost = (np.array(self._trail) - (began, 0, 0, 0)).round(3)
        self._trail = self._trail[-2:]
        self.lap_times.append(self.lap_began_s - began)
        return Lap(len(self.lap_times) > 1, BestLap(FORMAT, self.lap_times[-1], ghost.tolist()))
