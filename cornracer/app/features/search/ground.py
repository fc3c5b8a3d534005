"""Flat ground cut out of the cornfield, for maps that are not tracks."""

import numpy as np
import pygame
import shapely
from pygame import Surface

from cornracer.app.core.theme import Colour
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.view import TrackView
from cornracer.track.road import polygons_of

_CLEAR = (0, 0, 0, 0)


class Ground:
    """An area of one colour in the corn. Subclasses add markings in `decorate`."""

    def __init__(self, shape: shapely.Geometry, colour: Colour) -> None:
        parts = polygons_of(shape)
        fills = [(shapely.Polygon(part.exterior), (*colour, 255)) for part in parts]
        fills += [(shapely.Polygon(hole), _CLEAR) for part in parts for hole in part.interiors]
        fills.sort(key=lambda fill: -fill[0].area)  # so that each covers what it lies within
        self._shapes, self._colours = [s for s, _ in fills], [c for _, c in fills]
        self._corn, self._layer = TrackView(None), Surface((1, 1))
        self._painted_for: object = None

    def draw(self, surface: Surface, camera: Camera) -> None:
        """Draw the corn and the ground. The camera's viewport must be the whole of `surface`."""
        self._corn.draw(surface, camera)
        if self._painted_for != (view := view_of(camera)):
            self._painted_for, self._layer = view, Surface(surface.size, pygame.SRCALPHA)
            self._fill(camera)
            self.decorate(self._layer, camera)
        surface.blit(self._layer)

    def decorate(self, layer: Surface, camera: Camera) -> None:
        """Draw markings on `layer`, which is opaque where the ground is."""

    def _fill(self, camera: Camera) -> None:
        pieces = shapely.clip_by_rect(self._shapes, *seen_by(camera, margin=8))
        for part, owner in zip(*shapely.get_parts(pieces, return_index=True), strict=True):
            if len(outline := camera.to_pixels(shapely.get_coordinates(part))) > 2:
                pygame.draw.polygon(self._layer, self._colours[owner], outline.tolist())


def view_of(camera: Camera) -> object:
    """Return a value that is equal for cameras that see the same picture."""
    return camera.scale, camera.origin, camera.viewport.size


def seen_by(camera: Camera, margin: int = 0) -> list[float]:
    """Return a view's left, bottom, right and top in metres, with `margin` pixels to spare."""
    box = camera.viewport.inflate(2 * margin, 2 * margin)
    return camera.to_world([box.bottomleft, box.topright]).ravel().tolist()


def draw_segments(
    surface: Surface, camera: Camera, segments: np.ndarray, colour: Colour, width: int
) -> None:
    """Draw `segments`, (n, 2, 2) in metres, with round ends."""
    box = surface.get_rect().inflate(4 * width, 4 * width)
    for start, end in camera.to_pixels(segments).tolist():
        if ends := box.clipline(start, end):
            pygame.draw.aaline(surface, colour, *ends, width)
            for point in ends * (width > 2 or start == end):
                pygame.draw.aacircle(surface, colour, point, width / 2)
