"""Sends a file that is dropped on the window to the screen that can read it."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from cornracer.app.core.host import Host
from cornracer.app.ui.dialogs import Dialog
from cornracer.app.ui.screen import Screen
from cornracer.base.files import head
from cornracer.model.car_file import is_car_file


def open_dropped(host: Host, path: Path) -> None:
    """Open a dropped file. One file after another leaves one screen, not a pile of them."""

    from cornracer.app.features.importing.screen import ImportScreen
    from cornracer.track.readers.shared import is_shared_file

    def close_dialogs() -> None:
        while isinstance(host.screens[-1], Dialog):
            host.pop()

    def show(screen: Screen) -> None:
        close_dialogs()
        if isinstance(host.screens[-1], ImportScreen | type(screen)):
            host.confirm_leaving(partial(host.replace, screen))
        else:
            host.push(screen)

    if is_shared_file(path):
        close_dialogs()
        if isinstance(top := host.screens[-1], ImportScreen):
            top.open_shared(path)
        else:
            host.open("shared file", path)
    elif path.suffix.lower() == ".bzw":
        from cornracer.app.features.search.route import RouteScreen
        from cornracer.challenges.route.finder import load_map
        from cornracer.challenges.route.planner import RouteQuery

        host.load(
            "Reading the map",
            lambda: RouteQuery.on_map(load_map(path)),
            lambda query: show(RouteScreen(host, query)),
            needs_simulator=False,
        )
    elif _is_json_with(b'"arms"', path):
        host.open("experiment", path=path)
    elif _is_json_with(b'"walls"', path):
        from cornracer.app.features.search.grid_race import GridRaceScreen
        from cornracer.app.features.search.grid_race_state import read_problems

        show(GridRaceScreen(host, read_problems(path)))
    elif is_car_file(path):
        from cornracer.app.features.cars.screen import CarsScreen

        show(CarsScreen(host, offered=path))
    else:
        show(ImportScreen(host, path))


def _is_json_with(key: bytes, path: Path) -> bool:
    with suppress(OSError):  # the import screen says what is wrong
        if path.suffix.lower() == ".json":
            return key in head(path, 1 << 16).replace(b"\0", b"")  # UTF-16 too
    return False
