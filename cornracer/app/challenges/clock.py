"""The clock of a race or a duel, and the buttons that go with watching or driving one."""

import math
from collections.abc import Callable
from functools import partial

import pygame
from pygame import Event, Rect

from cornracer.app.screen import Screen
from cornracer.app.sound import Sounds
from cornracer.app.ui import theme
from cornracer.app.ui.layout import Space
from cornracer.app.ui.painter import Painter
from cornracer.app.ui.widgets import Button, stepper

COUNTDOWN_S = 3.0
SPEEDS = (0.25, 0.5, 1, 2, 4, 8)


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


def sound_button(screen: Screen, bar: Space, sounds: Sounds) -> None:
    def toggle() -> None:
        sounds.muted = not sounds.muted
        screen.app.profile.prefer(muted=sounds.muted)

    def icon() -> str:
        return "mute" if sounds.muted else "sound"

    Button(screen, bar.right(44), "", toggle, icon=icon, key="m", tip="Sound on or off")
