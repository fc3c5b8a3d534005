"""The garage: saved autopilots, stopped runs, and what has been deleted."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pygame import Event, Rect

from cornracer.app.core import library, theme
from cornracer.app.core.host import Action, Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import lap_time
from cornracer.app.ui.dialogs import Prompt
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.pickers import TrackPicker, kind_of
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Label, Panel, caption, choice
from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming
from cornracer.base.text import counted
from cornracer.model.autopilot import Autopilot
from cornracer.store.collection import Entry, FileCollection
from cornracer.track.model import Track

if TYPE_CHECKING:
    from cornracer.evolve.run import Run

ROW_HEIGHT = 62
MOST_RUNS = 60
FACT_COLOURS = (theme.TEXT, theme.GOLD, theme.MUTED)
TABS = {
    "Autopilots": "Nothing here yet. Evolve a driver on any track.",
    "Runs": "No run yet. Any run that you stop can be resumed from here.",
    "Deleted": "Deleted tracks and autopilots wait here, in case you want them back.",
}


class RowButton(NamedTuple):
    """A row's button. Without words it shows only its icon."""

    words: str
    icon: str
    tip: str
    action: Action
    enabled: bool = True


class Row(NamedTuple):
    """One line of the list: an autopilot, a run or a deleted file."""

    name: str
    detail: str
    buttons: list[RowButton]
    facts: tuple[str, ...] = ()  # track, lap time and date
    damaged: bool = False


