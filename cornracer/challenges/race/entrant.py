"""The entrants of a race, made from the names and files that the user gives."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cornracer.base.errors import CornRacerError
from cornracer.challenges.entrants import HUMAN, load_driver, script_path, with_unique_names
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.store.home import Home

GAP_NAMES = ("gap", "follow-the-gap")

DriverLike = Autopilot | str | Path


@dataclass(frozen=True)
class Entrant:
    """A driver in a race: an autopilot, a Python file or, with neither, the user or `gap`."""

    name: str
    autopilot: Autopilot | None = None
    script: Path | None = None
    speed_limit: float = math.inf  # m/s, on a rival's commands in a race with contact

    @property
    def is_human(self) -> bool:
        """Whether the user drives this car."""
        return self.name == HUMAN


def entrants_of(
    drivers: Sequence[DriverLike], home: Home, present: Sequence[Entrant] = ()
) -> list[Entrant]:
    """Return an entrant for each driver, named differently from those already `present`."""
    if not drivers:
        raise CornRacerError("Name at least one driver.")
    return [_entrant(name, driver, home) for name, driver in with_unique_names(drivers, present)]


def _entrant(name: str, driver: DriverLike, home: Home) -> Entrant:
    if isinstance(driver, Autopilot):
        return Entrant(name, driver)
    if driver in (HUMAN, *GAP_NAMES):
        return Entrant(name)
    if path := script_path(str(driver)):
        return Entrant(name, script=path)
    return Entrant(name, load_driver(home.autopilots, driver, GAP_NAMES[:1]))


def shared_car(entrants: Sequence[Entrant], car: Car | None = None) -> Car | None:
    """Return the car that everyone drives: `car`, else the autopilots', else None.

    None leaves the choice to each track. An autopilot that cannot drive that car is an error.
    """
    autopilots = [entrant.autopilot for entrant in entrants if entrant.autopilot]
    car = car or (autopilots[0].vehicle if autopilots else None)
    for autopilot in autopilots:
        autopilot.in_car(car)
    return car
