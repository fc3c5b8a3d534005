"""The contract between the window and what it shows: `Host`, `BaseScreen` and `Widget`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, TypeVar

from pygame import Event, Rect, Surface
from pygame.typing import Point

from cornracer.app.core import theme
from cornracer.app.core.drawing_backup import DrawingBackup
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.core.profile import Profile
from cornracer.app.core.route import Route
from cornracer.app.core.sound import Sounds
from cornracer.app.core.tasks import Tasks
from cornracer.base.errors import CornRacerError
from cornracer.store.home import Home

if TYPE_CHECKING:
    from pygame_gui import UIManager

T = TypeVar("T")
Live: TypeAlias = T | Callable[[], T]  # a value, or a function that is asked for it every frame
Action: TypeAlias = Callable[[], object]
OnError: TypeAlias = Callable[[CornRacerError], object]


def value_of(value: Live[T]) -> T:
    """Return what a `Live` value is at this moment."""
    return value() if callable(value) else value


class Host(Protocol):
    """The services that a screen may ask of the window."""

    home: Home  # the user's tracks, autopilots and logs
    profile: Profile
    backup: DrawingBackup
    tasks: Tasks
    routes: Sequence[Route]
    screens: list["BaseScreen"]  # the open ones; only the last is shown
    ui: Painter
    gui: "UIManager"
    mouse: tuple[int, int]  # pixels
    held: set[int]  # the codes of the keys that are down
    gamepads: dict[int, Any]
    needs_layout: bool

    @property
    def sounds(self) -> Sounds:
        """The sound effects."""

    def open(self, name: str, /, *args: Any, instead: bool = False, **options: Any) -> None:
        """Open the screen that has this name in the route table, and pass it the arguments.

        With `instead`, it takes the top screen's place.
        """

    def push(self, screen: "BaseScreen") -> None:
        """Show a screen or a dialog over the top one."""

    def pop(self) -> None:
        """Close the top screen. Closing the last one ends the program."""

    def replace(self, screen: "BaseScreen") -> None:
        """Close the top screen and show this one in its place."""

    def confirm_leaving(self, leave: Action) -> None:
        """Call `leave`, but ask first if the top screen has unsaved work."""

    def load(
        self,
        words: str,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        needs_simulator: bool = True,
        failed: OnError | None = None,
        needs_heats: bool = False,
    ) -> None:
        """Run `work` on a thread behind a spinner that Esc cancels, then pass `done` its result.

        With `needs_simulator`, it first waits until the simulator is compiled. With `needs_heats`
        it also waits for the kernels of a race with contact.
        """

    def toast(self, text: str) -> None:
        """Show a message for a few seconds."""

    def warn(self, problem: str | CornRacerError) -> None:
        """Show a problem for a few seconds."""

    def defer(self, action: Action) -> None:
        """Call `action` once the current event has been handled."""

    def picture(self) -> Surface:
        """Return the top screen as it looks now, without messages or a tooltip."""

    def save_screenshot(self) -> None:
        """Save the top screen in the pictures folder."""

    def toggle_full_screen(self) -> None:
        """Switch between a window and the full screen."""

    def toggle_large_text(self) -> None:
        """Switch between normal text and text that is large enough to project."""

    def ask_to_quit(self) -> None:
        """Quit, but ask first about any work that would be lost."""

    def quit(self, failure: CornRacerError | None = None) -> None:
        """Close every screen without asking. `failure` is reported once the window has gone."""


class UnsavedWork(NamedTuple):
    """Something that closing a screen would lose."""

    warning: str  # a sentence that says what
    save: Action | None = None


class BaseScreen:
    """A screen as the window and the widgets see it. New screens extend `ui.screen.Screen`."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.widgets: list[Widget] = []
        self.shortcuts: dict[str, Action] = {}  # fill it in `layout`, for keys without a button

    @classmethod
    def prepare(cls, host: Host, *args: Any, **options: Any) -> Callable[[], "BaseScreen"]:
        """Return a function that makes the screen from the arguments of `Host.open`.

        Override it to do slow work first: for a route with a spinner, it runs on a thread.
        """
        return partial(cls, host, *args, **options)

    def window_title(self) -> str:
        """Return what the title bar says before the program's name."""
        return ""

    def layout(self) -> None:
        """Make the widgets: on coming to the top, after a resize, and after `refresh`."""

    def handle(self, event: Event) -> None:
        """React to an event that no widget or shortcut used. Releases and motion always arrive."""

    def update(self, dt: float) -> None:
        """Move time on by `dt`, the seconds since the last frame, which is at most 0.1."""

    def draw(self, surface: Surface) -> None:
        """Draw what lies under the widgets. It must cover all that their panels do not."""
        surface.fill(theme.NIGHT)

    def draw_hud(self, ui: Painter) -> None:
        """Draw what lies over the widgets."""

    def resume(self) -> None:
        """React to the closing of the screen above this one."""

    def unsaved_work(self) -> UnsavedWork | None:
        """Return what closing this screen would lose. The user is then asked first."""
        return None

    def close(self) -> None:
        """Clean up, because the screen or the whole window is closing."""

    def back(self) -> None:
        """Leave the screen, as Esc and the Back button do."""
        self.host.confirm_leaving(self.host.pop)

    @property
    def ui(self) -> Painter:
        """The painter of the window's surface."""
        return self.host.ui

    def px(self, units: float) -> int:
        """Return a size in design units as pixels."""
        return self.host.ui.px(units)

    def refresh(self) -> None:
        """Have `layout` called again before the next frame."""
        self.host.needs_layout = True

    def space(self, rect: Rect | None = None, pad: float = 0, gap: float = 8) -> Space:
        """Return a rectangle, by default the window, as a `Space` to cut up."""
        rect = self.ui.surface.get_rect() if rect is None else rect
        return Space(rect.inflate(-2 * self.px(pad), -2 * self.px(pad)), self.ui.scale, gap)

    def widget_at(self, point: Point) -> "Widget | None":
        """Return the topmost solid widget at a pixel."""
        return next((w for w in self.widgets[::-1] if w.solid and w.rect.collidepoint(point)), None)

    def background(
        self, work: Callable[[], Any], done: Callable[[Any], object], failed: OnError | None = None
    ) -> None:
        """Run `work` on a thread. `done` gets its result in the loop, if the screen is still open.

        `Host.load` does the same behind a spinner.
        """
        self.host.tasks.start(work, done, failed, wanted=lambda: self in self.host.screens)


class Widget:
    """A rectangle on a screen, which adds itself to that screen's widgets."""

    solid = True  # whether it keeps clicks from what lies under it

    def __init__(self, screen: BaseScreen, rect: Rect, tip: Live[str] = "") -> None:
        self.screen, self.rect, self.tip = screen, Rect(rect), tip
        screen.widgets.append(self)

    def handle(self, event: Event) -> bool:
        """React to an event, and return whether it was used."""
        return False

    def draw_under(self, ui: Painter) -> None:
        """Draw before pygame_gui draws its elements."""

    def draw(self, ui: Painter) -> None:
        """Draw after pygame_gui has drawn its elements."""
