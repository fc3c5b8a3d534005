"""Set evolution beside PPO on one track: the best lap so far, against CPU time and against steps.

pip install stable-baselines3 matplotlib
python examples/ppo_against_evolution.py oval
"""

import argparse
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from ppo import train

from cornracer import api

COLOURS = {"evolution, classic": "tab:green", "evolution, net": "tab:blue", "PPO": "tab:orange"}


def evolve(track: str, pilot: str, seed: int, seconds: float) -> Iterator[tuple]:
    """Yield, after each generation: the steps and CPU seconds so far, and its best lap or None."""
    api.replay("rookie", track)  # compiles the simulator before the clock starts
    settings, tracks = api.Settings(pilot=pilot, seed=seed), [api.load_track(track)]
    with (
        tempfile.TemporaryDirectory() as folder,
        api.Run.start(tracks, settings, home=api.Home(folder), workers=1, seconds=1e6) as run,
    ):
        began = time.process_time()
        while time.process_time() - began < seconds:
            lap_s = run.step().lap_s
            yield run.car_steps, time.process_time() - began, lap_s


def best_so_far(progress: Iterable[tuple]) -> np.ndarray:
    """Return rows of steps, CPU seconds and the best lap so far, from the first lap on."""
    rows = np.array([(steps, spent, lap_s or np.inf) for steps, spent, lap_s, *_ in progress])
    rows[:, 2] = np.minimum.accumulate(rows[:, 2])
    return rows[np.isfinite(rows[:, 2])]


def draw(curves: dict[str, list[np.ndarray]], track: str, path: Path) -> None:
    """Save a figure with a line for each run, which begins with a dot at its first lap."""
    figure = Figure((9, 3.6), layout="constrained")
    by_time, by_steps = figure.subplots(1, 2, sharey=True)
    for axes, column, label in ((by_time, 1, "CPU seconds"), (by_steps, 0, "car steps")):
        for method, runs in curves.items():
            for index, rows in enumerate(runs):
                style = {"color": COLOURS[method], "label": None if index else method, "alpha": 0.8}
                axes.step(rows[:, column], rows[:, 2], ".-", where="post", markevery=[0], **style)
        axes.set(xscale="log", xlabel=label)
        axes.grid(alpha=0.3)
    best = min(rows[-1, 2] for runs in curves.values() for rows in runs)
    by_time.set(ylabel=f"best lap of {track} so far (s)", ylim=(0.98 * best, 1.45 * best))
    by_steps.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    """Run each method over several seeds, print what each run reached, and draw the figure."""
    parser = argparse.ArgumentParser(description="Set evolution beside PPO on one track.")
    parser.add_argument("track", nargs="?", default="oval")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--ppo-seconds", type=float, default=60)
    parser.add_argument("--evolution-seconds", type=float, default=10)
    parser.add_argument("--plot", type=Path, default=Path("ppo-against-evolution.png"))
    args = parser.parse_args()
    methods = {
        "evolution, classic": lambda s: evolve(args.track, "classic", s, args.evolution_seconds),
        "evolution, net": lambda s: evolve(args.track, "net", s, args.evolution_seconds),
        "PPO": lambda s: train(args.track, s, args.ppo_seconds),
    }
    curves: dict[str, list[np.ndarray]] = {method: [] for method in methods}
    for method, run in methods.items():
        for seed in range(1, args.seeds + 1):
            rows = best_so_far(run(seed))
            if not len(rows):
                print(f"{method}, seed {seed}: no lap", flush=True)
                continue
            curves[method].append(rows)
            first, last = (
                "{2:.2f} s after {1:.2f} CPU s and {0:,.0f} steps".format(*rows[i]) for i in (0, -1)
            )
            print(f"{method}, seed {seed}: first lap {first}; best {last}", flush=True)
    if any(curves.values()):
        draw(curves, args.track, args.plot)


if __name__ == "__main__":
    main()
