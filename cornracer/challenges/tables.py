"""The table of a league or a round robin, as text and as CSV."""

import csv
import io
from collections.abc import Sequence
from typing import Any, Protocol

from cornracer.base.text import as_cell


class Contest(Protocol):
    """A league or a tournament, as far as showing its table is concerned."""

    @property
    def entrants(self) -> Sequence[Any]:
        """The drivers who take part."""

    @property
    def is_over(self) -> bool:
        """Whether every race or duel has been played."""

    @property
    def progress(self) -> str:
        """A phrase that says how much has been played, such as "After race 1 of 3"."""

    def rows(self) -> list[list[str]]:
        """Return the headings, then a row for each driver, best first.

        The columns begin with place, driver, points and wins.
        """

    def forfeits(self) -> list[str]:
        """Return a sentence for each forfeit."""


def table_text(contest: Contest) -> str:
    """Return the table in aligned columns, then any forfeits and, if unfinished, the progress."""
    rows = contest.rows()
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    shape = "  ".join(f"{{:{'<' if i == 1 else '>'}{width}}}" for i, width in enumerate(widths))
    notes = contest.forfeits() + ([] if contest.is_over else [f"{contest.progress}."])
    return "\n".join([*(shape.format(*row) for row in rows), *notes])


def table_csv(contest: Contest) -> bytes:
    """Return the table as the bytes of a UTF-8 CSV file."""
    text = io.StringIO()
    csv.writer(text).writerows(map(as_cell, row) for row in contest.rows())
    return text.getvalue().encode(errors="replace")
