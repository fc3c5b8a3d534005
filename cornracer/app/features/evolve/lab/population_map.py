"""The breeding view's picture of a whole generation: its genes, and beside them its fitness."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pygame
from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter
from cornracer.app.features.evolve.charts.curves import fitness_text
from cornracer.app.features.evolve.heat_map import heat_map
from cornracer.app.features.evolve.lab.steps import KINDS, PARENT, GeneRow
from cornracer.app.features.evolve.scored import ScoredGeneration
from cornracer.app.ui.canvas import Canvas, Spot
from cornracer.evolve.breeding import Breeding
from cornracer.evolve.operators.differential import Rows
from cornracer.track.line import Array

LABEL_HEIGHT = 18


def draw_ranking(
    canvas: Canvas,
    scored: ScoredGeneration,
    scales: Array,
    marked: list[GeneRow],
    chosen: Rows | None,
    open_car: Callable[[int], object],
) -> None:
    """Draw the cars from the best down, with the `marked` ones named and the `chosen` ticked."""
    ui, ranking, count = canvas.ui, scored.ranking, len(scored.ranking)
    names, ticks, genes, bars = _columns(canvas, "Fitness")
    ui.place(heat_map(scored.genomes[ranking] / scales, genes.size), genes.topleft)
    fitness = scored.results.fitness[ranking]
    floor = min(float(fitness.min()), 0.0)
    shares = (fitness - floor) / max(float(fitness.max()) - floor, 1e-12)
    is_chosen = np.isin(ranking, [] if chosen is None else chosen)
    for place in np.unique(np.arange(genes.height) * count // genes.height).tolist():
        bar, row = _strip(bars, place, count), int(ranking[place])
        bar.width = max(round(bar.width * shares[place]), 1)
        ui.surface.fill(theme.MUTED if scored.results.finished[row] else theme.FAINT, bar)
        if is_chosen[place]:
            ui.surface.fill(PARENT, _strip(ticks, place, count))
        strip = _strip(genes.union(bars), place, count)
        canvas.spots.append(Spot(strip, partial(_tip, scored, row), partial(open_car, row)))
    places = {
        int(scored.ranks[one.car]) - 1: one.colour for one in marked[::-1] if one.car is not None
    }
    _name_places(ui, names, places, count)


def draw_offspring(canvas: Canvas, breeding: Breeding, scales: Array) -> None:
    """Draw the next generation, with a band for its elites, its survivors and its children."""
    ui, count, first = canvas.ui, len(breeding.offspring), 0
    _, ticks, genes, side = _columns(canvas, "")
    ui.place(heat_map(breeding.offspring / scales, genes.size), genes.topleft)
    sizes = len(breeding.elites), len(breeding.survivors), len(breeding.parents)
    groups = zip(("Elites", "Survivors", "Children"), sizes, KINDS.values(), strict=True)
    free = side.top
    for name, size, colour in groups:
        if size:
            band = _strip(ticks, first, count).union(_strip(ticks, first + size - 1, count))
            ui.surface.fill(colour, band)
            at = side.x, max(band.centery - ui.px(8), free)
            free = ui.text(name, at, 12, colour, bold=True, width=side.width).bottom
            first += size


def _columns(canvas: Canvas, side_title: str) -> tuple[Rect, Rect, Rect, Rect]:
    """Write the headings, and return the room for names, ticks, genes and what lies beside them."""
    room = canvas.space(gap=4)
    head = room.top(18)
    names, ticks, side = room.left(52, gap=2), room.left(8), room.right(76)
    for words, column in (("Genes", room.rect), (side_title, side)):
        canvas.ui.caption(words, Rect(column.x, head.y, column.width, head.height))
    return names, ticks, room.rect, side


def _strip(column: Rect, place: int, count: int) -> Rect:
    top, bottom = (-(-column.height * edge // count) for edge in (place, place + 1))
    return Rect(column.x, column.y + top, column.width, max(bottom - top, 1))


def _name_places(ui: Painter, box: Rect, places: dict[int, theme.Colour], count: int) -> None:
    """Write each place's rank beside it, moved up or down where names would collide."""
    pitch, free = ui.px(LABEL_HEIGHT), box.top
    for index, (place, colour) in enumerate(sorted(places.items())):
        y, lowest = _strip(box, place, count).centery, box.bottom - pitch * (len(places) - index)
        top = min(max(y - pitch // 2, free), lowest)
        end, free = (box.right - ui.px(12), top + pitch // 2), top + pitch
        ui.text(f"#{place + 1}", end, 12, colour, bold=True, anchor="midright", width=end[0])
        pygame.draw.aaline(ui.surface, colour, (end[0] + ui.px(2), end[1]), (box.right, y))


def _tip(scored: ScoredGeneration, row: int) -> str:
    fitness = fitness_text(scored.results.fitness[row])
    return f"{scored.name(row)} {scored.outcome(row)}, for a fitness of {fitness}. Click for more"
