"""The curves of an experiment's arms, and their colours, for the window and the figure alike."""

from collections.abc import Sequence

import numpy as np

from cornracer.evolve.experiment.plan import Plan
from cornracer.evolve.experiment.saved import RunResult
from cornracer.evolve.experiment.statistics import MEASURES, Curve, curve
from cornracer.evolve.experiment.tables import runs_by_arm

# Okabe and Ito's colours, which colour-blind readers can tell apart. Their yellow and black are
# left out, because each is lost on one of the two backgrounds.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")


def arm_curves(plan: Plan, runs: Sequence[RunResult], measure: str, axis: str) -> dict[int, Curve]:
    """Return the curve of each arm that has a finished run, by the arm's place in the plan."""
    return {
        at: curve([run.history for run in own], arm.settings.population, MEASURES[measure], axis)
        for at, (arm, own) in enumerate(runs_by_arm(plan, runs))
        if own
    }


def band_opacity(arms: int) -> float:
    """Return how strongly to fill each quartile band, so that many together hide no line."""
    return min(0.18, 0.6 / arms)


def value_range(curves: Sequence[Curve], measure: str) -> tuple[float, float] | None:
    """Return the ends of a value axis for these curves, or None if they have nothing to show.

    First laps can be many times slower than the rest, and would flatten the differences that
    matter. So a lap axis ends at twice the slowest arm's last median.
    """
    if MEASURES[measure].is_share:
        return -3, 103
    values = np.concatenate([[], *(line for one in curves for line in one[1:])])
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    low, high = float(values.min()), float(values.max())
    last = [one.middle[-1] for one in curves if len(one.x) and np.isfinite(one.middle[-1])]
    if measure == "lap" and last:
        high = min(high, 2 * float(max(last)))
    margin = 0.05 * (high - low) or 0.05 * abs(high) or 1.0
    return low - margin, high + margin
