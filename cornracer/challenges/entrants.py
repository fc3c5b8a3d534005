"""What races and duels share about those who take part."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from cornracer.errors import CornRacerError
from cornracer.store.files import blamed_on

HUMAN = "me"
MAX_ENTRANTS = 40


class Forfeit(Exception):
    """A user's driver failed. The message says how, and the contest goes on without it."""


def script_path(word: str) -> Path | None:
    """The file, if the word names a Python file. Nothing is ever run unless named so."""
    path = Path(word)
    if path.suffix.lower() != ".py":
        return None
    with blamed_on(word), path.open("rb"):
        return path.resolve()


def distinct_names(words: Iterable[str], taken: Sequence[str]) -> list[str]:
    """Each entrant's name in the table: as it was given, numbered if it comes again."""
    names = list(taken)
    for word in words:
        if word == HUMAN and HUMAN in names:
            raise CornRacerError("There is one keyboard, so `me` can take part only once.")
        if len(names) == MAX_ENTRANTS:
            raise CornRacerError(f"At most {MAX_ENTRANTS} drivers can take part.")
        options = (word, *(f"{word} ({number})" for number in range(2, MAX_ENTRANTS + 1)))
        names.append(next(name for name in options if name not in names))
    return names[len(taken) :]
