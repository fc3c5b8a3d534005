"""A picture that is drawn once and then only shown, with spots to point at and click."""

from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Action, BaseScreen, Live, value_of
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.ui.widgets import Tile


class Spot(NamedTuple):
    """A part of a `Canvas`, in the canvas's own pixels."""

    box: Rect
    tip: Live[str]
    action: Action | None = None


class Canvas(Tile):
    """A widget for drawings that are too slow to make in every frame.

    Draw with its `ui` in `layout`, and add `spots`. A later spot lies over an earlier one.
    """

    def __init__(self, screen: BaseScreen, rect: Rect, ground: theme.Colour = theme.PANEL) -> None:
        super().__init__(screen, rect, self._show, self._click, self._spot_tip)
        self.ui = screen.ui.on(Surface(rect.size))
        self.ui.surface.fill(ground)
        self.spots: list[Spot] = []

    @property
    def pointer(self) -> tuple[int, int]:
        """The pointer's place in the canvas's own pixels."""
        x, y = self.screen.host.mouse
        return x - self.rect.x, y - self.rect.y

    def space(self, gap: float = 8) -> Space:
        """Return the whole canvas as a `Space` to cut up."""
        return Space(self.ui.surface.get_rect(), self.ui.scale, gap)

    def _pointed(self) -> Spot | None:
        pointer = self.pointer
        return next((spot for spot in self.spots[::-1] if spot.box.collidepoint(pointer)), None)

    def _spot_tip(self) -> str:
        spot = self._pointed()
        return value_of(spot.tip) if spot else ""

    def _click(self) -> None:
        if (spot := self._pointed()) and spot.action:
            spot.action()

    def _show(self, ui: Painter, box: Rect, hovered: bool) -> None:
        ui.surface.blit(self.ui.surface, box)
        if hovered and (spot := self._pointed()) and spot.action:
            outline = spot.box.move(box.topleft)
            pygame.draw.rect(ui.surface, theme.TEXT, outline, ui.px(1), ui.px(6))
