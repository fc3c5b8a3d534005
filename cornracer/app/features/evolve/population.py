"""One generation's cars as they are watched."""

import cmath

import numpy as np
import pygame

from cornracer.app.core import theme
from cornracer.app.core.icons import icon
from cornracer.app.core.painter import Painter
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import (
    draw_arrow,
    draw_main_car,
    draw_marks,
    pose_between,
    seen_from,
)
from cornracer.app.scene.sprites import draw_cars
from cornracer.app.ui.genome_view import way_on
from cornracer.evolve.run import Run
from cornracer.sim.state import Floats, Status
from cornracer.track.line import Array

MOST_STEPS = 12_000  # car steps a frame; beyond it the picture runs slow rather than jerky
_RAY = (255, 236, 170)


class ShownPopulation:
    """The cars of one generation, simulated again at the pace of the picture."""

    def __init__(self, run: Run, genomes: Floats, number: int) -> None:
        self.simulator, self.genomes, self.number = run.watch(genomes), genomes, number
        self.angles = np.array(run.champion_of(number).ray_angles)
        self._is_guided = run.origin.guided
        self.followed: int | None = None
        self._car, self._owed = self.simulator.world.car, 1.0  # decisions
        self._before = self.poses = self.simulator.poses

    @property
    def time_s(self) -> float:
        """The simulated seconds since the start."""
        return max(self.simulator.decisions - 1 + self._owed, 0) * self._car.period

    @property
    def alive(self) -> int:
        """The number of cars that are still driving."""
        return int(np.count_nonzero(self.simulator.driving))

    @property
    def is_decided(self) -> bool:
        """Whether every car has stopped, or the one in focus has done its lap."""
        return not self.alive or bool(self.simulator.outcomes["laps"][self.focus])

    @property
    def has_lapped(self) -> bool:
        """Whether any car has finished a lap."""
        return bool(self.simulator.outcomes["laps"].any())

    @property
    def focus(self) -> int:
        """The index of the car being followed while it lasts, or else of the leader."""
        outcomes, driving = self.simulator.outcomes, self.simulator.driving
        if self.followed is not None and driving[self.followed]:
            return self.followed
        running = driving | (outcomes["status"] == Status.FINISHED)
        return int(np.argmax(outcomes["distance_m"] + 1e9 * running))

    def advance(self, seconds: float) -> None:
        """Drive on for some simulated seconds."""
        owed = self._owed + seconds / self._car.period
        decisions, self._owed = min(int(owed), max(MOST_STEPS // max(self.alive, 1), 1)), owed % 1
        if decisions:
            self.simulator.step(decisions - 1)
            self._before = self.simulator.poses
            self.simulator.step()
        self.poses = pose_between(self._before, self.simulator.poses, self._owed)

    def car_near(self, place: Array, reach: float) -> int | None:
        """Return the index of the nearest car or wreck within `reach` metres of a place."""
        apart = np.hypot(*(self.poses[:, :2] - place).T)
        return int(apart.argmin()) if apart.min() <= reach else None

    def draw(self, ui: Painter, camera: Camera, lit_ray: int | None = None) -> None:
        """Draw the cars, the crashes, and the rays of the car in focus."""
        status, focus = self.simulator.outcomes["status"], self.focus
        out = (status == Status.CRASHED) | (status == Status.STALLED)
        draw_marks(ui, camera, self.poses[out, :2], icon("close", ui.px(14), theme.PINK))
        draw_cars(ui.surface, camera, self.poses[~out], self._car, theme.SKY)
        if status[focus] == Status.DRIVING:
            self._draw_rays(ui, camera, focus, lit_ray)
        draw_main_car(ui, camera, self.poses[focus], self._car)

    def _aim(self, car: int) -> complex:
        """Return where a car heads for, as far as its target speed goes in a second, in m."""
        simulator = self.simulator
        if self._is_guided:
            return cmath.rect(simulator["speed_command"][car], way_on(simulator, car))
        return (
            complex(simulator["forward"][car], simulator["leftward"][car]) * self._car.classic_gain
        )

    def _draw_rays(self, ui: Painter, camera: Camera, car: int, lit_ray: int | None) -> None:
        def pixels(offsets: np.ndarray | complex) -> Array:
            """From complex metres ahead and to the left of the laser."""
            return seen_from(camera, self.poses[car], self._car.laser_offset + offsets)

        centre = pixels(0).tolist()
        hits = pixels(self.simulator.scan(self.angles, car) * np.exp(1j * self.angles))
        for ray, hit in enumerate(hits.tolist()):
            lit = ray == lit_ray
            pygame.draw.aaline(
                ui.surface, theme.WHITE if lit else _RAY, centre, hit, ui.px(4) if lit else 1
            )
            pygame.draw.circle(ui.surface, _RAY, hit, ui.px(2.5))
        ahead = self._aim(car)
        ahead *= min(1, ui.px(160) / camera.scale / max(abs(ahead), 1e-9))
        draw_arrow(ui.surface, centre, pixels(np.array(ahead)), theme.GOLD, ui.px(3))
