"""A race as it happens. Rivals are driven ahead on threads, and shown beside the user's car."""

import math
import threading
from functools import partial

import numpy as np
import pygame
from pygame import Event, Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Host, UnsavedWork
from cornracer.app.core.painter import Painter, distance, lap_time
from cornracer.app.core.typesetting import shortened
from cornracer.app.features.race_day.clock import Clock
from cornracer.app.features.race_day.liveries import Livery, liveries_of, paint_stripe
from cornracer.app.features.race_day.standings import unsaved_table
from cornracer.app.features.race_day.table import MainButton, TableScreen
from cornracer.app.scene.overlays import Minimap, draw_tag, pose_between
from cornracer.app.scene.sprites import draw_cars
from cornracer.app.ui.conditions import describe_conditions
from cornracer.app.ui.controls import HELP, Controls
from cornracer.app.ui.gauges import draw_result, draw_speedometer
from cornracer.app.ui.on_track import OnTrackScreen
from cornracer.app.ui.playback_controls import sound_button
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Button, Tile
from cornracer.challenges.race import League
from cornracer.challenges.race.racer import Racer
from cornracer.challenges.race.timeline import RaceTimeline
from cornracer.track.line import Array

LINGER_S = 2.0  # on a car that has stopped
BOARD_ROWS = 8
LEAD_S = 2.0  # of watching, that a rival is driven ahead; more would starve the picture


def start_race(host: Host, league: League, instead: bool = False) -> None:
    """Open the league's next race. With `instead`, it replaces the top screen once it is ready."""
    show = host.replace if instead else host.push
    host.load("Lining up", league.line_up, lambda racers: show(LiveRace(host, league, racers)))


