"""The lines of the garage's lists, and their order."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cornracer.app.core.host import Action, Live
from cornracer.app.core.painter import lap_time

Undo = Callable[[], object]


class RowButton(NamedTuple):
    """A row's button. Without words it shows only its icon."""

    words: str
    icon: str
    tip: str
    action: Action
    enabled: bool = True


class Row(NamedTuple):
    """One line of a list: an autopilot, a run or a deleted file."""

    path: Path
    name: str
    detail: Live[str]  # a function is called only when the row is on the page
    buttons: Sequence[RowButton] = ()
    # Moves the file to the trash or back from it, and returns what undoes that.
    move: Callable[[], Undo] | None = None
    track: str | None = None
    lap_s: float | None = None
    date: str | None = None  # YYYY-MM-DD HH:MM:SS
    shipped: bool = False
    damaged: bool = False

    @property
    def facts(self) -> tuple[str, str, str]:
        """The track, the lap time and the date, as they are shown."""
        return self.track or "–", lap_time(self.lap_s), (self.date or "–")[:16]


def damaged_row(path: Path, name: str, cause: str, move: Callable[[], Undo] | None = None) -> Row:
    """Return the row of a file or folder that cannot be opened."""
    return Row(path, name, f"Cannot be opened. {cause}", move=move, damaged=True)


def in_order(rows: Sequence[Row], field: str, descending: bool) -> list[Row]:
    """Return the rows sorted by a field of `Row`. Those without a value come last.

    By date, the built-in autopilots come after the user's own.
    """

    def value(row: Row) -> Any:
        found = getattr(row, field)
        return _natural(found) if isinstance(found, str) else found

    known = sorted((row for row in rows if getattr(row, field)), key=value, reverse=descending)
    ordered = known + [row for row in rows if not getattr(row, field)]
    return sorted(ordered, key=lambda row: row.shipped and field == "date")


def _natural(text: str) -> str:
    """Return a key that ignores case, and puts oval-9 before oval-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold())
