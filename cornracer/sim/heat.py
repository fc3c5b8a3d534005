"""A heat: up to eight cars on one track that see and touch each other.

`Heat` is one that Python steps and watches. `HeatEpisode` describes one for training.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.base.errors import CornRacerError
from cornracer.model.autopilot import Autopilot
from cornracer.model.laser import Laser
from cornracer.sim.heat_state import BODY, MOST_CARS, PAIRS, HeatCars, HeatQueue, Team
from cornracer.sim.heat_step import drive_heat, drive_heats, scan_in_heat
from cornracer.sim.jit import specialised
from cornracer.sim.native_list import NativeList
from cornracer.sim.outlines import empty_outlines
from cornracer.sim.packing import controller_of, pack_controller
from cornracer.sim.rules import pack_rules
from cornracer.sim.state import BATCH, GROUP_RAYS, OUTCOME, Controller, Floats, Rules, Status
from cornracer.sim.world import World


def check_field_size(cars: int) -> None:
    """Raise `CornRacerError` unless this many cars can race in one heat."""
    if not 1 <= cars <= MOST_CARS:
        raise CornRacerError(f"A race with contact takes 1 to {MOST_CARS} cars, not {cars}.")


def _bits(slots: Iterable[int]) -> int:
    return sum(1 << slot for slot in slots)


def _ready(starts: ArrayLike) -> NDArray[np.void]:
    """Return an outcome for each of the eight slots: the starts, and then empty ones."""
    given, outcomes = np.asarray(starts, OUTCOME).ravel(), np.zeros(MOST_CARS, OUTCOME)
    check_field_size(len(given))
    outcomes[: len(given)] = given
    outcomes["status"][: len(given)] = Status.READY
    return outcomes


def _team(controller: Controller, genomes: dict[int, ArrayLike], genes: int) -> Team:
    """Return the team of the cars in these slots, each with its genome."""
    table = np.zeros((genes, MOST_CARS), np.float32)
    for slot, genome in genomes.items():
        table[:, slot] = genome
    return Team(controller, _bits(genomes), np.zeros(1, BATCH), table)


def _heat_cars(teams: NativeList[Team], bump: bool, watched: int, people: int) -> HeatCars:
    return HeatCars(
        batches=np.zeros(1, BATCH),
        outcomes=np.zeros(MOST_CARS, OUTCOME),
        teams=teams.native,
        pairs=np.zeros(1, PAIRS),
        bodies=np.zeros(MOST_CARS + 1, BODY),
        outlines=empty_outlines(),
        speed_limits=np.full(MOST_CARS, np.inf, np.float32),
        bump=bump,
        watched=watched,
        people=people,
    )


class Heat:
    """Cars that move in lockstep, from `starts` (one `World.start` each, or a `starting_grid`).

    Each of `drivers` is an autopilot, or None for a car that follows `command`. The world's rays
    must be as long as any autopilot's. The cars in the slots `people` never count as stalled. With
    `bump` cars bounce; otherwise a wall, or a contact that it causes, ends a car's run.
    """

    def __init__(
        self,
        world: World,
        drivers: Sequence[Autopilot | None],
        starts: ArrayLike,
        *,
        rules: Rules | None = None,
        bump: bool = False,
        people: Collection[int] = (),
    ) -> None:
        self.world, self.rules, self.size = world, rules or pack_rules(world), len(drivers)
        self._starts = _ready(starts)
        if np.size(starts) != self.size:
            raise ValueError(f"{self.size} drivers need as many starts, not {np.size(starts)}.")
        self._teams = NativeList(self._teams_of(drivers))
        self.cars = _heat_cars(self._teams, bump, _bits(range(self.size)), _bits(people))
        self.outcomes: NDArray[np.void] = self.cars.outcomes[: self.size]
        fixed = *world.packed, self.rules._replace(control_error=0), self.rules, self.cars
        self._drive = specialised(drive_heat, fixed, (1,))
        self.reset()

    def _teams_of(self, drivers: Sequence[Autopilot | None]) -> list[Team]:
        genomes: dict[object, dict[int, ArrayLike]] = {}
        examples = {}
        for slot, driver in enumerate(drivers):
            if driver:
                if driver.ray_range > self.world.ray_range:
                    raise ValueError(f"The world's rays are shorter than those of {driver.name}.")
                kind = driver.laser, driver.law, driver.max_speed
                genomes.setdefault(kind, {})[slot], examples[kind] = driver.genes, driver
        teams = [
            _team(controller_of(one), genomes[key], len(one.genes)) for key, one in examples.items()
        ]
        return teams or [_team(pack_controller(Laser((0.0,), 1.0)), {}, 0)]  # a list needs an item

    def reset(self) -> None:
        """Put every car back at rest on its start."""
        self.cars.outcomes[:] = self._starts
        self._drive(0)

    def command(self, slot: int, steer: float, speed: float) -> None:
        """Set one car's steering angle (rad, left positive) and target speed (m/s)."""
        self["steer_command"][slot], self["speed_command"][slot] = steer, speed

    def limit_speed(self, slot: int, speed: float) -> None:
        """Keep the target speed of one car's autopilot at or under `speed`, in m/s."""
        self.cars.speed_limits[slot] = speed

    def put(self, slot: int, pose: tuple[float, float, float]) -> None:
        """Stand a car at rest at an x, y and heading on the track. Its next gate stays the same.

        A car that has just stalled drives again.
        """
        self.outcomes["status"][slot] = Status.DRIVING
        (x, y), heading = pose[:2] - self.world.origin, math.remainder(pose[2], math.tau)
        place = {"x": x, "y": y, "heading": heading}
        turn = {"cos": math.cos(heading), "sin": math.sin(heading)}
        at_rest = dict.fromkeys(("speed", "slip", "yaw_rate", "steer", "odometer"), 0.0)
        for field, value in (place | turn | at_rest).items():
            self[field][slot] = value

    def step(self, decisions: int = 1) -> None:
        """Drive for this many decisions, or until every car's run has ended."""
        self._drive(decisions)

    def retire(self, slot: int) -> None:
        """Take a car off the track. Its status becomes `STALLED`."""
        self.outcomes["status"][slot] = Status.STALLED

    def __getitem__(self, field: str) -> Floats:
        """Return a view of a field of `BATCH`, shape (cars,). It is stale once a car has ended."""
        return self.cars.batches[field][0, : self.size]

    @property
    def impacts(self) -> NDArray[np.float64]:
        """The closing speed, in m/s, of each car's latest contact or wall hit, shape (cars,)."""
        return self.cars.pairs["impact"][0, : self.size]

    def last_touches(self, slot: int) -> NDArray[np.int64]:
        """Return the last decision in which a car touched each slot's car, and then the `WALL`.

        The shape is (9,). Decisions count from 1, and 0 is never.
        """
        return self.cars.pairs["last_touch"][0, slot]

    def scan(self, slot: int, laser: Laser) -> Floats:
        """Return what a laser on one car measures now, in m, with the other cars and any noise."""
        controller, (car, walls, _) = pack_controller(laser), self.world.packed
        ranges = np.empty(len(controller.groups) * GROUP_RAYS, np.float32)
        scan_in_heat(car, walls, self.rules, controller, self.cars, slot, ranges)
        return ranges[: controller.rays]