class LiveRace(OnTrackScreen):
    """The screen that shows one race of a league."""

    def __init__(self, host: Host, league: League, racers: list[Racer]) -> None:
        self.league, self.setup, self.race = league, league.next_setup, RaceTimeline(racers)
        super().__init__(host, racers[0].simulator.world, self.setup.conditions, self.setup.seed)
        self.human = next((racer for racer in racers if racer.entrant.is_human), None)
        self.clock, self.chasing, self._controls = Clock(self._is_driven), True, Controls(host)
        self._liveries = liveries_of(league.entrants)
        self._watched: Racer | None = None
        self._stop, self._skipping = threading.Event(), False
        for racer in self.race.unfinished_rivals:
            self.background(
                partial(racer.run, partial(self._wait_for_clock, racer)), lambda _: None
            )

    def layout(self) -> None:
        bar, body = self.header(
            self.track.name, describe_conditions(self.actual_conditions) or "Race"
        )
        Button(self, bar.right(180, gap=16), "To the result", self._skip, icon="skip", key="n")
        self.view_buttons(bar, "Chase a car")
        self.clock.layout(self, bar)
        if self.human:
            sound_button(Toolbar(self, bar), self.host.sounds)
            Button(self, bar.right(136), "Restart", self._restart, icon="restart", key="r")
        side = self.panel(body.right(280), radius=0)
        self._stats = side.top(52, gap=12)
        self._minimap = Minimap(self.ui, self.track, side.bottom(190))
        for row in range(min(len(self.race.racers), BOARD_ROWS)):
            paint, watch = partial(self._paint_place, row), partial(self._watch, row)
            Tile(self, side.top(50, gap=5), paint, watch, "Follow this car")
        self.show_track(body.rect)
        self._dial = self.space(self.space(body.rect, pad=16).top(140)).right(140)

    def handle(self, event: Event) -> None:
        self._controls.handle(event)
        self.clock.handle(event)
        self.camera.handle(event, self.host.mouse, buttons=(pygame.BUTTON_MIDDLE,))

    def update(self, dt: float) -> None:
        race = self.race
        self.clock.advance(dt, race.known_s)
        if self.human and self._is_driven() and not self.clock.paused:
            self._drive(self.human)
        race.show(self.clock.time_s)
        self.chase(race.speed(self._focus()), dt, self.clock.pace)
        if race.time_s >= race.end_s + LINGER_S or (self._skipping and race.end_s < math.inf):
            self._show_table()

    def chased_pose(self) -> Array:
        return self._pose(self._focus())

    def draw(self, surface: Surface) -> None:
        self.draw_track(surface, self.race.time_s)
        focus = self._focus()
        for racer in (*(other for other in self.race.order[::-1] if other is not focus), focus):
            colour, alpha = self._livery(racer).colour, 140 if self.race.result(racer) else 255
            draw_cars(surface, self.camera, self._pose(racer), self.world.car, colour, alpha)
        self._draw_tags(focus)

    def draw_hud(self, ui: Painter) -> None:
        race, view, focus, laps = self.race, self.camera.viewport, self._focus(), self.setup.laps
        row, league = self.space(self._stats), self.league
        time, lap = row.left(108), row.left(62)
        ui.stat("Race", f"{len(league.results) + 1}/{len(league.setups)}", row.rect)
        ui.stat("Time", lap_time(min(race.time_s, race.end_s)), time)
        ui.stat("Lap", f"{min(race.state(focus).laps + 1, laps)}/{laps}", lap)
        draw_speedometer(ui, self._dial, race.speed(focus), self.world.car.top_speed)
        self._minimap.draw(ui, [(self._pose(r), self._livery(r).colour) for r in race.order[::-1]])
        self.clock.draw(ui, view)
        if focus is self.human and race.result(focus) and not self.clock.paused:
            words, colour = self._standing(focus)
            draw_result(ui, view, words, "R tries again, and N goes to the result", colour)
        if hint := self._hint():
            ui.pill(hint, (view.centerx, view.bottom - ui.px(16)), anchor="midbottom", size=14)

    def resume(self) -> None:
        self.clock.pause_if_driven()
        self._controls = Controls(self.host)  # a button may have been let go meanwhile

    def unsaved_work(self) -> UnsavedWork | None:
        return unsaved_table(self.host, self.league) if self.league.results else None

    def close(self) -> None:
        self._stop.set()

    def _wait_for_clock(self, racer: Racer) -> bool:
        """Called on the rival's thread. Says whether the race is still on."""
        while not (self._skipping or self._stop.is_set()):
            if self.race.driven_s(racer) < self.race.time_s + LEAD_S * self.clock.speed:
                break
            self._stop.wait(0.1)
        return not self._stop.is_set()

    def _is_driven(self) -> bool:
        return bool(self.human and not self.human.result)

    def _drive(self, human: Racer) -> None:
        while not human.result and self.race.driven_s(human) < self.clock.time_s:
            self._controls.drive(human.simulator, self.camera)
            human.step()
        if not human.result:
            share = abs(human.trail[-1].speed) / self.world.car.top_speed
            self.host.sounds.engine(share, max(self._controls.pedal, 0), 0)
        elif human.result.outcome == "finished":
            self.host.sounds.chime(record=False)
        else:
            self.host.sounds.crash()

    def _pose(self, racer: Racer) -> Array:
        before, after = (np.array(self.race.state(racer, later)[:3]) for later in (0, 1))
        return pose_between(before, after, self.race.time_s / self.race.period % 1)

    def _livery(self, racer: Racer) -> Livery:
        return self._liveries[racer.entrant.name]

    def _focus(self) -> Racer:
        """The user while driving or just stopped, else the chosen car, else the leader."""
        race = self.race
        if self.human and race.time_s < race.driven_s(self.human) + LINGER_S:
            return self.human
        running = (racer for racer in race.order if not race.result(racer))
        return self._watched or next(running, max(race.order, key=race.driven_s))

    def _place_in(self, row: int) -> int:
        """The board's last row goes to the followed car, if that is further down."""
        return max(row, self.race.order.index(self._focus())) if row == BOARD_ROWS - 1 else row

    def _watch(self, row: int) -> None:
        self._watched = self.race.order[self._place_in(row)]
        self.set_chasing(True)

    def _draw_tags(self, focus: Racer) -> None:
        """The followed car's first, and none that would cover another."""
        taken: list[Rect] = []
        for racer in (focus, *self.race.order):
            pose, (label, colour) = self._pose(racer), self._livery(racer)
            box = Rect(0, 0, self.ui.text_width(shortened(label), 12) + self.px(24), self.px(28))
            box.center = np.clip(self.camera.to_pixel(pose), -1e6, 1e6).tolist()
            if box.collidelist(taken) < 0:
                taken.append(box)
                draw_tag(self.ui, self.camera, pose, label, colour)

    def _paint_place(self, row: int, ui: Painter, box: Rect, hovered: bool) -> None:
        place = self._place_in(row)
        racer = self.race.order[place]
        ui.panel(box, theme.HOVER if hovered or racer is self._focus() else theme.RAISED, 10)
        ui.text(str(place + 1), (box.x + ui.px(20), box.centery), 18, bold=True, anchor="center")
        paint_stripe(ui, box, 40, self._livery(racer).colour)
        x, width = box.x + ui.px(56), box.width - ui.px(64)
        ui.text(self._livery(racer).label, (x, box.y + ui.px(4)), 16, bold=True, width=width)
        words, colour = self._standing(racer)
        ui.text(words, (x, box.y + ui.px(26)), 13, colour, width=width)

    def _standing(self, racer: Racer) -> tuple[str, theme.Colour]:
        race = self.race
        if result := race.result(racer):
            if result.time_s is not None:
                return lap_time(result.time_s), theme.GREEN
            return str(result).capitalize(), theme.RED
        if race.time_s == 0:
            return "On the line", theme.MUTED
        behind = race.state(race.order[0]).distance_m - race.state(racer).distance_m
        return "Leading" if racer is race.order[0] else f"{distance(behind)} behind", theme.MUTED

    def _hint(self) -> str:
        for racer in self.race.unfinished_rivals:
            if self._skipping or self.race.driven_s(racer) <= self.clock.time_s:
                return f"Waiting for {shortened(self._livery(racer).label)} to decide…"
        return HELP if self._is_driven() and self.clock.time_s < 4 else ""

    def _restart(self) -> None:
        assert self.human
        seat = self.race.racers.index(self.human)
        self.human = self.race.racers[seat] = Racer(self.human.entrant, self.setup)
        self.clock, self._skipping, self._watched = Clock(self._is_driven), False, None
        self.race.show(0.0)
        self.set_chasing(self.chasing)
        self.refresh()

    def _skip(self) -> None:
        self._skipping = True
        if self.human and not self.human.result:
            self.human.end("retired")

    def _show_table(self) -> None:
        host, league = self.host, self.league
        league.score(self.race.racers)

        def onward() -> None:
            start_race(host, league.again() if league.is_over else league, instead=True)

        words = "Race again" if league.is_over else "Next race"
        single = len(league.setups) == 1
        title = "Result" if single else "League table"
        host.replace(TableScreen(host, title, league, MainButton(words, onward), single))
