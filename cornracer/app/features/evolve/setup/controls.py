"""A control for each field of `Settings`, for the dialogs that start and adjust a run."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.features.evolve.setting_table import CONTROLS
from cornracer.app.ui.dialogs import Dialog, Menu, Option
from cornracer.app.ui.widgets import Button, choice, stepper
from cornracer.evolve.operators.table import OPERATORS
from cornracer.evolve.settings import Settings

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

    @property
    def in_effect(self) -> Settings:
        """The settings as the controls show them, with any defaults that depend on the others."""
        return self.settings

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
        control, value = CONTROLS[field], getattr(self.in_effect, field)
        is_unused = field in self.in_effect.unused()
        enabled, change = not (is_unused or fixed_because), partial(self.set, field)
        tip = fixed_because or control.tip + ". It has no effect with these settings" * is_unused
        box = self.row(room, control.name, tip)
        if control.options and not control.steps:
            lit = ... if is_unused else value
            choice(self, box, control.options, lambda: lit, change, tip, enabled)
        elif control.steps:
            words = "–" if is_unused else control.words(value)
            steps, value = control.steps, value or 0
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
