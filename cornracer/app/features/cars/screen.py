"""The Cars screen: the built-in cars and the user's, to look at, copy, rename and delete."""

from functools import partial
from pathlib import Path

from pygame import Event, Rect

from cornracer.app.core import car_choice, library, theme
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.core.typesetting import shortened
from cornracer.app.features.cars.drawing import draw_car_plan, key_figures
from cornracer.app.features.cars.editor import CarEditorScreen
from cornracer.app.ui.car_picker import name_of_car, source_of, why_too_wide
from cornracer.app.ui.dialogs import Option, Prompt, paint_option
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.pickers import FilePicker
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Label, Tile
from cornracer.base.errors import CornRacerError
from cornracer.base.files import is_file
from cornracer.model.car import Car
from cornracer.model.car_file import SUFFIXES
from cornracer.store.cars import car_entry
from cornracer.store.collection import Entry
from cornracer.track.model import Track

ROWS = 9
REREAD_S = 1.0  # so that a file which is mended in a text editor shows at once


class CarsScreen(Screen):
    """A list of cars, beside a drawing and the key figures of the one that is selected."""

    def __init__(self, host: Host, track: Track | None = None, offered: Path | None = None) -> None:
        """A car can be chosen for `track`. `offered` is a car file that the user may import."""
        super().__init__(host)
        self._cars, self._track, self._pager = host.home.cars, track, Pager(self)
        self._offered, self._since_read_s = offered, 0.0
        self._trashed: Path | None = None
        self.entries = self._read()
        chosen = car_choice.chosen_name(host, track) or track.car.name if track else ""
        paths = (e.path for e in self.entries if car_choice.name_in_preferences(e) == chosen)
        self._select(offered or next(paths, self.entries[0].path))

    @property
    def selected(self) -> Entry[Car]:
        """The entry of the car on show."""
        return next((e for e in self.entries if e.path == self._selected), self.entries[0])

    def resume(self) -> None:
        self.entries = self._read()
        self.refresh()

    def update(self, dt: float) -> None:
        self._since_read_s += dt
        if self._since_read_s > REREAD_S:
            self._since_read_s = 0.0
            if self._versions != self._versions_now():
                self.resume()

    def layout(self) -> None:
        bar, body = self.header("Cars", "Copy one to make it your own")
        tools = Toolbar(self, bar)
        tools.add("Import a car file", "folder", "i", self._browse)
        if self._trashed and is_file(self._trashed):
            tools.add("Undo delete", "undo", "ctrl+z", partial(self._restore, self._trashed))
        page = self.space(body.rect, pad=20, gap=16)
        self._lay_out_list(self.panel(page.left(380), pad=16))
        self._lay_out_car(self.panel(page.rect, pad=20), self.selected)

    def _lay_out_list(self, room: Space) -> None:
        for entry in self._pager.shown(self.entries, ROWS, self.space(room.bottom(36)).right(170)):
            paint, select = partial(self._paint_row, entry), partial(self._select, entry.path)
            Tile(self, room.top(58, gap=8), paint, select)

    def _paint_row(self, entry: Entry[Car], ui: Painter, box: Rect, hovered: bool) -> None:
        if entry is self.selected:
            ui.panel(box.inflate(2 * ui.px(2), 2 * ui.px(2)), theme.GOLD, 12)
        detail = "Not imported yet" if self._is_offered(entry) else source_of(entry)
        detail, icon = (detail, "car") if entry.item else ("Cannot be opened", "warning")
        paint_option(Option(name_of_car(entry), self.refresh, detail, icon), ui, box, hovered)

    def _lay_out_car(self, room: Space, entry: Entry[Car]) -> None:
        Label(self, room.top(34, gap=0), name_of_car(entry), 26, bold=True)
        where = "Built in. Copy it to change it." if entry.shipped else str(entry.path)
        Label(self, room.top(22, gap=12), where, 14, theme.MUTED)
        self._lay_out_buttons(self.space(room.bottom(44, gap=14)), entry)
        if entry.item is None:
            problem = library.cause(entry.problem, entry.path)[:600]
            words = f"{problem}\n\nMend the file in a text editor, and the car will show here."
            Label(self, room.rect, words, 17, theme.RED, wrap=True)
        self._figures = self.space(room.bottom(112, gap=14), gap=16).grid(4, 2)
        self._plan = room.rect

    def _lay_out_buttons(self, row: Space, entry: Entry[Car]) -> None:
        left, sound = Toolbar(self, row, left=True), bool(entry.item)
        main = partial(Toolbar(self, row).add, style="primary", enabled=sound)
        if self._is_offered(entry):
            main("Add to my cars", "plus", "return", self._import)
            return
        own = not entry.shipped and is_file(entry.path)
        left.add("Copy", "plus", "c", self._ask_copy, enabled=sound)
        left.add("Edit", "pencil", "e", self._edit, enabled=own and sound)
        left.add("Rename", "text", "", self._ask_name, enabled=own and sound)
        left.add("Delete", "trash", "", self._delete, enabled=own)
        if track := self._track:
            tip = f"Drive, replay and evolve with it on {shortened(track.name)}"
            main("Use this car", "check", "return", partial(self._use, track), tip)

    def handle(self, event: Event) -> None:
        self._pager.handle(event)

    def draw_hud(self, ui: Painter) -> None:
        if car := self.selected.item:
            draw_car_plan(ui, self._plan, car)
            for box, (label, value) in zip(self._figures, key_figures(car), strict=True):
                ui.stat(label, value, box)

    def _read(self) -> list[Entry[Car]]:
        entries = self._cars.entries()
        if self._offered and self._offered.parent.resolve() == self._cars.folder.resolve():
            self._offered = None  # it is one of the user's cars already
        if self._offered:
            entries.insert(0, car_entry(self._offered))
        self._watched = [self._cars.folder, *(entry.path for entry in entries)]
        self._versions = self._versions_now()
        return entries

    def _versions_now(self) -> list[tuple[int, ...]]:
        return [library.version_of(path) for path in self._watched]

    def _is_offered(self, entry: Entry[Car]) -> bool:
        return entry.path == self._offered

    def _select(self, path: Path) -> None:
        self._selected = path
        self.resume()
        self._pager.page = self.entries.index(self.selected) // ROWS

    def _use(self, track: Track) -> None:
        assert self.selected.item
        if problem := why_too_wide(self.selected.item, [track]):
            raise CornRacerError(problem)
        car_choice.choose_car(self.host, track, car_choice.name_in_preferences(self.selected))
        self.host.pop()

    def _browse(self) -> None:
        def offer(path: Path) -> None:
            self._offered = path
            self._select(path)

        self.host.push(FilePicker(self.host, offer, SUFFIXES, "Import a car file"))

    def _import(self) -> None:
        path, self._offered = self._cars.copy(self.selected), None
        self._select(path)
        self.host.toast(f"Saved {path.name} with your cars.")

    def _ask_copy(self) -> None:
        def copy(title: str) -> None:
            self._select(self._cars.copy(entry, title))
            self._edit()

        entry = self.selected
        self.host.push(Prompt(self.host, "Name the copy", "My car", copy, "Copy"))

    def _edit(self) -> None:
        self.host.push(CarEditorScreen(self.host, self.selected.path))

    def _ask_name(self) -> None:
        def rename(title: str) -> None:
            path = self._cars.rename(entry.path, title)
            car_choice.follow_rename(self.host, entry.path.name, path.name)
            self._select(path)

        entry = self.selected
        self.host.push(Prompt(self.host, "Rename the car", name_of_car(entry), rename, "Rename"))

    def _delete(self) -> None:
        self._trashed = self._cars.delete(self.selected.path)
        self.resume()

    def _restore(self, trashed: Path) -> None:
        self._select(self._cars.restore(trashed))
