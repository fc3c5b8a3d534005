"""A group of genes as a bar chart whose bars can be dragged."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import pygame
from pygame import Event, Rect

from cornracer.app.core import theme
from cornracer.app.core.host import BaseScreen, Widget
from cornracer.app.core.painter import Painter
from cornracer.app.features.gene_editor.draft import GeneDraft
from cornracer.app.features.gene_editor.groups import Gene
from cornracer.app.ui.genome_view import PULL, PUSH

HEADROOM = 1.25  # the axis reaches this many times as far as the largest gene
AXIS_WIDTH, LABEL_HEIGHT = 52, 22
NAMED_WIDTH = 58  # of the column of a gene that is not a ray's, so that its label always fits


class GeneBars(Widget):
    """A bar for each gene, with a white tick at its original value.

    A drag moves a gene by as much as the pointer moves, so a click only selects it.
    """

    def __init__(
        self,
        screen: BaseScreen,
        rect: Rect,
        draft: GeneDraft,
        genes: Sequence[Gene],
        selected: Callable[[], Gene],
        select: Callable[[Gene], object],
    ) -> None:
        super().__init__(screen, rect)
        self._draft, self._genes, self._selected, self._select = draft, genes, selected, select
        room = screen.space(rect, gap=0)
        room.left(AXIS_WIDTH)
        room.bottom(LABEL_HEIGHT)
        self.plot = plot = room.rect
        self._rays = rays = [gene for gene in genes if gene.ray is not None]
        named = screen.px(NAMED_WIDTH) if rays else plot.width / len(genes)
        self._pitch = (plot.width - named * (len(genes) - len(rays))) / len(rays) if rays else named
        widths = (named if gene.ray is None else self._pitch for gene in genes)
        edges = pairwise(map(round, accumulate(widths, initial=float(plot.x))))
        self.columns = {
            gene: Rect(left, plot.y, right - left, plot.height)
            for gene, (left, right) in zip(genes, edges, strict=True)
        }
        self._grip: tuple[int, float, float] | None = None  # pixel row, value and `reach` at first

    @property
    def reach(self) -> float:
        """The value at the top of the axis. It holds still during a drag."""
        if self._grip:
            return self._grip[2]
        genomes = self._draft.genes, self._draft.original.genes
        largest = max(abs(genome[gene.place]) for genome in genomes for gene in self._genes)
        return HEADROOM * largest if largest > 1e-6 else 1.0

    def handle(self, event: Event) -> bool:
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            if gene := self._gene_at(event.pos):
                self._select(gene)
                self._grip = event.pos[1], self._draft.genes[gene.place], self.reach
        elif event.type == pygame.MOUSEMOTION and self._grip:
            row, value, reach = self._grip
            change = (row - event.pos[1]) / (self.plot.height / 2) * reach
            self._draft.set(self._selected().place, value + change)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._grip = None
            self._draft.commit()
        return False

    def draw(self, ui: Painter) -> None:
        plot, reach, selected = self.plot, self.reach, self._selected()
        pointed = None if self._grip else self._gene_at(self.screen.host.mouse)
        ui.surface.fill(theme.NIGHT, plot)
        for gene, colour in ((pointed, theme.RAISED), (selected, theme.HOVER)):
            if gene:
                ui.surface.fill(colour, self.columns[gene])
        pygame.draw.line(ui.surface, theme.FAINT, plot.midleft, (plot.right - 1, plot.centery))
        for gene in self._genes:
            self._draw_bar(ui, gene, reach)
        x, width = plot.x - ui.px(6), ui.px(AXIS_WIDTH - 6)
        for words, y, anchor in (
            (f"{reach:+.2g}", plot.top, "topright"),
            ("0", plot.centery, "midright"),
            (f"{-reach:+.2g}", plot.bottom, "bottomright"),
        ):
            ui.text(words, (x, y), 12, theme.MUTED, anchor=anchor, width=width)
        self._draw_labels(ui)

    def _draw_bar(self, ui: Painter, gene: Gene, reach: float) -> None:
        column, value = self.columns[gene], self._draft.genes[gene.place]
        bar = column.inflate(-max(column.width // 3, column.width - ui.px(44)), 0)
        tip, original = (
            round(column.centery - pygame.math.clamp(one / reach, -1, 1) * column.height / 2)
            for one in (value, self._draft.original.genes[gene.place])
        )
        colour, thickness = PULL if value >= 0 else PUSH, ui.px(4)
        body = bar.x, min(tip, bar.centery), bar.width, abs(tip - bar.centery)
        ui.surface.fill(theme.mix(colour, theme.NIGHT, 0.4), body)
        ui.surface.fill(colour, Rect(bar.x, tip - thickness // 2, bar.width, thickness).clamp(bar))
        if tip != original:
            ui.surface.fill(theme.WHITE, (column.x + 1, original - 1, column.width - 2, ui.px(2)))

    def _draw_labels(self, ui: Painter) -> None:
        """Every ray has one if they fit, and otherwise every second or third."""
        widest = max((ui.text_width(gene.label, 12) for gene in self._rays), default=0)
        every, y = math.ceil((widest + ui.px(8)) / self._pitch), self.rect.bottom - ui.px(10)
        for gene in self._rays[every // 2 : len(self._rays) - every // 2 : every]:
            ui.text(gene.label, (self.columns[gene].centerx, y), 12, theme.MUTED, anchor="center")
        for gene in self._genes[len(self._rays) :]:
            box = self.columns[gene]
            ui.text(gene.label, (box.centerx, y), 11, theme.MUTED, anchor="center", width=box.width)

    def _gene_at(self, point: tuple[int, int]) -> Gene | None:
        return next((gene for gene, box in self.columns.items() if box.collidepoint(point)), None)
