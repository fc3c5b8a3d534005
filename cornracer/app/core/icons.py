"""Icons on a 24 × 24 grid. Parts: L a line, F a filled polygon, O a ring, D a disc."""

from functools import lru_cache
from itertools import pairwise

import pygame

from cornracer.app.core.theme import Colour

ICONS = {
    "back": "L 15 5 8 12 15 19",
    "next": "L 9 5 16 12 9 19",
    "up": "L 12 20 12 5; L 6 11 12 5 18 11",
    "play": "F 7 4 20 12 7 20",
    "pause": "F 6 5 10 5 10 19 6 19; F 14 5 18 5 18 19 14 19",
    "skip": "F 5 5 15 12 5 19; L 18 6 18 18",
    "restart": "L 5 9 8 5.5 12 4.5 16.5 6 19.5 10.5 19 15.5 15 19.5 10 19.5 6 16.5;"
    "L 4 4 4.5 9.5 10 9.5",
    "undo": "L 9 5 4 10 9 15; L 4 10 15 10 18.5 11.5 20 15 18.5 18.5 15 20 11 20",
    "redo": "L 15 5 20 10 15 15; L 20 10 9 10 5.5 11.5 4 15 5.5 18.5 9 20 13 20",
    "plus": "L 12 6 12 18; L 6 12 18 12",
    "minus": "L 6 12 18 12",
    "close": "L 6 6 18 18; L 18 6 6 18",
    "check": "L 5 13 10 18 19 7",
    "pencil": "L 4 20 5 15 16 4 20 8 9 19 4 20; L 13.5 6.5 17.5 10.5",
    "move": "L 12 3 12 21; L 3 12 21 12; L 9 6 12 3 15 6; L 9 18 12 21 15 18; L 6 9 3 12 6 15;"
    "L 18 9 21 12 18 15",
    "bale": "O 12 12 9; O 12 12 4.5",
    "flag": "L 5 21 5 4; F 5 4 20 4 16.5 8.5 20 13 5 13",
    "swap": "L 4 8 20 8; L 16 4 20 8 16 12; L 20 16 4 16; L 8 12 4 16 8 20",
    "wheel": "O 12 12 10; D 12 12 3; L 3 11 21 11; L 12 12 12 21",
    "evolve": "L 3 19 9 12 13 15 21 5; L 15 5 21 5 21 11",
    "eye": "L 2 12 7 7 12 5.5 17 7 22 12 17 17 12 18.5 7 17 2 12; D 12 12 3.5",
    "settings": "L 4 6 20 6; L 4 12 20 12; L 4 18 20 18; D 9 6 3; D 16 12 3; D 8 18 3",
    "save": "L 12 4 12 15; L 7 10 12 15 17 10; L 4 16 4 20 20 20 20 16",
    "share": "L 18 6 6 12 18 18; D 6 12 3; D 18 6 3; D 18 18 3",
    "folder": "L 3 19 3 5 9 5 11 8 21 8 21 19 3 19",
    "file": "L 6 3 14 3 19 8 19 21 6 21 6 3; L 13 3 13 9 19 9",
    "trash": "L 4 7 20 7; L 9 7 9 4 15 4 15 7; L 6 7 7 20 17 20 18 7",
    "camera": "L 3 8 7 8 9 5 15 5 17 8 21 8 21 19 3 19 3 8; O 12 13 4",
    "film": "L 3 5 21 5 21 19 3 19 3 5; F 10 8.5 16 12 10 15.5",
    "chart": "L 4 4 4 20 20 20; L 8 15 12 10 15 13 20 6",
    "sound": "F 3 9 7 9 13 4 13 20 7 15 3 15; L 16 9 17 12 16 15; L 19 6 21 12 19 18",
    "mute": "F 3 9 7 9 13 4 13 20 7 15 3 15; L 16 9 22 15; L 22 9 16 15",
    "fit": "L 4 9 4 4 9 4; L 15 4 20 4 20 9; L 20 15 20 20 15 20; L 9 20 4 20 4 15",
    "target": "O 12 12 8; D 12 12 3; L 12 2 12 5; L 12 19 12 22; L 2 12 5 12; L 19 12 22 12",
    "dice": "L 4 4 20 4 20 20 4 20 4 4; D 8.5 8.5 1.7; D 12 12 1.7; D 15.5 15.5 1.7",
    "trophy": "F 7 3 17 3 17 11 14 15 10 15 7 11; L 12 15 12 20; L 8 20 16 20; L 7 6 3 6 4 10 8 12;"
    "L 17 6 21 6 20 10 16 12",
    "garage": "L 3 20 3 9 12 4 21 9 21 20; L 7 20 7 12 17 12 17 20; L 7 16 17 16",
    "car": "L 2 16 2 12 6 11 9 6 15 6 18 11 22 12 22 16 2 16; D 7 17 3; D 17 17 3",
    "route": "D 5 19 3; D 19 5 3; L 5 19 15 19 18 17 18 14 15 12 9 12 6 10 6 7 9 5 19 5",
    "grid": "L 4 4 20 4 20 20 4 20 4 4; L 4 12 20 12; L 12 4 12 20",
    "warning": "L 12 3 22 20 2 20 12 3; L 12 10 12 13.5; D 12 16.8 1.2",
    "text": "L 2 19 8 5 14 19; L 4.5 14.5 11.5 14.5; L 16 19 19 11 22 19; L 17.5 17 20.5 17",
    "genes": "L 3 12 21 12; F 4 5 8 5 8 12 4 12; F 10 12 14 12 14 20 10 20;F 16 7 20 7 20 12 16 12",
    "down": "L 12 4 12 19; L 6 13 12 19 18 13",
    "person": "D 12 7 4.5; F 4 21 5 16 9 13.5 15 13.5 19 16 20 21",
}
_FINE = 8  # pixels to a grid step before shrinking


@lru_cache(maxsize=512)
def icon(name: str, size: int, colour: Colour) -> pygame.Surface:
    """Return an icon of `ICONS` as a square picture, `size` pixels wide."""
    large = pygame.Surface((24 * _FINE, 24 * _FINE), pygame.SRCALPHA)
    large.fill((*colour, 0))
    for kind, *words in map(str.split, ICONS[name].split(";")):
        values = [float(word) * _FINE for word in words]
        points = list(zip(values[::2], values[1::2], strict=False))
        if kind == "F":
            pygame.draw.polygon(large, colour, points)
        elif kind == "L":
            _stroke(large, colour, points)
        else:
            pygame.draw.circle(large, colour, points[0], values[2], 2 * _FINE * (kind == "O"))
    return pygame.transform.smoothscale(large, (size, size))


def _stroke(surface: pygame.Surface, colour: Colour, points: list[tuple[float, float]]) -> None:
    for start, end in pairwise(points):
        steps = int(pygame.Vector2(start).distance_to(end) / 3) + 1
        for step in range(steps + 1):
            pygame.draw.circle(
                surface, colour, pygame.Vector2(start).lerp(end, step / steps), _FINE
            )
