"""The `evolve` command: starts, resumes or repeats a run, and reports its champion."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming
from cornracer.base.outputs import check_output, write_output
from cornracer.base.text import counted
from cornracer.cli import options, window
from cornracer.cli.evolution_options import (
    CONDITION_OPTIONS,
    SETTING_OPTIONS,
    add_settings,
    given_settings,
)
from cornracer.cli.printing import Report, warn
from cornracer.cli.progress import progress_bar, stop_on_signal
from cornracer.cli.track_loader import TrackLoader, report_tractors
from cornracer.evolve.settings import Settings, make_settings
from cornracer.model.car_file import car_named, optional_car

if TYPE_CHECKING:
    from cornracer.evolve.report_card import ReportCard
    from cornracer.evolve.run import Run
    from cornracer.store.home import Home
    from cornracer.track.model import Track

_ALWAYS_LOGGED = (
    *("seed", "pilot", "car", "search", "population", "starts"),
    *("mutation", "crossover", "tournament"),
)
_UNRELIABLE = "It has not passed validation: it stops before it has driven all those laps."


class _Plan(NamedTuple):
    """A run that has not begun, so that its options can be checked before any file is written."""

    tracks: "list[Track]"  # without the generated ones
    settings: Settings  # with the defaults filled in
    open: "Callable[..., Run]"  # takes the home and the limits


def add_commands(commands: options.Commands) -> None:
    """Add `evolve` to the command line."""
    parser = options.add_command(commands, "evolve", _evolve, "evolve an autopilot")
    parser.add_argument("tracks", nargs="*", metavar="TRACK", help="names or files")
    saved = parser.add_mutually_exclusive_group()
    saved.add_argument("--resume", metavar="RUN", help="a run's name or file, or `last`")
    saved.add_argument("--repeat", metavar="RUN", help="start a saved run afresh, from its file")
    parser.add_argument("--from", dest="origin", metavar="AUTOPILOT", help="start from this one")
    whole = options.ranged(int, 1, 10**9)
    parser.add_argument("--generations", type=whole, metavar="N", help="headless default: 50")
    parser.add_argument(
        "--seconds", type=options.ranged(float, 0.001), metavar="S", help="stop after this long"
    )
    parser.add_argument(
        "--workers", type=options.ranged(int, 1, 1024), metavar="N", help="default: all cores"
    )
    options.add_output(parser)
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write a row for each generation")
    parser.add_argument(
        "--test", action="append", default=[], metavar="TRACK", help="report on another track"
    )
    add_settings(parser)


def _evolve(args: argparse.Namespace) -> Report | None:
    from cornracer.evolve.beginning import refuse_training_tracks

    home, loader = options.home_of(args), TrackLoader(args)
    is_new = args.resume is None and args.repeat is None
    plan = _plan_new_run(args, home, loader) if is_new else _plan_saved_run(args, home)
    test_tracks = [loader.read(name, optional_car(plan.settings.car)) for name in args.test]
    with _tolerating_an_old_log(args):
        loader.refuse_unused()
    with _tolerating_an_old_log(args):
        for name, reason in plan.settings.unused().items():
            options.refuse(args, [name], reason)
    if args.csv:
        if plan.settings.has_fitness_file:  # reading it protects it from the output
            with suppress(OSError):
                Path(plan.settings.fitness).read_bytes()
        check_output(args.csv)
    refuse_training_tracks(test_tracks, plan.tracks, plan.settings)
    tractors = [_tractors(track, plan.settings) for track in plan.tracks]
    limits = options.given(args, ("workers", "generations", "seconds"))
    open_run = partial(plan.open, home=home, **limits)
    run = _run_headless(open_run) if args.headless else window.open_evolve(args, open_run)
    if run and args.csv:
        write_output(args.csv, run.history_csv().encode())
    return _report(run, test_tracks, tractors) if run else None


def _plan_new_run(args: argparse.Namespace, home: "Home", loader: TrackLoader) -> _Plan:
    from cornracer.evolve.beginning import with_defaults

    settings = make_settings(**given_settings(args))
    origin = None if args.origin is None else home.autopilots.load(args.origin)
    tracks = [loader.load(name, origin.vehicle if origin else None) for name in args.tracks]
    settings = with_defaults(settings, tracks, origin)
    return _Plan(tracks, settings, partial(_open_run, "start", tracks, settings, origin=origin))


def _plan_saved_run(args: argparse.Namespace, home: "Home") -> _Plan:
    from cornracer.evolve.checkpoint import find_run, read_checkpoint
    from cornracer.track.stored import from_stored

    given = options.given(args, SETTING_OPTIONS + CONDITION_OPTIONS)
    fitness = given.pop("fitness", None)  # the run's own fitness file may have moved
    if args.tracks or args.origin is not None or given:
        raise CornRacerError("A saved run keeps its own tracks and settings; leave them out.")
    path = find_run(home, args.repeat if args.resume is None else args.resume)
    saved = read_checkpoint(path)
    with errors_naming(path):
        tracks = [from_stored(track) for track in saved.tracks[: -saved.settings.generated or None]]
    how = "repeat" if args.resume is None else "resume"
    return _Plan(tracks, saved.settings, partial(_open_run, how, path, fitness=fitness))


def _open_run(how: str, *arguments: Any, **keywords: Any) -> "Run":
    """Call one of `Run`'s constructors. Its import is slow, so the window opens before this."""
    from cornracer.evolve.run import Run

    run: Run = getattr(Run, how)(*arguments, **keywords)
    return run


