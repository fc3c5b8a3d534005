"""What the screens of races and duels share: colours, the list of entrants, and the clock."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pygame
from pygame import Event, Rect

from cornracer.app.screen import Screen
from cornracer.app.sound import Sounds
from cornracer.app.ui import theme
from cornracer.app.ui.dialogs import Option, Pager, paint_option
from cornracer.app.ui.layout import Space
from cornracer.app.ui.painter import Painter
from cornracer.app.ui.pickers import FilePicker
from cornracer.app.ui.theme import Colour
from cornracer.app.ui.widgets import Action, Button, Label, Tile, stepper
from cornracer.challenges.entrants import HUMAN

COUNTDOWN_S = 3.0
SPEEDS = (0.25, 0.5, 1, 2, 4, 8)
ROSTER_ROWS = 6


def colours_of(names: Sequence[str]) -> dict[str, Colour]:
    """The person at the keys is gold."""
    palette = theme.CAR_COLOURS[HUMAN in names :]
    others = [name for name in names if name != HUMAN]
    return {HUMAN: theme.GOLD} | {name: palette[i % len(palette)] for i, name in enumerate(others)}


def label_of(name: str) -> str:
    """An entrant's name without a file's folders."""
    is_file = any(suffix in name.lower() for suffix in (".py", ".json"))
    return "You" if name == HUMAN else Path(name).name if is_file else name


def human_option(action: Action) -> Option:
    return Option("You", action, "At the keys, the mouse or a gamepad", "person")


def script_option(screen: Screen, done: Callable[[Path], object]) -> Option:
    def browse() -> None:
        screen.app.push(FilePicker(screen.app, done, [".py"], "Choose a Python driver"))

    return Option("A Python file…", browse, "It runs as a program, so pick one you trust", "file")


class Roster:
    """A panel that lists the entrants, with buttons to add and remove them."""

    def __init__(self, screen: Screen, add: Action, remove: Callable[[int], object]) -> None:
        self._screen, self._add, self._remove, self._pager = screen, add, remove, Pager(screen)

    def layout(self, box: Rect, entrants: Sequence[tuple[str, str, str]]) -> None:
        """Each entrant is a name, a line about it and an icon."""
        screen = self._screen
        inside = screen.panel(box, pad=20)
        top = screen.space(inside.top(36, gap=12))
        shown = self._pager.shown(list(enumerate(entrants)), ROSTER_ROWS, top.right(150))
        Label(screen, top.rect, "Drivers", 20, bold=True)
        colours = colours_of([name for name, _, _ in entrants])
        for index, (name, detail, icon) in shown:
            row, remove = screen.space(inside.top(58), gap=4), partial(self._remove, index)
            cross = row.right(40).inflate(0, -screen.px(18))
            Button(screen, cross, "", remove, icon="close", tip="Take out", style="quiet")
            paint = partial(
                _paint_entrant, Option(label_of(name), remove, detail, icon), colours[name]
            )
            Tile(screen, row.rect, paint, lambda: None)
        Button(screen, inside.top(44), "Add a driver", self._add, icon="plus", key="d")


def _paint_entrant(option: Option, colour: Colour, ui: Painter, box: Rect, _: bool) -> None:
    paint_option(option, ui, box, False)
    ui.panel(Rect(box.x + ui.px(10), box.centery - ui.px(20), ui.px(40), ui.px(40)), colour, 10)
    ui.icon(option.icon, (box.x + ui.px(30), box.centery), 24, theme.NIGHT)


def paint_stripe(ui: Painter, row: Rect, indent: float, colour: Colour) -> None:
    """An entrant's colour in a row of a table."""
    ui.panel(Rect(row.x + ui.px(indent), row.y, ui.px(6), row.height).scale_by(1, 0.58), colour, 3)


def sound_button(screen: Screen, bar: Space, sounds: Sounds) -> None:
    def toggle() -> None:
        sounds.muted = not sounds.muted
        screen.app.profile.prefer(muted=sounds.muted)

    def icon() -> str:
        return "mute" if sounds.muted else "sound"

    Button(screen, bar.right(44), "", toggle, icon=icon, key="m", tip="Sound on or off")


def setting(screen: Screen, bar: Space, caption: str, width: float) -> Rect:
    """Add a caption, and return the room for a control under it."""
    column = screen.space(bar.left(width, gap=20), gap=4)
    Label(screen, column.top(16), caption.upper(), 11, theme.MUTED, bold=True)
    return column.rect


class Clock:
    """Counts down and then up. With a person at the wheel it runs at life speed."""

    def __init__(self, is_driven: Callable[[], bool]) -> None:
        self._is_driven, self.speed, self.paused = is_driven, 1.0, False
        self.time_s = -COUNTDOWN_S if is_driven() else -COUNTDOWN_S / 3

    def advance(self, dt: float, limit_s: float = math.inf) -> None:
        if not self.paused:
            self.time_s = min(self.time_s + dt * self.pace, limit_s)

    @property
    def pace(self) -> float:
        return 1 if self.time_s < 0 or self._is_driven() else self.speed

    def handle(self, event: Event) -> None:
        if event.type == pygame.WINDOWFOCUSLOST and self._is_driven():
            self.paused = True

    def layout(self, screen: Screen, bar: Space) -> None:
        stepper(
            screen,
            bar.right(132),
            SPEEDS,
            lambda: 1 if self._is_driven() else self.speed,
            partial(setattr, self, "speed"),
            lambda speed: f"{speed:g}×",
            keys=("-", "="),
            tip="Speed",
            enabled=lambda: not self._is_driven(),
        )
        Button(
            screen,
            bar.right(44),
            "",
            lambda: setattr(self, "paused", not self.paused),
            icon=lambda: "play" if self.paused else "pause",
            key="space",
            tip="Pause",
        )

    def draw(self, ui: Painter, view: Rect) -> None:
        at = view.centerx, view.y + view.height // 5
        if self.paused:
            ui.pill("Paused  ·  Space carries on", at, size=20)
        elif self.time_s < 0:
            ui.pill(str(math.ceil(-self.time_s)), at, theme.GOLD, size=56)
        elif self.time_s < 0.6:
            ui.pill("Go!", at, theme.GREEN, size=56)
