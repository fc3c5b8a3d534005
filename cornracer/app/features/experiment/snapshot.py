"""What the screen shows of an experiment at one moment. It is worked out on a thread."""

from typing import NamedTuple

from cornracer.evolve.experiment.curves import arm_curves
from cornracer.evolve.experiment.experiment import Experiment
from cornracer.evolve.experiment.saved import RunResult
from cornracer.evolve.experiment.statistics import MEASURES, Curve, curve
from cornracer.evolve.experiment.tables import summary_notes, summary_rows


class View(NamedTuple):
    """The choice of curves."""

    measure: str
    axis: str


class Snapshot(NamedTuple):
    """The curves and the table of an experiment."""

    experiment: Experiment
    view: View
    runs: list[RunResult]
    curves: dict[int, Curve]  # by arm
    rows: list[list[str]]  # the headings, then a row for each of those arms
    notes: list[str]
    under_way: list[tuple[int, Curve]]  # each unfinished run, with its arm


def take_snapshot(experiment: Experiment, view: View, before: Snapshot | None) -> Snapshot:
    """Return a new snapshot. Statistics are taken over from `before` if no run has ended since."""
    plan, runs, measure = experiment.plan, experiment.runs, MEASURES[view.measure]
    under_way = [
        (arm, curve([history], run.settings.population, measure, view.axis))
        for (arm, _), run in experiment.active.items()
        if (history := run.history[:]) and not measure.is_share
    ]
    if before and before.runs is runs and before.view == view:
        return before._replace(under_way=under_way)
    curves, rows = arm_curves(plan, runs, *view), summary_rows(plan, runs)
    return Snapshot(experiment, view, runs, curves, rows, summary_notes(plan, runs), under_way)
