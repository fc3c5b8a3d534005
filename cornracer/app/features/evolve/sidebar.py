"""The Evolve screen's figures, chart and picture of the leader's genome."""

from functools import partial

import pygame
from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter, distance, lap_time
from cornracer.app.features.evolve.chart import Chart
from cornracer.app.features.evolve.player import GenerationPlayer
from cornracer.app.ui import genome_view
from cornracer.app.ui.on_track import OnTrackScreen
from cornracer.app.ui.widgets import Label, Tile, caption, choice
from cornracer.evolve.run import Run

CHART_EVERY_MS = 200
NETWORK_HELP = "The gold car's network, firing. Gold signals are positive, and blue ones negative."
RAYS_HELP = "Each ray pulls the car towards open road, or pushes it away. Point at one to see how."
FIGURES = {
    "Generation": "Each one is bred from the best cars of the one before",
    "Best lap": "The champion's, from a standing start",
    "Of reference": "That lap against an ideal racing line. Lower is better",
    "Cars alive": "Still driving in the generation that you see",
    "Lapped": "Cars of the latest generation that got all the way round",
    "Memo hits": "Cars that were not simulated, because the same genes had been already",
}


class Sidebar:
    """The panel to the right of the track."""

    def __init__(self, screen: OnTrackScreen, run: Run, player: GenerationPlayer) -> None:
        self._screen, self._run, self._player = screen, run, player
        self.shows_network = bool(self._run.origin.law.hidden_units)
        self._memo_hits = self._charted_at = 0

    def layout(self, room: Space) -> None:
        """Make the panel's widgets."""
        screen = self._screen
        self._figures = screen.space(room.top(100, gap=10)).grid(3, 2)
        for box, tip in zip(self._figures, FIGURES.values(), strict=True):
            Label(screen, box, "", tip=tip)
        self._chart_box = room.top(min(room.rect.height / screen.ui.scale * 0.47, 380), gap=10)
        self._rebuild_chart()
        Tile(screen, self._chart_box, self._paint_chart, self._revisit, self._chart_tip)
        self._lay_out_genome(room)

    def _lay_out_genome(self, room: Space) -> None:
        screen, title = self._screen, room.top(28)
        if self._run.origin.law.hidden_units:
            views, show = (
                {True: "Network", False: "Coefficients"},
                partial(setattr, self, "shows_network"),
            )
            choice(screen, title, views, lambda: self.shows_network, show)
        else:
            caption(
                screen, title, f"The gold car's {len(self._run.origin.ray_angles)} coefficients"
            )
        Label(screen, room.bottom(40, gap=4), self._explanation, 13, self._ink, wrap=True)
        self._genome_box = room.rect

    @property
    def lit_ray(self) -> int | None:
        """The index of the ray whose coefficient is under the pointer, if any."""
        population = self._player.population
        if population is None or self.shows_network:
            return None
        return genome_view.ray_at(self._genome_box, population.angles, self._screen.host.mouse)

    def draw(self, ui: Painter) -> None:
        """Draw the figures and the genome."""
        for box, label, value in zip(self._figures, FIGURES, self._values(), strict=True):
            colour = theme.GOLD if label in ("Best lap", "Of reference") else theme.TEXT
            ui.stat(label, value, box, colour)
        if not (population := self._player.population):
            return
        genes = population.genomes[population.focus]
        if self.shows_network:
            inputs, hidden = (
                population.simulator[name][population.focus] for name in ("inputs", "hidden")
            )
            genome_view.draw_network(
                ui, self._genome_box, len(population.angles), genes, inputs, hidden
            )
        else:
            genome_view.draw_coefficients(
                ui, self._genome_box, population.angles, genes, self.lit_ray
            )

    def _values(self) -> list[str]:
        population, history = self._player.population, self._run.history
        if not history:
            return ["–"] * len(FIGURES)
        last = history[-1]
        alive = f"{population.alive:,}" if population else "–"
        return [
            f"{last.number:,}",
            lap_time(last.lap_s),
            self._screen.of_reference(last.lap_s),
            alive,
            f"{last.lapped:,}",
            f"{self._memo_hits:,}",
        ]

    def _rebuild_chart(self) -> None:
        self.chart = Chart(self._run.history[:], self._chart_box.size, self._screen.ui.scale)
        self._memo_hits, self._charted_at = self._run.memo_hits, pygame.time.get_ticks()

    def _paint_chart(self, ui: Painter, box: Rect, hovered: bool) -> None:
        due = pygame.time.get_ticks() - self._charted_at > CHART_EVERY_MS
        if due and self.chart.generations != len(self._run.history):
            self._rebuild_chart()
        ui.surface.blit(self.chart.picture, box)
        plot = self.chart.plot.move(box.topleft)
        for generation, colour in (
            (hovered and self._pointed(), theme.MUTED),
            (self._player.revisited, theme.TEXT),
        ):
            if generation:
                x = box.x + float(self.chart.x_of(generation))
                pygame.draw.line(ui.surface, colour, (x, plot.top), (x, plot.bottom), ui.px(1.5))

    def _pointed(self) -> int:
        return self.chart.generation_at(self._screen.host.mouse[0] - self._chart_box.x)

    def _revisit(self) -> None:
        self._player.show_champion(self._pointed())

    def _ink(self) -> theme.Colour:
        return theme.MUTED if self.lit_ray is None else theme.TEXT

    def _chart_tip(self) -> str:
        if not self.chart.generations:
            return ""
        past = self._run.history[self._pointed() - 1]
        best = lap_time(past.lap_s) if past.lap_s else distance(past.best_m)
        return f"Generation {past.number}: {best}. Click to see its champion"

    def _explanation(self) -> str:
        population, ray = self._player.population, self.lit_ray
        if self.shows_network:
            return NETWORK_HELP
        if population is None or ray is None:
            return RAYS_HELP
        return genome_view.explain(population.angles, population.genomes[population.focus], ray)
