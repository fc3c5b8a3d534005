"""The start, the goal and the rival: what the mouse moves on the route screen."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pygame
import shapely
from pygame import Event, Rect

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter
from cornracer.app.features.search.route_state import RouteState
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.sprites import draw_cars
from cornracer.challenges.route.maps import Point
from cornracer.model.car import ROAD
from cornracer.track.line import Array

GRIP = 18  # design units
_LOOKS = {"start": (theme.GREEN, "play"), "goal": (theme.PINK, "flag")}


class Markers:
    """The three markers, and the one that the mouse holds."""

    def __init__(self, screen: RouteState) -> None:
        self._screen, self.held = screen, ""
        self._route: Array | None = None  # as it was when the rival was picked up

    @property
    def dock(self) -> Rect:
        """The box in which the rival waits while it is off the map."""
        px, field = self._screen.px, self._screen.field
        return Rect(field.left + px(10), field.bottom - px(52), px(216), px(42))

    def handle(self, event: Event) -> None:
        """Drag or place a marker."""
        if event.type == pygame.MOUSEMOTION and self.held:
            self._move(self.held, event.pos, at_once=True)
        elif getattr(event, "button", None) == pygame.BUTTON_LEFT:
            if event.type == pygame.MOUSEBUTTONUP:
                self.held = ""
            elif event.type == pygame.MOUSEBUTTONDOWN:
                self._press(event.pos)

    def draw(self, ui: Painter, camera: Camera) -> None:
        """Draw the markers on the map."""
        query = self._screen.query
        if query.rival:
            length, width = query.rival_size
            car = ROAD.changed(length=length, width=width)
            draw_cars(ui.surface, camera, query.rival, car, theme.RED)
        for name, (colour, icon) in _LOOKS.items():
            at = camera.to_pixel(getattr(query, name))
            if camera.viewport.collidepoint(at):
                pygame.draw.aacircle(ui.surface, theme.NIGHT, at, ui.px(14))
                pygame.draw.aacircle(ui.surface, colour, at, ui.px(12))
                ui.icon(icon, at, 15, theme.NIGHT)

    def draw_dock(self, ui: Painter) -> None:
        """Draw the rival's box."""
        dock, parked = self.dock, self._screen.query.rival is None
        lit = dock.collidepoint(self._screen.host.mouse)
        ui.panel(dock, theme.RAISED if lit else theme.NIGHT, 21, alpha=235)
        bay = Camera()
        bay.show(Rect(dock.x + ui.px(12), dock.y, ui.px(44), dock.height), (-2.1, -1, 2.1, 1))
        draw_cars(ui.surface, bay, (0, 0, 0), ROAD, theme.RED, 255 if parked else 70)
        words = "Drag onto the route" if parked else "Take the rival off"
        at, width = (dock.x + ui.px(64), dock.centery), dock.width - ui.px(70)
        ui.text(words, at, 14, anchor="midleft", width=width)

    def _press(self, pixel: tuple[int, int]) -> None:
        screen = self._screen
        self.held = "rival" if self.dock.collidepoint(pixel) else self._under(pixel)
        if self.held == "rival":
            route = screen.session.routes.get(screen.method)
            self._route = route.points if route else None
            if self.dock.collidepoint(pixel):
                self._move("rival", pixel, at_once=True)
        elif not self.held and screen.camera.viewport.collidepoint(pixel):
            if self._move(screen.tool, pixel, at_once=False):
                screen.tool = "goal" if screen.tool == "start" else "start"
            else:
                screen.host.toast(f"The {screen.tool} must be on open ground.")

    def _under(self, pixel: tuple[int, int]) -> str:
        screen = self._screen
        for name in (*_LOOKS, "rival"):
            half = screen.query.rival_size[0] * screen.camera.scale / 2 if name == "rival" else 0
            place, grip = getattr(screen.query, name), max(screen.px(GRIP), half)
            if place and math.dist(screen.camera.to_pixel(place), pixel) < grip:
                return name
        return ""

    def _move(self, name: str, pixel: tuple[int, int], at_once: bool) -> bool:
        """Says whether the marker can go there."""
        screen = self._screen
        x, y = screen.camera.to_world(pixel).tolist()
        place: Any = (x, y)
        if name == "rival":
            in_view = screen.camera.viewport.collidepoint(pixel)
            in_dock = self.dock.collidepoint(pixel)
            place = (x, y, self._across_route(place)) if in_view and not in_dock else None
        elif not shapely.contains_xy(screen.query.area.free, x, y):
            return False
        if place != getattr(screen.query, name):
            screen.change(replace(screen.query, **{name: place}), at_once)
        return True

    def _across_route(self, place: Point) -> float:
        """The heading at which the rival blocks the most."""
        if self._route is None:
            return 0.0
        nearest = int(np.argmin(np.hypot(*(self._route - place).T)))
        stretch = self._route[max(nearest - 6, 0) : nearest + 7]
        dx, dy = stretch[-1] - stretch[0]
        return math.atan2(dx, -dy)
