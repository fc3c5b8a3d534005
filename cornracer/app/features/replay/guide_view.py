"""Draws a guided net's decision: where its guide aims, and what its network is told."""

import cmath
from functools import partial

import pygame
from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.features.replay.decisions import Decision
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import draw_arrow, seen_from
from cornracer.app.ui.genome_view import PULL, PUSH, direction_of

FULL_BAR = 2.0  # the size of an input whose bar reaches the edge


def draw_guided_rays(
    ui: Painter, camera: Camera, decision: Decision, way_on: float, arrow: float
) -> None:
    """Draw the rays, and an arrow of `arrow` design units in the direction `way_on`."""
    pixels = partial(seen_from, camera, decision.pose)
    centre = pixels(decision.laser_offset).tolist()
    for hit in pixels(decision.hits).tolist():
        pygame.draw.aaline(ui.surface, PULL, centre, hit)
        pygame.draw.aacircle(ui.surface, PULL, hit, ui.px(3))
    ahead = decision.laser_offset + cmath.rect(ui.px(arrow) / camera.scale, way_on)
    draw_arrow(ui.surface, centre, pixels(ahead), theme.PINK, ui.px(3))


def draw_inputs(
    ui: Painter, room: Space, decision: Decision, way_on: float, mouse: tuple[int, int]
) -> None:
    """Draw a bar for each input that is not a ray, and explain the one that is pointed at."""
    aim = room.top(26)
    words = f"The guide's way on is {direction_of(way_on)}"
    ui.text(words, aim.topleft, 14, theme.PINK, bold=True, width=aim.width)
    ui.caption("The network's inputs, beside the rays", room.top(22))
    foot, about = room.bottom(24), "Point at a bar"
    inputs = decision.own_inputs[:-1]  # the last is the bias
    for row, (own, value) in zip(room.grid(1, len(inputs)), inputs, strict=True):
        if row.collidepoint(mouse):
            about = f"{value:+.2f}, from {own.source}"
        line = Space(row, ui.scale)
        name = line.left(76)
        ui.text(own.label, name.midleft, 13, theme.MUTED, anchor="midleft", width=name.width)
        _draw_bar(ui, line.rect.inflate(0, -ui.px(6)), value, own.is_sideways)
    ui.text(about, foot.midleft, 13, theme.MUTED, anchor="midleft", width=foot.width)


def _draw_bar(ui: Painter, box: Rect, value: float, is_sideways: bool) -> None:
    """A sideways input is positive to the left, so its bar points the way that it means."""
    ui.surface.fill(theme.NIGHT, box)
    length = round(min(abs(value) / FULL_BAR, 1) * box.width / 2)
    left = box.centerx - length * ((value > 0) == is_sideways)
    ui.surface.fill(PULL if value > 0 else PUSH, (left, box.y, length + 1, box.height))
