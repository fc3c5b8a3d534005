"""Draws a grid race: the squared paper, the moves so far and the moves on offer."""

import math
from collections.abc import Sequence

import numpy as np
import pygame
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter
from cornracer.app.features.search.ground import Ground, draw_segments, seen_by
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import draw_arrow
from cornracer.app.scene.sprites import draw_cars
from cornracer.challenges.grid_race.game import Turn
from cornracer.challenges.grid_race.problem import Problem
from cornracer.challenges.grid_race.rules import REST, Pair
from cornracer.challenges.grid_race.strategy import State
from cornracer.challenges.grid_race.summary import Choice
from cornracer.model.car import ROAD

PAPER, INK = (250, 246, 230), (38, 48, 66)
SAFE, RISKY, FATAL = (0, 150, 110), (226, 160, 20), (205, 80, 20)
_RULING = (205, 220, 238)  # multiplies the paper, and so leaves the corn alone
_FINEST_RULING, _FINEST_ARROW = 5, 10  # pixels a square
_TRAIL = 400  # turns
_CAR = ROAD.changed(length=1.5, width=0.68)  # in squares


class Paper(Ground):
    """The squared paper with a problem's walls, start and finish."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.enclosure, PAPER)
        self._problem = problem

    def decorate(self, layer: Surface, camera: Camera) -> None:
        if camera.scale >= _FINEST_RULING:
            _rule(layer, camera)
        self._mark_finish(layer, camera)
        draw_segments(layer, camera, self._problem.barriers, INK, _pen(camera, 0.16))
        start = camera.to_pixel(self._problem.start)
        pygame.draw.aacircle(layer, INK, start, _pen(camera, 0.3), _pen(camera, 0.06))

    def _mark_finish(self, layer: Surface, camera: Camera) -> None:
        """A chequered line, and a dot wherever a stop wins."""
        ends = np.array(self._problem.finish)
        (left, bottom), (right, top) = ends.min(axis=0) - 1, ends.max(axis=0) + 2
        places = np.mgrid[left:right, bottom:top].reshape(2, -1)
        winning = places.T[self._problem.at_finish(places)]
        for at in camera.to_pixels(winning).tolist():
            pygame.draw.aacircle(layer, theme.mix(PAPER, SAFE, 0.4), at, _pen(camera, 0.2))
        count = max(round(4 * math.dist(*ends)), 1)
        step = (ends[1] - ends[0]) / count
        side = step[::-1] * (-1, 1)
        for index, lane in np.ndindex(count, 2):
            corner = ends[0] + index * step + (lane - 1) * side
            quad = camera.to_pixels([corner, corner + step, corner + step + side, corner + side])
            pygame.draw.polygon(layer, (INK, theme.WHITE)[(index + lane) % 2], quad.tolist())


def _rule(layer: Surface, camera: Camera) -> None:
    left, bottom, right, top = map(math.ceil, seen_by(camera))
    (x, y), scale = camera.origin, camera.scale
    lines = [Rect(round(x + i * scale), 0, 1, layer.height) for i in range(left, right)]
    lines += [Rect(0, round(y - i * scale), layer.width, 1) for i in range(bottom, top)]
    for line in lines:
        layer.fill(_RULING, line, pygame.BLEND_RGB_MULT)


def _pen(camera: Camera, squares: float) -> int:
    """Pixels, for a mark that grows with the zoom only so far."""
    return max(round(squares * min(camera.scale, camera.viewport.height / 16)), 2)


def draw_trail(surface: Surface, camera: Camera, turns: Sequence[Turn]) -> None:
    """Draw each move in blue, and in red the error that bent it."""
    turns = turns[-_TRAIL:]
    moves = np.reshape([(turn.origin, turn.landing.position) for turn in turns], (-1, 2, 2))
    errors = np.reshape([(t.aim, t.landing.position) for t in turns if t.error != REST], (-1, 2, 2))
    for aim, landing in camera.to_pixels(errors).tolist() if camera.scale > _FINEST_ARROW else ():
        draw_arrow(surface, aim, landing, theme.mix(PAPER, FATAL, 0.75), _pen(camera, 0.06))
    draw_segments(surface, camera, moves, theme.BLUE, _pen(camera, 0.09))
    for at in camera.to_pixels(moves[:, 1]).tolist():
        pygame.draw.aacircle(surface, theme.BLUE, at, _pen(camera, 0.13))


def draw_car(surface: Surface, camera: Camera, place: pygame.Vector2, facing: Pair) -> None:
    """Draw the car at a place in squares."""
    draw_cars(surface, camera, (place.x, place.y, math.atan2(facing[1], facing[0])), _CAR)


def draw_crash(ui: Painter, camera: Camera, place: pygame.Vector2) -> None:
    """Draw a burst where the car hit a wall."""
    middle, reach = (
        pygame.Vector2(camera.to_pixel((place.x, place.y))),
        _pen(camera, 1.3) + ui.px(6),
    )
    for colour, size in ((FATAL, 1.0), (theme.GOLD, 0.55)):
        spikes = [pygame.Vector2(reach * size / (1 + i % 2), 0).rotate(20 * i) for i in range(18)]
        pygame.draw.polygon(ui.surface, colour, [middle + spike for spike in spikes])


def draw_choice(ui: Painter, camera: Camera, choice: Choice, hints: bool) -> None:
    """Draw a possible move as a ring, or with `hints` as its prospects."""
    at, radius = camera.to_pixel(choice.aim), _pen(camera, 0.4)
    if not hints:
        pygame.draw.aacircle(ui.surface, PAPER, at, _pen(camera, 0.24))
        pygame.draw.aacircle(ui.surface, theme.BLUE, at, _pen(camera, 0.24), _pen(camera, 0.07))
    elif choice.moves or choice.odds:
        pygame.draw.aacircle(ui.surface, SAFE if choice.moves else RISKY, at, radius)
        figure = choice.moves or math.floor(100 * (choice.odds or 0))
        size = radius * (1.15 if figure < 100 else 0.9) / ui.scale
        if size > 6:
            ink = theme.WHITE if choice.moves else INK
            ui.text(str(figure), at, size, ink, bold=True, anchor="center")
    else:
        ui.icon("close", at, 1.4 * radius / ui.scale, FATAL)


def draw_intent(
    ui: Painter, camera: Camera, problem: Problem, state: State, choice: Choice
) -> None:
    """Draw the move under the pointer, and each place where the opponent could put the car."""
    origin = camera.to_pixel(state.position)
    draw_arrow(ui.surface, origin, camera.to_pixel(choice.aim), INK, _pen(camera, 0.08))
    for place in choice.landings:
        colour = FATAL if problem.crashes(state.position, place) else INK
        pygame.draw.aacircle(ui.surface, colour, camera.to_pixel(place), _pen(camera, 0.47), 2)
