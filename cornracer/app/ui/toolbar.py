"""A row of buttons, each as wide as what it shows."""

from typing import Any

from cornracer.app.core.host import Action, BaseScreen, Live, value_of
from cornracer.app.core.layout import Space
from cornracer.app.ui.widgets import Button, key_label

GAP, GROUP_GAP = 4, 12


class Toolbar:
    """Cuts its buttons off the right of `room`, or off the left."""

    def __init__(
        self, screen: BaseScreen, room: Space, left: bool = False, size: float = 15
    ) -> None:
        self._screen, self._size = screen, size
        self._cut = room.left if left else room.right
        self._square = min(room.rect.height / screen.ui.scale + 4, 44)

    def add(
        self, words: str, icon: Live[str], key: str, action: Action, tip: str = "", **more: Any
    ) -> None:
        """Add a button.

        Any of `words`, `icon` and `key` may be empty. `more` is as for `Button`.
        """
        box = self._cut(self._width(words, value_of(icon), key), GAP)
        Button(
            self._screen, box, words, action, icon=icon, key=key, tip=tip, size=self._size, **more
        )

    def gap(self) -> None:
        """Leave a gap between two groups of buttons."""
        self._cut(0, GROUP_GAP)

    def _width(self, words: str, icon: str, key: str) -> float:
        if not words:
            return self._square
        ui = self._screen.ui.normal  # large words take the place of the key and the icon
        pixels = ui.text_width(words, self._size, bold=True)
        pixels += ui.keycap_width(key_label(key)) + ui.px(8) if key else 0
        return pixels / ui.scale + (self._size * 1.25 + 8 if icon else 0) + 24
