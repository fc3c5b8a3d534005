"""Play the grid race by mouse, or watch the exact strategy play it."""

from functools import partial
from pathlib import Path

import numpy as np
import pygame
from pygame import Event, Surface, Vector2

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter
from cornracer.app.features.search import grid_race_view
from cornracer.app.features.search.grid_race_panel import add_panel
from cornracer.app.features.search.grid_race_state import GridRaceState, read_problems
from cornracer.app.features.search.sources import own_sources
from cornracer.app.scene.camera import Camera
from cornracer.app.ui.dialogs import Menu, Option
from cornracer.app.ui.widgets import Button
from cornracer.challenges.grid_race.game import Game, Result
from cornracer.challenges.grid_race.problem import Problem
from cornracer.challenges.grid_race.rules import REST, Pair
from cornracer.challenges.grid_race.summary import Choice, GameSummary
from cornracer.track.model import Track

PANEL_WIDTH = 340
PLAYABLE_SQUARE = 28  # design units; the camera closes in this far on a large problem
SMALLEST_SQUARE = 13
SLOWEST_MOVE_S, QUICKEST_MOVE_S = 0.45, 0.08


class GridRaceScreen(GridRaceState):
    """Shows a grid race on squared paper, and takes the user's moves from the mouse."""

    def layout(self) -> None:
        bar, body = self.header("Grid race", lambda: self.problem.name)
        Button(self, bar.right(170), "Problem", self._choose_problem, icon="folder", key="p")
        Button(
            self,
            bar.right(170),
            "Double size",
            lambda: self.set_problem(self.original, not self.doubled),
            key="d",
            tip="Twice the room, for a cramped problem",
            selected=lambda: self.doubled,
        )
        Button(self, bar.right(100), "Fit", self._fit, icon="fit", key="f")
        add_panel(self, self.panel(body.right(PANEL_WIDTH), radius=0))
        self.camera.show(body.rect, self.problem.enclosure.bounds)

    def handle(self, event: Event) -> None:
        if self.camera.handle(event, self.host.mouse) and event.type == pygame.MOUSEMOTION:
            self._following = False
        if event.type != pygame.MOUSEBUTTONDOWN or event.button != pygame.BUTTON_LEFT:
            return
        if self.camera.scale < self.px(SMALLEST_SQUARE):
            self._close_in()
        elif choice := self._choice_under_pointer():
            self.watching, self._user_moved = False, True
            self._play(lambda game: game.move(choice.velocity))

    def update(self, dt: float) -> None:
        if self.summary is None:
            return
        # A long wait for luck is played faster and faster.
        seconds = max(SLOWEST_MOVE_S * 0.98 ** len(self.summary.turns), QUICKEST_MOVE_S)
        self._glide = min(self._glide + dt / (seconds if self.watching else 0.2), 1.0)
        self.watching &= self.summary.result is None or self._job is not None
        if self.watching and self._glide == 1:
            self._play(Game.step)
        if self._following:
            self.camera.follow(np.add(self.summary.state.position, self.summary.state.velocity), dt)

    def draw(self, surface: Surface) -> None:
        ui = Painter(surface.subsurface(self.camera.viewport), self.ui.scale)
        camera = self.camera.cropped()
        self._paper.draw(ui.surface, camera)
        if self.summary:
            self._draw_race(ui, camera, self.summary)

    def draw_hud(self, ui: Painter) -> None:
        words, colour = self._advice()
        if words:
            at = self.camera.viewport.centerx, self.camera.viewport.top + ui.px(8)
            ui.pill(words, at, colour, "midtop")

    def open(self, source: Track | Path | None) -> None:
        """Read problems from a track or a file, or with None the shipped ones, and offer them."""

        def show(problems: list[Problem]) -> None:
            if len(problems) == 1:
                self.set_problem(problems[0])
            else:
                self.problems = problems
                self._list_problems()

        self.host.load("Reading", partial(read_problems, source), show, needs_simulator=False)

    def _fit(self) -> None:
        self._following = False
        self.camera.refit()

    def _close_in(self) -> None:
        self._following = True
        self.camera.zoom(self.px(PLAYABLE_SQUARE) / self.camera.scale)

    def _choice_under_pointer(self) -> Choice | None:
        if self.summary is None or not self.camera.viewport.collidepoint(self.host.mouse):
            return None
        place = self.camera.to_world(self.host.mouse).round().tolist()
        return next((o for o in self.summary.choices if list(o.aim) == place), None)

    def _draw_race(self, ui: Painter, camera: Camera, summary: GameSummary) -> None:
        arrived, turns = self._glide == 1, summary.turns
        grid_race_view.draw_trail(ui.surface, camera, turns if arrived else turns[:-1])
        if arrived and not self.watching:
            for choice in summary.choices:
                grid_race_view.draw_choice(ui, camera, choice, self.hints)
            if pointed := self._choice_under_pointer():
                grid_race_view.draw_intent(ui, camera, self.problem, summary.state, pointed)
        origin, end = self._last_move(summary)
        if arrived and summary.result is Result.CRASHED:
            grid_race_view.draw_crash(ui, camera, end)
        grid_race_view.draw_car(ui.surface, camera, origin.lerp(end, self._glide), _facing(summary))

    def _last_move(self, summary: GameSummary) -> tuple[Vector2, Vector2]:
        """A crash ends at the wall."""
        place = summary.state.position
        origin = summary.turns[-1].origin if summary.turns else place
        crashed = summary.result is Result.CRASHED
        return Vector2(origin), Vector2(self.problem.impact(origin, place) if crashed else place)

    def _advice(self) -> tuple[str, theme.Colour]:
        if self.summary is None:
            return "Solving…" if self._job else "", theme.TEXT
        if self.summary.result and self._glide == 1:
            return self.summary.ending, theme.GOLD if self.summary.odds else theme.RED
        if self.watching or self.summary.result:
            return "", theme.TEXT
        if self.camera.scale < self.px(SMALLEST_SQUARE):
            return "Click to close in on the car and play", theme.TEXT
        state = self.summary.state
        if self.problem.at_finish(state.position) and REST in state.velocities():
            return "Click the car to stop here and win", theme.GOLD
        return "" if self.summary.turns else "Click a ring to move there", theme.TEXT

    def _choose_problem(self) -> None:
        host, (first, *others) = self.host, self.problems
        options = [
            Option("Built-in problems", partial(self.open, None), "Easy to unwinnable", "grid"),
            *own_sources(host, self.open, ".json", "Problems in JSON"),
        ]
        if others and self.problems != read_problems():
            detail = f"{first.name} and {len(others)} more"
            options.insert(0, Option("From the last file", self._list_problems, detail, "file"))
        host.push(Menu(host, "Choose a problem", options))

    def _list_problems(self) -> None:
        options = [
            Option(p.name, partial(self.set_problem, p), "{} × {} squares".format(*p.size), "grid")
            for p in self.problems
        ]
        self.host.push(Menu(self.host, "Choose a problem", options))


def _facing(summary: GameSummary) -> Pair:
    steps = (np.subtract(t.landing.position, t.origin).tolist() for t in reversed(summary.turns))
    return next(((x, y) for x, y in steps if (x, y) != REST), (1, 0))
