"""What the screens that set up a race and a duel share: the drivers and the Start button."""

from functools import partial
from typing import Any

from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.host import Action, Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.features.race_day.liveries import YOU, Livery, liveries_of
from cornracer.app.ui.dialogs import Option, paint_option
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.pickers import FilePicker
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.widgets import Button, Label, Tile, caption
from cornracer.challenges.entrants import HUMAN

ROWS = 6


class LineUpScreen(Screen):
    """A screen with a list of drivers, a bar of settings and a Start button.

    `first` is called once the screen is open, so that going back from it leads here.
    """

    def __init__(self, host: Host, entrants: list[Any], first: Action | None) -> None:
        super().__init__(host)
        self.entrants, self._first, self._driver_pages = entrants, first, Pager(self)

    def add(self, driver: Any) -> None:
        """Enter a driver."""
        raise NotImplementedError

    def about(self, entrant: Any) -> tuple[str, str]:
        """Return a line and an icon for an entrant that is neither the user nor a Python file."""
        raise NotImplementedError

    def pick_driver(self) -> None:
        """Open the menu of drivers to add."""
        raise NotImplementedError

    def update(self, dt: float) -> None:
        first, self._first = self._first, None
        if first:
            first()

    def page(self, title: str, subtitle: str) -> tuple[Space, Rect]:
        """Add the header and the drivers. Returns the settings bar and the room by the drivers."""
        page = self.space(self.header(title, subtitle)[1].rect, pad=20, gap=16)
        bar = self.panel(page.bottom(96), pad=18)
        self._lay_out_drivers(self.panel(page.left(420), pad=20))
        return bar, page.rect

    def setting(self, bar: Space, words: str, width: float) -> Rect:
        """Add a caption, and return the room for a control under it."""
        column = self.space(bar.left(width, gap=20), gap=4)
        caption(self, column.top(16), words)
        return column.rect

    def start_button(self, bar: Space, words: str, start: Action, ready: bool) -> None:
        """Add the Start button at the right of the settings bar."""
        box = bar.right(260)
        Button(
            self,
            box,
            words,
            start,
            icon="flag",
            key="return",
            style="primary",
            enabled=ready,
            size=18,
        )

    def own_drivers(self) -> list[Option]:
        """Return the menu's options for the user, if not yet entered, and a Python file."""

        def browse() -> None:
            self.host.push(FilePicker(self.host, self.add, [".py"], "Choose a Python driver"))

        you = Option(YOU, partial(self.add, HUMAN), "At the keys, the mouse or a gamepad", "person")
        caution = "It runs as a program, so pick one you trust"
        file = Option("A Python file…", browse, caution, "file")
        return [file] if any(entrant.is_human for entrant in self.entrants) else [you, file]

    def _lay_out_drivers(self, inside: Space) -> None:
        top, liveries = self.space(inside.top(36, gap=12)), liveries_of(self.entrants)
        shown = self._driver_pages.shown(self.entrants, ROWS, top.right(150))
        Label(self, top.rect, "Drivers", 20, bold=True)
        for entrant in shown:
            self._lay_out_driver(self.space(inside.top(58), gap=4), entrant, liveries[entrant.name])
        Button(self, inside.top(44), "Add a driver", self.pick_driver, icon="plus", key="d")

    def _lay_out_driver(self, row: Space, entrant: Any, livery: Livery) -> None:
        def remove() -> None:
            self.entrants.remove(entrant)
            self.refresh()

        cross = row.right(40).inflate(0, -self.px(18))
        Button(self, cross, "", remove, icon="close", tip="Take out", style="quiet")
        option = Option(livery.label, remove, *self._about(entrant))
        Tile(self, row.rect, partial(_paint_driver, option, livery), lambda: None)

    def _about(self, entrant: Any) -> tuple[str, str]:
        if entrant.is_human:
            return "At the keys", "person"
        return ("A Python driver", "file") if entrant.script else self.about(entrant)


def _paint_driver(option: Option, livery: Livery, ui: Painter, box: Rect, _: bool) -> None:
    paint_option(option, ui, box, False)
    badge = Rect(box.x + ui.px(10), box.centery - ui.px(20), ui.px(40), ui.px(40))
    ui.panel(badge, livery.colour, 10)
    ui.icon(option.icon, badge.center, 24, theme.NIGHT)
