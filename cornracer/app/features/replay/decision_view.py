"""Draws a paused autopilot's decision: its rays on the track, and a panel with their shares."""

import math
from functools import partial

import numpy as np
import pygame
from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.features.replay.decisions import Command, Decision
from cornracer.app.features.replay.guide_view import draw_guided_rays, draw_inputs
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import draw_arrow, seen_from
from cornracer.app.scene.view import clipped
from cornracer.app.ui.genome_view import PULL, PUSH, direction_of

WIDTH, HEIGHT, LINE = 350, 404, 24
ARROW = 110  # the resultant's length on the track


class DecisionView:
    """The rays and the panel, which moves aside for the car. Make it in `layout`."""

    def __init__(self, ui: Painter, viewport: Rect, has_network: bool) -> None:
        self._has_network, self._room = has_network, viewport.inflate(-ui.px(24), -ui.px(24))
        self.box = Rect(0, 0, ui.px(WIDTH), ui.px(HEIGHT + 2 * LINE * has_network))
        self.box.topright = self._room.topright
        self.chart = Rect(0, 0, 0, 0)

    def draw(self, ui: Painter, camera: Camera, decision: Decision, mouse: tuple[int, int]) -> None:
        """Draw a decision, and explain the ray whose bar is pointed at, or else the strongest."""
        if self.box.inflate(ui.px(120), ui.px(120)).collidepoint(camera.to_pixel(decision.pose)):
            on_left = camera.to_pixel(decision.pose)[0] < self._room.centerx
            self.box.x = self._room.right - self.box.width if on_left else self._room.left
        if decision.way_on is not None:
            with clipped(ui.surface, camera.viewport):
                draw_guided_rays(ui, camera, decision, decision.way_on, ARROW)
            draw_inputs(ui, self._draw_commands(ui, decision), decision, decision.way_on, mouse)
            return
        order = np.argsort(-np.angle(np.exp(1j * decision.angles)))  # from left to right
        lit = int(abs(decision.shares).argmax())
        if self.chart.collidepoint(mouse):
            lit = int(order[(mouse[0] - self.chart.x) * len(order) // self.chart.width])
        with clipped(ui.surface, camera.viewport):
            _draw_rays(ui, camera, decision, lit)
        self._draw_panel(ui, decision, order, lit)

    def _draw_commands(self, ui: Painter, decision: Decision) -> Space:
        """Draw the panel with the commands at its foot, and return the room above them."""
        ui.panel(self.box, theme.PANEL)
        room = Space(self.box.inflate(-2 * ui.px(14), -2 * ui.px(12)), ui.scale, gap=0)
        for words, command, sign in reversed(self._commands(decision)):
            _draw_command(ui, room.bottom(LINE), words, command, sign)
        room.bottom(8)
        return room

    def _draw_panel(self, ui: Painter, decision: Decision, order: np.ndarray, lit: int) -> None:
        room = self._draw_commands(ui, decision)
        for words, colour in zip(_about(decision, lit), (theme.MUTED, theme.TEXT), strict=True):
            line = room.bottom(LINE)
            ui.text(words, line.midleft, 14, colour, anchor="midleft", width=line.width)
        ends = room.bottom(20, gap=2)
        ui.text("left", ends.midleft, 11, theme.MUTED, anchor="midleft")
        ui.text("point at a bar", ends.center, 11, theme.MUTED, anchor="center")
        ui.text("right", ends.midright, 11, theme.MUTED, anchor="midright")
        self.chart = room.bottom(84)
        ui.caption("Each ray's share of the sum", room.bottom(22, gap=8))
        ui.caption("The weighted rays, end to end", room.top(22))
        _draw_sum(ui, room.rect, decision, order, lit)
        _draw_shares(ui, self.chart, decision, order, lit)

    def _commands(self, decision: Decision) -> list[tuple[str, Command, str]]:
        """Return each line's name, its figures, and the sign that a positive speed gets."""
        first, final = decision.without_network, decision.command
        if not self._has_network:
            return [("It asks for", final, "-")]
        added = Command(final.steer - first.steer, final.speed - first.speed)
        return [
            ("Rays alone" if decision.way_on is None else "Guide alone", first, "-"),
            ("Network adds", added, "+"),
            ("It asks for", final, "-"),
        ]


def _colour(decision: Decision, ray: int, lit: int) -> theme.Colour:
    return theme.WHITE if ray == lit else PULL if decision.coefficients[ray] >= 0 else PUSH


def _draw_rays(ui: Painter, camera: Camera, decision: Decision, lit: int) -> None:
    """A ray is as thick as its share is large."""
    pixels, sizes = partial(seen_from, camera, decision.pose), abs(decision.shares)
    centre = pixels(decision.laser_offset).tolist()
    for ray, hit in enumerate(pixels(decision.hits).tolist()):
        colour, width = _colour(decision, ray, lit), ui.px(1 + 3 * sizes[ray] / (sizes.max() or 1))
        pygame.draw.aaline(ui.surface, colour, centre, hit, width)
        pygame.draw.aacircle(ui.surface, colour, hit, ui.px(3))
    if length := abs(decision.resultant):
        ahead = decision.laser_offset + decision.resultant / length * ui.px(ARROW) / camera.scale
        draw_arrow(ui.surface, centre, pixels(ahead), theme.PINK, ui.px(3))


def _draw_sum(ui: Painter, box: Rect, decision: Decision, order: np.ndarray, lit: int) -> None:
    """Forward is up."""
    ui.panel(box, theme.NIGHT, 8)
    joints = np.r_[0, np.cumsum(decision.weighted_rays[order])]
    points = np.column_stack([-joints.imag, -joints.real])
    scale = (0.88 * np.array(box.size) / np.maximum(np.ptp(points, axis=0), 1e-9)).min()
    pixels = ((points - (points.min(0) + points.max(0)) / 2) * scale + box.center).tolist()
    draw_arrow(ui.surface, pixels[0], pixels[-1], theme.PINK, ui.px(3))
    for ray, start, end in zip(order.tolist(), pixels, pixels[1:], strict=False):
        pygame.draw.aaline(ui.surface, _colour(decision, ray, lit), start, end, ui.px(2))
    pygame.draw.aacircle(ui.surface, theme.PINK, pixels[0], ui.px(4))
    key = (("their sum", theme.PINK), ("pulls", PULL), ("pushes", PUSH))
    for row, (words, colour) in enumerate(key):
        ui.text(words, (box.x + ui.px(8), box.y + ui.px(6 + 18 * row)), 12, colour, bold=True)


def _draw_shares(ui: Painter, box: Rect, decision: Decision, order: np.ndarray, lit: int) -> None:
    ui.panel(box, theme.NIGHT, 8)
    shares, pitch = decision.shares, box.width / len(order)
    high, low = max(shares.max(), 1e-9), min(shares.min(), 0)
    scale = 0.86 * box.height / (high - low)
    zero = round(box.y + 0.07 * box.height + high * scale)
    pygame.draw.line(ui.surface, theme.FAINT, (box.left, zero), (box.right - 1, zero))
    for column, ray in enumerate(order.tolist()):
        height = round(shares[ray] * scale)
        bar = box.x + (column + 0.15) * pitch, zero - max(height, 0), 0.7 * pitch, abs(height) + 1
        ui.surface.fill(_colour(decision, ray, lit), bar)


def _about(decision: Decision, ray: int) -> tuple[str, str]:
    """Return the lower and the upper line about a ray."""
    metres, coefficient = decision.ranges[ray], decision.coefficients[ray]
    return (
        f"{metres:.1f} m × {coefficient:+.2f} = {metres * coefficient:+.1f} m",
        f"The ray {direction_of(decision.angles[ray])} gives {round(100 * decision.shares[ray])} %",
    )


def _draw_command(ui: Painter, line: Rect, words: str, command: Command, sign: str) -> None:
    degrees = round(math.degrees(command.steer), 1)
    steer = f"{abs(degrees)}° {'left' if degrees > 0 else 'right'}" if degrees else "0°"
    name, *cells = Space(line, ui.scale, gap=4).columns(3)
    ui.text(words, name.midleft, 14, theme.MUTED, anchor="midleft", width=name.width + ui.px(12))
    for cell, figure in zip(
        cells, (steer, f"{round(command.speed * 3.6):{sign}} km/h"), strict=True
    ):
        ui.text(figure, cell.midright, 14, bold=True, anchor="midright", width=cell.width)
