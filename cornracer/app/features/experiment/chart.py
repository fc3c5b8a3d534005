"""An experiment's curves: each arm's median and quartiles, and the runs under way."""

import math
from itertools import pairwise

import numpy as np
import pygame
from pygame import Color, Surface

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.features.experiment.snapshot import Snapshot
from cornracer.evolve.experiment.curves import COLOURS, band_opacity, value_range
from cornracer.evolve.experiment.statistics import AXES, MEASURES, Curve
from cornracer.track.line import Array

MOST_POINTS = 120  # of a line


def arm_colour(arm: int) -> theme.Colour:
    """Return an arm's colour in the figure, made a little lighter for the dark screen."""
    red, green, blue, _ = Color(COLOURS[arm % len(COLOURS)])
    return theme.mix((red, green, blue), theme.WHITE, 0.12)


class Chart:
    """A picture of a snapshot's curves. With `only`, every other arm is dimmed."""

    def __init__(
        self, ui: Painter, size: tuple[int, int], shown: Snapshot, only: int | None
    ) -> None:
        self.picture = Surface(size)
        self.picture.fill(theme.NIGHT)
        self._ui, (measure, axis) = ui.on(self.picture), shown.view
        room = Space(self.picture.get_rect().inflate(-ui.px(20), -ui.px(12)), ui.scale, gap=4)
        self._ui.text(MEASURES[measure].axis_label, room.top(26).topleft, 14, bold=True)
        self._ui.text(AXES[axis], room.bottom(20).center, 13, theme.MUTED, anchor="center")
        room.bottom(18), room.left(58), room.right(22)
        self._plot = room.rect

        medians, single = list(shown.curves.values()), [one for _, one in shown.under_way]
        ends = value_range(medians, measure) or value_range(single, measure)
        if ends is None:
            note = "Too few runs have a lap" if medians else "Waiting for the first results"
            self._ui.text(note, self._plot.center, 16, theme.FAINT, anchor="center")
            return
        planned = shown.experiment.plan.generations if axis == "generations" else None
        self._last = float(
            max(planned or 1, *(max(one.x, default=1) for one in medians + single), 2)
        )
        self._bottom, self._top = ends
        self._draw_grid()
        self.picture.set_clip(self._plot.inflate(ui.px(8), 0))
        for arm, one in shown.curves.items():
            if only in (None, arm):
                self._draw_band(one, arm_colour(arm), len(medians) if only is None else 1)
        for arm, one in shown.under_way:
            self._draw_line(one, theme.mix(arm_colour(arm), theme.NIGHT, 0.3), 1)
        for arm, one in sorted(shown.curves.items(), key=lambda item: item[0] == only):
            dimming = 0 if only in (None, arm) else 0.75
            self._draw_line(one, theme.mix(arm_colour(arm), theme.NIGHT, dimming), ui.px(2.5))
        self.picture.set_clip(None)

    def _draw_grid(self) -> None:
        ui, plot = self._ui, self._plot
        for value in _ticks(self._bottom, self._top, 8):
            y = float(self._y(np.array(value)))
            pygame.draw.line(self.picture, theme.RAISED, (plot.left, y), (plot.right, y))
            at, width = (plot.left - ui.px(8), y), ui.px(60)
            ui.text(f"{value:,.8g}", at, 12, theme.MUTED, anchor="midright", width=width)
        for value in filter(float.is_integer, _ticks(0, self._last, 8)):
            x = plot.left + plot.width * value / self._last
            pygame.draw.line(self.picture, theme.PANEL, (x, plot.top), (x, plot.bottom))
            ui.text(f"{value:,.0f}", (x, plot.bottom + ui.px(4)), 12, theme.MUTED, anchor="midtop")

    def _y(self, values: Array) -> Array:
        """Values far above the chart, and the infinite ones, are put a chart's height above it."""
        shares = np.clip((values - self._bottom) / (self._top - self._bottom), -1, 2)
        return self._plot.bottom - self._plot.height * shares

    def _points(self, x: Array, values: Array) -> list[list[float]]:
        picks = np.linspace(0, len(x) - 1, min(len(x), MOST_POINTS)).round().astype(int)
        columns = self._plot.left + self._plot.width * x[picks] / self._last
        return np.column_stack([columns, self._y(values[picks])]).tolist()

    def _draw_band(self, curve: Curve, colour: theme.Colour, bands: int) -> None:
        x, low, _, high = (line[np.isfinite(curve.low)] for line in curve)
        if len(x) > 1:
            layer = Surface(self.picture.size, pygame.SRCALPHA)
            outline = self._points(x, low) + self._points(x, high)[::-1]
            drawn = pygame.draw.polygon(layer, (*colour, round(255 * band_opacity(bands))), outline)
            self.picture.blit(layer, drawn, drawn)

    def _draw_line(self, curve: Curve, colour: theme.Colour, width: int) -> None:
        known = np.isfinite(curve.middle)
        points = self._points(curve.x[known], curve.middle[known])
        for start, end in pairwise(points):
            pygame.draw.aaline(self.picture, colour, start, end, width)
        if points:
            pygame.draw.aacircle(self.picture, colour, points[-1], width + 1)


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Return at most about `most` round numbers from `low` to `high`."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * k for k in (1, 2, 5, 10, 20) if (high - low) / (power * k) <= most)
    return [step * k for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