class GarageScreen(Screen):
    """The screen that lists the saved autopilots, runs and deleted files."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.tab, self._pager = "Autopilots", Pager(self)
        self._runs: list[Row] | None = None
        self._undo: Action | None = None

    def window_title(self) -> str:
        return "Garage"

    def layout(self) -> None:
        bar, body = self.header("Garage")
        choice(self, bar.right(390), {tab: tab for tab in TABS}, lambda: self.tab, self._open_tab)
        if self._undo:
            Toolbar(self, bar).add("Undo delete", "undo", "ctrl+z", self._undo)
        page = self.space(body.rect, pad=20, gap=6)
        foot = self.space(page.bottom(32))
        rows = self.rows()
        if any(row.facts for row in rows):
            self._lay_out_headings(page.top(20))
        count = int(page.rect.height / self.ui.scale + 6) // (ROW_HEIGHT + 6)
        for row in self._pager.shown(rows, count, foot.right(150)):
            self._lay_out_row(row, page.top(ROW_HEIGHT))
        Label(self, foot.rect, f"These are files in {self.host.home.folder}", 13, theme.MUTED)
        if not rows:
            waiting = self.tab == "Runs" and self._runs is None
            words = "Reading the runs…" if waiting else TABS[self.tab]
            Label(self, page.rect, words, 17, theme.MUTED, anchor="center")

    def rows(self) -> list[Row]:
        """Return the rows of the open tab."""
        home = self.host.home
        if self.tab == "Runs":
            return self._runs or []
        if self.tab == "Deleted":
            return [*self._deleted(home.autopilots), *self._deleted(home.tracks)]
        entries = sorted(home.autopilots.entries(), key=_recency, reverse=True)
        return [self._autopilot_row(entry) for entry in entries]

    def _lay_out_headings(self, box: Rect) -> None:
        row = self.space(box.inflate(-2 * self.px(20), 0))
        for words, cell in zip(("NAME", "TRACK", "LAP TIME", "DATE"), _cells(row), strict=True):
            caption(self, cell, words)

    def _lay_out_row(self, row: Row, box: Rect) -> None:
        Panel(self, box, radius=10)
        room = self.space(box.inflate(-2 * self.px(20), -2 * self.px(11)), gap=4)
        tools = Toolbar(self, room, size=14)
        for words, icon, tip, action, enabled in reversed(row.buttons):
            tools.add(words, icon, "", action, tip, enabled=enabled)
        title, *cells = _cells(room) if row.facts else [room.rect]
        lines = self.space(title, gap=0)
        Label(self, lines.top(22), row.name, 17, bold=True)
        Label(self, lines.rect, row.detail, 13, theme.RED if row.damaged else theme.MUTED)
        for cell, fact, colour in zip(cells, row.facts, FACT_COLOURS, strict=False):
            Label(self, cell, fact, 15, colour, bold=colour == theme.GOLD)

    def handle(self, event: Event) -> None:
        self._pager.handle(event)

    def resume(self) -> None:
        if self.tab == "Runs":
            self.background(self._read_runs, self._show_runs, self._show_no_runs)

    def _open_tab(self, tab: str) -> None:
        self.tab, self._pager.page = tab, 0
        self.resume()
        self.refresh()

    def _autopilot_row(self, entry: Entry[Autopilot]) -> Row:
        pilot, own = entry.item, not entry.shipped and library.is_one_file(entry)
        delete = RowButton("", "trash", "Delete", partial(self._delete, entry.path), own)
        if pilot is None:
            return _damaged(
                library.name_of(entry), library.cause(entry.problem, entry.path), [delete]
            )
        replay = partial(self.host.open, "replay", autopilot=pilot)
        evolve = partial(self.host.open, "evolve", origin=pilot)
        at_home, away = partial(self._on_its_track, pilot), partial(self._on_any_track, pilot)
        buttons = [
            RowButton("Replay", "play", "Watch it on its own track", partial(at_home, replay)),
            RowButton("Try on", "flag", "Watch it on another track", partial(away, replay)),
            RowButton(
                "Evolve", "evolve", "Evolve it further, in a new run", partial(at_home, evolve)
            ),
            RowButton("", "pencil", "Rename", partial(self._rename, entry.path, pilot.name), own),
            delete,
        ]
        detail = kind_of(pilot) + " · built in" * entry.shipped
        date = (pilot.created or "")[:16].replace("T", " ")
        return Row(pilot.name, detail, buttons, (pilot.track or "–", lap_time(pilot.lap_s), date))

    def _on_its_track(self, pilot: Autopilot, open_mode: Callable[[Track], None]) -> None:
        if track := library.home_track_of(self.host.home, pilot):
            open_mode(track)
        else:
            self._on_any_track(pilot, open_mode)

    def _on_any_track(self, pilot: Autopilot, open_mode: Callable[[Track], None]) -> None:
        self.host.push(
            TrackPicker(self.host, open_mode, f"A track for {pilot.name}", pilot.vehicle)
        )

    def _rename(self, path: Path, name: str) -> None:
        rename = partial(self.host.home.autopilots.rename, path)
        self.host.push(Prompt(self.host, "Rename the autopilot", name, rename, "Rename"))

    def _delete(self, path: Path) -> None:
        collection = self.host.home.autopilots
        self._undo = partial(self._restore, collection, collection.delete(path))
        self.refresh()

    def _deleted(self, collection: FileCollection[Any]) -> list[Row]:
        def row(entry: Entry[Any]) -> Row:
            restore = RowButton(
                "Restore", "undo", "", partial(self._restore, collection, entry.path)
            )
            return Row(library.name_of(entry), collection.noun.capitalize(), [restore])

        return [
            row(collection.entry(path)) for path in sorted(collection.folder.glob("trash/*.json"))
        ]

    def _restore(self, collection: FileCollection[Any], trashed: Path) -> None:
        self._undo = None
        self.refresh()
        collection.restore(trashed)

    def _read_runs(self) -> list[Row]:
        from cornracer.evolve.checkpoint import saved_runs

        return [self._run_row(path) for path in saved_runs(self.host.home)[:MOST_RUNS]]

    def _show_runs(self, rows: list[Row]) -> None:
        self._runs = rows
        self.refresh()

    def _show_no_runs(self, error: CornRacerError) -> None:
        self._show_runs(
            [_damaged("The logs folder", library.cause(error, self.host.home.logs), [])]
        )

    def _run_row(self, path: Path) -> Row:
        from cornracer.evolve.checkpoint import read_checkpoint

        try:
            with errors_naming(path):
                saved, changed = read_checkpoint(path), path.stat().st_mtime
        except CornRacerError as error:
            return _damaged(path.name, library.cause(error, path), [])
        settings, lap_s = saved.settings, saved.history[-1].lap_s if saved.history else None
        generations = counted(len(saved.history), "generation")
        detail = f"{generations} · {settings.pilot} · seed {settings.seed}"
        tracks = ", ".join(track.name for track in saved.tracks)
        facts = tracks, lap_time(lap_s), f"{datetime.fromtimestamp(changed):%Y-%m-%d %H:%M}"
        action = partial(self.host.open, "evolve", open_run=partial(self._resume, path))
        resume = RowButton("Resume", "play", "Carry on as if it had never stopped", action)
        return Row(saved.name, detail, [resume], facts)

    def _resume(self, path: Path) -> "Run":
        from cornracer.evolve.run import Run

        return Run.resume(path, home=self.host.home)


def _damaged(name: str, cause: str, buttons: list[RowButton]) -> Row:
    return Row(name, f"Cannot be opened. {cause}", buttons, damaged=True)


def _cells(row: Space) -> list[Rect]:
    return [row.left(units, gap=8) for units in (300, 170, 110, 150)]


def _recency(entry: Entry[Autopilot]) -> tuple[bool, str]:
    return not entry.shipped, (entry.item and entry.item.created) or ""
