"""`cornracer export`"""

import argparse
from pathlib import Path

from cornracer.cli import options


def add_commands(commands: options.Commands) -> None:
    summary = "write an autopilot as a Python driver that needs only numpy"
    parser = options.add_command(commands, "export", _export, summary)
    parser.add_argument("autopilot", metavar="AUTOPILOT", help="a name or a file")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.py")
    options.add_output(parser, window=False)


def _export(args: argparse.Namespace) -> options.Report:
    from cornracer.base.files import write_output
    from cornracer.export.source import driver_source

    autopilot = options.home_of(args).autopilots.load(args.autopilot)
    write_output(args.output, driver_source(autopilot).encode())
    return options.Report({"driver": str(args.output)}, f"Wrote {args.output}")
