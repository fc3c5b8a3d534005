"""An experiment's results as a summary table, as CSV, and as JSON."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from cornracer.base.text import as_cell, counted, on_one_line
from cornracer.evolve.experiment.plan import Arm, Plan, flat_settings, value_text
from cornracer.evolve.experiment.saved import RunResult
from cornracer.evolve.experiment.statistics import (
    FEWEST_FOR_INTERVAL,
    Estimate,
    evaluations,
    median_estimate,
    rate_estimate,
)
from cornracer.evolve.generation import CSV_COLUMNS


class Laps(NamedTuple):
    """How the champions of an arm did on one track."""

    lapped: int
    success: Estimate  # from 0 to 1
    lap_s: Estimate


class Summary(NamedTuple):
    """The statistics of an arm that has finished at least one run."""

    arm: Arm
    runs: int
    training: Laps  # on the first track
    first_lap_generation: Estimate
    tests: list[Laps]


def runs_by_arm(plan: Plan, runs: Sequence[RunResult]) -> list[tuple[Arm, list[RunResult]]]:
    """Return each arm with its runs."""
    return [(arm, [run for run in runs if run.arm == at]) for at, arm in enumerate(plan.arms)]


def summaries(plan: Plan, runs: Sequence[RunResult]) -> list[Summary]:
    """Return the statistics of each arm that has a finished run."""
    return [_summary(arm, own) for arm, own in runs_by_arm(plan, runs) if own]


def summary_rows(plan: Plan, runs: Sequence[RunResult]) -> list[list[str]]:
    """Return the headings, and then a row for each arm that has a finished run."""
    rows = [["Arm", "Lap time (s)", "First lap (generation)", "Success"]]
    for track in plan.test_tracks:
        rows[0] += [f"Lap on {track.name} (s)", f"Success on {track.name}"]
    for arm, count, training, first_lap, tests in summaries(plan, runs):
        row = [arm.label, _median_text(training.lap_s, ".2f"), _median_text(first_lap, "g")]
        row.append(_success_text(training, count))
        for test in tests:
            row += [_median_text(test.lap_s, ".2f"), _success_text(test, count)]
        rows.append(row)
    return [[on_one_line(cell) for cell in row] for row in rows]


def summary_notes(plan: Plan, runs: Sequence[RunResult]) -> list[str]:
    """Return the sentences that say how to read the table."""
    notes = ["Medians, with 95 % confidence intervals in brackets."]
    if any(run.lap_s is None or not all(test.lap_s for test in run.tests) for run in runs):
        notes.append('A run without a lap counts as the slowest, and is shown as "none".')
    if any(len(own) < FEWEST_FOR_INTERVAL for _, own in runs_by_arm(plan, runs)):
        notes.append(f"A median's interval needs {FEWEST_FOR_INTERVAL} runs.")
    return notes


def seeds_text(plan: Plan, runs: Sequence[RunResult]) -> str:
    """Return a sentence that says which seeds were run, and for how long."""
    seeds = plan.seeds
    which = f"Seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"Seed {seeds[0]}"
    limits = [counted(plan.generations, "generation")] if plan.generations else []
    limits += [f"{plan.seconds:g} s"] if plan.seconds else []
    done = "" if len(runs) == plan.run_count else f"{len(runs):,} of "
    return f"{which}: {done}{counted(plan.run_count, 'run')} of {' or '.join(limits)}."


def table_text(plan: Plan, runs: Sequence[RunResult]) -> str:
    """Return the summary table in aligned columns, with its seeds and notes."""
    rows = summary_rows(plan, runs)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    table = ["", *lines, "", *summary_notes(plan, runs)] if runs else []
    return "\n".join([seeds_text(plan, runs), *table])


def generations_csv(plan: Plan, runs: Sequence[RunResult]) -> str:
    """Return CSV text with a row for each generation of each run."""
    rows: list[list[Any]] = [[*_key_names(plan), "generation", "evaluations", *CSV_COLUMNS]]
    for run in runs:
        keys = _keys(plan, run)
        counts = evaluations(run.history, plan.arms[run.arm].settings.population).tolist()
        for past, count in zip(run.history, counts, strict=True):
            rows.append([*keys, past.number, count, *(getattr(past, name) for name in CSV_COLUMNS)])
    return _csv(rows)


def runs_csv(plan: Plan, runs: Sequence[RunResult]) -> str:
    """Return CSV text with a row for each run on each of its first track and the test tracks."""
    columns = ["first_lap_generation", "car_steps", "track", "role", "lap_s"]
    rows: list[list[Any]] = [[*_key_names(plan), *columns]]
    for run in runs:
        keys = [*_keys(plan, run), run.first_lap_generation, run.car_steps]
        rows.append([*keys, run.champion.track, "training", run.lap_s])
        for track, test in zip(plan.test_tracks, run.tests, strict=True):
            rows.append([*keys, track.name, "test", test.lap_s])
    return _csv(rows)


def arms_json(plan: Plan, runs: Sequence[RunResult]) -> list[dict[str, Any]]:
    """Return each arm's settings, runs and statistics as JSON values."""
    return [
        {
            "settings": arm.values,
            "all_settings": flat_settings(arm.settings),
            "runs": [_run_json(plan, run) for run in own],
            "summary": _summary_json(plan, _summary(arm, own)) if own else None,
        }
        for arm, own in runs_by_arm(plan, runs)
    ]


