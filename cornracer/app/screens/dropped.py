"""A file that is dropped on the window goes to the screen that can read it."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cornracer.app.screen import Screen
from cornracer.app.screens.importing import ImportScreen
from cornracer.app.ui.dialogs import Dialog
from cornracer.base.files import head

if TYPE_CHECKING:
    from cornracer.app.shell import App


def open_dropped(app: "App", path: Path) -> None:
    """One file after another leaves one screen, not a pile of them."""

    def show(screen: Screen) -> None:
        while isinstance(app.screen, Dialog):
            app.pop()
        same = isinstance(app.screen, ImportScreen | type(screen))
        (app.replace if same else app.push)(screen)

    if path.suffix.lower() == ".bzw":
        from cornracer.app.challenges.route import RouteScreen
        from cornracer.challenges.route.finder import load_map
        from cornracer.challenges.route.journey import Journey

        app.load(
            "Reading the map",
            lambda: Journey.across(load_map(path)),
            lambda journey: show(RouteScreen(app, journey)),
            core=False,
        )
    elif _holds_grid_races(path):
        from cornracer.app.challenges.grid_race import GridRaceScreen, read_problems

        show(GridRaceScreen(app, read_problems(path)))
    else:
        show(ImportScreen(app, path))


def _holds_grid_races(path: Path) -> bool:
    with suppress(OSError):  # the import screen says what is wrong
        if path.suffix.lower() == ".json":
            return b'"walls"' in head(path, 1 << 16).replace(b"\0", b"")  # UTF-16 too
    return False
