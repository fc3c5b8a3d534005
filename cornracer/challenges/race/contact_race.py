"""One race with contact: all entrants start from a grid and drive in lockstep."""

import bisect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import shapely

from cornracer.challenges.entrants import Forfeit
from cornracer.challenges.race.entrant import Entrant
from cornracer.challenges.race.gap import FollowTheGap
from cornracer.challenges.race.racer import COUNTS, OUTCOMES, Outcome, RaceSetup, Result
from cornracer.challenges.script import ScriptProcess
from cornracer.sim.grid import free_place, starting_grid
from cornracer.sim.heat import Heat
from cornracer.sim.heat_state import WALL
from cornracer.sim.rules import pack_rules
from cornracer.sim.solo import CarState
from cornracer.sim.state import Status
from cornracer.sim.world import world_of
from cornracer.traffic.flow import flow_of
from cornracer.traffic.tractor import tractor_for

CLEAR_S = 3.0  # for which no tractor drives over the grid, or over a car that is put back
# Bounces alone let a person who never brakes beat the reference lap, so a wall slows their car.
SLOWED_S = 1.5  # after it last touched one
SLOWED_BRAKES = 0.4  # the share that is applied; more would spin the car
SLOWED_SPEED = 2.0  # car lengths a second, under which it is left alone
MOST_PUT_BACKS = 5  # of a rival in one race, so that every race ends

EventKind = Literal["contact", "wall", "overtake", "lap", "end"]

# The counts of an outcome, and the event that each rise of one is.
_EVENTS: dict[str, EventKind] = {
    "contacts": "contact",
    "wall_hits": "wall",
    "overtakes": "overtake",
    "laps": "lap",
}


@dataclass(eq=False)
class RaceCar:
    """One entrant's car: its states so far and, once its run has ended, its `result`."""

    entrant: Entrant
    slot: int  # its place on the grid, from 0
    trail: list[CarState] = field(default_factory=list)  # the start, then one for each decision
    decisions: int = 0  # that it has driven
    lap_s: list[float] = field(default_factory=list)  # the first includes the way from the grid
    clean_laps: list[bool] = field(default_factory=list)  # with no touch, and not put back
    put_backs: list[int] = field(default_factory=list)  # the decision that followed each
    result: Result | None = None
    furthest_m: list[float] = field(default_factory=list)  # the most `distance_m` by each state

    def state(self, decision: int | None = None) -> CarState:
        """Return its state after this many decisions, or its last. None is now."""
        return self.trail[-1 if decision is None else min(decision, len(self.trail) - 1)]

    def result_at(self, decision: int | None = None) -> Result | None:
        """Return its result if its run had ended after this many decisions. None is now."""
        return self.result if decision is None or decision >= self.decisions else None


class RaceEvent(NamedTuple):
    """Something that happened to one car. A contact between two cars is an event for each."""

    decision: int
    car: RaceCar
    kind: EventKind
    speed: float  # m/s, the closing speed of a contact or a wall hit, and otherwise 0


