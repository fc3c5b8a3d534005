"""What a race with contact and its replay share: the grid, the gaps, the knocks and any ghost."""

import bisect
import math
from functools import cached_property

import numpy as np
import pygame
import shapely

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.painter import Painter
from cornracer.app.features.race_day.field import FieldScreen
from cornracer.app.features.race_day.wording import ordinal
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import draw_friend, pose_at, seen_from
from cornracer.challenges.race.contact_race import ContactRace, RaceCar, RaceEvent
from cornracer.store.friends import Ghost
from cornracer.track.line import Array

KNOCKS = ("contact", "wall")  # the kinds of event
KNOCK_S = 0.45  # for which sparks show
HARD_KNOCK = 3.0  # car lengths a second of closing speed, which give the largest and loudest knock
SPARKS = 11
_GRID_MARK = np.array([0.25, 0.65, 0.65, 0.25]), np.array([0.7, 0.7, -0.7, -0.7])  # lengths, widths


class ContactField(FieldScreen[RaceCar]):
    """A screen that shows a race with contact, from the record that the race keeps."""

    def __init__(self, host: Host, record: ContactRace, friend: Ghost | None) -> None:
        super().__init__(host, record.heat.world, record.setup, record.cars)
        self.record, self.friend = record, friend
        self._knock_places: dict[RaceEvent, Array] = {}

    @property
    def decision(self) -> int:
        """The number of decisions up to the time on show."""
        return int(self.race.time_s / self.race.period)

    def place_of(self, car: RaceCar) -> int:
        """Return a car's position at the time on show, from 1."""
        return self.race.order.index(car) + 1

    def gap_words(self, racer: RaceCar) -> str:
        gap_s = self.record.gap_s(racer, self.race.order[0], self.decision)
        return f"{gap_s or 0:.1f} s behind"

    def hardness(self, event: RaceEvent) -> float:
        """Return how hard a knock was, from 0 to 1."""
        return min(event.speed / (HARD_KNOCK * self.world.car.length), 1.0)

    def knocks(self) -> list[tuple[RaceEvent, float]]:
        """Return each contact and wall hit that is on show, and its age from 0 to 1."""
        events, period, now_s = self.record.events, self.race.period, self.race.time_s
        first, end = (
            bisect.bisect_right(events, time_s, key=lambda event: (event.decision - 1) * period)
            for time_s in (now_s - KNOCK_S, now_s)
        )
        return [
            (event, (now_s - (event.decision - 1) * period) / KNOCK_S)
            for event in events[first:end]
            if event.kind in KNOCKS
        ]

    def friend_pose(self) -> Array | None:
        """Return the x, y and heading of the friend's ghost, until it has driven all the laps."""
        time_s, laps = self.race.time_s, self._friend_laps
        for lap in range(self.setup.laps if laps else 0):
            lap_s, path = laps.get(lap > 0, laps[False])
            if time_s < lap_s:
                return pose_at(path[:, 0], path[:, 1:], time_s)
            time_s -= lap_s
        return None

    @cached_property
    def _friend_laps(self) -> dict[bool, tuple[float, Array]]:
        laps = self.friend.laps if self.friend else {}
        return {flying: (lap.lap_s, np.array(lap.ghost)) for flying, lap in laps.items()}

    def draw_field(self, ui: Painter, camera: Camera) -> None:
        self._draw_grid(ui, camera)
        if self.friend and (pose := self.friend_pose()) is not None:
            draw_friend(ui, camera, pose, self.friend.car, self.friend.driver)
        super().draw_field(ui, camera)
        for event, age in self.knocks():
            self._draw_sparks(ui, camera, event, age)

    def draw_hud(self, ui: Painter) -> None:
        view, focus, now = self.camera.viewport, self.focus(), self.decision + 1
        own = (one for one in self.record.events if one.car is focus and one.decision <= now)
        self.draw_figures(ui, "Bumps", str(sum(event.kind in KNOCKS for event in own)))
        corner, colour = (view.x + ui.px(16), view.y + ui.px(16)), self.livery(focus).colour
        ui.pill(ordinal(self.place_of(focus)), corner, colour, "topleft", 34)

    def _draw_grid(self, ui: Painter, camera: Camera) -> None:
        car = self.world.car
        mark = _GRID_MARK[0] * car.length + 1j * _GRID_MARK[1] * car.width
        for racer in self.race.racers if car.length * camera.scale > ui.px(16) else ():
            pixels = seen_from(camera, np.array(racer.trail[0][:3]), mark).tolist()
            if camera.viewport.collidepoint(pixels[0]):
                pygame.draw.aalines(ui.surface, theme.WHITE, False, pixels)

    def _draw_sparks(self, ui: Painter, camera: Camera, event: RaceEvent, age: float) -> None:
        if event not in self._knock_places:
            self._knock_places[event] = self._place_of_knock(event)
        centre = pygame.Vector2(camera.to_pixel(self._knock_places[event]))
        if not camera.viewport.collidepoint(centre):
            return
        size = max(self.world.car.length * camera.scale, ui.px(12)) * (0.7 + self.hardness(event))
        colour = theme.mix(theme.GOLD, theme.RED, age)
        for spark in range(SPARKS):
            reach = size * math.sqrt(age) * (1.0 if spark % 2 else 0.7)
            way = pygame.Vector2(reach, 0).rotate(360 * spark / SPARKS + 47 * event.decision)
            start = centre + way * (0.2 + 0.7 * age)
            pygame.draw.aaline(ui.surface, colour, start, centre + way, ui.px(3))
        pygame.draw.aacircle(ui.surface, theme.WHITE, centre, size * max(0.3 - 0.6 * age, 0))

    def _place_of_knock(self, event: RaceEvent) -> Array:
        """Return the x and y of the nearest wall, or of the middle between the two cars."""
        here = np.array(event.car.state(event.decision)[:2])
        others = [car for car in self.race.racers if car is not event.car]
        if event.kind == "contact":
            places = np.array([car.state(event.decision)[:2] for car in others])
            return (here + places[np.hypot(*(places - here).T).argmin()]) / 2
        line = shapely.shortest_line(shapely.Point(here), self.track.road.boundary)
        return (
            np.array(line.coords[1]) if line.length < self.world.car.length else here
        )  # a tractor
