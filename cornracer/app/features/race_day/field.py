"""What every screen with a field of racing cars shares: the cars, their tags and the board."""

from functools import partial
from typing import Generic

import numpy as np
import pygame
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter, distance, lap_time
from cornracer.app.core.typesetting import shortened
from cornracer.app.features.race_day.liveries import Livery, liveries_of, paint_stripe
from cornracer.app.features.race_day.wording import ending_words
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import Minimap, pose_between
from cornracer.app.scene.sprites import draw_cars
from cornracer.app.ui.gauges import draw_speedometer
from cornracer.app.ui.on_track import OnTrackScreen
from cornracer.app.ui.widgets import Tile
from cornracer.challenges.race.racer import RaceSetup
from cornracer.challenges.race.timeline import RacerT, RaceTimeline
from cornracer.sim.world import World
from cornracer.track.line import Array

LINGER_S = 2.0  # on a car that has stopped
BOARD_ROWS = 8
ENDED_ALPHA = 110  # of a car whose run has ended


class FieldScreen(OnTrackScreen, Generic[RacerT]):
    """A screen that shows a race at the time of its timeline, `race`."""

    def __init__(self, host: Host, world: World, setup: RaceSetup, racers: list[RacerT]) -> None:
        super().__init__(host, world, setup.conditions, setup.seed)
        self.setup, self.race, self.chasing = setup, RaceTimeline(racers, setup.car.period), True
        self.human = next((racer for racer in racers if racer.entrant.is_human), None)
        self.watched: RacerT | None = None
        self._liveries = liveries_of([racer.entrant for racer in racers])

    def lay_out_field(self, body: Space) -> None:
        """Add the board at the right of the body, and the track in the rest."""
        side = self.panel(body.right(280), radius=0)
        self._stats = side.top(52, gap=12)
        rows = min(len(self.race.racers), BOARD_ROWS)
        for row in range(rows):
            paint, watch = partial(self._paint_place, row), partial(self._watch, row)
            Tile(self, side.top(50, gap=5), paint, watch, "Follow this car")
        room = side.rect.height / self.ui.scale
        self._minimap = Minimap(self.ui, self.track, side.bottom(min(room, 190)))
        self.show_track(body.rect)
        self._dial = self.space(self.space(body.rect, pad=16).top(140)).right(140)

    def focus(self) -> RacerT:
        """Return the car that the camera follows: the chosen one, or else the leader."""
        race = self.race
        running = (racer for racer in race.order if not race.result(racer))
        return self.watched or next(running, max(race.order, key=race.driven_s))

    def chased_pose(self) -> Array:
        return self.pose(self.focus())

    def pose(self, racer: RacerT) -> Array:
        """Return a car's x, y and heading at the time on show."""
        before, after = (np.array(self.race.state(racer, later)[:3]) for later in (0, 1))
        return pose_between(before, after, self.race.time_s / self.race.period % 1)

    def livery(self, racer: RacerT) -> Livery:
        """Return a car's name and colour."""
        return self._liveries[racer.entrant.name]

    def standing(self, racer: RacerT) -> tuple[str, theme.Colour]:
        """Return the words under a car's name on the board, and their colour."""
        race = self.race
        if result := race.result(racer):
            if result.time_s is not None:
                return lap_time(result.time_s), theme.GREEN
            return ending_words(result), theme.RED
        if race.time_s == 0:
            return "Ready", theme.MUTED
        return "Leading" if racer is race.order[0] else self.gap_words(racer), theme.MUTED

    def gap_words(self, racer: RacerT) -> str:
        """Return how far a car is behind the leader."""
        race = self.race
        behind = race.state(race.order[0]).distance_m - race.state(racer).distance_m
        return f"{distance(behind)} behind"

    def draw(self, surface: Surface) -> None:
        self.draw_track(surface, self.race.time_s)
        self.draw_field(self.ui, self.camera)

    def draw_field(self, ui: Painter, camera: Camera) -> None:
        """Draw the cars, with the followed one on top, and their names. Tiny ones get a ring."""
        focus, is_far = self.focus(), self.world.car.length * camera.scale < ui.px(12)
        racers = [focus, *(other for other in self.race.order if other is not focus)]
        shown = [(racer, self.pose(racer), self.livery(racer)) for racer in racers]
        for racer, pose, livery in reversed(shown):
            alpha = ENDED_ALPHA if self.race.result(racer) else 255
            x, y = camera.to_pixel(pose)
            if is_far and alpha == 255 and camera.viewport.collidepoint(x, y):
                pygame.draw.aacircle(ui.surface, livery.colour, (x, y), ui.px(10), ui.px(2))
            draw_cars(ui.surface, camera, pose, self.world.car, livery.colour, alpha)
        pixels = camera.to_pixels([pose[:2] for _, pose, _ in shown]).clip(-1e6, 1e6)
        _draw_names(ui, camera.viewport, pixels.tolist(), [livery for *_, livery in shown])

    def draw_figures(self, ui: Painter, label: str, value: str) -> None:
        """Draw the dial, the map, the time, the lap and one more figure."""
        race, focus, laps = self.race, self.focus(), self.setup.laps
        row = self.space(self._stats)
        ui.stat("Time", lap_time(min(race.time_s, race.end_s)), row.left(108))
        ui.stat("Lap", f"{min(race.state(focus).laps + 1, laps)}/{laps}", row.left(62))
        ui.stat(label, value, row.rect)
        draw_speedometer(ui, self._dial, race.speed(focus), self.world.car.top_speed)
        self._minimap.draw(ui, [(self.pose(r), self.livery(r).colour) for r in race.order[::-1]])

    def draw_hint(self, ui: Painter, hint: str) -> None:
        """Draw a line, if there is one, at the bottom of the track."""
        view = self.camera.viewport
        if hint:
            ui.pill(hint, (view.centerx, view.bottom - ui.px(16)), anchor="midbottom", size=14)

    def _place_in(self, row: int) -> int:
        """The board's last row goes to the followed car, if that is further down."""
        return max(row, self.race.order.index(self.focus())) if row == BOARD_ROWS - 1 else row

    def _watch(self, row: int) -> None:
        self.watched = self.race.order[self._place_in(row)]
        self.set_chasing(True)

    def _paint_place(self, row: int, ui: Painter, box: Rect, hovered: bool) -> None:
        place = self._place_in(row)
        racer = self.race.order[place]
        ui.panel(box, theme.HOVER if hovered or racer is self.focus() else theme.RAISED, 10)
        ui.text(str(place + 1), (box.x + ui.px(20), box.centery), 18, bold=True, anchor="center")
        paint_stripe(ui, box, 40, self.livery(racer).colour)
        x, width = box.x + ui.px(56), box.width - ui.px(64)
        ui.text(self.livery(racer).label, (x, box.y + ui.px(4)), 16, bold=True, width=width)
        words, colour = self.standing(racer)
        ui.text(words, (x, box.y + ui.px(26)), 13, colour, width=width)


def _draw_names(ui: Painter, view: Rect, cars: list[list[float]], liveries: list[Livery]) -> None:
    """Put each name over or under its car's pixel, where it hides no car and no other name.

    The first is drawn even if it must.
    """
    taken = [Rect(x, y, 0, 0).inflate(ui.px(26), ui.px(16)) for x, y in cars]
    for (x, y), (label, colour) in zip(cars, liveries, strict=True):
        size = ui.text_width(shortened(label), 12) + ui.px(22), ui.px(26)
        boxes = [Rect(x, y + way * ui.px(34), 0, 0).inflate(size) for way in (-1, 1)]
        free = [box for box in boxes if box.collidelist(taken) < 0 and view.contains(box)]
        if view.collidepoint(x, y) and (free or len(taken) == len(cars)):
            taken.append(ui.pill(shortened(label), (free or boxes)[0].center, colour, size=12))
