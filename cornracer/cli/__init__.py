"""The command line: it parses, calls and prints. Each command imports only what it uses."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from cornracer import __version__
from cornracer.cli import duel, evolve, export, grid_race, race, replay, route, track, window
from cornracer.errors import CornRacerError

_COMMANDS = (window, replay, evolve, track, export, race, duel, route, grid_race)


def main(argv: Sequence[str] | None = None, checkout: Path | None = None) -> int:
    """`checkout` holds the user's files unless `CORNRACER_HOME` names another folder."""
    parser = argparse.ArgumentParser(
        prog="cornracer",
        description="Draw a track, drive it, evolve an autopilot. Without a command: the app.",
    )
    parser.add_argument("--version", action="version", version=f"Corn Racer {__version__}")
    parser.set_defaults(run=window.open_home, json=False, checkout=checkout)
    commands = parser.add_subparsers(metavar="COMMAND")
    for module in _COMMANDS:
        module.add_commands(commands)
    args = parser.parse_args(argv)
    try:
        report = args.run(args)
    except CornRacerError as error:
        print(f"cornracer: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    if report is not None:
        text = json.dumps(report.fields) if args.json else report.text
        encoding = sys.stdout.encoding or "utf-8"  # a Windows pipe cannot carry every name
        try:
            print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
        except BrokenPipeError:  # the reader, such as `head`, has all that it wanted
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
