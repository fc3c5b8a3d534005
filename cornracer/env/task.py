"""The `Task`: an environment's arguments, checked, with the tracks that they name."""

from collections.abc import Mapping, Sequence
from inspect import signature
from pathlib import Path
from typing import Annotated, Any

import msgspec

from cornracer.api import TrackLike, load_car, load_track
from cornracer.base.checks import Count, Seed, checked
from cornracer.base.errors import CornRacerError
from cornracer.env.interface import Interface
from cornracer.model.car import ROAD, Car
from cornracer.model.car_file import CarLike
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.sim.episode_state import EpisodeRules, RewardTerms, Scenario
from cornracer.sim.episodes import Episodes
from cornracer.sim.scenarios import pack_scenarios, timetables_per_track
from cornracer.sim.state import ENDLESS
from cornracer.sim.world import World, world_of
from cornracer.track.generator import training_tracks
from cornracer.track.model import Track

MAX_GENERATED = 1000  # tracks
FAILURE_WEIGHT = -10.0

_Weight = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]


class Task:
    """What an environment asks of a policy. `interface` holds the arguments of an `Interface`."""

    def __init__(
        self,
        track: TrackLike | Sequence[TrackLike] | None = None,
        *,
        car: CarLike | None = None,
        generated: int = 0,
        generated_seed: int = 0,
        random_starts: bool = False,
        conditions: Conditions | Mapping[str, Any] = IDEAL,
        laps: int | None = None,
        retire: bool = True,
        reward: Mapping[str, float] | None = None,
        **interface: Any,
    ) -> None:
        known = [*signature(Task).parameters][:-1] + [*signature(Interface).parameters][1:]
        _refuse_unknown("argument", interface, known)
        count = checked(
            "generated", generated, Annotated[int, msgspec.Meta(ge=0, le=MAX_GENERATED)]
        )
        seed = checked("generated_seed", generated_seed, Seed)
        chosen = None if car is None else load_car(car)
        self.random_starts = checked("random_starts", random_starts, bool)
        self.laps, self.retire = (
            checked("laps", laps, Count | None),
            checked("retire", retire, bool),
        )
        self.conditions = _conditions(conditions)
        self.tracks = [load_track(each, car=chosen) for each in _listed(track, count)]
        self.car = chosen or _car_of(self.tracks)
        self.interface = Interface(self.car, **interface)
        self.weights = _weights(self.car, reward or {})
        self.tracks += training_tracks(seed, count, self.car)
        self.timetables = timetables_per_track(len(self.tracks), self.conditions)
        self.worlds = self.worlds_for(self.interface.laser.range_m)

    def worlds_for(self, ray_range: float) -> list[World]:
        """Return the tracks packed for rays of this length in m."""
        return [world_of(track, self.car, ray_range) for track in self.tracks]

    def scenarios(self, worlds: Sequence[World]) -> list[Scenario]:
        """Return the scenarios that episodes draw from, on these worlds."""
        return pack_scenarios(worlds, self.conditions, self.laps, self.random_starts, self.retire)

    def episodes(self, size: int = 1, max_steps: int | None = None, workers: int = 1) -> Episodes:
        """Return `size` cars that are ready for their first restart."""
        rules = EpisodeRules(self.weights, max_steps or ENDLESS, self.timetables)
        laser, scaling = self.interface.laser, self.interface.scaling
        return Episodes(self.car, laser, scaling, rules, self.scenarios(self.worlds), size, workers)


def _listed(track: Any, generated: int) -> Sequence[TrackLike]:
    if track is None:
        return [] if generated else ["oval"]
    tracks = track if isinstance(track, list | tuple) else [track]
    if not (tracks or generated) or not all(
        isinstance(each, Track | str | Path) for each in tracks
    ):
        raise CornRacerError("The track must be a name, a path, a Track, or a list of them.")
    return tracks


def _car_of(tracks: Sequence[Track]) -> Car:
    """Return the car that the tracks are scaled for."""
    cars = {track.car for track in tracks} or {ROAD}
    if len(cars) > 1:
        names = " and ".join(sorted(map(str, cars)))
        raise CornRacerError(f"These tracks are for the cars {names}. Choose one with `car`.")
    return cars.pop()


def _refuse_unknown(kind: str, given: Mapping[str, Any], known: Sequence[str]) -> None:
    if unknown := given.keys() - known:
        raise CornRacerError(f"There is no {kind} {min(unknown)}. There are {', '.join(known)}.")


def _conditions(conditions: Conditions | Mapping[str, Any]) -> Conditions:
    if isinstance(conditions, Mapping):
        _refuse_unknown("condition", conditions, Conditions.__struct_fields__)
    return checked("conditions", conditions, Conditions)


def _weights(car: Car, changes: Mapping[str, float]) -> RewardTerms:
    """Return the default weights with these changed. A car's length earns 1, whatever its scale."""
    changes = checked("reward", changes, dict[str, _Weight])
    _refuse_unknown("reward term", changes, RewardTerms._fields)
    default = RewardTerms(
        progress=1 / car.length, crash=FAILURE_WEIGHT, stall=FAILURE_WEIGHT, time=0.0, steering=0.0
    )
    return default._replace(**changes)
