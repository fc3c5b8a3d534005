"""What an autopilot saw and chose at any decision of a recorded run."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.app.features.replay.playback import Playback
from cornracer.app.ui.genome_view import way_on
from cornracer.model.laws.law import OwnInput
from cornracer.sim.solo import SoloCar
from cornracer.sim.state import Cars
from cornracer.track.line import Array

SNAPSHOT_EVERY = 2000  # decisions; scrubbing back drives again from the nearest snapshot


class Command(NamedTuple):
    """A command to the car, within its limits."""

    steer: float  # rad, left positive
    speed: float  # m/s


class Decision(NamedTuple):
    """One decision of an autopilot."""

    pose: Array  # x, y and heading, when it scanned
    laser_offset: float  # m ahead of the pose, where the rays begin
    angles: Array  # (rays,), rad
    ranges: Array  # (rays,), m, with any sensor noise
    coefficients: Array  # (rays,)
    without_network: Command  # what the coefficients alone, or the guide, would have asked for
    command: Command  # what it did ask for, with any network's correction
    way_on: float | None = None  # rad to the left, where any guide aims
    own_inputs: tuple[tuple[OwnInput, float], ...] = ()  # of any network, with their values

    @property
    def hits(self) -> NDArray[np.complex128]:
        """Where each ray ends, (rays,), in m from the pose: forward is real, left is imaginary."""
        return np.asarray(self.laser_offset + self.ranges * np.exp(1j * self.angles))

    @property
    def weighted_rays(self) -> NDArray[np.complex128]:
        """Each ray times its coefficient, (rays,), in m, and complex as `hits` is."""
        return np.asarray(self.coefficients * self.ranges * np.exp(1j * self.angles))

    @property
    def resultant(self) -> complex:
        """The sum of the weighted rays."""
        return complex(self.weighted_rays.sum())

    @property
    def shares(self) -> Array:
        """How much of the resultant each weighted ray gives, (rays,). They add up to 1.

        A ray that works against the resultant has a negative share. Without a resultant all are 0.
        """
        if abs(self.resultant) < 1e-9:
            return np.zeros(len(self.angles))
        return np.asarray((self.weighted_rays / self.resultant).real)


class DecisionFinder:
    """Drives a recorded run again, which repeats it exactly, to look inside one decision."""

    def __init__(self, playback: Playback) -> None:
        self._playback, self._autopilot = playback, playback.autopilot
        track, car = playback.world.track, playback.world.car
        self._simulator = SoloCar(
            track, car, self._autopilot, playback.laps, playback.conditions, playback.seed
        ).simulator
        self._snapshots = [_copy(self._simulator.cars)]
        self._latest: tuple[int, Decision] | None = None

    def at(self, time_s: float) -> Decision:
        """Return the decision that is nearest to a time."""
        playback = self._playback
        number = min(round(time_s / playback.world.car.period), playback.recording.decisions - 1)
        if self._latest is None or self._latest[0] != number:
            self._latest = number, self._decision(number)
        return self._latest[1]

    def _decision(self, number: int) -> Decision:
        autopilot, before = self._autopilot, self._cars_before(number)
        rays, without_network = len(autopilot.ray_angles), _copy(before)
        weights = slice(rays, len(autopilot.genes) - len(autopilot.law.tuning(autopilot.genes)))
        without_network.genes[:, weights] = 0
        alone, command = self._decide(without_network), self._decide(before)
        inputs = self._simulator["inputs"][0, rays:].tolist()
        return Decision(
            self._playback.poses[number],
            autopilot.vehicle.laser_offset,
            np.array(autopilot.ray_angles),
            self._simulator["ranges"][0, :rays].astype(float),
            np.array(autopilot.genes[:rays]),
            alone,
            command,
            way_on(self._simulator) if autopilot.guided else None,
            tuple(zip(autopilot.law.own_inputs, inputs, strict=False)),
        )

    def _cars_before(self, number: int) -> Cars:
        snapshot, rest = divmod(number, SNAPSHOT_EVERY)
        while len(self._snapshots) <= snapshot:
            self._snapshots.append(self._driven(self._snapshots[-1], SNAPSHOT_EVERY))
        return self._driven(self._snapshots[snapshot], rest)

    def _decide(self, cars: Cars) -> Command:
        after = self._driven(cars, 1).batches[0]
        return Command(float(after["steer_command"][0]), float(after["speed_command"][0]))

    def _driven(self, cars: Cars, decisions: int) -> Cars:
        """Return a copy of the simulator's state, this many decisions after the state `cars`."""
        for array, values in zip(self._simulator.cars, cars, strict=True):
            array[...] = values
        self._simulator.step(decisions)
        return _copy(self._simulator.cars)


def _copy(cars: Cars) -> Cars:
    return Cars._make(array.copy() for array in cars)
