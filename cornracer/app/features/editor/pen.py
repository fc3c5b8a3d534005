"""A stroke while it is being drawn: fresh road under the mouse, and where it would close."""

import numpy as np
import pygame
from pygame import Surface

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.road_shapes import VERGE
from cornracer.track.line import Array
from cornracer.track.stroke import CLOSING_GAP, close_loop


class Pen:
    """A stroke that is being drawn.

    Paints on a `picture` of the field, so that a frame costs the same however long the stroke is.
    `before` is the centre line that the stroke carries on from, if any.
    """

    def __init__(
        self, picture: Surface, camera: Camera, width: float, before: Array | None
    ) -> None:
        self.picture, self._camera, self._width = picture, camera, width
        self.carries_on = before is not None
        self._before = np.zeros((0, 2)) if before is None else before
        self._stamps = camera.to_pixels(self._before)
        self.points = np.zeros((0, 2))
        self._closes: bool | None = False

    def add(self, pixel: tuple[int, int]) -> None:
        """Extend the stroke to a pixel.

        A quick hand leaves gaps. They are filled, or the line would pass for a polygon.
        """
        at = self._camera.to_world(pixel)
        before = self.points[-1] if len(self.points) else at
        steps = min(int(np.hypot(*(at - before)) / self._width), 400) + 1
        self.points = np.vstack([self.points, np.linspace(before, at, steps + 1)[1:]])
        self._closes = None
        radius = max(self._width * self._camera.scale / 2, 1.5)
        last = self._stamps[-1] if len(self._stamps) else np.array(pixel, float)
        count = min(int(np.hypot(*(pixel - last)) / max(radius / 4, 2)), 400)
        if count or not len(self._stamps):
            self._pave(np.linspace(pixel, last, max(count, 1), endpoint=False)[::-1], radius)

    @property
    def closes(self) -> bool:
        """Whether the stroke would make a loop if it ended now."""
        if self._closes is None:
            line = np.vstack([self._before, self.points])
            self._closes = len(line) > 2 and close_loop(line, self._width) is not None
        return self._closes

    def draw_hint(self, ui: Painter) -> None:
        """Draw the ring within which the stroke closes."""
        start, end = self._stamps[0].tolist(), self._stamps[-1].tolist()
        radius = min(CLOSING_GAP * self._width * self._camera.scale, 2000)
        colour = theme.GOLD if self.closes else theme.TEXT
        pygame.draw.aacircle(ui.surface, colour, start, radius, ui.px(3 if self.closes else 1.5))
        ui.icon("flag", start, 20, colour)
        if self.closes:
            pygame.draw.aaline(ui.surface, colour, end, start, ui.px(3))
        words = "Let go to close the loop" if self.closes else "End here for a loop"
        ui.pill(words, (start[0], start[1] - radius - ui.px(6)), colour, "midbottom", 13)

    def _pave(self, fresh: Array, radius: float) -> None:
        """A verge would cut into the road already there, so that is painted again."""
        self._stamps = np.vstack([self._stamps, fresh])
        low, high = fresh.min(axis=0) - 3 * radius, fresh.max(axis=0) + 3 * radius
        near = self._stamps[((self._stamps > low) & (self._stamps < high)).all(axis=1)]
        for stamps, colour, beyond in ((fresh, theme.VERGE, VERGE), (near, theme.TARMAC, 0)):
            for stamp in stamps.tolist():
                pygame.draw.aacircle(
                    self.picture, colour, stamp, min(radius * (1 + 2 * beyond), 900)
                )
