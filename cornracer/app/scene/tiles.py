"""Paints one square of the world at one zoom."""

from functools import cache

import numpy as np
import pygame
import shapely
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.scene.corn import plant_corn, row_pitch
from cornracer.app.scene.road_shapes import RoadShapes
from cornracer.track.line import Array

TILE = 192  # pixels
FINE = 2  # the road is painted this many times larger and shrunk, for smooth edges
ROW_WIDTHS = 0.26  # between rows of corn, in road widths
BARE_ROW_M = 4.0
SMALLEST_DETAIL = 9  # pixels of road width below which kerbs and markings are left out


def paint_tile(shapes: RoadShapes | None, column: int, row: int, scale: float) -> Surface:
    """Return the tile in a column and row, at `scale` pixels a metre."""
    area = Rect(column * TILE, row * TILE, TILE, TILE)
    reach = area.inflate(8, 8)
    box = np.array([reach.left, -reach.bottom, reach.right, -reach.top]) / scale
    if shapes and shapes.cleared.intersects(shapely.box(*box)):
        tile = _paint_road(shapes, area, box, scale)
    else:
        tile = Surface(area.size)
        tile.fill(theme.SOIL)
    tile.blit(_grain(), special_flags=pygame.BLEND_RGB_ADD)
    pitch = row_pitch(ROW_WIDTHS * shapes.unit if shapes else BARE_ROW_M, scale)
    plant_corn(tile, area, pitch, scale, shapes.clearing_for(pitch / scale) if shapes else None)
    return tile


def _paint_road(shapes: RoadShapes, area: Rect, box: Array, scale: float) -> Surface:
    def pixels(points: Array) -> list[list[float]]:
        return np.rint((points * (scale, -scale) - area.topleft) * FINE).tolist()

    large = Surface((TILE * FINE, TILE * FINE))
    near = np.sort(shapes.tree.query(shapely.box(*box)))
    pieces = shapely.clip_by_rect(shapes.fills[near], *box)
    covering = np.flatnonzero(shapely.area(pieces) > shapely.box(*box).area * (1 - 1e-9))
    hidden = covering[-1] + 1 if len(covering) else 0
    large.fill(shapes.fill_colours[near[hidden - 1]] if hidden else theme.SOIL)
    parts, owners = shapely.get_parts(pieces[hidden:], return_index=True)
    for part, fill in zip(parts, near[hidden:][owners], strict=True):
        if len(outline := shapely.get_coordinates(part)) > 2:
            pygame.draw.polygon(large, shapes.fill_colours[fill], pixels(outline))
    if shapes.unit * scale >= SMALLEST_DETAIL:
        seen = np.flatnonzero(((shapes.quad_highs > box[:2]) & (shapes.quad_lows < box[2:])).all(1))
        for quad, corners in zip(seen, pixels(shapes.quads[seen]), strict=True):
            pygame.draw.polygon(large, shapes.quad_colours[quad], corners)  # type: ignore[arg-type]
    return pygame.transform.smoothscale(large, area.size)


@cache
def _grain() -> Surface:
    specks = np.random.default_rng(0).integers(0, 7, (TILE, TILE, 1), np.uint8)
    return pygame.surfarray.make_surface(specks.repeat(3, axis=2)).convert(Surface((1, 1)))
