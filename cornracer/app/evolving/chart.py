"""A run's history: distance above, lap time below, each as best and mean."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import pygame
from pygame import Rect, Surface

from cornracer.app.ui import theme
from cornracer.app.ui.layout import Space
from cornracer.app.ui.painter import Painter, distance, lap_time
from cornracer.evolve.checkpoint import Generation
from cornracer.track.line import Array

MOST_POINTS = 160
FEWEST_GENERATIONS = 10  # on the axis


class Chart:
    def __init__(self, history: Sequence[Generation], size: tuple[int, int], scale: float) -> None:
        self.generations = len(history)
        self._last = max(self.generations, FEWEST_GENERATIONS)
        self.picture = Surface(size)
        self.picture.fill(theme.PANEL)
        self._ui = ui = Painter(self.picture, scale)
        room = Space(self.picture.get_rect(), scale)
        axis = room.bottom(16, gap=2)
        upper, lower = room.grid(1, 2)
        picks = np.linspace(0, len(history) - 1, min(len(history), MOST_POINTS)).round().astype(int)
        rows = [history[pick] for pick in picks]
        table = np.array(
            [(g.number, g.best_m, g.mean_m, g.lap_s, g.mean_lap_s) for g in rows], float
        ).reshape(-1, 5)
        self.plot = self._draw_pair(upper, "Distance", table[:, 0], table[:, 1:3], distance)
        self.plot.union_ip(self._draw_pair(lower, "Lap time", table[:, 0], table[:, 3:], lap_time))
        ui.text("1", (self.plot.left, axis.centery), 11, theme.MUTED, anchor="midleft")
        ui.text("generation", (self.plot.centerx, axis.centery), 11, theme.MUTED, anchor="center")
        ui.text(
            f"{self._last:,}", (self.plot.right, axis.centery), 11, theme.MUTED, anchor="midright"
        )
        key = ui.text("mean", upper.topright, 12, theme.SKY, bold=True, anchor="topright")
        ui.text("best", (key.x - ui.px(12), key.y), 12, theme.GOLD, bold=True, anchor="topright")

    def x_of(self, generation: float | Array) -> float | Array:
        return self.plot.left + self.plot.width * (generation - 1) / (self._last - 1)

    def generation_at(self, x: float) -> int:
        nearest = round(1 + (x - self.plot.left) / self.plot.width * (self._last - 1))
        return min(max(nearest, 1), self.generations)

    def _draw_pair(
        self, box: Rect, title: str, numbers: Array, pair: Array, words: Callable[[float], str]
    ) -> Rect:
        ui, room = self._ui, Space(box, self._ui.scale, gap=2)
        ui.text(title.upper(), room.top(17).topleft, 11, theme.MUTED, bold=True)
        ui.panel(room.rect, theme.NIGHT, 6)
        labels = room.left(58)
        plot = room.rect.inflate(-ui.px(14), -ui.px(20))
        if np.isnan(pair).all():
            ui.text(
                "No lap yet" if len(pair) else "Waiting for the first cars",
                box.move(0, ui.px(9)).center,
                13,
                theme.FAINT,
                anchor="center",
            )
            return plot
        low = 0.0 if words is distance else float(np.nanmin(pair)) * 0.99
        high = max(float(np.nanmax(pair)), low * 1.03, 1e-6)
        # Lap times are spaced by speed, so that one crawler does not flatten the rest.
        spaced = np.positive if words is distance else np.reciprocal
        bottom, top = spaced(low), spaced(high)
        for y, value in (
            (plot.top, high),
            (plot.centery, spaced((bottom + top) / 2)),
            (plot.bottom, low),
        ):
            pygame.draw.line(ui.surface, theme.RAISED, (plot.left, y), (plot.right, y))
            ui.text(words(value), (labels.right, y), 11, theme.MUTED, anchor="midright")
        xs = plot.left + plot.width * (numbers - 1) / (self._last - 1)
        heights = plot.bottom - plot.height * (spaced(pair) - bottom) / (top - bottom)
        for ys, colour in ((heights[:, 1], theme.SKY), (heights[:, 0], theme.GOLD)):
            self._draw_line(np.column_stack([xs, ys])[~np.isnan(ys)].tolist(), colour)
        return plot

    def _draw_line(self, points: list[list[float]], colour: theme.Colour) -> None:
        for start, end in pairwise(points):
            pygame.draw.aaline(self.picture, colour, start, end, self._ui.px(2))
        if points:
            pygame.draw.aacircle(self.picture, colour, points[-1], self._ui.px(3.5))