class HeatEpisode(NamedTuple):
    """A heat under strict rules that every genome of a rollout drives in.

    It ends when all the genome's cars have. Its outcomes are theirs, in the order of the starts.
    """

    world: World
    rules: Rules
    starts: NDArray[np.void]  # (cars,), at most eight
    rivals: Sequence[ArrayLike | None]  # for each start a fixed genome, or None for the one tested

    def queue(self, genomes: ArrayLike) -> HeatQueue:
        """Return the heats of these genomes, shape (genomes, genes), for threads to share."""
        table, copies = np.array(genomes, np.float32, order="C"), len(self._copies)
        if len(self.rivals) != np.size(self.starts) or not copies:
            raise ValueError("Each start needs a rival or None, and at least one must be None.")
        outcomes = np.zeros(copies * len(table), OUTCOME)
        return HeatQueue(_ready(self.starts), outcomes, table, np.zeros(1, np.int64))

    def work(self, controller: Controller, queue: HeatQueue) -> None:
        """Run heats from the queue on this thread, until none is left."""
        genomes = {slot: 0.0 if rival is None else rival for slot, rival in enumerate(self.rivals)}
        teams = NativeList([_team(controller, genomes, queue.genomes.shape[1])])
        cars = _heat_cars(teams, False, _bits(self._copies), 0)
        exact = self.rules._replace(control_error=0)
        drive_heats(*self.world.packed, exact, self.rules, cars, queue)

    @property
    def rows(self) -> int:
        """The number of outcomes that it gives for each genome."""
        return len(self._copies)

    @property
    def _copies(self) -> list[int]:
        return [slot for slot, rival in enumerate(self.rivals) if rival is None]
