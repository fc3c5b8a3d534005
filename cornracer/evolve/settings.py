"""Everything, apart from the tracks, that decides how a run turns out."""

import secrets
from typing import Literal

import msgspec

from cornracer.base.errors import CornRacerError
from cornracer.model.car import CARS
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.model.laws import LAWS

SearchKind = Literal["tournament", "cma"]

DEFAULT_GENERATIONS = 50
GENETIC_SETTINGS = ("mutation", "crossover", "tournament")  # CMA-ES has no use for these
LIMITS: dict[str, tuple[float, float]] = {
    "seed": (0, 2**32 - 1),
    "population": (4, 50_000),
    "mutation": (0, 1),
    "crossover": (0, 1),
    "tournament": (1, 100),
    "starts": (1, 64),
    "generated": (0, 500),
}


def random_seed() -> int:
    return secrets.randbelow(1_000_000)


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """None stands for the default that suits the run; `Run.settings` has them filled in."""

    seed: int = msgspec.field(default_factory=random_seed)
    pilot: str | None = None
    car: str | None = None
    search: SearchKind | None = None
    population: int = 200
    mutation: float = 0.15  # the chance that each gene of a child mutates
    crossover: float = 0.9  # the chance that a child mixes its parents
    tournament: int = 3  # cars in each contest for a parent's place
    starts: int | None = None  # places on each track that every car starts from
    both_directions: bool = False
    generated: int = 0  # generated tracks to train on as well
    conditions: Conditions = IDEAL

    def __post_init__(self) -> None:
        for name, known in (("pilot", LAWS), ("car", CARS)):
            if (value := getattr(self, name)) not in (None, *known):
                raise CornRacerError(f"The {name} must be {' or '.join(known)}, not {value}.")
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise CornRacerError(f"The {name} must be {low:,} to {high:,}, not {value}.")
