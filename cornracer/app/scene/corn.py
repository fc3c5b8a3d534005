"""Rows of corn. Plants keep to a range of sizes on screen, so the field reads at any zoom."""

import math
import random
from functools import cache, lru_cache

import numpy as np
import pygame
import shapely
from pygame import Rect, Surface, Vector2

KINDS = 12
SMALLEST_ROW, LARGEST_ROW = 15, 60  # pixels
PLANTS_ALONG = 0.56  # of the distance between rows
_MASTER = 128  # pixels


def row_pitch(row_m: float, scale: float) -> float:
    """Return the pixels between rows that are `row_m` apart, kept within a legible range."""
    pitch = max(row_m * scale, SMALLEST_ROW)
    return pitch / 2 ** max(math.ceil(math.log2(pitch / LARGEST_ROW)), 0)


def plant_corn(
    tile: Surface, area: Rect, pitch: float, scale: float, cleared: shapely.Geometry | None
) -> None:
    """Draw corn on a tile.

    `area` is the tile's place in pixels from the origin. Nothing grows in `cleared`.
    """
    step = pitch * PLANTS_ALONG
    columns = np.arange(math.floor((area.left - pitch) / step), (area.right + pitch) / step)
    rows = np.arange(math.floor(area.top / pitch) - 1, area.bottom / pitch + 1)
    column, row = (grid.ravel() for grid in np.meshgrid(columns, rows))
    chance = np.sin(column * 12.9898 + row * 78.233) * 43758.5453 % 1
    x = (column + chance * 17 % 1 * 0.5) * step
    y = (row + chance * 131 % 1 * 0.16) * pitch
    ripeness = np.sin(column * 0.05 + np.sin(row * 0.11) * 2) * np.sin(row * 0.083 + column * 0.013)
    shares = 0.5 + 0.3 * ripeness + 0.55 * (chance - 0.5)
    kinds = np.clip(shares * KINDS, 0, KINDS - 1).astype(int)
    grows = slice(None) if cleared is None else ~shapely.contains_xy(cleared, x / scale, -y / scale)
    sprites = _plants(round(pitch * 1.35))
    corners = np.floor(np.column_stack([x, y]) - sprites[0].width / 2).astype(int) - area.topleft
    tile.fblits(
        zip([sprites[k] for k in kinds[grows].tolist()], corners[grows].tolist(), strict=True)
    )


@lru_cache(maxsize=8)
def _plants(size: int) -> list[Surface]:
    """Far away they fade into the ground, so that the field stays calm behind small cars."""
    plants = [pygame.transform.smoothscale(_plant(kind), (size, size)) for kind in range(KINDS)]
    for plant in plants:
        plant.fill((255, 255, 255, min(110 + 3 * size, 255)), special_flags=pygame.BLEND_RGBA_MULT)
    return plants


@cache
def _plant(kind: int) -> Surface:
    """Seen from above: leaves round a tassel, and a shadow. Later kinds are riper."""
    draw, middle = random.Random(kind), Vector2(_MASTER * 0.47)
    plant = Surface((_MASTER, _MASTER), pygame.SRCALPHA)
    plant.fill((50, 80, 34, 0))
    green = pygame.Color(70, 122, 48).lerp((136, 158, 56), kind / (KINDS - 1))
    first = draw.uniform(0, 360)
    tips = [
        Vector2(_MASTER * draw.uniform(0.33, 0.44), 0).rotate(first + 137.5 * i) for i in range(8)
    ]
    for tip in tips:
        pygame.draw.polygon(plant, (22, 40, 20, 130), _leaf(middle + Vector2(_MASTER * 0.07), tip))
    for height, tip in enumerate(tips):
        pygame.draw.polygon(
            plant, green.lerp((20, 50, 24), 0.3 - height * 0.04), _leaf(middle, tip)
        )
    pygame.draw.circle(plant, green.lerp((245, 215, 100), 0.7), middle, _MASTER * 0.04)
    return plant


def _leaf(root: Vector2, tip: Vector2) -> list[Vector2]:
    side = tip.rotate(90)
    outline = ((0, 0), (0.3, 0.17), (0.65, 0.19), (1, 0.1), (0.65, -0.05), (0.3, -0.1))
    return [root + tip * along + side * across for along, across in outline]
