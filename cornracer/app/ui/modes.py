"""The three buttons that open Drive, Replay and Evolve on a track."""

from collections.abc import Callable, Sequence
from functools import partial

from pygame import Rect

from cornracer.app.core.car_choice import chosen_car
from cornracer.app.core.host import BaseScreen, Host, Live
from cornracer.app.ui.widgets import Button
from cornracer.model.car import Car
from cornracer.track.model import Track

_MODES = (  # the route, its icon and its tooltip
    ("drive", "wheel", "Take the wheel yourself"),
    ("replay", "play", "Watch a saved autopilot drive it"),
    ("evolve", "evolve", "Watch a population of cars learn to drive it"),
)


def open_mode(host: Host, mode: str, track: Track, car: Car, instead: bool = False) -> None:
    """Open "drive", "replay" or "evolve" on a track, with this car."""
    if mode == "evolve":
        from cornracer.evolve.settings import Settings  # it brings DEAP, which is slow to import

        host.open(mode, track, Settings(car=car.stored), instead=instead)
    else:
        host.open(mode, track, car=car, instead=instead)


def mode_buttons(
    screen: BaseScreen,
    boxes: Sequence[Rect],
    track: Callable[[], Track],
    enabled: Live[bool] = True,
    size: float = 15,
    car: Callable[[Track], Car] | None = None,
) -> None:
    """Add the buttons Drive, Replay and Evolve, on the keys 1, 2 and 3.

    Without `car`, they use the car that the user has chosen for the track.
    """

    def open_on_track(mode: str) -> None:
        chosen = track()
        open_mode(
            screen.host, mode, chosen, car(chosen) if car else chosen_car(screen.host, chosen)
        )

    button = partial(Button, screen, enabled=enabled, size=size)
    for key, box, (mode, icon, tip) in zip("123", boxes, _MODES, strict=True):
        style, action = "primary" if mode == "evolve" else "normal", partial(open_on_track, mode)
        button(box, mode.title(), action, icon=icon, key=key, tip=tip, style=style)
