"""Says on one line how a run was set up: its size, its seed, and all that is not the default."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import msgspec

from cornracer.app.ui.pickers import kind_of
from cornracer.base.errors import CornRacerError
from cornracer.base.files import file_stem, read_json
from cornracer.base.text import counted
from cornracer.evolve.checkpoint import SUFFIX
from cornracer.evolve.repeat import setting_words
from cornracer.evolve.settings import PRESETS, Settings, make_settings
from cornracer.model.autopilot import Autopilot
from cornracer.model.laser import DEFAULT_RAYS
from cornracer.store.home import Home

_SAID_OTHERWISE = (
    *("headless", "pilot", "car", "generations", "population", "seed", "breeding"),
    *("guided", "no-guided", "max-speed", "no-randomize"),
)
_WORDS = {"search cma": "CMA-ES", "randomize": "car faults", "no-mapped": "smooth tracks only"}


class _SettingsOnly(msgspec.Struct):
    """A checkpoint without its population and history, which take long to read."""

    format: int
    settings: Settings


def describe_run(autopilot: Autopilot, settings: Settings, generations: int) -> str:
    """Return the line for a run of autopilots like this one."""
    words = [counted(generations, "generation"), kind_of(autopilot)]
    return " · ".join(words + _phrases(setting_words(settings)))


def describe_origin(autopilot: Autopilot, home: Home) -> str:
    """Return the line for an autopilot, from the command in its file or else from its run."""
    words = (autopilot.command or "").split()
    if "--repeat" in words:  # such a command names the checkpoint in place of the settings
        parts = map(file_stem, (autopilot.run or "").split("/"))  # a shared run is in a subfolder
        path, words = home.logs / ("/".join(parts) + SUFFIX), []
        with suppress(CornRacerError):
            words = setting_words(read_json(path, _SettingsOnly, "a run").settings)
    return " · ".join([kind_of(autopilot), *_phrases(words)])


def _phrases(words: Sequence[str]) -> list[str]:
    options = _options(words)
    values = dict(option.partition(" ")[::2] for option in options)
    always = {"population": "{} cars", "seed": "seed {}"}
    others = [option for option in options if option.partition(" ")[0] not in _SAID_OTHERWISE]
    briefest = min((_beside(preset, others) for preset in PRESETS), key=len)
    return [form.format(values[name]) for name, form in always.items() if name in values] + briefest


def _beside(preset: str, options: list[str]) -> list[str]:
    """Return a preset's name, unless it is the default, and the options that differ from it."""
    differing = [option for option in options if option not in _options_of(preset)]
    name = [f"{preset} preset"] if PRESETS[preset] else []
    return name + [_WORDS.get(option, option) for option in differing]


def _options(words: Sequence[str]) -> list[str]:
    """Return each option of a command line with its value, such as "mutation 0.5"."""
    return " ".join(["", *words]).split(" --")[1:]


@cache
def _options_of(preset: str) -> list[str]:
    settings = make_settings(preset, search="tournament", starts=1, rays=DEFAULT_RAYS)
    return _options(setting_words(settings))
