"""Toasts, which are messages that go away by themselves, and tooltips."""

from dataclasses import dataclass

from pygame import Rect
from pygame.typing import Point

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter

TIP_DELAY_S = 0.35
MOST_TOASTS = 3


@dataclass
class Toast:
    """A message, and the seconds for which it will still be shown."""

    text: str
    problem: bool
    left_s: float


class Notices:
    """The toasts and the tooltip that lie over every screen."""

    def __init__(self) -> None:
        self.toasts: list[Toast] = []
        self._tip, self._tip_age = "", 0.0

    def add(self, text: str, problem: bool) -> None:
        """Show a message. One with the same text is replaced."""
        others = [toast for toast in self.toasts if toast.text != text]
        self.toasts = [*others, Toast(text, problem, 2.5 + len(text) / 25)][-MOST_TOASTS:]

    def update(self, dt: float, tip: str) -> None:
        """Age the toasts by `dt` seconds, and note the tooltip under the pointer."""
        for toast in self.toasts:
            toast.left_s -= dt
        self.toasts = [toast for toast in self.toasts if toast.left_s > 0]
        self._tip, self._tip_age = tip, self._tip_age + dt if tip == self._tip else 0.0

    def draw(self, ui: Painter, mouse: Point) -> None:
        """Draw the toasts, and the tooltip once the pointer has rested."""
        top = ui.px(76)
        for toast in self.toasts:
            top = _draw_toast(ui, toast, top).bottom + ui.px(8)
        if self._tip and self._tip_age > TIP_DELAY_S:
            draw_tip(ui, self._tip, mouse)


def draw_tip(ui: Painter, text: str, mouse: Point) -> None:
    """Draw a tooltip beside the pointer."""
    words = ui.wrapped(text, min(ui.text_width(text, 14) + 2, ui.px(420)), 14, theme.NIGHT)
    box = words.get_rect().inflate(ui.px(20), ui.px(12))
    box.midtop = int(mouse[0]), int(mouse[1]) + ui.px(26)
    if box.bottom > ui.surface.height:
        box.bottom = int(mouse[1]) - ui.px(18)
    box.clamp_ip(ui.surface.get_rect().inflate(-ui.px(12), 0))
    ui.panel(box, theme.TEXT, 7)
    ui.place(words, box.center, "center")


def _draw_toast(ui: Painter, toast: Toast, top: int) -> Rect:
    widest = ui.px(900 if ui.large_text else 620)
    words = ui.wrapped(toast.text, min(ui.text_width(toast.text) + 2, widest), 15, theme.NIGHT)
    box = words.get_rect().inflate(ui.px(64), ui.px(22))
    box.midtop = ui.surface.width // 2, top
    ui.panel(box.move(0, ui.px(3)), theme.NIGHT, 10, alpha=110)
    ui.panel(box, (255, 205, 170) if toast.problem else theme.TEXT, 10)
    ui.icon(
        "warning" if toast.problem else "check", (box.x + ui.px(25), box.centery), 20, theme.NIGHT
    )
    ui.place(words, (box.x + ui.px(46), box.centery), "midleft")
    return box
