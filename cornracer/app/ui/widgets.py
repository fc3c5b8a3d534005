"""Widgets. Make them in `Screen.layout`; they add themselves to the screen.

Wherever an argument is `Live`, a function may stand for the value. It is asked every frame, so a
widget follows the screen's state without being told.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pygame
from pygame import Event, Rect
from pygame_gui.elements import UIButton

from cornracer.app.core import theme
from cornracer.app.core.host import Action, BaseScreen, Live, Widget, value_of
from cornracer.app.core.painter import Painter
from cornracer.app.core.theme import Colour

_KEY_LABELS = {"escape": "Esc", "return": "Enter", "delete": "Del"}


def key_label(key: str) -> str:
    """Return a shortcut's name as it is shown to the user."""
    return _KEY_LABELS.get(key, key.title())


class Panel(Widget):
    """A filled box behind other widgets."""

    def __init__(
        self, screen: BaseScreen, rect: Rect, colour: Colour = theme.PANEL, radius: float = 12
    ) -> None:
        super().__init__(screen, rect)
        self._colour, self._radius = colour, radius

    def draw_under(self, ui: Painter) -> None:
        if self._radius:
            ui.panel(self.rect, self._colour, self._radius)
        else:
            ui.surface.fill(self._colour, self.rect)


class Label(Widget):
    """One line, or with `wrap` a paragraph. A line that is cut short shows whole as a tooltip."""

    solid = False

    def __init__(
        self,
        screen: BaseScreen,
        rect: Rect,
        text: Live[str],
        size: float = 15,
        colour: Live[Colour] = theme.TEXT,
        *,
        bold: bool = False,
        anchor: str = "midleft",
        wrap: bool = False,
        tip: Live[str] = "",
    ) -> None:
        super().__init__(screen, rect, lambda: value_of(tip) or self._whole_if_cut())
        self.text, self._size, self._colour = text, size, colour
        self._bold, self._anchor, self._wrap = bold, anchor, wrap

    def _whole_if_cut(self) -> str:
        text = "" if self._wrap else value_of(self.text)
        fits = self.screen.ui.normal.text_width(text, self._size, self._bold) <= self.rect.width
        return "" if fits else text

    def draw(self, ui: Painter) -> None:
        text, colour, at = (
            value_of(self.text),
            value_of(self._colour),
            getattr(self.rect, self._anchor),
        )
        if self._wrap:
            ui.paragraph(text, self.rect, self._size, colour)
            return
        width = self.rect.width
        ui.text(text, at, self._size, colour, bold=self._bold, anchor=self._anchor, width=width)


class _Caption(Label):
    def draw(self, ui: Painter) -> None:
        ui.caption(value_of(self.text), self.rect, self._anchor)

    def _whole_if_cut(self) -> str:
        return ""


def caption(screen: BaseScreen, rect: Rect, words: str, anchor: str = "midleft") -> None:
    """Add a small heading in capitals."""
    _Caption(screen, rect, words, anchor=anchor)


class _Face(UIButton):
    """Its `Button` chooses how it looks; left alone it would forget being lit when pointed at."""

    def on_hovered(self) -> None:
        pass

    def on_unhovered(self) -> None:
        pass


