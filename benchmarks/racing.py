"""Traffic, races and duels. `python -m benchmarks.racing` prints the duel's untimed figures."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.table import Row, command, timed
from cornracer import api
from cornracer.challenges.duel import duel
from cornracer.challenges.duel.arena import Arena
from cornracer.challenges.duel.evolution import DuelEvolution
from cornracer.challenges.duel.fuzzy import fuzzy
from cornracer.challenges.duel.heuristic import heuristic
from cornracer.challenges.race import race
from cornracer.export.source import driver_source
from cornracer.sim.grid import starting_grid
from cornracer.sim.heat import HeatEpisode
from cornracer.sim.rollout import Episode, RolloutPool
from cornracer.sim.rules import pack_rules
from cornracer.sim.world import World

FRAMES = 240
UNSEEN_SEED = 2_000_000
SWEEP = (0.0, 0.0005, 0.0008, 0.001, 0.0012, 0.0015, 0.002, 0.004)


def rows(outside: Path | None) -> Iterator[Row]:
    large = api.load_track(outside / "circuits" / "Spa.csv" if outside else "grand-prix")
    with TemporaryDirectory() as folder:
        script = Path(folder, "exported.py")
        script.write_text(driver_source(api.load_autopilot("rookie")))
        for track in (api.load_track("oval"), large):
            yield from _traffic(track)
            for name, driver in (("autopilot", "rookie"), ("gap", "gap"), ("file", script)):
                seconds = timed(partial(race, [driver], track))
                yield Row(f"race a lap, {name}", "Python", track.name, seconds, "s")
        yield from _heats()
        yield from _duels()
        yield from _windows(api.Home(folder))
    league = ["race", "rookie", "gap", "--track", "oval", "--track", "clover", "--traffic", 6]
    for subject, words in (("league of 2 × 2", league), ("round robin", ["duel"])):
        seconds = timed(partial(command, *words, "--headless"))
        yield Row(str(words[0]), "command line", subject, seconds, "s")


def _traffic(track: api.Track) -> Iterator[Row]:
    for count in (6, 40):
        world, conditions = World(replace(track)), api.Conditions(traffic=count)
        for seed, feature in enumerate(("lay lanes and a flow", "another flow")):
            seconds = timed(partial(pack_rules, world, conditions, seed), repeats=1)
            yield Row(feature, "Python", f"{track.name}, {count} tractors", 1000 * seconds, "ms")


def _heats() -> Iterator[Row]:
    """The cost of a car step among eight cars that start from a grid, over that of a lone car."""
    for name, track in (("ace", "grand-prix"), ("ace-f1tenth", "clover")):
        driver = api.load_autopilot(name)
        world = World(api.load_track(track, car=driver.vehicle), driver.vehicle, driver.ray_range)
        setting, pool = (world, pack_rules(world), starting_grid(world, 8)), RolloutPool(driver, 1)
        costs = []
        for episode in (Episode(*setting), HeatEpisode(*setting, [None] * 8)):
            begin = partial(pool.begin, [episode], [driver.genes] * 40)
            steps = begin()()["decisions"].sum()
            costs.append(timed(lambda begin=begin: begin()()) / steps)
        pool.close()
        yield Row("heat", "Python", f"8 × {name}, {track}", costs[1] / costs[0], "lone steps", 2.5)


def _duels() -> Iterator[Row]:
    for rounds in (1, 200):
        seconds = timed(partial(duel, ["duelist", "heuristic"], rounds))
        yield Row("duel", "Python", f"{rounds} rounds", seconds, "s")
    yield Row("evolve a duelist", "Python", "a generation", timed(DuelEvolution(1).step), "s")


def _windows(home: api.Home) -> Iterator[Row]:
    from cornracer.app.features.race_day.duel import DuelScreen
    from cornracer.app.features.race_day.race import RaceScreen
    from cornracer.app.main import open_window
    from cornracer.app.ui.dialogs import Loading

    league = race(["rookie", "gap"], "clover", conditions=api.Conditions(traffic=6)).again()
    screens: dict[str, Any] = {
        "race": partial(RaceScreen, league=league),
        "duel": partial(DuelScreen, tournament=duel(rounds=1).again()),
    }
    for feature, screen in screens.items():
        app = open_window(home, (1440, 900))
        app.push(screen(app))
        app.frame(0, [])
        while isinstance(app.screen, Loading):
            app.frame(0, [])
            time.sleep(0.01)
        seconds = timed(lambda app=app: [app.frame(1 / 60, []) for _ in range(FRAMES)])
        app.quit()
        app.window.destroy()
        yield Row(f"watch a {feature}", "window", "1440 × 900", 1000 * seconds / FRAMES, "ms", 16.7)


def heuristic_sweep(duels: int = 400) -> Iterator[tuple[float, float]]:
    """Each k, and the heuristic's mean lead over `fuzzy` with it."""
    for k in SWEEP:
        own, others = Arena([(5, n) for n in range(duels)]).play(partial(heuristic, k=k), fuzzy)
        yield k, float((own - others).mean())


if __name__ == "__main__":
    for k, lead in heuristic_sweep():
        print(f"heuristic with k = {k:g} leads fuzzy by {lead:.2f} waypoints a duel")
    for match in duel(rounds=200, seed=UNSEEN_SEED).fields()["matches"]:
        print(" against ".join(f"{side['driver']} ({side['wins']} wins)" for side in match))
