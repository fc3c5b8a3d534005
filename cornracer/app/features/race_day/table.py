"""The table of a league or a round robin of duels."""

from typing import NamedTuple

from pygame import Event, Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Action, Host, UnsavedWork
from cornracer.app.core.painter import Painter
from cornracer.app.features.race_day.liveries import liveries_of, paint_stripe
from cornracer.app.features.race_day.standings import save_table, unsaved_table
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.view import TrackView
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.widgets import Button, Label
from cornracer.challenges.tables import Contest

ROWS, ROW_HEIGHT = 8, 50
LAST_COLUMNS = 5  # after the points and wins; a long league shows its latest races
NOTES = 3


class MainButton(NamedTuple):
    """The words and the action of the button that leads on from the table."""

    words: str
    action: Action


class TableScreen(Screen):
    """The screen that shows the standings."""

    def __init__(
        self, host: Host, title: str, contest: Contest, onward: MainButton, single: bool
    ) -> None:
        """The result of a `single` race or duel is dropped without a question."""
        super().__init__(host)
        self._single, self._saved = single, False
        self._title, self.contest, self._onward, self._pager = title, contest, onward, Pager(self)
        self._field, self._camera = TrackView(None), Camera()
        self._liveries = liveries_of(contest.entrants)
        self._headings, *self._rows = (row[:4] + row[4:][-LAST_COLUMNS:] for row in contest.rows())

    def layout(self) -> None:
        bar, body = self.header(self._title, self.contest.progress)
        self._camera.show(body.rect, (-100, -60, 100, 60))
        words, action = self._onward.words, self._go_on
        Button(self, bar.right(200), words, action, icon="play", key="return", style="primary")
        tip = "Write the table to the logs folder as CSV"
        Button(self, bar.right(140), "Save", self._save, icon="save", key="ctrl+s", tip=tip)
        notes = self.contest.forfeits()[-NOTES:]
        rows = min(len(self._rows), ROWS)
        box = Rect(0, 0, self.px(1160), self.px(146 + ROW_HEIGHT * rows + 42 * len(notes)))
        box.center = body.rect.center
        inside = self.panel(box, pad=24, radius=16)
        top = self.space(inside.top(56, gap=10))
        self._shown = self._pager.shown(self._rows, ROWS, top.right(160).inflate(0, -self.px(20)))
        self._trophy = top.left(48, gap=12).center
        Label(self, top.rect, self._verdict(), 28, bold=True)
        for note in reversed(notes):
            Label(
                self, inside.bottom(42, gap=0).move(0, self.px(8)), note, 14, theme.RED, wrap=True
            )
        self._grid = inside.rect

    def handle(self, event: Event) -> None:
        self._pager.handle(event)

    def draw(self, surface: Surface) -> None:
        self._field.draw(surface, self._camera)

    def draw_hud(self, ui: Painter) -> None:
        ui.icon("trophy", self._trophy, 44, theme.GOLD)
        grid = self.space(self._grid, gap=6)
        for box, heading in zip(self._cells(grid.top(26)), self._headings, strict=True):
            _write(ui, box, heading.upper(), 12, theme.MUTED, bold=True)
        for row in self._shown:
            self._draw_row(ui, grid.top(ROW_HEIGHT - 6), row)

    def _draw_row(self, ui: Painter, box: Rect, row: list[str]) -> None:
        ui.panel(box, theme.RAISED, 10)
        label, colour = self._liveries[row[1]]
        paint_stripe(ui, box, 58, colour)
        place, driver, points, *others = self._cells(box)
        _write(ui, place, row[0], 17, theme.TEXT, bold=True)
        _write(ui, driver, label, 17, theme.TEXT, bold=True)
        _write(ui, points, row[2], 17, theme.GOLD, bold=True)
        for cell, text in zip(others, row[3:], strict=True):
            _write(ui, cell, text, 14, theme.TEXT if text[:1].isdigit() else theme.MUTED)

    def _cells(self, box: Rect) -> list[Rect]:
        row = self.space(box.inflate(-self.px(32), 0))
        place, driver = row.left(52), row.left(220)
        columns = list(zip(self._headings, *self._rows, strict=True))[2:]
        shares = [min(max(map(len, column)), 18) + 3 for column in columns]
        unit = row.rect.width / self.ui.scale / sum(shares)
        return [place, driver, *(row.left(share * unit - 8) for share in shares)]

    def _verdict(self) -> str:
        (_, name, points, *_), *others = self._rows
        if points == "0":
            return "Nobody has scored"
        level = ", level on points" * bool(others and others[0][2] == points)
        return self._liveries[name].does("win" if self.contest.is_over else "lead") + level

    def unsaved_work(self) -> UnsavedWork | None:
        if not self.contest.is_over:
            work = unsaved_table(self.host, self.contest)
            return UnsavedWork("The rest cannot be played later.") if self._saved else work
        return None if self._saved or self._single else unsaved_table(self.host, self.contest)

    def _save(self) -> None:
        save_table(self.host, self.contest)
        self._saved = True

    def _go_on(self) -> None:
        if self.contest.is_over:  # playing again starts a new table
            self.host.confirm_leaving(self._onward.action)
        else:
            self._onward.action()


def _write(
    ui: Painter, cell: Rect, text: str, size: float, colour: theme.Colour, bold: bool = False
) -> None:
    ui.text(text, cell.midleft, size, colour, bold=bold, anchor="midleft", width=cell.width)
