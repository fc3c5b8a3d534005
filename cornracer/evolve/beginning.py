"""How a run begins: its first checkpoint, and the fitness and strategy that a checkpoint names."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from cornracer.base.checks import Count, Seconds, checked
from cornracer.base.errors import CornRacerError
from cornracer.base.files import FORMAT, as_text, errors_naming
from cornracer.evolve.checkpoint import Checkpoint
from cornracer.evolve.cma import (
    FIRST_SIGMA,
    NOISY,
    ON_EXACT_STRETCHES,
    ON_STRETCHES,
    REFINING_SIGMA,
    REPEATABLE,
    CmaEs,
)
from cornracer.evolve.fitness.table import FITNESSES
from cornracer.evolve.fitness.weighted_sum import Fitness
from cornracer.evolve.genetic import GeneticAlgorithm
from cornracer.evolve.margins import EXACT_CAR, margins_for
from cornracer.evolve.operators.table import OPERATORS
from cornracer.evolve.settings import Settings
from cornracer.evolve.toolbox import operators_in
from cornracer.evolve.user_code import (
    FROM_PYTHON,
    FitnessFunction,
    UserCode,
    own_fitness,
    read_fitness_function,
)
from cornracer.model.autopilot import Autopilot, blank_autopilot
from cornracer.model.car import ROAD
from cornracer.model.car_file import car_named
from cornracer.model.conditions import IDEAL
from cornracer.model.laser import DEFAULT_RAYS
from cornracer.model.laws import DEFAULT_LAW, GUIDED_LAWS, LAWS
from cornracer.track.generator import training_tracks
from cornracer.track.model import Track
from cornracer.track.stored import to_stored

FitnessLike = str | Path | FitnessFunction  # a name, a Python file, or a function of `Results`

# CMA-ES begins with equal coefficients that add up to this. They head for open space, which spares
# the search generations of crawling.
FIRST_COEFFICIENT_SUM = 2.0
RACING_RAYS = 24  # the most that the laser traces at once


def first_checkpoint(
    tracks: Sequence[Track], settings: Settings, origin: Autopilot | None
) -> Checkpoint:
    """Return the checkpoint of a run that has not begun. It holds any generated tracks too."""
    settings = checked("settings", settings, Settings)
    if not tracks and not settings.generated:
        raise CornRacerError("Name a track to evolve on.")
    settings = with_defaults(settings, tracks, origin)
    assert settings.pilot and settings.car and settings.rays
    if origin and (rays := len(origin.ray_angles)) != settings.rays:
        raise CornRacerError(f"{origin.name} has {rays} rays, not {settings.rays}.")
    car = car_named(settings.car)
    if settings.guided and settings.pilot not in GUIDED_LAWS:
        raise CornRacerError(f"A {settings.pilot} autopilot cannot be guided.")
    if origin and origin.guided != settings.guided:
        raise CornRacerError(
            f"{origin.name} is {'' if origin.guided else 'not '}guided, and stays so."
        )
    origin = replace(
        origin.in_car(car) if origin else blank_for(settings), max_speed=settings.max_speed
    )
    generated = training_tracks(
        settings.seed, settings.generated, car, settings.mapped, settings.rivals > 0
    )
    return Checkpoint(
        format=FORMAT,
        name="",
        settings=settings,
        origin=origin.as_pilot(settings.pilot),
        tracks=[to_stored(track, track.name) for track in (*tracks, *generated)],
    )


def blank_for(settings: Settings) -> Autopilot:
    """Return the autopilot that a run begins from without an origin. No setting may be None."""
    assert settings.pilot and settings.car and settings.rays
    car, racing = car_named(settings.car), settings.rivals > 0
    return blank_autopilot(settings.pilot, car, settings.rays, bool(settings.guided), racing)


def restarted(saved: Checkpoint) -> Checkpoint:
    """Return the first checkpoint of a new run that will turn out as `saved` did."""
    return Checkpoint(
        format=FORMAT, name="", settings=saved.settings, origin=saved.origin, tracks=saved.tracks
    )


def set_limits(saved: Checkpoint, generations: int | None, seconds: float | None) -> None:
    """Set the number of generations and the time after which a run stops."""
    saved.generations_wanted = checked("generations", generations, Count | None)
    saved.seconds_wanted = checked("seconds", seconds, Seconds | None)


def with_defaults(
    settings: Settings, tracks: Sequence[Track], origin: Autopilot | None
) -> Settings:
    """Return the settings with each None replaced by the default that suits this run."""
    usual = next(iter(GUIDED_LAWS)) if settings.guided or settings.rivals else DEFAULT_LAW.name
    law = LAWS[settings.pilot or (origin.pilot if origin else usual)]
    car = car_named(
        settings.car or (origin.vehicle if origin else tracks[0].car if tracks else ROAD)
    )
    is_for_real = car.real and law.for_real_cars
    guided = (
        origin.guided
        if origin
        else law.name in GUIDED_LAWS and (is_for_real or settings.rivals > 0)
    )
    settings = replace(
        settings,
        randomize=is_for_real if settings.randomize is None else settings.randomize,
        guided=guided if settings.guided is None else settings.guided,
        max_speed=settings.max_speed or (origin.max_speed if origin else None),
    )
    is_usual = settings.conditions == IDEAL or settings.uses_stretches
    starts = margins_for(settings, law, car).starts if is_usual else 2
    fitness, rays = settings.fitness, RACING_RAYS if settings.rivals else DEFAULT_RAYS
    return replace(
        settings,
        pilot=law.name,
        car=car.stored,
        rays=settings.rays or (len(origin.ray_angles) if origin else rays),
        search=settings.search or law.default_search,
        starts=settings.starts or starts,
        fitness=as_text(str(Path(fitness).absolute())) if settings.has_fitness_file else fitness,
    )


def refuse_training_tracks(
    test_tracks: Sequence[Track], tracks: Sequence[Track], settings: Settings
) -> None:
    """Raise `CornRacerError` if a run with these settings and tracks trains on a test track."""
    trained = {track.fingerprint for track in tracks}
    for track in test_tracks:
        ways = [track, track.reversed()] if settings.both_directions else [track]
        if any(way.fingerprint in trained for way in ways):
            raise CornRacerError(
                f"--test does not apply to {track.name}: the run trains on that track."
            )


def with_code(
    settings: Settings, fitness: FitnessLike | None, toolbox: Any
) -> tuple[Settings, UserCode]:
    """Return the settings changed to name a user's fitness and operators, and those objects."""
    values: dict[str, Any] = {}
    if fitness is not None:
        values["fitness"] = FROM_PYTHON if callable(fitness) else str(fitness)
    if toolbox is not None:
        if settings.search == "cma":
            raise CornRacerError("A toolbox is for the genetic algorithm, and not for CMA-ES.")
        values |= dict.fromkeys(operators_in(toolbox), FROM_PYTHON) | {"search": "tournament"}
    settings = checked("settings", replace(settings, **values), Settings)
    return settings, UserCode(fitness if callable(fitness) else None, toolbox)


