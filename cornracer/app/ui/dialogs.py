"""Screens that float over the one below: the base, a spinner, a list and a line of text."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import pygame
from pygame import Event, Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Action, Host, Live, UnsavedWork
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.ui.inputs import TextField
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Button, Label, Tile
from cornracer.base.errors import CornRacerError


class Dialog(Screen):
    """A panel over the dimmed and frozen screen below. Begin its `layout` with `frame`."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        below = host.screens[-1] if host.screens else None
        if isinstance(below, Dialog):
            self._dimmed: Surface = below._dimmed
        else:
            self._dimmed = host.picture()
            self._dimmed.fill((95, 105, 100), special_flags=pygame.BLEND_RGB_MULT)
        self._backdrop = self._dimmed

    def frame(self, title: Live[str], width: float, height: float) -> Space:
        """Add the dialog's panel, `height` units tall, and return the room under its title."""
        box = Rect(0, 0, self.px(width), self.px(height))
        box.center = self.ui.surface.get_rect().center
        inside = self.panel(box, pad=24, radius=16)
        top = self.space(inside.top(36, gap=14))
        Toolbar(self, top).add("", "close", "escape", self.back, "Close", style="quiet")
        Label(self, top.rect, title, 22, bold=True)
        return inside

    def row(self, space: Space, label: str, tip: str = "") -> Rect:
        """Add a setting's name, and return the room for its control. It takes 44 units."""
        row = self.space(space.top(36))
        Label(self, row.left(150), label, colour=theme.MUTED, tip=tip)
        return row.rect

    def main_button(
        self, inside: Space, words: str, action: Action, enabled: Live[bool] = True
    ) -> Space:
        """Add the button that Enter presses, at the bottom right. Returns the room beside it."""
        foot = self.space(inside.bottom(40))
        Button(self, foot.right(200), words, action, key="return", style="primary", enabled=enabled)
        return foot

    def finish(self, action: Action) -> None:
        """Close the dialog, and then call `action`."""
        self.host.pop()
        action()

    def draw(self, surface: Surface) -> None:
        if self._backdrop.size != surface.size:
            self._backdrop = pygame.transform.smoothscale(self._dimmed, surface.size)
        surface.blit(self._backdrop)


class Loading(Dialog):
    """The spinner that `Host.load` shows."""

    def __init__(
        self,
        host: Host,
        words: str,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[CornRacerError], object],
        compiled: threading.Event | None,
    ) -> None:
        super().__init__(host)
        self._words, self._compiled, self._cancelled = words, compiled, False

        def when_ready() -> Any:
            while compiled and not compiled.wait(0.05) and not self._cancelled:
                pass
            return None if self._cancelled else work()

        self.background(when_ready, partial(self._end, done), partial(self._end, failed))

    def close(self) -> None:
        self._cancelled = True

    def _end(self, then: Callable[[Any], object], outcome: Any) -> None:
        self.finish(partial(then, outcome))

    def layout(self) -> None:
        inside = self.frame(self._words, 460, 150)
        self._spinner = inside.left(44, gap=12).center
        Label(self, inside.rect, self._detail, colour=theme.MUTED)

    def _detail(self) -> str:
        if self._compiled and not self._compiled.is_set():
            return "Warming up the engine. Only slow the first time."
        return "One moment…"

    def draw_hud(self, ui: Painter) -> None:
        ui.spinner(self._spinner, 36)


class Option(NamedTuple):
    """One line of a `Menu`."""

    title: str
    action: Action
    detail: str = ""
    icon: str = "next"


class Menu(Dialog):
    """A list to pick from. It closes before the option's action is called."""

    ROWS = 8

    def __init__(self, host: Host, title: str, options: Sequence[Option]) -> None:
        super().__init__(host)
        self.title, self.options, self.pager = title, options, Pager(self)

    def layout(self) -> None:
        paged = len(self.options) > self.ROWS
        inside = self.frame(
            self.title, 600, 92 + 64 * min(len(self.options), self.ROWS) + 44 * paged
        )
        self.list_options(inside, self.space(inside.bottom(36 * paged, gap=0)).right(170))

    def list_options(self, inside: Space, page_controls: Rect) -> None:
        """Add the current page's options, and the page buttons."""
        for option in self.pager.shown(self.options, self.ROWS, page_controls):
            box = inside.top(58, gap=6)
            Tile(self, box, partial(paint_option, option), partial(self.choose, option))

    def choose(self, option: Option) -> None:
        """React to a click on an option."""
        self.finish(option.action)

    def handle(self, event: Event) -> None:
        self.pager.handle(event)


def paint_option(option: Option, ui: Painter, box: Rect, hovered: bool) -> None:
    """Draw an option as a row."""
    ui.panel(box, theme.HOVER if hovered else theme.RAISED, 10)
    ui.icon(option.icon, (box.x + ui.px(30), box.centery), 24, theme.GOLD)
    x, width, rise = box.x + ui.px(58), box.width - ui.px(70), ui.px(10) * bool(option.detail)
    ui.text(option.title, (x, box.centery - rise), 16, bold=True, anchor="midleft", width=width)
    ui.text(option.detail, (x, box.centery + rise), 13, theme.MUTED, anchor="midleft", width=width)


class Prompt(Dialog):
    """Asks for one line of text."""

    def __init__(
        self, host: Host, title: str, text: str, done: Callable[[str], object], verb: str = "Save"
    ) -> None:
        super().__init__(host)
        self._title, self.text, self._done, self._verb = title, text, done, verb

    def layout(self) -> None:
        inside = self.frame(self._title, 480, 196)
        typed = partial(setattr, self, "text")
        TextField(self, inside.top(42), self.text, typed, submit=self._accept, focus=True)
        self.main_button(inside, self._verb, self._accept, lambda: bool(self.text.strip()))

    def _accept(self) -> None:
        if self.text.strip():
            self.finish(partial(self._done, self.text))


class LeaveDialog(Dialog):
    """Asks what to do about unsaved work before `leave` is called. Esc stays."""

    def __init__(self, host: Host, unsaved: Sequence[UnsavedWork], leave: Action) -> None:
        super().__init__(host)
        self._warning, self._leave = " ".join(work.warning for work in unsaved), leave
        self._saves = [work.save for work in unsaved if work.save]

    def layout(self) -> None:
        inside = self.frame("Leave without saving?" if self._saves else "Leave?", 620, 210)
        Label(self, inside.top(50), self._warning, 16, wrap=True)
        if self._saves:
            foot = self.main_button(inside, "Save and leave", self._save_and_leave)
            Button(self, foot.left(120), "Stay", self.back)
        else:
            foot = self.main_button(inside, "Stay", self.back)
        Button(self, foot.right(160), "Leave anyway", partial(self.finish, self._leave))

    def save(self) -> None:
        """Save all of the work that can be saved."""
        for save in self._saves:
            save()

    def _save_and_leave(self) -> None:
        self.save()
        self.finish(self._leave)
