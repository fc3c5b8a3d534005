"""Replay: an autopilot's run, to be paused, scrubbed and read."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pygame
from pygame import Rect, Surface

from cornracer.app.core import library, theme
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter, lap_time
from cornracer.app.features.replay.decision_view import DecisionView
from cornracer.app.features.replay.decisions import DecisionFinder
from cornracer.app.features.replay.playback import Playback
from cornracer.app.features.replay.traces import Traces
from cornracer.app.scene.overlays import draw_ending, draw_main_car, draw_path
from cornracer.app.ui.conditions import describe_place
from cornracer.app.ui.dialogs import Option
from cornracer.app.ui.inputs import Slider
from cornracer.app.ui.modes import open_mode
from cornracer.app.ui.on_track import OnTrackScreen
from cornracer.app.ui.pickers import TrackPicker, autopilot_picker
from cornracer.app.ui.playback_controls import pause_button
from cornracer.app.ui.toolbar import Toolbar
from cornracer.base.errors import CornRacerError
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.track.line import Array
from cornracer.track.model import Track

PACES = (0.25, 0.5, 1, 2, 4, 8, 16)
JUMP_S = 2.0


class ReplayScreen(OnTrackScreen):
    """The screen that plays a `Playback`."""

    def __init__(self, host: Host, playback: Playback) -> None:
        super().__init__(host, playback.world, playback.conditions, playback.seed)
        self.playback, self.time_s, self.playing = playback, 0.0, True
        self._wants_rays = True  # whenever it is paused
        self.decisions = DecisionFinder(playback)

    @classmethod
    def prepare(
        cls,
        host: Host,
        track: Track,
        autopilot: Autopilot | None = None,
        conditions: Conditions = IDEAL,
        seed: int = 0,
        laps: int = 1,
        car: Car | None = None,
    ) -> Callable[[], "ReplayScreen"]:
        """Record the laps of `autopilot`, or else of the best one for the track and `car`."""
        car = car or track.car
        driver = autopilot or library.best_autopilot(host.home, track, car)
        if driver is None:
            raise CornRacerError(f"No autopilot drives the {car.title} yet. Press 3 to evolve one.")
        return partial(cls, host, Playback(driver, track, laps, conditions, seed))

    def window_title(self) -> str:
        return f"Replay {self.playback.autopilot.name} on {self.track.name}"

    def layout(self) -> None:
        where = describe_place(self.track, self.actual_conditions)
        bar, body = self.header(self.playback.autopilot.name, where)
        self._lay_out_actions(Toolbar(self, bar))
        deck = self.panel(body.bottom(196), pad=12, radius=0)
        self._lay_out_transport(self.space(deck.top(44, gap=6)))
        self._lay_out_timeline(deck)
        self.show_track(body.rect)
        has_network = bool(self.playback.autopilot.law.hidden_units)
        self.decision_view = DecisionView(self.ui, body.rect, has_network)

    def _lay_out_actions(self, tools: Toolbar) -> None:
        rival = self.track, self.playback.autopilot, self.conditions, self.seed
        race = partial(self.host.open, "quick race", *rival)
        tools.add(
            "Race it", "wheel", "1", race, "Race this autopilot, or easier rivals", style="primary"
        )
        tools.gap()
        tools.add("Export", "camera", "e", self._ask_export, "Save a GIF or a screenshot")
        tools.add("Genes", "genes", "g", self._edit_genes, "Change its genes, and see the new path")
        self.conditions_button(tools, lambda conditions: self._reopen(conditions=conditions))
        tools.add("Track", "flag", "t", self._ask_track, "Try it on another track")
        tools.add("Autopilot", "garage", "a", self._ask_pilot, "Watch another autopilot")
        self.shortcuts["3"] = partial(
            open_mode, self.host, "evolve", self.track, self.world.car, instead=True
        )

    def _lay_out_transport(self, row: Space) -> None:
        tools = Toolbar(self, row, left=True)
        pause_button(tools, lambda: not self.playing, self._toggle)
        tools.add("", "restart", "r", partial(self.seek, 0), "Back to the start")
        self.pace_stepper(row.left(132, gap=4), PACES)
        tip = "Pause, and show the rays and how much each one pulls the car"
        tools.add("", "eye", "s", self._toggle_rays, tip, selected=lambda: self.shows_rays)
        tools.gap()
        self.view_buttons(row, "Follow the car")
        self._legend = row.right(170, gap=12)
        self._figures = self.space(row.rect).columns(4)

    def _lay_out_timeline(self, deck: Space) -> None:
        names, rail = deck.left(74), deck.top(22, gap=2)
        duration = self.playback.duration_s
        self._slider = Slider(self, rail, self._share, lambda share: self.seek(share * duration))
        box = Rect(self._slider.rail.x, deck.rect.y, self._slider.rail.width, deck.rect.height)
        self._traces = Traces(self.ui, box, names.x + self.px(4), self.playback.rows)
        self.shortcuts["left"] = lambda: self.seek(self.time_s - JUMP_S)
        self.shortcuts["right"] = lambda: self.seek(self.time_s + JUMP_S)

    @property
    def shows_rays(self) -> bool:
        """Whether the decision at this moment is on show."""
        return self._wants_rays and not self.playing

    def seek(self, time_s: float) -> None:
        """Jump to a time in seconds."""
        self.time_s = min(max(time_s, 0.0), self.playback.duration_s)

    def update(self, dt: float) -> None:
        if self.playing and not self._slider.held:
            self.seek(self.time_s + dt * self.pace)
            self.playing = self.time_s < self.playback.duration_s
        self.chase(self.playback.value("speed", self.time_s), dt, self.pace)

    def chased_pose(self) -> Array:
        return self.playback.pose(self.time_s)

    def draw(self, surface: Surface) -> None:
        playback = self.playback
        self.draw_track(surface, self.time_s)
        lap = playback.rows_of_lap(playback.lap_at(self.time_s)[0])
        draw_path(surface, self.camera, playback.poses[lap, :2], playback.colours[lap], self.px(3))
        run = playback.recording
        draw_ending(self.ui, self.camera, playback.poses[-1], run.status, run.distance_m)
        pose = self.chased_pose()
        if self.shows_rays:
            decision = self.decisions.at(self.time_s)
            self.decision_view.draw(self.ui, self.camera, decision, self.host.mouse)
            pose = decision.pose
        draw_main_car(self.ui, self.camera, pose, self.world.car)

    def draw_hud(self, ui: Painter) -> None:
        playback = self.playback
        lap, into_s = playback.lap_at(self.time_s)
        lap_s = next(iter(playback.recording.lap_s[lap:]), None)
        figures = (
            (f"Lap {lap + 1}" if self.track.closed else "Time", lap_time(into_s), theme.TEXT),
            ("Speed", f"{playback.value('speed', self.time_s) * 3.6:.0f} km/h", theme.TEXT),
            ("Lap time", lap_time(lap_s), theme.GOLD),
            ("Gap to ideal", self.gap_to_ideal(lap_s), theme.GOLD),
        )
        for box, (label, value, colour) in zip(self._figures, figures, strict=True):
            ui.stat(label, value, box, colour)
        self._draw_legend(ui)
        self._traces.draw(ui, self._share())

    def _draw_legend(self, ui: Painter) -> None:
        ramp = pygame.surfarray.make_surface(theme.ramp(np.linspace(0, 1, 64))[:, None])
        ramp = pygame.transform.scale(ramp, (self._legend.width, ui.px(8)))
        under = ui.place(ramp, self._legend.move(0, ui.px(8)).topleft).move(0, ui.px(11))
        top = f"{self.playback.top_speed * 3.6:.0f} km/h"
        ui.text("0", under.topleft, 12, theme.MUTED)
        ui.text(top, under.topright, 12, theme.MUTED, anchor="topright")

    def _share(self) -> float:
        return self.time_s / max(self.playback.duration_s, 1e-9)

    def _edit_genes(self) -> None:
        autopilot = self.playback.autopilot
        self.host.open("gene editor", self.track, autopilot, self.conditions, self.seed)

    def _toggle(self) -> None:
        self.playing = not self.playing
        if self.playing and self.time_s >= self.playback.duration_s:
            self.seek(0)

    def _toggle_rays(self) -> None:
        self._wants_rays, self.playing = not self.shows_rays, False

    def _ask_pilot(self) -> None:
        self.host.push(autopilot_picker(self.host, self._reopen, car=self.world.car))

    def _ask_track(self) -> None:
        car = self.world.car
        self.host.push(TrackPicker(self.host, lambda track: self._reopen(track=track), car=car))

    def _ask_export(self) -> None:
        def save() -> None:
            self.export_gif(self.playback.autopilot.name, self.playback.film())

        self.ask_export(Option("GIF of the lap", save, "In ten seconds at most", "film"))

    def _reopen(
        self,
        autopilot: Autopilot | None = None,
        track: Track | None = None,
        conditions: Conditions | None = None,
    ) -> None:
        self.host.open(
            "replay",
            track or self.track,
            autopilot or self.playback.autopilot,
            conditions=conditions or self.conditions,
            seed=self.seed,
            laps=self.playback.laps,
            instead=True,
        )
