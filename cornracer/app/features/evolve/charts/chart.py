"""A picture of some measures of a run by generation, with earlier runs behind it."""

from collections.abc import Sequence
from functools import partial
from itertools import count, pairwise

import numpy as np
import pygame
from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.features.evolve.charts.curves import (
    FITNESS,
    LAP_TIME,
    RUN_COLOURS,
    Measure,
    RunCurves,
)
from cornracer.track.line import Array

MOST_POINTS = 160
TICK_SPACING = 44  # design units, at least
FEWEST_GENERATIONS = 10  # on the axis, unless it is zoomed

Span = tuple[int, int]  # the first and the last generation on the axis


def whole_span(run: RunCurves, earlier: Sequence[RunCurves]) -> Span:
    """Return the span that holds every run, and the mark of every change."""
    changes = [change.generation for change in run.settings.changes]
    return 1, max(FEWEST_GENERATIONS, *(len(one.history) for one in (run, *earlier)), *changes)


class Chart:
    """Plots, one above the other, that share an axis of generations."""

    def __init__(
        self,
        ui: Painter,
        measures: Sequence[Measure],
        run: RunCurves,
        earlier: Sequence[RunCurves] = (),
        span: Span | None = None,
    ) -> None:
        """Draw on all of the painter's surface. Each plot fits the values within `span`."""
        self._ui, self._run, self._earlier = ui, run, earlier
        self.picture, self.generations = ui.surface, len(run.history)
        self.span = span or whole_span(run, earlier)
        self.picture.fill(theme.PANEL)
        room = Space(self.picture.get_rect(), ui.scale)
        axis, boxes = room.bottom(20, gap=0), room.grid(1, len(measures))
        plots = [self._draw_frame(box, one) for box, one in zip(boxes, measures, strict=True)]
        self.plot = plots[0].unionall(plots)
        for plot, measure in zip(plots, measures, strict=True):
            self._mark_changes(plot)
            self._draw_measure(plot, measure)
        self._draw_axis(axis.centery)

    def x_of(self, generation: float | Array) -> float | Array:
        """Return the pixel column of a generation in the picture."""
        first, last = self.span
        return self.plot.left + self.plot.width * (generation - first) / (last - first)

    def generation_at(self, x: float) -> int:
        """Return the generation on the axis that is nearest to a pixel column of the picture."""
        first, last = self.span
        nearest = round(first + (x - self.plot.left) / self.plot.width * (last - first))
        return min(max(nearest, first), last)

    def _draw_frame(self, box: Rect, measure: Measure) -> Rect:
        """Returns the room for the lines."""
        ui, room = self._ui, Space(box, self._ui.scale, gap=2)
        head = room.top(17)
        ui.caption(measure.title_for(self._run.settings), head)
        x, width = head.right, head.width * 2 // 3 // len(measure.lines)
        for name, _, colour in measure.lines[::-1]:
            key = ui.text(name, (x, head.y), 12, colour, bold=True, anchor="topright", width=width)
            x = key.x - ui.px(12)
        ui.panel(room.rect, theme.NIGHT, 6)
        room.left(62)
        return room.rect.inflate(-ui.px(14), -ui.px(20))

    def _points(self, run: RunCurves, field: str) -> Array:
        """Return the generation and the value of some points within the span, shape (n, 2)."""
        history = run.history[self.span[0] - 1 : self.span[1]]
        picks = np.linspace(0, len(history) - 1, min(len(history), MOST_POINTS)).round().astype(int)
        points = [(history[pick].number, getattr(history[pick], field)) for pick in picks.tolist()]
        return np.array([point for point in points if point[1] is not None], float).reshape(-1, 2)

    def _draw_measure(self, plot: Rect, measure: Measure) -> None:
        ui, run = self._ui, self._run
        lines = [
            (self._points(other, measure.lines[0].field), colour, 1.2)
            for other, colour in zip(self._earlier, RUN_COLOURS, strict=False)
            if measure is not FITNESS or other.scores_like(run)
        ]
        lines += [
            (self._points(run, field), colour, 2.5) for _, field, colour in measure.lines[::-1]
        ]
        values = np.concatenate([points[:, 1] for points, _, _ in lines])
        if not len(values):
            note = measure.empty_note if run.history else "Waiting for the first cars"
            ui.text(note, plot.center, 13, theme.FAINT, anchor="center", width=plot.width)
            return
        # Lap times are spaced by speed, so that one crawler does not flatten the rest.
        spaced = (lambda seconds: -1 / seconds) if measure is LAP_TIME else (lambda value: value)
        low, high = float(values.min()), float(values.max())
        if measure is not LAP_TIME and self.span[0] == 1:
            low = min(low, 0.0)
        bottom, top = spaced(low), spaced(max(high, low + max(abs(low) * 0.02, 0.01)))
        for share in (0, 0.5, 1):
            y, value = plot.bottom - share * plot.height, spaced(bottom + share * (top - bottom))
            pygame.draw.line(ui.surface, theme.RAISED, (plot.left, y), (plot.right, y))
            at, words = (plot.left - ui.px(9), y), measure.words(value)
            ui.text(words, at, 11, theme.MUTED, anchor="midright", width=ui.px(56))
        for points, colour, width in lines:
            ys = plot.bottom - plot.height * (spaced(points[:, 1]) - bottom) / (top - bottom)
            self._draw_line(np.column_stack([self.x_of(points[:, 0]), ys]).tolist(), colour, width)

    def _mark_changes(self, plot: Rect) -> None:
        ui, size = self._ui, self._ui.px(5)
        for generation in {change.generation for change in self._run.settings.changes}:
            if self.span[0] <= generation <= self.span[1]:
                x, top = float(self.x_of(generation)), plot.top - ui.px(9)
                for y in range(top, plot.bottom, 2 * size):
                    pygame.draw.line(ui.surface, theme.TEXT, (x, y), (x, y + size))
                flag = [(x - size, top), (x + size, top), (x, top + 1.5 * size)]
                pygame.draw.polygon(ui.surface, theme.TEXT, flag)

    def _draw_axis(self, y: int) -> None:
        """Number the ends, and round generations between them that there is room for."""
        ui, (first, last), room = self._ui, self.span, self._ui.px(TICK_SPACING)
        per_generation = self.plot.width / (last - first)
        steps = (size * 10**power for power in count() for size in (1, 2, 5))
        step = next(step for step in steps if step * per_generation >= room)
        title = "generation" if ui.normal.text_width("generation", 11) < ui.px(64) else "gen."
        ui.text(title, (0, y), 11, theme.MUTED, anchor="midleft", width=ui.px(64))
        write = partial(ui.text, size=11, colour=theme.MUTED, width=room)
        left = write(f"{first:,}", (self.plot.left, y), anchor="midleft").right
        right = write(f"{last:,}", (self.plot.right, y), anchor="midright").left
        for number in range(first + -first % step, last, step):
            words, x = f"{number:,}", float(self.x_of(number))
            if min(x - left, right - x) >= ui.text_width(words, 11) / 2 + ui.px(10):
                write(words, (x, y), anchor="center")

    def _draw_line(self, points: list[list[float]], colour: theme.Colour, width: float) -> None:
        for start, end in pairwise(points):
            pygame.draw.aaline(self.picture, colour, start, end, self._ui.px(width))
        if points:
            pygame.draw.aacircle(self.picture, colour, points[-1], self._ui.px(1.5 * width))
