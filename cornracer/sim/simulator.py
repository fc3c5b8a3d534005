"""The `Simulator`: any number of cars on one track, which Python steps, commands and watches."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.base.simd import WIDTH
from cornracer.model.autopilot import Autopilot
from cornracer.model.laser import Laser
from cornracer.sim.packing import controller_of, pack_controller
from cornracer.sim.rules import pack_rules
from cornracer.sim.state import (
    BATCH,
    ENDLESS,
    GROUP_RAYS,
    OUTCOME,
    Cars,
    Controller,
    Floats,
    Queue,
    Record,
    Rules,
    Status,
)
from cornracer.sim.step import drive, scan
from cornracer.sim.world import World

_NO_QUEUE = Queue(np.zeros(0, OUTCOME), np.zeros((0, 0), np.float32), np.zeros(1, np.int64))


def empty_cars(count: int, genes: int) -> Cars:
    """Return whole batches of empty slots for `count` cars that have `genes` genes each."""
    batches = math.ceil(count / WIDTH)
    outcomes = np.zeros((batches, WIDTH), OUTCOME)
    return Cars(np.zeros(batches, BATCH), outcomes, np.zeros((batches, genes, WIDTH), np.float32))


@lru_cache(maxsize=8)
def _scanner(angles: bytes, range_m: float) -> Controller:
    """Return packed rays. The angles come as bytes, which are quick to look up in the cache."""
    return pack_controller(Laser(tuple(np.frombuffer(angles).tolist()), range_m))


class Simulator:
    """Cars on one track. They never meet, so a car's run does not depend on the others.

    With an `autopilot` its law steers: one car with its genes, or a car for each row of `genomes`.
    Without one, `size` cars follow `command`. `start` is a `World.start`, or one for each car; by
    default they begin at the start line and lap for ever.
    """

    def __init__(
        self,
        world: World,
        autopilot: Autopilot | None = None,
        genomes: ArrayLike | None = None,
        *,
        size: int = 1,
        rules: Rules | None = None,
        start: Record | None = None,
    ) -> None:
        self.world = world
        self.rules = rules or pack_rules(world, retire=autopilot is not None)
        if autopilot:
            self._controller = controller_of(autopilot)
        else:
            self._controller = pack_controller(Laser((0.0,), world.ray_range))
        if genomes is None:
            genomes = [autopilot.genes if autopilot else []] * size
        table = np.asarray(genomes, np.float32)
        self.size, genes = table.shape
        if autopilot and genes != len(autopilot.genes):
            raise ValueError(f"Each genome needs {len(autopilot.genes)} genes, not {genes}.")
        self.cars = empty_cars(self.size, genes)
        self._places = np.divmod(np.arange(self.size), WIDTH)  # each car's batch and slot
        self.cars.genes[self._places[0], :, self._places[1]] = table
        self.outcomes: NDArray[np.void] = self.cars.outcomes.ravel()[: self.size]
        self.decisions = 0
        self._starts = np.broadcast_to(world.start(None) if start is None else start, self.size)
        self.reset()

    def reset(self, cars: ArrayLike | slice = slice(None), start: Record | None = None) -> None:
        """Put these cars (indices or a mask; all by default) at rest on their start, or `start`."""
        chosen = np.arange(self.size)[cars]  # type: ignore[index]
        self.outcomes[chosen] = self._starts[chosen] if start is None else start
        self.outcomes["status"][chosen] = Status.READY
        self.step(0)

    def command(self, steer: ArrayLike, speed: ArrayLike) -> None:
        """Set the steering angle (rad, left positive) and target speed (m/s), of all or of each."""
        self.cars.batches["steer_command"][self._places] = steer
        self.cars.batches["speed_command"][self._places] = speed

    def step(self, decisions: int = 1) -> None:
        """Drive every car that is still running for this many decisions."""
        drive(*self.world.packed, self.rules, self._controller, self.cars, _NO_QUEUE, decisions)
        self.decisions += decisions

    def roll_out(self) -> NDArray[np.void]:
        """Drive until every car has finished, crashed or stalled. Return the outcomes, (cars,).

        The starts must have a number of laps, or a good driver never stops.
        """
        drive(*self.world.packed, self.rules, self._controller, self.cars, _NO_QUEUE, ENDLESS)
        return self.outcomes

    def __getitem__(self, field: str) -> Floats:
        """Return a field of `BATCH` with a row for each car. It is stale once a car has stopped."""
        values = self.cars.batches[field]
        if field in ("inputs", "hidden"):
            values = values.swapaxes(1, 2)
        return values.reshape(-1, *values.shape[2:])[: self.size]

    @property
    def driving(self) -> NDArray[np.bool_]:
        """Whether each car is still running, shape (cars,)."""
        return self.outcomes["status"] == Status.DRIVING

    @property
    def poses(self) -> NDArray[np.float64]:
        """Each car's x, y (m) and heading (rad) on the track, shape (cars, 3)."""
        (x, y), outcomes = self.world.origin, self.outcomes
        return np.column_stack([outcomes["x"] + x, outcomes["y"] + y, outcomes["heading"]])

    def scan(self, angles: ArrayLike, car: int = 0) -> Floats:
        """Return what rays at these angles (rad) from one car measure now, in m, with any noise.

        The scan is made on a copy of the car, so that looking changes nothing in its run.
        """
        copy = empty_cars(1, 0)
        controller = _scanner(np.asarray(angles, float).tobytes(), self._controller.ray_range)
        batch, outcome = copy.batches[0], self.outcomes[car]
        copy.outcomes[0, 0] = outcome
        copy.outcomes["rng_state"] ^= outcome["decisions"] * 40503
        batch["x"], batch["y"] = outcome["x"], outcome["y"]
        batch["cos"], batch["sin"] = math.cos(outcome["heading"]), math.sin(outcome["heading"])
        ranges = np.empty(len(controller.groups) * GROUP_RAYS, np.float32)
        scan(self.world.walls, self.rules, controller, copy, ranges)
        return ranges[: controller.rays]
