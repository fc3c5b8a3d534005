"""A control for each field of `Settings`, for the dialogs that start and adjust a run."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.ui.dialogs import Dialog, Menu, Option
from cornracer.app.ui.widgets import Button, choice, stepper
from cornracer.evolve.operators.table import OPERATORS
from cornracer.evolve.settings import Settings
from cornracer.model.laser import FEWEST_RAYS, MOST_RAYS


class Control(NamedTuple):
    """How a setting is offered: as `steps` of a number, as `options`, or else as an operator."""

    name: str
    tip: str
    steps: Sequence[float] = ()
    form: str = "{:g}"
    options: Mapping[Any, str] = {}


_CHANCES = (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
CONTROLS = {
    "population": Control(
        "Population",
        "More cars find more, and take longer",
        (10, 20, 50, 100, 200, 500, 1000, 2000, 5000),
        "{:,} cars",
    ),
    "search": Control(
        "Search",
        "The genetic algorithm breeds the best cars. CMA-ES moves a cloud of them, as suits a net",
        options={"tournament": "Genetic", "cma": "CMA-ES"},
    ),
    "rays": Control("Rays", "The distances that a car measures", range(FEWEST_RAYS, MOST_RAYS + 1)),
    "select": Control("Selection", "How the parents are chosen"),
    "tournament": Control(
        "Tournament size",
        "Cars in each contest to be a parent. With more, the best take over sooner",
        (1, 2, 3, 4, 5, 7, 10, 20),
    ),
    "elite": Control(
        "Elites", "The best cars, which live on unchanged", (0, 1, 2, 3, 5, 9, 20, 50)
    ),
    "replacement": Control(
        "Parents",
        "Whether the parents live on beside their children, or only the elites do",
        options={"overlapping": "Live on", "generational": "Are replaced"},
    ),
    "mate": Control("Crossover", "How parents' genes become a child's"),
    "crossover": Control(
        "Crossover chance", "The chance that a child mixes its parents", _CHANCES, "{:.0%}"
    ),
    "mirroring": Control(
        "Mirroring",
        "The chance that a crossed child is averaged with its mirror image. It soon fades",
        _CHANCES,
        "{:.0%}",
    ),
    "mutate": Control("Mutation", "What happens to a gene that mutates"),
    "mutation": Control(
        "Mutation chance", "The chance that each gene of a child changes", _CHANCES, "{:.0%}"
    ),
    "mutation_size": Control(
        "Mutation size",
        "How far a mutated gene moves at first. A first gene lies between -1 and 1",
        (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3),
    ),
    "cooling": Control(
        "Cooling",
        "The mutation size is multiplied by this in each generation. At 1 it stays the same",
        (0.8, 0.9, 0.94, 0.97, 0.99, 1),
        "× {:g}",
    ),
    "breeding": Control(
        "Mutation code",
        "NumPy mutates all children at once, and DEAP one by one. The chances are the same",
        options={None: "Auto", "vectorised": "NumPy", "deap": "DEAP"},
    ),
    "validation": Control(
        "Validation laps",
        "Laps in a row that a car is tried on before it becomes the champion",
        (0, 1, 2, 3, 5, 10, 20),
    ),
    "generated": Control(
        "Random tracks",
        "Train on generated tracks too, for a driver that goes anywhere",
        (0, 2, 5, 10, 20, 50),
    ),
    "both_directions": Control(
        "Direction", "Which way round the cars drive", options={False: "One way", True: "Both ways"}
    ),
}
_LEFT_COLUMN = ("select", "tournament", "elite", "replacement", "mate", "crossover")
_RIGHT_COLUMN = ("mutate", "mutation", "mutation_size", "cooling", "mirroring", "breeding")


class SettingsDialog(Dialog):
    """A dialog that edits `settings`. A setting that has no effect with the others is greyed."""

    def __init__(self, host: Host, settings: Settings) -> None:
        super().__init__(host)
        self.settings = settings

    def set(self, field: str, value: Any) -> None:
        """Give a setting a new value."""
        self.settings = replace(self.settings, **{field: value})
        self.refresh()

    def two_columns(self, room: Space) -> tuple[Space, Space]:
        """Return the left and the right half of some room."""
        left, right = self.space(room.rect, gap=40).columns(2)
        return self.space(left), self.space(right)

    def breeding_controls(self, room: Space) -> None:
        """Add a control for each setting of the genetic algorithm. They take six rows."""
        for column, fields in zip(
            self.two_columns(room), (_LEFT_COLUMN, _RIGHT_COLUMN), strict=True
        ):
            for field in fields:
                self.control(column, field)

    def control(self, room: Space, field: str, fixed_because: str = "") -> None:
        """Add a row with a setting's name and its control."""
        control, value = CONTROLS[field], getattr(self.settings, field)
        is_unused = field in self.settings.unused()
        enabled, change = not (is_unused or fixed_because), partial(self.set, field)
        tip = fixed_because or control.tip + ". It has no effect with these settings" * is_unused
        box = self.row(room, control.name, tip)
        if control.options:
            choice(
                self, box, control.options, lambda: value if enabled else ..., change, tip, enabled
            )
        elif control.steps:
            words = "–" if is_unused else control.form.format(value)
            steps = control.steps
            stepper(
                self, box, steps, lambda: value, change, lambda _: words, tip=tip, enabled=enabled
            )
        else:
            ask = partial(self._ask_operator, field)
            Button(self, box, title_of(value), ask, icon="down", tip=tip, enabled=enabled, size=14)

    def choose_from(
        self, title: str, summaries: Mapping[str, str], field: str, *more: Option
    ) -> None:
        """Open a menu of names for a setting, with the present one ticked."""
        now = getattr(self.settings, field)
        options = [
            Option(
                title_of(name),
                partial(self.set, field, name),
                summary,
                "check" if name == now else "next",
            )
            for name, summary in summaries.items()
        ]
        self.host.push(Menu(self.host, title, [*options, *more]))

    def _ask_operator(self, stage: str) -> None:
        summaries = {name: operator.summary for name, operator in OPERATORS[stage].items()}
        self.choose_from(CONTROLS[stage].name, summaries, stage)


def title_of(name: str) -> str:
    """Return the name of an operator, a term or a preset as a button shows it."""
    return name[:1].upper() + name[1:]


def describe_setting(field: str, value: Any) -> str:
    """Return a setting and its value in the words of the dialogs: "mutation chance 15%"."""
    if not (control := CONTROLS.get(field)):
        return f"{field.replace('_', ' ')} {value}"
    words = control.form.format(value) if control.steps else control.options.get(value, value)
    return f"{control.name} {words}".lower()
