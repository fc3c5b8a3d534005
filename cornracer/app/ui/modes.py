"""The three buttons that open Drive, Replay and Evolve on a track."""

from collections.abc import Callable, Sequence
from functools import partial

from pygame import Rect

from cornracer.app.core.host import BaseScreen, Live
from cornracer.app.ui.widgets import Button
from cornracer.track.model import Track

_MODES = (  # the route, its icon and its tooltip
    ("drive", "wheel", "Take the wheel yourself"),
    ("replay", "play", "Watch a saved autopilot drive it"),
    ("evolve", "evolve", "Watch a population of cars learn to drive it"),
)


def mode_buttons(
    screen: BaseScreen,
    boxes: Sequence[Rect],
    track: Callable[[], Track],
    enabled: Live[bool] = True,
    size: float = 15,
) -> None:
    """Add the buttons Drive, Replay and Evolve, on the keys 1, 2 and 3."""

    def open_on_track(mode: str) -> None:
        screen.host.open(mode, track())

    button = partial(Button, screen, enabled=enabled, size=size)
    for key, box, (mode, icon, tip) in zip("123", boxes, _MODES, strict=True):
        style, action = "primary" if mode == "evolve" else "normal", partial(open_on_track, mode)
        button(box, mode.title(), action, icon=icon, key=key, tip=tip, style=style)
