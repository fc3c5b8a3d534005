"""The camera, which turns metres (y up) into pixels (y down)."""

import copy
import math

import numpy as np
import pygame
from numpy.typing import ArrayLike
from pygame import Event, Rect
from pygame.typing import Point

from cornracer.track.line import Array

Bounds = tuple[float, float, float, float]  # left, bottom, right, top

FIT_SHARE = 0.88
ZOOM_STEP = 1.25
ZOOM_OUT, CLOSEST = 6.0, 600.0  # times the fitted view, and pixels a metre


class Camera:
    """A view of the world that can be fitted, panned and zoomed."""

    def __init__(self) -> None:
        self.viewport = Rect(0, 0, 1, 1)
        self.centre = np.zeros(2)  # m, at the viewport's middle
        self.scale = 1.0  # pixels a metre
        self.fitted = True  # until it is panned or zoomed
        self._bounds: Bounds = (-1, -1, 1, 1)
        self._dragging = False

    def show(self, viewport: Rect, bounds: Bounds) -> None:
        """Fit `bounds`, in metres, into the viewport. A screen calls it in `layout`.

        A view that the user has chosen is kept, and grows and shrinks with the window.
        """
        self._bounds, self._dragging = bounds, False
        before, self.viewport = self.fitting_scale, Rect(viewport)
        self.scale = min(self.scale * (self.fitting_scale / before), CLOSEST)
        if self.fitted:
            self.refit()

    def cropped(self) -> "Camera":
        """Return the same view, for a surface that is just the viewport."""
        camera = copy.copy(self)
        camera.viewport = Rect((0, 0), self.viewport.size)
        return camera

    def refit(self) -> None:
        """Show all of the bounds again."""
        self.centre = np.reshape(self._bounds, (2, 2)).mean(axis=0)
        self.scale, self.fitted = self.fitting_scale, True

    @property
    def fitting_scale(self) -> float:
        """The pixels a metre at which the bounds fill the viewport."""
        left, bottom, right, top = self._bounds
        width, height = max(right - left, 1e-6), max(top - bottom, 1e-6)
        fit = FIT_SHARE * min(self.viewport.width / width, self.viewport.height / height)
        return min(fit, CLOSEST)

    @property
    def origin(self) -> tuple[int, int]:
        """The pixel of (0, 0). It is whole, so that cached pictures line up."""
        x, y = self.centre * self.scale
        return self.viewport.centerx - round(x), self.viewport.centery + round(y)

    def to_pixels(self, points: ArrayLike) -> Array:
        """Return points in metres, (..., 2), as pixels."""
        return np.asarray(points, float) * (self.scale, -self.scale) + self.origin

    def to_pixel(self, point: ArrayLike) -> tuple[float, float]:
        """Return the pixel of one point or pose."""
        x, y = self.to_pixels(np.asarray(point)[:2]).tolist()
        return x, y

    def to_world(self, pixels: ArrayLike) -> Array:
        """Return pixels, (..., 2), as points in metres."""
        return (np.asarray(pixels, float) - self.origin) / (self.scale, -self.scale)

    def zoom(self, factor: float, about: Point | None = None) -> None:
        """Zoom in by a factor, keeping the pixel `about` still."""
        widest = self.fitting_scale / ZOOM_OUT
        scale = min(max(self.scale * factor, widest), CLOSEST)
        fixed = self.centre if about is None else self.to_world((about[0], about[1]))
        self.centre = fixed + (self.centre - fixed) * self.scale / scale
        self.scale, self.fitted = scale, False

    def follow(self, point: ArrayLike, dt: float = math.inf, lag_s: float = 0.25) -> None:
        """Ease towards a point; without `dt`, jump there."""
        self.centre = self.centre + (np.asarray(point) - self.centre) * -math.expm1(-dt / lag_s)
        self.fitted = False

    def handle(self, event: Event, mouse: Point, buttons: tuple[int, ...] = (2, 3)) -> bool:
        """Zoom with the wheel, or pan with one of `buttons`. Return whether the view moved."""
        if event.type == pygame.MOUSEWHEEL and self.viewport.collidepoint(mouse):
            self.zoom(ZOOM_STEP ** max(min(event.y, 4), -4), mouse)
            return True
        if event.type == pygame.MOUSEBUTTONDOWN and event.button in buttons:
            self._dragging, self._grip = self.viewport.collidepoint(event.pos), event.pos
        elif event.type == pygame.MOUSEBUTTONUP and event.button in buttons:
            self._dragging = False
        elif event.type == pygame.MOUSEMOTION and self._dragging:
            self.centre = self.centre + self.to_world(self._grip) - self.to_world(event.pos)
            self._grip, self.fitted = event.pos, False
            return True
        return False
