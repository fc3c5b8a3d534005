"""What the command line does, from Python. It never imports pygame."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from cornracer.base.checks import Count, Seed, checked
from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming
from cornracer.challenges.race import race
from cornracer.evolve import report_card as cards
from cornracer.evolve.batch import autopilot_for, batch_evaluator, genome_table
from cornracer.evolve.beginning import FitnessLike, fitness_for, with_code, with_defaults
from cornracer.evolve.experiment.experiment import Experiment
from cornracer.evolve.experiment.plan import DEFAULT_SEEDS, make_plan
from cornracer.evolve.results import Results
from cornracer.evolve.run import Run
from cornracer.evolve.settings import Settings, make_settings
from cornracer.evolve.user_code import UserCode
from cornracer.export import raceline as racelines
from cornracer.export import ros_package, source
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import ROAD, Car
from cornracer.model.car_file import CarLike
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.model.laws import DEFAULT_LAW
from cornracer.share.file import read_shared
from cornracer.share.opening import Opened, add_to_home
from cornracer.share.writing import Written, write_shared
from cornracer.sim.recording import Recording, record
from cornracer.store.home import Home
from cornracer.track import generator, reference
from cornracer.track.model import Track
from cornracer.track.readers import read_track
from cornracer.track.start_pose import with_start
from cornracer.track.stroke import track_from_line

__all__ = [
    "Autopilot",
    "Conditions",
    "CornRacerError",
    "Experiment",
    "Home",
    "Recording",
    "Results",
    "Run",
    "Settings",
    "Track",
    "autopilot_from_genes",
    "driver_source",
    "evaluate",
    "evolve",
    "experiment",
    "export_ros",
    "generate_track",
    "load_autopilot",
    "load_car",
    "load_track",
    "open_shared",
    "race",
    "raceline",
    "reference_lap",
    "replay",
    "report_card",
    "save_autopilot",
    "save_track",
    "share",
    "track_from_line",
]

TrackLike = Track | str | Path
AutopilotLike = Autopilot | str | Path


def load_track(
    track: TrackLike,
    home: Home | None = None,
    *,
    start: Sequence[float] | None = None,
    **options: Any,
) -> Track:
    """Return a preset, a saved track or the track in any file. `options` are `track import`'s."""
    if not isinstance(track, Track):
        options["car"] = _car(options.get("car"), home)
        track = read_track((home or Home()).tracks.find(track), **options)
    if start is None:
        return track
    pose = checked("start", np.array(start, object).tolist(), tuple[float, float, float])
    return with_start(track, pose)


def generate_track(
    seed: int, car: CarLike = ROAD, name: str | None = None, mapped: bool = False
) -> Track:
    """Return a random loop that is sized for the car. The same seed gives the same track.

    A `mapped` one is like the map of a real hall or circuit.
    """
    seed, mapped = checked("seed", seed, int), checked("mapped", mapped, bool)
    return generator.generate_track(seed, load_car(car), name, mapped)


def save_track(track: TrackLike, name: str | None = None, home: Home | None = None) -> Path:
    """Save a track and return its path. A name that is taken gets a number."""
    track = load_track(track, home)
    return (home or Home()).tracks.add(track, name or track.name)[0]


def reference_lap(
    track: TrackLike, car_name: CarLike | None = None, home: Home | None = None
) -> reference.ReferenceLap:
    """Return the lap of an ideal point mass along a racing line, by default for the track's car."""
    car = _car(car_name, home)
    return reference.reference_lap(load_track(track, home, car=car), car)


def load_car(car: CarLike, home: Home | None = None) -> Car:
    """Return a built-in car, one of the user's own by its name, or the car in a file."""
    return (home or Home()).cars.load(car)


def load_autopilot(autopilot: AutopilotLike, home: Home | None = None) -> Autopilot:
    """Return a shipped or saved autopilot, by its name or its path."""
    if isinstance(autopilot, Autopilot):
        return autopilot
    return (home or Home()).autopilots.load(autopilot)


def save_autopilot(autopilot: Autopilot, name: str | None = None, home: Home | None = None) -> Path:
    """Save an autopilot and return its path. A name that is taken gets a number."""
    return (home or Home()).autopilots.add(autopilot, name or autopilot.name)[0]


