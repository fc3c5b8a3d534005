"""The widget that shows a run's chart, keeps it up to date, and zooms it."""

from collections.abc import Callable, Sequence
from functools import partial

import pygame
from pygame import Event, Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import BaseScreen, Widget
from cornracer.app.core.painter import Painter
from cornracer.app.features.evolve.charts.chart import Chart, Span, whole_span
from cornracer.app.features.evolve.charts.curves import Measure, RunCurves
from cornracer.app.features.evolve.setting_table import describe_setting
from cornracer.evolve.run import Run

REDRAW_EVERY_MS = 200  # at most, while the run goes on
ZOOM_STEP = 1.5
NARROWEST_SPAN = 2  # generations from one end of the axis to the other
SHORTEST_DRAG = 8  # design units; anything shorter is a click


class Comparison:
    """What all of a run's charts share: the run, the earlier runs, and the zoom."""

    def __init__(self, run: Run, earlier: Sequence[RunCurves]) -> None:
        self._run, self.earlier = run, list(earlier)
        self.span: Span | None = None  # None follows the run as it grows

    @property
    def current(self) -> RunCurves:
        """The run itself. Its history grows as the run goes on."""
        return RunCurves(self._run.settings, self._run.history)

    def chart(self, ui: Painter, measures: Sequence[Measure]) -> Chart:
        """Return a chart of these measures, drawn on all of the painter's surface."""
        settings, history = self.current
        return Chart(ui, measures, RunCurves(settings, history[:]), self.earlier, self.span)

    def show(self, first: float, last: float) -> None:
        """Zoom to these generations, or to the nearest span that there is."""
        end = whole_span(self.current, self.earlier)[1]
        width = max(round(last - first), NARROWEST_SPAN)
        start = min(max(round(first), 1), end - width)
        self.span = (start, start + width) if width < end - 1 else None

    def zoom(self, steps: float, about: float | None = None) -> None:
        """Zoom in, or with negative `steps` out. The generation `about` keeps its place."""
        first, last = self.span or whole_span(self.current, self.earlier)
        about, share = last if about is None else about, ZOOM_STEP**-steps
        self.show(about - (about - first) * share, about + (last - about) * share)

    def show_all(self) -> None:
        """Show every generation again."""
        self.span = None


class ChartView(Widget):
    """A chart. The wheel or a drag across it zooms, and a click passes a generation to `pick`."""

    def __init__(
        self,
        screen: BaseScreen,
        rect: Rect,
        comparison: Comparison,
        measures: Sequence[Measure],
        pick: Callable[[int], object],
        marked: Callable[[], int | None] = lambda: None,
    ) -> None:
        super().__init__(screen, rect, self._describe_pointed)
        self._comparison, self._measures = comparison, measures
        self._pick, self._marked = pick, marked
        self._pressed_x: int | None = None
        self._redraw()

    def handle(self, event: Event) -> bool:
        x, is_over = self.screen.host.mouse[0], self.rect.collidepoint(self.screen.host.mouse)
        if event.type == pygame.MOUSEWHEEL and is_over:
            self._comparison.zoom(event.y, self._generation_at(x))
            return True
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT and is_over:
            self._pressed_x = x
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            if (start := self._pressed_x) is None:
                return False
            self._pressed_x = None
            if abs(x - start) >= self.screen.px(SHORTEST_DRAG):
                self._comparison.show(*sorted(map(self._generation_at, (start, x))))
            elif generation := min(self._generation_at(x), self.chart.generations):
                self.screen.host.defer(partial(self._pick, generation))
        return False

    def draw_under(self, ui: Painter) -> None:
        is_due = pygame.time.get_ticks() - self._drawn_at > REDRAW_EVERY_MS
        has_grown = self.chart.generations != len(self._comparison.current.history)
        if (is_due and has_grown) or self._drawn_for != self._choices():
            self._redraw()
        ui.surface.blit(self.chart.picture, self.rect)
        plot, mouse = self.chart.plot.move(self.rect.topleft), self.screen.host.mouse
        if self._pressed_x is not None:
            left, right = sorted((self._pressed_x, mouse[0]))
            band = Rect(left, plot.y, right - left, plot.height).clip(plot)
            ui.surface.fill((30, 30, 30), band, pygame.BLEND_RGB_ADD)
        pointed = self._generation_at(mouse[0]) if self.rect.collidepoint(mouse) else None
        for generation, colour in ((pointed, theme.MUTED), (self._marked(), theme.TEXT)):
            if generation and self.chart.span[0] <= generation <= self.chart.span[1]:
                x = self.rect.x + float(self.chart.x_of(generation))
                pygame.draw.line(ui.surface, colour, (x, plot.top), (x, plot.bottom), ui.px(1.5))

    def _choices(self) -> object:
        comparison = self._comparison
        return comparison.span, len(comparison.earlier), comparison.current.settings.changes

    def _redraw(self) -> None:
        self._drawn_at, self._drawn_for = pygame.time.get_ticks(), self._choices()
        ui = self.screen.ui.on(Surface(self.rect.size))
        self.chart = self._comparison.chart(ui, self._measures)

    def _generation_at(self, x: int) -> int:
        return self.chart.generation_at(x - self.rect.x)

    def _describe_pointed(self) -> str:
        number = self._generation_at(self.screen.host.mouse[0])
        settings, history = self._comparison.current
        lines = [
            f"{measure.title.lower()} {measure.words(value)}"
            for past in history[number - 1 : number]
            for measure in self._measures
            if (value := getattr(past, measure.lines[0].field)) is not None
        ]
        words = f"Generation {number:,}" + (f": {', '.join(lines)}." if lines else ".")
        changes = [change for change in settings.changes if change.generation == number]
        if changes:
            new = ", ".join(describe_setting(change.setting, change.value) for change in changes)
            words += f" Its children were the first with {new}."
        words += " Thin lines are other runs." * bool(self._comparison.earlier)
        return f"{words} Click to see its champion, or drag across to zoom"
