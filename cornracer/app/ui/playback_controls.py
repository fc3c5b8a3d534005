"""The controls that every screen with moving cars has: pause, pace and sound."""

from collections.abc import Callable, Sequence

from pygame import Rect

from cornracer.app.core.host import Action, BaseScreen, Live
from cornracer.app.core.sound import Sounds
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import stepper


def pause_button(
    tools: Toolbar, paused: Callable[[], bool], toggle: Action, key: str = "space"
) -> None:
    """Add the button that plays and pauses."""
    tools.add("", lambda: "play" if paused() else "pause", key, toggle, "Play or pause")


def pace_stepper(
    screen: BaseScreen,
    box: Rect,
    paces: Sequence[float],
    value: Callable[[], float],
    change: Callable[[float], object],
    enabled: Live[bool] = True,
) -> None:
    """Add the control for how much faster than life the cars are shown."""
    tip = "How much faster than life the cars are shown"
    stepper(
        screen, box, paces, value, change, "{:g}×".format, keys=("-", "="), tip=tip, enabled=enabled
    )


def sound_button(tools: Toolbar, sounds: Sounds) -> None:
    """Add the button that mutes the sound."""
    tools.add(
        "", lambda: "mute" if sounds.muted else "sound", "m", sounds.toggle, "Sound on or off"
    )
