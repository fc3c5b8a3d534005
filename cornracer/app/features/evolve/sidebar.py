"""The Evolve screen's figures, chart and picture of the genes."""

from functools import partial

from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter, lap_time
from cornracer.app.features.evolve import heat_map
from cornracer.app.features.evolve.charts.chart import Chart
from cornracer.app.features.evolve.charts.curves import DISTANCE, DIVERSITY, FITNESS, LAP_TIME
from cornracer.app.features.evolve.charts.view import ChartView, Comparison
from cornracer.app.features.evolve.player import GenerationPlayer
from cornracer.app.ui import genome_view
from cornracer.app.ui.on_track import OnTrackScreen
from cornracer.app.ui.widgets import Button, Label, choice
from cornracer.evolve.run import Run

NETWORK_HELP = "The gold car's network, firing. Gold signals are positive, and blue ones negative."
RAYS_HELP = (
    "Each ray pulls the gold car towards open road, or pushes it away. Point at one to see how."
)
MAP_HELP = (
    "A row for each car, the best on top, and a column for each gene. Stripes mean they agree."
)
CHARTS_HELP = "Driving charts distance and lap time. Fitness is the score that decides who breeds"
FIGURES = {
    "Generation": "Each one is bred from the best cars of the one before",
    "Best lap": "The lap time of the best car so far, the champion, starting from rest",
    "Gap to ideal": "How much longer that lap takes than a computed ideal lap. Less is better",
    "Still driving": "Cars that have not crashed or stopped, in the generation that you see",
    "Got round": "Cars of the latest generation that got all the way round",
    "Diversity": "How much the cars' genes differ. At 0 they are all clones",
}
CHARTS = {"Driving": (DISTANCE, LAP_TIME), "Fitness": (FITNESS, DIVERSITY)}
NETWORK, COEFFICIENTS, ALL_CARS = "Network", "Gold car's genes", "All cars' genes"


class Sidebar:
    """The panel to the right of the track."""

    def __init__(
        self, screen: OnTrackScreen, run: Run, player: GenerationPlayer, comparison: Comparison
    ) -> None:
        self._screen, self._run, self._player, self._comparison = screen, run, player, comparison
        self._law = run.origin.law
        self._views = [NETWORK] * bool(run.origin.law.hidden_units) + [COEFFICIENTS, ALL_CARS]
        self._view, self._charts = self._views[0], "Driving"
        self._heat_map: tuple[object, Surface] | None = None  # and what it was drawn for

    @property
    def chart(self) -> Chart:
        """The chart on show."""
        return self._chart_view.chart

    def layout(self, room: Space) -> None:
        """Make the panel's widgets."""
        screen, player, comparison = self._screen, self._player, self._comparison
        self._figures = screen.space(room.top(100, gap=10)).grid(3, 2)
        for box, tip in zip(self._figures, FIGURES.values(), strict=True):
            Label(screen, box, "", tip=tip)
        tabs = screen.space(room.top(26), gap=4)
        Button(
            screen,
            tabs.right(34),
            "",
            comparison.show_all,
            icon="fit",
            tip="Show every generation. The wheel, or a drag across the chart, zooms in",
            enabled=lambda: comparison.span is not None,
            size=13,
        )
        choice(
            screen,
            tabs.rect,
            {n: n for n in CHARTS},
            lambda: self._charts,
            self._show_charts,
            CHARTS_HELP,
        )
        box = room.top(min(room.rect.height / screen.ui.scale * 0.47, 380), gap=6)
        self._chart_view = ChartView(
            screen,
            box,
            comparison,
            CHARTS[self._charts],
            player.show_champion,
            lambda: player.revisited,
        )
        views = {name: name for name in self._views}
        if NETWORK in views:
            views |= {COEFFICIENTS: "Its rays", ALL_CARS: "All cars"}
        choice(screen, room.top(26), views, lambda: self._view, partial(setattr, self, "_view"))
        Label(screen, room.bottom(38, gap=4), self._explanation, 13, self._ink, wrap=True)
        self._genome_box = room.rect

    def _show_charts(self, name: str) -> None:
        self._charts = name
        self._screen.refresh()

    @property
    def lit_ray(self) -> int | None:
        """The index of the ray whose coefficient is under the pointer, if any."""
        population = self._player.population
        if population is None or self._view != COEFFICIENTS:
            return None
        return genome_view.ray_at(self._genome_box, population.angles, self._screen.host.mouse)

    def draw(self, ui: Painter) -> None:
        """Draw the figures and the genome."""
        for box, label, value in zip(self._figures, FIGURES, self._values(), strict=True):
            colour = theme.GOLD if label in ("Best lap", "Gap to ideal") else theme.TEXT
            ui.stat(label, value, box, colour)
        if not (population := self._player.population):
            return
        genes = population.genomes[population.focus]
        if self._view == ALL_CARS:
            self._draw_heat_map(ui, self._genome_box)
        elif self._view == NETWORK:
            inputs, hidden = (
                population.simulator[name][population.focus] for name in ("inputs", "hidden")
            )
            genome_view.draw_network(
                ui, self._genome_box, self._law, len(population.angles), genes, inputs, hidden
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
            self._screen.gap_to_ideal(last.lap_s),
            alive,
            f"{last.lapped:,}",
            "–" if last.diversity is None else DIVERSITY.words(last.diversity),
        ]

    def _draw_heat_map(self, ui: Painter, box: Rect) -> None:
        if not self._player.lineage:
            return
        scored = self._player.lineage[-1]
        if not self._heat_map or self._heat_map[0] != (scored.number, box.size):
            genomes = scored.genomes[scored.ranking] / heat_map.gene_scales(self._run.origin)
            self._heat_map = (scored.number, box.size), heat_map.heat_map(genomes, box.size)
        ui.surface.blit(self._heat_map[1], box)

    def _ink(self) -> theme.Colour:
        return theme.MUTED if self.lit_ray is None else theme.TEXT

    def _explanation(self) -> str:
        population, ray = self._player.population, self.lit_ray
        if self._view != COEFFICIENTS:
            return NETWORK_HELP if self._view == NETWORK else MAP_HELP
        if population is None or ray is None:
            return RAYS_HELP
        genes = population.genomes[population.focus]
        return genome_view.explain(population.angles, genes, ray, self._run.origin.guided)
