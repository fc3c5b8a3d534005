"""Draws a duel: a lawn in the corn, the waypoints, both cars and the score."""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pygame
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter, rounded
from cornracer.app.core.theme import Colour
from cornracer.app.features.race_day.liveries import paint_stripe
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import draw_arrow, draw_path, pose_between
from cornracer.app.scene.sprites import draw_cars
from cornracer.app.scene.view import TrackView, clipped
from cornracer.challenges.duel.arena import CAR, REACH_M, SIDE_M, STEPS, Arena
from cornracer.track.line import Array

LAWN_M = SIDE_M + 12
TRAIL_STEPS = 22
FLASH_STEPS = 6
STRIPES = 12

_GRASS = (78, 108, 54), (72, 101, 50)


class ArenaView:
    """The picture of a duel. Call `record_step` after each step of the arena."""

    def __init__(self, arena: Arena, colours: Sequence[Colour]) -> None:
        self.camera, self._field, self.colours = Camera(), TrackView(None), colours
        self.begin(arena)

    def begin(self, arena: Arena) -> None:
        """Start to show another arena."""
        self._arena, self._trail = arena, deque[Array](maxlen=TRAIL_STEPS)
        self.scores, self._flash = [0, 0], (-FLASH_STEPS, 0, (0.0, 0.0))
        self.record_step()
        self.record_step()

    def show(self, viewport: Rect) -> None:
        """Place the picture in the window. Call it in `layout`."""
        self.camera.show(viewport, (-LAWN_M / 2, -LAWN_M / 2, LAWN_M / 2, LAWN_M / 2))

    def record_step(self) -> None:
        """Copy the cars, the waypoints and the score from the arena."""
        arena, scores = self._arena, self._arena.scores.ravel().tolist()
        if scores != self.scores:
            self._flash = arena.steps, int(scores[1] > self.scores[1]), tuple(self._waypoints[0])
        self.scores, self.steps = scores, arena.steps
        self._waypoints: Array = np.c_[arena.waypoints.real.ravel(), arena.waypoints.imag.ravel()]
        self._trail.append(np.stack([arena.cars[f].ravel() for f in ("x", "y", "heading")], 1))

    def pose(self, seat: int) -> tuple[float, ...]:
        """Return the x, y and heading of car 0 or 1."""
        return tuple(self._trail[-1][seat].tolist())

    def draw(self, ui: Painter, time_s: float) -> None:
        """Draw the duel at `time_s`, which lies within the last step."""
        share = float(np.clip(time_s / CAR.period - self.steps + 1, 0, 1))
        poses = pose_between(self._trail[-2], self._trail[-1], share)
        surface, camera = ui.surface, self.camera
        self._field.draw(surface, camera)
        with clipped(surface, camera.viewport):
            ui.place(_lawn(round(LAWN_M * camera.scale)), camera.origin, "center")
            self._draw_waypoints(ui)
            self._draw_flash(ui, share)
            for seat in (1, 0):
                self._draw_trail(ui, seat, poses[seat])
            for seat in (1, 0):
                draw_cars(surface, camera, poses[seat], CAR, self.colours[seat])
                self._point_at_stray(ui, seat, poses[seat])

    def draw_score(self, ui: Painter, box: Rect, names: Sequence[str]) -> None:
        """Draw both scores and the steps played. It needs 170 units of height."""
        for seat, name in enumerate(names):
            row = Rect(box.x, box.y + seat * ui.px(66), box.width, ui.px(58))
            ui.panel(row, theme.RAISED, 10)
            paint_stripe(ui, row, 12, self.colours[seat])
            at, width = (row.x + ui.px(30), row.centery), row.width - ui.px(100)
            ui.text(name, at, 18, bold=True, anchor="midleft", width=width)
            at = row.right - ui.px(16), row.centery
            ui.text(
                str(self.scores[seat]), at, 32, self.colours[seat], bold=True, anchor="midright"
            )
        rail = Rect(box.x, box.y + ui.px(140), box.width, ui.px(6))
        ui.panel(rail, theme.HOVER, 3)
        done = Rect(rail.topleft, (rail.width * self.steps // STEPS, rail.height))
        pygame.draw.rect(ui.surface, theme.TEXT, done, border_radius=ui.px(3))
        ui.text(f"Step {self.steps} of {STEPS}", (box.x, rail.bottom + ui.px(5)), 13, theme.MUTED)

    def _draw_waypoints(self, ui: Painter) -> None:
        camera, radius = self.camera, REACH_M * self.camera.scale
        draw_path(
            ui.surface, camera, self._waypoints, theme.mix(_GRASS[0], theme.WHITE, 0.3), ui.px(2)
        )
        for order in reversed(range(len(self._waypoints))):
            at = camera.to_pixel(self._waypoints[order])
            colour = theme.mix(theme.WHITE, _GRASS[0], (0, 0.4, 0.62)[order])
            fill = theme.mix(_GRASS[1], theme.NIGHT, 0.3) if order else theme.WHITE
            pygame.draw.aacircle(ui.surface, colour, at, radius, ui.px(2 if order else 4))
            pygame.draw.aacircle(ui.surface, fill, at, radius * 0.62)
            ui.text(
                str(order + 1), at, 17, colour if order else theme.NIGHT, bold=True, anchor="center"
            )

    def _draw_flash(self, ui: Painter, share: float) -> None:
        """Where a waypoint has just been taken."""
        camera, radius = self.camera, REACH_M * self.camera.scale
        step, seat, place = self._flash
        if (age := (self.steps - step + share) / FLASH_STEPS) < 1:
            x, y = camera.to_pixel(place)
            colour = theme.mix(self.colours[seat], _GRASS[0], age)
            pygame.draw.aacircle(ui.surface, colour, (x, y), radius * (1 + age), ui.px(4))
            above = x, y - radius * (1 + 2 * age)
            ui.text("+1", above, 22, self.colours[seat], bold=True, anchor="midbottom")

    def _draw_trail(self, ui: Painter, seat: int, pose: Array) -> None:
        points = np.vstack([np.array(self._trail)[:-1, seat, :2], pose[:2]])
        fade = np.linspace(0, 0.7, len(points))[:, None]
        colours = (_GRASS[0] + fade * np.subtract(self.colours[seat], _GRASS[0])).astype(int)
        draw_path(ui.surface, self.camera, points, colours, ui.px(3))

    def _point_at_stray(self, ui: Painter, seat: int, pose: Array) -> None:
        """There are no walls, so a car can leave the picture."""
        at, view = pygame.Vector2(self.camera.to_pixel(pose)), self.camera.viewport
        if not view.collidepoint(at):
            edge = view.inflate(-ui.px(24), -ui.px(24))
            tip = pygame.Vector2(np.clip(tuple(at), edge.topleft, edge.bottomright).tolist())
            tail = tip - (at - view.center).normalize() * ui.px(44)
            draw_arrow(ui.surface, tuple(tail), tuple(tip), self.colours[seat], ui.px(6))


@lru_cache(maxsize=2)
def _lawn(side: int) -> Surface:
    """Mown in stripes inside a dirt edge, with the square chalked on it."""
    edge = max(side // 70, 2)
    grass = Surface((side, side), pygame.SRCALPHA)
    for stripe in range(STRIPES):
        grass.fill(_GRASS[stripe % 2], (stripe * side // STRIPES, 0, side, side))
    square = grass.get_rect().scale_by(SIDE_M / LAWN_M)
    pygame.draw.rect(grass, theme.mix(_GRASS[0], theme.WHITE, 0.45), square, max(edge // 4, 1))
    grass.blit(rounded(grass.size, 2 * edge, (255, 255, 255)), special_flags=pygame.BLEND_RGBA_MULT)
    lawn = rounded((side + 2 * edge,) * 2, 3 * edge, theme.VERGE).copy()
    lawn.blit(grass, (edge, edge))
    return lawn
