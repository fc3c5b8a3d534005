"""One autopilot's run, decision by decision."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cornracer.base.errors import CornRacerError
from cornracer.model.autopilot import Autopilot
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.sim.fleet import Fleet
from cornracer.sim.rules import pack_rules
from cornracer.sim.state import Status
from cornracer.sim.world import world_of
from cornracer.track.model import Track

MAX_LAPS = 1000

_FROM_PACK = ("speed", "steer", "throttle", "slip", "tyre_use", "steer_command", "speed_command")
TELEMETRY = np.dtype([(n, float) for n in ("t", "x", "y", "heading", *_FROM_PACK, "distance")])


@dataclass(frozen=True)
class Recording:
    lap_s: list[float]  # the first is from a standing start
    status: Status
    distance_m: float
    telemetry: NDArray[np.void]  # the start and a row per decision, in SI units

    @property
    def crashed(self) -> bool:
        return self.status == Status.CRASHED

    def telemetry_csv(self) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(
            [TELEMETRY.names or (), *self.telemetry.tolist()]
        )
        return text.getvalue()


def record(
    autopilot: Autopilot, track: Track, laps: int = 1, conditions: Conditions = IDEAL, seed: int = 0
) -> Recording:
    """Drive from a standing start until the laps are done, or the car crashes or stalls."""
    if not 1 <= laps <= MAX_LAPS:
        raise CornRacerError(f"The number of laps must be 1 to {MAX_LAPS}, not {laps}.")
    world = world_of(track, autopilot.car, autopilot.ray_range)
    rules = pack_rules(world, conditions, seed)
    fleet = Fleet(world, autopilot, rules=rules, start=world.start(laps, luck=seed))
    tally, crossings = fleet.tallies[0], [0.0]
    columns = [fleet.seats.packs[0][name] for name in _FROM_PACK]

    def moment() -> tuple[float, ...]:
        place = tally["decisions"], tally["x"], tally["y"], tally["heading"]
        return *place, *[column[0] for column in columns], tally["distance_m"]

    def moments() -> Iterator[tuple[float, ...]]:
        yield moment()
        while tally["status"] == Status.DRIVING.value:
            fleet.step()
            if tally["laps"] == len(crossings):
                crossings.append(float(tally["lap_began_s"]))
            yield moment()

    telemetry = np.fromiter(moments(), TELEMETRY)
    telemetry["t"] *= world.car.period
    telemetry["x"] += world.origin[0]
    telemetry["y"] += world.origin[1]
    lap_s = np.diff(crossings).tolist()
    return Recording(lap_s, Status(tally["status"]), float(tally["distance_m"]), telemetry)