class ContactRace:
    """A race of up to eight entrants, in the order of the grid, stepped a decision at a time.

    The cars' trails and the `events` are a record of the whole race, so any moment can be shown
    again. Without `keep_trail` only the present is kept. Users' files run in processes that end
    with their runs; `close` a race that is abandoned.
    """

    def __init__(
        self, entrants: Sequence[Entrant], setup: RaceSetup, keep_trail: bool = True
    ) -> None:
        self.setup, self.period, self._keep_trail = setup, setup.car.period, keep_trail
        self.cars = [RaceCar(entrant, slot) for slot, entrant in enumerate(entrants)]
        self.human = next((car for car in self.cars if car.entrant.is_human), None)
        self.heat, self._laser = _lined_up(entrants, setup), setup.car.laser
        self.decisions, self.events = 0, list[RaceEvent]()
        self._counts = self.heat.outcomes[list(_EVENTS)].tolist()
        self._record()
        self._planners: dict[RaceCar, ScriptProcess | FollowTheGap] = {
            car: ScriptProcess(one.script) if one.script else FollowTheGap(setup.car)
            for car, one in zip(self.cars, entrants, strict=True)
            if not (one.autopilot or one.is_human)
        }
        for car, planner in list(self._planners.items()):
            if isinstance(planner, ScriptProcess):
                try:
                    planner.begin()
                except Forfeit as fault:
                    self._end(car, "forfeit", str(fault))

    @property
    def time_s(self) -> float:
        """The seconds since the start."""
        return self.decisions * self.period

    @property
    def is_over(self) -> bool:
        """Whether every car's run has ended."""
        return all(car.result for car in self.cars)

    @property
    def has_planners(self) -> bool:
        """Whether `gap` or a user's file is still racing. They make `step` slow."""
        return bool(self._planners)

    @property
    def is_slowed(self) -> bool:
        """Whether the person's car is being slowed, because it has just touched a wall."""
        last = self.heat.last_touches(self.human.slot)[WALL] if self.human else 0
        return bool(last and (self.decisions - last) * self.period < SLOWED_S)

    def step(self, steer: float = 0.0, speed: float = 0.0) -> list[RaceEvent]:
        """Drive for one decision, and return its events. It waits for any users' files to answer.

        `steer` (rad, left positive) and `speed` (m/s, the target) command the person's car.
        """
        first_event = len(self.events)
        self._ask_planners()
        if not self.is_over:
            if self.human:
                self.heat.command(self.human.slot, steer, min(speed, self._allowed(self.human)))
            self.heat.step()
            self.decisions += 1
            self._record()
        return self.events[first_event:]

    def put_back(self, car: RaceCar) -> bool:
        """Stand a car that is racing on the road, facing the right way and no further on.

        Return whether there was room for it.
        """
        others = [one.state()[:3] for one in self.cars if one is not car and not one.result]
        tractors = _swept_by_tractors(self.setup, self.time_s)
        if pose := free_place(self.heat.world, car.state().distance_m, others, tractors):
            self.heat.put(car.slot, pose)
            car.put_backs.append(self.decisions + 1)
        return pose is not None

    def give_up(self) -> None:
        """Take the person's car off the track, if it is still racing."""
        if self.human and not self.human.result:
            self._end(self.human, "retired")

    def finish(self, keep_going: Callable[[], bool] = lambda: True) -> None:
        """Play on to the end, or until `keep_going()` is false. A person still racing gives up."""
        self.give_up()
        while not self.is_over and keep_going():
            self.step()

    def close(self) -> None:
        """End the processes of users' files."""
        for car in list(self._planners):
            self._dismiss(car)

    def order(self, decision: int | None = None) -> list[RaceCar]:
        """Return the cars by position, the leader first, after this many decisions. None is now."""

        def rank(car: RaceCar) -> tuple[bool, float, float]:
            result = car.result_at(decision)
            return result.rank if result else (False, math.inf, -car.state(decision).distance_m)

        return sorted(self.cars, key=rank)

    def gap_s(self, car: RaceCar, ahead: RaceCar, decision: int | None = None) -> float | None:
        """Return the seconds since `ahead` was where `car` is, or None if `car` is out.

        It is 0 if `ahead` has not been there yet. This needs the trails.
        """
        now = self.decisions if decision is None else decision
        if result := car.result_at(decision):
            if result.time_s is None:
                return None
            return max(result.time_s - ((ahead.result and ahead.result.time_s) or math.inf), 0.0)
        here_m, passed = car.state(now).distance_m, ahead.furthest_m
        after = bisect.bisect_left(passed, here_m)
        if after == len(passed):
            return 0.0
        early = (passed[after] - here_m) / (passed[after] - passed[after - 1]) if after else 0.0
        return max(now - after + early, 0.0) * self.period

    @property
    def results(self) -> list[Result]:
        """Each car's result with its position, in the order of the grid, once the race is over."""
        results = [car.result for car in self.cars if car.result]
        assert self.is_over
        return [
            one._replace(position=1 + sum(other.rank < one.rank for other in results))
            for one in results
        ]

    def _allowed(self, car: RaceCar) -> float:
        """Return the highest target speed, in m/s, that the person may ask for now."""
        if not self.is_slowed:
            return math.inf
        vehicle = self.setup.car
        braking = car.state().speed - SLOWED_BRAKES * vehicle.brake / vehicle.brake_gain
        return max(braking, SLOWED_SPEED * vehicle.length)

    def _is_helped(self, car: RaceCar) -> bool:
        """Put a stalled rival back, if a person may have pushed it off: it cannot reverse."""
        is_kind = self.human and self.setup.contact == "bump"
        return bool(is_kind and len(car.put_backs) < MOST_PUT_BACKS and self.put_back(car))

    def _ask_planners(self) -> None:
        """Command the cars of `gap` and of users' files. All see the same moment."""
        first, increment = self._laser.angles[0], self.setup.car.beam_spacing
        scans = [(car, self.heat.scan(car.slot, self._laser)) for car in self._planners]
        for car, ranges in scans:
            try:
                steer, speed = self._planners[car].plan(ranges, first, increment, car.state().speed)
                self.heat.command(car.slot, steer, min(speed, car.entrant.speed_limit))
            except Forfeit as fault:
                self._end(car, "forfeit", str(fault))

    def _record(self) -> None:
        """Add the present to the trails, events and results."""
        heat, outcomes = self.heat, self.heat.outcomes
        x, y = outcomes["x"] + heat.world.origin[0], outcomes["y"] + heat.world.origin[1]
        motion = heat["speed"], heat["steer"], outcomes["distance_m"], outcomes["laps"]
        columns = x, y, outcomes["heading"], *motion
        states = zip(*(column.tolist() for column in columns), strict=True)
        before, self._counts = self._counts, outcomes[list(_EVENTS)].tolist()
        for car, row, status in zip(self.cars, states, outcomes["status"].tolist(), strict=True):
            if car.result:
                continue
            state, car.decisions = CarState._make(row), self.decisions
            car.trail.append(state)
            car.furthest_m.append(max([state.distance_m, *car.furthest_m[-1:]]))
            if not self._keep_trail:
                del car.trail[:-1], car.furthest_m[:-1]
            if before[car.slot] != self._counts[car.slot]:
                self._note_events(car, before[car.slot])
            if status in OUTCOMES and not (status == Status.STALLED and self._is_helped(car)):
                self._end(car, OUTCOMES[status])

    def _note_events(self, car: RaceCar, before: tuple[int, ...]) -> None:
        for kind, was, now in zip(_EVENTS.values(), before, self._counts[car.slot], strict=True):
            speed = float(self.heat.impacts[car.slot]) if kind in ("contact", "wall") else 0.0
            self.events += [RaceEvent(self.decisions, car, kind, speed)] * (now - was)
        if car.state().laps > len(car.lap_s):
            began_s = sum(car.lap_s)
            spoilt = max([*self.heat.last_touches(car.slot).tolist(), *car.put_backs])
            car.clean_laps.append(spoilt * self.period <= began_s)
            car.lap_s.append(float(self.heat.outcomes["lap_began_s"][car.slot]) - began_s)

    def _end(self, car: RaceCar, outcome: Outcome, message: str | None = None) -> None:
        counts = self.heat.outcomes[car.slot]
        if outcome in ("forfeit", "retired"):
            self.heat.retire(car.slot)
        car.result = Result(
            outcome,
            float(counts["lap_began_s"]) if outcome == "finished" else None,
            car.state().distance_m,
            message,
            grid=car.slot + 1,
            **{name: int(counts[name]) for name in COUNTS},
        )
        self.events.append(RaceEvent(self.decisions, car, "end", 0.0))
        self._dismiss(car)

    def _dismiss(self, car: RaceCar) -> None:
        if isinstance(planner := self._planners.pop(car, None), ScriptProcess):
            planner.close()