def share(
    track: TrackLike,
    path: str | Path | None = None,
    *,
    autopilots: AutopilotLike | Sequence[AutopilotLike] | None = None,
    ghost: bool = True,
    sender: str = "",
    home: Home | None = None,
) -> Written:
    """Write one file with a track, your ghost, and autopilots with what repeats their runs.

    Without `autopilots`, it takes your quickest on the track. It never replaces a file.
    """
    home = home or Home()
    named = [autopilots] if isinstance(autopilots, Autopilot | str | Path) else autopilots
    pilots = None if named is None else [load_autopilot(one, home) for one in named]
    sender, target = checked("sender", sender, str), None if path is None else Path(path)
    return write_shared(home, load_track(track, home), pilots, ghost, sender, target)


def open_shared(path: str | Path, home: Home | None = None) -> Opened:
    """Add a shared file's contents to the home folder, and return what came."""
    return add_to_home(home or Home(), read_shared(Path(path)))


def autopilot_from_genes(
    genes: Any, pilot: str = DEFAULT_LAW.name, car: CarLike = ROAD
) -> Autopilot:
    """Return the autopilot that `evaluate` drives for one genome. Its length gives the rays."""
    table = genome_table(genes)
    if len(table) != 1:
        raise CornRacerError(f"An autopilot takes one genome, not {len(table)}.")
    return autopilot_for(pilot, load_car(car), table.shape[1]).with_genes(table[0])


def report_card(
    autopilot: AutopilotLike,
    tracks: TrackLike | Sequence[TrackLike] = (),
    *,
    car: CarLike | None = None,
    laps: int = cards.DEFAULT_LAPS,
    seed: int = 0,
    home: Home | None = None,
) -> cards.ReportCard:
    """Return how an autopilot copes with a real car's faults, by default on generated tracks."""
    driver = load_autopilot(autopilot, home).in_car(_car(car, home))
    loaded = [load_track(track, home, car=driver.vehicle) for track in _several(tracks)]
    return cards.report_card(
        driver, loaded, checked("laps", laps, int), checked("seed", seed, Seed)
    )


def driver_source(autopilot: AutopilotLike, home: Home | None = None) -> str:
    """Return the text of a Python file that drives as the autopilot does, with numpy alone."""
    return source.driver_source(load_autopilot(autopilot, home))


def export_ros(
    autopilot: AutopilotLike, folder: str | Path, home: Home | None = None
) -> ros_package.RosPackage:
    """Write the autopilot as a ROS 2 package. Files that you have edited there are never lost."""
    return ros_package.write_ros_package(load_autopilot(autopilot, home), Path(folder))


def raceline(
    track: TrackLike,
    autopilot: AutopilotLike | None = None,
    *,
    car: CarLike | None = None,
    margin: float | None = None,
    home: Home | None = None,
) -> racelines.Raceline:
    """Return an autopilot's lap as a race line, or else the racing line for `car`.

    That one keeps `margin` metres between the car's side and the walls.
    """
    if autopilot is None:
        vehicle, margin = _car(car, home), checked("margin", margin, float | None)
        track = load_track(track, home, car=vehicle)
        return racelines.reference_raceline(track, vehicle or track.car, margin)
    if margin is not None:
        raise CornRacerError("An autopilot keeps its own margin; leave that out.")
    driver = load_autopilot(autopilot, home).in_car(_car(car, home))
    return racelines.driven_raceline(load_track(track, home, car=driver.vehicle), driver)


def evaluate(
    genes: Any,
    tracks: TrackLike | Sequence[TrackLike],
    pilot: str = DEFAULT_LAW.name,
    *,
    car: CarLike | None = None,
    fitness: FitnessLike = "default",
    weights: dict[str, float] | None = None,
    conditions: Conditions = IDEAL,
    seed: int = 0,
    workers: int | None = None,
    home: Home | None = None,
) -> Results:
    """Drive each row of `genes`, shape (n, genes), for a lap, and return what the cars did.

    It writes no file, and keeps the track ready for the next call.
    """
    table, vehicle = genome_table(genes), _car(car, home)
    loaded = tuple(_kept_track(track, vehicle, home) for track in _several(tracks))
    if not loaded:
        raise CornRacerError("Name a track to evaluate on.")
    settings, code = with_code(make_settings(seed=seed, weights=weights or {}), fitness, None)
    evaluator = batch_evaluator(
        loaded,
        (pilot, vehicle or loaded[0].car, table.shape[1]),
        checked("conditions", conditions, Conditions),
        settings.seed,
        checked("workers", workers, Count | None),
    )
    return evaluator.evaluate(table, fitness_for(settings, False, code.fitness))


