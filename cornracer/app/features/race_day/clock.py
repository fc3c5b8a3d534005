"""The clock of a race or a duel, with its buttons and its countdown."""

import math
from collections.abc import Callable
from functools import partial

import pygame
from pygame import Event, Rect

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.ui.playback_controls import pace_stepper, pause_button
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar

COUNTDOWN_S = 3.0
SPEEDS = (0.25, 0.5, 1, 2, 4, 8)


class Clock:
    """A clock that counts down and then up. With a person at the wheel it runs at life speed."""

    def __init__(self, is_driven: Callable[[], bool]) -> None:
        self._is_driven, self.speed, self.paused = is_driven, 1.0, False
        self.time_s = -COUNTDOWN_S if is_driven() else -COUNTDOWN_S / 3

    def advance(self, dt: float, limit_s: float = math.inf) -> None:
        """Move on by `dt` real seconds, but not past `limit_s`."""
        if not self.paused:
            self.time_s = min(self.time_s + dt * self.pace, limit_s)

    @property
    def pace(self) -> float:
        """The simulated seconds to each real one."""
        return 1 if self.time_s < 0 or self._is_driven() else self.speed

    def handle(self, event: Event) -> None:
        """Pause a person's race when the window loses the focus."""
        if event.type == pygame.WINDOWFOCUSLOST:
            self.pause_if_driven()

    def pause_if_driven(self) -> None:
        """Pause if a person is at the wheel."""
        self.paused = self.paused or self._is_driven()

    def layout(self, screen: Screen, bar: Space, with_pace: bool = True) -> None:
        """Add the pause button, and by default the pace, at the right of a bar."""

        def pace() -> float:
            return 1 if self._is_driven() else self.speed

        change = partial(setattr, self, "speed")
        if with_pace:
            pace_stepper(
                screen, bar.right(132), SPEEDS, pace, change, lambda: not self._is_driven()
            )
        pause_button(Toolbar(screen, bar), lambda: self.paused, self._toggle_pause)

    def _toggle_pause(self) -> None:
        self.paused = not self.paused

    def draw(self, ui: Painter, view: Rect) -> None:
        """Draw the countdown, or say that the clock is paused."""
        at = view.centerx, view.y + view.height // 5
        if self.paused:
            ui.pill("Paused  ·  Space carries on", at, size=20)
        elif self.time_s < 0:
            ui.pill(str(math.ceil(-self.time_s)), at, theme.GOLD, size=56)
        elif self.time_s < 0.6:
            ui.pill("Go!", at, theme.GREEN, size=56)
