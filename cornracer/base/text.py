"""Wording that the window and the command line share."""

_JOINERS = "\u200c\u200d"  # invisible, but Persian and emoji are spelt with them


def on_one_line(text: str) -> str:
    """Return `text` with a space for each character that cannot be printed."""
    return "".join(c if c.isprintable() or c in _JOINERS else " " for c in text)


def counted(count: float, noun: str) -> str:
    """Return a count with its noun, as in "1 lap" and "1,200 laps"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def as_cell(text: str) -> str:
    """Return `text` for a CSV file, after an apostrophe if a spreadsheet would run it."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def number_or_word(text: str) -> int | float | str:
    """Return a value as it was typed: a whole number, a number or a word."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text
