"""A small picture of the whole track, on which the frames of a GIF are drawn."""

from pygame import Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.view import TrackView
from cornracer.track.model import Track

SIZE = (720, 480)
CAPTION_HEIGHT = 36


class GifCanvas:
    """One frame of a GIF, which is drawn anew for each moment."""

    def __init__(self, track: Track) -> None:
        self.ui, self.camera, self._view = Painter(Surface(SIZE), 1.0), Camera(), TrackView(track)
        self.camera.show(Rect(0, 0, SIZE[0], SIZE[1] - CAPTION_HEIGHT), self._view.bounds)

    def begin(self) -> Surface:
        """Draw the empty track, and return the surface."""
        self._view.draw(self.ui.surface, self.camera)
        return self.ui.surface

    def captioned(self, words: str) -> Surface:
        """Add the caption, and return the finished frame."""
        strip = Rect(self.camera.viewport.bottomleft, (SIZE[0], CAPTION_HEIGHT))
        self.ui.surface.fill(theme.NIGHT, strip)
        self.ui.text(words, (14, strip.centery), 16, bold=True, anchor="midleft", width=560)
        corner = strip.right - 14, strip.centery
        self.ui.text("Corn Racer", corner, 14, theme.GOLD, bold=True, anchor="midright")
        return self.ui.surface
