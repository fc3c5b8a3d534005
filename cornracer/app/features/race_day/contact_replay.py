"""The replay of a whole race with contact."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from pygame import Surface

from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter, lap_time
from cornracer.app.core.pictures import GIF_FRAME_S
from cornracer.app.features.race_day.contact_field import ContactField
from cornracer.app.scene.gif_canvas import GifCanvas
from cornracer.app.scene.traffic import draw_traffic
from cornracer.app.ui.dialogs import Option
from cornracer.app.ui.inputs import Slider
from cornracer.app.ui.playback_controls import pause_button
from cornracer.app.ui.toolbar import Toolbar
from cornracer.challenges.race.contact_race import ContactRace
from cornracer.store.friends import Ghost

PACES = (0.25, 0.5, 1, 2, 4, 8, 16)
JUMP_S = 2.0
LONGEST_GIF_S = 15.0


class RaceReplay(ContactField):
    """The screen that plays a race that is over."""

    def __init__(self, host: Host, record: ContactRace, friend: Ghost | None = None) -> None:
        super().__init__(host, record, friend)
        self.watched, self.playing = self.human, True

    def window_title(self) -> str:
        return f"Replay of the race on {self.track.name}"

    def layout(self) -> None:
        bar, body = self.header(self.track.name, "Replay of the race")
        tools = Toolbar(self, bar)
        tools.add("Export", "camera", "e", self._ask_export, "Save a GIF or a screenshot")
        tools.gap()
        self.view_buttons(bar, "Follow a car")
        tools.add("Next car", "car", "tab", self._watch_next, "Move the camera to another car")
        self._lay_out_transport(self.panel(body.bottom(60), pad=10, radius=0))
        self.lay_out_field(body)

    def _lay_out_transport(self, row: Space) -> None:
        tools, end_s = Toolbar(self, row, left=True), max(self.race.end_s, 1e-9)
        pause_button(tools, lambda: not self.playing, self._toggle)
        tools.add("", "restart", "r", partial(self.seek, 0), "Back to the start")
        self.pace_stepper(row.left(132), PACES)
        self._slider = Slider(
            self, row.rect, lambda: self.race.time_s / end_s, lambda to: self.seek(to * end_s)
        )
        for key, jump_s in (("left", -JUMP_S), ("right", JUMP_S)):
            self.shortcuts[key] = partial(self._jump, jump_s)

    def seek(self, time_s: float) -> None:
        """Jump to a time in seconds."""
        self.race.show(min(time_s, self.race.end_s))

    def update(self, dt: float) -> None:
        if self.playing and not self._slider.held:
            self._jump(dt * self.pace)
            self.playing = self.race.time_s < self.race.end_s
        self.chase(self.race.speed(self.focus()), dt, self.pace)

    def draw_hud(self, ui: Painter) -> None:
        super().draw_hud(ui)
        self.draw_hint(ui, "Click a name to follow that car" * (self.race.time_s < 4))

    def film(self) -> Iterator[Surface]:
        """Yield the frames of a GIF of the whole race, sped up if it is long."""
        canvas, end_s = GifCanvas(self.track), self.race.end_s
        scene = ContactField(self.host, self.record, self.friend)  # a thread needs its own timeline
        scene.watched = self.watched
        for time_s in np.linspace(0, end_s, round(min(end_s, LONGEST_GIF_S) / GIF_FRAME_S) + 2):
            scene.race.show(time_s)
            surface, leader = canvas.begin(), scene.race.order[0]
            draw_traffic(surface, canvas.camera, self.world, self.conditions, self.seed, time_s)
            scene.draw_field(canvas.ui, canvas.camera)
            result = scene.race.result(leader)
            verb = "win" if result and result.time_s else "lead"
            yield canvas.captioned(f"{lap_time(time_s)} · {scene.livery(leader).does(verb)}")

    def _jump(self, seconds: float) -> None:
        self.seek(self.race.time_s + seconds)

    def _toggle(self) -> None:
        self.playing = not self.playing
        if self.race.time_s >= self.race.end_s:
            self.seek(0)

    def _watch_next(self) -> None:
        cars = self.race.racers
        self.watched = cars[(self.focus().slot + 1) % len(cars)]
        self.set_chasing(True)

    def _ask_export(self) -> None:
        def save() -> None:
            self.export_gif(f"{self.track.name} race", self.film())

        self.ask_export(Option("GIF of the race", save, "In fifteen seconds at most", "film"))
