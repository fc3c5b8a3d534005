"""The `race` command: a race on one track, or a league on several."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cornracer.base.errors import CornRacerError
from cornracer.base.outputs import check_output, write_output
from cornracer.cli import options
from cornracer.cli.printing import Report
from cornracer.cli.track_loader import TrackLoader, check_laps, report_tractors

if TYPE_CHECKING:
    from cornracer.challenges.duel import Tournament
    from cornracer.challenges.race import League


def add_commands(commands: options.Commands) -> None:
    """Add `race` to the command line."""
    parser = options.add_command(commands, "race", _race, "race drivers on one track or a league")
    parser.add_argument(
        "drivers", nargs="+", metavar="DRIVER", help="an autopilot, gap, a .py file, or me"
    )
    parser.add_argument(
        "--track", action="append", required=True, help="a name or a file; repeat it for a league"
    )
    parser.add_argument("--laps", type=options.ranged(int, 1), default=1, metavar="N")
    parser.add_argument(
        "--contact", action="store_true", help="start from a grid; cars see and touch each other"
    )
    parser.add_argument(
        "--rules",
        choices=("strict", "bump"),
        help="whether contact ends a run or cars bounce (default: bump with me, else strict)",
    )
    parser.add_argument("--csv", type=Path, metavar="FILE.csv", help="write the table here")
    options.add_output(parser)
    options.add_seed(parser)
    options.add_track_options(parser)
    options.add_conditions(parser)


def _race(args: argparse.Namespace) -> Report:
    from cornracer.challenges.race import League
    from cornracer.challenges.race.entrant import entrants_of, shared_car
    from cornracer.challenges.race.league import contact_rules

    entrants = entrants_of(args.drivers, options.home_of(args))
    rules = contact_rules(entrants, args.contact, args.rules)
    car = shared_car(entrants, args.car)
    loader = TrackLoader(args)
    tracks = [loader.load(name, car) for name in args.track]
    loader.refuse_unused()
    check_laps(args.laps, tracks)
    if args.csv:
        check_output(args.csv)
    league = League(entrants, tracks, args.laps, options.conditions_of(args), args.seed, car, rules)
    tractors = [
        report_tractors(race.track, race.car, race.conditions, race.seed) for race in league.setups
    ]
    if args.headless:
        league.finish()
    else:
        from cornracer.app.main import launch

        launch(options.home_of(args), "race", league)
    if args.csv and league.results:
        _write_table(args.csv, league)
    report = table_report(league)
    return Report(report.fields | {"tractors": tractors}, report.text)


def _write_table(path: Path, league: "League") -> None:
    from cornracer.challenges.tables import table_csv, table_text

    try:
        write_output(path, table_csv(league))
    except CornRacerError as error:  # a league is too long to run again for a mistyped path
        raise CornRacerError(f"{error} The table was:\n{table_text(league)}") from error


def table_report(contest: "League | Tournament") -> Report:
    """Return the standings of a league or tournament."""
    from cornracer.challenges.tables import table_text

    return Report(contest.fields(), table_text(contest))
