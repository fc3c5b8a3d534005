"""The report card: how an autopilot copes with each fault of a real car, and with all at once."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.base.text import counted
from cornracer.evolve.experiment.statistics import rate_estimate
from cornracer.evolve.sampler import RUN_ON_WIDTHS
from cornracer.model.autopilot import Autopilot
from cornracer.model.faults import Faults, draw_faults, largest_faults
from cornracer.sim.rollout import Episode, RolloutPool
from cornracer.sim.rules import measuring_clearance, pack_rules, with_laser_faults
from cornracer.sim.state import Status
from cornracer.sim.world import World, world_of
from cornracer.track.clearance import clear_start_gates
from cornracer.track.generator import generate_track
from cornracer.track.model import Track

DEFAULT_LAPS, MOST_LAPS = 100, 10_000  # for each row
GENERATED_TRACKS = 4  # where no track is named
NO_FAULT, ALL_FAULTS = "none", "all"

_LINE = "{:9} {:15} {:>9} {:>14} {:>9} {:>10}"
_SIZES = {
    "friction": "{:.0%} less",
    "drive": "{:.0%} less",
    "latency": "{:g} s more",
    "trim": "±{:g} rad",
    "odometry": "±{:.0%}",
    "mount": "{:g} m ahead",
    "noise": "{:g} m",
    "dropouts": "{:.0%} of beams",
}


class Row(NamedTuple):
    """The laps that were driven with one fault, each from a standing start at a random place."""

    fault: str
    size: str
    laps: int
    finished: int
    finish_rate_interval: tuple[float | None, float | None]  # of 95 % confidence
    lap_s: float | None  # the mean of the finished laps
    clearance_m: float | None  # the least gap to a wall in a finished lap


class ReportCard(NamedTuple):
    """A row for the car without faults, for each fault alone, and for all together."""

    tracks: list[str]
    rows: list[Row]

    def __str__(self) -> str:
        laps, tracks = counted(self.rows[0].laps, "lap"), ", ".join(self.tracks)
        heading = _LINE.format("fault", "size", "finished", "95% interval", "lap", "clearance")
        lines = [f"Report card: {laps} with each fault, on {tracks}", heading]
        for row in self.rows:
            interval = "{:.0%} to {:.0%}".format(*row.finish_rate_interval)
            lap = f"{row.lap_s:.2f} s" if row.lap_s else "-"
            gap = "-" if row.clearance_m is None else f"{row.clearance_m:.3f} m"
            rate = f"{row.finished}/{row.laps}"
            lines.append(_LINE.format(row.fault, row.size, rate, interval, lap, gap))
        return "\n".join(lines)

    def fields(self) -> dict[str, object]:
        """Return it as plain values, for JSON."""
        return {"tracks": self.tracks, "rows": [row._asdict() for row in self.rows]}


def report_card(
    autopilot: Autopilot, tracks: Sequence[Track] = (), laps: int = DEFAULT_LAPS, seed: int = 0
) -> ReportCard:
    """Return the autopilot's card on these tracks, or on generated ones that no run trains on.

    Its starts and faults are drawn apart from those of training, whatever the two seeds are.
    """
    if not 1 <= laps <= MOST_LAPS:
        raise CornRacerError(f"The number of laps must be 1 to {MOST_LAPS:,}, not {laps}.")
    car, rng = autopilot.vehicle, random.Random(f"report card {seed}")
    tracks = tracks or [generate_track(rng.getrandbits(20), car) for _ in range(GENERATED_TRACKS)]
    worlds = [world_of(track, car, autopilot.ray_range) for track in tracks]
    gates = [clear_start_gates(t, car) if t.closed else [0] for t in tracks]
    starts = []  # the same for every row, so that the rows differ only by their faults
    for lap in range(laps):
        world, gate = worlds[lap % len(worlds)], rng.choice(gates[lap % len(worlds)])
        run_on_m = RUN_ON_WIDTHS * world.track.width_m
        starts.append((world, world.start(1, gate, run_on_m, rng.getrandbits(32))))

    largest = largest_faults(car)._asdict()
    sizes = {name: _SIZES[name].format(size) for name, size in largest.items() if size}
    rows, pool = [], RolloutPool(autopilot, workers=1)
    for fault, size in {NO_FAULT: "", **sizes, ALL_FAULTS: "each up to that"}.items():
        only = None if fault == ALL_FAULTS else fault
        episodes = [_episode(world, start, draw_faults(car, rng, only)) for world, start in starts]
        rows.append(_row(fault, size, pool.begin(episodes, [autopilot.genes])()[:, 0]))
    pool.close()
    return ReportCard([track.name for track in tracks], rows)


def _episode(world: World, start: np.ndarray, faults: Faults) -> Episode:
    rules = with_laser_faults(pack_rules(world), faults)
    return Episode(world.with_faults(faults), measuring_clearance(rules, world), start)


def _row(fault: str, size: str, outcomes: np.ndarray) -> Row:
    done = outcomes[outcomes["status"] == Status.FINISHED]
    _, low, high = rate_estimate(len(done), len(outcomes))
    lap_s = float(done["first_lap_s"].mean()) if len(done) else None
    clearance_m = float(done["least_clearance"].min()) if len(done) else None
    return Row(fault, size, len(outcomes), len(done), (low, high), lap_s, clearance_m)
