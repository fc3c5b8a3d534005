"""Draws genomes as rows of bars, one bar for each gene."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pygame
from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.features.evolve.heat_map import gene_scales
from cornracer.app.features.evolve.lab.steps import GeneRow
from cornracer.app.ui.canvas import Canvas, Spot
from cornracer.app.ui.genome_view import direction_of
from cornracer.model.autopilot import Autopilot

TALLEST_ROW = 200
NUMBERED_WIDTH, NUMBERED_HEIGHT = 25, 80  # the room that a gene needs for its value to be written


def draw_gene_rows(
    canvas: Canvas,
    rows: Sequence[GeneRow],
    origin: Autopilot,
    shown: range,
    open_car: Callable[[int], object],
    slots: int,
) -> None:
    """Fill a canvas that has room for `slots` rows. They show the genes `shown`, to one scale."""
    ui, room, scales = canvas.ui, canvas.space(gap=5), gene_scales(origin)
    height = min(room.rect.height / ui.scale / slots - 5, TALLEST_ROW)
    genomes = [genes for row in rows for genes in (row.genes, row.before) if genes is not None]
    full = scales * max(float(abs(np.array(genomes, float) / scales)[:, shown].max()), 1e-9)
    for row in rows:
        line = Space(room.top(height), ui.scale)
        ui.panel(line.rect, theme.NIGHT, 8)
        caption = line.left(196)
        _draw_caption(ui, caption.inflate(-ui.px(20), 0), row)
        bars = line.rect.inflate(-ui.px(8), -ui.px(8))
        _draw_bars(ui, bars, row, full, shown)
        action = None if row.car is None else partial(open_car, row.car)
        tip = f"{row.label}: {row.detail}" + ". Click for its score and its family" * bool(action)
        canvas.spots.append(Spot(caption, tip, action))
        canvas.spots.append(
            Spot(bars, partial(_gene_tip, canvas, bars, row, origin, shown), action)
        )


def _draw_caption(ui: Painter, box: Rect, row: GeneRow) -> None:
    lines = row.detail.split(" · ")
    # Large text needs its lines further apart, as far as the row has room.
    room = (box.height / ui.scale - 4) / (len(lines) + 1.2)
    pitch = min(max(room, 16), 22) if ui.large_text else 16
    top, width = box.centery - ui.px(pitch * (len(lines) + 1.2) / 2), box.width
    colour = theme.TEXT if row.colour == theme.MUTED else row.colour
    ui.text(row.label, (box.x, top), 15, colour, bold=True, width=width)
    for number, words in enumerate(lines):
        at = box.x, top + ui.px(pitch * (number + 1.2))
        ui.text(words, at, 12.5, theme.MUTED, width=width)


def _draw_bars(ui: Painter, box: Rect, row: GeneRow, full: np.ndarray, shown: range) -> None:
    """`full` is the value of each gene at which its bar reaches the edge."""
    pitch, box = box.width / len(shown), Rect(box)
    numbered = pitch >= ui.px(NUMBERED_WIDTH) and box.height >= ui.px(NUMBERED_HEIGHT)
    box.height -= ui.px(18) * numbered
    gap = int(pitch / 5)

    def bar(place: int, share: float) -> Rect:
        left, right = (box.x + round(pitch * edge) for edge in (place, place + 1))
        height = max(round(abs(share) * box.height / 2), 1)
        return Rect(left, box.centery - height * (share > 0), max(right - left - gap, 1), height)

    pygame.draw.line(ui.surface, theme.RAISED, box.midleft, box.midright)
    for place, gene in enumerate(shown):
        value = float(row.genes[gene])
        colour = next((colour for flags, colour in row.lit[::-1] if flags[gene]), row.colour)
        filled = bar(place, value / full[gene])
        if colour != row.colour:  # so that even a short bar stands out
            column = filled.x, box.y, filled.width, box.height
            ui.surface.fill(theme.mix(theme.NIGHT, colour, 0.18), column)
        ui.surface.fill(colour, filled)
        if row.before is not None and row.before[gene] != value and gap:
            pygame.draw.rect(ui.surface, theme.SKY, bar(place, row.before[gene] / full[gene]), 1)
        if numbered:
            at, words = (filled.centerx, box.bottom + ui.px(10)), f"{value:z.1f}"
            ui.normal.text(words, at, 12, colour, anchor="center", width=math.ceil(pitch))


def _gene_tip(canvas: Canvas, box: Rect, row: GeneRow, origin: Autopilot, shown: range) -> str:
    gene, angles = shown[(canvas.pointer[0] - box.x) * len(shown) // box.width], origin.ray_angles
    kind = f"the ray {direction_of(angles[gene])}" if gene < len(angles) else "a network weight"
    constants = list(origin.law.tuning(origin.genes))
    if gene >= len(origin.genes) - len(constants):
        kind = f"for the guide's {constants[gene - len(origin.genes)].replace('_', ' ')}"
    changed = row.before is not None and row.before[gene] != row.genes[gene]
    was = f", and was {row.before[gene]:+.3f}" if changed and row.before is not None else ""
    return f"Gene {gene + 1}, {kind}, is {row.genes[gene]:+.3f}{was}"
