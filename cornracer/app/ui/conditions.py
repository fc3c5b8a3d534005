"""The controls for sensor noise, control error and traffic."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.typesetting import shortened
from cornracer.app.ui.dialogs import Dialog
from cornracer.app.ui.widgets import choice, stepper
from cornracer.base.text import counted
from cornracer.model.conditions import MAX_TRACTORS, Conditions
from cornracer.track.model import Track

_NOISES_M = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)
_ERRORS = {None: "None", "random": "Random", "adversarial": "To the wall"}


def condition_rows(
    dialog: Dialog,
    space: Space,
    value: Callable[[], Conditions],
    change: Callable[[Conditions], object],
) -> None:
    """Add a row each for sensor noise, control error and tractors to a dialog."""

    def setter(field: str) -> Callable[[Any], object]:
        return lambda new: change(replace(value(), **{field: new}))

    tip = "Blurs every distance that an autopilot's rays measure"
    stepper(
        dialog,
        dialog.row(space, "Sensor noise", tip),
        _NOISES_M,
        lambda: value().sensor_noise,
        setter("sensor_noise"),
        lambda m: f"{m:g} m" if m else "None",
        tip=tip,
    )
    tip = "Nudges the car after each decision: at random, or always towards the nearest wall"
    choice(
        dialog,
        dialog.row(space, "Control error", tip),
        _ERRORS,
        lambda: value().control_error,
        setter("control_error"),
        tip,
    )
    tip = "Slow tractors that the rays see and the car can hit"
    stepper(
        dialog,
        dialog.row(space, "Tractors", tip),
        range(MAX_TRACTORS + 1),
        lambda: value().traffic,
        setter("traffic"),
        lambda count: str(count or "None"),
        tip=tip,
    )


def describe_place(track: Track, conditions: Conditions) -> str:
    """Return a track's name and any conditions, such as "on oval · 3 tractors"."""
    return " · ".join(
        filter(None, [f"on {shortened(track.name)}", describe_conditions(conditions)])
    )


def describe_conditions(conditions: Conditions) -> str:
    """Return conditions in a few words, or nothing if they are ideal."""
    parts = (
        conditions.sensor_noise and f"{conditions.sensor_noise:g} m noise",
        conditions.control_error and f"{conditions.control_error} pushes",
        conditions.traffic and counted(conditions.traffic, "tractor"),
    )
    return ", ".join(str(part) for part in parts if part)


class ConditionsDialog(Dialog):
    """Lets the user change the conditions, and passes them to `done`."""

    def __init__(
        self, host: Host, conditions: Conditions, done: Callable[[Conditions], object]
    ) -> None:
        super().__init__(host)
        self.conditions, self._done = conditions, done

    def layout(self) -> None:
        inside = self.frame("Conditions", 540, 284)
        condition_rows(self, inside, lambda: self.conditions, partial(setattr, self, "conditions"))
        self.main_button(inside, "Apply", lambda: self.finish(partial(self._done, self.conditions)))
