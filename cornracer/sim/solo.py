"""One car alone on a track from a standing start, as driving, replays and races need it."""

from typing import NamedTuple

from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.model.conditions import Conditions
from cornracer.sim.rules import pack_rules
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Status
from cornracer.sim.world import world_of
from cornracer.track.model import Track


class CarState(NamedTuple):
    """A car's state at one decision, in metres, radians and m/s."""

    x: float
    y: float
    heading: float
    speed: float
    steer: float
    distance_m: float
    laps: int


class SoloCar:
    """A simulator with one car, and the `trail` of its states: the start, then one a decision.

    Without an autopilot the car follows `simulator.command`. With `laps` None it laps for ever.
    With `retire` it is stopped when it makes no progress, which a person's car should not be.
    """

    def __init__(
        self,
        track: Track,
        car: Car,
        autopilot: Autopilot | None,
        laps: int | None,
        conditions: Conditions,
        seed: int,
        *,
        retire: bool = True,
        keep_trail: bool = True,
    ) -> None:
        autopilot = autopilot and autopilot.in_car(car)
        world = world_of(track, car, autopilot.ray_range if autopilot else car.seen_range)
        rules, start = (
            pack_rules(world, conditions, seed, retire=retire),
            world.start(laps, seed=seed),
        )
        self.simulator = Simulator(world, autopilot, rules=rules, start=start)
        self.outcome, self._batch = self.simulator.outcomes[0], self.simulator.cars.batches[0]
        self._keep_trail, self.trail = keep_trail, [self._state()]

    @property
    def status(self) -> Status:
        """Whether the car is driving, or else why it stopped."""
        return Status(self.outcome["status"])

    def restart(self) -> None:
        """Put the car back on the start, and begin a new trail."""
        self.simulator.reset()
        self.trail = [self._state()]

    def step(self) -> None:
        """Drive for one decision. Without `keep_trail`, only the latest state is kept."""
        self.simulator.step()
        self.trail.append(self._state())
        if not self._keep_trail:
            del self.trail[0]

    def _state(self) -> CarState:
        outcome, batch, (x, y) = self.outcome, self._batch, self.simulator.world.origin
        pose = outcome["x"] + x, outcome["y"] + y, outcome["heading"]
        motion = batch["speed"][0], batch["steer"][0], outcome["distance_m"]
        return CarState._make([*map(float, pose + motion), int(outcome["laps"])])
