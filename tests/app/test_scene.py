import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pygame
import pytest
import shapely

from cornracer.app.core.painter import lap_time
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.view import TrackView
from cornracer.track.stroke import track_from_line

TURN = np.linspace(0, 2 * np.pi, 400)
EIGHT = np.column_stack([np.sin(TURN), np.sin(2 * TURN) / 2])


def with_island(track):
    island = shapely.Point(track.centre[30]).buffer(track.width_m / 4)
    return replace(track, outline=track.tarmac.difference(island))


@pytest.mark.parametrize(
    "track",
    [
        track_from_line(EIGHT * 5, width=1),
        track_from_line(EIGHT * 3500),
        track_from_line(EIGHT[:150] * 150),
        with_island(track_from_line(EIGHT * 150)),
    ],
    ids=["30 m", "21 km", "sprint", "island"],
)
@pytest.mark.parametrize("pixels_across", [25, 300])
def test_tarmac_is_painted_where_the_road_is_and_nowhere_else(window, track, pixels_across):
    picture, view, camera = pygame.Surface((500, 400)), TrackView(track), Camera()
    camera.show(picture.get_rect(), view.bounds)
    camera.centre, camera.scale = track.centre[30], pixels_across / track.width_m
    view.draw(picture, camera)
    pixels = np.random.default_rng(0).integers(0, picture.size, (4000, 2))
    places = camera.to_world(pixels + 0.5)
    _, green, blue = pygame.surfarray.array3d(picture)[tuple(pixels.T)].T.astype(int)
    grey = blue > green - 14
    inside = shapely.contains_xy(track.tarmac.buffer(-0.1 * track.width_m), *places.T)
    outside = ~shapely.contains_xy(track.tarmac.buffer(0.15 * track.width_m), *places.T)
    assert inside.sum() > 20
    assert grey[inside].all()
    assert grey[outside].mean() < 0.01


def test_a_long_track_can_still_be_seen_from_far_off(window):
    track = track_from_line(EIGHT * 3500)
    picture, view, camera = pygame.Surface((300, 200)), TrackView(track), Camera()
    camera.show(picture.get_rect(), view.bounds)
    view.draw(picture, camera)
    pixels = camera.to_pixels(track.centre[::50]).astype(int)
    _, green, blue = pygame.surfarray.array3d(picture)[tuple(pixels.T)].T.astype(int)
    assert (blue > green - 14).mean() > 0.95


def test_zooming_keeps_the_place_under_the_pointer():
    camera = Camera()
    camera.show(pygame.Rect(40, 60, 800, 500), (0, 0, 400, 100))
    place = camera.to_world((200, 300))
    camera.handle(pygame.Event(pygame.MOUSEWHEEL, y=3), (200, 300))
    assert camera.to_pixel(place) == pytest.approx((200, 300), abs=1)
    assert camera.scale > 1.9 * camera.fitting_scale


@pytest.mark.parametrize(
    ("seconds", "words"), [(41.274, "41.27 s"), (59.999, "1:00.00"), (63.5, "1:03.50"), (None, "–")]
)
def test_lap_times_read_like_a_stopwatch(seconds, words):
    assert lap_time(seconds) == words


_OFF_SCREEN = """
import sys, pygame
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.sprites import draw_cars
from cornracer.app.scene.view import TrackView
from cornracer.model.car import ROAD
from cornracer.track.stroke import track_from_line

surface, camera = pygame.Surface((600, 400)), Camera()
view = TrackView(track_from_line([(0, 0), (100, 0)], width=12, closed=False))
camera.show(surface.get_rect(), view.bounds)
view.draw(surface, camera)
draw_cars(surface, camera, (50, 3, 0), ROAD, (255, 0, 0))
car, road, field = (surface.get_at(camera.to_pixel(at)) for at in ((51.3, 3.5), (50, -3), (50, 25)))
assert car.r > car.g + 80 and abs(road.r - road.g) < 10 and field.g > field.b + 20
assert not pygame.display.get_init()
assert not [m for m in sys.modules if m.startswith(("pygame_gui", "cornracer.app.ui"))]
"""


def test_the_scene_draws_a_track_and_a_car_without_a_window_or_the_widgets():
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", _OFF_SCREEN], cwd=root, check=True)
