"""What the screens of a race in progress share, with contact or without."""

import threading
from typing import Any

import pygame
from pygame import Event

from cornracer.app.core.host import UnsavedWork
from cornracer.app.features.race_day.clock import Clock
from cornracer.app.features.race_day.field import FieldScreen
from cornracer.app.features.race_day.standings import unsaved_table
from cornracer.app.ui.controls import Controls
from cornracer.challenges.race import League
from cornracer.challenges.race.timeline import RacerT


class LiveField(FieldScreen[RacerT]):
    """A league's next race, with its clock and the person's controls."""

    def __init__(self, league: League, *field: Any) -> None:
        """`field` holds the arguments of the kind of `FieldScreen` that shows the race."""
        super().__init__(*field)
        self.league, self.clock, self._controls = (
            league,
            Clock(self._is_driven),
            Controls(self.host),
        )
        self._stop, self._skipping = threading.Event(), False  # threads watch both

    def handle(self, event: Event) -> None:
        self._controls.handle(event)
        self.clock.handle(event)
        self.camera.handle(event, self.host.mouse, buttons=(pygame.BUTTON_MIDDLE,))

    def resume(self) -> None:
        self.clock.pause_if_driven()
        self._controls = Controls(self.host)  # a button may have been let go meanwhile

    def unsaved_work(self) -> UnsavedWork | None:
        return unsaved_table(self.host, self.league) if self.league.results else None

    def close(self) -> None:
        self._stop.set()

    def _is_driven(self) -> bool:
        return bool(self.human and not self.human.result)
