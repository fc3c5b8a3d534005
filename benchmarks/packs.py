"""How `racer` fares in heats of eight on the presets, over three laps under strict rules."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.table import Row
from cornracer import api
from cornracer.sim.grid import starting_grid
from cornracer.sim.heat import Heat
from cornracer.sim.rules import pack_rules
from cornracer.sim.state import ENDLESS, Status
from cornracer.sim.world import World
from cornracer.store.home import PRESETS

RACES, FIRST_SEED = 20, 1000
# Without any noise, every race on a track would be the same one.
CONDITIONS = api.Conditions(sensor_noise=0.02)


def rows(outside: Path | None) -> Iterator[Row]:
    racer, rookie = api.load_autopilot("racer"), api.load_autopilot("rookie")
    for name in PRESETS:
        world = World(api.load_track(name), racer.vehicle, racer.ray_range)
        packs, chases = _races(world, [racer] * 8), _races(world, [rookie] * 7 + [racer])
        touched = 100 * float((packs["contacts"] > 0).mean())
        yield Row("eight racers: cars with contact", "Python", name, touched, "%", 5)
        times = np.where(chases["status"] == Status.FINISHED, chases["finish_s"], np.inf)
        lost = (times[:, :-1] <= times[:, -1:]).any(axis=1)
        yield Row(
            "racer behind seven rookies: races lost",
            "Python",
            name,
            100 * float(lost.mean()),
            "%",
            10,
        )


def _races(world: World, drivers: list[api.Autopilot]) -> np.ndarray:
    """The outcomes of all the races, shape (races, cars)."""
    outcomes = []
    for race in range(RACES):
        grid = starting_grid(world, len(drivers), laps=3, seed=FIRST_SEED + len(drivers) * race)
        heat = Heat(world, drivers, grid, rules=pack_rules(world, CONDITIONS))
        heat.step(ENDLESS)
        outcomes.append(heat.outcomes)
    return np.array(outcomes)
