"""What an experiment will run: its arms, seeds and tracks, all checked before any run starts."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Any

import msgspec
from msgspec.structs import asdict, replace

from cornracer.base.checks import Count, Seconds, Seed, checked
from cornracer.base.errors import CornRacerError
from cornracer.base.files import as_text
from cornracer.evolve.beginning import (
    first_checkpoint,
    refuse_training_tracks,
    with_code,
    with_defaults,
)
from cornracer.evolve.settings import DEFAULT_GENERATIONS, Settings, make_settings
from cornracer.evolve.user_code import FROM_PYTHON
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.model.car_file import car_named, optional_car
from cornracer.model.conditions import Conditions
from cornracer.track.model import Track
from cornracer.track.stored import StoredTrack, from_stored, to_stored

DEFAULT_SEEDS, FIRST_SEED = 10, 1
MOST_SEEDS, MOST_ARMS, MOST_VARIED = 1000, 24, 2
CONDITIONS = Conditions.__struct_fields__
OPTIONS = (
    "preset",
    *(name for name in Settings.__struct_fields__ if name not in ("seed", "conditions")),
    *CONDITIONS,
)
SINGULAR = {"weights": "weight", "changes": "change"}  # as the command line names these

LoadTrack = Callable[[Any, Car | None], Track]  # takes a name, and the car that will drive there


class Arm(msgspec.Struct, frozen=True):
    """One combination of the varied options. It is run once for each seed."""

    values: dict[str, Any]  # of the varied options, as JSON holds them
    settings: Settings  # with every default filled in, and the first seed

    @property
    def label(self) -> str:
        """Its name in tables and legends, such as "mutation 0.15"."""
        named = (f"{flag_of(name)} {value_text(value)}" for name, value in self.values.items())
        return ", ".join(named) or "all runs"


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    """Everything that decides an experiment's results. It is plain data."""

    arms: Annotated[list[Arm], msgspec.Meta(min_length=1, max_length=MOST_ARMS)]
    first_seed: Seed
    seed_count: Annotated[int, msgspec.Meta(ge=1, le=MOST_SEEDS)]
    generations: Count | None
    seconds: Seconds | None = None  # for each run
    origin: Autopilot | None = None
    tracks: list[StoredTrack]  # without the generated ones, which follow from each run's seed
    test_tracks: list[StoredTrack] = []

    def __post_init__(self) -> None:
        if self.seeds[-1] >= 2**32:
            raise CornRacerError(f"The last seed, {self.seeds[-1]}, must be below {2**32}.")
        if any(list(arm.values) != self.varied for arm in self.arms):
            raise ValueError("its arms vary different options")
        if len(self.varied) > MOST_VARIED or not set(self.varied) <= set(OPTIONS):
            raise ValueError("its arms vary unknown options, or too many")
        for arm in self.arms:
            if not (arm.settings.car and (self.tracks or arm.settings.generated)):
                raise ValueError("an arm has no car or no track")

    @property
    def seeds(self) -> range:
        """The seeds, which are the same for every arm."""
        return range(self.first_seed, self.first_seed + self.seed_count)

    @property
    def varied(self) -> list[str]:
        """The names of the varied options."""
        return list(self.arms[0].values)

    @property
    def run_count(self) -> int:
        """The number of runs in the whole experiment."""
        return len(self.arms) * self.seed_count

    @property
    def fitness_files(self) -> list[str]:
        """The paths of the Python files that its runs would execute."""
        return sorted({arm.settings.fitness for arm in self.arms if arm.settings.has_fitness_file})


