"""Dialogs that choose a track, an autopilot or a file. None of them changes a file."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from pygame import Event

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.library import autopilot_entries, can_drive, track_entries
from cornracer.app.core.painter import lap_time
from cornracer.app.ui.cards import paint_track_card
from cornracer.app.ui.dialogs import Dialog, Menu, Option
from cornracer.app.ui.inputs import TextField, typed_path
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Label, Tile
from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming, is_file
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.store.friends import Ghost
from cornracer.store.laps import best_time
from cornracer.track.model import Track


class TrackPicker(Dialog):
    """A dialog with the presets and the user's tracks; with `car`, only those of its scale."""

    def __init__(
        self,
        host: Host,
        done: Callable[[Track], object],
        title: str = "Choose a track",
        car: Car | None = None,
    ) -> None:
        super().__init__(host)
        self._title, self._done, self._pager = title, done, Pager(self)
        tracks = (entry.item for entry in track_entries(host.home))
        self._tracks = [track for track in tracks if track and _suits(track, car)]

    def layout(self) -> None:
        rows, paged = 1 if len(self._tracks) <= 4 else 2, len(self._tracks) > 8
        inside = self.frame(self._title, 1040, 94 + 44 * paged + 210 * rows)
        shown = self._pager.shown(self._tracks, 8, self.space(inside.bottom(36 * paged)).right(170))
        for box, track in zip(self.space(inside.rect, gap=12).grid(4, rows), shown, strict=False):
            choose = partial(self.finish, partial(self._done, track))
            Tile(self, box, partial(paint_track_card, track), choose)
        if not shown:
            hint = "There is no track for this car yet. Random, on the home screen, makes one."
            Label(self, inside.rect, hint, colour=theme.MUTED, anchor="center")

    def handle(self, event: Event) -> None:
        self._pager.handle(event)


def _suits(track: Track, car: Car | None) -> bool:
    return car is None or car.base == track.car.base


def autopilot_picker(
    host: Host,
    done: Callable[[Autopilot], object],
    title: str = "Choose an autopilot",
    car: Car | None = None,
    first: Sequence[Option] = (),
) -> Menu:
    """Return a menu of the saved autopilots that can drive `car`, after the options in `first`."""
    pilots = (entry.item for entry in autopilot_entries(host.home))
    options = [
        Option(pilot.name, partial(done, pilot.in_car(car)), describe(pilot), "wheel")
        for pilot in pilots
        if pilot and can_drive(pilot, car)
    ]
    return Menu(host, title, [*first, *options])


def describe(autopilot: Autopilot) -> str:
    """Return an autopilot's kind and its lap time, on one line."""
    lap = lap_time(autopilot.lap_s) if autopilot.lap_s else "no lap yet"
    record = f" · {lap} on {autopilot.track}" if autopilot.track else ""
    return kind_of(autopilot) + record


def describe_ghost(ghost: Ghost) -> str:
    """Return a friend's best lap time and their car, on one line."""
    return f"A ghost of their best lap: {lap_time(best_time(ghost.laps))} · {ghost.car.title}"


def kind_of(autopilot: Autopilot) -> str:
    """Return an autopilot's control law, car and any limit, such as "Classic · road car"."""
    law = "Neural net" if autopilot.pilot == "net" else autopilot.pilot.capitalize()
    limit = f" · up to {autopilot.max_speed:g} m/s" if autopilot.max_speed else ""
    return f"{'Guided net' if autopilot.guided else law} · {autopilot.vehicle.title}{limit}"


class FilePicker(Menu):
    """Browses folders. `suffixes` are lower case, with their dot; none means any file."""

    ROWS = 7

    def __init__(
        self,
        host: Host,
        done: Callable[[Path], object],
        suffixes: Collection[str] = (),
        title: str = "Open a file",
        folder: Path | None = None,
    ) -> None:
        super().__init__(host, title, [])
        self._done, self._suffixes = done, suffixes
        self.folder = folder or Path.cwd()
        self._typed = str(self.folder)
        try:
            self._open(self.folder)
        except CornRacerError as error:
            host.warn(error)

    def layout(self) -> None:
        inside = self.frame(self.title, 720, 640)
        bar = self.space(inside.top(40, gap=12))
        tools = Toolbar(self, bar, left=True)
        tools.add("", "up", "", lambda: self._open(self.folder.parent), "The folder above")
        tools.add("", "garage", "", lambda: self._open(Path.home()), "Your home folder")
        TextField(
            self,
            bar.rect,
            self._typed,
            partial(setattr, self, "_typed"),
            submit=lambda: self._open(self.folder / typed_path(self._typed)),
            focus=True,
            longest=1000,
            tip="Type or paste a path, then press Enter",
        )
        foot = self.space(inside.bottom(36))
        self.list_options(inside, foot.right(170))
        hint = (
            "You can also drop a file on the window." if self.options else "Nothing to open here."
        )
        Label(self, foot.rect, hint, 14, theme.MUTED)

    def choose(self, option: Option) -> None:
        option.action()

    def _open(self, path: Path) -> None:
        with errors_naming(path):
            if path.is_file():
                self.finish(partial(self._done, path))
                return
            inside = [(is_file(p), p.name.casefold(), p) for p in path.iterdir()]
        self.options = [
            Option(p.name, partial(self._open, p), icon="file" if plain_file else "folder")
            for plain_file, name, p in sorted(inside)
            if not name.startswith(".")
            and (not plain_file or not self._suffixes or p.suffix.lower() in self._suffixes)
        ]
        self.folder = path.resolve()
        self._typed, self.pager.page = str(self.folder), 0
        self.refresh()
