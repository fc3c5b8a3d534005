"""Cars on one track that Python steps and watches."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.model.autopilot import Autopilot
from cornracer.sim.fans import pack_fans
from cornracer.sim.rules import pack_pilot, pack_rules
from cornracer.sim.state import LANES, PACK, RAY_LANES, TALLY, Floats, Record, Rules, Status
from cornracer.sim.step import Queue, Seats, drive, laser
from cornracer.sim.world import World


def empty_seats(packs: int, genes: int) -> Seats:
    tallies = np.zeros((packs, LANES), TALLY)
    return Seats(np.zeros(packs, PACK), tallies, np.zeros((packs, genes, LANES), np.float32))


def queue_of(genomes: ArrayLike, starts: ArrayLike) -> Queue:
    """Every genome from every start. Its tallies are (starts, genomes), flattened."""
    table = np.array(genomes, np.float32, order="C")
    tallies = np.repeat(np.asarray(starts, TALLY).ravel(), len(table))
    tallies["genome"] = np.arange(len(tallies)) % len(table)
    return Queue(tallies, table, np.zeros(1, np.int64))


class Fleet:
    """One car for the autopilot, or one for each row of `genomes`; they never meet.

    Without an autopilot there is one car, and it follows `command`.
    """

    def __init__(
        self,
        world: World,
        autopilot: Autopilot | None = None,
        genomes: ArrayLike | None = None,
        *,
        rules: Rules | None = None,
        start: Record | None = None,
    ) -> None:
        self.world = world
        self.rules = rules or pack_rules(world, retire=autopilot is not None)
        self._pilot = pack_pilot(world, autopilot)
        if genomes is None:
            genomes = [autopilot.genes if autopilot else []]
        self._queue = queue_of(genomes, world.start(laps=None) if start is None else start)
        self.size, genes = self._queue.genomes.shape
        self.seats = empty_seats(math.ceil(self.size / LANES), genes)
        self.tallies: NDArray[np.void] = self.seats.tallies.ravel()[: self.size]
        self.decisions = 0
        self.step(0)

    def step(self, decisions: int = 1) -> None:
        world = self.world
        drive(
            world.car,
            world.walls,
            world.course,
            self.rules,
            self._pilot,
            self.seats,
            self._queue,
            decisions,
        )
        self.decisions += decisions

    def command(self, steer: float, speed: float) -> None:
        """Set the steering angle (rad, left positive) and the target speed (m/s)."""
        self.seats.packs["steer_command"], self.seats.packs["speed_command"] = steer, speed

    def __getitem__(self, field: str) -> Floats:
        """A field of `state.PACK`, with a row per car. It means nothing once a car has stopped."""
        values = self.seats.packs[field]
        if field in ("inputs", "hidden"):
            values = values.swapaxes(1, 2)
        return values.reshape(-1, *values.shape[2:])[: self.size]

    @property
    def driving(self) -> NDArray[np.bool_]:
        return self.tallies["status"] == Status.DRIVING

    @property
    def poses(self) -> NDArray[np.float64]:
        """(cars, 3): x, y and heading on the track. A car that has stopped stays where it did."""
        x, y = self.world.origin
        return np.column_stack(
            [self.tallies["x"] + x, self.tallies["y"] + y, self.tallies["heading"]]
        )

    def scan(self, angles: ArrayLike, car: int = 0) -> Floats:
        """What rays at these angles from a car's heading measure now, noise included."""
        seats, fans = empty_seats(1, 0), pack_fans(angles)
        pack, tally = seats.packs[0], self.tallies[car]
        seats.tallies[0, 0] = tally
        seats.tallies["luck"] ^= tally["decisions"] * 40503
        pack["x"], pack["y"] = tally["x"], tally["y"]
        pack["cos"], pack["sin"] = math.cos(tally["heading"]), math.sin(tally["heading"])
        ranges = np.empty((len(fans), RAY_LANES), np.float32)
        laser(self.world.walls, self.rules, self._pilot, seats, fans, ranges)
        return ranges.ravel()[: np.size(angles)]