@contextmanager
def _tolerating_an_old_log(args: argparse.Namespace) -> Iterator[None]:
    """Turn the refusal of an option into a remark, in a command as version 1.2.0 logged it.

    Those spell out every setting and repeat the user's options, whether they applied or not.
    """
    try:
        yield
    except CornRacerError as refusal:
        if len(options.given(args, _ALWAYS_LOGGED)) < len(_ALWAYS_LOGGED):
            raise
        warn(f"{refusal} It is left out, as it was in the run that logged this command.")


def _tractors(track: "Track", settings: Settings) -> int:
    assert settings.car
    return report_tractors(track, car_named(settings.car), settings.conditions, settings.seed)


def _run_headless(open_run: "Callable[[], Run]") -> "Run":
    with open_run() as run, stop_on_signal() as stop, progress_bar() as advance:
        for generation in run.generations():
            lap = generation.lap_s
            best = f"lap {lap:.2f} s" if lap else f"furthest {generation.best_m:,.0f} m"
            best += " over all stretches" * (run.settings.uses_stretches and not lap)
            advance(run.share_done, f"generation {generation.number}, {best}")
            if lap and generation.number == run.first_lap_generation:
                warn(f"First lap in generation {generation.number}: {lap:.2f} s")
            if stop.is_set():
                break
    return run


def _test(run: "Run", track: "Track") -> tuple[dict[str, object], str]:
    from cornracer.sim.recording import record
    from cornracer.track.reference import reference_lap

    assert run.champion
    drive = record(run.champion, track, 1, run.settings.conditions, run.settings.seed)
    reference = reference_lap(track, run.champion.vehicle).time_s
    lap = drive.lap_s[0] if drive.lap_s else None
    result = f"{lap:.3f} s, {lap / reference:.0%} of the reference" if lap else "no lap"
    fields = {"track": track.name, "lap_s": lap, "reference_s": reference}
    fields["tractors"] = _tractors(track, run.settings)
    return {**fields, "distance_m": drive.distance_m}, f"Test on {track.name}: {result}"


def _card(run: "Run") -> "ReportCard | None":
    """Return the report card of a champion that is meant for a real car, and that laps."""
    champion = run.champion
    if not (champion and champion.lap_s and champion.vehicle.real and champion.law.for_real_cars):
        return None
    from cornracer.evolve.report_card import report_card

    return report_card(champion, run.tracks[: -run.settings.generated or None])


def _report(run: "Run", test_tracks: "list[Track]", tractors: list[int]) -> Report:
    lap, files = run.champion.lap_s if run.champion else None, run.files
    tests = [_test(run, track) for track in test_tracks if run.champion]
    stuck, card = run.stuck(), _card(run)
    cause = run.stall_cause() if run.has_plateaued else None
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
        "tractors": tractors,
        "stuck": stuck and {"place": stuck.place, "too_narrow_at": stuck.too_narrow_at},
        "validated": run.champion_passed,
        "stall_cause": cause,
        "report_card": card and card.fields(),
        "tests": [fields for fields, _ in tests],
    }
    no_lap = "the champion does not lap" if run.first_lap_generation else "no car has lapped yet"
    result = f"the champion laps in {lap:.3f} s" if lap else no_lap
    more = "" if run.share_done < 1 else f" --generations {2 * len(run.history)}"
    lines = [
        f"After {counted(len(run.history), 'generation')} ({run.evolve_s:.1f} s) {result}.",
        *([stuck.message] if stuck else []),
        *([_UNRELIABLE] if lap and not run.champion_passed else []),
        *([cause] if cause and not (stuck and stuck.too_narrow_at) else []),
        *(line for _, line in tests),
        *([str(card)] if card else []),
        f"Autopilot: {files.autopilot}",
        f"Log:       {files.log}",
        f"Carry on:  cornracer evolve --resume {files.log.stem} --headless{more}",
    ]
    return Report(fields, "\n".join(lines))
