"""How entrants are told apart on screen."""

import itertools
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter
from cornracer.app.core.theme import Colour
from cornracer.app.core.typesetting import shortened
from cornracer.challenges.entrants import HUMAN

YOU = "You"
_FILE = re.compile(r"\.(py|json)( \(\d+\))?$", re.IGNORECASE)


class Livery(NamedTuple):
    """The name and the colour in which an entrant is shown."""

    label: str
    colour: Colour

    def does(self, verb: str) -> str:
        """Return the entrant's name with a verb that agrees: "You win", "gap wins"."""
        return f"{shortened(self.label)} {verb}{'s' * (self.label != YOU)}"


def liveries_of(entrants: Sequence[Any]) -> dict[str, Livery]:
    """Return each entrant's livery by name. The person at the keys is gold."""
    names = [entrant.name for entrant in entrants]
    palette = itertools.cycle(theme.CAR_COLOURS[HUMAN in names :])
    others = {name: Livery(_label(name, names), next(palette)) for name in names if name != HUMAN}
    return {HUMAN: Livery(YOU, theme.GOLD)} | others


def _label(name: str, names: Sequence[str]) -> str:
    """A file keeps only the folders that tell it from the others."""
    if not _FILE.search(name):
        return name
    parts, others = PurePath(name).parts, [PurePath(n).parts for n in names if n != name]
    tails = (parts[-count:] for count in range(1, len(parts)))
    distinct = (tail for tail in tails if all(other[-len(tail) :] != tail for other in others))
    return str(PurePath(*next(distinct, parts)))


def paint_stripe(ui: Painter, row: Rect, indent: float, colour: Colour) -> None:
    """Draw an entrant's colour in a row of a table."""
    ui.panel(Rect(row.x + ui.px(indent), row.y, ui.px(6), row.height).scale_by(1, 0.58), colour, 3)
