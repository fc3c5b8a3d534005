"""The window, its one loop and its stack of screens."""

import gc
import pkgutil
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pygame
import pygame_gui
from pygame import Event, Surface

from cornracer.app.core import keys, theme
from cornracer.app.core.drawing_backup import DrawingBackup
from cornracer.app.core.host import Action, BaseScreen, OnError, value_of
from cornracer.app.core.painter import Painter
from cornracer.app.core.pictures import save_png
from cornracer.app.core.profile import Profile
from cornracer.app.core.route import Route
from cornracer.app.core.smoothness import smooth_frames
from cornracer.app.core.sound import Sounds
from cornracer.app.core.tasks import Tasks
from cornracer.app.core.typesetting import printable
from cornracer.app.core.warmup import start_warming
from cornracer.app.core.window_size import SMALLEST_WINDOW
from cornracer.app.dropped import open_dropped
from cornracer.app.routes import ROUTES
from cornracer.app.scene.sprites import window_icon
from cornracer.app.ui.dialogs import Dialog, LeaveDialog, Loading
from cornracer.app.ui.notices import Notices
from cornracer.base.errors import CornRacerError
from cornracer.store.home import Home

TITLE = "Corn Racer"
FRAME_RATE = 60
LONGEST_FRAME_S = 0.1


class _Gui(pygame_gui.UIManager):
    """Takes the pointer from the app, which has it in the surface's pixels."""

    def _update_mouse_position(self) -> None:
        pass


