"""Evolve: the whole population on the track, generation after generation."""

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pygame
from msgspec.structs import replace
from pygame import Event, Surface

from cornracer.app import modes
from cornracer.app.evolving.breeder import Breeder
from cornracer.app.evolving.director import Director
from cornracer.app.evolving.exports import chart_picture, film_evolution
from cornracer.app.evolving.heat import Heat
from cornracer.app.evolving.sidebar import Sidebar
from cornracer.app.pictures import save_png
from cornracer.app.scene.overlays import draw_marks
from cornracer.app.screens.on_track import OnTrackScreen
from cornracer.app.screens.run_settings import RunSettingsDialog
from cornracer.app.ui import theme
from cornracer.app.ui.conditions import describe_conditions
from cornracer.app.ui.dialogs import Option
from cornracer.app.ui.layout import Space
from cornracer.app.ui.painter import Painter, lap_time, rounded
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.transport import pause_button
from cornracer.app.ui.widgets import Button, choice
from cornracer.base.text import counted
from cornracer.evolve.run import PLATEAU_GENERATIONS, Run
from cornracer.track.line import Array

if TYPE_CHECKING:
    from cornracer.app.shell import App

PACES = (1, 2, 4, 8, 16, 32, 64)


class EvolveScreen(OnTrackScreen):
    def __init__(
        self, app: "App", run: Run, limited: bool = False, leave_at_limit: bool = False
    ) -> None:
        """A `limited` run heads for its limit in Turbo and stops there."""
        super().__init__(app, run.showcase.world, run.settings.conditions, run.settings.seed)
        self.run, self.breeder, self._leave_at_limit = run, Breeder(run, limited), leave_at_limit
        self.director, self.pace = Director(self.breeder, turbo=limited), 8
        self.sidebar = Sidebar(self)
        self._had_lap = run.first_lap_generation is not None
        self._stopped = False
        self._pressed_at: tuple[int, int] | None = None

    @property
    def heat(self) -> Heat | None:
        return self.director.heat

    def window_title(self) -> str:
        return f"Evolve {self.track.name}"

    def layout(self) -> None:
        settings = self.run.settings
        facts = [
            f"{settings.pilot} pilot",
            counted(settings.population, "car"),
            describe_conditions(self.conditions) or f"seed {self.seed}",
        ]
        others = len(self.run.tracks) - 1 + settings.generated
        title = self.track.name + f" and {others} more" * bool(others)
        bar, body = self.header(title, " · ".join(facts))
        self._lay_out_actions(Toolbar(self, bar))
        self.sidebar.layout(self.panel(body.right(370), pad=16, radius=0))
        self._lay_out_paces(self.panel(body.bottom(60), pad=10, radius=0))
        self.show_track(body.rect)

    def _lay_out_actions(self, tools: Toolbar) -> None:
        add = partial(tools.add, enabled=lambda: self.heat is not None)
        add("Replay the best", "play", "2", self._replay, style="primary")
        add("Race it", "wheel", "1", self._race, "Drive against the champion")
        tools.gap()
        add("Export", "camera", "e", self._ask_export, "Save a GIF, the chart or a screenshot")
        tools.add(
            "Settings", "settings", "s", self._ask_settings, "Start a run with other settings"
        )
        if self.run.settings.pilot == "classic":
            tip = "Add a small neural network to the champion, and evolve that"
            add("Promote to net", "up", "", self._promote, tip)

    def _lay_out_paces(self, bar: Space) -> None:
        director, speeds = self.director, {False: "Watch", True: "Turbo"}
        tip = "Watch shows every generation. Turbo evolves at full speed and shows the latest  (T)"
        choice(self, bar.left(190, gap=16), speeds, lambda: director.turbo, director.set_turbo, tip)
        self.shortcuts["t"] = lambda: director.set_turbo(not director.turbo)
        pause_button(Toolbar(self, bar, left=True), lambda: director.paused, director.toggle_pause)
        self.pace_stepper(bar.left(130, gap=4), PACES)
        tip = "On to the next generation"
        Button(self, bar.left(150), self._skip_words, director.skip, icon="skip", key="n", tip=tip)
        self.view_buttons(bar, "Follow the leader. Click any car to follow that one")

    def close(self) -> None:
        self.breeder.close()
        if self.run.champion:
            self.app.toast(f"The champion is in the garage as {self.run.champion.name}.")

    def handle(self, event: Event) -> None:
        super().handle(event)
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._pressed_at = event.pos
        elif event.type == pygame.MOUSEBUTTONUP and self._pressed_at:
            if pygame.Vector2(event.pos).distance_to(self._pressed_at) < self.px(6):
                self._follow_car_at(event.pos)
            self._pressed_at = None

    def _follow_car_at(self, pixel: tuple[int, int]) -> None:
        reach = max(self.px(24) / self.camera.scale, self.world.car.length)
        car = self.heat.car_near(self.camera.to_world(pixel), reach) if self.heat else None
        if self.heat and car is not None:
            self.heat.followed = car
            self.set_chasing(True)

    def update(self, dt: float) -> None:
        if (error := self.breeder.error) and not self._stopped:
            self._stopped = True
            raise error
        if self.breeder.finished and self._leave_at_limit:
            self.app.quit()
            return
        self.director.play(dt, self.pace, self.reference.time_s if self.reference else math.inf)
        self.chase(0.0, dt, self.pace)
        if not self._had_lap and self.run.history and self.run.history[-1].lap_s:
            self._had_lap = True
            self.app.toast(f"First full lap, in generation {self.run.first_lap_generation}!")

    def _skip_words(self) -> str:
        if self.director.revisited:
            return "Live"
        return "Carry on" if self.breeder.finished else "Skip"

    def chased_pose(self) -> Array:
        return self.heat.poses[self.heat.focus] if self.heat else np.array(self.track.start)

    def draw(self, surface: Surface) -> None:
        self.draw_track(surface, self.heat.time_s if self.heat else 0.0)
        if self.run.has_plateaued and self.breeder.latest and not self.director.revisited:
            glow = rounded((self.px(36),) * 2, self.px(18), theme.PINK, 60)
            draw_marks(self.ui, self.camera, self.breeder.latest.crashes[:300], glow)
        if self.heat:
            self.heat.draw(self.ui, self.camera, self.sidebar.lit_ray)

    def draw_hud(self, ui: Painter) -> None:
        self.sidebar.draw(ui)
        box = self.camera.viewport.inflate(-ui.px(24), -ui.px(20))
        ui.pill(self._caption(), box.topleft, anchor="topleft", size=14)
        if advice := self.advice():
            ui.pill(advice, box.midbottom, theme.GOLD, "midbottom", 14)

    def _caption(self) -> str:
        if self.heat is None:
            return "Driving the first generation…"
        if past := self.director.revisited:
            lap_s = self.run.history[past - 1].lap_s
            timed = f" · {lap_time(lap_s)} · {self.of_reference(lap_s)}" if lap_s else ""
            return f"The champion after generation {past}{timed}"
        paused = " · paused" if self.director.paused else ""
        return f"Generation {self.heat.number} · {self.heat.time_s:.0f} s{paused}"

    def advice(self) -> str:
        if self._stopped:
            return "The run has stopped on an error. It can be resumed from the garage."
        if self.breeder.finished:
            return "The run has reached its limit, and its champion is saved."
        if not self.run.has_plateaued:
            return ""
        if stuck := self.run.stuck():
            remedy = stuck.message if stuck.too_narrow_at else "Try another seed, or a wider road."
        else:
            remedy = "A net may go faster." * (self.run.settings.pilot == "classic")
        crashes = "Cars crash in the pink patches."
        return f"No better for {PLATEAU_GENERATIONS} generations. {crashes} {remedy}"

    def _replay(self) -> None:
        past = self.director.revisited
        champion = self.run.champion_of(past) if past else self.run.champion
        modes.replay(self.app, self.track, champion, conditions=self.conditions, seed=self.seed)

    def _race(self) -> None:
        self.take_the_wheel(self.run.champion, self.conditions, instead=False)

    def _promote(self) -> None:
        settings = replace(self.run.settings, pilot="net", search=None)
        modes.evolve(self.app, self.run.tracks, settings, self.run.champion, instead=True)

    def _ask_settings(self) -> None:
        self.app.push(RunSettingsDialog(self.app, self.run.tracks, self.run.settings, instead=True))

    def _ask_export(self) -> None:
        self.ask_export(
            Option(
                "GIF of the evolution", self._save_gif, "From first to latest generation", "film"
            ),
            Option("Chart", self._save_chart, "Distance and lap time by generation", "chart"),
        )

    def _save_gif(self) -> None:
        frames = film_evolution(self.run, self.breeder.album.scenes())
        self.save_film(f"{self.track.name} evolution", frames)

    def _save_chart(self) -> None:
        path = save_png(self.app.home, f"{self.track.name} chart", chart_picture(self.run))
        self.app.toast(f"Saved {path}")
