"""Opens the window, or says in plain words why it cannot. Import this before any screen."""

import os
from importlib import metadata
from typing import TYPE_CHECKING, Any

from cornracer.app.core.warmup import stop_warming
from cornracer.app.core.window_size import size_for
from cornracer.base.errors import CornRacerError
from cornracer.store.home import Home

if TYPE_CHECKING:
    from cornracer.app.window import App

_UNSEEN_DRIVERS = ("offscreen", "dummy")


def launch(home: Home, route: str | None = None, /, *args: Any, **options: Any) -> Any:
    """Show the window until it is closed, and return the screen of `route` if it was opened.

    That screen gets the arguments, and lies over the home screen. A `CornRacerError` from making
    it, or from closing a screen with the window, is raised here.
    """
    app, opened = open_window(home), []

    def show(screen: Any) -> None:
        opened.append(screen)
        app.push(screen)

    try:
        app.open("home")
        if route:
            app.make_screen(route, args, options, show, failed=app.quit)
        app.run()
    finally:
        app.window.destroy()
        stop_warming()
        app.tasks.wind_down()
    if app.failure:
        raise app.failure
    return opened[0] if opened else None


def open_window(home: Home, size: tuple[int, int] | None = None) -> "App":
    """Return a window with no screen on it yet, by default sized for the desktop."""
    _refuse_two_pygames()
    import pygame

    try:
        pygame.display.init()
    except pygame.error as error:
        raise _no_display() from error
    driver = pygame.display.get_driver()
    if driver in _UNSEEN_DRIVERS and os.environ.get("SDL_VIDEODRIVER") != driver:
        raise _no_display()
    if driver == "x11":  # copying pixels straight to the server beats a detour through OpenGL
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    pygame.font.init()
    pygame.joystick.init()
    from cornracer.app.window import App

    return App(home, size or size_for(pygame.display.get_desktop_sizes()[0]))


def _refuse_two_pygames() -> None:
    if any(metadata.distributions(name="pygame")):
        raise CornRacerError(
            "The package pygame is installed, and it clashes with pygame-ce, which Corn Racer "
            "needs. Run: pip uninstall -y pygame pygame-ce && pip install pygame-ce"
        )


def _no_display() -> CornRacerError:
    return CornRacerError(
        "There is no display to open a window on. Commands such as `cornracer evolve oval "
        "--headless` need none."
    )
