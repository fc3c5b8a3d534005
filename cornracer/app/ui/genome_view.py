"""Draws a car's genome: its ray coefficients round a circle, or a net's units as they fire."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pygame
from pygame import Rect, Vector2
from pygame.typing import Point

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.sprites import draw_cars
from cornracer.base.simd import WIDTH
from cornracer.model.car import ROAD
from cornracer.model.laws.guided import AIM
from cornracer.model.laws.law import Law
from cornracer.model.laws.net import OUTPUTS
from cornracer.sim.state import Floats
from cornracer.track.line import Array

if TYPE_CHECKING:
    from cornracer.sim.simulator import Simulator

PULL, PUSH = theme.GOLD, theme.SKY
STRONGEST_LINKS = 44
NEGLIGIBLE = 0.05  # of the largest coefficient


def draw_coefficients(
    ui: Painter, box: Rect, angles: Array, genes: Floats, lit: int | None
) -> None:
    """Draw the coefficients as bars round a car, with the ray `lit` in white.

    Each ray's bar starts on the middle ring: outwards if it pulls, inwards if it pushes.
    """
    centre, radius, surface = Vector2(box.center), min(box.size) / 2 - ui.px(4), ui.surface
    pygame.draw.circle(surface, theme.NIGHT, centre, radius)
    pygame.draw.aacircle(surface, theme.RAISED, centre, radius, 1)
    pygame.draw.aacircle(surface, theme.FAINT, centre, radius * 0.6, 1)
    shares = genes[: len(angles)] / abs(genes[: len(angles)]).max(initial=1e-9)
    for ray, (angle, share) in enumerate(zip(angles.tolist(), shares.tolist(), strict=True)):
        spoke = Vector2(-math.sin(angle), -math.cos(angle)) * radius
        colour = theme.WHITE if ray == lit else PULL if share > 0 else PUSH
        faint = theme.WHITE if ray == lit else theme.PANEL
        pygame.draw.aaline(surface, faint, centre + spoke * 0.2, centre + spoke)
        tip = centre + spoke * (0.6 + 0.35 * share)
        pygame.draw.aaline(surface, colour, centre + spoke * 0.6, tip, ui.px(4))
        pygame.draw.aacircle(surface, colour, tip, ui.px(3.5))
    camera = Camera()
    camera.viewport, camera.scale = box, radius * 0.32 / ROAD.length
    draw_cars(surface, camera, (0, 0, math.pi / 2), ROAD, theme.WHITE)
    ui.text("pulls", box.topleft, 12, PULL, bold=True)
    ui.text("pushes", box.move(0, ui.px(16)).topleft, 12, PUSH, bold=True)


def ray_at(box: Rect, angles: Array, pointer: Point) -> int | None:
    """Return the index of the ray whose bar is under the pointer, if any."""
    offset = Vector2(pointer) - box.center
    if offset.length() > min(box.size) / 2:
        return None
    return int(np.argmax(np.cos(angles - math.atan2(-offset.x, -offset.y))))


def way_on(simulator: "Simulator", car: int = 0) -> float:
    """Return the direction that a guided car's guide last aimed in, in rad to the left."""
    batch, slot = divmod(car, WIDTH)
    sine = simulator.cars.batches["memory"][batch].ravel()[AIM + slot]
    return math.asin(np.clip(sine, -1, 1))


def direction_of(angle: float) -> str:
    """Return a ray's angle in rad as words, such as "36° left"."""
    size, side = degrees_of(angle), "left" if math.sin(angle) > 0 else "right"
    return {"0°": "straight ahead", "180°": "behind"}.get(size, f"{size} {side}")


def degrees_of(angle: float) -> str:
    """Return how far an angle in rad is from straight ahead, such as "36°" or "0.4°"."""
    degrees = abs(math.degrees(math.remainder(angle, math.tau)))
    return f"{round(degrees, 1 if degrees < 1 else 0):g}°"


def explain(angles: Array, genes: Floats, ray: int, guided: bool = False) -> str:
    """Return a ray's coefficient, and what it does."""
    return f"{genes[ray]:+.2f}: {effect_of(angles, genes, ray, guided)}"


def effect_of(angles: Array, genes: Floats, ray: int, guided: bool = False) -> str:
    """Return one sentence, without its capital, on what a ray's coefficient does.

    In a `guided` net the coefficients have no say in the speed.
    """
    angle, gene = float(angles[ray]), float(genes[ray])
    effects = []
    if abs(math.sin(angle)) > 0.05:
        effects.append(f"steers it {'left' if gene * math.sin(angle) > 0 else 'right'}")
    if abs(math.cos(angle)) > 0.05 and not guided:
        effects.append("speeds it up" if gene * math.cos(angle) > 0 else "slows it")
    matters = abs(gene) > NEGLIGIBLE * abs(genes[: len(angles)]).max()
    effect = " and ".join(effects) if matters and effects else "hardly matters"
    return f"open road {direction_of(angle)} {effect}."


def draw_network(
    ui: Painter, box: Rect, law: Law, rays: int, genes: Floats, inputs: Floats, hidden: Floats
) -> None:
    """Draw a net's units, and the links that carry the most at this moment."""
    ui.panel(box, theme.NIGHT, 8)
    count = rays + len(law.own_inputs)
    inputs, hidden = inputs[:count], hidden[: law.hidden_units]
    weights = genes[rays:][: len(hidden) * (count + OUTPUTS)].reshape(len(hidden), -1)
    into, out_of = weights[:, :count] * inputs, weights[:, count:] * hidden[:, None]
    senses = _column(box, 0.17, count, 0.9)
    units, outputs = _column(box, 0.52, len(hidden), 0.8), _column(box, 0.82, OUTPUTS, 0.3)
    _draw_links(ui, into, units, senses)
    _draw_links(ui, out_of, units, outputs)
    for places, values, size in (
        (senses, inputs / 2, 3),
        (units, hidden, 7),
        (outputs, out_of.sum(axis=0), 9),
    ):
        for place, value in zip(places, values.tolist(), strict=True):
            pygame.draw.aacircle(ui.surface, _signal(value, theme.HOVER), place, ui.px(size))
    for words, (x, y) in zip(("steer", "speed"), outputs, strict=False):
        ui.text(words, (x + ui.px(14), y), 12, theme.MUTED, anchor="midleft")
    for words, (x, y) in (("rays", senses[rays // 2]), ("state", senses[(rays + count) // 2])):
        ui.text(words, (x - ui.px(10), y), 12, theme.MUTED, anchor="midright")


def _draw_links(
    ui: Painter, signals: Floats, units: Sequence[Point], ends: Sequence[Point]
) -> None:
    shares = signals / abs(signals).max(initial=1e-9)
    for link in np.argsort(abs(shares), axis=None)[-STRONGEST_LINKS:].tolist():
        unit, end = divmod(link, len(ends))
        colour = _signal(shares[unit, end], theme.NIGHT)
        pygame.draw.aaline(ui.surface, colour, units[unit], ends[end])


def _column(box: Rect, across: float, count: int, span: float) -> list[tuple[float, float]]:
    heights = box.centery + box.height * np.linspace(-span / 2, span / 2, count)
    return [(box.x + box.width * across, y) for y in heights.tolist()]


def _signal(value: float, rest: theme.Colour) -> theme.Colour:
    return theme.mix(rest, PULL if value > 0 else PUSH, min(abs(float(value)), 1))
