"""Widgets that take a value: a slider and a line of text."""

import os
from collections.abc import Callable
from pathlib import Path

import pygame
from pygame import Color, Event, Rect, Surface
from pygame_gui.core.gui_font_pygame import GUIFontPygame
from pygame_gui.elements import UITextEntryLine

from cornracer.app.core import theme, typesetting
from cornracer.app.core.fonts import plain_face
from cornracer.app.core.host import Action, BaseScreen, Widget
from cornracer.app.core.painter import Painter

_NOT_FOR_TEXT = {
    pygame.K_ESCAPE,
    pygame.K_PAGEUP,
    pygame.K_PAGEDOWN,
    pygame.K_F9,
    pygame.K_F11,
    pygame.K_F12,
}


class Slider(Widget):
    """A share from 0 to 1, set by clicking or dragging."""

    def __init__(
        self,
        screen: BaseScreen,
        rect: Rect,
        value: Callable[[], float],
        change: Callable[[float], object],
        tip: str = "",
    ) -> None:
        super().__init__(screen, rect, tip)
        self._value, self._change, self.held = value, change, False
        self.rail = self.rect.inflate(-screen.px(18), screen.px(6) - self.rect.height)

    def handle(self, event: Event) -> bool:
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self.held = self.rect.collidepoint(event.pos)
        elif event.type == pygame.MOUSEBUTTONUP:
            self.held = False
        if not (self.held and hasattr(event, "pos")):
            return False
        self._change(pygame.math.clamp((event.pos[0] - self.rail.x) / self.rail.width, 0, 1))
        return True

    def draw(self, ui: Painter) -> None:
        done = Rect(self.rail)
        done.width = round(done.width * pygame.math.clamp(self._value(), 0, 1))
        ui.panel(self.rail, theme.HOVER, 3)
        pygame.draw.rect(ui.surface, theme.GOLD, done, border_radius=ui.px(3))
        pygame.draw.aacircle(ui.surface, theme.TEXT, done.midright, ui.px(8))


class _AnyScript(GUIFontPygame):
    """Lends pygame_gui our typesetting, because it would set a whole field in one font."""

    def __init__(self, pixels: int) -> None:
        super().__init__(plain_face("Regular").file, pixels)
        self._box = super().get_rect(" ")  # its top is the ascent

    def get_rect(self, text: str) -> Rect:
        return Rect(0, self._box.y, typesetting.width_of(text, self.point_size), self._box.height)

    def get_metrics(self, text: str) -> object:
        """A character without metrics would be refused."""
        return super().get_metrics("x" * len(text))

    def render_premul_to(
        self,
        text: str,
        text_colour: Color,
        surf_size: tuple[int, int],
        surf_position: tuple[int, int],
    ) -> Surface:
        picture, (x, baseline) = Surface(surf_size, pygame.SRCALPHA), surf_position
        words = typesetting.line(text, self.point_size, tuple(text_colour)[:3])
        picture.blit(words, (x, baseline - self._box.y))
        return picture.premul_alpha()


class TextField(Widget):
    """A line to type in. `change` gets the text after every edit; Enter calls `submit`."""

    def __init__(
        self,
        screen: BaseScreen,
        rect: Rect,
        text: str,
        change: Callable[[str], object],
        *,
        submit: Action | None = None,
        focus: bool = False,
        longest: int = 80,
        tip: str = "",
    ) -> None:
        super().__init__(screen, rect, tip)
        text = typesetting.printable(text)
        self._text, self._change, self._submit = text, change, submit
        self._element = UITextEntryLine(self.rect, screen.host.gui)
        self._element.font = _AnyScript(screen.ui.font_sizes(16)[0])
        self._element.rebuild()
        self._element.set_text_length_limit(max(longest, len(text)))
        self._element.set_text(text)
        if focus:
            screen.host.gui.set_focus_set(self._element)
            self._element.select_range = [0, len(text)]

    def handle(self, event: Event) -> bool:
        """Keeps shortcuts from firing while the user types."""
        if self._element.get_text() != self._text:
            self._text = self._element.get_text()
            self._change(self._text)
        if not (self._element.is_focused and event.type == pygame.KEYDOWN):
            return False
        if event.key in (pygame.K_RETURN, pygame.K_KP_ENTER):
            self.screen.host.gui.set_focus_set(None)
            if self._submit:
                self._submit()
        return event.key not in _NOT_FOR_TEXT


def typed_path(text: str) -> Path:
    """Return a path as people type or paste one: perhaps in quotes, or starting with ~."""
    return Path(os.path.expanduser(text.strip("\"' ")))  # noqa: PTH111 (Path's raises on ~nobody)
