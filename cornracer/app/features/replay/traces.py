"""A run's steering and throttle against time. Left and throttle are up."""

import numpy as np
import pygame
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter

TRACES = (("steer", "Steering", theme.SKY), ("throttle", "Throttle", theme.GOLD))


class Traces:
    """The plots under the replay's slider.

    Make it in `layout`. The names stand from `names_x` on.
    """

    def __init__(self, ui: Painter, box: Rect, names_x: int, telemetry: np.ndarray) -> None:
        self._box, self._names_x, self._picture = box, names_x, Surface(box.size)
        self._picture.fill(theme.PANEL)
        self._lanes = Space(self._picture.get_rect(), ui.scale, gap=4).grid(1, len(TRACES))
        for lane, (field, _, colour) in zip(self._lanes, TRACES, strict=True):
            Painter(self._picture, ui.scale).panel(lane, theme.NIGHT, 6)
            self._plot(lane, telemetry["t"], telemetry[field], colour)

    def draw(self, ui: Painter, share: float) -> None:
        """Draw the plots, with a cursor `share` of the way along."""
        box = ui.place(self._picture, self._box.topleft)
        for lane, (_, name, colour) in zip(self._lanes, TRACES, strict=True):
            at = self._names_x, box.y + lane.centery
            ui.text(name, at, 14, colour, bold=True, anchor="midleft", width=box.x - at[0] - 4)
        x = box.x + round(box.width * share)
        pygame.draw.line(ui.surface, theme.TEXT, (x, box.top), (x, box.bottom), ui.px(1.5))

    def _plot(
        self, lane: Rect, times: np.ndarray, values: np.ndarray, colour: theme.Colour
    ) -> None:
        pygame.draw.line(self._picture, theme.RAISED, lane.midleft, lane.midright)
        values = np.interp(np.linspace(0, times[-1], lane.width), times, values)
        heights = lane.centery - 0.44 * lane.height * values / max(abs(values).max(), 1e-6)
        pygame.draw.aalines(self._picture, colour, False, list(enumerate(heights.tolist())))
