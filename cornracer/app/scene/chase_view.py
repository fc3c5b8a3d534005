"""A picture that follows one car, for programs that have their own loop and no app round them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.fonts import font
from cornracer.app.core.painter import Painter, lap_time
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import Minimap, draw_main_car
from cornracer.app.scene.sprites import draw_cars
from cornracer.app.scene.traffic import draw_traffic
from cornracer.app.scene.view import TrackView
from cornracer.model.car import Car
from cornracer.model.conditions import Conditions
from cornracer.sim.world import World
from cornracer.track.line import Array
from cornracer.track.model import Track

SIZE = (720, 480)  # pixels
CAR_PIXELS = 24  # the length of the car
MINIMAP = Rect(SIZE[0] - 160, 10, 150, 110)
KEPT_TRACKS = 8  # whose painted tiles are kept for the next frame


class Shot(NamedTuple):
    """What one picture shows."""

    world: World
    conditions: Conditions
    seed: int  # of the traffic
    time_s: float
    pose: Array  # x, y (m) and heading (rad) of the car that is followed
    speed: float  # m/s
    laps: int
    lap_s: float  # the latest
    others: Array  # (n, 3), the poses of cars to draw faintly


def _start_fonts() -> None:
    """Make text ready to draw, also after the `pygame.quit` of another environment's `close`."""
    if not font.cache_info().currsize:
        pygame.font.init()
        pygame.register_quit(font.cache_clear)


class ChaseView:
    """A camera that follows one car, with the time, the speed and a map."""

    def __init__(self, car: Car) -> None:
        self._ui, self._camera = Painter(Surface(SIZE), 1.0), Camera()
        self._camera.viewport, self._camera.scale = Rect((0, 0), SIZE), CAR_PIXELS / car.length
        self._scene = lru_cache(KEPT_TRACKS)(self._new_scene)
        self._window: Surface | None = None
        self._clock, self._dismissed = pygame.time.Clock(), False

    def frame(self, shot: Shot) -> NDArray[np.uint8]:
        """Return the picture, shape (height, width, 3)."""
        return np.ascontiguousarray(pygame.surfarray.array3d(self._draw(shot)).swapaxes(0, 1))

    def show(self, shot: Shot) -> None:
        """Draw the window, then wait for the next decision's time. Once closed, it stays so."""
        if self._dismissed:
            return
        if self._window is None or not pygame.display.get_init():  # another may have closed it
            pygame.display.init()
            pygame.display.set_caption("Corn Racer")
            self._window = pygame.display.set_mode(SIZE)
        self._window.blit(self._draw(shot))
        pygame.display.flip()
        self._clock.tick(shot.world.car.rate)
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self._dismissed = True
            self.close()

    def close(self) -> None:
        """Close the window, if there is one."""
        if self._window is not None:
            self._window = None
            pygame.display.quit()

    def _new_scene(self, track: Track) -> tuple[TrackView, Minimap]:
        return TrackView(track), Minimap(self._ui, track, MINIMAP)

    def _draw(self, shot: Shot) -> Surface:
        _start_fonts()
        ui, camera, world = self._ui, self._camera, shot.world
        view, minimap = self._scene(world.track)
        camera.follow(shot.pose[:2])
        view.draw(ui.surface, camera)
        draw_traffic(ui.surface, camera, world, shot.conditions, shot.seed, shot.time_s)
        draw_cars(ui.surface, camera, shot.others, world.car, theme.WHITE, 120)
        draw_main_car(ui, camera, shot.pose, world.car)
        minimap.draw(ui, [(shot.pose, theme.GOLD)])
        words = f"{lap_time(shot.time_s)}   {abs(shot.speed) * 3.6:.0f} km/h"
        if shot.laps:
            words += f"   lap {shot.laps} took {lap_time(shot.lap_s)}"
        ui.pill(words, (10, 10), anchor="topleft")
        return ui.surface
