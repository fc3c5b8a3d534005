"""What the charts can show of a run, and how one run differs from another."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict

from cornracer.app.core import theme
from cornracer.app.core.painter import distance, lap_time
from cornracer.app.features.evolve.setting_table import describe_setting
from cornracer.app.ui.conditions import describe_conditions
from cornracer.evolve.generation import Generation
from cornracer.evolve.settings import Change, Settings

RUN_COLOURS = (theme.GREEN, theme.RED, theme.CAR_COLOURS[7], theme.WHITE, theme.BLUE)


class Line(NamedTuple):
    """One line of a plot."""

    name: str
    field: str  # of `Generation`
    colour: theme.Colour


class Measure(NamedTuple):
    """One plot. Earlier runs show only its first line."""

    title: str
    lines: tuple[Line, ...]
    words: Callable[[float], str]
    empty_note: str = "Not recorded for these generations"
    stretch_title: str = ""  # in place of the title, for a run that trains on stretches

    def title_for(self, settings: Settings) -> str:
        """Return its title in the chart of a run with these settings."""
        return (settings.uses_stretches and self.stretch_title) or self.title


def fitness_text(value: float) -> str:
    """Return a fitness with about four significant digits."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e8 else f"{value + 0.0:.4g}"


DISTANCE = Measure(
    "Distance",
    (Line("best", "best_m", theme.GOLD), Line("mean", "mean_m", theme.SKY)),
    distance,
    stretch_title="All stretches' distance",
)
LAP_TIME = Measure(
    "Lap time",
    (Line("champion", "lap_s", theme.GOLD), Line("mean", "mean_lap_s", theme.SKY)),
    lap_time,
    "No lap yet",
)
FITNESS = Measure(
    "Fitness",
    (
        Line("best", "best_fitness", theme.GOLD),
        Line("mean", "mean_fitness", theme.SKY),
        Line("worst", "worst_fitness", theme.PINK),
    ),
    fitness_text,
)
DIVERSITY = Measure(
    "Diversity", (Line("how much the genes differ", "diversity", theme.GOLD),), "{:.2g}".format
)


class RunCurves(NamedTuple):
    """As much of a run as the charts need."""

    settings: Settings
    history: Sequence[Generation]

    def scores_like(self, other: "RunCurves") -> bool:
        """Return whether the two runs' fitnesses are numbers of the same kind."""
        fields = "fitness", "weights", "starts", "both_directions", "generated", "conditions"
        stretches = "mapped", "randomize", "fault_size", "guided", "rivals"
        return not {*fields, *stretches}.intersection(self.differing(other))

    def differing(self, other: "RunCurves") -> list[str]:
        """Return the names of the settings in which the two runs differ."""
        theirs = asdict(other.settings)
        return [field for field, value in asdict(self.settings).items() if value != theirs[field]]

    def describe(self, fields: Iterable[str]) -> str:
        """Return some of its settings in words."""
        settings = self.settings
        weights = ", ".join(f"{term} × {weight:g}" for term, weight in settings.weights.items())
        special = {
            "conditions": describe_conditions(settings.conditions) or "ideal conditions",
            "changes": describe_changes(settings.changes) or "no adjustments",
            "weights": weights or "the usual weights",
            "car": f"the {getattr(settings.car, 'name', settings.car)} car",
            "fitness": f"fitness {Path(settings.fitness).name}",
        }
        return ", ".join(
            special.get(field) or describe_setting(field, getattr(settings, field))
            for field in fields
        )

    def differences_from(self, other: "RunCurves") -> str:
        """Return the settings of this run that the other does not share, in words."""
        return self.describe(self.differing(other)) or "the same settings"


def describe_changes(changes: Iterable[Change]) -> str:
    """Return changes made during a run in words."""
    return "; ".join(
        ", ".join(describe_setting(change.setting, change.value) for change in made)
        + f" from generation {generation:,}"
        for generation, made in groupby(changes, lambda change: change.generation)
    )


def with_run(earlier: Sequence[RunCurves], run: RunCurves) -> list[RunCurves]:
    """Return the runs to compare with after one more, forgetting the oldest if colours run out."""
    return [*earlier, run][-len(RUN_COLOURS) :] if run.history else list(earlier)
