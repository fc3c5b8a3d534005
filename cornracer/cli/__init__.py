"""The command line: it parses, calls and prints. Each command imports only what it uses."""

import argparse
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from cornracer import __version__
from cornracer.base.errors import CornRacerError
from cornracer.base.outputs import protecting_inputs
from cornracer.cli import (
    duel,
    evolve,
    experiment,
    export,
    grid_race,
    options,
    race,
    replay,
    report_card,
    route,
    share,
    track,
    window,
)
from cornracer.cli.printing import print_report, warn

_COMMANDS = (
    *(window, replay, evolve, experiment, track, report_card, export, share),
    *(race, duel, route, grid_race),
)


def main(argv: Sequence[str] | None = None, checkout: Path | None = None) -> int:
    """Run a command line, and return its exit status.

    `checkout` holds the user's files unless `CORNRACER_HOME` names another folder.
    """
    args = build_parser().parse_args(argv)
    # Outputs are parsed as paths. Inputs stay strings, since they may be names.
    has_output = any(isinstance(value, Path) for value in vars(args).values())
    args.checkout = checkout
    try:
        with protecting_inputs() if has_output else nullcontext():
            if getattr(args, "car", None) is not None:
                args.car = options.home_of(args).cars.load(args.car)
            report = args.run(args)
        if report is not None:
            print_report(report, args.json)
    except CornRacerError as error:
        warn(f"cornracer: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of every command."""
    parser = argparse.ArgumentParser(
        prog="cornracer",
        description="Draw a track, drive it, evolve an autopilot. Without a command: the app.",
        allow_abbrev=False,  # or --mu would be taken for --mutation
    )
    parser.add_argument("--version", action="version", version=f"Corn Racer {__version__}")
    parser.set_defaults(run=window.open_home, json=False)
    commands = parser.add_subparsers(metavar="COMMAND")
    for module in _COMMANDS:
        module.add_commands(commands)
    return parser
