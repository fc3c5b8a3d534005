"""The entrants of a duel, made from the names and files that the user gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cornracer.challenges.duel.arena import Driver, Observation, ObservedCar
from cornracer.challenges.duel.duelist import SHIPPED_NAME, Duelist, Network, duelists
from cornracer.challenges.duel.fuzzy import fuzzy
from cornracer.challenges.duel.heuristic import heuristic
from cornracer.challenges.entrants import HUMAN, load_driver, script_path, with_unique_names
from cornracer.store.home import Home

RULE_BASED: dict[str, Driver] = {"heuristic": heuristic, "fuzzy": fuzzy}
BUILT_IN = (*RULE_BASED, SHIPPED_NAME)

DriverLike = Duelist | str | Path


@dataclass(frozen=True)
class Entrant:
    """A driver in a duel: a function, a Python file or, with neither, the user."""

    name: str
    driver: Driver | None = None
    script: Path | None = None

    @property
    def is_human(self) -> bool:
        """Whether the user drives this car."""
        return self.name == HUMAN


def with_rivals(drivers: Sequence[DriverLike]) -> list[DriverLike]:
    """Return the drivers, joined by the built-in ones if there are fewer than two."""
    return [*drivers, *(name for name in BUILT_IN if len(drivers) < 2 and name not in drivers)]


def entrants_of(
    drivers: Sequence[DriverLike], home: Home, present: Sequence[Entrant] = ()
) -> list[Entrant]:
    """Return an entrant for each driver, named differently from those already `present`."""
    return [_entrant(name, driver, home) for name, driver in with_unique_names(drivers, present)]


def _entrant(name: str, driver: DriverLike, home: Home) -> Entrant:
    if not isinstance(driver, Duelist):
        if driver in (HUMAN, *RULE_BASED):
            return Entrant(name, RULE_BASED.get(str(driver)))
        if path := script_path(str(driver)):
            return Entrant(name, script=path)
        driver = load_driver(duelists(home), driver, list(RULE_BASED))
    return Entrant(name, Network(np.array([driver.genes])))


def script_arguments(observation: Observation) -> tuple[object, ...]:
    """Return a single duel's observation as the arguments of a user's `plan`."""
    waypoints = observation.waypoints.ravel()
    return (
        np.c_[waypoints.real, waypoints.imag],
        _car_fields(observation.me),
        _car_fields(observation.other),
    )


def _car_fields(car: ObservedCar) -> dict[str, float]:
    position, velocity = car.position.item(), car.velocity.item()
    return {
        "x": position.real,
        "y": position.imag,
        "heading": np.angle(car.facing).item(),
        "vx": velocity.real,
        "vy": velocity.imag,
        "speed": car.speed.item(),
    }
