"""`cornracer evolve`"""

import argparse
from typing import TYPE_CHECKING

from cornracer.base.errors import CornRacerError
from cornracer.base.text import counted
from cornracer.cli import options, window
from cornracer.cli.progress import asked_to_stop, progress_bar

if TYPE_CHECKING:
    from cornracer.evolve.run import Run
    from cornracer.evolve.settings import Settings
    from cornracer.track.model import Track

_SETTINGS = (
    *("seed", "pilot", "car", "search", "population", "mutation", "crossover", "tournament"),
    *("starts", "both_directions", "generated"),
)


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "evolve", _evolve, "evolve an autopilot")
    parser.add_argument("tracks", nargs="*", metavar="TRACK", help="names or files")
    parser.add_argument("--resume", metavar="RUN", help="a run's name or file, or `last`")
    parser.add_argument("--repeat", metavar="RUN", help="start a saved run afresh, from its file")
    parser.add_argument("--from", dest="origin", metavar="AUTOPILOT", help="start from this one")
    parser.add_argument("--pilot", choices=("classic", "net"), help="default: classic")
    whole = options.ranged(int, 1, 10**9)
    parser.add_argument("--generations", type=whole, metavar="N", help="headless default: 50")
    parser.add_argument(
        "--seconds", type=options.ranged(float, 0.001), metavar="S", help="stop after this long"
    )
    parser.add_argument(
        "--workers", type=options.ranged(int, 1, 1024), metavar="N", help="default: all cores"
    )
    options.add_output(parser)
    options.add_seed(parser, None)
    options.add_track_options(parser)
    _add_training(parser)
    options.add_conditions(parser)


def _add_training(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("search")
    group.add_argument("--search", choices=("tournament", "cma"), help="default: by pilot")
    group.add_argument("--population", type=int, metavar="N", help="default: 200")
    group.add_argument("--mutation", type=float, metavar="P", help="chance for each gene")
    group.add_argument("--crossover", type=float, metavar="P", help="chance for each child")
    group.add_argument("--tournament", type=int, metavar="N", help="cars in each tournament")
    group = parser.add_argument_group("drivers that go anywhere")
    group.add_argument("--starts", type=int, metavar="N", help="random starts on each track")
    group.add_argument("--both-directions", action="store_true", default=None)
    group.add_argument("--generated", type=int, metavar="N", help="train on generated tracks too")
    group.add_argument(
        "--test", action="append", default=[], metavar="TRACK", help="report on an unseen track"
    )


def _evolve(args: argparse.Namespace) -> options.Report | None:
    unseen = [options.track_of(args, name) for name in args.test]
    if args.headless:
        with _open_run(args) as run:
            _step_with_progress(run)
        return _report(run, unseen)
    watched = window.open_evolve(args, lambda: _open_run(args))
    return _report(watched, unseen) if watched else None


def _settings(args: argparse.Namespace) -> "Settings":
    from cornracer.evolve.settings import Settings

    given = {name: getattr(args, name) for name in _SETTINGS if getattr(args, name) is not None}
    return Settings(**given, conditions=options.conditions_of(args))


def _open_run(args: argparse.Namespace) -> "Run":
    from cornracer.evolve.run import Run
    from cornracer.model.conditions import IDEAL

    home = options.home_of(args)
    limits = {"workers": args.workers, "generations": args.generations, "seconds": args.seconds}
    if args.resume or args.repeat:
        changes = args.tracks or args.origin or options.conditions_of(args) != IDEAL
        if changes or any(getattr(args, name) is not None for name in _SETTINGS):
            raise CornRacerError("A saved run keeps its own tracks and settings; leave them out.")
        return (Run.resume if args.resume else Run.repeat)(
            args.resume or args.repeat, home=home, **limits
        )
    settings = _settings(args)
    origin = home.autopilots.load(args.origin) if args.origin else None
    tracks = [options.track_of(args, name, origin.car if origin else None) for name in args.tracks]
    return Run.start(tracks, settings, origin=origin, home=home, **limits)


def _step_with_progress(run: "Run") -> None:
    with asked_to_stop() as stop, progress_bar() as advance:
        for generation in run.generations():
            lap = generation.lap_s
            best = f"lap {lap:.2f} s" if lap else f"furthest {generation.best_m:,.0f} m"
            advance(run.share_done, f"generation {generation.number}, {best}")
            if lap and generation.number == run.first_lap_generation:
                options.warn(f"First lap in generation {generation.number}: {lap:.2f} s")
            if stop.is_set():
                break


def _test(run: "Run", track: "Track") -> tuple[dict[str, object], str]:
    from cornracer.sim.recording import record
    from cornracer.track.reference import reference_lap

    assert run.champion
    drive = record(run.champion, track, 1, run.settings.conditions, run.settings.seed)
    reference = reference_lap(track, run.champion.car).time_s
    lap = drive.lap_s[0] if drive.lap_s else None
    result = f"{lap:.3f} s, {lap / reference:.0%} of the reference" if lap else "no lap"
    fields = {"track": track.name, "lap_s": lap, "reference_s": reference}
    return {**fields, "distance_m": drive.distance_m}, f"Unseen {track.name}: {result}"


def _report(run: "Run", unseen: "list[Track]") -> options.Report:
    lap, files = run.champion.lap_s if run.champion else None, run.files
    tests = [_test(run, track) for track in unseen if run.champion]
    stuck = run.stuck()
    fields = {
        "autopilot": files.autopilot and str(files.autopilot),
        "log": str(files.log),
        "run": str(files.checkpoint),
        "seed": run.settings.seed,
        "generations": len(run.history),
        "first_lap_generation": run.first_lap_generation,
        "lap_s": lap,
        "memo_hits": run.memo_hits,
        "car_steps": run.car_steps,
        "evolve_s": run.evolve_s,
        "stuck": stuck and {"place": stuck.place, "too_narrow_at": stuck.too_narrow_at},
        "tests": [fields for fields, _ in tests],
    }
    result = f"the champion laps in {lap:.3f} s" if lap else "no car has lapped yet"
    more = "" if run.share_done < 1 else f" --generations {2 * len(run.history)}"
    lines = [
        f"After {counted(len(run.history), 'generation')} ({run.evolve_s:.1f} s) {result}.",
        *([stuck.message] if stuck else []),
        *(line for _, line in tests),
        f"Autopilot: {files.autopilot}",
        f"Log:       {files.log}",
        f"Carry on:  cornracer evolve --resume {files.log.stem} --headless{more}",
    ]
    return options.Report(fields, "\n".join(lines))
