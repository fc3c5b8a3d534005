"""An experiment as its users hold it: the runner, with its tables, figure and champions."""

import math
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from cornracer.base.files import as_text, write_numbered
from cornracer.base.outputs import write_output
from cornracer.evolve.experiment import figure, tables
from cornracer.evolve.experiment.curves import arm_curves
from cornracer.evolve.experiment.runner import Runner
from cornracer.evolve.experiment.saved import SUFFIX, RunResult
from cornracer.evolve.experiment.statistics import Curve
from cornracer.store.home import Home


class Experiment(Runner):
    """A plan and its results. It writes no file until it is asked to."""

    @property
    def arms(self) -> list[dict[str, Any]]:
        """Each arm's `settings`, `runs` and `summary`, as `cornracer experiment --json` gives."""
        return tables.arms_json(self.plan, self.runs)

    def table(self) -> str:
        """Return the table of lap time, first-lap generation and success rate, as text."""
        return tables.table_text(self.plan, self.runs)

    def curves(self, measure: str = "lap", against: str = "generations") -> dict[str, Curve]:
        """Return the median and quartiles of a measure for each arm, by the arm's label."""
        figure.check_panels([measure], against)
        curves = arm_curves(self.plan, self.runs, measure, against)
        return {self.plan.arms[at].label: curve for at, curve in curves.items()}

    def write_csv(self, path: str | Path) -> None:
        """Write a row for each generation of each run."""
        write_output(Path(path), tables.generations_csv(self.plan, self.runs).encode())

    def write_runs_csv(self, path: str | Path) -> None:
        """Write a row for each run, and another for each of its test tracks."""
        write_output(Path(path), tables.runs_csv(self.plan, self.runs).encode())

    def plot(
        self, path: str | Path, measure: str | Sequence[str] = "lap", against: str = "generations"
    ) -> None:
        """Write a figure with a panel for each measure, as PNG, SVG or PDF by the name's ending."""
        path, measures = Path(path), [measure] if isinstance(measure, str) else measure
        kind = figure.format_of(path)
        write_output(
            path, figure.figure_bytes(self.plan, self.runs, self.version, kind, measures, against)
        )

    def save(self, path: str | Path) -> None:
        """Write the file that reopens or repeats it. Saved work is never replaced."""
        write_output(Path(path), self.encoded())

    def save_in(self, home: Home) -> Path:
        """Save it beside the logs under a new name, and return the path."""
        name = f"{datetime.now():%Y%m%d-%H%M%S}{SUFFIX}"
        return write_numbered(home.logs / name, self.encoded())

    def keep_champions(self, home: Home | None = None, every_run: bool = False) -> list[Path]:
        """Put each arm's quickest champion, or every run's, in the garage. Return the paths."""
        autopilots, paths = (home or Home()).autopilots, []
        for arm, runs in tables.runs_by_arm(self.plan, self.runs):
            for run in runs if every_run else sorted(runs, key=_slowness)[:1]:
                name = as_text(
                    f"{(run.champion.track or '')[:24]} {arm.label[:40]} seed {run.seed}"
                )
                paths.append(autopilots.add(run.champion, name)[0])
        return paths


def _slowness(run: RunResult) -> tuple[float, float]:
    return run.lap_s or math.inf, -run.history[-1].best_m
