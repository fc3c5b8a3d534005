"""The right of the screen: the choice of curves, the chart and the table."""

from collections.abc import Callable
from functools import partial

import pygame
from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.features.experiment.chart import Chart, arm_colour
from cornracer.app.features.experiment.options import offer_for
from cornracer.app.features.experiment.snapshot import Snapshot, View
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.widgets import Label, choice, stepper
from cornracer.evolve.experiment.plan import Arm, Plan, value_text
from cornracer.evolve.experiment.statistics import AXES, MEASURES

ROWS, ROW_HEIGHT, TEXT_SIZE = 6, 30, 14
TRAINING_COLUMNS, TEST_COLUMNS = 4, 2
WELCOME = "Choose what to vary and click Run. Each value gets several runs, to rule out luck."


class Results:
    """Shows the latest snapshot. Pointing at a row of the table picks out its curve."""

    def __init__(self, screen: Screen, view: View) -> None:
        self._screen, self.view, self.pager = screen, view, Pager(screen)
        self.snapshot: Snapshot | None = None
        self._drawn: tuple[Snapshot, int | None, Surface] | None = None
        self._test_track = 0  # the one whose columns are shown

    def layout(self, room: Space, plan: Plan | None) -> None:
        """Add the controls, and set aside room for the chart and for this plan's table."""
        screen, self._drawn, self._plan = self._screen, None, plan
        top = screen.space(room.top(34, gap=10), gap=16)
        axes = {axis: axis.capitalize() for axis in AXES}
        tip = "Evaluations count the cars simulated, which is fair to small populations"
        choice(screen, top.right(250), axes, lambda: self.view.axis, self._chooser("axis"), tip)
        names = {key: measure.name for key, measure in MEASURES.items()}
        choice(screen, top.rect, names, lambda: self.view.measure, self._chooser("measure"))
        self._rows: dict[int, Rect] = {}
        if plan:
            self._lay_out_table(room, plan)
        self._chart_box = room.rect

    def _chooser(self, field: str) -> Callable[[str], None]:
        def choose(value: str) -> None:
            self.view = self.view._replace(**{field: value})

        return choose

    def _lay_out_table(self, room: Space, plan: Plan) -> None:
        screen, tests = self._screen, len(plan.test_tracks)
        foot = screen.space(room.bottom(34, gap=4))
        arms = self.pager.shown(
            range(len(plan.arms)), ROWS, foot.right(150 * (len(plan.arms) > ROWS))
        )
        self._test_track = min(self._test_track, max(tests - 1, 0))
        if tests > 1:
            change, words = partial(setattr, self, "_test_track"), lambda at: f"Test {at + 1}"
            box, tip = foot.right(150), "Show another test track"
            stepper(screen, box, range(tests), lambda: self._test_track, change, words, tip=tip)
        Label(screen, foot.rect, self._notes, 12, theme.MUTED, wrap=True)
        height = ROW_HEIGHT * (1 + min(len(plan.arms), ROWS))
        table = screen.space(room.bottom(height, gap=6), gap=2)
        self._headings = table.top(ROW_HEIGHT - 2)
        self._rows = {arm: table.top(ROW_HEIGHT - 2) for arm in arms}

    def _notes(self) -> str:
        return " ".join(self.snapshot.notes) if self.snapshot else ""

    def draw(self, ui: Painter) -> None:
        """Draw the chart and the table."""
        shown, box, mouse = self.snapshot, self._chart_box, self._screen.host.mouse
        if not (shown and self._plan):
            ui.panel(box, theme.NIGHT, 0)
            words = "" if self._plan else WELCOME
            ui.text(words, box.center, 17, theme.MUTED, anchor="center", width=box.width)
            return
        only = next((arm for arm, row in self._rows.items() if row.collidepoint(mouse)), None)
        if not self._drawn or self._drawn[0] is not shown or self._drawn[1] != only:
            self._drawn = shown, only, Chart(ui, box.size, shown, only).picture
        ui.place(self._drawn[2], box.topleft)
        self._draw_table(ui, shown, only)

    def _draw_table(self, ui: Painter, shown: Snapshot, only: int | None) -> None:
        first = TRAINING_COLUMNS + TEST_COLUMNS * self._test_track
        headings, *rows = (r[:TRAINING_COLUMNS] + r[first:][:TEST_COLUMNS] for r in shown.rows)
        plan, by_arm = shown.experiment.plan, dict(zip(shown.curves, rows, strict=True))
        # The options are named once, in the heading, which leaves more room for the figures.
        headings[0] = ", ".join(offer_for(option).title for option in plan.varied) or headings[0]
        headings[2:4], waiting = ["First lap in generation", "Runs that lap"], ["–"] * len(headings)
        rows = [[_values(plan.arms[arm]), *by_arm.get(arm, waiting)[1:]] for arm in self._rows]
        shares = [
            min(max(ui.normal.text_width(cell, TEXT_SIZE) for cell in column), ui.px(220))
            + ui.px(14)
            for column in zip(headings, *rows, strict=True)
        ]
        _draw_cells(ui, self._headings, shares, headings, theme.MUTED)
        for (arm, box), row in zip(self._rows.items(), rows, strict=True):
            ui.panel(box, theme.HOVER if arm == only else theme.RAISED, 6)
            dot = box.x + ui.px(16), box.centery
            pygame.draw.aacircle(ui.surface, arm_colour(arm), dot, ui.px(7))
            _draw_cells(ui, box, shares, row, theme.TEXT)


def _values(arm: Arm) -> str:
    return ", ".join(map(value_text, arm.values.values())) or arm.label


def _draw_cells(
    ui: Painter, box: Rect, shares: list[int], cells: list[str], colour: theme.Colour
) -> None:
    x = box.x + ui.px(32)
    unit = (box.right - x) / sum(shares)
    for share, cell in zip(shares, cells, strict=True):
        width = int(share * unit)
        ui.text(cell, (x, box.centery), TEXT_SIZE, colour, anchor="midleft", width=width - ui.px(6))
        x += width
