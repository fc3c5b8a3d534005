"""Evolves a duelist, while its champion so far plays `fuzzy`."""

from collections.abc import Callable

import numpy as np
import pygame
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.painter import Painter
from cornracer.app.features.race_day.arena_view import ArenaView
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.widgets import Button, Label, caption
from cornracer.challenges.duel.arena import CAR, Arena
from cornracer.challenges.duel.duelist import Duelist, Network
from cornracer.challenges.duel.evolution import DuelEvolution
from cornracer.challenges.duel.fuzzy import fuzzy

SHOW_SPEED = 3.0  # times life
LEADS = (-16, 12)  # the chart's range, in waypoints


class DuelEvolveScreen(Screen):
    """The screen that evolves a duelist.

    Each champion is saved as it comes, and however the screen is left, `done` gets the last.
    """

    def __init__(
        self, host: Host, evolution: DuelEvolution, done: Callable[[Duelist], object]
    ) -> None:
        super().__init__(host)
        self.evolution, self._done, self._shows = evolution, done, 0
        self.arena_view = ArenaView(Arena([(0,)]), (theme.GOLD, theme.SKY))
        self._begin_show()
        self._evolve()

    def layout(self) -> None:
        bar, body = self.header("Evolve a duelist", "Against heuristic and fuzzy")
        Button(
            self,
            bar.right(240),
            lambda: "Save and enter it" if self.evolution.is_over else "Stop and enter it",
            self.back,
            icon="save",
            key="return",
            style="primary",
            enabled=lambda: bool(self.evolution.history),
        )
        side = self.panel(body.right(360), radius=0)
        self._score = side.top(176, gap=16)
        self._stats = side.top(52, gap=12)
        caption(self, side.top(18), "Lead in waypoints a duel")
        key = self.space(side.bottom(20))
        Label(self, key.left(90), "Champion", 13, theme.GOLD, bold=True)
        Label(self, key.rect, "Population's mean", 13, theme.GREEN, bold=True)
        self._chart = side.rect
        self.arena_view.show(body.rect)

    def update(self, dt: float) -> None:
        if not self.evolution.history:
            return
        self._time_s += dt * SHOW_SPEED
        arena, champion = self._arena, Network(np.array([self.evolution.champion.genes]))
        while arena.steps * CAR.period < self._time_s and not arena.is_over:
            arena.step([champion(arena.observe(0)), fuzzy(arena.observe(1))])
            self.arena_view.record_step()
        if arena.is_over:
            self._begin_show()

    def draw(self, surface: Surface) -> None:
        self.arena_view.draw(self.ui, self._time_s)

    def draw_hud(self, ui: Painter) -> None:
        history = list(self.evolution.history)
        self.arena_view.draw_score(ui, self._score, ("Champion so far", "fuzzy"))
        generation, lead = self.space(self._stats).columns(2)
        ui.stat("Generation", f"{len(history)} of {self.evolution.generations}", generation)
        figure = f"{history[-1].champion_lead:+.1f}" if history else "–"
        ui.stat("Champion's lead", figure, lead, theme.GOLD)
        ui.panel(self._chart, theme.NIGHT, 10)
        plot = self._chart.inflate(-ui.px(52), -ui.px(28)).move(ui.px(12), 0)
        self._draw_levels(ui, plot)
        if len(history) > 1:
            _, means, bests = zip(*history, strict=True)
            for leads, colour in ((means, theme.GREEN), (bests, theme.GOLD)):
                points = self._on_chart(plot, leads)
                pygame.draw.lines(ui.surface, colour, False, points, ui.px(2))
                pygame.draw.aalines(ui.surface, colour, False, points)

    def close(self) -> None:
        if self.evolution.history:
            try:
                self.host.toast(f"Saved {self.evolution.save(self.host.home)}")
            finally:
                self._done(self.evolution.champion)

    def _draw_levels(self, ui: Painter, plot: Rect) -> None:
        for level in range(LEADS[0], LEADS[1] + 1, 4):
            left, y = self._on_chart(plot, [level])[0]
            colour, words = (theme.RAISED, f"{level:+}") if level else (theme.FAINT, "0")
            pygame.draw.line(ui.surface, colour, (left, y), (plot.right, y))
            ui.text(words, (left - ui.px(6), y), 11, theme.MUTED, anchor="midright")

    def _on_chart(self, plot: Rect, leads: object) -> list[list[float]]:
        y = np.interp(np.asarray(leads, float), LEADS, (plot.bottom, plot.top))
        x = plot.left + np.arange(len(y)) * plot.width / self.evolution.generations
        return np.c_[x, y].tolist()

    def _evolve(self) -> None:
        if not self.evolution.is_over:
            self.background(self.evolution.step, self._evolved)

    def _evolved(self, _: object) -> None:
        try:
            if self.evolution.has_new_champion:
                self.evolution.save(self.host.home)
        finally:
            self._evolve()

    def _begin_show(self) -> None:
        self._shows += 1
        self._arena, self._time_s = Arena([(self.evolution.seed, self._shows)]), 0.0
        self.arena_view.begin(self._arena)
