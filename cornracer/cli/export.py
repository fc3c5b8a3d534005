"""The `export` command: writes an autopilot as a stand-alone Python driver."""

import argparse
from pathlib import Path

from cornracer.base.outputs import write_output
from cornracer.cli import options
from cornracer.cli.printing import Report


def add_commands(commands: options.Commands) -> None:
    """Add `export` to the command line."""
    summary = "write an autopilot as a Python driver that needs only numpy"
    parser = options.add_command(commands, "export", _export, summary)
    parser.add_argument("autopilot", metavar="AUTOPILOT", help="a name or a file")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.py")
    options.add_output(parser, window=False)


def _export(args: argparse.Namespace) -> Report:
    from cornracer.export.source import driver_source

    autopilot = options.home_of(args).autopilots.load(args.autopilot)
    write_output(args.output, driver_source(autopilot).encode())
    return Report({"driver": str(args.output)}, f"Wrote {args.output}")
