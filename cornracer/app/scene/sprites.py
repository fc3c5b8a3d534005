"""Cars, tractors and hay bales, seen from above."""

import math
from functools import lru_cache

import numpy as np
import pygame
from numpy.typing import ArrayLike
from pygame import Surface

from cornracer.app.core import theme
from cornracer.app.core.theme import Colour
from cornracer.app.scene.camera import Camera
from cornracer.model.car import Car

SHORTEST_CAR = 17  # pixels at a viewport 800 high; a car is never drawn too small to see
LONGEST_SPRITE = 700
_GLASS, _TYRE = (28, 40, 54), (20, 20, 22)


def draw_cars(
    surface: Surface,
    camera: Camera,
    poses: ArrayLike,
    car: Car,
    colour: Colour = theme.GOLD,
    alpha: int = 255,
) -> None:
    """Draw cars. `poses` is one x, y and heading (m, m, rad), or (n, 3) of them."""
    _draw_vehicles(surface, camera, poses, ("car", colour, alpha), (car.length, car.width))


def draw_tractors(
    surface: Surface, camera: Camera, poses: ArrayLike, size: tuple[float, float]
) -> None:
    """Draw tractors at (n, 3) poses. `size` is their length and width in metres."""
    _draw_vehicles(surface, camera, poses, ("tractor", (206, 62, 44), 255), size)


def draw_bales(surface: Surface, camera: Camera, places: ArrayLike, radius: float) -> None:
    """Draw hay bales at (n, 2) places. `radius` is in metres."""
    if np.size(places):
        sprite = _bale(min(max(round(2 * radius * camera.scale), 6), LONGEST_SPRITE))
        corners = camera.to_pixels(np.reshape(places, (-1, 2))) - sprite.width / 2
        surface.fblits([(sprite, corner) for corner in corners.clip(-1e6, 1e6).tolist()])


def _draw_vehicles(
    surface: Surface,
    camera: Camera,
    poses: ArrayLike,
    look: tuple[str, Colour, int],
    size: tuple[float, float],
) -> None:
    rows = np.reshape(poses, (-1, 3))
    shortest = SHORTEST_CAR * max(camera.viewport.height / 800, 0.7)
    length = round(min(max(size[0] * camera.scale, shortest), LONGEST_SPRITE))
    shape = length, round(length * size[1] / size[0])
    steps = 48 if length < 32 else 240
    at, box = camera.to_pixels(rows[:, :2]), camera.viewport.inflate(2 * length, 2 * length)
    seen = ((at > box.topleft) & (at < box.bottomright)).all(axis=1)
    turns = (np.rint(rows[seen, 2] * steps / math.tau).astype(int) % steps).tolist()
    turned = _turned_small if length < 100 else _turned_large
    sprites = {turn: turned(look, shape, 360 * turn / steps) for turn in set(turns)}
    corners = np.rint(at[seen] - _side(length) / 2).tolist()
    surface.fblits(zip(map(sprites.__getitem__, turns), corners, strict=True))


def _side(length: int) -> int:
    return round(length * 1.35) + 2


