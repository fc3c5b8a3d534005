"""The `grid-race` command: solves and plays the pencil-and-paper race."""

import argparse
from typing import TYPE_CHECKING

from cornracer.cli import options
from cornracer.cli.printing import Report
from cornracer.cli.track_loader import TrackLoader

if TYPE_CHECKING:
    from cornracer.challenges.grid_race.problem import Problem


def add_commands(commands: options.Commands) -> None:
    """Add `grid-race` to the command line."""
    parser = options.add_command(
        commands, "grid-race", _grid_race, "solve the pencil-and-paper race against an opponent"
    )
    parser.add_argument(
        "file", metavar="FILE", nargs="?", help="problems in JSON, or a track; default: shipped"
    )
    parser.add_argument("--problem", metavar="NAME", help="which one, if there are several")
    parser.add_argument(
        "--opponent",
        choices=("random", "wall", "perfect"),
        default="random",
        help="default: random",
    )
    parser.add_argument("--double", action="store_true", help="twice the size, if it is cramped")
    options.add_output(parser)
    options.add_seed(parser)
    options.add_track_options(parser)


def _grid_race(args: argparse.Namespace) -> Report | None:
    from cornracer.base.files import errors_naming
    from cornracer.challenges.grid_race.sources import load_problems, pick

    loader = TrackLoader(args)
    problems = load_problems(args.file, loader.load)
    loader.refuse_unused(car_is_used=False)
    in_window = not (args.headless or args.json)
    with errors_naming(args.file or "The shipped problems"):
        problem = problems[0] if in_window and not args.problem else pick(problems, args.problem)
        if not in_window:
            return _play(problem.doubled() if args.double else problem, args)
        (problem.doubled() if args.double else problem).check()

    from cornracer.app.main import launch

    game = problems, problem, args.opponent, args.double, args.seed
    launch(options.home_of(args), "grid race", *game)
    return None


def _play(problem: "Problem", args: argparse.Namespace) -> Report:
    from cornracer.challenges.grid_race.game import Game
    from cornracer.challenges.grid_race.strategy import Strategy

    strategy = Strategy(problem)
    game = Game(strategy, args.opponent, args.seed).finish()
    fields = {
        "worst_case_moves": strategy.worst_case_moves,
        "won": game.won,
        "moves": game.moves,
        "result": game.result,
        "win_odds": strategy.win_odds,
        "path": [problem.start, *(turn.landing.position for turn in game.turns)],
    }
    lines = (
        f"{problem.name}: {strategy.verdict}",
        f"Against the {args.opponent} opponent: {game.ending}",
    )
    return Report(fields, "\n".join(lines))
