"""`cornracer track ...`"""

import argparse
from typing import TYPE_CHECKING

from cornracer.cli import options

if TYPE_CHECKING:
    from cornracer.track.model import Track


def add_commands(commands: options.Commands) -> None:
    parser = commands.add_parser("track", help="inspect, import or generate a track")
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    info = options.add_command(actions, "info", _info, "describe a track")
    info.add_argument("track", metavar="TRACK", help="a name or a file")
    options.add_output(info, window=False)
    options.add_track_options(info)


def _info(args: argparse.Namespace) -> options.Report:
    return _report(options.track_of(args, args.track))


def _report(track: "Track") -> options.Report:
    import shapely

    fields = {
        "name": track.name,
        "closed": track.closed,
        "length_m": track.length_m,
        "road_wkt": shapely.to_wkt(track.road, rounding_precision=-1),
    }
    kind = "loop" if track.closed else "sprint"
    return options.Report(fields, f"{track.name}: a {kind} of {track.length_m:,.0f} m")
