"""Evolve: the whole population on the track, generation after generation."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pygame
from msgspec.structs import replace
from pygame import Event, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter, rounded
from cornracer.app.features.evolve.advice import Advice, draw_advice
from cornracer.app.features.evolve.charts.curves import RunCurves, with_run
from cornracer.app.features.evolve.charts.screen import ChartsScreen, save_charts
from cornracer.app.features.evolve.charts.view import Comparison
from cornracer.app.features.evolve.exports import evolution_frames
from cornracer.app.features.evolve.lab.car import CarDialog
from cornracer.app.features.evolve.lab.car_card import car_card
from cornracer.app.features.evolve.lab.screen import BreedingScreen
from cornracer.app.features.evolve.player import GenerationPlayer
from cornracer.app.features.evolve.population import ShownPopulation
from cornracer.app.features.evolve.scored import ScoredCar
from cornracer.app.features.evolve.setup.adjust import adjust_button
from cornracer.app.features.evolve.setup.carry_over import first_settings, own_tracks
from cornracer.app.features.evolve.setup.new_run import RunSettingsDialog
from cornracer.app.features.evolve.sidebar import Sidebar
from cornracer.app.features.evolve.worker import RunWorker
from cornracer.app.scene.overlays import draw_marks
from cornracer.app.ui.conditions import describe_conditions
from cornracer.app.ui.dialogs import Option
from cornracer.app.ui.on_track import OnTrackScreen
from cornracer.app.ui.playback_controls import pause_button
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Button, choice
from cornracer.base.text import counted
from cornracer.evolve.run import Run
from cornracer.evolve.settings import Settings
from cornracer.model.autopilot import Autopilot
from cornracer.model.laws import extension_of
from cornracer.model.laws.law import Law
from cornracer.track.line import Array
from cornracer.track.model import Track

PACES = (1, 2, 4, 8, 16, 32, 64)


class EvolveScreen(OnTrackScreen):
    """The screen that shows a run while it evolves."""

    def __init__(
        self,
        host: Host,
        run: Run,
        limited: bool = False,
        leave_at_limit: bool = False,
        generations: int | None = None,
        earlier: Sequence[RunCurves] = (),
    ) -> None:
        """A `limited` run heads for its limit in Turbo and stops there.

        One that was started with a limit of `generations` stops there too, but is watched.
        `earlier` runs are shown on the charts.
        """
        super().__init__(host, run.showcase.world, run.settings.conditions, run.settings.seed)
        self.run, self._generations, self._leave_at_limit = run, generations, leave_at_limit
        self.worker = RunWorker(run, limited or generations is not None)
        self.player, self.pace = GenerationPlayer(self.worker, turbo=limited), 8
        self.comparison, self.advice = Comparison(run, earlier), Advice(self.worker)
        self.sidebar = Sidebar(self, run, self.player, self.comparison)
        self.picked: ScoredCar | None = None  # the car that was clicked on the track
        self._tractors = self.actual_conditions.traffic
        self._had_lap = run.first_lap_generation is not None
        self._stopped = False
        self._pressed_at: tuple[int, int] | None = None

    @classmethod
    def prepare(
        cls,
        host: Host,
        tracks: Track | Sequence[Track] = (),
        settings: Settings | None = None,
        origin: Autopilot | None = None,
        open_run: Callable[[], Run] | None = None,
        limited: bool = False,
        leave_at_limit: bool = False,
        generations: int | None = None,
        earlier: Sequence[RunCurves] = (),
    ) -> Callable[[], "EvolveScreen"]:
        """Start a run on `tracks`, or else take the run that `open_run` returns."""
        if open_run:
            run = open_run()
        else:
            several = [tracks] if isinstance(tracks, Track) else tracks
            run = Run.start(
                several, settings, origin=origin, home=host.home, generations=generations
            )
        return partial(cls, host, run, limited, leave_at_limit, generations, earlier)

    @property
    def population(self) -> ShownPopulation | None:
        """The cars on show, once there are any."""
        return self.player.population

    def window_title(self) -> str:
        return f"Evolve {self.track.name}"

    def layout(self) -> None:
        settings = self.run.settings
        facts = [
            "guided net" if settings.guided else f"{settings.pilot} autopilot",
            counted(settings.population, "car"),
            describe_conditions(self.actual_conditions) or f"seed {self.seed}",
        ]
        others = len(self.run.tracks) - 1
        title = self.track.name + f" and {others} more" * bool(others)
        bar, body = self.header(title, " · ".join(facts))
        self._lay_out_actions(Toolbar(self, bar))
        side = self.space(body.right(370), gap=0)
        self._lay_out_lab(Toolbar(self, self.panel(side.bottom(60), pad=10, radius=0), size=14))
        self.sidebar.layout(self.panel(side.rect, pad=16, radius=0))
        self._lay_out_paces(self.panel(body.bottom(60), pad=10, radius=0))
        self.show_track(body.rect)
        if self.picked:
            car_card(self, body.rect, self.picked, self._open_family, partial(self._pick, None))

    def _lay_out_lab(self, tools: Toolbar) -> None:
        tip = "All the charts, large, and other runs to compare with"
        tools.add("Charts", "chart", "", self._open_charts, tip)
        adjust_button(tools, self.host, self.worker)
        tip = "Step through how this generation breeds the next"
        tools.add(
            "Breeding", "", "b", self._open_breeding, tip, enabled=lambda: bool(self.player.lineage)
        )

    def _lay_out_actions(self, tools: Toolbar) -> None:
        add = partial(tools.add, enabled=lambda: self.population is not None)
        best = self._laid_out_for_best = self._shows_best
        who = "the champion" if best else "the earlier champion that you picked"
        words = ("Replay the best", "Race it") if best else ("Replay this one", "Race this one")
        replay = partial(self._open_chosen, "replay")
        add(words[0], "play", "2", replay, f"Watch a lap of {who}", style="primary")
        add(words[1], "wheel", "1", self._race, f"Race {who}, or easier rivals from this run")
        tools.gap()
        add("Export", "camera", "e", self._ask_export, "Save a GIF, the chart or a screenshot")
        tools.add(
            "Settings", "settings", "s", self._ask_settings, "Start a run with other settings"
        )
        if self._larger_law:
            tip = f"Add a small neural network to {who}, and evolve that"
            add("Add a network", "plus", "", self._promote, tip)

    def _lay_out_paces(self, bar: Space) -> None:
        player, speeds = self.player, {False: "Watch", True: "Turbo"}
        tip = "Watch shows every generation. Turbo evolves at full speed and shows the latest  (T)"
        choice(self, bar.left(190, gap=16), speeds, lambda: player.turbo, player.set_turbo, tip)
        self.shortcuts["t"] = lambda: player.set_turbo(not player.turbo)
        pause_button(Toolbar(self, bar, left=True), lambda: player.paused, player.toggle_pause)
        self.pace_stepper(bar.left(130, gap=4), PACES)
        tip = "On to the next generation"
        Button(self, bar.left(150), self._skip_words, player.skip, icon="skip", key="n", tip=tip)
        self.view_buttons(
            bar, "Follow the leader. Click any car to follow that one, and see its score"
        )
        Toolbar(self, bar).add(
            "Edit genes",
            "genes",
            "g",
            partial(self._open_chosen, "gene editor"),
            "Drag the champion's genes, and see its path change",
            enabled=lambda: self.population is not None,
        )

    def close(self) -> None:
        self.worker.close()
        if self.run.champion:
            self.host.toast(f"The champion is in the garage as {self.run.champion.name}.")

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
        car = (
            self.population.car_near(self.camera.to_world(pixel), reach)
            if self.population
            else None
        )
        if not self.population or car is None:
            return
        if not self.player.revisited:
            self._pick(ScoredCar(self.player.lineage, car))
        if self.population.simulator.driving[car]:
            self.population.followed = car
            self.set_chasing(True)

    def _pick(self, car: ScoredCar | None) -> None:
        self.picked = car
        self.refresh()

    def _open_family(self) -> None:
        assert self.picked
        self.host.push(CarDialog(self.host, self.run, self.picked, self._open_breeding))

    def _open_breeding(self, born: ScoredCar | None = None) -> None:
        """Open the breeding view at the generation on show, or at the birth of a car."""
        self.player.held = None
        screen = BreedingScreen(self.host, self.worker, self.player.lineage, self.player.watch)
        if born:
            screen.show_birth(born)
        self.host.push(screen)

    def _open_charts(self) -> None:
        self.host.push(
            ChartsScreen(self.host, self.run, self.comparison, self.player.show_champion)
        )

    def update(self, dt: float) -> None:
        if (error := self.worker.error) and not self._stopped:
            self._stopped = True
            raise error
        if self.worker.finished and self._leave_at_limit:
            self.host.quit()
            return
        self.player.play(dt, self.pace, self.reference.time_s if self.reference else math.inf)
        self.chase(0.0, dt, self.pace)
        self._announce_first_lap()
        if self.player.held_has_ended:
            self._open_breeding()
        if self._laid_out_for_best != self._shows_best:
            self.refresh()

    def _announce_first_lap(self) -> None:
        """A generation is scored before it is shown, so wait until the lap has been seen."""
        first, shown = self.run.first_lap_generation, self.population
        if self._had_lap or not (first and shown and shown.number >= first and shown.has_lapped):
            return
        self._had_lap = True
        if shown.number == first:
            self.host.toast(f"First full lap, in generation {first:,}!")
        else:
            self.host.toast(f"Cars have been lapping since generation {first:,}.")

    @property
    def _shows_best(self) -> bool:
        return self.player.revisited in (None, len(self.run.history))

    @property
    def _chosen(self) -> Autopilot | None:
        """The car that the buttons act on: the champion that was picked, or else the best."""
        past = self.player.revisited
        return self.run.champion if not past or self._shows_best else self.run.champion_of(past)

    def _skip_words(self) -> str:
        if self.player.revisited:
            return "Live"
        return "Carry on" if self.worker.finished else "Skip"

    def chased_pose(self) -> Array:
        return (
            self.population.poses[self.population.focus]
            if self.population
            else np.array(self.track.start)
        )

    def draw(self, surface: Surface) -> None:
        self.draw_track(surface, self.population.time_s if self.population else 0.0)
        if self.advice.is_stalled and self.worker.latest and not self.player.revisited:
            glow = rounded((self.px(36),) * 2, self.px(18), theme.PINK, 60)
            draw_marks(self.ui, self.camera, self.worker.latest.crashes[:300], glow)
        if self.population:
            self.population.draw(self.ui, self.camera, self.sidebar.lit_ray)

    def draw_hud(self, ui: Painter) -> None:
        self.sidebar.draw(ui)
        box = self.camera.viewport.inflate(-ui.px(24), -ui.px(20))
        ui.pill(self._caption(), box.topleft, anchor="topleft", size=14)
        if self._tractors < self.conditions.traffic:
            words = (
                f"The road has room for {self._tractors} of the {self.conditions.traffic} tractors"
            )
            ui.pill(words, (box.x, box.y + ui.px(40)), theme.MUTED, "topleft", 13)
        if advice := self.advice():
            draw_advice(ui, advice, box)

    def _caption(self) -> str:
        if self.population is None:
            return "Stopped" if self._stopped else "Driving the first generation…"
        if past := self.player.revisited:
            lap_s = self.run.history[past - 1].lap_s
            timed = f" · {self.against_ideal(lap_s)}" if lap_s else ""
            return f"The champion after generation {past:,}{timed}"
        paused = " · paused" if self.player.paused else ""
        return f"Generation {self.population.number:,} · {self.population.time_s:.0f} s{paused}"

    def _open_chosen(self, route: str) -> None:
        self.host.open(route, self.track, self._chosen, conditions=self.conditions, seed=self.seed)

    def _race(self) -> None:
        history = self.run.history[: self.player.revisited]
        self.host.open("quick race", self.track, self._chosen, self.conditions, self.seed, history)

    @property
    def _larger_law(self) -> Law | None:
        return extension_of(self.run.origin.pilot)

    @property
    def _compared_next(self) -> list[RunCurves]:
        """The runs that the next run's charts show."""
        return with_run(self.comparison.earlier, self.comparison.current)

    def _promote(self) -> None:
        assert self._larger_law
        settings = replace(first_settings(self.run), pilot=self._larger_law.name, search=None)
        tracks, earlier = own_tracks(self.run), self._compared_next
        self.host.open("evolve", tracks, settings, self._chosen, earlier=earlier, instead=True)

    def _ask_settings(self) -> None:
        tracks, settings = own_tracks(self.run), first_settings(self.run)
        self.host.push(
            RunSettingsDialog(
                self.host, tracks, settings, True, self._generations, self._compared_next
            )
        )

    def _ask_export(self) -> None:
        self.ask_export(
            Option(
                "GIF of the evolution", self._save_gif, "From first to latest generation", "film"
            ),
            Option(
                "Charts",
                partial(save_charts, self.host, self.run, self.comparison),
                "Fitness, diversity, distance and lap time by generation",
                "chart",
            ),
        )

    def _save_gif(self) -> None:
        frames = evolution_frames(self.run, self.worker.snapshots.scenes())
        self.export_gif(f"{self.track.name} evolution", frames)
