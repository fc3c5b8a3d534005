"""The dial and the timing board that lie over the track."""

from collections.abc import Sequence

import pygame
from pygame import Rect, Vector2

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter
from cornracer.app.core.theme import Colour

TICKS = 30
SWEEP = 250  # degrees


def draw_speedometer(ui: Painter, box: Rect, speed: float, top_speed: float) -> None:
    """Draw a dial in km/h. The speeds are given in m/s."""
    ui.panel(box, theme.NIGHT, box.width, alpha=225)
    lit = abs(speed) / top_speed * TICKS
    for tick in range(TICKS):
        spoke = Vector2(0, -box.width / 2).rotate(SWEEP * (tick / (TICKS - 1) - 0.5))
        colour = theme.GOLD if tick + 0.5 < lit else theme.RAISED
        pygame.draw.aaline(
            ui.surface, colour, spoke * 0.76 + box.center, spoke * 0.9 + box.center, ui.px(4)
        )
    ui.text(f"{abs(speed) * 3.6:.0f}", box.center, 42, bold=True, anchor="center")
    unit = "reverse" if speed < -0.02 * top_speed else "km/h"
    ui.text(unit, (box.centerx, box.centery + ui.px(38)), 13, theme.MUTED, anchor="center")


def draw_board(
    ui: Painter,
    corner: tuple[int, int],
    caption: str,
    clock: str,
    rows: Sequence[tuple[str, str, Colour]],
) -> None:
    """Draw a running clock over rows of a name, a figure and its colour."""
    box = Rect(corner, (ui.px(250), ui.px(84 + 26 * len(rows))))
    ui.panel(box, theme.NIGHT, alpha=225)
    inside = box.inflate(-ui.px(32), -ui.px(24))
    ui.caption(caption, inside)
    ui.text(clock, (inside.x, inside.y + ui.px(11)), 34, bold=True)
    for index, (name, figure, colour) in enumerate(rows):
        y = inside.y + ui.px(73 + 26 * index)
        taken = ui.text(figure, (inside.right, y), 15, colour, bold=True, anchor="midright")
        room = taken.x - inside.x - ui.px(8)
        ui.text(name, (inside.x, y), 14, theme.MUTED, anchor="midleft", width=room)


def draw_result(ui: Painter, viewport: Rect, title: str, detail: str, colour: Colour) -> None:
    """Draw a large message, such as "Crashed", over the track."""
    box = Rect(0, 0, max(ui.px(340), ui.text_width(detail) + ui.px(60)), ui.px(104))
    box.midtop = viewport.centerx, viewport.y + viewport.height // 7
    ui.panel(box, theme.NIGHT, 16, alpha=235)
    ui.text(title, (box.centerx, box.y + ui.px(38)), 34, colour, bold=True, anchor="center")
    ui.text(detail, (box.centerx, box.y + ui.px(78)), anchor="center")
