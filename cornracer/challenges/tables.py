"""The table of a league or a round robin, as text and as CSV."""

import csv
import io
from collections.abc import Sequence
from typing import Any, Protocol


class Contest(Protocol):
    @property
    def entrants(self) -> Sequence[Any]: ...

    @property
    def is_over(self) -> bool: ...

    @property
    def progress(self) -> str:
        """How far it has come, in words."""

    def rows(self) -> list[list[str]]:
        """The headings, then each driver's row, best first: place, driver, points, wins, others."""

    def forfeits(self) -> list[str]: ...


def table_text(contest: Contest) -> str:
    """In columns, with any forfeits underneath, and how far it came if it was broken off."""
    rows = contest.rows()
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    shape = "  ".join(f"{{:{'<' if i == 1 else '>'}{width}}}" for i, width in enumerate(widths))
    notes = contest.forfeits() + ([] if contest.is_over else [f"{contest.progress}."])
    return "\n".join([*(shape.format(*row) for row in rows), *notes])


def table_csv(contest: Contest) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in contest.rows())
    return text.getvalue().encode(errors="replace")


def _inert(cell: str) -> str:
    """A spreadsheet would run a name that begins like a formula."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
