"""The base of every screen."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pygame import Event, Rect, Surface
from pygame.typing import Point

from cornracer.app.ui import theme
from cornracer.app.ui.layout import Space
from cornracer.app.ui.painter import Painter
from cornracer.app.ui.widgets import Action, Button, Label, Live, Panel, Widget

if TYPE_CHECKING:
    from cornracer.app.shell import App
    from cornracer.base.errors import CornRacerError

BAR_HEIGHT = 60


class Screen:
    """Keep state in `__init__`, make widgets in `layout`, and override the rest as needed.

    Only the top screen of the stack is laid out, updated and drawn. A `CornRacerError` raised by
    an event, an action or a task is shown as a message.

        class Lap(Screen):
            def __init__(self, app, track):
                super().__init__(app)
                self.view, self.camera = TrackView(track), Camera()

            def layout(self):
                bar, body = self.header("Lap")
                Button(self, bar.right(140), "Fit", self.camera.refit, icon="fit", key="f")
                self.camera.show(body.rect, self.view.bounds)

            def handle(self, event):
                self.camera.handle(event, self.app.mouse)

            def draw(self, surface):
                self.view.draw(surface, self.camera)
    """

    def __init__(self, app: "App") -> None:
        self.app = app
        self.widgets: list[Widget] = []
        self.shortcuts: dict[str, Action] = {}  # fill it in `layout`, for keys without a button

    def window_title(self) -> str:
        """What the title bar says before the program's name."""
        return ""

    def layout(self) -> None:
        """Called with no widgets: on coming to the top, after a resize, and after `refresh`."""

    def handle(self, event: Event) -> None:
        """An event that no widget or shortcut used. Button releases and motion always arrive."""

    def update(self, dt: float) -> None:
        """`dt` is the seconds since the last frame, at most 0.1."""

    def draw(self, surface: Surface) -> None:
        """What lies under the widgets. It must cover all that their panels do not."""
        surface.fill(theme.NIGHT)

    def draw_hud(self, ui: Painter) -> None:
        """What lies over the widgets."""

    def resume(self) -> None:
        """The screen above this one has closed."""

    def close(self) -> None:
        """The screen is leaving for good, perhaps because the window is closing."""

    def back(self) -> None:
        """Esc, or the Back button."""
        self.app.pop()

    @property
    def ui(self) -> Painter:
        return self.app.ui

    def px(self, units: float) -> int:
        return self.app.ui.px(units)

    def refresh(self) -> None:
        """Have `layout` called again before the next frame."""
        self.app.needs_layout = True

    def space(self, rect: Rect | None = None, pad: float = 0, gap: float = 8) -> Space:
        """A rectangle, by default the window, to cut up."""
        rect = self.ui.surface.get_rect() if rect is None else rect
        return Space(rect.inflate(-2 * self.px(pad), -2 * self.px(pad)), self.ui.scale, gap)

    def panel(self, rect: Rect, pad: float = 16, radius: float = 12) -> Space:
        """Add a panel and return the room inside it. Radius 0 suits one at the window's edge."""
        Panel(self, rect, radius=radius)
        return self.space(rect, pad)

    def header(self, title: Live[str], subtitle: Live[str] = "") -> tuple[Space, Space]:
        """Add the top bar. Returns the bar's free room (cut it from the right) and the body."""
        body = self.space(gap=0)
        bar = self.panel(body.top(BAR_HEIGHT), pad=10, radius=0)
        Button(self, bar.left(112, gap=16), "Back", self.back, icon="back", key="escape")
        words = self.space(bar.left(250), gap=0)
        Label(self, words.top(23) if subtitle else words.rect, title, 20, bold=True)
        Label(self, words.rect, subtitle, 13, theme.MUTED)
        return bar, body

    def widget_at(self, point: Point) -> Widget | None:
        return next((w for w in self.widgets[::-1] if w.solid and w.rect.collidepoint(point)), None)

    def background(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: "Callable[[CornRacerError], object] | None" = None,
    ) -> None:
        """Run `work` on a thread; `done` gets its result in the loop, if this screen is still open.

        `App.load` does the same behind a spinner, and also waits for the compiled core.
        """
        self.app.tasks.start(work, done, failed, wanted=lambda: self in self.app.screens)
