"""Shows a long list a page at a time."""

from collections.abc import Sequence
from typing import Any

import pygame
from pygame import Event, Rect

from cornracer.app.ui.screen import Screen
from cornracer.app.ui.widgets import stepper


class Pager:
    """The page of a long list that is shown."""

    def __init__(self, screen: Screen) -> None:
        self._screen, self.page, self._pages = screen, 0, 1

    def shown(self, items: Sequence[Any], per_page: int, controls: Rect) -> Sequence[Any]:
        """Return the items on the page, and add page buttons if need be. Call it in `layout`."""
        self._pages = max(-(-len(items) // per_page), 1)
        self.page = min(self.page, self._pages - 1)
        if self._pages > 1:
            stepper(
                self._screen,
                controls,
                range(self._pages),
                lambda: self.page,
                self._turn,
                lambda page: f"{page + 1} of {self._pages}",
                keys=("page up", "page down"),
                icons=("back", "next"),
                tip="Turn the page",
            )
        return items[self.page * per_page :][:per_page]

    def handle(self, event: Event) -> None:
        """Turn the page with the wheel."""
        if event.type == pygame.MOUSEWHEEL and 0 <= self.page - event.y < self._pages:
            self._turn(self.page - event.y)

    def _turn(self, page: int) -> None:
        self.page = page
        self._screen.refresh()