def _turned(look: tuple[str, Colour, int], shape: tuple[int, int], degrees: float) -> Surface:
    """The shadow falls the same way whatever the heading."""
    body = pygame.transform.rotozoom(_body(look[0], look[1], shape), degrees, 1)
    shadow = body.copy()
    shadow.fill((0, 0, 0, 95), special_flags=pygame.BLEND_RGBA_MULT)
    side = 2 * _side(shape[0])
    large = Surface((side, side), pygame.SRCALPHA)
    box = body.get_rect(center=(side // 2, side // 2))
    large.blit(shadow, box.move(shape[0] * 0.12, shape[0] * 0.14))
    large.blit(body, box)
    large.fill((255, 255, 255, look[2]), special_flags=pygame.BLEND_RGBA_MULT)
    return pygame.transform.smoothscale(large, (side // 2, side // 2))


_turned_small, _turned_large = lru_cache(1500)(_turned), lru_cache(48)(_turned)


@lru_cache(maxsize=64)
def _body(kind: str, colour: Colour, shape: tuple[int, int]) -> Surface:
    """Twice its size on screen, heading right."""
    master = Surface((420, 180), pygame.SRCALPHA)
    (_paint_car if kind == "car" else _paint_tractor)(master, colour)
    framed = Surface((2 * shape[0] + 4, 2 * shape[1] + 4), pygame.SRCALPHA)
    framed.blit(pygame.transform.smoothscale(master, (2 * shape[0], 2 * shape[1])), (2, 2))
    return framed


def _mirrored(half: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return half + [(x, 180 - y) for x, y in reversed(half)]


def _paint_car(master: Surface, colour: Colour) -> None:
    dark, light = theme.mix(colour, _TYRE, 0.4), theme.mix(colour, theme.WHITE, 0.25)
    for x in (52, 288):
        pygame.draw.rect(master, _TYRE, (x, 0, 76, 180), border_radius=14)
    hull = [(8, 44), (28, 18), (120, 10), (190, 18), (270, 14), (350, 12), (398, 30), (419, 64)]
    layers = (
        (dark, hull),
        (colour, [(x - 4 * (x > 380), y + 9) for x, y in hull]),
        (theme.mix(colour, theme.WHITE, 0.75), [(10, 76), (414, 76)]),
        (_GLASS, [(82, 52), (130, 34), (250, 30), (288, 42), (300, 70)]),
        (light, [(128, 50), (140, 44), (228, 44), (238, 66)]),
        (theme.mix(colour, theme.WHITE, 0.8), [(128, 76), (238, 76)]),
        (_TYRE, [(0, 16), (34, 12)]),
        (dark, [(6, 22), (28, 20)]),
    )
    for paint, half in layers:
        pygame.draw.polygon(master, paint, _mirrored(half))
    for y in (32, 124):
        pygame.draw.ellipse(master, (255, 250, 220), (368, y, 32, 24))


def _paint_tractor(master: Surface, colour: Colour) -> None:
    pygame.draw.rect(master, _TYRE, (310, 16, 92, 148), border_radius=14)
    pygame.draw.rect(master, _TYRE, (0, 0, 170, 180), border_radius=18)
    for x in range(14, 160, 24):
        pygame.draw.rect(master, (62, 62, 66), (x, 0, 9, 180))
    pygame.draw.rect(master, colour, (150, 50, 270, 80), border_radius=22)
    pygame.draw.rect(master, theme.mix(colour, _TYRE, 0.35), (250, 80, 160, 20), border_radius=8)
    pygame.draw.rect(master, colour, (24, 28, 150, 124), border_radius=14)
    pygame.draw.rect(master, _GLASS, (50, 38, 168, 104), border_radius=16)
    pygame.draw.rect(master, theme.WHITE, (62, 46, 126, 88), border_radius=14)
    pygame.draw.circle(master, _TYRE, (250, 60), 13)


@lru_cache(maxsize=8)
def _bale(diameter: int) -> Surface:
    master = Surface((260, 260), pygame.SRCALPHA)
    pygame.draw.circle(master, (0, 0, 0, 90), (148, 152), 100)
    pygame.draw.circle(master, (172, 128, 44), (130, 130), 100)
    pygame.draw.circle(master, (236, 198, 98), (130, 130), 90)
    middle = pygame.Vector2(130)
    coil = [middle + pygame.Vector2(turn / 17, 0).rotate(turn) for turn in range(0, 1440, 12)]
    pygame.draw.lines(master, (192, 148, 56), False, coil, 7)
    return pygame.transform.smoothscale(master, (round(diameter * 1.3),) * 2)


def window_icon() -> Surface:
    """Return the program's icon."""
    picture = Surface((128, 128), pygame.SRCALPHA)
    pygame.draw.aacircle(picture, theme.SOIL, (64, 64), 62)
    car = _turned(("car", theme.GOLD, 255), (100, 44), 40)
    picture.blit(car, car.get_rect(center=(64, 64)))
    return picture