def evolve(
    tracks: TrackLike | Sequence[TrackLike],
    *,
    generations: int | None = None,
    seconds: float | None = None,
    origin: AutopilotLike | None = None,
    fitness: FitnessLike | None = None,
    toolbox: Any = None,
    workers: int | None = None,
    home: Home | None = None,
    **settings: Any,
) -> Run:
    """Evolve to the end, and return the closed run. `settings` are `preset` and `Settings`' fields.

    The `select`, `mate` and `mutate` of a DEAP `toolbox` take the place of the built-in operators.
    """
    chosen = make_settings(**{**settings, "car": _car(settings.get("car"), home)})
    loaded = [load_track(track, home, car=chosen.car) for track in _several(tracks)]
    first = None if origin is None else load_autopilot(origin, home)
    if toolbox is None:
        # These three have always been accepted, and left unused, by a run of CMA-ES.
        asked = settings.keys() - {"mutation", "crossover", "tournament"}
        for name, reason in with_defaults(chosen, loaded, first).unused().items():
            if name in asked:
                raise CornRacerError(f"The setting {name} does not apply here: {reason}.")
    return Run.start(
        loaded,
        chosen,
        origin=first,
        home=home,
        workers=workers,
        generations=generations,
        seconds=seconds,
        fitness=fitness,
        toolbox=toolbox,
    ).finish()


def experiment(
    tracks: TrackLike | Sequence[TrackLike],
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int = DEFAULT_SEEDS,
    *,
    generations: int | None = None,
    seconds: float | None = None,
    origin: AutopilotLike | None = None,
    test: TrackLike | Sequence[TrackLike] = (),
    toolbox: Any = None,
    workers: int | None = None,
    progress: Callable[[Experiment], object] = lambda _: None,
    home: Home | None = None,
    **settings: Any,
) -> Experiment:
    """Evolve with each value in `vary`, such as `{"mutation": [0, 0.5]}`, and with each seed.

    `settings` are those of `evolve`, and `seed` is the first seed, by default 1. It writes no file.
    Ctrl-C returns the runs that have finished, and `is_complete` is then false.
    """
    plan = make_plan(
        _several(tracks),
        {} if vary is None else vary,
        settings,
        seeds=seeds,
        generations=generations,
        seconds=seconds,
        origin=None if origin is None else load_autopilot(origin, home),
        test=_several(test),
        toolbox=toolbox,
        load=lambda track, car: load_track(track, home, car=car),
        load_car=lambda car: load_car(car, home),
    )
    fitness = settings.get("fitness")
    made = Experiment(plan, UserCode(fitness if callable(fitness) else None, toolbox))
    with suppress(KeyboardInterrupt):
        made.run(workers, progress)
    return made


def replay(
    autopilot: AutopilotLike,
    track: TrackLike,
    laps: int = 1,
    *,
    conditions: Conditions = IDEAL,
    seed: int = 0,
    home: Home | None = None,
) -> Recording:
    """Drive an autopilot from a standing start, and return its laps and telemetry."""
    driver = load_autopilot(autopilot, home)
    return record(
        driver,
        load_track(track, home, car=driver.vehicle),
        checked("laps", laps, int),
        checked("conditions", conditions, Conditions),
        checked("seed", seed, Seed),
    )


def _car(car: CarLike | None, home: Home | None) -> Car | None:
    return None if car is None else load_car(car, home)


def _several(tracks: TrackLike | Sequence[TrackLike]) -> Sequence[TrackLike]:
    return [tracks] if isinstance(tracks, Track | str | Path) else tracks


def _kept_track(track: TrackLike, car: Car | None, home: Home | None) -> Track:
    """Return the same `Track` object for as long as its file is unchanged."""
    if isinstance(track, Track):
        return track
    path = (home or Home()).tracks.find(track).absolute()
    with errors_naming(path):
        status = path.stat()
    return _read_once(path, car, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=32)
def _read_once(path: Path, car: Car | None, *version: int) -> Track:
    return read_track(path, car=car)
