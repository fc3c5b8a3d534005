"""Everything, apart from the tracks, that decides how a run turns out."""

import secrets
from typing import Any, Literal, get_type_hints

import msgspec
from msgspec.structs import replace

from cornracer.base.checks import checked
from cornracer.base.errors import CornRacerError
from cornracer.evolve.fitness.table import FITNESSES
from cornracer.evolve.fitness.terms import TERMS
from cornracer.evolve.operators.table import MATE, MUTATE, SELECT
from cornracer.evolve.user_code import FROM_PYTHON
from cornracer.model.car import Car
from cornracer.model.car_file import SUFFIXES, car_named
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.model.laser import FEWEST_RAYS, MOST_RAYS
from cornracer.model.laws import GUIDED_LAWS, LAWS

SearchKind = Literal["tournament", "cma"]  # the genetic algorithm, or CMA-ES
Replacement = Literal["overlapping", "generational"]

DEFAULT_GENERATIONS = 50
ROULETTE_POPULATION = 5000  # at most, because DEAP's roulette takes time with its square
LARGEST_WEIGHT = 1e6
SMALLEST_SIGMA = 0.02  # cooling does not shrink a mutation below this

# The settings of the genetic algorithm. CMA-ES has no use for them, and they may change mid-run.
GENETIC_SETTINGS = (
    *("mutation", "crossover", "tournament", "select", "mate", "mutate", "elite"),
    *("replacement", "mutation_size", "cooling", "mirroring", "breeding"),
)
LIMITS: dict[str, tuple[float, float]] = {
    "seed": (0, 2**32 - 1),
    "rays": (FEWEST_RAYS, MOST_RAYS),
    "population": (4, 50_000),
    "mutation": (0, 1),
    "crossover": (0, 1),
    "tournament": (1, 100),
    "elite": (0, 49_999),
    "mutation_size": (0, 100),
    "cooling": (0.01, 1),
    "mirroring": (0, 1),
    "validation": (0, 100),
    "starts": (1, 64),
    "generated": (0, 500),
    "fault_size": (0.01, 1),
    "max_speed": (1, 200),
    "rivals": (0, 7),
}
CHOICES: dict[str, Any] = {
    "pilot": LAWS,
    "select": SELECT,
    "mate": MATE,
    "mutate": MUTATE,
}
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "textbook": {
        "select": "tournament",
        "mate": "blend",
        "mutate": "gaussian",
        "elite": 1,
        "replacement": "generational",
        "mutation_size": 0.3,
        "cooling": 1.0,
        "mirroring": 0.0,
        "fitness": "plain",
        "validation": 0,
    },
}


def random_seed() -> int:
    """Return a seed that is short enough to type."""
    return secrets.randbelow(1_000_000)


