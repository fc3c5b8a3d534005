"""The `share` and `open` commands: write a shared file, and add one to the home folder."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cornracer.base.text import counted
from cornracer.cli import options
from cornracer.cli.printing import Report, warn
from cornracer.cli.track_loader import TrackLoader

if TYPE_CHECKING:
    from cornracer.share.opening import OpenedAutopilot
    from cornracer.store.friends import Ghost
    from cornracer.store.home import Home


def add_commands(commands: options.Commands) -> None:
    """Add `share` and `open` to the command line."""
    summary = "put a track, its autopilots and your ghost in one file"
    share = options.add_command(commands, "share", _share, summary)
    share.add_argument("track", metavar="TRACK", help="a name or a file")
    share.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: in the home folder's shared/"
    )
    which = share.add_mutually_exclusive_group()
    which.add_argument(
        "--autopilot",
        action="append",
        dest="autopilots",
        metavar="AUTOPILOT",
        help="may repeat; default: your quickest on the track",
    )
    which.add_argument(
        "--no-autopilots", action="store_const", const=[], dest="autopilots", help="put none in"
    )
    share.add_argument("--no-ghost", action="store_true", help="leave out your best laps")
    share.add_argument("--sender", default="", metavar="NAME", help="your name, for your friend")
    options.add_track_options(share)
    opener = options.add_command(commands, "open", _open, "add a shared file to your own files")
    opener.add_argument("file", metavar="FILE", help="a .cornracer file")
    opener.add_argument(
        "--repeat", action="store_true", help="repeat its runs, and compare the champions"
    )
    opener.add_argument(
        "--workers", type=options.ranged(int, 1, 1024), metavar="N", help="for --repeat"
    )
    for parser in (share, opener):
        options.add_output(parser, window=False)


def open_file(home: "Home", path: Path, repeat: bool = False, workers: int | None = None) -> Report:
    """Add a shared file to the home folder, and return the report of what came."""
    from cornracer.share.file import read_shared
    from cornracer.share.opening import add_to_home

    opened = add_to_home(home, read_shared(path))
    lines = [
        f"{opened.sender} shared the track {opened.track.name}.",
        *(f"Car:       {name}" for name in opened.cars),
        *map(_ghost_line, opened.ghosts),
    ]
    pilots = []
    for one in opened.autopilots:
        same = _repeats(home, one, workers) if repeat and one.run and not one.note else None
        pilots.append(
            {"name": one.autopilot.name, "lap_s": one.autopilot.lap_s, "run": one.run}
            | {"command": one.command, "note": one.note, "same_champion": same}
        )
        lines += _autopilot_lines(one, same)
    new = counted(len(opened.added), "new file")
    lines.append(f"Saved {new} in {home.folder}" if opened.added else "You had all of it already.")
    fields = {
        "sender": opened.sender,
        "track": str(opened.track_path),
        "autopilots": pilots,
        "ghosts": list(map(_ghost_fields, opened.ghosts)),
        "cars": opened.cars,
        "added": list(map(str, opened.added)),
    }
    return Report(fields, "\n".join(lines))


def _open(args: argparse.Namespace) -> Report:
    if not args.repeat:
        options.refuse(args, ["workers"], "it is for --repeat")
    return open_file(options.home_of(args), Path(args.file), args.repeat, args.workers)


def _share(args: argparse.Namespace) -> Report:
    from cornracer.share.writing import write_shared

    home, loader = options.home_of(args), TrackLoader(args)
    track = loader.load(args.track)
    loader.refuse_unused(car_is_used=False)
    pilots = args.autopilots and [home.autopilots.load(name) for name in args.autopilots]
    written = write_shared(home, track, pilots, not args.no_ghost, args.sender, args.output)
    contents = written.contents
    names = [shared.autopilot.name for shared in contents.autopilots]
    fields = {
        "path": str(written.path),
        "autopilots": names,
        "ghosts": list(map(_ghost_fields, contents.ghosts)),
        "notes": written.notes,
    }
    lines = [
        f"Track:     {contents.track.name}",
        *map(_ghost_line, contents.ghosts),
        *(f"Autopilot: {name}" for name in names),
        *written.notes,
        f"Saved as {written.path}",
    ]
    return Report(fields, "\n".join(lines))


def _repeats(home: "Home", one: "OpenedAutopilot", workers: int | None) -> bool:
    """Repeat a shared autopilot's run, and return whether its champion has the same genes."""
    from cornracer.evolve.run import Run

    assert one.run
    warn(f"Repeating the run of {one.autopilot.name}…")
    champion = Run.repeat(one.run, home=home, workers=workers).finish().champion
    return champion is not None and champion.genes == one.autopilot.genes


def _autopilot_lines(one: "OpenedAutopilot", same: bool | None) -> list[str]:
    pilot = one.autopilot
    lap = f", {pilot.lap_s:.3f} s on {pilot.track}" if pilot.lap_s else ""
    verdicts = {
        True: "Its run was repeated here, and gave the same champion.",
        False: "Its run was repeated here, and gave ANOTHER champion.",
        None: f"Repeat its run: {one.command}" if one.command else "Its run is not in the file.",
    }
    details = filter(None, [verdicts[same], one.note])
    return [f"Autopilot: {pilot.name}{lap}", *(f"           {line}" for line in details)]


def _ghost_line(ghost: "Ghost") -> str:
    return f"Ghost:     {ghost.driver}, {ghost.standing.lap_s:.3f} s in the {ghost.car.title}"


def _ghost_fields(ghost: "Ghost") -> dict[str, Any]:
    return {"driver": ghost.driver, "car": ghost.car.name, "lap_s": ghost.standing.lap_s}
