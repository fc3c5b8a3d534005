"""Who is in a duel, from the words that name them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cornracer.challenges.duel.arena import Driver, Seen, View
from cornracer.challenges.duel.duelist import SHIPPED_NAME, Duelist, Network, duelists
from cornracer.challenges.duel.fuzzy import fuzzy
from cornracer.challenges.duel.heuristic import heuristic
from cornracer.challenges.entrants import HUMAN, load_driver, named, script_path
from cornracer.store.home import Home

RULE_BASED: dict[str, Driver] = {"heuristic": heuristic, "fuzzy": fuzzy}
BUILT_IN = (*RULE_BASED, SHIPPED_NAME)

DriverLike = Duelist | str | Path


@dataclass(frozen=True)
class Entrant:
    name: str
    driver: Driver | None = None
    script: Path | None = None

    @property
    def is_human(self) -> bool:
        return self.name == HUMAN


def with_rivals(drivers: Sequence[DriverLike]) -> list[DriverLike]:
    """With fewer than two drivers, the built-in ones join in."""
    return [*drivers, *(name for name in BUILT_IN if len(drivers) < 2 and name not in drivers)]


def entrants_of(
    drivers: Sequence[DriverLike], home: Home, present: Sequence[Entrant] = ()
) -> list[Entrant]:
    """Their names differ from those of the entrants who are `present`."""
    return [_entrant(name, driver, home) for name, driver in named(drivers, present)]


def _entrant(name: str, driver: DriverLike, home: Home) -> Entrant:
    if not isinstance(driver, Duelist):
        if driver in (HUMAN, *RULE_BASED):
            return Entrant(name, RULE_BASED.get(str(driver)))
        if path := script_path(str(driver)):
            return Entrant(name, script=path)
        driver = load_driver(duelists(home), driver, list(RULE_BASED))
    return Entrant(name, Network(np.array([driver.genes])))


def script_arguments(view: View) -> tuple[object, ...]:
    """The view of a single duel, as a user's `plan` takes it."""
    waypoints = view.waypoints.ravel()
    return np.c_[waypoints.real, waypoints.imag], _described(view.me), _described(view.other)


def _described(car: Seen) -> dict[str, float]:
    place, velocity = car.place.item(), car.velocity.item()
    return {
        "x": place.real,
        "y": place.imag,
        "heading": np.angle(car.facing).item(),
        "vx": velocity.real,
        "vy": velocity.imag,
        "speed": car.speed.item(),
    }
