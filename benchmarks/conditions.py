"""Does evolving under a condition pay? `python -m benchmarks.conditions [TRACK...]`

For each condition, a net evolved under it and one evolved without it drive a lap on seeds that
neither has met.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.table import Row
from cornracer import api
from cornracer.model.conditions import IDEAL
from cornracer.sim.state import Status
from cornracer.sim.world import World
from cornracer.traffic.flow import tractor_poses

UNSEEN_SEEDS = range(10_000_000, 10_000_020)  # a run meets only the few that follow its own
CHECKS = {
    "adversary": (api.Conditions(control_error="adversarial"), 1),
    "6 tractors": (api.Conditions(traffic=6), 2),
}  # with how many of the laps may fail


def overtakes(run: api.Recording, world: World, conditions: api.Conditions, seed: int) -> int:
    """How often the car drew level with a tractor going its way, less the times it fell back."""
    log = run.telemetry[::4]
    tractors = np.array(
        [tractor_poses(world.track, world.car, conditions, seed, time) for time in log["t"]]
    )
    x, y, heading = np.moveaxis(tractors, 2, 0)
    offset = ((log["x"] + 1j * log["y"])[:, None] - (x + 1j * y)) * np.exp(-1j * heading)
    same_way = np.cos(log["heading"][:, None] - heading) > 0
    alongside = same_way & (abs(offset) < 1.5 * world.track.width_m)
    return int((np.diff((offset.real > 0).astype(int), axis=0) * alongside[1:]).sum())


def check(track: api.Track, home: api.Home, **budget: Any) -> Iterator[Row]:
    def evolved(conditions: api.Conditions) -> api.Autopilot:
        run = api.evolve(track, pilot="net", conditions=conditions, home=home, **budget)
        assert run.champion
        return run.champion

    unprepared, world = evolved(IDEAL), World(track)
    for name, (conditions, may_fail) in CHECKS.items():
        drivers = ("with", evolved(conditions), may_fail), ("without", unprepared, None)
        for how, autopilot, goal in drivers:
            runs = {
                seed: api.replay(autopilot, track, conditions=conditions, seed=seed)
                for seed in UNSEEN_SEEDS
            }
            done = {seed: run for seed, run in runs.items() if run.status == Status.FINISHED}
            about = f"{name}, evolved {how}", "Python", track.name
            yield Row(*about, len(runs) - len(done), f"of {len(runs)} laps unfinished", goal)
            if done:
                yield Row(*about, float(np.mean([r.lap_s[0] for r in done.values()])), "s a lap")
            if done and conditions.traffic:
                passes = [overtakes(run, world, conditions, seed) for seed, run in done.items()]
                yield Row(*about, float(np.mean(passes)), "overtakes a lap")


def rows(
    outside: Path | None, tracks: tuple[str, ...] = ("clover",), **budget: Any
) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for track in tracks:
            yield from check(
                api.load_track(track), api.Home(folder), **(budget or {"seconds": 60, "seed": 1})
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", nargs="*", default=["clover"], metavar="TRACK")
    parser.add_argument("--generations", type=int, help="in place of 60 s for each evolution")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    limit = {"generations": args.generations} if args.generations else {"seconds": 60}
    for row in rows(None, args.tracks, seed=args.seed, workers=args.workers, **limit):
        goal = "" if row.goal is None else f" (goal: at most {row.goal})"
        print(f"{row.subject:12}{row.feature:30}{row.value:7.4g} {row.unit}{goal}", flush=True)


if __name__ == "__main__":
    main()
