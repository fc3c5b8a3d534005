"""The cornfield and its road, drawn from cached tiles."""

import copy
import math
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product

import numpy as np
import pygame
from numpy.typing import ArrayLike
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.scene.camera import Bounds, Camera
from cornracer.app.scene.road_shapes import RoadShapes
from cornracer.app.scene.sprites import draw_bales
from cornracer.app.scene.tiles import TILE, paint_tile
from cornracer.track.model import Track

BARE_FIELD: Bounds = (-260, -150, 260, 150)
PAINT_BUDGET_S = 0.004  # a frame, while a stretched picture can stand in after a zoom
NARROWEST_ROAD = 5  # pixels
MOST_SKIDS = 3000
_RUBBER = (36, 37, 43)

Key = tuple[int, int]


@contextmanager
def clipped(surface: Surface, box: Rect) -> Iterator[None]:
    """Keep drawing inside a box for the length of a `with` block."""
    before = surface.get_clip()
    surface.set_clip(box.clip(before))
    try:
        yield
    finally:
        surface.set_clip(before)


class TrackView:
    """The picture of a track in its field, or of the bare field. Keep one for each camera."""

    def __init__(self, track: Track | None) -> None:
        self.track = track
        self.bounds: Bounds = track.tarmac.bounds if track else BARE_FIELD
        self._shapes: dict[int, RoadShapes] = {}  # by how many times too wide the road is drawn
        self._tiles: dict[Key, Surface] = {}
        self._seen: Camera | None = None
        self._stand_in: tuple[Surface, Camera] | None = None
        self._skids: deque[tuple[float, ...]] = deque(maxlen=MOST_SKIDS)

    def draw(self, surface: Surface, camera: Camera) -> None:
        """Draw the field, the road and the bales over all of the camera's viewport."""
        if self._seen and self._seen.scale != camera.scale:
            self._keep_stand_in(self._seen)
        moved = self._seen is not None and self._seen.origin != camera.origin
        self._seen = copy.copy(camera)
        if not self._paint_missing(camera) and moved:
            self._paint_ahead(camera)
        with clipped(surface, camera.viewport):
            self._compose(surface, camera)
            if self.track:
                draw_bales(surface, camera, self.track.bales, self.track.bale_radius)

    def skid(self, start: ArrayLike, end: ArrayLike, width_m: float) -> None:
        """Leave rubber on the road."""
        mark = (*np.ravel(start), *np.ravel(end), width_m)
        self._skids.append(mark)
        if self._seen:
            ends = np.reshape(mark[:4], (2, 2)) * (self._seen.scale, -self._seen.scale) // TILE
            for key in set(product(*ends.astype(int).T.tolist())) & self._tiles.keys():
                self._paint_skids((key[0], key[1]), np.array([mark]), self._seen.scale)

    def _keep_stand_in(self, seen: Camera) -> None:
        if self._stand_in is None:
            seen.viewport = Rect((0, 0), seen.viewport.size)
            picture = Surface(seen.viewport.size)
            self._compose(picture, seen)
            self._stand_in = picture, seen
        self._tiles = {}

    def _paint_missing(self, camera: Camera) -> bool:
        """From the middle outwards. Says whether there were any."""
        missing = [key for key in _keys(camera) if key not in self._tiles]
        x, y = camera.centre * camera.scale / TILE
        deadline = time.perf_counter() + PAINT_BUDGET_S
        for key in sorted(missing, key=lambda k: (k[0] + 0.5 - x) ** 2 + (k[1] + 0.5 + y) ** 2):
            self._paint(key, camera.scale)
            if self._stand_in and time.perf_counter() > deadline:
                return True
        self._stand_in = None
        return bool(missing)

    def _paint_ahead(self, camera: Camera) -> None:
        """One tile a frame just outside the view, so that a moving camera never waits for a row."""
        around = _keys(camera, TILE)
        if key := next((key for key in around if key not in self._tiles), None):
            self._paint(key, camera.scale)
        if len(self._tiles) > 4 * len(around):
            self._tiles = {key: self._tiles[key] for key in around if key in self._tiles}

    def _paint(self, key: Key, scale: float) -> None:
        self._tiles[key] = paint_tile(self._shapes_at(scale), *key, scale)
        if self._skids:
            self._paint_skids(key, np.array(self._skids), scale)

    def _shapes_at(self, scale: float) -> RoadShapes | None:
        """From far off a road would vanish, so it is drawn wider, as on a map."""
        track = self.track
        if track is None:
            return None
        times = 1 if track.outline else math.ceil(NARROWEST_ROAD / (track.width_m * scale))
        if times not in self._shapes:
            self._shapes[times] = RoadShapes(_widened(track, times) if times > 1 else track, times)
        return self._shapes[times]

    def _paint_skids(self, key: Key, marks: np.ndarray, scale: float) -> None:
        ends = marks[:, :4].reshape(-1, 2, 2) * (scale, -scale) - np.multiply(key, TILE)
        near = ((ends.max(axis=1) > -8) & (ends.min(axis=1) < TILE + 8)).all(axis=1)
        for (start, end), width in zip(ends[near].tolist(), marks[near, 4] * scale, strict=True):
            pygame.draw.aaline(self._tiles[key], _RUBBER, start, end, max(round(width), 1))

    def _compose(self, surface: Surface, camera: Camera) -> None:
        if self._stand_in:
            surface.fill(theme.mix(theme.SOIL, (90, 130, 50), 0.4), camera.viewport)
            _stretch(surface, camera, *self._stand_in)
        x, y = camera.origin
        ready = (key for key in _keys(camera) if key in self._tiles)
        surface.fblits(
            [(self._tiles[key], (x + key[0] * TILE, y + key[1] * TILE)) for key in ready]
        )


def _widened(track: Track, times: int) -> Track:
    kept = np.linspace(0, len(track.centre) - 1, len(track.centre) // times + 4).astype(int)
    widths = np.full(len(kept), times * track.width_m)
    return replace(track, centre=track.centre[kept], widths=widths)


def _keys(camera: Camera, margin: int = 0) -> list[Key]:
    (x, y), box = camera.origin, camera.viewport.inflate(2 * margin, 2 * margin)
    columns = range((box.left - x) // TILE, (box.right - 1 - x) // TILE + 1)
    return list(product(columns, range((box.top - y) // TILE, (box.bottom - 1 - y) // TILE + 1)))


def _stretch(surface: Surface, camera: Camera, picture: Surface, taken_by: Camera) -> None:
    corners = taken_by.to_pixels(
        camera.to_world([camera.viewport.topleft, camera.viewport.bottomright])
    )
    low, high = np.clip(corners, 0, picture.size).astype(int)
    at, end = camera.to_pixels(taken_by.to_world([low, high]))
    size = np.minimum(end - at, camera.viewport.size)
    if (high > low).all():
        part = picture.subsurface(Rect(low.tolist(), (high - low).tolist()))
        surface.blit(pygame.transform.scale(part, size.tolist()), at.tolist())
