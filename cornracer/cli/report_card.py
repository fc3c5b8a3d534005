"""The `report` command: prints an autopilot's report card."""

import argparse

from cornracer.cli import options
from cornracer.cli.printing import Report
from cornracer.cli.track_loader import TrackLoader


def add_commands(commands: options.Commands) -> None:
    """Add `report` to the command line."""
    summary = "say how an autopilot copes with the faults of a real car"
    parser = options.add_command(commands, "report", _report, summary)
    parser.add_argument("autopilot", metavar="AUTOPILOT", help="a name or a file")
    parser.add_argument("tracks", nargs="*", metavar="TRACK", help="default: four generated ones")
    parser.add_argument("--laps", type=int, default=100, metavar="N", help="with each fault")
    options.add_output(parser, window=False)
    options.add_seed(parser)
    options.add_track_options(parser)


def _report(args: argparse.Namespace) -> Report:
    from cornracer.evolve.report_card import report_card

    autopilot = options.home_of(args).autopilots.load(args.autopilot).in_car(args.car)
    loader = TrackLoader(args)
    tracks = [loader.load(name, autopilot.vehicle) for name in args.tracks]
    loader.refuse_unused()
    card = report_card(autopilot, tracks, args.laps, args.seed)
    return Report(card.fields(), str(card))
