"""The `route` command: searches a map for a route between two points."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from cornracer.base.text import counted
from cornracer.challenges.route.methods import METHODS
from cornracer.challenges.route.penalties import NO_PENALTIES, Penalties
from cornracer.cli import options
from cornracer.cli.printing import Report
from cornracer.cli.track_loader import TrackLoader

if TYPE_CHECKING:
    from cornracer.challenges.route.planner import Planner, Route, RouteQuery


def add_commands(commands: options.Commands) -> None:
    """Add `route` to the command line."""
    parser = options.add_command(commands, "route", _route, "watch a search find a route on a map")
    parser.add_argument(
        "map", metavar="MAP", nargs="?", default="corn-maze", help="a track or a BZFlag world"
    )
    for flag, role in (("--from", "start"), ("--to", "goal")):
        parser.add_argument(
            flag, dest=role, type=float, nargs=2, metavar=("X", "Y"), help=f"the {role}, in metres"
        )
    parser.add_argument("--search", choices=METHODS, help="default: astar")
    parser.add_argument("--compare", action="store_true", help="all six searches side by side")
    parser.add_argument("--cell", type=float, metavar="M", help="the side of a grid cell")
    parser.add_argument("--world-size", type=float, metavar="M", help="a BZFlag world's side")
    parser.add_argument(
        "--cut-corners", action="store_true", help="let a diagonal move brush blocked cells"
    )
    parser.add_argument(
        "--rival",
        type=options.ranged(float, -(10**9), 10**9),
        nargs=2,
        metavar=("X", "Y"),
        help="park a car there",
    )
    parser.add_argument("--save-track", metavar="NAME", help="keep the route as a sprint track")
    _add_penalties(parser)
    options.add_output(parser)
    options.add_track_options(parser, start=False)  # a route has --from


def _add_penalties(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("penalties", "Any of these turns penalised mode on.")
    group.add_argument("--penalize", action="store_true", help="moves beside obstacles cost more")
    group.add_argument(
        "--penalties",
        type=float,
        nargs=3,
        default=[],
        metavar=("ALONG", "LEAVING", "ENTERING"),
        help=f"default: {Penalties.along} {Penalties.leaving} {Penalties.entering}",
    )
    group.add_argument(
        "--second-ring", type=float, metavar="FACTOR", help="for cells two from an obstacle"
    )


def _route(args: argparse.Namespace) -> Report | None:
    from cornracer.base.files import errors_naming
    from cornracer.challenges.route.planner import Planner

    if args.compare and args.headless and not args.json and args.save_track is None:
        options.refuse(args, ["search"], "--compare prints every search")
    args.search = args.search or "astar"
    query = _query(args)
    with errors_naming(args.map):
        planner = Planner(query)
    if not _in_window(args):
        return _solve(planner, args)

    from cornracer.app.main import launch

    del planner  # it has checked the query, and the screen makes its own
    launch(options.home_of(args), "route", query, args.search, args.compare)
    return None


def _in_window(args: argparse.Namespace) -> bool:
    return not (args.headless or args.json or args.save_track is not None)


def _solve(planner: "Planner", args: argparse.Namespace) -> Report:
    query = planner.query
    routes = {name: planner.solve(name) for name in (METHODS if args.compare else [args.search])}
    fields = _fields(routes[args.search]) | {"cell_m": query.cell_m}
    lines = [f"{METHODS[name]}: {_words(route)}" for name, route in routes.items()]
    if args.compare:
        fields["searches"] = {name: _fields(route) for name, route in routes.items()}
    if args.save_track is not None:
        from cornracer.challenges.route.sprint import sprint_along

        track = sprint_along(query.area_with_rival(), routes[args.search])
        fields["track"] = str(options.home_of(args).tracks.add(track, args.save_track)[0])
        lines.append(f"Saved {fields['track']}")
    return Report(fields, "\n".join(lines))


def _query(args: argparse.Namespace) -> "RouteQuery":
    from cornracer.challenges.route.maps import open_map
    from cornracer.challenges.route.planner import RouteQuery

    loader = TrackLoader(args)
    area = open_map(args.map, loader.load, args.world_size)
    shows_a_car = _in_window(args) or args.rival or args.save_track is not None
    loader.refuse_unused(car_is_used=bool(shows_a_car))
    area = replace(area, car=args.car or area.car)
    start, goal = (point and tuple(point) for point in (args.start, args.goal))
    return replace(
        RouteQuery.on_map(area, start, goal, args.cell),
        penalties=_penalties(args),
        cut_corners=args.cut_corners,
        rival=args.rival and (*args.rival, 0.0),
    )


def _penalties(args: argparse.Namespace) -> Penalties:
    if args.second_ring is not None:
        return replace(Penalties(*args.penalties), second_ring=args.second_ring)
    return Penalties(*args.penalties) if args.penalize or args.penalties else NO_PENALTIES


def _fields(route: "Route") -> dict[str, object]:
    return {"cost": route.cost, "length_m": route.length_m, "popped": route.popped}


def _words(route: "Route") -> str:
    found = "no route" if route.cost is None else f"cost {route.cost:,.2f}, {route.length_m:,.2f} m"
    return f"{found}, {counted(route.popped, 'node')} popped"
