"""The command line that repeats a run.

It holds no name or path that the user chose. So it needs no quotes in any shell, and does not
depend on a file that may have been edited since, or that another machine lacks.
"""

import re

import msgspec

from cornracer.base.files import encode_json
from cornracer.evolve.beginning import blank_for
from cornracer.evolve.checkpoint import Checkpoint
from cornracer.evolve.fitness.table import FITNESSES
from cornracer.evolve.settings import GENETIC_SETTINGS, Settings
from cornracer.evolve.user_code import FROM_PYTHON
from cornracer.store.home import Home
from cornracer.track.stored import encode_track


def repeat_command(saved: Checkpoint, stem: str, home: Home) -> str:
    """Return the command that starts this run afresh, without its number of generations.

    A run that needs only what ships with the program is spelt out. Any other is repeated from its
    checkpoint, `stem`.run.json, which holds the tracks and the starting autopilot in full.
    """
    settings = saved.settings
    is_built_in = FROM_PYTHON not in (settings.select, settings.mate, settings.mutate)
    is_built_in &= saved.origin.vehicle.is_built_in
    shipped = (
        _shipped_inputs(saved, home) if is_built_in and settings.fitness in FITNESSES else None
    )
    if shipped is None:
        name = stem if re.fullmatch(r"\w[\w.-]*", stem) else saved.name  # the file may be renamed
        return f"cornracer evolve --repeat {name} --headless"
    return " ".join(["cornracer", "evolve", *shipped, "--headless", *setting_words(saved.settings)])


def with_generations(command: str, generations: int) -> str:
    """Return a `repeat_command` that stops after this many generations."""
    return f"{command} --generations {generations}"


def setting_words(settings: Settings) -> list[str]:
    """Return the command-line options that give these settings."""
    values = msgspec.structs.asdict(settings)
    values |= msgspec.structs.asdict(values.pop("conditions"))
    values["breeding"] = "vectorised" if settings.is_vectorised else "deap"
    if settings.breeding is None and any(change.setting == "mate" for change in settings.changes):
        del values["breeding"]  # it follows the crossover
    repeated = [["--weight", f"{term}={weight}"] for term, weight in values.pop("weights").items()]
    repeated += [["--change", str(change)] for change in values.pop("changes")]
    words, unused = [], settings.unused()
    for name, value in values.items():
        flag = "--" + name.replace("_", "-")
        if name in ("mapped", "fault_size") and value == 1:
            continue  # the default, which few commands need to spell out
        if value is True:
            words.append(flag)
        elif name not in unused and (value or name in ("seed", "validation", *GENETIC_SETTINGS)):
            words += [flag, str(value)]
    return words + settings.opt_outs() + [word for option in repeated for word in option]


def _shipped_inputs(saved: Checkpoint, home: Home) -> list[str] | None:
    """Return the words for the run's tracks and origin, or None unless all of them are shipped."""
    tracks, origin = saved.tracks[: len(saved.tracks) - saved.settings.generated], saved.origin
    for track in tracks:
        path = home.tracks.shipped.get(track.name)
        if not path or encode_track(home.tracks.read(path), track.name) != encode_json(track):
            return None
    words = [track.name for track in tracks]
    origin = msgspec.structs.replace(origin, max_speed=None)  # the settings give it
    if origin == blank_for(saved.settings):
        return words
    path = home.autopilots.shipped.get(origin.name)
    shipped = home.autopilots.read(path) if path else None
    if shipped and shipped.pilot in (origin.law.extends, origin.pilot):
        return [*words, "--from", origin.name] if shipped.as_pilot(origin.pilot) == origin else None
    return None