def make_plan(
    tracks: Sequence[Any],
    vary: Mapping[str, Iterable[Any]],
    options: Mapping[str, Any],
    *,
    seeds: int = DEFAULT_SEEDS,
    generations: int | None = None,
    seconds: float | None = None,
    origin: Autopilot | None = None,
    test: Sequence[Any] = (),
    toolbox: Any = None,
    load: LoadTrack = lambda track, car: track,
    load_car: Callable[[Any], Car] = car_named,
) -> Plan:
    """Return the plan that tries every combination of the values in `vary`.

    `options` hold for every arm: any of `OPTIONS`, and `seed` for the first seed. `load` turns each
    of `tracks` and `test` into a `Track`, and `load_car` finds a car by its name.
    """
    if not 1 <= checked("seeds", seeds, int) <= MOST_SEEDS:
        raise CornRacerError(f"The number of seeds must be 1 to {MOST_SEEDS:,}, not {seeds}.")
    fixed = {"seed": FIRST_SEED, **options}
    if "conditions" in fixed:
        conditions = asdict(checked("conditions", fixed.pop("conditions"), Conditions))
        fixed = {name: value for name, value in conditions.items() if value} | fixed
    combinations = _combinations(vary, fixed)
    for values in (fixed, *combinations):
        if values.get("car") is not None:
            values["car"] = load_car(values["car"])
    chosen = [_settings(fixed | values, toolbox) for values in combinations]
    cars = [optional_car(one.car) or (origin.vehicle if origin else None) for one in chosen]
    training = _load_for_every_car(tracks, cars, load)
    chosen = [with_defaults(settings, training, origin) for settings in chosen]
    unseen = _load_for_every_car(test, [optional_car(one.car) for one in chosen], load)
    arms = [_arm(*pair) for pair in zip(combinations, chosen, strict=True)]
    _refuse_useless(arms, fixed)
    for settings in chosen:
        refuse_training_tracks(unseen, training, settings)
        if training or not settings.generated:  # this checks the origin, and that there is a track
            first_checkpoint(training[:1], replace(settings, generated=0), origin)
    generations = checked("generations", generations, Count | None)
    return Plan(
        arms=arms,
        first_seed=chosen[0].seed,
        seed_count=int(seeds),
        generations=generations or (None if seconds else DEFAULT_GENERATIONS),
        seconds=checked("seconds", seconds, Seconds | None),
        origin=origin,
        tracks=[to_stored(track, track.name) for track in training],
        test_tracks=[to_stored(track, track.name) for track in unseen],
    )


def fixed_options(plan: Plan) -> dict[str, Any]:
    """Return the few options that, beside each arm's own values, give that arm's settings."""
    tracks = [from_stored(track) for track in plan.tracks[:1]]
    wanted = [flat_settings(arm.settings) for arm in plan.arms]

    def differences(options: dict[str, Any]) -> float:
        try:
            made = [_settings(options | arm.values, None) for arm in plan.arms]
        except CornRacerError:
            return math.inf
        got = [flat_settings(with_defaults(one, tracks, plan.origin)) for one in made]
        pairs = zip(got, wanted, strict=True)
        return sum(one.get(name) != value for one, other in pairs for name, value in other.items())

    fixed = {
        name: value
        for settings in wanted
        for name, value in settings.items()
        if name not in plan.varied and all(other.get(name, value) == value for other in wanted)
    }
    if "car" in fixed:
        fixed["car"] = plan.arms[0].settings.car  # not as JSON
    for name in reversed(OPTIONS):  # the earlier ones decide the defaults of the later
        fewer = {other: value for other, value in fixed.items() if other != name}
        if name in fixed and differences(fewer) <= differences(fixed) < math.inf:
            fixed = fewer
    return fixed


def option_named(word: str) -> str:
    """Return the one of `OPTIONS` that a word stands for, in Python's or the command's spelling."""
    for name in OPTIONS:
        if word in (name, flag_of(name)):
            return name
    if word == "seed":
        raise CornRacerError("The seed varies already: --seeds says how many, --seed the first.")
    known = ", ".join(map(flag_of, OPTIONS))
    raise CornRacerError(f"There is no option {word} to vary. The options are {known}.")


def flag_of(option: str) -> str:
    """Return an option's name as the command line spells it, without the leading dashes."""
    return SINGULAR.get(option, option).replace("_", "-")


