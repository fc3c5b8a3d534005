"""The commands that open the window."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from cornracer.base.errors import CornRacerError
from cornracer.cli import options

if TYPE_CHECKING:
    from cornracer.app.launch import Opener
    from cornracer.app.screen import Screen
    from cornracer.app.shell import App
    from cornracer.evolve.run import Run
    from cornracer.model.autopilot import Autopilot
    from cornracer.track.model import Track


def add_commands(commands: options.Commands) -> None:
    options.add_command(commands, "draw", _draw, "draw a track")
    parser = options.add_command(commands, "drive", _drive, "drive a track yourself")
    parser.add_argument("track", metavar="TRACK", help="a name or a file")
    parser.add_argument("--rival", metavar="AUTOPILOT", help="race against this one")
    options.add_seed(parser)
    options.add_track_options(parser)
    options.add_conditions(parser)


def open_home(args: argparse.Namespace) -> None:
    _launch(args)


def open_replay(args: argparse.Namespace, autopilot: "Autopilot", track: "Track") -> None:
    conditions = options.conditions_of(args)

    def prepare() -> "Opener":
        from cornracer.app.playback import Playback
        from cornracer.app.screens.replay import ReplayScreen

        playback = Playback(autopilot, track, args.laps, conditions, args.seed)
        return lambda app: ReplayScreen(app, playback)

    _launch(args, prepare=prepare)


def open_evolve(args: argparse.Namespace, open_run: Callable[[], "Run"]) -> "Run | None":
    """Returns the closed run, or None if the window was closed before it began.

    With `--json` a script is waiting, so the window closes when a limit is reached.
    """
    shown: list[Run] = []

    def prepare() -> "Opener":
        from cornracer.app.screens.evolve import EvolveScreen

        run = open_run()

        def show(app: "App") -> "Screen":
            shown.append(run)
            return EvolveScreen(app, run, bool(args.generations or args.seconds), args.json)

        return show

    _launch(args, prepare=prepare)
    return shown[0] if shown else None


def _draw(args: argparse.Namespace) -> None:
    def first(app: "App") -> "Screen":
        from cornracer.app.screens.editor import EditorScreen

        return EditorScreen(app)

    _launch(args, first)


def _drive(args: argparse.Namespace) -> None:
    rival = options.home_of(args).autopilots.load(args.rival) if args.rival else None
    track, conditions = options.track_of(args, args.track), options.conditions_of(args)
    car = args.car or track.car
    if rival and rival.car != car:
        raise CornRacerError(f"{args.rival}: It drives the {rival.car} car, not {car}.")

    def prepare() -> "Opener":
        from cornracer.app.screens.drive import DriveScreen
        from cornracer.app.stint import Stint

        stint = Stint(track, car, rival, conditions, args.seed)
        return lambda app: DriveScreen(app, stint)

    _launch(args, prepare=prepare)


def _launch(
    args: argparse.Namespace,
    first: "Opener | None" = None,
    prepare: "Callable[[], Opener] | None" = None,
) -> None:
    from cornracer.app.launch import launch

    launch(options.home_of(args), first, prepare)
