"""Saves the table of a league or of a round robin of duels, and says when it is at risk."""

from datetime import datetime
from functools import partial

from cornracer.app.core.host import Host, UnsavedWork
from cornracer.base.files import write_numbered
from cornracer.challenges.tables import Contest, table_csv


def save_table(host: Host, contest: Contest) -> None:
    """Write the table to a new CSV file in the logs folder."""
    name = f"table-{datetime.now():%Y-%m-%d-%H%M%S}.csv"
    host.toast(f"Saved {write_numbered(host.home.logs / name, table_csv(contest))}")


def unsaved_table(host: Host, contest: Contest) -> UnsavedWork:
    """Return the contest's table as work that leaving would lose."""
    rest = "" if contest.is_over else " The rest cannot be played later."
    warning = f"The table ({contest.progress.lower()}) is not saved.{rest}"
    return UnsavedWork(warning, partial(save_table, host, contest))
