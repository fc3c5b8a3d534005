"""Draws an environment's cars with the app's own scene."""

from functools import lru_cache

import cornracer.app  # noqa: F401  (it hides pygame's greeting, so it must come first)

# isort: split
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
from cornracer.env.task import Task
from cornracer.sim.episodes import Episodes

SIZE = (720, 480)  # pixels
CAR_PIXELS = 24  # the length of the car
MINIMAP = Rect(SIZE[0] - 160, 10, 150, 110)
KEPT_TRACKS = 8  # whose painted tiles are kept for the next frame


def _start_fonts() -> None:
    """Make text ready to draw, also after the `pygame.quit` of another environment's `close`."""
    if not font.cache_info().currsize:
        pygame.font.init()
        pygame.register_quit(font.cache_clear)


class Renderer:
    """A camera that follows one car, with the time, the speed and a map."""

    def __init__(self, task: Task, episodes: Episodes) -> None:
        self._task, self._episodes = task, episodes
        self._ui, self._camera = Painter(Surface(SIZE), 1.0), Camera()
        self._camera.viewport, self._camera.scale = Rect((0, 0), SIZE), CAR_PIXELS / task.car.length
        self._scene = lru_cache(KEPT_TRACKS)(self._new_scene)
        self._window: Surface | None = None
        self._clock, self._dismissed = pygame.time.Clock(), False

    def frame(self, car: int) -> NDArray[np.uint8]:
        """Return a picture of one car, shape (height, width, 3)."""
        return np.ascontiguousarray(pygame.surfarray.array3d(self._draw(car)).swapaxes(0, 1))

    def show(self) -> None:
        """Draw the window, then wait for the next decision's time. Once closed, it stays so."""
        if self._dismissed:
            return
        if self._window is None or not pygame.display.get_init():  # another may have closed it
            pygame.display.init()
            pygame.display.set_caption("Corn Racer")
            self._window = pygame.display.set_mode(SIZE)
        self._window.blit(self._draw(0, with_others=True))
        pygame.display.flip()
        self._clock.tick(self._task.car.rate)
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self._dismissed = True
            self.close()

    def close(self) -> None:
        """Close the window, if there is one."""
        if self._window is not None:
            self._window = None
            pygame.display.quit()

    def _new_scene(self, track: int) -> tuple[TrackView, Minimap]:
        shown = self._task.tracks[track]
        return TrackView(shown), Minimap(self._ui, shown, MINIMAP)

    def _draw(self, car: int, with_others: bool = False) -> Surface:
        task, ui, camera = self._task, self._ui, self._camera
        episodes, outcomes = self._episodes.episodes, self._episodes.cars.outcomes.ravel()
        track, timetable = divmod(int(episodes["scenario"][car]), task.timetables)
        world, outcome = task.worlds[track], outcomes[car]
        poses = np.column_stack([outcomes["x"], outcomes["y"], outcomes["heading"]])
        poses[:, :2] += world.origin
        time_s = float(outcome["decisions"] * task.car.period)

        _start_fonts()
        view, minimap = self._scene(track)
        camera.follow(poses[car, :2])
        view.draw(ui.surface, camera)
        draw_traffic(ui.surface, camera, world, task.conditions, timetable, time_s)
        if with_others:
            others = np.flatnonzero(episodes["track"] == track)
            draw_cars(ui.surface, camera, poses[others[others != car]], task.car, theme.WHITE, 120)
        draw_main_car(ui, camera, poses[car], task.car)
        minimap.draw(ui, [(poses[car], theme.GOLD)])
        words = f"{lap_time(time_s)}   {abs(outcome['speed']) * 3.6:.0f} km/h"
        if outcome["laps"]:
            words += f"   lap {outcome['laps']} took {lap_time(episodes['lap_s'][car])}"
        ui.pill(words, (10, 10), anchor="topleft")
        return ui.surface
