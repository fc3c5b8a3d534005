"""Options that several commands share, and what they stand for."""

import argparse
import math
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, get_args

from cornracer.cars import CARS, CarName
from cornracer.conditions import Conditions, ControlError

if TYPE_CHECKING:
    from cornracer.store.home import Home
    from cornracer.track.model import Track

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


class Report(NamedTuple):
    """A command's result, for `--json` and for people."""

    fields: dict[str, Any]
    text: str


def ranged(kind: type, low: float, high: float = math.inf) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        value = kind(text)
        if not (low <= value <= high and math.isfinite(value)):
            limits = f"at least {low}" if high == math.inf else f"from {low} to {high}"
            raise argparse.ArgumentTypeError(f"must be {limits}, not {text}")
        return value

    parse.__name__ = "whole number" if kind is int else "number"
    return parse


def add_command(
    commands: Commands, name: str, run: Callable[..., Report | None], summary: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
    parser.set_defaults(run=run)
    return parser


def add_output(parser: argparse.ArgumentParser, window: bool = True) -> None:
    if window:
        parser.add_argument("--headless", action="store_true", help="open no window")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def add_seed(parser: argparse.ArgumentParser, default: int | None = 0) -> None:
    parser.add_argument(
        "--seed",
        type=ranged(int, 0, 2**32 - 1),
        default=default,
        metavar="N",
        help="the same seed gives the same result",
    )


def add_track_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--car", choices=CARS, help="by default, the one that the track is for")
    parser.add_argument(
        "--width", type=float, metavar="M", help="the road's width where the file has none"
    )
    parser.add_argument(
        "--road-at", type=float, nargs=2, metavar=("X", "Y"), help="a pixel on a picture's road"
    )


def add_conditions(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("conditions")
    group.add_argument(
        "--sensor-noise", type=float, default=0.0, metavar="M", help="Gaussian, on every ray"
    )
    group.add_argument(
        "--control-error", choices=get_args(ControlError), help="push the car after each decision"
    )
    group.add_argument("--traffic", type=int, default=0, metavar="N", help="slow tractors")


def conditions_of(args: argparse.Namespace) -> Conditions:
    return Conditions(args.sensor_noise, args.control_error, args.traffic)


def home_of(args: argparse.Namespace) -> "Home":
    from cornracer.store.home import Home

    return Home(os.environ.get("CORNRACER_HOME") or args.checkout)


def track_of(args: argparse.Namespace, name: str, car: CarName | None = None) -> "Track":
    from cornracer.track.readers import read_file

    path, road_at = home_of(args).tracks.find(name), args.road_at and tuple(args.road_at)
    reading = read_file(path, width=args.width, car=args.car or car, road_at=road_at)
    for note in reading.notes:
        print(f"{path.name}: {note}", file=sys.stderr)
    return reading.track


def track_words(args: argparse.Namespace) -> list[str]:
    """The options that a repeat of this command needs to read its tracks alike."""
    width = [] if args.width is None else ["--width", str(args.width)]
    return width + (["--road-at", *map(str, args.road_at)] if args.road_at else [])
