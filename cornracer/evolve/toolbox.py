"""Builds the DEAP toolbox of a generation, and lends DEAP a run's own random numbers."""

import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from deap import base

from cornracer.base.errors import CornRacerError
from cornracer.evolve.operators.individual import Individual
from cornracer.evolve.operators.table import OPERATORS
from cornracer.evolve.settings import Settings
from cornracer.evolve.user_code import FROM_PYTHON, UserCodeError, file_of, reporting_errors
from cornracer.track.line import Array

_GLOBAL_RANDOM = threading.Lock()


def operators_in(toolbox: Any) -> list[str]:
    """Return which of `select`, `mate` and `mutate` a user's toolbox has."""
    stages = [stage for stage in OPERATORS if callable(getattr(toolbox, stage, None))]
    if not stages:
        raise CornRacerError("The toolbox has no select, mate or mutate to use.")
    return stages


def build_toolbox(settings: Settings, sigma: Array, scale: Array, users: Any) -> base.Toolbox:
    """Return a toolbox with the settings' operators, taking a user's own from `users`.

    `sigma` and `scale`, shape (genes,), are the sizes of a mutation and of a new random gene.
    """
    toolbox = base.Toolbox()
    arguments = {
        "tournsize": settings.tournament,
        "indpb": settings.mutation,
        "sigma": sigma.tolist(),
        "scale": scale.tolist(),
    }
    for stage, table in OPERATORS.items():
        name = getattr(settings, stage)
        if name == FROM_PYTHON:
            toolbox.register(stage, _checked(stage, getattr(users, stage), len(scale)))
        elif function := table[name].function:
            toolbox.register(stage, function, **{key: arguments[key] for key in table[name].takes})
    return toolbox


@contextmanager
def using_random_state(generator: random.Random, numpy_too: bool) -> Iterator[None]:
    """Make the global `random`, which DEAP draws from, continue `generator` for a while.

    A user's operators may draw from `numpy.random` instead, so `numpy_too` seeds that as well.
    """
    with _GLOBAL_RANDOM:
        others, numpy_others = random.getstate(), np.random.get_state() if numpy_too else None
        random.setstate(generator.getstate())
        if numpy_too:
            np.random.seed(random.getrandbits(32))
        try:
            yield
            generator.setstate(random.getstate())
        finally:
            random.setstate(others)
            if numpy_others:
                np.random.set_state(numpy_others)


def _checked(stage: str, operator: Callable[..., Any], genes: int) -> Callable[..., Any]:
    """Return a user's operator, made to raise `UserCodeError` for anything but a sound answer."""
    what = f"The toolbox's {stage}"

    def call(*arguments: Any) -> Any:
        with reporting_errors(what, file_of(operator)):
            answer = list(operator(*arguments))
            rows = np.array(answer, float)
        count = arguments[1] if stage == "select" else len(arguments)
        if rows.shape != (count, genes):
            raise UserCodeError(
                f"{what} must return {count} individuals of {genes} genes, "
                f"and returned shape {rows.shape}."
            )
        if not np.isfinite(rows).all():
            raise UserCodeError(f"{what} returned a gene that is NaN or infinite.")
        if stage == "select" and not all(isinstance(one, Individual) for one in answer):
            raise UserCodeError(f"{what} must return individuals of the population it was given.")
        return answer

    return call
