"""Lines and marks over the track."""

import numpy as np
import pygame
from numpy.typing import ArrayLike
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter, distance, rounded
from cornracer.app.core.theme import Colour
from cornracer.app.core.typesetting import shortened
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.sprites import draw_cars
from cornracer.model.car import Car
from cornracer.sim.state import Status
from cornracer.track.line import Array, as_path
from cornracer.track.model import Track


def draw_path(
    surface: Surface, camera: Camera, points: ArrayLike, colour: Colour | np.ndarray, width: int = 2
) -> None:
    """Draw a line through (n, 2) points in metres. `colour` may be (n, 3); `width` is pixels."""
    pixels = camera.to_pixels(np.reshape(points, (-1, 2)))
    if len(pixels) < 2:
        return
    travelled = np.r_[0, np.cumsum(np.hypot(*np.diff(pixels, axis=0).T))]
    kept = np.r_[np.unique(travelled[:-1] // 7, return_index=True)[1], len(pixels) - 1]
    ends = np.stack([pixels[kept[:-1]], pixels[kept[1:]]], axis=1)
    box = camera.viewport
    seen = ((ends.max(axis=1) > box.topleft) & (ends.min(axis=1) < box.bottomright)).all(axis=1)
    colours = np.broadcast_to(colour, (len(pixels), 3))[kept[:-1]][seen].tolist()
    for (start, end), paint in zip(ends[seen].tolist(), colours, strict=True):
        pygame.draw.aaline(surface, paint, start, end, width)


def draw_arrow(
    surface: Surface, start: ArrayLike, end: ArrayLike, colour: Colour, width: int
) -> None:
    """Draw an arrow from one pixel to another."""
    tail, tip = pygame.Vector2(np.ravel(start).tolist()), pygame.Vector2(np.ravel(end).tolist())
    if tail.distance_to(tip) > 1:
        back = (tail - tip).normalize() * 4 * width
        pygame.draw.aaline(surface, colour, tail, tip + back / 2, width)
        head = [tip, tip + back.rotate(26), tip + back.rotate(-26)]
        pygame.draw.polygon(surface, colour, head)
        pygame.draw.aalines(surface, colour, True, head)


def seen_from(camera: Camera, pose: Array, offsets: np.ndarray | complex) -> Array:
    """Return the pixels, (..., 2), of complex `offsets`: metres ahead of a pose and to its left."""
    places = complex(*pose[:2]) + offsets * np.exp(1j * pose[2])
    return camera.to_pixels(np.stack([places.real, places.imag], axis=-1))


def draw_marks(ui: Painter, camera: Camera, places: ArrayLike, sprite: Surface) -> None:
    """Draw a sprite on each of (n, 2) places in metres, once for those that share a spot."""
    corners = camera.to_pixels(np.reshape(places, (-1, 2))) - np.divide(sprite.size, 2)
    spots = np.unique(corners.clip(-1e4, 1e4) // 2 @ (2, 2j))
    ui.surface.fblits([(sprite, (spot.real, spot.imag)) for spot in spots.tolist()])


def draw_main_car(ui: Painter, camera: Camera, pose: ArrayLike, car: Car) -> None:
    """Draw the gold car. Where it is small, a ring makes it easy to find."""
    x, y = camera.to_pixel(pose)
    if car.length * camera.scale < ui.px(20) and camera.viewport.collidepoint(x, y):
        ui.place(rounded((ui.px(30),) * 2, ui.px(15), theme.NIGHT, 150), (x, y), "center")
        pygame.draw.aacircle(ui.surface, theme.GOLD, (x, y), ui.px(15), ui.px(2))
    draw_cars(ui.surface, camera, pose, car)


def draw_tag(ui: Painter, camera: Camera, pose: ArrayLike, text: str, colour: Colour) -> None:
    """Draw a name over a car."""
    x, y = camera.to_pixel(pose)
    if camera.viewport.collidepoint(x, y):
        ui.pill(shortened(text), (x, y - ui.px(26)), colour, "midbottom", 12)


def draw_friend(ui: Painter, camera: Camera, pose: ArrayLike, car: Car, name: str) -> None:
    """Draw a friend's ghost, with their name."""
    draw_cars(ui.surface, camera, pose, car, theme.FRIEND, alpha=170)
    draw_tag(ui, camera, pose, name, theme.FRIEND)


def ending_of(status: Status, distance_m: float) -> str:
    """Return how a run ended, such as "Crashed after 850 m"."""
    return f"{status.name.capitalize()} after {distance(max(distance_m, 0))}"


def draw_ending(
    ui: Painter, camera: Camera, place: ArrayLike, status: Status, distance_m: float
) -> None:
    """Mark the place where a car crashed or stalled. A car that finished gets no mark."""
    x, y = camera.to_pixel(place)
    if status != Status.FINISHED and camera.viewport.collidepoint(x, y):
        ui.icon("close", (x, y), 30, theme.RED)
        ui.pill(ending_of(status, distance_m), (x, y - ui.px(22)), anchor="midbottom", size=13)


def pose_between(before: Array, after: Array, share: float) -> Array:
    """Return poses, (..., 3), `share` of the way between two, turning the short way."""
    change = after - before
    change[..., 2] = (change[..., 2] + np.pi) % (2 * np.pi) - np.pi
    return before + change * share


class Minimap:
    """A small outline of the whole track. A screen makes it in `layout`."""

    def __init__(self, ui: Painter, track: Track, box: Rect) -> None:
        self._camera, self._box = Camera(), box
        self._picture = rounded(box.size, ui.px(12), theme.NIGHT, 225).copy()
        self._camera.show(
            self._picture.get_rect().inflate(-ui.px(12), -ui.px(12)), track.tarmac.bounds
        )
        draw_path(
            self._picture, self._camera, as_path(track.centre, track.closed), theme.MUTED, ui.px(3)
        )
        pygame.draw.aacircle(
            self._picture, theme.WHITE, self._camera.to_pixel(track.centre[0]), ui.px(3.5)
        )

    def draw(self, ui: Painter, cars: list[tuple[Array, Colour]]) -> None:
        """Draw the outline, with a dot for each pose and colour."""
        ui.surface.blit(self._picture, self._box)
        for pose, colour in cars:
            at = pygame.Vector2(self._camera.to_pixel(pose)) + self._box.topleft
            pygame.draw.aacircle(ui.surface, theme.NIGHT, at, ui.px(7))
            pygame.draw.aacircle(ui.surface, colour, at, ui.px(5))


def pose_at(times: Array, poses: Array, time_s: float) -> Array:
    """Return where a recorded car was at any moment. It waits at either end."""
    after = min(max(int(np.searchsorted(times, time_s)), 1), len(times) - 1)
    share = (time_s - times[after - 1]) / max(times[after] - times[after - 1], 1e-9)
    return pose_between(poses[after - 1], poses[after], min(max(share, 0), 1))
