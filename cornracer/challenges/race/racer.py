"""One entrant's run in a race without contact, where each car can be driven at its own pace."""

import math
from collections.abc import Callable
from contextlib import closing
from typing import Any, Literal, NamedTuple

import numpy as np

from cornracer.challenges.entrants import Forfeit
from cornracer.challenges.race.entrant import Entrant
from cornracer.challenges.race.gap import FollowTheGap
from cornracer.challenges.script import ScriptProcess
from cornracer.model.car import Car
from cornracer.model.conditions import Conditions
from cornracer.sim.solo import SoloCar
from cornracer.sim.state import Status
from cornracer.track.model import Track

Outcome = Literal["finished", "crashed", "stalled", "retired", "forfeit"]
ContactRules = Literal["strict", "bump"]

COUNTS = ("overtakes", "contacts", "contacts_at_fault", "wall_hits")  # of a race with contact

OUTCOMES: dict[int, Outcome] = {
    Status.FINISHED: "finished",
    Status.CRASHED: "crashed",
    Status.STALLED: "stalled",
}


class RaceSetup(NamedTuple):
    """The track and settings of one race, which are the same for every entrant."""

    track: Track
    car: Car
    laps: int
    conditions: Conditions
    seed: int
    contact: ContactRules | None = None  # None lets the cars pass through each other


class Result(NamedTuple):
    """How one driver's race ended."""

    outcome: Outcome
    time_s: float | None  # with a finish only
    distance_m: float
    message: str | None = None  # why it forfeited
    # These are known only in a race with contact.
    grid: int | None = None  # 1 is pole position
    position: int | None = None  # when the race is over
    overtakes: int | None = None
    contacts: int | None = None  # with other cars
    contacts_at_fault: int | None = None
    wall_hits: int | None = None

    def fields(self) -> dict[str, Any]:
        """Return the result as `--json` prints it. Without contact it ends at `message`."""
        fields = list(self._asdict().items())
        return dict(fields if self.grid else fields[: self._fields.index("grid")])

    @property
    def rank(self) -> tuple[bool, float, float]:
        """A sort key, best first: finishers by time, others by distance, and forfeits last."""
        if self.time_s is not None:
            return False, self.time_s, 0.0
        return self.outcome == "forfeit", math.inf, -self.distance_m

    def __str__(self) -> str:
        if self.time_s is not None:
            return f"{self.time_s:.3f} s"
        return "forfeit" if self.message else f"{self.outcome} at {self.distance_m:,.0f} m"


class Racer(SoloCar):
    """One entrant's car in one race, with its states so far and, at the end, its `result`."""

    def __init__(self, entrant: Entrant, setup: RaceSetup, keep_trail: bool = True) -> None:
        track, car, laps, conditions, seed, _ = setup
        pilot, retire = entrant.autopilot, not entrant.is_human
        super().__init__(
            track, car, pilot, laps, conditions, seed, retire=retire, keep_trail=keep_trail
        )
        self.entrant = entrant
        self.result: Result | None = None

    def step(self) -> None:
        """Simulate one decision. For the user's car, give the command first."""
        super().step()
        if outcome := OUTCOMES.get(int(self.outcome["status"])):
            self.end(outcome)

    def end(self, outcome: Outcome, message: str | None = None) -> None:
        """End the run with this outcome. `message` is the cause of a forfeit."""
        time_s = float(self.outcome["lap_began_s"]) if outcome == "finished" else None
        self.result = Result(outcome, time_s, self.trail[-1].distance_m, message)

    def run(self, keep_going: Callable[[], bool] = lambda: True) -> None:
        """Drive to the end, or until `keep_going()`, asked before each decision, is false."""
        if self.entrant.autopilot:
            while not self.result and keep_going():
                self.step()
        elif self.entrant.script:
            with closing(ScriptProcess(self.entrant.script)) as script:
                self._run_script(script, keep_going)
        else:
            self._follow(FollowTheGap(self.simulator.world.car), keep_going)

    def _run_script(self, script: ScriptProcess, keep_going: Callable[[], bool]) -> None:
        try:
            script.begin()
            self._follow(script, keep_going)
        except Forfeit as fault:
            self.end("forfeit", str(fault))

    def _follow(self, driver: Any, keep_going: Callable[[], bool]) -> None:
        car = self.simulator.world.car
        angles = np.array(car.laser.angles)
        first, increment = float(angles[0]), car.beam_spacing
        while not self.result and keep_going():
            ranges = self.simulator.scan(angles)
            self.simulator.command(*driver.plan(ranges, first, increment, self.trail[-1].speed))
            self.step()
