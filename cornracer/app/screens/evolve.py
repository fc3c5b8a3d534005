"""Evolve: the whole population on the track, generation after generation."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pygame
from msgspec.structs import replace
from pygame import Event, Surface

from cornracer.app import modes
from cornracer.app.evolving.breeder import Breeder, Brood
from cornracer.app.evolving.exports import chart_picture, film_evolution
from cornracer.app.evolving.heat import Heat
from cornracer.app.evolving.sidebar import Sidebar
from cornracer.app.pictures import save_gif, save_png
from cornracer.app.scene.overlays import draw_marks
from cornracer.app.screens.on_track import OnTrackScreen
from cornracer.app.screens.run_settings import RunSettingsDialog
from cornracer.app.ui import theme
from cornracer.app.ui.conditions import describe_conditions
from cornracer.app.ui.dialogs import Menu, Option
from cornracer.app.ui.layout import Space
from cornracer.app.ui.painter import Painter, lap_time, rounded
from cornracer.app.ui.widgets import Button, choice
from cornracer.evolve.run import PLATEAU_GENERATIONS, Run
from cornracer.track.line import Array

if TYPE_CHECKING:
    from cornracer.app.shell import App

PACES = (1, 2, 4, 8, 16, 32, 64)
LINGER_S = 0.4  # on a generation's last picture
GLIMPSE_S = 1.5  # of a generation that Turbo has left far behind
PATIENCE = 2.5  # reference laps that a generation is watched for at most


class EvolveScreen(OnTrackScreen):
    def __init__(
        self, app: "App", run: Run, limited: bool = False, leave_at_limit: bool = False
    ) -> None:
        """A `limited` run heads for its limit in Turbo and stops there."""
        super().__init__(app, run.showcase.world, run.settings.conditions, run.settings.seed)
        self.run, self.breeder, self._leave_at_limit = run, Breeder(run, limited), leave_at_limit
        self.heat: Heat | None = None
        self.revisited: int | None = None  # the generation whose champion is on show
        self.turbo, self.paused, self.pace = limited, False, 8
        self.sidebar = Sidebar(self)
        self._shown, self._lingered_s = len(run.history), LINGER_S
        self._had_lap = run.first_lap_generation is not None
        self._stopped = False
        self._pressed_at: tuple[int, int] | None = None

    def window_title(self) -> str:
        return f"Evolve {self.track.name}"

    def layout(self) -> None:
        settings = self.run.settings
        facts = [
            f"{settings.pilot} pilot",
            f"{settings.population:,} cars",
            describe_conditions(self.conditions) or f"seed {self.seed}",
        ]
        others = len(self.run.tracks) - 1 + settings.generated
        bar, body = self.header(
            self.track.name + f" and {others} more" * bool(others), " · ".join(facts)
        )
        self._lay_out_actions(bar)
        self.sidebar.layout(self.panel(body.right(370), pad=16, radius=0))
        self._lay_out_paces(self.panel(body.bottom(60), pad=10, radius=0))
        self.show_track(body.rect)

    def _lay_out_actions(self, bar: Space) -> None:
        def crowned() -> bool:
            return self.run.champion is not None

        Button(
            self,
            bar.right(212),
            "Replay the best",
            self._replay,
            icon="play",
            key="2",
            style="primary",
            enabled=crowned,
        )
        Button(
            self,
            bar.right(134, gap=16),
            "Race it",
            self._race,
            icon="wheel",
            key="1",
            tip="Drive against the champion",
            enabled=crowned,
        )
        Button(
            self,
            bar.right(120, gap=4),
            "Export",
            self._ask_export,
            icon="camera",
            key="e",
            tip="Save a GIF, the chart or a screenshot",
            enabled=lambda: self.heat is not None,
        )
        Button(
            self,
            bar.right(142, gap=4),
            "Settings",
            self._ask_settings,
            icon="settings",
            key="s",
            tip="Start a run with other settings",
        )
        if self.run.settings.pilot == "classic":
            tip = "Add a small neural network to the champion, and evolve that"
            Button(
                self,
                bar.right(170),
                "Promote to net",
                self._promote,
                icon="up",
                tip=tip,
                enabled=crowned,
            )

    def _lay_out_paces(self, bar: Space) -> None:
        tip = "Watch shows every generation. Turbo evolves at full speed and shows the latest  (T)"
        choice(
            self,
            bar.left(190, gap=16),
            {False: "Watch", True: "Turbo"},
            lambda: self.turbo,
            self._set_turbo,
            tip,
        )
        self.shortcuts["t"] = lambda: self._set_turbo(not self.turbo)
        Button(
            self,
            bar.left(44, gap=4),
            "",
            lambda: setattr(self, "paused", not self.paused),
            icon=lambda: "play" if self.paused else "pause",
            key="space",
            tip="Pause",
        )
        self.pace_stepper(bar.left(130, gap=4), PACES)
        Button(
            self,
            bar.left(150),
            self._skip_words,
            self.skip,
            icon="skip",
            key="n",
            tip="On to the next generation",
        )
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
        if (
            self.heat
            and (car := self.heat.car_near(self.camera.to_world(pixel), reach)) is not None
        ):
            self.heat.followed = car
            self.set_chasing(True)

    def update(self, dt: float) -> None:
        if (error := self.breeder.error) and not self._stopped:
            self._stopped = True
            raise error
        if self.breeder.finished and self._leave_at_limit:
            self.app.quit()
        elif not self.paused:
            self._play(dt)
        if self.heat:
            self.chase(0.0, dt, self.pace)

    def _play(self, dt: float) -> None:
        if self.turbo:
            self.breeder.race_on()
        if self.heat and not self._is_over(self.heat):
            self.heat.advance(dt * self.pace)
        else:
            self._lingered_s += dt
        if self._lingered_s >= LINGER_S:
            self._move_on()
        if not self._had_lap and self.run.history and self.run.history[-1].lap_s:
            self._had_lap = True
            self.app.toast(f"First full lap, in generation {self.run.first_lap_generation}!")

    def _is_over(self, heat: Heat) -> bool:
        dawdles = self.reference is not None and heat.time_s > PATIENCE * self.reference.time_s
        outrun = len(self.run.history) > 2 * heat.number + 2 and heat.time_s > GLIMPSE_S * self.pace
        watched = self.revisited or heat.followed is not None
        return self._lingered_s > 0 or heat.is_decided or ((dawdles or outrun) and not watched)

    def _move_on(self) -> None:
        latest = self.breeder.latest
        if self.revisited:
            self.show_champion(self.revisited)
        elif latest and (latest.number > self._shown or self.breeder.finished):
            self._show(latest)
        elif self.breeder.finished:
            self.show_champion(self._shown)
        else:
            self.breeder.ask_for(self._shown + 1)

    def _show(self, brood: Brood) -> None:
        self.heat = Heat(self.run, self.run.champion_of(brood.number), brood.genomes, brood.number)
        self._shown, self._lingered_s = brood.number, 0.0

    def show_champion(self, generation: int) -> None:
        if generation:
            champion = self.run.champion_of(generation)
            self.heat = Heat(self.run, champion, np.array([champion.genes], np.float32), generation)
            self.revisited, self._lingered_s, self.paused = generation, 0.0, False

    def skip(self) -> None:
        if not self.revisited:
            self.breeder.lift_limit()
        self.revisited, self._lingered_s, self.paused = None, LINGER_S, False

    def _skip_words(self) -> str:
        return "Live" if self.revisited else "Carry on" if self.breeder.finished else "Skip"

    def _set_turbo(self, turbo: bool) -> None:
        self.turbo, self.paused = turbo, False

    def chased_pose(self) -> Array:
        return self.heat.poses[self.heat.focus] if self.heat else np.array(self.track.start)

    def draw(self, surface: Surface) -> None:
        self.draw_track(surface, self.heat.time_s if self.heat else 0.0)
        if self.run.has_plateaued and self.breeder.latest and not self.revisited:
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
        if self.revisited:
            lap_s = self.run.history[self.revisited - 1].lap_s
            return (
                f"The champion after generation {self.revisited}"
                + f" · {lap_time(lap_s)} · {self.of_reference(lap_s)}" * bool(lap_s)
            )
        return (
            f"Generation {self.heat.number} · {self.heat.time_s:.0f} s" + " · paused" * self.paused
        )

    def advice(self) -> str:
        if self._stopped:
            return "The run has stopped on an error. It can be resumed from the garage."
        if self.breeder.finished:
            return "The run has reached its limit, and its champion is saved."
        if not self.run.has_plateaued:
            return ""
        if self.run.history[-1].lap_s is None:
            remedy = "Widen the road there, or try another seed."
        else:
            remedy = "A net may go faster." * (self.run.settings.pilot == "classic")
        crashes = "Cars crash in the pink patches."
        return f"No better for {PLATEAU_GENERATIONS} generations. {crashes} {remedy}"

    def _replay(self) -> None:
        champion = self.run.champion_of(self.revisited) if self.revisited else self.run.champion
        modes.replay(self.app, self.track, champion, conditions=self.conditions, seed=self.seed)

    def _race(self) -> None:
        modes.drive(
            self.app,
            self.track,
            car=self.world.car_name,
            rival=self.run.champion,
            conditions=self.conditions,
            seed=self.seed,
        )

    def _promote(self) -> None:
        settings = replace(self.run.settings, pilot="net", search=None)
        modes.evolve(self.app, self.run.tracks, settings, self.run.champion, instead=True)

    def _ask_settings(self) -> None:
        self.app.push(RunSettingsDialog(self.app, self.run.tracks, self.run.settings, instead=True))

    def _ask_export(self) -> None:
        options = [
            Option(
                "GIF of the evolution",
                self._save_gif,
                "From the first generations to the latest",
                "film",
            ),
            Option("Chart", self._save_chart, "Distance and lap time by generation", "chart"),
            Option("Screenshot", self.app.save_screenshot, "F12 takes one on any screen", "camera"),
        ]
        self.app.push(Menu(self.app, "Export", options))

    def _save_gif(self) -> None:
        frames = film_evolution(self.run, self.breeder.album.scenes())
        work = partial(save_gif, self.app.home, f"{self.track.name} evolution", frames)
        self.app.load("Filming the evolution", work, lambda path: self.app.toast(f"Saved {path}"))

    def _save_chart(self) -> None:
        path = save_png(self.app.home, f"{self.track.name} chart", chart_picture(self.run))
        self.app.toast(f"Saved {path}")