class App:
    """The window, which is the `Host` of every screen. `Host` documents the services."""

    def __init__(self, home: Home, size: tuple[int, int]) -> None:
        self.home, self.tasks, self.notices = home, Tasks(), Notices()
        self.profile, self.backup = Profile(home), DrawingBackup(home)
        self.failure: CornRacerError | None = None  # to be told once the window has gone
        self.window = pygame.Window(TITLE, size, resizable=True, allow_high_dpi=True)
        self.window.minimum_size = (
            min(size[0], SMALLEST_WINDOW[0]),
            min(size[1], SMALLEST_WINDOW[1]),
        )
        self.window.set_icon(window_icon())
        self.routes: Sequence[Route] = ROUTES
        self.screens: list[BaseScreen] = []
        self.mouse = self._laid_out_under = (-1, -1)  # pixels
        self.held: set[int] = set()  # key codes
        self.gamepads: dict[int, Any] = {}
        self.needs_layout, self._full_screen = True, False
        self._quit_question: LeaveDialog | None = None
        self._rescue: BaseScreen | None = None
        self._deferred: list[Action] = []
        self._fit_to_window()

    @property
    def screen(self) -> BaseScreen:
        """The top screen."""
        return self.screens[-1]

    @cached_property
    def sounds(self) -> Sounds:
        """The sound device is opened only once somebody drives."""
        return Sounds(self.profile)

    def open(self, name: str, /, *args: Any, instead: bool = False, **options: Any) -> None:
        self.make_screen(name, args, options, self.replace if instead else self.push)

    def make_screen(
        self,
        name: str,
        args: Sequence[Any],
        options: dict[str, Any],
        show: Callable[[BaseScreen], object],
        failed: OnError | None = None,
    ) -> None:
        """Make the screen of a route, behind a spinner if it is slow, and pass it to `show`."""
        route = {route.name: route for route in self.routes}[name]

        def prepare() -> Callable[[], BaseScreen]:
            kind = pkgutil.resolve_name(f"cornracer.app.features.{route.screen}")
            return kind.prepare(self, *args, **options)

        if route.spinner or route.needs_simulator:
            words = route.spinner or "Setting up"
            simulator, heats = route.needs_simulator, route.needs_heats
            self.load(words, prepare, lambda make: show(make()), simulator, failed, heats)
        else:
            show(prepare()())

    def confirm_leaving(self, leave: Action) -> None:
        if work := self.screen.unsaved_work():
            self.push(LeaveDialog(self, [work], leave))
        else:
            leave()

    def push(self, screen: BaseScreen) -> None:
        self.screens.append(screen)
        self.needs_layout = True

    def pop(self) -> None:
        self._close_top()
        if self.screens:
            self.screen.resume()

    def replace(self, screen: BaseScreen) -> None:
        self._close_top()
        self.push(screen)

    def toast(self, text: str) -> None:
        self.notices.add(text, problem=False)

    def warn(self, problem: str | CornRacerError) -> None:
        self.notices.add(str(problem), problem=True)

    def load(
        self,
        words: str,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        needs_simulator: bool = True,
        failed: OnError | None = None,
        needs_heats: bool = False,
    ) -> None:
        ready = start_warming(needs_heats) if needs_simulator else None
        self.push(Loading(self, words, work, done, failed or self.warn, ready))

    def picture(self) -> Surface:
        if self._prepare():
            self._paint(0)
        return self.ui.surface.copy()

    def save_screenshot(self) -> None:
        self.toast(f"Saved {save_png(self.home, 'screenshot', self.picture())}")

    def defer(self, action: Action) -> None:
        self._deferred.append(action)

    @smooth_frames()
    def run(self) -> None:
        """Run the loop until the last screen has closed."""
        clock = pygame.Clock()
        try:
            self.frame(0, [])
            start_warming()  # only now, so that it does not hold up the first frame
            while self.screens:
                before = weakref.ref(self.screen)
                self.frame(min(clock.tick(FRAME_RATE) / 1000, LONGEST_FRAME_S), pygame.event.get())
                if before() not in (None, *self.screens) and not isinstance(before(), Dialog):
                    gc.collect()  # a closed screen holds large pictures, and now a pause is hidden
        finally:
            self.quit()

    def ask_to_quit(self) -> None:
        if self._quit_question and self.screen is self._quit_question:  # asked twice: save, and go
            with self._reporting():
                self._quit_question.save()
        elif unsaved := [work for screen in self.screens if (work := screen.unsaved_work())]:
            if isinstance(self.screen, LeaveDialog | Loading):
                self.pop()
            self._quit_question = LeaveDialog(self, unsaved, self._rescue_drawings_and_quit)
            self.push(self._quit_question)
            return
        self._rescue_drawings_and_quit()

    def _rescue_drawings_and_quit(self) -> None:
        drawings = [] if self.screen is self._rescue else self.backup.at_risk()
        if not drawings:  # asked twice, it just quits
            self.quit()
            return
        while len(self.screens) > 1:
            self._close_top()
        self.open("rescue drawing", drawings)
        self._rescue = self.screen

    def quit(self, failure: CornRacerError | None = None) -> None:
        self.failure = self.failure or failure
        while self.screens:
            try:
                self.screens.pop().close()
            except CornRacerError as error:
                self.failure = self.failure or error

    def frame(self, dt: float, events: list[Event]) -> None:
        """Handle the events, move time on by `dt` seconds, and draw."""
        for event in events:
            with self._reporting():
                if self._prepare():
                    self._dispatch(self._translated(event))
        with self._reporting():
            self.tasks.deliver()
        with self._reporting():
            if self._prepare():
                self.screen.update(dt)
        if self._prepare():
            self._draw(dt)

    def toggle_full_screen(self) -> None:
        self._full_screen = not self._full_screen
        if self._full_screen:
            self.window.set_fullscreen(desktop=True)
        else:
            self.window.set_windowed()

    def toggle_large_text(self) -> None:
        self.profile.prefer(large_text=not self.profile.preferences.large_text)
        self.ui.large_text, self.needs_layout = self.profile.preferences.large_text, True

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except CornRacerError as error:
            self.warn(error)

    def _close_top(self) -> None:
        self.needs_layout = True
        with self._reporting():
            self.screens.pop().close()

    def _fit_to_window(self) -> None:
        self.ui = Painter(self.window.get_surface(), None, self.profile.preferences.large_text)
        self._size, self.needs_layout = self.ui.surface.size, True
        self.gui: pygame_gui.UIManager = _Gui(self._size, theme.gui_theme(self.ui.scale), False)

    def _prepare(self) -> bool:
        """Lay the top screen out if need be. Says whether there is one."""
        self.ui.surface = self.window.get_surface()
        if self.ui.surface.size != self._size:
            self._fit_to_window()
        while self.screens and self.needs_layout:
            self.needs_layout, self._laid_out_under = False, self.mouse
            self.gui.set_focus_set(None)
            self.gui.clear_and_reset()
            self.screen.widgets, self.screen.shortcuts = [], {"escape": self.screen.back}
            self.screen.layout()
            title = printable(self.screen.window_title())
            self.window.title = f"{title} - {TITLE}" if title else TITLE
        return bool(self.screens)

    def _translated(self, event: Event) -> Event:
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            event.key = keys.latin_key(event)
        elif hasattr(event, "pos"):  # in points, which a high-DPI display makes larger than pixels
            density = self._size[0] / self.window.size[0]
            self.mouse = event.pos = round(event.pos[0] * density), round(event.pos[1] * density)
        return event

    def _dispatch(self, event: Event) -> None:
        self._note_devices(event)
        if event.type == pygame.QUIT:
            self.ask_to_quit()
        elif event.type == pygame.DROPFILE and not isinstance(self.screen, Loading):
            open_dropped(self, Path(event.file))
        else:
            self._offer(event, self.screen)

    def _offer(self, event: Event, screen: BaseScreen) -> None:
        self.gui.process_events(event)
        used = any(widget.handle(event) for widget in screen.widgets)
        if event.type == pygame.KEYDOWN and not used:
            used = self._take_shortcut(keys.shortcut_name(event))
        elif event.type == pygame.MOUSEBUTTONDOWN:
            used = used or event.button > 3 or screen.widget_at(event.pos) is not None
        if not used:
            screen.handle(event)
        actions, self._deferred = self._deferred, []
        for action in actions:
            action()

    def _take_shortcut(self, name: str) -> bool:
        everywhere = {
            "f9": self.toggle_large_text,
            "f11": self.toggle_full_screen,
            "f12": self.save_screenshot,
        }
        if action := self.screen.shortcuts.get(name) or everywhere.get(name):
            self.defer(action)
        return action is not None

    def _note_devices(self, event: Event) -> None:
        if event.type == pygame.KEYDOWN:
            self.held.add(event.key)
        elif event.type == pygame.KEYUP:
            self.held.discard(event.key)
        elif event.type == pygame.WINDOWFOCUSLOST:
            self.held.clear()
        elif event.type == pygame.JOYDEVICEADDED:
            pad = pygame.Joystick(event.device_index)
            self.gamepads[pad.get_instance_id()] = pad
        elif event.type == pygame.JOYDEVICEREMOVED:
            self.gamepads.pop(event.instance_id, None)

    def _draw(self, dt: float) -> None:
        self._paint(dt)
        tips = (
            value_of(w.tip) for w in self.screen.widgets[::-1] if w.rect.collidepoint(self.mouse)
        )
        pointing = self.mouse != self._laid_out_under  # not merely left where a widget appeared
        self.notices.update(dt, next(filter(None, tips), "") if pointing else "")
        self.notices.draw(self.ui, self.mouse)
        self.window.flip()

    def _paint(self, dt: float) -> None:
        screen, ui = self.screen, self.ui
        screen.draw(ui.surface)
        for widget in screen.widgets:
            widget.draw_under(ui)
        self.gui.mouse_position = self.mouse
        self.gui.update(dt)
        self.gui.draw_ui(ui.surface)
        for widget in screen.widgets:
            widget.draw(ui)
        screen.draw_hud(ui)
