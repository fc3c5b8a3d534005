"""The home screen's banner: the name, and cars on a winding road."""

from functools import lru_cache

import numpy as np
import pygame
from pygame import Rect, Surface

from cornracer.app.core import theme, typesetting
from cornracer.app.core.painter import Painter
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.sprites import draw_cars
from cornracer.app.scene.view import TrackView, clipped
from cornracer.model.car import ROAD
from cornracer.track.line import points_at, resample
from cornracer.track.model import Track

HEIGHT_M = 24.0
# Each car's head start in m, its lane in m to the left, and its speed in m/s.
_CARS = ((190, 2.6, 19), (205, -2.6, 16), (120, 0, 22), (250, 2.6, 19), (60, -2.6, 16), (20, 0, 22))

_X = np.linspace(-170, 170, 200)
_LINE = resample(np.column_stack([_X, 4.2 * np.sin(_X / 12)]), 1.0, closed=False)
_ROAD = Track("banner", _LINE, np.full(len(_LINE), 10.0), closed=False)


def draw_banner(ui: Painter, box: Rect, time_s: float) -> None:
    """Draw the banner as it is `time_s` seconds after the start."""
    camera = _camera(box)
    ui.surface.blit(_field(box.size), box)
    with clipped(ui.surface, box):
        for (start, aside, speed), colour in zip(_CARS, theme.CAR_COLOURS, strict=False):
            along = (start + speed * time_s) % (_ROAD.length_m - 2)
            (x, y), (next_x, next_y) = points_at(_LINE, np.array([along, along + 2]))
            draw_cars(
                ui.surface, camera, (x, y + aside, np.arctan2(next_y - y, next_x - x)), ROAD, colour
            )
    ui.surface.blit(_title(box.height), box)


def _camera(box: Rect) -> Camera:
    camera = Camera()
    camera.viewport, camera.scale = box, box.height / HEIGHT_M
    return camera


@lru_cache(maxsize=1)
def _field(size: tuple[int, int]) -> Surface:
    picture = Surface(size)
    TrackView(_ROAD).draw(picture, _camera(picture.get_rect()))
    return picture


@lru_cache(maxsize=1)
def _title(height: int) -> Surface:
    """The name on a shade that fades out to the right."""
    shade = Surface((round(height * 5.2), height), pygame.SRCALPHA)
    shade.fill(theme.NIGHT)
    fade = np.clip(np.linspace(2.1, 0, shade.width), 0, 1)
    pygame.surfarray.pixels_alpha(shade)[:] = (255 * fade**2 * (3 - 2 * fade))[:, None]
    large, x = round(height * 0.42), height * 0.16
    corn = shade.blit(
        typesetting.line("CORN ", large, theme.GOLD, "BoldItalic"), (x, height * 0.12)
    )
    shade.blit(typesetting.line("RACER", large, theme.TEXT, "BoldItalic"), corn.topright)
    motto = "Draw a track. Drive it. Evolve a car that beats you."
    shade.blit(
        typesetting.line(motto, round(height * 0.113), theme.MUTED), (x * 1.1, height * 0.66)
    )
    return shade
