"""The rows of numbers in delimited text, and the names of their columns."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array
from cornracer.track.readers.lines import check_count

_DELIMITERS = ("\t", ";", "|", ",", " ")  # a comma may be decimal, so the others come first
_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?\d{1,3}([,. '’])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_SUMMARY = re.compile(
    r"(sum|(sub|grand )?total|average|avg|mean|median|m(in|ax)(imum)?|count|std(ev)?)[.:]?",
    re.IGNORECASE,
)
_COMMENT = ("#", "//", "%")
_SAMPLE = 200  # lines

Row = tuple[int, list[str]]  # the line's number and its cells


@dataclass(frozen=True)
class Table:
    """The cells of a text table, split into the lines above its numbers and its rows."""

    headers: list[list[str]]  # the lines above the numbers, any of which may name the columns
    rows: list[Row]

    def numeric_columns(self) -> list[int]:
        """Return the indices of the columns that hold mostly numbers."""
        sample = [cells for _, cells in self.rows[:_SAMPLE]]
        counts = Counter(i for cells in sample for i, cell in enumerate(cells) if _is_number(cell))
        return sorted(i for i, count in counts.items() if count > len(sample) / 2)

    def span(self, index: int) -> float:
        """Return the range of whatever numbers a column has."""
        values = _values(self.cells(index))
        values = values[np.isfinite(values)]
        return float(np.ptp(values)) if len(values) else 0.0

    def column(self, index: int) -> Array:
        """Return a column's numbers, shape (n,). Any other cell is refused with its line."""
        cells = self.cells(index)
        values = _values(cells)
        for bad in np.flatnonzero(~np.isfinite(values))[:1]:
            found = repr(cells[bad][:30]) if cells[bad] else "nothing"
            raise CornRacerError(
                f"Line {self.rows[bad][0]} has {found} in column {index + 1}, "
                "where a finite number belongs."
            )
        return values

    def counter(self, index: int) -> Array:
        """Return numbers (n,) that sort as a column's numbers, times or labels do; NaN for gaps."""
        cells = self.cells(index)
        try:
            return np.array(cells, float)
        except ValueError:
            return np.array([_sort_key(cell) for cell in cells])

    def cells(self, index: int) -> list[str]:
        """Return a column's text, with "" for each row that is too short."""
        return [row[index] if index < len(row) else "" for _, row in self.rows]


def parse_table(text: str, is_header: Callable[[list[str]], bool]) -> Table:
    """Return the table in `text`. Numbers above the first row that `is_header` are not data."""
    check_count(max(text.count("\n"), text.count("\r")) - _SAMPLE)
    lines = unicodedata.normalize("NFKC", text).replace("−", "-").splitlines()
    try:
        rows = _split(lines, max(_DELIMITERS, key=lambda mark: _delimiter_score(lines, mark)))
    except csv.Error as error:
        raise CornRacerError(f"This is not a table of numbers: {error}.") from error
    top = next((i + 1 for i, (_, cells) in enumerate(rows[:_SAMPLE]) if is_header(cells)), 0)
    first = next((i for i in range(top, len(rows)) if _is_data(rows[i][1])), None)
    if first is None:
        raise CornRacerError("No line has two numbers, x and y, so this is not a centre line.")
    while first > top and _is_damaged_data(rows[first - 1][1], rows[first][1]):
        first -= 1
    headers = [cells for _, cells in rows[:first]]
    body = [row for row in rows[first:] if not _is_comment(row[1]) and row[1] not in headers[-3:]]
    while len(body) > 1 and _is_footer(body[-1][1], body[-2][1]):
        body.pop()
    return Table(headers, body)


def _split(lines: list[str], delimiter: str) -> list[Row]:
    if delimiter == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [row for row in rows if any(row[1])]


def _delimiter_score(lines: list[str], delimiter: str) -> int:
    """Return how many tenths of the first lines a delimiter parts into numbers."""
    rows = _split(lines[:_SAMPLE], delimiter)
    return round(10 * sum(_is_data(cells) for _, cells in rows) / max(len(rows), 1))


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _GROUPED.fullmatch(cell))


def _is_data(cells: list[str]) -> bool:
    return not _is_comment(cells) and sum(map(_is_number, cells)) >= 2


def _is_footer(cells: list[str], before: list[str]) -> bool:
    """Return whether a row is a closing remark, or a spreadsheet's sum or average."""
    label = next(filter(None, cells))
    return not any(map(_is_number, cells)) or bool(
        _SUMMARY.fullmatch(label) and label not in before
    )


def _is_comment(cells: list[str]) -> bool:
    """Return whether a row is a comment. A spreadsheet's #N/A is not one."""
    return cells[0].startswith(_COMMENT) and not re.fullmatch(r"#[A-Z/0]+[!?A]", cells[0])


def _is_damaged_data(cells: list[str], following: list[str]) -> bool:
    """Return whether a row is data with a bad cell. Taken for a title, it would lose a point."""
    return len(cells) == len(following) and not _is_comment(cells) and any(map(_is_number, cells))


def _values(cells: list[str]) -> Array:
    """Return the cells' numbers, with NaN where a cell is no number."""
    try:
        return np.array(cells, float)
    except ValueError:
        decimal = _decimal_mark(cells)
        return np.array([_value(cell, decimal) for cell in cells])


def _sort_key(cell: str) -> float:
    """Return a number that sorts as a cell's number, clock time or label does."""
    if _is_number(cell):
        return _value(cell, "," if re.search(r",\d+$", cell) else ".")
    parts = [float(part.replace(",", ".")) for part in re.findall(r"\d+(?:[.,]\d+)?", cell)[:6]]
    return reduce(lambda total, part: 60 * total + part, parts) if parts else np.nan


def _decimal_mark(cells: list[str]) -> str:
    """Return "." or ",", from a number that cannot be read both ways as 1,234 can."""
    for cell in cells:
        marks = re.findall(r"[.,]", cell)
        grouped = _GROUPED.fullmatch(cell)
        if marks and (not grouped or grouped[3] or re.match(r"[-+]?0", cell)):
            return marks[-1]
    if any("," in cell for cell in cells) and not any("." in cell for cell in cells):
        unclear = next(cell for cell in cells if "," in cell)
        if sum("," in cell for cell in cells) < 0.8 * len(cells):
            raise CornRacerError(
                f"The comma in {unclear} could mark decimals or thousands. "
                "Save the numbers with a decimal point and no thousands separator."
            )
        return ","
    return "."


def _value(cell: str, decimal: str) -> float:
    grouped = _GROUPED.fullmatch(cell)
    if grouped and grouped[1] != decimal:
        cell = cell.replace(grouped[1], "")
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else np.nan
