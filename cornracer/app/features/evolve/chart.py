"""A run's history: distance above, lap time below, each as best and mean."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import pygame
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter, distance, lap_time
from cornracer.evolve.generation import Generation
from cornracer.track.line import Array

MOST_POINTS = 160
FEWEST_GENERATIONS = 10  # on the axis


class Chart:
    """A picture of a run's distances and lap times by generation."""

    def __init__(self, history: Sequence[Generation], size: tuple[int, int], scale: float) -> None:
        self.generations = len(history)
        self._last = max(self.generations, FEWEST_GENERATIONS)
        self.picture = Surface(size)
        self.picture.fill(theme.PANEL)
        self._ui = ui = Painter(self.picture, scale)
        room = Space(self.picture.get_rect(), scale)
        axis = room.bottom(20, gap=0)
        upper, lower = room.grid(1, 2)
        picks = np.linspace(0, len(history) - 1, min(len(history), MOST_POINTS)).round().astype(int)
        rows = [history[pick] for pick in picks]
        table = np.array(
            [(g.number, g.best_m, g.mean_m, g.lap_s, g.mean_lap_s) for g in rows], float
        ).reshape(-1, 5)
        self.plot = self._draw_distances(upper, table[:, 0], table[:, 1:3])
        self.plot.union_ip(self._draw_lap_times(lower, table[:, 0], table[:, 3:]))
        self._draw_axis(axis.centery)
        key = ui.text("mean", upper.topright, 12, theme.SKY, bold=True, anchor="topright")
        ui.text("best", (key.x - ui.px(12), key.y), 12, theme.GOLD, bold=True, anchor="topright")

    def x_of(self, generation: float | Array) -> float | Array:
        """Return the pixel column of a generation in the picture."""
        return self.plot.left + self.plot.width * (generation - 1) / (self._last - 1)

    def generation_at(self, x: float) -> int:
        """Return the generation nearest to a pixel column of the picture."""
        nearest = round(1 + (x - self.plot.left) / self.plot.width * (self._last - 1))
        return min(max(nearest, 1), self.generations)

    def _draw_distances(self, box: Rect, numbers: Array, metres: Array) -> Rect:
        plot = self._draw_frame(
            box, "Distance", "" if len(metres) else "Waiting for the first cars"
        )
        if len(metres):
            self._draw_pair(plot, numbers, metres, (0, max(metres.max(), 1e-6)), distance)
        return plot

    def _draw_lap_times(self, box: Rect, numbers: Array, seconds: Array) -> Rect:
        """They are spaced by speed, so that one crawler does not flatten the rest."""
        laps = seconds[seconds > 0]
        plot = self._draw_frame(box, "Lap time", "" if len(laps) else "No lap yet")
        if len(laps):
            low = 0.99 * laps.min()
            limits = 1 / low, 1 / max(laps.max(), 1.03 * low)
            rates = 1 / np.where(seconds > 0, seconds, np.nan)
            self._draw_pair(plot, numbers, rates, limits, lambda rate: lap_time(1 / rate))
        return plot

    def _draw_frame(self, box: Rect, title: str, empty_note: str) -> Rect:
        """Returns the room for the lines. `empty_note` says why there are none."""
        ui, room = self._ui, Space(box, self._ui.scale, gap=2)
        ui.caption(title, room.top(17))
        ui.panel(room.rect, theme.NIGHT, 6)
        ui.text(empty_note, room.rect.center, 13, theme.FAINT, anchor="center")
        room.left(58)
        return room.rect.inflate(-ui.px(14), -ui.px(20))

    def _draw_pair(
        self,
        plot: Rect,
        numbers: Array,
        pair: Array,
        limits: tuple[float, float],
        words: Callable[[float], str],
    ) -> None:
        """`pair` has a column of best and one of mean; `limits` lie at the bottom and the top."""
        ui, (bottom, top) = self._ui, limits
        for y, value in (
            (plot.top, top),
            (plot.centery, (bottom + top) / 2),
            (plot.bottom, bottom),
        ):
            pygame.draw.line(ui.surface, theme.RAISED, (plot.left, y), (plot.right, y))
            ui.text(words(value), (plot.left - ui.px(9), y), 11, theme.MUTED, anchor="midright")
        xs = plot.left + plot.width * (numbers.clip(1, self._last) - 1) / (self._last - 1)
        heights = plot.bottom - plot.height * (pair.clip(min(limits)) - bottom) / (top - bottom)
        for ys, colour in ((heights[:, 1], theme.SKY), (heights[:, 0], theme.GOLD)):
            self._draw_line(np.column_stack([xs, ys])[~np.isnan(ys)].tolist(), colour)

    def _draw_axis(self, y: int) -> None:
        for words, x, anchor in (
            ("1", self.plot.left, "midleft"),
            ("generation", self.plot.centerx, "center"),
            (f"{self._last:,}", self.plot.right, "midright"),
        ):
            self._ui.text(words, (x, y), 11, theme.MUTED, anchor=anchor)

    def _draw_line(self, points: list[list[float]], colour: theme.Colour) -> None:
        for start, end in pairwise(points):
            pygame.draw.aaline(self.picture, colour, start, end, self._ui.px(2))
        if points:
            pygame.draw.aacircle(self.picture, colour, points[-1], self._ui.px(3.5))
