"""What a new run takes over from an earlier one."""

from msgspec.structs import replace

from cornracer.evolve.beginning import with_defaults
from cornracer.evolve.operators.table import OPERATORS
from cornracer.evolve.run import Run
from cornracer.evolve.settings import Settings
from cornracer.evolve.user_code import FROM_PYTHON
from cornracer.track.model import Track

_OPEN_DEFAULTS = ("rays", "randomize", "guided", "starts")  # the last follows from the others


def own_tracks(run: Run) -> list[Track]:
    """Return a run's tracks without the generated ones, which a new run generates for itself."""
    return run.tracks[: max(len(run.tracks) - run.settings.generated, 1)]


def first_settings(run: Run) -> Settings:
    """Return the settings that a run began with, as a new run in the window can use them.

    Functions that were passed in from Python give way to the defaults.
    """
    settings, usual = run.settings, Settings()
    passed_in = [name for name in (*OPERATORS, "fitness") if getattr(settings, name) == FROM_PYTHON]
    dropped = ("changes", *_OPEN_DEFAULTS, *passed_in)
    fresh = replace(settings, **{name: getattr(usual, name) for name in dropped})
    # These defaults depend on the pilot, the car and the conditions, which may now change. So a
    # setting is kept only where it is not the default.
    for name in _OPEN_DEFAULTS:
        if getattr(with_defaults(fresh, run.tracks, None), name) != getattr(settings, name):
            fresh = replace(fresh, **{name: getattr(settings, name)})
    return fresh
