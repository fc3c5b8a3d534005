"""One entrant's run in one race. Cars never meet, so each can be driven at its own pace."""

import math
from collections.abc import Callable
from contextlib import closing
from typing import Any, Literal, NamedTuple

import numpy as np

from cornracer.challenges.entrants import Forfeit
from cornracer.challenges.race.entrant import Entrant
from cornracer.challenges.race.gap import FollowTheGap
from cornracer.challenges.script import Script
from cornracer.model.car import CARS, Car, CarName
from cornracer.model.conditions import Conditions
from cornracer.sim.fleet import Fleet
from cornracer.sim.rules import pack_rules
from cornracer.sim.state import Status
from cornracer.sim.world import world_of
from cornracer.track.model import Track

BEAMS = 1080

Outcome = Literal["finished", "crashed", "stalled", "retired", "forfeit"]

_OUTCOMES: dict[int, Outcome] = {
    Status.FINISHED: "finished",
    Status.CRASHED: "crashed",
    Status.STALLED: "stalled",
}


class Fixture(NamedTuple):
    """What a race is, whoever takes part."""

    track: Track
    car: CarName
    laps: int
    conditions: Conditions
    seed: int


class Moment(NamedTuple):
    x: float
    y: float
    heading: float
    speed: float
    steer: float
    distance_m: float
    laps: int


class Result(NamedTuple):
    outcome: Outcome
    time_s: float | None  # with a finish only
    distance_m: float
    message: str | None = None  # why it forfeited

    @property
    def rank(self) -> tuple[bool, float, float]:
        """Smaller is better: the finishers by time, the rest by distance, and forfeits last."""
        if self.time_s is not None:
            return False, self.time_s, 0.0
        return self.outcome == "forfeit", math.inf, -self.distance_m

    def __str__(self) -> str:
        if self.time_s is not None:
            return f"{self.time_s:.3f} s"
        return "forfeit" if self.message else f"{self.outcome} at {self.distance_m:,.0f} m"


def beam_angles(car: Car) -> tuple[float, float]:
    """The first beam's angle and the step to the next. A full circle has no beam twice."""
    gaps = BEAMS if car.field_of_view >= math.tau else BEAMS - 1
    return -car.field_of_view / 2, car.field_of_view / gaps


class Racer:
    def __init__(self, entrant: Entrant, fixture: Fixture, keep_trail: bool = True) -> None:
        track, car, laps, conditions, seed = fixture
        self.entrant, self._keep_trail = entrant, keep_trail
        world = world_of(track, car, (entrant.autopilot or CARS[car]).ray_range)
        rules = pack_rules(world, conditions, seed, retire=not entrant.is_human)
        self.fleet = Fleet(
            world, entrant.autopilot, rules=rules, start=world.start(laps, luck=seed)
        )
        self.result: Result | None = None
        self._tally, self._pack = self.fleet.tallies[0], self.fleet.seats.packs[0]
        self.trail = [self._moment()]  # the start, then one for each decision

    def step(self) -> None:
        """One decision. A person's commands go to `fleet` first."""
        self.fleet.step()
        self.trail.append(self._moment())
        if not self._keep_trail:
            del self.trail[0]
        if outcome := _OUTCOMES.get(int(self._tally["status"])):
            self.end(outcome)

    def end(self, outcome: Outcome, message: str | None = None) -> None:
        time_s = float(self._tally["lap_began_s"]) if outcome == "finished" else None
        self.result = Result(outcome, time_s, self.trail[-1].distance_m, message)

    def run(self, go_on: Callable[[], bool] = lambda: True) -> None:
        """Drive to the end, unless `go_on`, which is asked before each decision, says no."""
        if self.entrant.autopilot:
            while not self.result and go_on():
                self.step()
        elif self.entrant.script:
            with closing(Script(self.entrant.script)) as script:
                self._run_script(script, go_on)
        else:
            self._follow(FollowTheGap(self.fleet.world.car), go_on)

    def _run_script(self, script: Script, go_on: Callable[[], bool]) -> None:
        try:
            script.begin()
            self._follow(script, go_on)
        except Forfeit as fault:
            self.end("forfeit", str(fault))

    def _follow(self, driver: Any, go_on: Callable[[], bool]) -> None:
        first, increment = beam_angles(self.fleet.world.car)
        angles = first + increment * np.arange(BEAMS)
        while not self.result and go_on():
            ranges = self.fleet.scan(angles)
            self.fleet.command(*driver.plan(ranges, first, increment, self.trail[-1].speed))
            self.step()

    def _moment(self) -> Moment:
        tally, pack, (x, y) = self._tally, self._pack, self.fleet.world.origin
        pose = tally["x"] + x, tally["y"] + y, tally["heading"]
        motion = pack["speed"][0], pack["steer"][0], tally["distance_m"]
        return Moment._make([*map(float, pose + motion), int(tally["laps"])])