def value_text(value: Any) -> str:
    """Return an option's value in a few characters."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Car):
        return value.name
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, dict):
        if "generation" in value:  # a change
            return (
                f"{value['generation']}:{flag_of(str(value.get('setting')))}={value.get('value')}"
            )
        return " ".join(f"{term}={value_text(weight)}" for term, weight in value.items()) or "none"
    if isinstance(value, list | tuple):
        return " ".join(map(value_text, value)) or "none"
    return "none" if value is None else str(value)


def flat_settings(settings: Settings) -> dict[str, Any]:
    """Return the settings that have an effect as JSON values, with the conditions among them."""
    values = msgspec.json.decode(msgspec.json.encode(settings))
    values |= values.pop("conditions")
    values["breeding"] = "vectorised" if settings.is_vectorised else "deap"
    left_out = ("seed", *settings.unused())
    return {name: value for name, value in values.items() if name not in left_out}


def _combinations(vary: Mapping[str, Iterable[Any]], fixed: dict[str, Any]) -> list[dict[str, Any]]:
    if not isinstance(vary, Mapping):
        raise CornRacerError('vary must be like {"mutation": [0, 0.15]}.')
    if len(vary) > MOST_VARIED:
        raise CornRacerError(f"An experiment varies one or two options, not {len(vary)}.")
    lists: dict[str, list[Any]] = {}
    for word, values in vary.items():
        name = option_named(word)
        if name in fixed or name in lists:
            raise CornRacerError(f"--{flag_of(name)} is varied, so it cannot be given again.")
        is_list = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
        lists[name] = list(itertools.islice(values, MOST_ARMS + 1)) if is_list else []
        if not lists[name]:
            raise CornRacerError(f"Give a list of values for {word}.")
    rows = list(itertools.product(*lists.values()))
    if len(rows) > MOST_ARMS:
        raise CornRacerError(f"An experiment compares at most {MOST_ARMS} combinations of values.")
    return [dict(zip(lists, row, strict=True)) for row in rows]


def _settings(options: dict[str, Any], toolbox: Any) -> Settings:
    conditions = {name: options.pop(name) for name in CONDITIONS if name in options}
    fitness = options.pop("fitness", None)
    if fitness is not None and not callable(fitness):
        fitness = as_text(str(fitness))
    preset = checked("preset", options.pop("preset", "default"), str)
    return with_code(make_settings(preset, **options, conditions=conditions), fitness, toolbox)[0]


def _arm(values: dict[str, Any], settings: Settings) -> Arm:
    """Return an arm whose values are the settings' own, so that 0 and 0.0 are one value."""
    if settings.fitness == FROM_PYTHON and "fitness" in values:
        raise CornRacerError("To compare fitness functions, put each in a Python file of its own.")
    used = flat_settings(settings)
    own = {name: used.get(name, value) for name, value in values.items()}
    if settings.has_fitness_file and "fitness" in values:
        own["fitness"] = as_text(str(values["fitness"]))  # shorter than the absolute path
    if "car" in values and settings.car:
        own["car"] = car_named(settings.car).name  # the settings may hold a whole car
    return Arm(own, settings)


def _load_for_every_car(
    names: Sequence[Any], cars: list[Car | None], load: LoadTrack
) -> list[Track]:
    """Return the tracks. A file without a scale is sized for its car, and then arms must agree."""
    first, *others = ([load(name, car) for name in names] for car in dict.fromkeys(cars))
    for tracks in others:
        for one, other in zip(first, tracks, strict=True):
            if one.fingerprint != other.fingerprint:
                raise CornRacerError(
                    f"{one.name} is read differently for each car. Import it first, so that every "
                    "car drives the same road."
                )
    return first


def _refuse_useless(arms: list[Arm], fixed: dict[str, Any]) -> None:
    """Refuse a fixed option that no arm uses, and a varied one that makes no difference."""
    unused = [arm.settings.unused() for arm in arms]
    for name in fixed:
        if all(name in reasons for reasons in unused):
            raise CornRacerError(f"--{flag_of(name)} does not apply here: {unused[0][name]}.")
    for arm, reasons in zip(arms, unused, strict=True):
        for name in arm.values.keys() & reasons.keys():
            raise CornRacerError(f"--vary {flag_of(name)} does not apply here: {reasons[name]}.")
    for one, other in itertools.combinations(arms, 2):
        if flat_settings(one.settings) == flat_settings(other.settings):
            raise CornRacerError(f"Two arms would run the same: {one.label}, and {other.label}.")
        if one.label == other.label:
            raise CornRacerError(f"Two arms would both be called {one.label}. Rename one's file.")