class Button(Widget):
    """A button with words, an icon or both.

    `key` is a shortcut as pygame names keys ("r", "space", "ctrl+z"). It is shown if it fits, and
    in the tooltip. `style` is one of `theme.BUTTON_STYLES`.
    """

    def __init__(
        self,
        screen: BaseScreen,
        rect: Rect,
        text: Live[str],
        action: Action,
        *,
        icon: Live[str] = "",
        key: str = "",
        tip: Live[str] = "",
        style: str = "normal",
        enabled: Live[bool] = True,
        selected: Live[bool] = False,
        size: float = 15,
    ) -> None:
        super().__init__(
            screen,
            rect,
            lambda: value_of(tip) + f"  ({key_label(key)})" * bool(key and value_of(tip)),
        )
        self.text, self._icon, self._key, self._style, self._size = text, icon, key, style, size
        self._action, self.enabled, self._selected = action, enabled, selected
        self._state = "normal"
        pressed = partial(screen.host.defer, self.press)
        self._element = _Face(
            self.rect, "", screen.host.gui, object_id=f"#{style}", command=pressed
        )
        if key:
            screen.shortcuts[key] = self.press

    def shown_width(self, ui: Painter) -> int:
        """Return the pixels that it needs to show its icon and all of its words."""
        text, icon = value_of(self.text), value_of(self._icon)
        words = ui.normal.text_width(text, self._size, True) + ui.px(16) if text else 0
        return words + (ui.px(self._size * 1.25) + ui.px(8) * bool(text) if icon else 0)

    def press(self) -> None:
        """Call the action, if the button is enabled."""
        if value_of(self.enabled):
            self._action()

    def draw_under(self, ui: Painter) -> None:
        element = self._element
        if value_of(self.enabled) != element.is_enabled:
            element.disable() if element.is_enabled else element.enable()
        states = {
            "disabled": not element.is_enabled,
            "selected": value_of(self._selected),
            "active": element.held,
            "hovered": element.hovered,
            "normal": True,
        }
        self._state = next(state for state, holds in states.items() if holds)
        if element.drawable_shape:
            element.drawable_shape.set_active_state(self._state)

    def draw(self, ui: Painter) -> None:
        colour = theme.NIGHT if self._state == "selected" else theme.BUTTON_STYLES[self._style][2]
        colour = colour if self._element.is_enabled else theme.FAINT
        text, icon, key, gap = (
            value_of(self.text),
            value_of(self._icon),
            key_label(self._key),
            ui.px(8),
        )
        room, icon_size = self.rect.width - ui.px(16), self._size * 1.25
        wanted = ui.text_width(text, self._size, True) if text else 0
        if ui.large_text and text and wanted + ui.px(icon_size) + gap > room:
            icon = ""  # large words need its room
        icon_width = ui.px(icon_size) + gap * bool(text) if icon else 0
        text_width = min(wanted, room - icon_width) if text else 0
        key_width = ui.keycap_width(key) + gap if key and text else 0
        if icon_width + wanted + key_width > room:
            key_width = 0
        x, y = self.rect.centerx - (icon_width + text_width + key_width) // 2, self.rect.centery
        if icon:
            ui.icon(icon, (x + ui.px(icon_size) // 2, y), icon_size, colour)
        if text:
            at = x + icon_width + text_width // 2, y
            ui.text(text, at, self._size, colour, bold=True, anchor="center", width=text_width)
        if key_width:
            ui.keycap(key, (x + icon_width + text_width + gap, y), colour)


def large_text_button(screen: BaseScreen, rect: Rect) -> None:
    """Add the button that makes all text large, or normal again."""
    Button(
        screen,
        rect,
        "",
        screen.host.toggle_large_text,
        icon="text",
        key="f9",
        tip="Large text, for a projector",
        style="quiet",
        selected=screen.ui.large_text,
    )


def checkbox(
    screen: BaseScreen, rect: Rect, ticked: bool, toggle: Action, tip: str, enabled: bool = True
) -> None:
    """Add a square in the middle of `rect` that a click ticks. `toggle` must call `refresh`."""
    box = rect.inflate(0, rect.width - rect.height)
    icon = "check" * ticked
    Button(screen, box, "", toggle, icon=icon, tip=tip, enabled=enabled, selected=ticked)


def choice(
    screen: BaseScreen,
    rect: Rect,
    options: Mapping[Any, str],
    value: Callable[[], Any],
    change: Callable[[Any], object],
    tip: str = "",
    enabled: Live[bool] = True,
) -> None:
    """Add a row of buttons, one of them lit. `options` maps each value to its words."""

    def add(box: Rect, option: Any) -> None:
        Button(
            screen,
            box,
            options[option],
            lambda: change(option),
            selected=lambda: value() == option,
            tip=tip,
            enabled=enabled,
            size=14,
        )

    for box, option in zip(screen.space(rect, gap=4).columns(len(options)), options, strict=True):
        add(box, option)


def stepper(
    screen: BaseScreen,
    rect: Rect,
    steps: Sequence[Any],
    value: Callable[[], Any],
    change: Callable[[Any], object],
    words: Callable[[Any], str] = str,
    *,
    keys: tuple[str, str] = ("", ""),
    icons: tuple[str, str] = ("minus", "plus"),
    tip: str = "",
    enabled: Live[bool] = True,
) -> None:
    """Add minus and plus round a value, which they move through the rising `steps`."""

    def add(box: Rect, icon: str, key: str, onward: Callable[[], list[Any]]) -> None:
        Button(
            screen,
            box,
            "",
            lambda: change(onward()[0]),
            icon=icon,
            key=key,
            tip=tip,
            enabled=lambda: value_of(enabled) and bool(onward()),
        )

    Panel(screen, rect, theme.NIGHT, 8)
    row, side = screen.space(rect, gap=2), min(rect.height / screen.ui.scale, 36)
    add(row.left(side), icons[0], keys[0], lambda: [s for s in reversed(steps) if s < value()])
    add(row.right(side), icons[1], keys[1], lambda: [s for s in steps if s > value()])
    Label(screen, row.rect, lambda: words(value()), bold=True, anchor="center", tip=tip)


class Tile(Widget):
    """A clickable card or row that `paint(ui, rect, hovered)` draws."""

    def __init__(
        self,
        screen: BaseScreen,
        rect: Rect,
        paint: Callable[[Painter, Rect, bool], object],
        action: Action,
        tip: Live[str] = "",
    ) -> None:
        super().__init__(screen, rect, tip)
        self._paint, self._action, self._held = paint, action, False

    def handle(self, event: Event) -> bool:
        if getattr(event, "button", None) != pygame.BUTTON_LEFT or not hasattr(event, "pos"):
            return False
        on_top = self.screen.widget_at(event.pos) is self
        clicked, self._held = self._held and on_top, on_top and event.type == pygame.MOUSEBUTTONDOWN
        if clicked and event.type == pygame.MOUSEBUTTONUP:
            self.screen.host.defer(self._action)
        return False

    def draw_under(self, ui: Painter) -> None:
        self._paint(ui, self.rect, self.rect.collidepoint(self.screen.host.mouse))
