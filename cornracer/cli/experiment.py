"""The `experiment` command: compares settings over many seeds, and exports the results."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cornracer.base.errors import CornRacerError
from cornracer.base.outputs import check_output
from cornracer.base.text import number_or_word
from cornracer.cli import options, window
from cornracer.cli.evolution_options import (
    CONDITION_OPTIONS,
    SETTING_OPTIONS,
    add_settings,
    given_settings,
    parse_change,
    parse_weight,
)
from cornracer.cli.printing import Report, warn
from cornracer.cli.progress import progress_bar, stop_on_signal
from cornracer.cli.track_loader import TrackLoader, report_tractors
from cornracer.model.car_file import car_named

if TYPE_CHECKING:
    from cornracer.evolve.experiment.experiment import Experiment

_PLAN_OPTIONS = (
    "vary",
    "seeds",
    "generations",
    "seconds",
    "origin",
    "test",
    "width",
    "road_at",
    "start_pose",
)
_WORDS = {"yes": True, "true": True, "no": False, "false": False, "none": None}


def add_commands(commands: options.Commands) -> None:
    """Add `experiment` to the command line."""
    summary = "compare settings over many seeds"
    parser = options.add_command(commands, "experiment", _experiment, summary)
    add, whole = parser.add_argument, options.ranged(int, 1, 10**9)
    add("tracks", nargs="*", metavar="TRACK", help="names or files to train on")
    add("--vary", action="append", metavar="OPTION=A,B,...", help="values to compare; up to twice")
    add("--seeds", type=whole, metavar="N", help="runs of each arm, from --seed or 1 (default: 10)")
    add("--generations", type=whole, metavar="N", help="of each run (default: 50)")
    add("--seconds", type=options.ranged(float, 0.001), metavar="S", help="a limit for each run")
    add("--from", dest="origin", metavar="AUTOPILOT", help="start every run from this one")
    add("--test", action="append", metavar="TRACK", help="try each champion here; may repeat")
    add("--workers", type=options.ranged(int, 1, 1024), metavar="N", help="default: all cores")
    options.add_output(parser)

    saved = parser.add_argument_group("saved experiments")
    add = saved.add_mutually_exclusive_group().add_argument
    add("--open", metavar="FILE", help="show or export its results, and run nothing")
    add("--resume", metavar="FILE", help="do the runs that it lacks")
    add("--repeat", metavar="FILE", help="do all its runs afresh")
    saved.add_argument("--trust", action="store_true", help="let it run its Python fitness files")

    add = parser.add_argument_group("outputs").add_argument
    add("--csv", type=Path, metavar="FILE", help="a row for each generation of each run")
    add("--runs-csv", type=Path, metavar="FILE", help="a row for each run and test track")
    add("--plot", type=Path, action="append", metavar="FILE", help=".png, .svg or .pdf; may repeat")
    measures = "lap (default), success, fitness, diversity, distance: a panel for each"
    add("--measure", action="append", metavar="A,B,...", help=measures)
    add("--against", choices=("generations", "evaluations"), help="the figure's horizontal axis")
    add("--save", type=Path, metavar="FILE", help="the experiment's file (default: in logs/)")
    keep = "put each arm's best champion, or all of them, in the garage"
    add("--keep", nargs="?", const="best", choices=("best", "all"), help=keep)
    add_settings(parser)


def _experiment(args: argparse.Namespace) -> Report | None:
    measures = [word.strip() for words in args.measure or ["lap"] for word in words.split(",")]
    against = args.against or "generations"
    path = next((path for path in (args.open, args.resume, args.repeat) if path is not None), None)
    if args.trust and args.resume is None and args.repeat is None:
        raise CornRacerError("--trust does not apply here: it is for --resume and --repeat.")
    if args.open is not None and args.headless:
        options.refuse(args, ["workers"], "--open runs nothing")
    if path is not None:
        experiment = _saved_experiment(args, path)
    elif args.headless or args.tracks or args.json or _describes_a_plan(args) or _outputs(args):
        experiment = _new_experiment(args)
    else:
        experiment = None
    will_run = args.open is None
    if experiment and will_run and not experiment.is_complete:
        experiment.check_code()
    _check_outputs(args, measures, against)

    before = len(experiment.runs) if experiment else 0
    if not args.headless:
        shown = window.open_experiment(args, experiment, will_run, measures[0], against)
        if shown and shown is not experiment:  # the user set up or opened another
            experiment, path, before = shown, None, 0
        if not (experiment and (experiment.runs or args.json)):
            return None
    assert experiment
    try:
        if args.headless and will_run:
            _run_headless(experiment, args.workers)
    finally:  # a fitness that fails in the last run loses none of the others
        was_asked = not (args.headless or args.json)  # by the window, whether to save
        path = _save(args, experiment, len(experiment.runs) > before and not was_asked) or path
    kept = _export(args, experiment, measures, against)
    return _report(experiment, path, kept)


def _describes_a_plan(args: argparse.Namespace) -> bool:
    return bool(options.given(args, _PLAN_OPTIONS + SETTING_OPTIONS + CONDITION_OPTIONS))


def _saved_experiment(args: argparse.Namespace, path: str) -> "Experiment":
    from cornracer.evolve.experiment.experiment import Experiment

    if args.tracks or _describes_a_plan(args):
        raise CornRacerError(
            "A saved experiment keeps its own tracks and settings; leave them out."
        )
    experiment = Experiment.open(path, args.trust)
    return experiment if args.repeat is None else experiment.afresh()


def _new_experiment(args: argparse.Namespace) -> "Experiment":
    from cornracer.evolve.experiment.experiment import Experiment
    from cornracer.evolve.experiment.plan import DEFAULT_SEEDS, make_plan

    loader, home = TrackLoader(args), options.home_of(args)
    plan = make_plan(
        args.tracks,
        _varied(args.vary or []),
        _fixed(args),
        seeds=args.seeds or DEFAULT_SEEDS,
        generations=args.generations,
        seconds=args.seconds,
        origin=None if args.origin is None else home.autopilots.load(args.origin),
        test=args.test or (),
        load=loader.load,
        load_car=home.cars.load,
    )
    loader.refuse_unused()
    experiment = Experiment(plan)
    for car, conditions in dict.fromkeys(
        (a.settings.car, a.settings.conditions) for a in plan.arms
    ):
        assert car
        for track in (*experiment.tracks, *experiment.test_tracks):
            report_tractors(track, car_named(car), conditions, plan.first_seed)
    return experiment


def _fixed(args: argparse.Namespace) -> dict[str, Any]:
    """Return the options for every arm. Each condition is named singly, since one may be varied."""
    values = given_settings(args)
    del values["conditions"]
    return values | options.given(args, CONDITION_OPTIONS)


def _varied(texts: list[str]) -> dict[str, list[Any]]:
    """Return the values of each `--vary OPTION=A,B,...`, by the option's name."""
    from cornracer.evolve.experiment.plan import option_named

    varied = {}
    for text in texts:
        option, _, values = text.partition("=")
        words = [word.strip() for word in values.split(",")]
        if not all(words):
            raise CornRacerError(f"--vary must be like mutation=0,0.15,0.5, not {text}.")
        if (name := option_named(option.strip().removeprefix("--"))) in varied:
            raise CornRacerError(f"--vary names {option} twice. List its values in one --vary.")
        try:
            varied[name] = [_value(name, word) for word in words]
        except argparse.ArgumentTypeError as error:
            raise CornRacerError(f"--vary {option}: each value {error}.") from error
    return varied