def _summary(arm: Arm, runs: list[RunResult]) -> Summary:
    first_lap = median_estimate([run.first_lap_generation for run in runs])
    by_track = zip(*(run.tests for run in runs), strict=True)
    tests = [_laps([drive.lap_s for drive in drives]) for drives in by_track]
    return Summary(arm, len(runs), _laps([run.lap_s for run in runs]), first_lap, tests)


def _laps(laps: list[float | None]) -> Laps:
    lapped = sum(lap is not None for lap in laps)
    return Laps(lapped, rate_estimate(lapped, len(laps)), median_estimate(laps))


def _median_text(estimate: Estimate, shape: str) -> str:
    value, *ends = (
        format(number, shape) if math.isfinite(number) else "none"
        for number in estimate
        if number is not None
    )
    return f"{value} [{', '.join(ends)}]" if set(ends) - {"none"} else value


def _success_text(laps: Laps, runs: int) -> str:
    return f"{laps.lapped}/{runs} [{laps.success.low:.0%}, {laps.success.high:.0%}]"


def _key_names(plan: Plan) -> list[str]:
    return ["arm", *plan.varied, "seed"]


def _keys(plan: Plan, run: RunResult) -> list[Any]:
    arm = plan.arms[run.arm]
    values = [v if type(v) in (int, float) else value_text(v) for v in arm.values.values()]
    return [arm.label, *values, run.seed]


def _csv(rows: Iterable[list[Any]]) -> str:
    text = io.StringIO()
    cells = ([as_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(text).writerows(cells)
    return text.getvalue()


def _run_json(plan: Plan, run: RunResult) -> dict[str, Any]:
    tests = zip(plan.test_tracks, run.tests, strict=True)
    return {
        "seed": run.seed,
        "first_lap_generation": run.first_lap_generation,
        "lap_s": run.lap_s,
        "generations": len(run.history),
        "car_steps": run.car_steps,
        "tests": [
            {"track": track.name, "lap_s": test.lap_s, "distance_m": test.distance_m}
            for track, test in tests
        ],
    }


def _summary_json(plan: Plan, summary: Summary) -> dict[str, Any]:
    def plain(estimate: Estimate) -> dict[str, float | None]:
        return {name: None if end == math.inf else end for name, end in estimate._asdict().items()}

    def laps(one: Laps) -> dict[str, Any]:
        return {"lap_s": plain(one.lap_s), "success": plain(one.success)}

    tests = zip(plan.test_tracks, summary.tests, strict=True)
    return {
        **laps(summary.training),
        "first_lap_generation": plain(summary.first_lap_generation),
        "tests": [{"track": track.name, **laps(test)} for track, test in tests],
    }
