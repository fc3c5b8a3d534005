"""Naming, finding and checking the drivers who enter a race or a duel."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming
from cornracer.store.collection import FileCollection

T = TypeVar("T")

HUMAN = "me"
MAX_ENTRANTS = 40


class Forfeit(Exception):
    """A failure of a user's driver. The message says how; the contest goes on without it."""


def script_path(word: str) -> Path | None:
    """Return the absolute path if `word` names a Python file, and otherwise None.

    Only a name that ends in .py counts, so no file is run unless the user named it as a program.
    """
    path = Path(word)
    if path.suffix.lower() != ".py":
        return None
    with errors_naming(word), path.open("rb"):
        return path.resolve()


def load_driver(collection: FileCollection[T], name: str | Path, built_in: Sequence[str]) -> T:
    """Return the saved driver called `name`. If it is missing, the error lists `built_in` too."""
    try:
        path = collection.find(name)
    except CornRacerError as error:
        others = ", ".join([*built_in, HUMAN])
        raise CornRacerError(f"{error} A driver can also be {others} or a .py file.") from error
    return collection.read(path)


def with_unique_names(drivers: Sequence[Any], present: Sequence[Any]) -> list[tuple[str, Any]]:
    """Return (name in the table, driver) for each driver.

    A name that an earlier driver or one of the entrants `present` has taken gets a number.
    """
    if len(present) + len(drivers) > MAX_ENTRANTS:
        raise CornRacerError(f"At most {MAX_ENTRANTS} drivers can take part.")
    names = [entrant.name for entrant in present]
    for driver in drivers:
        if driver == HUMAN and HUMAN in names:
            raise CornRacerError("There is one keyboard, so `me` can take part only once.")
        names.append(HUMAN if driver == HUMAN else _free_name(driver, [HUMAN, *names]))
    return list(zip(names[len(present) :], drivers, strict=True))


def _free_name(driver: Any, taken: list[str]) -> str:
    word = str(driver) if isinstance(driver, str | Path) else driver.name
    options = (word, *(f"{word} ({number})" for number in range(2, MAX_ENTRANTS + 2)))
    return next(name for name in options if name not in taken)


def check_seed(seed: int) -> None:
    """Raise `CornRacerError` unless the seed fits in 32 bits."""
    if not 0 <= seed < 2**32:
        raise CornRacerError(f"The seed must be 0 to {2**32 - 1:,}, not {seed}.")
