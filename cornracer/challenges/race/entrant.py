"""Who is in a race, from the words that name them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cornracer.base.errors import CornRacerError
from cornracer.challenges.entrants import HUMAN, load_driver, named, script_path
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import CarName
from cornracer.store.home import Home

GAP_NAMES = ("gap", "follow-the-gap")

DriverLike = Autopilot | str | Path


@dataclass(frozen=True)
class Entrant:
    """With neither an autopilot nor a script it is the user, or else the built-in rival."""

    name: str
    autopilot: Autopilot | None = None
    script: Path | None = None

    @property
    def is_human(self) -> bool:
        return self.name == HUMAN


def entrants_of(
    drivers: Sequence[DriverLike], home: Home, present: Sequence[Entrant] = ()
) -> list[Entrant]:
    """Their names differ from those of the entrants who are `present`."""
    if not drivers:
        raise CornRacerError("Name at least one driver.")
    return [_entrant(name, driver, home) for name, driver in named(drivers, present)]


def _entrant(name: str, driver: DriverLike, home: Home) -> Entrant:
    if isinstance(driver, Autopilot):
        return Entrant(name, driver)
    if driver in (HUMAN, *GAP_NAMES):
        return Entrant(name)
    if path := script_path(str(driver)):
        return Entrant(name, script=path)
    return Entrant(name, load_driver(home.autopilots, driver, GAP_NAMES[:1]))


def shared_car(entrants: Sequence[Entrant], car: CarName | None = None) -> CarName | None:
    """The car that everyone drives: `car`, or the autopilots'. None leaves it to each track."""
    for entrant in entrants:
        if entrant.autopilot:
            car = car or entrant.autopilot.car
            if entrant.autopilot.car != car:
                raise CornRacerError(
                    f"{entrant.name}: It drives the {entrant.autopilot.car} car, "
                    f"and this race is for the {car} car."
                )
    return car
