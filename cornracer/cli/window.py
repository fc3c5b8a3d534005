"""The `draw` and `drive` commands, and the opening of the window for others."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cornracer.cli import options
from cornracer.cli.track_loader import load_track, report_tractors

if TYPE_CHECKING:
    from cornracer.evolve.experiment.experiment import Experiment
    from cornracer.evolve.run import Run
    from cornracer.model.autopilot import Autopilot
    from cornracer.track.model import Track


def add_commands(commands: options.Commands) -> None:
    """Add `draw` and `drive` to the command line."""
    options.add_command(commands, "draw", _draw, "draw a track")
    parser = options.add_command(commands, "drive", _drive, "drive a track yourself")
    parser.add_argument("track", metavar="TRACK", help="a name or a file")
    parser.add_argument("--rival", metavar="AUTOPILOT", help="race against this one")
    options.add_seed(parser)
    options.add_track_options(parser)
    options.add_conditions(parser)


def open_home(args: argparse.Namespace) -> None:
    """Show the home screen until the window is closed."""
    _launch(args)


def open_replay(args: argparse.Namespace, autopilot: "Autopilot", track: "Track") -> None:
    """Show a replay until the window is closed."""
    _launch(args, "replay", track, autopilot, options.conditions_of(args), args.seed, args.laps)


def open_evolve(args: argparse.Namespace, open_run: Callable[[], "Run"]) -> "Run | None":
    """Show a run in the window. Return it, closed, or None if the window closed before it began.

    With `--json` a script is waiting, so the window closes when a limit is reached.
    """
    limited = bool(args.generations or args.seconds)
    screen = _launch(args, "evolve", open_run=open_run, limited=limited, leave_at_limit=args.json)
    return screen.run if screen else None


def open_experiment(
    args: argparse.Namespace, experiment: "Experiment | None", start: bool, measure: str, axis: str
) -> "Experiment | None":
    """Show an experiment, or else the form that sets one up. Return the last one that was shown.

    With `--json` a script is waiting, so the window closes when the runs are done.
    """
    shown = {"measure": measure, "axis": axis, "workers": args.workers, "leave_at_end": args.json}
    screen = _launch(args, "experiment", experiment=experiment, start=start, **shown)
    return screen.experiment if screen else None


def _draw(args: argparse.Namespace) -> None:
    _launch(args, "editor")


def _drive(args: argparse.Namespace) -> None:
    rival = options.home_of(args).autopilots.load(args.rival) if args.rival is not None else None
    track, conditions = load_track(args), options.conditions_of(args)
    car = args.car or track.car
    rival = rival and rival.in_car(car)
    report_tractors(track, car, conditions, args.seed)
    _launch(args, "drive", track, car, rival, conditions, args.seed)


def _launch(args: argparse.Namespace, /, *route: Any, **screen_options: Any) -> Any:
    from cornracer.app.main import launch

    return launch(options.home_of(args), *route, **screen_options)
