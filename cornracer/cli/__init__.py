"""The command line: it parses, calls and prints. Each command imports only what it uses."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from cornracer import __version__
from cornracer.base.errors import CornRacerError
from cornracer.cli import duel, evolve, export, grid_race, race, replay, route, track, window
from cornracer.cli.options import Report, refuse_to_replace_inputs, show, warn

_COMMANDS = (window, replay, evolve, track, export, race, duel, route, grid_race)


def main(argv: Sequence[str] | None = None, checkout: Path | None = None) -> int:
    """`checkout` holds the user's files unless `CORNRACER_HOME` names another folder."""
    args = _parser(checkout).parse_args(argv)
    try:
        refuse_to_replace_inputs(args)
        report = args.run(args)
        if report is not None:
            _print(report, args.json)
    except CornRacerError as error:
        warn(f"cornracer: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parser(checkout: Path | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cornracer",
        description="Draw a track, drive it, evolve an autopilot. Without a command: the app.",
    )
    parser.add_argument("--version", action="version", version=f"Corn Racer {__version__}")
    parser.set_defaults(run=window.open_home, json=False, checkout=checkout)
    commands = parser.add_subparsers(metavar="COMMAND")
    for module in _COMMANDS:
        module.add_commands(commands)
    return parser


def _print(report: Report, as_json: bool) -> None:
    try:
        show(json.dumps(report.fields) if as_json else report.text, sys.stdout)
    except BrokenPipeError:
        pass  # the reader, such as `head`, has all that it wanted
    except OSError as error:
        raise CornRacerError(f"Standard output: {error.strerror}.") from error
