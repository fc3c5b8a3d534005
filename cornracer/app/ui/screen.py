"""The class that every screen extends."""

from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.host import BaseScreen, Live
from cornracer.app.core.layout import Space
from cornracer.app.ui.widgets import Button, Label, Panel, large_text_button

BAR_HEIGHT = 60


class Screen(BaseScreen):
    """A page of the window. Keep state in `__init__` and make widgets in `layout`.

    `BaseScreen` lists the other methods to override.

    Only the top screen of the stack is laid out, updated and drawn. A `CornRacerError` raised by
    an event, an action or a task is shown as a message.

        class Lap(Screen):
            def __init__(self, host, track):
                super().__init__(host)
                self.view, self.camera = TrackView(track), Camera()

            def layout(self):
                bar, body = self.header("Lap")
                Button(self, bar.right(140), "Fit", self.camera.refit, icon="fit", key="f")
                self.camera.show(body.rect, self.view.bounds)

            def handle(self, event):
                self.camera.handle(event, self.host.mouse)

            def draw(self, surface):
                self.view.draw(surface, self.camera)
    """

    def panel(self, rect: Rect, pad: float = 16, radius: float = 12) -> Space:
        """Add a panel and return the room inside it. Radius 0 suits one at the window's edge."""
        Panel(self, rect, radius=radius)
        return self.space(rect, pad)

    def header(self, title: Live[str], subtitle: Live[str] = "") -> tuple[Space, Space]:
        """Add the top bar. Returns the bar's free room (cut it from the right) and the body."""
        body = self.space(gap=0)
        bar = self.panel(body.top(BAR_HEIGHT), pad=10, radius=0)
        Button(
            self, bar.left(90, gap=4), "Back", self.back, icon="back", key="escape", tip="Go back"
        )
        large_text_button(self, bar.left(38, gap=10))
        words = self.space(bar.left(256).inflate(0, self.px(10)), gap=0)
        Label(self, words.top(30) if subtitle else words.rect, title, 20, bold=True)
        Label(self, words.rect, subtitle, 13, theme.MUTED)
        return bar, body
