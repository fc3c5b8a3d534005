"""The garage: saved autopilots, stopped runs, and what has been deleted."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from pygame import Event, Rect

from cornracer.app.core import theme
from cornracer.app.core.host import Host, value_of
from cornracer.app.core.layout import Space
from cornracer.app.features.garage.rows import Row, Undo, in_order
from cornracer.app.features.garage.runs import deleted_run_rows, run_rows
from cornracer.app.features.garage.saved_files import autopilot_rows, deleted_rows
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Button, Label, Panel, checkbox, choice
from cornracer.base.errors import CornRacerError

T = TypeVar("T")

ROW_HEIGHT, ROW_GAP = 66, 6
TABS = {
    "Autopilots": "Nothing here yet. Evolve a driver on any track.",
    "Runs": "No run yet. Any run that you stop can be resumed from here.",
    "Deleted": "Deleted tracks, autopilots and runs wait here, in case you want them back.",
}
# For each field of `Row` that has a column: its heading and its width.
COLUMNS = {
    "name": ("Name", 226),
    "track": ("Track", 120),
    "lap_s": ("Lap time", 112),
    "date": ("Date", 156),
}
FACT_COLOURS = (theme.TEXT, theme.GOLD, theme.MUTED)


class GarageScreen(Screen):
    """The screen that lists the saved autopilots, runs and deleted files."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.tab, self._pager = "Autopilots", Pager(self)
        self.order = "date", True  # the field, and whether it descends
        self.ticked: set[Path] = set()
        self._rows: list[Row] | None = None  # None until they are read
        self._undos: list[list[Undo]] = []  # for each deletion, one for each of its files

    def window_title(self) -> str:
        return "Garage"

    def rows(self) -> list[Row]:
        """Return the rows of the open tab, in their order."""
        home = self.host.home
        if self._rows is None and self.tab == "Autopilots":
            self._rows = autopilot_rows(self.host)
        elif self._rows is None and self.tab == "Deleted":
            files = deleted_rows(home.autopilots) + deleted_rows(home.tracks)
            self._rows = in_order(files + deleted_run_rows(self.host), "name", False)
        return in_order(self._rows or [], *self.order)

    def layout(self) -> None:
        rows = self.rows()
        movable = [row for row in rows if row.move]
        self.ticked &= {row.path for row in movable}
        bar, body = self.header("Garage")
        tabs = bar.right(390, gap=20)
        choice(self, tabs, {tab: tab for tab in TABS}, lambda: self.tab, self._open_tab)
        self._lay_out_actions(Toolbar(self, bar), [r for r in movable if r.path in self.ticked])
        page = self.space(body.rect, pad=16, gap=ROW_GAP)
        foot = self.space(page.bottom(32))
        if rows:
            self._lay_out_headings(page.top(32), {row.path for row in movable})
        count = int(page.rect.height / self.ui.scale + ROW_GAP) // (ROW_HEIGHT + ROW_GAP)
        for row in self._pager.shown(rows, count, foot.right(190)):
            self._lay_out_row(row, page.top(ROW_HEIGHT))
        Label(self, foot.rect, f"These are files in {self.host.home.folder}", 13, theme.MUTED)
        if not rows:
            words = "Reading the runs…" if self._rows is None else TABS[self.tab]
            Label(self, page.rect, words, 17, theme.MUTED, anchor="center")

    def _lay_out_actions(self, tools: Toolbar, ticked: list[Row]) -> None:
        if self._undos:
            tools.add("Undo delete", "undo", "ctrl+z", self._undo)
        move = partial(self._move, ticked)
        if ticked and self.tab == "Deleted":
            tools.add(f"Restore {len(ticked)}", "undo", "", move, style="primary")
        elif ticked:
            tip = "Move all that are ticked, on every page, to Deleted"
            tools.add(f"Delete {len(ticked)}", "trash", "delete", move, tip, style="primary")

    def _lay_out_headings(self, box: Rect, movable: set[Path]) -> None:
        row, tick = self.space(box.inflate(-2 * self.px(12), 0)), partial(self._tick, movable)
        ticked, tip = bool(movable) and movable == self.ticked, "Tick all, on every page"
        checkbox(self, row.left(28, gap=14), ticked, tick, tip, bool(movable))
        self.shortcuts["ctrl+a"] = tick
        if self.tab == "Deleted":
            return
        for (field, (words, _)), cell in zip(COLUMNS.items(), _cells(row), strict=True):
            arrow = ("down" if self.order[1] else "up") * (field == self.order[0])
            place, sort = self.space(cell).left(112), partial(self._sort_by, field)
            tip = f"Sort by {words.lower()}"
            Button(self, place, words, sort, icon=arrow, tip=tip, style="quiet", size=13)

    def _lay_out_row(self, row: Row, box: Rect) -> None:
        Panel(self, box, theme.mix(theme.PANEL, theme.GOLD, 0.1 * (row.path in self.ticked)), 10)
        room = self.space(box.inflate(-2 * self.px(12), -2 * self.px(6)), gap=0)
        tick, can_move = partial(self._tick, {row.path}), bool(row.move)
        checkbox(self, room.left(28, gap=14), row.path in self.ticked, tick, "Tick it", can_move)
        top = self.space(room.top(33))
        tools, move = Toolbar(self, top, size=14), partial(self._move, [row])
        if self.tab == "Deleted":
            tools.add("Restore", "undo", "", move)
        else:
            tools.add("", "trash", "", move, "Delete", enabled=can_move)
        for words, icon, tip, action, enabled in reversed(row.buttons):
            tools.add(words, icon, "", action, tip, enabled=enabled)
        title, *cells = _cells(top) if row.buttons else [top.rect]
        Label(self, title, row.name, 17, bold=True)
        Label(self, room.rect, value_of(row.detail), 13, theme.RED if row.damaged else theme.MUTED)
        for cell, fact, colour in zip(cells, row.facts, FACT_COLOURS, strict=False):
            Label(self, cell, fact, 15, colour, bold=colour == theme.GOLD)

    def handle(self, event: Event) -> None:
        self._pager.handle(event)

    def resume(self) -> None:
        """The files may have changed, so they are read again."""
        if self.tab == "Runs":
            self.background(partial(run_rows, self.host), self._show_runs)
        else:
            self._rows = None
        self.refresh()

    def _show_runs(self, rows: list[Row]) -> None:
        if self.tab == "Runs":
            self._rows = rows
            self.refresh()

    def _open_tab(self, tab: str) -> None:
        self.tab, self._pager.page, self._rows = tab, 0, None
        self.resume()

    def _sort_by(self, field: str) -> None:
        self.order = field, (not self.order[1] if field == self.order[0] else field == "date")
        self._pager.page = 0
        self.refresh()

    def _tick(self, paths: set[Path]) -> None:
        self.ticked = self.ticked - paths if paths <= self.ticked else self.ticked | paths
        self.refresh()

    def _move(self, rows: Sequence[Row]) -> None:
        undos = self._try_each([row.move for row in rows if row.move])
        if self.tab == "Deleted":
            self._undos = []  # they may name the files that have just left the trash
        elif undos:
            self._undos.append(undos)

    def _undo(self) -> None:
        self._try_each(self._undos.pop())

    def _try_each(self, moves: Sequence[Callable[[], T]]) -> list[T]:
        """Return the results of the moves that succeed. One locked file must not stop the rest."""
        results = []
        for move in moves:
            try:
                results.append(move())
            except CornRacerError as error:
                self.host.warn(error)
        self.resume()
        return results


def _cells(row: Space) -> list[Rect]:
    return [row.left(units, gap=8) for _, units in COLUMNS.values()]
