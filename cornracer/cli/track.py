"""The `track` commands: describe, import or generate a track, or write its race line."""

import argparse
import secrets
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cornracer.base.errors import CornRacerError
from cornracer.base.outputs import write_output
from cornracer.cli import options
from cornracer.cli.printing import Report
from cornracer.cli.share import open_file
from cornracer.cli.track_loader import TrackLoader
from cornracer.model.car import ROAD, Car

if TYPE_CHECKING:
    from cornracer.track.readers.reading import Reading

PNG_SIZE = (1600, 1200)


def add_commands(commands: options.Commands) -> None:
    """Add `track info`, `import`, `generate` and `raceline` to the command line."""
    parser = commands.add_parser(
        "track",
        help="inspect, import or generate a track, or write a race line",
        allow_abbrev=False,
    )
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    info = options.add_command(actions, "info", _info, "describe a track")
    info.add_argument("track", metavar="TRACK", help="a name or a file")
    importer = options.add_command(actions, "import", _import, "save a file as one of your tracks")
    importer.add_argument("track", metavar="FILE", help="a track file, such as a CSV or a picture")
    raceline = _add_raceline(actions)
    for reader in (info, importer, raceline):
        options.add_track_options(reader)
        _add_changes(reader)
    generate = options.add_command(actions, "generate", _generate, "make and save a random track")
    options.add_car(generate, "the car to size it for", ROAD.name)
    options.add_seed(generate, default=None)
    generate.add_argument(
        "--mapped", action="store_true", help="make it like the map of a real hall or circuit"
    )
    for saver in (importer, generate):
        saver.add_argument("--name", help="a name that is taken gets a number")
    for action in (info, importer, generate):
        action.add_argument("--png", type=Path, metavar="FILE", help="draw it, over its original")
        options.add_output(action, window=False)


def _add_raceline(actions: options.Commands) -> argparse.ArgumentParser:
    parser = options.add_command(actions, "raceline", _raceline, "write a race line as CSV")
    parser.add_argument("track", metavar="TRACK", help="a name or a file")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.csv")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--margin", type=float, metavar="M", help="between the car and the walls")
    source.add_argument("--autopilot", metavar="AUTOPILOT", help="write the lap that it drives")
    options.add_output(parser, window=False)
    return parser


def _add_changes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scale", type=float, default=1.0, metavar="K", help="multiply lengths")
    parser.add_argument("--reverse", action="store_true", help="drive it the other way")


def _info(args: argparse.Namespace) -> Report:
    reading = _read(args, args.car)
    _draw(reading, args.png)
    return _report(reading)


def _import(args: argparse.Namespace) -> Report:
    from cornracer.track.readers.shared import is_shared_file

    if is_shared_file(Path(args.track)):
        return _import_shared(args)
    return _save(_read(args, args.car), args)


def _import_shared(args: argparse.Namespace) -> Report:
    from cornracer.track.readers.reading import Reading

    reason = "a shared file's ghosts and autopilots need its track as it is"
    options.refuse(args, ["name", "car", "width", "road_at", "start_pose"], reason)
    if args.reverse or args.scale != 1:
        raise CornRacerError(f"--scale and --reverse do not apply here: {reason}.")
    home = options.home_of(args)
    opened = open_file(home, Path(args.track))
    path = Path(opened.fields["track"])
    reading = Reading(home.tracks.read(path))
    _draw(reading, args.png)
    report = _report(reading)
    fields = {**report.fields, "path": str(path), "shared": opened.fields}
    return Report(fields, f"{report.text}\n{opened.text}")


def _generate(args: argparse.Namespace) -> Report:
    from cornracer.track.generator import generate_track
    from cornracer.track.readers.reading import Reading

    seed = secrets.randbelow(100_000) if args.seed is None else args.seed
    report = _save(Reading(generate_track(seed, args.car, mapped=args.mapped)), args)
    return Report({**report.fields, "seed": seed}, f"{report.text}\nIts seed is {seed}.")


def _raceline(args: argparse.Namespace) -> Report:
    from cornracer.export.raceline import driven_raceline, reference_raceline

    if args.autopilot is None:
        reading = _read(args, args.car)
        line = reference_raceline(reading.track, reading.track.car, args.margin)
    else:
        autopilot = options.home_of(args).autopilots.load(args.autopilot).in_car(args.car)
        reading = _read(args, autopilot.vehicle)
        line = driven_raceline(reading.track, autopilot)
    write_output(args.output, line.csv().encode())
    margin = line.clearance_m - line.car.width / 2
    fields = {
        "raceline": str(args.output),
        "line_m": line.length_m,
        "lap_s": line.lap_s,
        "margin_m": margin,
    }
    summary = (
        f"Wrote {args.output}: {line.length_m:,.1f} m in {line.lap_s:.2f} s, with at least "
        f"{margin:.2f} m between the car's side and the walls."
    )
    if line.is_too_tight and args.autopilot is None:
        reading = reading.with_notes("The line's sharpest bend is tighter than the car can steer.")
    report = _report(reading)
    return Report({**report.fields, **fields}, f"{report.text}\n{summary}")


def _read(args: argparse.Namespace, car: Car | None) -> "Reading":
    from cornracer.base.files import errors_naming
    from cornracer.track.readers import read_unfitted, refitted
    from cornracer.track.readers.reading import ReadOptions

    path = options.home_of(args).tracks.find(args.track)
    reading = read_unfitted(path, ReadOptions(args.width, car, args.road_at))
    loader = TrackLoader(args)
    loader.note_use(reading)
    if args.reverse:
        options.refuse(args, ["start_pose"], "its heading and --reverse both choose the direction")
        reading = replace(reading, track=reading.track.reversed())
    with errors_naming(path):
        reading = refitted(reading, args.scale, car)
    reading = replace(reading, track=loader.started(reading.track))
    loader.refuse_unused()
    return reading


def _save(reading: "Reading", args: argparse.Namespace) -> Report:
    _draw(reading, args.png)
    wanted = reading.track.name if args.name is None else args.name
    path, name = options.home_of(args).tracks.add(reading.track, wanted)
    report = _report(replace(reading, track=replace(reading.track, name=name)))
    return Report({**report.fields, "path": str(path)}, f"{report.text}\nSaved as {path}")


def _draw(reading: "Reading", path: Path | None) -> None:
    if path is None:
        return
    from cornracer.track.preview import encode_preview, is_preview

    write_output(path, encode_preview(reading.track, reading.original, PNG_SIZE), is_preview)


def _report(reading: "Reading") -> Report:
    import shapely

    from cornracer.track.reference import reference_lap

    track = reading.track
    fields = {
        "name": track.name,
        "closed": track.closed,
        "length_m": track.length_m,
        "width_m": track.width_m,
        "car": track.car.name,
        "start": track.start,
        "reference_s": reference_lap(track).time_s,
        "notes": reading.notes,
        "road_wkt": shapely.to_wkt(track.road, rounding_precision=-1),
    }
    summary = (
        f"{track.name}: {reading.summary}, for the {track.car} car. "
        f"A racing line allows {fields['reference_s']:.1f} s."
    )
    return Report(fields, "\n".join([summary, *reading.notes]))
