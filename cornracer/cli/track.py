"""`cornracer track ...`"""

import argparse
import secrets
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cornracer.base.errors import CornRacerError
from cornracer.cli import options
from cornracer.model.car import CARS

if TYPE_CHECKING:
    from cornracer.track.readers.reading import Reading

PNG_SIZE = (1600, 1200)


def add_commands(commands: options.Commands) -> None:
    parser = commands.add_parser("track", help="inspect, import or generate a track")
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    info = options.add_command(actions, "info", _info, "describe a track")
    info.add_argument("track", metavar="TRACK", help="a name or a file")
    bring = options.add_command(actions, "import", _import, "save a file as one of your tracks")
    bring.add_argument("track", metavar="FILE", help="CSV, picture, ROS map, GeoJSON, GPX or SVG")
    for reader in (info, bring):
        options.add_track_options(reader)
        _add_changes(reader)
    generate = options.add_command(actions, "generate", _generate, "make and save a random track")
    generate.add_argument("--car", choices=CARS, default="road", help="the car to size it for")
    options.add_seed(generate, default=None)
    for saver in (bring, generate):
        saver.add_argument("--name", help="a name that is taken gets a number")
    for action in (info, bring, generate):
        action.add_argument("--png", type=Path, metavar="FILE", help="draw it, over its original")
        options.add_output(action, window=False)


def _add_changes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scale", type=float, default=1.0, metavar="K", help="multiply lengths")
    parser.add_argument("--reverse", action="store_true", help="drive it the other way")


def _info(args: argparse.Namespace) -> options.Report:
    reading = _read(args)
    _draw(reading, args.png)
    return _report(reading)


def _import(args: argparse.Namespace) -> options.Report:
    return _save(_read(args), args)


def _generate(args: argparse.Namespace) -> options.Report:
    from cornracer.track.generator import generate_track
    from cornracer.track.readers.reading import Reading

    seed = secrets.randbelow(100_000) if args.seed is None else args.seed
    report = _save(Reading(generate_track(seed, args.car)), args)
    return options.Report({**report.fields, "seed": seed}, f"{report.text}\nIts seed is {seed}.")


def _read(args: argparse.Namespace) -> "Reading":
    from cornracer.base.files import errors_naming
    from cornracer.track.readers import read_unfitted, refitted
    from cornracer.track.readers.reading import ReadOptions

    path = options.home_of(args).tracks.find(args.track)
    reading = read_unfitted(path, ReadOptions(args.width, args.car, args.road_at))
    if args.reverse:
        reading = replace(reading, track=reading.track.reversed())
    with errors_naming(path):
        return refitted(reading, args.scale, args.car)


def _save(reading: "Reading", args: argparse.Namespace) -> options.Report:
    _draw(reading, args.png)
    wanted = reading.track.name if args.name is None else args.name
    path, name = options.home_of(args).tracks.add(reading.track, wanted)
    report = _report(replace(reading, track=replace(reading.track, name=name)))
    return options.Report({**report.fields, "path": str(path)}, f"{report.text}\nSaved as {path}")


def _draw(reading: "Reading", path: Path | None) -> None:
    if path is None:
        return
    from cornracer.base.files import errors_naming, write_output
    from cornracer.track.preview import encode_preview, is_preview

    with errors_naming(path):
        if path.is_file() and path.stat().st_size and not is_preview(path):
            raise CornRacerError("This exists and is not an earlier drawing. Choose another name.")
    write_output(path, encode_preview(reading.track, reading.original, PNG_SIZE))


def _report(reading: "Reading") -> options.Report:
    import shapely

    from cornracer.track.reference import reference_lap

    track = reading.track
    fields = {
        "name": track.name,
        "closed": track.closed,
        "length_m": track.length_m,
        "width_m": track.width_m,
        "car": track.car,
        "start": track.start,
        "reference_s": reference_lap(track).time_s,
        "notes": reading.notes,
        "road_wkt": shapely.to_wkt(track.road, rounding_precision=-1),
    }
    summary = (
        f"{track.name}: {reading.summary}, for the {track.car} car. "
        f"A racing line allows {fields['reference_s']:.1f} s."
    )
    return options.Report(fields, "\n".join([summary, *reading.notes]))
