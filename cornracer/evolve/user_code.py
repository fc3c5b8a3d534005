"""A user's own fitness function or DEAP toolbox, and clear errors when they go wrong."""

import runpy
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.base.files import is_file
from cornracer.evolve.fitness.terms import TERMS, Term
from cornracer.evolve.fitness.weighted_sum import Fitness
from cornracer.track.line import Array

if TYPE_CHECKING:
    from cornracer.evolve.results import Results

FROM_PYTHON = "python"  # stands in the settings for a function that was passed in
OWN_TERM = "own"
LARGEST_FITNESS = 1e100  # sums and squares of larger numbers would overflow

FitnessFunction = Callable[["Results"], Any]


class UserCodeError(CornRacerError):
    """A user's fitness or operator failed. The run is still sound up to its last generation."""


class UserCode(NamedTuple):
    """The Python objects that a run was given. No file can hold them, so resuming needs them."""

    fitness: FitnessFunction | None = None
    toolbox: Any = None  # a `deap.base.Toolbox`


@contextmanager
def reporting_errors(what: str, file: str | None) -> Iterator[None]:
    """Turn any exception into a `UserCodeError` that names its last line in the user's `file`."""
    try:
        yield
    except (Exception, SystemExit) as error:
        lines = traceback.extract_tb(error.__traceback__)
        line = next((frame.lineno for frame in reversed(lines) if frame.filename == file), None)
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename == file:
            line, cause = error.lineno, f"SyntaxError: {error.msg}"
        raise UserCodeError(f"{_place(file, line)}{what} failed with {cause}") from error


def file_of(function: Any) -> str | None:
    """Return the file that a function, or the one inside a `partial`, was defined in."""
    code = _code_of(function)
    return code and code.co_filename


def read_fitness_function(path: Path) -> FitnessFunction:
    """Run a user's Python file, and return the `fitness` function that it defines."""
    if not is_file(path):
        raise CornRacerError(f"{path}: There is no such fitness file.")
    with reporting_errors("The fitness file", str(path)):
        function = runpy.run_path(str(path), run_name="cornracer_fitness").get("fitness")
    if not callable(function):
        raise CornRacerError(f"{path}: The file must define a function, fitness(results).")
    return function


def own_fitness(function: FitnessFunction) -> Fitness:
    """Return a fitness whose one term is a user's function, with its answers checked."""
    code = _code_of(function)
    place = _place(code.co_filename, code.co_firstlineno) if code else ""

    def term(results: "Results") -> Array:
        with reporting_errors("The fitness", file_of(function)):
            answer = function(results.copy())  # so that changing an array changes nothing else
        return _checked(answer, len(results), place)

    terms = {**TERMS, OWN_TERM: Term(term, "Your own function", needs_clearance=True)}
    return Fitness("Your own function", {OWN_TERM: 1.0}, terms=terms)


def _checked(answer: Any, cars: int, place: str) -> Array:
    wanted = f"It must return a finite number for each car, shape ({cars},)"
    try:
        values = np.asarray(answer)
    except ValueError:  # rows of unequal length
        values = np.asarray(None)
    if values.dtype.kind not in "biuf":
        raise UserCodeError(f"{place}The fitness returned {repr(answer)[:60]}. {wanted}.")
    if values.shape != (cars,):
        raise UserCodeError(f"{place}The fitness returned shape {values.shape}. {wanted}.")
    values = values.astype(float)
    if len(bad := np.flatnonzero(~(abs(values) <= LARGEST_FITNESS))):
        value, hint = values[bad[0]], ". Note that lap_s is NaN for a car without a lap."
        shown, end = ("NaN", hint) if np.isnan(value) else (f"{value:g}", ".")
        raise UserCodeError(f"{place}The fitness returned {shown} for car {bad[0]}. {wanted}{end}")
    return values


def _code_of(function: Any) -> Any:
    while hasattr(function, "func"):
        function = function.func
    return getattr(function, "__code__", None)


def _place(file: str | None, line: int | None) -> str:
    if not file:
        return ""
    return f"{file}, line {line}: " if line else f"{file}: "
