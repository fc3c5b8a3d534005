"""Options that several commands share, and what they stand for."""

import argparse
import math
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias, get_args

from cornracer.base.errors import CornRacerError
from cornracer.cli.printing import Report
from cornracer.model.car import CARS
from cornracer.model.conditions import Conditions, ControlError

if TYPE_CHECKING:
    from cornracer.store.home import Home

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
_FLAGS = {"changes": "change", "start_pose": "start"}  # where a flag is not its value's name


def ranged(kind: type, low: float, high: float = math.inf) -> Callable[[str], Any]:
    """Return an argparse type for a finite `int` or `float` from `low` to `high`."""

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
    """Add a command that calls `run(args)`, and return its parser."""
    description = summary[0].upper() + summary[1:] + "."
    parser = commands.add_parser(name, help=summary, description=description, allow_abbrev=False)
    parser.set_defaults(run=run)
    return parser


def add_output(parser: argparse.ArgumentParser, window: bool = True) -> None:
    """Add `--json`, and `--headless` too if the command has a `window`."""
    if window:
        parser.add_argument("--headless", action="store_true", help="open no window")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def add_seed(parser: argparse.ArgumentParser, default: int | None = 0) -> None:
    """Add `--seed`. A `default` of None leaves the command to draw one."""
    parser.add_argument(
        "--seed",
        type=ranged(int, 0, 2**32 - 1),
        default=default,
        metavar="N",
        help="the same seed gives the same result",
    )


def add_track_options(parser: argparse.ArgumentParser, start: bool = True) -> None:
    """Add `--car`, `--width` and `--road-at`, which say how to read a track, and `--start`."""
    add_car(parser, "by default, the one that the track is for")
    parser.add_argument(
        "--width", type=float, metavar="M", help="the road's width where the file has none"
    )
    parser.add_argument(
        "--road-at", type=float, nargs=2, metavar=("X", "Y"), help="a point on the road"
    )
    parser.set_defaults(start_pose=None)
    if start:
        parser.add_argument(
            "--start",
            dest="start_pose",
            type=float,
            nargs=3,
            metavar=("X", "Y", "HEADING"),
            help="where to start, in m, and which way to drive, in rad",
        )


def add_car(parser: argparse.ArgumentParser, about: str, default: str | None = None) -> None:
    """Add `--car`. Its value has become a `Car` by the time that the command runs."""
    words = f"{', '.join(CARS)}, a car of your own or FILE.yaml; {about}"
    parser.add_argument("--car", default=default, metavar="CAR", help=words)


def add_conditions(parser: argparse.ArgumentParser) -> None:
    """Add `--sensor-noise`, `--control-error` and `--traffic`."""
    group = parser.add_argument_group("conditions")
    group.add_argument("--sensor-noise", type=float, metavar="M", help="Gaussian, on every ray")
    group.add_argument(
        "--control-error", choices=get_args(ControlError), help="push the car after each decision"
    )
    group.add_argument("--traffic", type=int, metavar="N", help="slow tractors")


def given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return the values of those of these options that the user gave. Their default is None."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def refuse(args: argparse.Namespace, names: Iterable[str], reason: str) -> None:
    """Raise `CornRacerError` if one of these options was given. `reason` says why it is no use."""
    for name in given(args, names):
        flag = _FLAGS.get(name, name.replace("_", "-"))
        raise CornRacerError(f"--{flag} does not apply here: {reason}.")


def conditions_of(args: argparse.Namespace) -> Conditions:
    """Return the conditions that the options ask for."""
    return Conditions(args.sensor_noise or 0.0, args.control_error, args.traffic or 0)


def home_of(args: argparse.Namespace) -> "Home":
    """Return the home folder: `CORNRACER_HOME`, or else the checkout or the default."""
    from cornracer.store.home import Home

    return Home(os.environ.get("CORNRACER_HOME") or args.checkout)
