"""Options that several commands share, and what they stand for."""

import argparse
import itertools
import math
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO, TypeAlias, get_args

from cornracer.base.errors import CornRacerError
from cornracer.model.car import CARS, CarName
from cornracer.model.conditions import Conditions, ControlError

if TYPE_CHECKING:
    from cornracer.store.home import Home
    from cornracer.track.model import Track

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


class Report(NamedTuple):
    """A command's result, for `--json` and for people."""

    fields: dict[str, Any]
    text: str


def show(text: str, stream: TextIO | None) -> None:
    """Print a line. A stream that fails is cut off, or Python would try it again on leaving."""
    if stream is None:
        return
    encoding = stream.encoding or "utf-8"  # a Windows pipe cannot carry every name
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def warn(text: str) -> None:
    """A remark that nobody can read is no reason to stop."""
    with suppress(OSError):
        show(text, sys.stderr)


def refuse_to_replace_inputs(args: argparse.Namespace) -> None:
    """Outputs are parsed as paths. Inputs stay strings, since they may be names."""
    values = [
        v for value in vars(args).values() for v in (value if type(value) is list else [value])
    ]
    for output, word in itertools.product(values, values):
        with suppress(OSError):
            if isinstance(output, Path) and isinstance(word, str) and _is_same_file(output, word):
                raise CornRacerError(f"{output}: This command reads that file. Choose another.")


def _is_same_file(path: Path, other: str) -> bool:
    return path.is_file() and path.samefile(other)


def ranged(kind: type, low: float, high: float = math.inf) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        value = kind(text)
        if not low <= value <= high or value == math.inf:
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

    path = home_of(args).tracks.find(name)
    reading = read_file(path, args.width, args.car or car, args.road_at)
    for note in reading.notes:
        warn(f"{path.name}: {note}")
    return reading.track
