"""Draws a car from above and to scale, and lists its key figures."""

import cmath
import math

import numpy as np
import pygame
from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.model.car import Car

VIEW_RADIUS = 0.62  # car lengths; the laser's true range would dwarf the car
_KEY = (("Laser's view", theme.SKY), ("Full steering", theme.GOLD), ("Axles", theme.TEXT))


class _Plan:
    """Draws shapes whose points are complex: metres ahead of the body's centre, and to its left."""

    def __init__(self, ui: Painter, centre: complex, scale: float) -> None:
        self._ui, self._centre, self._scale = ui, centre, scale

    def pixel(self, place: complex) -> tuple[float, float]:
        at = self._centre + place.conjugate() * self._scale
        return at.real, at.imag

    def shape(self, places: list[complex], fill: theme.Colour, edge: theme.Colour) -> None:
        pixels = [self.pixel(place) for place in places]
        pygame.draw.polygon(self._ui.surface, fill, pixels)
        pygame.draw.aalines(self._ui.surface, edge, True, pixels)

    def line(self, start: complex, end: complex, colour: theme.Colour, width: float = 2) -> None:
        ends = self.pixel(start), self.pixel(end)
        pygame.draw.aaline(self._ui.surface, colour, *ends, self._ui.px(width))


def draw_car_plan(ui: Painter, box: Rect, car: Car) -> None:
    """Draw the body, the axles, the wheels' lock and the laser's view. The car faces right."""
    ui.panel(box, theme.NIGHT, 10)
    room = Space(box.inflate(-ui.px(28), -ui.px(20)), ui.scale)
    for cell, (words, colour) in zip(
        Space(room.top(22), ui.scale).columns(len(_KEY)), _KEY, strict=True
    ):
        ui.text(words, cell.center, 13, colour, bold=True, anchor="center", width=cell.width)
    ruler, radius = room.bottom(26), VIEW_RADIUS * car.length
    back = min(-car.length / 2, -car.rear_axle - 0.1 * car.length, car.laser_offset - radius)
    front = max(car.front_axle + 0.4 * car.length, car.length / 2, car.laser_offset + radius)
    scale = min(
        room.rect.width / (front - back), room.rect.height / max(2 * radius, 1.5 * car.width)
    )
    plan = _Plan(ui, complex(*room.rect.center) - (front + back) / 2 * scale, scale)
    _draw_view(plan, car, radius)
    plan.shape(_rectangle(0, car.length, car.width), theme.HOVER, theme.MUTED)
    _draw_axles(plan, car)
    pygame.draw.aacircle(ui.surface, theme.SKY, plan.pixel(car.laser_offset), ui.px(6))
    left, right = (plan.pixel(end * car.length / 2)[0] for end in (-1, 1))
    pygame.draw.line(ui.surface, theme.MUTED, (left, ruler.y), (right, ruler.y), ui.px(2))
    at = (left + right) / 2, ruler.centery + ui.px(3)
    ui.text(f"{car.length:g} m", at, 13, theme.MUTED, anchor="center")


def _draw_view(plan: _Plan, car: Car, radius: float) -> None:
    angles = np.linspace(-0.5, 0.5, 90) * car.field_of_view
    arc = (car.laser_offset + radius * np.exp(1j * angles)).tolist()
    plan.shape([car.laser_offset, *arc], theme.mix(theme.NIGHT, theme.SKY, 0.16), theme.SKY)


def _draw_axles(plan: _Plan, car: Car) -> None:
    side = 0.5j * car.width
    for axle in (car.front_axle, -car.rear_axle):
        plan.line(axle + side, axle - side, theme.TEXT)
        for hub in (axle + side, axle - side):
            wheel = _rectangle(hub, 0.17 * car.length, 0.13 * car.width)
            plan.shape(wheel, theme.TARMAC, theme.TEXT)
    for hub, lock in ((side, car.left_lock), (-side, car.right_lock)):
        start = car.front_axle + hub
        plan.line(start, start + cmath.rect(0.38 * car.length, lock), theme.GOLD, 3)


def _rectangle(centre: complex, length: float, width: float) -> list[complex]:
    corners = ((1, 1), (1, -1), (-1, -1), (-1, 1))
    return [centre + complex(x * length, y * width) / 2 for x, y in corners]


def key_figures(car: Car) -> list[tuple[str, str]]:
    """Return a label and a value for each of the eight figures that say most about a car."""
    left, right = math.degrees(car.left_lock), -math.degrees(car.right_lock)
    return [
        ("Body", f"{car.length:g} × {car.width:g} m"),
        ("Mass", f"{car.mass:,g} kg"),
        ("Tyre friction", f"{car.friction:g}"),
        ("Speed limit", f"{car.top_speed:g} m/s"),
        ("Steers left and right", f"{left:.0f}° and {right:.0f}°"),
        ("Reaction delay", f"{1000 * (car.latency + car.servo_delay):.0f} ms"),
        ("Decisions", f"{car.rate:g} a second"),
        ("Laser", f"{car.laser_range:g} m, {math.degrees(car.field_of_view):.0f}°"),
    ]
