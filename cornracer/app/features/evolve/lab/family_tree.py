"""A car's ancestors, a column for each generation."""

from collections.abc import Callable
from functools import partial

import pygame
from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.features.evolve.charts.curves import fitness_text
from cornracer.app.features.evolve.scored import ScoredCar
from cornracer.app.ui.canvas import Canvas, Spot

GENERATIONS = 5  # the car's own included
MOST_IN_A_COLUMN = 8


def ancestors(car: ScoredCar, generations: int) -> list[list[ScoredCar]]:
    """Return the car, its parents, their parents and so on. No list holds a car twice.

    The first of each list is the one that the first of the list before began as a copy of.
    """
    levels = [[car]]
    while len(levels) < generations:
        parents = {parent.row: parent for child in levels[-1] for parent in child.parents()}
        if not parents:
            break
        levels.append(list(parents.values()))
    return levels


def draw_family_tree(canvas: Canvas, car: ScoredCar, show: Callable[[ScoredCar], object]) -> None:
    """Draw the tree with the car on the right. A click on an ancestor passes it to `show`."""
    ui, levels = canvas.ui, ancestors(car, GENERATIONS)
    columns = canvas.space(gap=46).columns(GENERATIONS)[: len(levels)][::-1]
    boxes = [_place(canvas, level, column) for level, column in zip(levels, columns, strict=True)]
    links = []
    for level, children, parents in zip(levels, boxes, boxes[1:], strict=False):
        for child in level[:MOST_IN_A_COLUMN]:
            for order, parent in enumerate(child.parents()):
                if parent.row in parents:
                    is_direct = not order and child is level[0]
                    links.append(
                        (is_direct, parents[parent.row].midright, children[child.row].midleft)
                    )
    for is_direct, start, end in sorted(links):
        colour, width = (theme.GOLD, ui.px(2)) if is_direct else (theme.FAINT, 1)
        pygame.draw.aaline(ui.surface, colour, start, end, width)
    for level, places in zip(levels, boxes, strict=True):
        for one in level[:MOST_IN_A_COLUMN]:
            box, scored = places[one.row], one.generation
            ui.panel(box, theme.RAISED, 6)
            words = f"{scored.name(one.row)} · {fitness_text(scored.results.fitness[one.row])}"
            colour = theme.GOLD if one is level[0] else theme.TEXT
            ui.text(words, box.center, 12.5, colour, bold=True, anchor="center", width=box.width)
            tip = f"{one.title} {scored.outcome(one.row)}. {one.origin()}"
            canvas.spots.append(Spot(box, tip, partial(show, one)))


def _place(canvas: Canvas, level: list[ScoredCar], column: Rect) -> dict[int, Rect]:
    """Head a column, and return the box of each car that fits in it, by the car's row."""
    ui, room = canvas.ui, Space(column, canvas.ui.scale, gap=4)
    ui.caption(f"Generation {level[0].generation.number:,}", room.top(18), "midtop")
    foot, shown = room.bottom(16), level[:MOST_IN_A_COLUMN]
    if hidden := len(level) - len(shown):
        ui.text(f"and {hidden:,} more", foot.center, 12, theme.MUTED, anchor="center", width=foot.w)
    cells = room.grid(1, len(shown))
    return {
        one.row: cell.inflate(0, min(ui.px(30) - cell.height, 0))
        for one, cell in zip(shown, cells, strict=True)
    }