class Change(msgspec.Struct, frozen=True):
    """A new value for a setting, used from the breeding that follows `generation` onwards."""

    generation: int
    setting: str
    value: int | float | str

    def __str__(self) -> str:
        return f"{self.generation}:{self.setting.replace('_', '-')}={self.value}"


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """The settings of a run. None stands for a default that depends on the others."""

    seed: int = msgspec.field(default_factory=random_seed)
    pilot: str | None = None  # the control law
    car: str | Car | None = None  # a built-in car's name, a car file's path, or a car in full
    rays: int | None = None
    search: SearchKind | None = None
    population: int = 200

    select: str = "tournament"
    tournament: int = 3  # cars in each contest for a parent's place
    elite: int = 3  # cars that live on unchanged: the champion, and the best others
    # Overlapping: a third are selected as parents, and live on. Generational: only elites do.
    replacement: Replacement = "overlapping"
    mate: str = "differential"
    crossover: float = 0.9  # the chance that a child mixes its parents
    mirroring: float = 0.7  # the first chance that such a child is averaged with its mirror image
    mutate: str = "gaussian"
    mutation: float = 0.15  # the chance that each gene of a child mutates
    mutation_size: float = 0.7  # the first standard deviation of a mutation
    cooling: float = 0.94  # the size is multiplied by this in each generation
    # Whether a mutation that has a numpy form uses it. By default it does with a numpy crossover.
    breeding: Literal["vectorised", "deap"] | None = None
    changes: tuple[Change, ...] = ()

    fitness: str = "default"  # a name, or the path of a Python file
    weights: dict[str, float] = {}  # of terms, in place of the fitness's own weights
    validation: int = 5  # laps in a row that a car is tried on before it becomes the champion

    starts: int | None = None  # places on each track that every car starts from
    both_directions: bool = False
    generated: int = 0  # generated tracks to train on as well
    mapped: bool = True  # whether many of those are like maps of real halls and circuits
    randomize: bool | None = None  # whether every start is driven in a car with faults of its own
    fault_size: float = 1.0  # of those faults, as a share of the sizes in the car's file
    guided: bool | None = None  # whether a net corrects a guide, and not the classic law
    max_speed: float | None = None  # m/s, the most that the autopilot ever asks for
    rivals: int = 0  # other cars on the road, at most
    conditions: Conditions = IDEAL

    def __post_init__(self) -> None:
        for name, known in CHOICES.items():
            own = (FROM_PYTHON,) if name in GENETIC_SETTINGS else (None,)
            if (value := getattr(self, name)) not in (*own, *known):
                raise CornRacerError(f"The {name} must be {' or '.join(known)}, not {value}.")
        for name, (low, high) in LIMITS.items():
            value, words = getattr(self, name), name.replace("_", " ")
            if value is not None and not low <= value <= high:
                raise CornRacerError(f"The {words} must be {low:,} to {high:,}, not {value}.")
        if isinstance(self.car, str) and not self.car.lower().endswith(SUFFIXES):
            car_named(self.car)
        if self.elite >= self.population:
            raise CornRacerError(f"The elite must be less than the population, {self.population}.")
        if self.select == "roulette" and self.population > ROULETTE_POPULATION:
            raise CornRacerError(f"Roulette takes a population of up to {ROULETTE_POPULATION:,}.")
        if self.rivals and self.conditions.traffic:
            raise CornRacerError("A run has rivals or traffic, and not both.")
        self._check_fitness()
        for change in self.changes:
            self._check_change(change)
        for change in self.changes:  # the settings after each change must be sound too
            self.at(change.generation).__post_init__()

    @property
    def is_vectorised(self) -> bool:
        """Whether a mutation that has a numpy form uses it, and not DEAP's."""
        if self.breeding:
            return self.breeding == "vectorised"
        return self.mate in MATE and MATE[self.mate].function is None

    @property
    def uses_stretches(self) -> bool:
        """Whether it trains on random stretches of road, and not only on whole laps."""
        return bool(self.randomize or self.guided or self.rivals)

    @property
    def has_fitness_file(self) -> bool:
        """Whether the fitness is a user's Python file."""
        return self.fitness.lower().endswith(".py")

    def at(self, generation: int) -> "Settings":
        """Return the settings that breed from this generation, with the changes made by then."""
        if not self.changes:
            return self
        made = sorted(self.changes, key=lambda change: change.generation)
        values = {
            change.setting: change.value for change in made if change.generation <= generation
        }
        return replace(self, changes=(), **values)

    def mutation_size_at(self, generation: int) -> float:
        """Return the mutation size after cooling, which begins again when either is changed."""
        restarts = [
            change.generation
            for change in self.changes
            if change.setting in ("mutation_size", "cooling") and change.generation <= generation
        ]
        now, age = self.at(generation), generation - max(restarts, default=1)
        return max(now.mutation_size * now.cooling**age, min(now.mutation_size, SMALLEST_SIGMA))

    def unused(self) -> dict[str, str]:
        """Return the settings that have no effect on a run with these, and the reason for each."""
        reasons = self._unused_in_breeding()
        if not self.generated:
            reasons["mapped"] = "it is for --generated tracks"
        if not self.randomize:
            reasons["fault_size"] = "it is for --randomize"
        return reasons

    def opt_outs(self) -> list[str]:
        """Return the `--no-` option of each setting that is off, where its default may be on."""
        names = ["mapped"] * bool(self.generated)
        names += ["randomize", "guided"] * (self.pilot in GUIDED_LAWS)
        return [f"--no-{name}" for name in names if getattr(self, name) is False]

    def _unused_in_breeding(self) -> dict[str, str]:
        if self.search == "cma":
            reason = "it is for --search tournament, and this run uses CMA-ES"
            return dict.fromkeys((*GENETIC_SETTINGS, "changes"), reason)
        stages = [self, *(self.at(change.generation) for change in self.changes)]
        operators = [SELECT.get(one.select) for one in stages]
        operators += [MUTATE.get(one.mutate) for one in stages]
        taken = {argument for operator in operators if operator for argument in operator.takes}
        needs = {
            "tournament": ("tournsize", "select"),
            "mutation": ("indpb", "mutate"),
            "mutation_size": ("sigma", "mutate"),
            "cooling": ("sigma", "mutate"),
        }
        return {
            name: f"--{stage} {getattr(self, stage)} has no use for it"
            for name, (argument, stage) in needs.items()
            if argument not in taken
        }

    def _check_fitness(self) -> None:
        if self.fitness not in (*FITNESSES, FROM_PYTHON) and not self.has_fitness_file:
            known = ", ".join(FITNESSES)
            raise CornRacerError(f"The fitness must be {known} or FILE.py, not {self.fitness}.")
        for term, weight in self.weights.items():
            if term not in TERMS:
                raise CornRacerError(f"There is no term {term}. The terms are {', '.join(TERMS)}.")
            if not abs(weight) <= LARGEST_WEIGHT:
                raise CornRacerError(f"The weight of {term} must lie within ±{LARGEST_WEIGHT:g}.")

    def _check_change(self, change: Change) -> None:
        if change.setting not in GENETIC_SETTINGS or change.value == FROM_PYTHON:
            raise CornRacerError(f"Only {', '.join(GENETIC_SETTINGS)} can change during a run.")
        if change.generation < 1:
            raise CornRacerError(f"The change {change} must name a generation from 1 on.")
        kind = get_type_hints(Settings)[change.setting]
        checked(f"change {change}", change.value, kind)


def make_settings(preset: str = "default", **values: Any) -> Settings:
    """Return a preset's settings with `values`, which are fields of `Settings`, in their place.

    Naming an operator, or a preset that does, chooses the genetic algorithm for any law.
    """
    if preset not in PRESETS:
        raise CornRacerError(f"The preset must be {' or '.join(PRESETS)}, not {preset}.")
    if unknown := values.keys() - Settings.__struct_fields__:
        raise CornRacerError(f"There is no setting named {min(unknown)}.")
    values = {**PRESETS[preset], **values}
    if values.get("car") is not None:
        values["car"] = car_named(values["car"]).stored
    if not values.get("search") and values.keys() & {"select", "mate", "mutate"}:
        values["search"] = "tournament"
    settings: Settings = checked("settings", values, Settings)
    return settings
