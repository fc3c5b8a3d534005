"""The `replay` command: an autopilot drives a track, in the window or headless."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cornracer.base.outputs import check_output, write_output
from cornracer.cli import options, window
from cornracer.cli.printing import Report
from cornracer.cli.track_loader import check_laps, load_track, report_tractors

if TYPE_CHECKING:
    from cornracer.model.autopilot import Autopilot
    from cornracer.track.model import Track


def add_commands(commands: options.Commands) -> None:
    """Add `replay` to the command line."""
    parser = options.add_command(commands, "replay", _replay, "watch an autopilot drive a track")
    parser.add_argument("autopilot", metavar="AUTOPILOT", help="a name or a file")
    parser.add_argument("track", metavar="TRACK", help="a name or a file")
    parser.add_argument("--laps", type=options.ranged(int, 1), default=1, metavar="N")
    parser.add_argument("--telemetry", type=Path, metavar="FILE.csv", help="a row per decision")
    options.add_output(parser)
    options.add_seed(parser)
    options.add_track_options(parser)
    options.add_conditions(parser)


def _replay(args: argparse.Namespace) -> Report | None:
    autopilot = options.home_of(args).autopilots.load(args.autopilot).in_car(args.car)
    track = load_track(args, autopilot.vehicle)
    check_laps(args.laps, [track])
    if args.telemetry:
        check_output(args.telemetry)
    tractors = report_tractors(track, autopilot.vehicle, options.conditions_of(args), args.seed)
    if not args.headless:
        window.open_replay(args, autopilot, track)
        if not args.json and not args.telemetry:
            return None
    return _report(args, autopilot, track, tractors)


def _report(
    args: argparse.Namespace, autopilot: "Autopilot", track: "Track", tractors: int
) -> Report:
    from cornracer.sim.recording import record
    from cornracer.sim.state import Status

    recording = record(autopilot, track, args.laps, options.conditions_of(args), args.seed)
    if args.telemetry:
        write_output(args.telemetry, recording.telemetry_csv().encode())

    lines = [f"Lap {lap}: {time:.3f} s" for lap, time in enumerate(recording.lap_s, 1)]
    if recording.status != Status.FINISHED:
        lines.append(f"{recording.status.name.capitalize()} after {recording.distance_m:,.0f} m")
    fields = {
        "laps": len(recording.lap_s),
        "lap_s": recording.lap_s,
        "crashed": recording.crashed,
        "stalled": recording.status == Status.STALLED,
        "distance_m": recording.distance_m,
        "tractors": tractors,
    }
    return Report(fields, "\n".join(lines))
