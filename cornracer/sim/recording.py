"""One autopilot's run, recorded decision by decision."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.base.errors import CornRacerError
from cornracer.model.autopilot import Autopilot
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.sim.simulator import Simulator
from cornracer.sim.solo import SoloCar
from cornracer.sim.state import Status
from cornracer.track.model import Track

MAX_LAPS = 1000
MAX_TELEMETRY_ROWS = 5_000_000  # 480 MB in memory, and twice that as CSV

_FROM_BATCH = ("speed", "steer", "throttle", "slip", "tyre_use", "steer_command", "speed_command")
TELEMETRY = np.dtype([(n, float) for n in ("t", "x", "y", "heading", *_FROM_BATCH, "distance")])


@dataclass(frozen=True)
class Recording:
    """The result of a replay. Its telemetry is worked out only when it is first asked for."""

    lap_s: list[float]  # the first is from a standing start
    status: Status
    distance_m: float
    decisions: int
    _simulator: Simulator = field(repr=False, compare=False)

    @property
    def crashed(self) -> bool:
        """Whether the run ended against a wall or a tractor."""
        return self.status == Status.CRASHED

    @cached_property
    def telemetry(self) -> NDArray[np.void]:
        """A `TELEMETRY` row for the start and for each decision, in SI units."""
        if self.decisions >= MAX_TELEMETRY_ROWS:
            raise CornRacerError(
                f"The telemetry would have {self.decisions + 1:,} rows, and the limit is "
                f"{MAX_TELEMETRY_ROWS:,}. Drive fewer laps."
            )
        world = self._simulator.world
        telemetry = np.fromiter(_rows(self._simulator), TELEMETRY, self.decisions + 1)
        telemetry["t"] *= world.car.period
        telemetry["x"] += world.origin[0]
        telemetry["y"] += world.origin[1]
        return telemetry

    def telemetry_csv(self) -> str:
        """Return the telemetry as CSV text with a header, at full precision."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(TELEMETRY.names or ())
        writer.writerows(row.item() for row in self.telemetry)
        return text.getvalue()


def _rows(simulator: Simulator) -> Iterator[tuple[float, ...]]:
    """Drive the run again, which repeats it exactly, and yield a row before each decision."""
    simulator.reset()
    outcome, batch = simulator.outcomes[0], simulator.cars.batches[0]
    columns = [batch[name] for name in _FROM_BATCH]
    while True:
        place = outcome["decisions"], outcome["x"], outcome["y"], outcome["heading"]
        yield *place, *[column[0] for column in columns], outcome["distance_m"]
        simulator.step()


def record(
    autopilot: Autopilot, track: Track, laps: int = 1, conditions: Conditions = IDEAL, seed: int = 0
) -> Recording:
    """Return a drive from a standing start, until the laps are done or the car stops."""
    if not 1 <= laps <= MAX_LAPS:
        raise CornRacerError(f"The number of laps must be 1 to {MAX_LAPS}, not {laps}.")
    simulator = SoloCar(track, autopilot.vehicle, autopilot, laps, conditions, seed).simulator
    world, outcome, crossings = simulator.world, simulator.outcomes[0], [0.0]
    # No two laps may end within one stride, and a lap is longer than the way to any of its gates.
    gates = shapely.linestrings(track.gates.ends.reshape(-1, 2, 2))
    shortest_m = shapely.distance(gates[-1], gates).max()
    stride = max(int(shortest_m / (world.car.top_speed * world.car.period)), 1)
    while outcome["status"] == Status.DRIVING.value:
        simulator.step(stride)
        if outcome["laps"] == len(crossings):
            crossings.append(float(outcome["lap_began_s"]))
    status, distance_m = Status(outcome["status"]), float(outcome["distance_m"])
    lap_s = np.diff(crossings).tolist()
    return Recording(lap_s, status, distance_m, int(outcome["decisions"]), simulator)
