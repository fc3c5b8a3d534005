"""Replay: an autopilot's run, to be paused, scrubbed and read."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pygame
from pygame import Rect, Surface

from cornracer.app import modes
from cornracer.app.pictures import save_gif
from cornracer.app.playback import Playback
from cornracer.app.scene.overlays import draw_path, draw_star_car
from cornracer.app.screens.on_track import OnTrackScreen
from cornracer.app.ui import theme
from cornracer.app.ui.conditions import ConditionsDialog, describe_conditions
from cornracer.app.ui.dialogs import Menu, Option
from cornracer.app.ui.layout import Space
from cornracer.app.ui.painter import Painter, distance, lap_time
from cornracer.app.ui.pickers import TrackPicker, autopilot_picker
from cornracer.app.ui.widgets import Button, Slider
from cornracer.sim.state import Status
from cornracer.track.line import Array

if TYPE_CHECKING:
    from cornracer.app.shell import App

PACES = (0.25, 0.5, 1, 2, 4, 8, 16)
JUMP_S = 2.0
TRACES = (("steer", "Steering", theme.SKY), ("throttle", "Throttle", theme.GOLD))


class ReplayScreen(OnTrackScreen):
    def __init__(self, app: "App", playback: Playback) -> None:
        super().__init__(app, playback.world, playback.conditions, playback.seed)
        self.playback, self.time_s, self.playing = playback, 0.0, True

    def window_title(self) -> str:
        return f"Replay {self.playback.autopilot.name} on {self.track.name}"

    def layout(self) -> None:
        app, pilot = self.app, self.playback.autopilot
        where = filter(None, [f"on {self.track.name}", describe_conditions(self.conditions)])
        bar, body = self.header(pilot.name, " · ".join(where))
        Button(
            self,
            bar.right(150),
            "Race it",
            self._race,
            icon="wheel",
            key="1",
            tip="Drive against this autopilot",
            style="primary",
        )
        Button(
            self,
            bar.right(120, gap=4),
            "Export",
            self._ask_export,
            icon="camera",
            key="e",
            tip="Save a GIF or a screenshot",
        )
        Button(self, bar.right(130, gap=4), "Conditions", self._ask_conditions, icon="settings")
        Button(
            self,
            bar.right(124, gap=4),
            "Track",
            self._ask_track,
            icon="flag",
            key="t",
            tip="Try it on another track",
        )
        Button(
            self,
            bar.right(150),
            "Autopilot",
            self._ask_pilot,
            icon="garage",
            key="a",
            tip="Watch another autopilot",
        )
        self.shortcuts |= {
            "3": partial(modes.evolve, app, self.track, instead=True),
            "left": lambda: self.seek(self.time_s - JUMP_S),
            "right": lambda: self.seek(self.time_s + JUMP_S),
        }
        self._lay_out_deck(self.panel(body.bottom(196), pad=12, radius=0))
        self.show_track(body.rect)

    def _lay_out_deck(self, deck: Space) -> None:
        row = self.space(deck.top(44, gap=6))
        Button(
            self,
            row.left(56, gap=4),
            "",
            self._toggle,
            icon=lambda: "pause" if self.playing else "play",
            key="space",
            tip="Play or pause",
        )
        Button(
            self,
            row.left(44),
            "",
            partial(self.seek, 0),
            icon="restart",
            key="r",
            tip="Back to the start",
        )
        self.pace_stepper(row.left(132, gap=24), PACES)
        self.view_buttons(row, "Follow the car")
        self._legend = row.right(190, gap=20)
        self._figures = self.space(row.rect).columns(4)
        self._trace_names = deck.left(74)
        duration = self.playback.duration_s
        self._slider = Slider(
            self,
            deck.top(22, gap=2),
            lambda: self.time_s / duration,
            lambda share: self.seek(share * duration),
        )
        self._traces = Rect(
            self._slider.rail.x, deck.rect.y, self._slider.rail.width, deck.rect.height
        )
        self._trace_picture = self._paint_traces()

    def seek(self, time_s: float) -> None:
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
        if playback.recording.status != Status.FINISHED:
            x, y = self.camera.to_pixel(playback.poses[-1])
            self.ui.icon("close", (x, y), 30, theme.RED)
            self.ui.pill(self._ending(), (x, y - self.px(22)), anchor="midbottom", size=13)
        draw_star_car(self.ui, self.camera, self.chased_pose(), self.world.car)

    def draw_hud(self, ui: Painter) -> None:
        playback = self.playback
        lap, into_s = playback.lap_at(self.time_s)
        lap_s = next(iter(playback.recording.lap_s[lap:]), None)
        figures = (
            (f"Lap {lap + 1}" if self.track.closed else "Time", lap_time(into_s), theme.TEXT),
            ("Speed", f"{playback.value('speed', self.time_s) * 3.6:.0f} km/h", theme.TEXT),
            ("Lap time", lap_time(lap_s), theme.GOLD),
            ("Of reference", self.of_reference(lap_s), theme.GOLD),
        )
        for box, (label, value, colour) in zip(self._figures, figures, strict=True):
            ui.stat(label, value, box, colour)
        self._draw_legend(ui)
        self._draw_traces(ui)

    def _draw_legend(self, ui: Painter) -> None:
        box = self._legend
        scale = pygame.surfarray.make_surface(theme.ramp(np.linspace(0, 1, 64))[:, None])
        bar = ui.place(
            pygame.transform.scale(scale, (box.width, ui.px(8))), (box.x, box.y + ui.px(8))
        )
        ui.text("0", bar.move(0, ui.px(3)).bottomleft, 12, theme.MUTED)
        ui.text(
            f"{self.playback.top_speed * 3.6:.0f} km/h",
            bar.move(0, ui.px(3)).bottomright,
            12,
            theme.MUTED,
            anchor="topright",
        )

    def _draw_traces(self, ui: Painter) -> None:
        box = self._traces
        ui.surface.blit(self._trace_picture, box)
        for lane, (_, name, colour) in zip(self._lanes(box), TRACES, strict=True):
            ui.text(
                name,
                (self._trace_names.x + ui.px(4), lane.centery),
                14,
                colour,
                bold=True,
                anchor="midleft",
            )
        x = box.x + round(box.width * self.time_s / self.playback.duration_s)
        pygame.draw.line(ui.surface, theme.TEXT, (x, box.top), (x, box.bottom), ui.px(1.5))

    def _lanes(self, box: Rect) -> list[Rect]:
        return self.space(box, gap=4).grid(1, len(TRACES))

    def _paint_traces(self) -> Surface:
        """Left and throttle are up; right and brakes are down."""
        picture, playback = Surface(self._traces.size), self.playback
        picture.fill(theme.PANEL)
        for lane, (field, _, colour) in zip(self._lanes(picture.get_rect()), TRACES, strict=True):
            Painter(picture, self.ui.scale).panel(lane, theme.NIGHT, 6)
            pygame.draw.line(picture, theme.RAISED, lane.midleft, lane.midright)
            values = np.interp(
                np.linspace(0, playback.duration_s, lane.width),
                playback.times,
                playback.rows[field],
            )
            heights = lane.centery - 0.44 * lane.height * values / max(abs(values).max(), 1e-6)
            pygame.draw.aalines(picture, colour, False, list(enumerate(heights.tolist())))
        return picture

    def _ending(self) -> str:
        recording = self.playback.recording
        return f"{recording.status.name.capitalize()} after {distance(recording.distance_m)}"

    def _toggle(self) -> None:
        self.playing = not self.playing
        if self.playing and self.time_s >= self.playback.duration_s:
            self.seek(0)

    def _race(self) -> None:
        pilot = self.playback.autopilot
        modes.drive(
            self.app,
            self.track,
            car=pilot.car,
            rival=pilot,
            conditions=self.conditions,
            seed=self.seed,
            instead=True,
        )

    def _ask_pilot(self) -> None:
        self.app.push(
            autopilot_picker(
                self.app, lambda pilot: self._reopen(autopilot=pilot), car=self.world.car_name
            )
        )

    def _ask_track(self) -> None:
        self.app.push(
            TrackPicker(self.app, lambda track: self._reopen(track=track), car=self.world.car_name)
        )

    def _ask_conditions(self) -> None:
        self.app.push(
            ConditionsDialog(self.app, self.conditions, lambda new: self._reopen(conditions=new))
        )

    def _ask_export(self) -> None:
        options = [
            Option(
                "GIF of the lap", self._save_gif, "The whole track, in ten seconds at most", "film"
            ),
            Option("Screenshot", self.app.save_screenshot, "F12 takes one on any screen", "camera"),
        ]
        self.app.push(Menu(self.app, "Export", options))

    def _save_gif(self) -> None:
        work = partial(save_gif, self.app.home, self.playback.autopilot.name, self.playback.film())
        self.app.load("Filming the lap", work, lambda path: self.app.toast(f"Saved {path}"))

    def _reopen(self, **changes: Any) -> None:
        options: dict[str, Any] = {
            "track": self.track,
            "autopilot": self.playback.autopilot,
            "conditions": self.conditions,
        }
        modes.replay(
            self.app, seed=self.seed, laps=self.playback.laps, instead=True, **options | changes
        )
