"""A run as it is saved: enough to carry on as if it had never stopped."""

from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from cornracer.base.errors import CornRacerError
from cornracer.base.files import FORMAT, errors_naming, is_file, read_json
from cornracer.evolve.cma import CmaState
from cornracer.evolve.generation import Generation
from cornracer.evolve.genetic import GeneticState
from cornracer.evolve.settings import Settings
from cornracer.model.autopilot import LARGEST_GENE, Autopilot
from cornracer.store.home import Home
from cornracer.track.stored import StoredTrack

SUFFIX = ".run.json"
ABSURD = 1e18  # products of larger numbers would overflow a float32

_Whole = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
_Time = Annotated[float, msgspec.Meta(ge=0)]


class ValidationResult(NamedTuple):
    """What a champion did in its validation."""

    distance_m: float
    time_s: float  # its race time, with any penalties
    finished: bool  # from every start
    lap_s: float | None  # from the start line
    crash: tuple[float, float] | None  # where that run ended, if it ended early
    speed: float = 0.0  # m/s


class Champion(NamedTuple):
    """The best car of a run so far."""

    genes: list[float]
    score: ValidationResult


class Checkpoint(msgspec.Struct, kw_only=True):
    """The whole state of a run."""

    format: int
    name: str
    command: str = ""  # repeats the run, once a number of generations is added
    settings: Settings
    origin: Autopilot  # its rays; and its genes, unless the run began at random
    generations_wanted: _Whole | None = None
    seconds_wanted: _Time | None = None
    car_steps: _Whole = 0
    evolve_s: _Time = 0.0
    champion: Champion | None = None
    any_passed: bool = False  # whether some car has passed validation
    fitness_sha256: str | None = None  # of a fitness file; empty if it was edited during the run
    failed: list[bytes] = []  # the float32 genes of the latest cars to fail their validation
    average: list[float] = []  # of the recent generations' first cars, where the trial varies
    hard: list[_Whole] = []  # the episodes of the validation that the first car last failed
    search: GeneticState | CmaState | None = None  # None until it is first saved
    history: list[Generation] = []
    tracks: list[StoredTrack]

    def __post_init__(self) -> None:
        if not self.tracks:
            raise ValueError("it holds no track")
        first_champion = self.history and self.history[0].champion
        parts = self.champion, self.history, first_champion, self.history and self.search
        begun = set(map(bool, parts))
        cars = self._cars()
        if len(begun) > 1 or any(len(genes) != len(self.origin.genes) for genes in cars):
            raise ValueError("its champion, search and history do not agree")
        if not (np.abs(cars) <= LARGEST_GENE).all():
            raise ValueError(f"its champions' genes must lie within ±{LARGEST_GENE:g}")
        if isinstance(self.search, CmaState) and not _is_sound(self.search):
            raise ValueError("its search has absurd numbers")

    def _cars(self) -> list[Any]:
        """Return the genes of every car that it names."""
        promoted = [np.frombuffer(p.champion, np.float32) for p in self.history if p.champion]
        champion = [self.champion.genes] if self.champion else []
        return [*promoted, *champion, self.average or self.origin.genes]


def _is_sound(search: CmaState) -> bool:
    sizes = abs(np.r_[np.frombuffer(search.vectors), np.frombuffer(search.spread, np.float32)])
    return bool(0 < search.sigma < ABSURD and sizes.any() and (sizes < ABSURD).all())


def saved_runs(home: Home) -> list[Path]:
    """Return the checkpoints in the home folder, the most recently active first."""
    with errors_naming(home.logs):
        files = home.logs.iterdir() if home.logs.exists() else []  # `glob` would hide a refusal
        runs = [path for path in files if path.name.endswith(SUFFIX) and is_file(path)]
        return sorted(runs, key=lambda path: path.stat().st_mtime, reverse=True)


def find_run(home: Home, name: str | Path) -> Path:
    """Return a checkpoint's path, from `last`, a run's name, or the path of its file or log."""
    if name == "last":
        for path in saved_runs(home):
            return path
        raise CornRacerError(f"{home.logs}: There is no run to resume yet.")
    for path in (Path(str(name).removesuffix(".log") + SUFFIX), Path(name)):
        for place in (path, home.logs / path):
            if is_file(place):
                return place
    raise CornRacerError(f"{name}: There is no such run in {home.logs}.")


def read_checkpoint(path: Path) -> Checkpoint:
    """Return the run that a file holds, in the current format."""
    saved = read_json(path, Checkpoint, "a run")
    origin = saved.origin
    settings = replace(
        saved.settings,
        rays=len(origin.ray_angles),
        car=origin.vehicle.stored,
        guided=origin.guided,
        randomize=bool(saved.settings.randomize),
    )
    saved.settings = from_format_2(settings) if saved.format < 3 else settings
    saved.format = FORMAT
    return saved


def from_format_2(settings: Settings) -> Settings:
    """Return the settings that formats 1 and 2 stored, with the others as those runs had them."""
    randomize, mapped = bool(settings.randomize), not settings.generated
    return replace(settings, guided=False, randomize=randomize, mapped=mapped)