def _lined_up(entrants: Sequence[Entrant], setup: RaceSetup) -> Heat:
    """Return the entrants' cars on the grid."""
    track, car, laps, conditions, seed, rules = setup
    drivers = [one.autopilot and one.autopilot.in_car(car) for one in entrants]
    world = world_of(track, car, max(one.ray_range if one else car.seen_range for one in drivers))
    heat = Heat(
        world,
        drivers,
        starting_grid(world, len(entrants), laps, seed, _swept_by_tractors(setup, 0.0)),
        rules=pack_rules(world, conditions, seed),
        bump=rules == "bump",
        people=[slot for slot, one in enumerate(entrants) if one.is_human],
    )
    for slot, one in enumerate(entrants):
        heat.limit_speed(slot, one.speed_limit)
    return heat


def _swept_by_tractors(setup: RaceSetup, time_s: float) -> shapely.Geometry | None:
    """Return the area that tractors drive over in the few seconds from `time_s` on."""
    if not setup.conditions.traffic:
        return None
    flow = flow_of(setup.track, setup.car, setup.conditions.traffic, setup.seed)
    poses = flow.poses(time_s + np.linspace(0, CLEAR_S, 30))
    return shapely.union_all(shapely.polygons(tractor_for(setup.car).outlines(poses)))