def saved_code(
    saved: Checkpoint, is_own: bool, fitness: FitnessLike | None, toolbox: Any
) -> UserCode:
    """Return the user's code for a saved run, after checking that the run used such code.

    A checkpoint is data, so only one that `is_own` may name a Python file to be run.
    """
    before = saved.settings
    after, code = with_code(before, fitness, toolbox)
    was_users = before.has_fitness_file or before.fitness == FROM_PYTHON
    is_users = after.has_fitness_file or after.fitness == FROM_PYTHON
    if replace(after, fitness=before.fitness) != before or (
        after.fitness != before.fitness and not (was_users and is_users)
    ):
        raise CornRacerError("A saved run keeps its own fitness and operators; leave them out.")
    if before.has_fitness_file and fitness is None and not is_own:
        raise CornRacerError(
            f"This run's fitness is a Python file, {before.fitness}. To run that file, name it "
            "with --fitness."
        )
    if after.has_fitness_file:
        after = replace(after, fitness=as_text(str(Path(after.fitness).absolute())))
    saved.settings = after
    return code


def note_fitness_file(saved: Checkpoint) -> bool:
    """Keep the hash of a run's fitness file in `saved`. Return whether the file has been edited."""
    if not saved.settings.has_fitness_file:
        return False
    with errors_naming(saved.settings.fitness):
        now = hashlib.sha256(Path(saved.settings.fitness).read_bytes()).hexdigest()
    was_edited = bool(saved.history) and saved.fitness_sha256 != now
    saved.fitness_sha256 = "" if was_edited else now
    return was_edited


def fitness_for(
    settings: Settings, trial_varies: bool, function: FitnessFunction | None
) -> Fitness:
    """Return the fitness that the settings name. `function` is the one that they call `python`."""
    if settings.has_fitness_file:
        fitness = own_fitness(read_fitness_function(Path(settings.fitness)))
    elif settings.fitness != FROM_PYTHON:
        fitness = FITNESSES[settings.fitness]
    elif function:
        fitness = own_fitness(function)
    else:
        raise CornRacerError("This run's fitness is a Python function. Pass it as fitness=.")
    return fitness.for_run(trial_varies, settings.weights, settings.uses_stretches)


def strategy_for(saved: Checkpoint, trial_varies: bool, toolbox: Any) -> GeneticAlgorithm | CmaEs:
    """Return the search strategy of a checkpoint, in the state that it was saved in."""
    settings, origin = saved.settings, saved.origin
    for stage in OPERATORS:
        if getattr(settings, stage) == FROM_PYTHON and not hasattr(toolbox, stage):
            raise CornRacerError(f"This run's {stage} is from a DEAP toolbox. Pass it as toolbox=.")
    strategy: GeneticAlgorithm | CmaEs
    if settings.search == "cma":
        rays, centre, sigma = len(origin.ray_angles), origin.genes, REFINING_SIGMA
        if not any(centre):
            centre, sigma = [FIRST_COEFFICIENT_SUM / rays] * rays + centre[rays:], FIRST_SIGMA
        basis, params = origin.law.search_basis(origin.laser), NOISY if trial_varies else REPEATABLE
        if settings.uses_stretches:
            is_exact = margins_for(settings, origin.law, origin.vehicle) == EXACT_CAR
            params = ON_EXACT_STRETCHES if is_exact else ON_STRETCHES
        strategy = CmaEs(settings.seed, settings.population, centre, basis, sigma, params)
    else:
        strategy = GeneticAlgorithm(settings, origin, toolbox)
    state: Any = saved.search
    try:
        if state:
            strategy.restore(state)
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise CornRacerError(f"This is damaged: the search cannot carry on ({error}).") from error
    return strategy