def _value(option: str, word: str) -> Any:
    if option == "weights":
        return {} if word == "none" else dict([parse_weight(word)])
    if option == "changes":
        return [] if word == "none" else [parse_change(word)]
    return word if option == "car" else _WORDS.get(word.lower(), number_or_word(word))


def _outputs(args: argparse.Namespace) -> list[Path]:
    return [path for path in (args.csv, args.runs_csv, args.save, *(args.plot or ())) if path]


def _check_outputs(args: argparse.Namespace, measures: list[str], against: str) -> None:
    from cornracer.evolve.experiment.figure import check_panels, format_of

    check_panels(measures, against)
    if args.headless and not args.plot:
        options.refuse(args, ["measure", "against"], "it is for --plot")
    for path in args.plot or ():
        format_of(path)
    places = [os.path.realpath(path) for path in _outputs(args)]
    for path, place in zip(_outputs(args), places, strict=True):
        check_output(path)
        if places.count(place) > 1:
            raise CornRacerError(f"{path}: Two outputs have this name.")


def _run_headless(experiment: "Experiment", workers: int | None) -> None:
    with stop_on_signal() as stop, progress_bar() as advance:

        def progress(_: object) -> None:
            advance(experiment.share_done, f"{len(experiment.runs)} of {total} runs")
            if stop.is_set():
                experiment.stop()

        total = experiment.plan.run_count
        experiment.run(workers, progress)


def _save(args: argparse.Namespace, experiment: "Experiment", is_new: bool) -> Path | None:
    """Save to `--save`. New results go beside the logs if there is none, or if it fails."""
    try:
        if args.save:
            experiment.save(args.save)
            return Path(args.save)
    except CornRacerError:
        warn(f"Saved instead as {experiment.save_in(options.home_of(args))}")
        raise
    if not is_new:
        return None
    path = experiment.save_in(options.home_of(args))
    warn(f"Saved as {path}")
    return path


def _export(
    args: argparse.Namespace, experiment: "Experiment", measures: list[str], against: str
) -> list[Path]:
    """Write the files that were asked for, and return the paths of the champions that were kept."""
    if not experiment.runs:
        warn("No run finished, so nothing was exported.")
        return []
    if args.csv:
        experiment.write_csv(args.csv)
    if args.runs_csv:
        experiment.write_runs_csv(args.runs_csv)
    for path in args.plot or ():
        experiment.plot(path, measures, against)
    return experiment.keep_champions(options.home_of(args), args.keep == "all") if args.keep else []


def _report(experiment: "Experiment", path: Path | str | None, kept: list[Path]) -> Report:
    fields = {
        "arms": experiment.arms,
        "seeds": list(experiment.plan.seeds),
        "complete": experiment.is_complete,
        "experiment": path and str(path),
        "autopilots": [str(one) for one in kept],
        "car_steps": experiment.car_steps,
        "experiment_s": experiment.wall_s,
    }
    lines = [experiment.table(), *(f"Autopilot: {one}" for one in kept)]
    if path and not experiment.is_complete:
        lines.append(f"To do the other runs, use --resume with {path}")
    return Report(fields, "\n".join(lines))
