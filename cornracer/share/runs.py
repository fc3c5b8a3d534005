"""What repeats an autopilot's run in another home folder: a checkpoint of its beginning.

Such checkpoints are kept in logs/shared/. There `--resume last` does not find them, and they do
not count as the user's own, which alone may name a Python file to be run.
"""

import re
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from cornracer.base.errors import CornRacerError
from cornracer.base.files import encode_json, numbered, write_new
from cornracer.evolve.beginning import restarted, with_defaults
from cornracer.evolve.checkpoint import SUFFIX, Checkpoint, read_checkpoint
from cornracer.evolve.settings import Settings
from cornracer.evolve.user_code import FROM_PYTHON
from cornracer.model.autopilot import Autopilot
from cornracer.model.conditions import Conditions
from cornracer.store.friends import autopilot_fingerprint
from cornracer.store.home import SHARED_RUNS, Home
from cornracer.track.stored import from_stored

_WORD = r"[A-Za-z0-9_.:=+-]+"  # no shell reads a meaning into it
_HARMLESS_FLAGS = {
    prefix + name.replace("_", "-")
    for prefix in ("--", "--no-")
    for name in (
        *("headless", "from", "generations", "weight", "change"),
        *Settings.__struct_fields__,
        *Conditions.__struct_fields__,
    )
}


def run_to_share(home: Home, autopilot: Autopilot) -> Checkpoint | None:
    """Return the beginning of the run that made an autopilot, or None if that is not at hand.

    An autopilot that was edited afterwards has none, because no run would give it again.
    """
    name = autopilot.run or ""
    with suppress(CornRacerError):
        if re.fullmatch(rf"{SHARED_RUNS}/{autopilot_fingerprint(autopilot)}(-\d+)?", name):
            received = read_checkpoint(home.logs / (name + SUFFIX))
            return _beginning(received, received.generations_wanted)
        saved = read_checkpoint(home.logs / (Path(name).name + SUFFIX))
        genes = np.array(autopilot.genes, np.float32).tobytes()
        for past in saved.history:
            if past.champion == genes and _could_make(saved, autopilot):
                return _beginning(saved, past.number)
    return None


def has_own_run(autopilot: Autopilot) -> bool:
    """Return whether an autopilot names a run of this home folder, and not a shared one."""
    return autopilot.run is not None and not autopilot.run.startswith(f"{SHARED_RUNS}/")


def checked_run(run: Checkpoint, autopilot: Autopilot) -> Checkpoint:
    """Return only the beginning of a shared run, or raise `CornRacerError` if it is unsound."""
    settings, origin = run.settings, run.origin
    if settings.has_fitness_file:
        raise CornRacerError("Its run names a Python file. A shared file may hold only data.")
    tracks = [from_stored(track) for track in run.tracks]
    if not (
        0 < (run.generations_wanted or 0) <= 10**9
        and settings.generated <= len(tracks)
        and settings.car == origin.vehicle.stored  # and so is not the path of a file
        and (settings.pilot, settings.rays) == (origin.pilot, len(origin.ray_angles))
        and (settings.guided, settings.max_speed) == (origin.guided, origin.max_speed)
        and settings == with_defaults(settings, tracks, origin)
        and all(re.fullmatch(_WORD, str(change)) for change in settings.changes)
        and _could_make(run, autopilot)
    ):
        raise CornRacerError("Its run's settings are incomplete, or are another autopilot's.")
    return _beginning(run, run.generations_wanted)


def keep_run(home: Home, run: Checkpoint, autopilot: Autopilot) -> tuple[str, Path | None]:
    """Save a shared run. Return its name for `--repeat`, and its file unless that was there."""
    for stem in numbered(autopilot_fingerprint(autopilot)):
        name = f"{SHARED_RUNS}/{stem}"
        path, named = home.logs / (name + SUFFIX), replace(run, name=stem)
        if write_new(path, encode_json(named)):
            return name, path
        with suppress(CornRacerError):
            if read_checkpoint(path) == named:
                break
    return name, None


def missing_code(run: Checkpoint) -> str:
    """Return a sentence on the Python code that a run used and no file carries, or else ""."""
    if FROM_PYTHON in (run.settings.select, run.settings.mate, run.settings.mutate):
        used = "operators" + " and a fitness" * (run.settings.fitness == FROM_PYTHON)
        how = "passed to Run.repeat"
    elif run.settings.fitness == FROM_PYTHON:
        used, how = "a fitness", "named with --fitness FILE.py"
    else:
        return ""
    return (
        f"Its run used {used} written in Python, and a shared file never holds code. "
        f"Repeating the run needs that code too, {how}."
    )


def harmless_command(command: str | None) -> str | None:
    """Return an autopilot's command if it holds nothing but settings, and otherwise None.

    People paste that command into a shell, so a stranger must not get to choose its text.
    """
    if not command or not re.fullmatch(f"cornracer evolve( {_WORD})+", command):
        return None
    flags = {word for word in command.split() if word.startswith("-")}
    names_a_file = re.search(r"(?i)\.[a-z]", command)
    return command if flags <= _HARMLESS_FLAGS and not names_a_file else None


def _beginning(saved: Checkpoint, generations: int | None) -> Checkpoint:
    """Return a run as it began, without the path of any fitness file."""
    run = restarted(saved)
    run.generations_wanted = generations
    if run.settings.has_fitness_file:
        run.settings = replace(run.settings, fitness=FROM_PYTHON)
    return run


def _could_make(run: Checkpoint, autopilot: Autopilot) -> bool:
    """Return whether a run evolves autopilots with this one's law, rays, car and limit."""
    kind = attrgetter("law", "laser", "vehicle", "max_speed")
    return kind(run.origin) == kind(autopilot)
