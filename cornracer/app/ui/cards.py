"""A track as a card with a picture."""

from functools import lru_cache

import pygame
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter, distance, lap_time, rounded
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.view import TrackView
from cornracer.model.car import ROAD
from cornracer.track.model import Track


@lru_cache(maxsize=48)
def thumbnail(track: Track | None, size: tuple[int, int], radius: int) -> Surface:
    """Return a picture of the whole track, or of the bare field, with rounded corners."""
    picture, view, camera = Surface((size[0] * 1.5, size[1] * 1.5)), TrackView(track), Camera()
    camera.show(picture.get_rect(), view.bounds)
    view.draw(picture, camera)
    framed = pygame.transform.smoothscale(picture, size).convert_alpha()
    framed.blit(rounded(size, radius, (255, 255, 255)), special_flags=pygame.BLEND_RGBA_MULT)
    return framed


def paint_card(
    ui: Painter,
    box: Rect,
    track: Track | None,
    words: tuple[str, str],
    hovered: bool,
    selected: bool = False,
) -> Rect:
    """Draw a picture over a title and a line of detail, and return the picture's box."""
    if selected:
        ui.panel(box.inflate(2 * ui.px(3), 2 * ui.px(3)), theme.GOLD, 15)
    ui.panel(box, theme.HOVER if hovered else theme.RAISED)
    picture = box.inflate(-2 * ui.px(6), -2 * ui.px(6))
    picture.height -= ui.px(50)
    ui.surface.blit(thumbnail(track, picture.size, ui.px(8)), picture)
    x, width = box.x + ui.px(14), box.width - ui.px(28)
    ui.text(words[0], (x, picture.bottom + ui.px(4)), 17, bold=True, width=width)
    ui.text(words[1], (x, picture.bottom + ui.px(30)), 13, theme.MUTED, width=width)
    return picture


def paint_track_card(
    track: Track, ui: Painter, box: Rect, hovered: bool, selected: bool = False
) -> Rect:
    """Draw a track's card, and return its picture's box."""
    return paint_card(ui, box, track, (track.name, summary(track)), hovered, selected)


def summary(track: Track) -> str:
    """Return a track's length and kind, such as "1.20 km loop"."""
    scale = "" if track.car == ROAD else f" · {track.car.title}"
    return f"{distance(track.length_m)} {'loop' if track.closed else 'sprint'}{scale}"


def paint_action_card(
    icon: str,
    words: tuple[str, str],
    key: str,
    ui: Painter,
    box: Rect,
    hovered: bool,
    selected: bool = False,
) -> None:
    """Draw a card with an icon in place of a track."""
    picture = paint_card(ui, box, None, words, hovered, selected)
    ui.panel(picture, theme.NIGHT, 8, alpha=70 if hovered else 130)
    colour = {"pencil": theme.GOLD, "warning": theme.RED}.get(icon, theme.TEXT)
    pygame.draw.aacircle(ui.surface, colour, picture.center, ui.px(32))
    ui.icon(icon, picture.center, 32, theme.NIGHT)
    if key:
        ui.keycap(
            key.upper(), (picture.right - ui.px(6), picture.bottom + ui.px(18)), anchor="midright"
        )


def paint_times(ui: Painter, picture: Rect, times: dict[str, float | None]) -> None:
    """Draw lap times along a card's picture. `times` is keyed by the icon for each."""
    x = picture.x + ui.px(6)
    for icon, seconds in times.items():
        if seconds:
            width = ui.text_width(lap_time(seconds), 12, True) + ui.px(32)
            box = Rect(x, picture.bottom - ui.px(28), width, ui.px(22))
            ui.panel(box, theme.NIGHT, 11, alpha=225)
            ui.icon(icon, (box.x + ui.px(13), box.centery), 13, theme.GOLD)
            ui.text(
                lap_time(seconds), (box.x + ui.px(24), box.centery), 12, bold=True, anchor="midleft"
            )
            x = box.right + ui.px(4)
