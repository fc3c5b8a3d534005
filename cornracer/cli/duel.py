"""The `duel` command: a tournament of waypoint duels, or the evolution of a duelist."""

import argparse
from typing import TYPE_CHECKING, Any

from cornracer.base.errors import CornRacerError
from cornracer.cli import options
from cornracer.cli.printing import Report
from cornracer.cli.progress import progress_bar, stop_on_signal
from cornracer.cli.race import table_report

if TYPE_CHECKING:
    from cornracer.challenges.duel.evolution import DuelEvolution
    from cornracer.store.home import Home

_EVOLVING = ("generations", "population", "name")


def add_commands(commands: options.Commands) -> None:
    """Add `duel` to the command line."""
    parser = options.add_command(commands, "duel", _duel, "play the waypoint duel")
    parser.add_argument(
        "drivers",
        nargs="*",
        metavar="DRIVER",
        help="heuristic, fuzzy, a duelist, a .py file, or me; alone, it meets the built-in three",
    )
    whole = options.ranged(int, 1, 10**9)
    parser.add_argument(
        "--rounds", type=whole, metavar="N", help="duels for each pair; headless default: 20"
    )
    options.add_output(parser)
    options.add_seed(parser)
    group = parser.add_argument_group("a duelist of your own")
    group.add_argument("--evolve", action="store_true", help="evolve one, save it and enter it")
    group.add_argument("--generations", type=whole, metavar="N", help="default: 150")
    group.add_argument("--population", type=int, metavar="N", help="default: 64")
    group.add_argument("--name", help="to save it under")


def _duel(args: argparse.Namespace) -> Report:
    from cornracer.challenges.duel.entrant import entrants_of, with_rivals
    from cornracer.challenges.duel.tournament import ROUNDS, Tournament

    rounds = args.rounds or (ROUNDS if args.headless else 1)
    entrants = entrants_of(with_rivals(args.drivers), options.home_of(args))
    tournament = Tournament(entrants, rounds, args.seed)
    if args.evolve:
        return _evolve(args, rounds)
    options.refuse(args, _EVOLVING, "--generations, --population and --name go with --evolve")
    if args.headless:
        tournament.finish()
    else:
        _open_window(args, tournament=tournament)
    return table_report(tournament)


def _evolve(args: argparse.Namespace, rounds: int) -> Report:
    from cornracer.challenges.duel import duel
    from cornracer.challenges.duel.evolution import DuelEvolution

    if "me" in args.drivers:
        raise CornRacerError("`me` cannot enter with --evolve. Evolve first, then duel the result.")
    given = options.given(args, _EVOLVING)
    evolution, home = DuelEvolution(args.seed, **given), options.home_of(args)
    if args.headless:
        _evolve_headless(evolution, home)
    else:
        _open_window(args, evolution=evolution)
    if evolution.saved is None:
        return Report({"duelist": None, "table": []}, "No duelist was saved.")
    report = table_report(
        duel([evolution.champion, *args.drivers], rounds, seed=args.seed, home=home)
    )
    fields = {"duelist": str(evolution.saved), "generations": len(evolution.history)}
    return Report(report.fields | fields, f"{report.text}\nDuelist: {evolution.saved}")


def _evolve_headless(evolution: "DuelEvolution", home: "Home") -> None:
    """Each champion is saved as it comes, so no stop loses it and a bad folder shows at once."""
    with stop_on_signal() as stop, progress_bar() as advance:
        while not (evolution.is_over or stop.is_set()):
            generation = evolution.step().generation
            advance(generation / evolution.generations, f"generation {generation}")
            if evolution.has_new_champion:
                evolution.save(home)


def _open_window(args: argparse.Namespace, **what: Any) -> None:
    from cornracer.app.main import launch

    launch(options.home_of(args), "duel", **what)
