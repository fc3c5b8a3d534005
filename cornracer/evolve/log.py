"""The text of a run's log."""

import shlex
from importlib import metadata

import msgspec

from cornracer import __version__
from cornracer.evolve.checkpoint import Checkpoint
from cornracer.evolve.generation import Generation
from cornracer.evolve.settings import Settings
from cornracer.model.car import RAYS
from cornracer.track.model import Track


def command_for(settings: Settings, sources: list[str]) -> str:
    """The command line that starts such a run. `sources` name its tracks and its origin."""
    values = msgspec.structs.asdict(settings)
    values |= msgspec.structs.asdict(values.pop("conditions"))
    words = ["cornracer", "evolve", *sources, "--headless"]
    for name, value in values.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            words.append(flag)
        elif value or name in ("seed", "mutation", "crossover"):
            words += [flag, str(value)]
    return shlex.join(words)


def header(saved: Checkpoint, tracks: list[Track]) -> str:
    libraries = (
        f"{name} {metadata.version(name)}" for name in ("deap", "numpy", "numba", "shapely")
    )
    lines = [
        f"Corn Racer {__version__} run {saved.name} ({', '.join(libraries)})",
        f"Repeat it: {saved.command}",
        *(f"Track {t.name!r}: {t.length_m:.1f} m, fingerprint {t.fingerprint}" for t in tracks),
        "The checkpoint beside this file holds the tracks and any starting autopilot in full.",
        "Best, mean and spread are metres along the course; lap is the champion's, in seconds.",
    ]
    return "".join(f"# {' '.join(line.splitlines())}\n" for line in lines)


def line(generation: Generation, champion_genes: list[float]) -> str:
    lap = "-" if generation.lap_s is None else f"{generation.lap_s:.3f}"
    coefficients = " ".join(f"{gene:+.3f}" for gene in champion_genes[:RAYS])
    return (
        f"generation {generation.number:4}  best {generation.best_m:8.1f}"
        f"  mean {generation.mean_m:8.1f}  spread {generation.spread_m:7.1f}  lap {lap:>8}"
        f"  memo hits {generation.memo_hits:4}  coefficients {coefficients}\n"
    )
