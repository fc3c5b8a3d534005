"""Prints one table of every feature through the window, the command line and Python."""

import argparse
import importlib
import os
import platform
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.table import Table

from benchmarks.table import Row

QUICK = (
    "steps",
    "lab",
    "experiments",
    "environment",
    "commands",
    "imports",
    "racing",
    "searches",
    "window",
)
SLOW = ("laps", "conditions", "packs")  # up to minutes each


def shortfall(row: Row) -> float:
    """Above 1, the row misses its goal."""
    if row.goal is None:
        return 0.0
    if row.unit.endswith(("/s", "×")):
        return row.goal / max(row.value, 1e-12)
    return row.value / row.goal if row.goal else float("inf") if row.value else 0.0


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help=f"default: {' '.join(QUICK)}; also {' '.join(SLOW)}"
    )
    parser.add_argument(
        "--tracks", type=Path, help="a folder of outside tracks; see docs/figures.md"
    )
    parser.add_argument("--peer", type=Path, help="a checkout of f1tenth/f1tenth_gym")
    args = parser.parse_args()
    if unknown := set(args.parts) - {*QUICK, *SLOW}:
        parser.error(f"no such part: {', '.join(unknown)}")

    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as home:
        os.environ["CORNRACER_HOME"] = home
        for part in args.parts or QUICK:
            print(f"Timing {part}", file=sys.stderr)
            extra = {"peer": args.peer} if part in ("steps", "environment") else {}
            rows += importlib.import_module(f"benchmarks.{part}").rows(args.tracks, **extra)

    title = f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    table = Table("feature", "through", "input", "result", "unit", "goal", title=title, box=None)
    for row in rows:
        goal = "" if row.goal is None else f"{row.goal:g}" + " MISSED" * (shortfall(row) > 1)
        table.add_row(*row[:3], f"{row.value:,.4g}", row.unit, goal)
    console = Console(width=150, markup=False)
    console.print(table)
    worst = max(rows, key=shortfall)
    console.print(f"Worst against its goal: {', '.join(worst[:3])}")


if __name__ == "__main__":
    main()
