"""Wording that the window and the command line share."""


def counted(count: float, noun: str) -> str:
    """As in "1 lap" and "1,200 laps"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
