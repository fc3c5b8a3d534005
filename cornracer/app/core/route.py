"""What a line of the route table holds."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple


class Card(NamedTuple):
    """A screen's entry on the home screen or in the Challenges menu."""

    menu: Literal["home", "challenges"]
    title: str
    detail: str | Callable[[Any], str]  # one line, or a function that makes it from the Host
    icon: str  # a name in `icons.ICONS`
    key: str = ""  # its shortcut on the home screen


class Route(NamedTuple):
    """A screen that others can open by name. Its module is imported only then."""

    name: str
    screen: str  # "module:Class", within `cornracer.app.features`
    card: Card | None = None
    spinner: str = ""  # with these words, it is imported and prepared on a thread
    needs_simulator: bool = False  # whether it first waits until the simulator is compiled
    needs_heats: bool = False  # and also for the kernels of a race with contact
