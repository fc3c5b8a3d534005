"""The layout of a shared file, and the checks that all of one must pass."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import structs

from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming, read_json
from cornracer.evolve.checkpoint import Checkpoint
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import CARS, Car
from cornracer.model.car_file import encode_car
from cornracer.model.car_text import parse_car
from cornracer.share.ghosts import check_ghost
from cornracer.share.runs import checked_run, harmless_command
from cornracer.store.collection import tidy_name
from cornracer.store.friends import Ghost
from cornracer.track.model import Track
from cornracer.track.readers.shared import MAX_SHARED_BYTES
from cornracer.track.stored import StoredTrack, from_stored

MOST_AUTOPILOTS = 100
MOST_GHOSTS = 20


class SharedAutopilot(msgspec.Struct, frozen=True):
    """An autopilot, and the beginning of the run that made it."""

    autopilot: Autopilot
    run: Checkpoint | None = None  # its `generations_wanted` lead to this autopilot


class SharedFile(msgspec.Struct, frozen=True):
    """The fields of a shared file."""

    format: int
    kind: Literal["corn racer share"]
    sender: str
    track: StoredTrack
    autopilots: Annotated[list[SharedAutopilot], msgspec.Meta(max_length=MOST_AUTOPILOTS)] = []
    ghosts: Annotated[list[Ghost], msgspec.Meta(max_length=MOST_GHOSTS)] = []


class Contents(NamedTuple):
    """What a shared file holds, once all of it has been checked."""

    sender: str
    track: Track
    autopilots: list[SharedAutopilot]
    ghosts: list[Ghost]

    @property
    def cars(self) -> list[Car]:
        """The cars of the track, the ghosts and the autopilots, with any repeats."""
        driven = [shared.autopilot.vehicle for shared in self.autopilots]
        return [self.track.car, *(ghost.car for ghost in self.ghosts), *driven]


def read_shared(path: Path) -> Contents:
    """Return a shared file's contents, or raise `CornRacerError` if any part of it is unsound."""
    with errors_naming(path):
        return checked_contents(read_json(path, SharedFile, "a shared file", MAX_SHARED_BYTES))


def checked_contents(shared: SharedFile) -> Contents:
    """Return the contents with every name tidied. An error says which part is unsound."""
    with errors_naming("The sender"):
        sender = tidy_name(shared.sender)
    with errors_naming("The track"):
        track = from_stored(shared.track)
        track = replace(track, name=tidy_name(track.name), car=_checked_car(track.car))
        _ = track.road, track.gates  # they refuse a shape that cannot be driven
    autopilots, ghosts = [], []
    for number, one in enumerate(shared.autopilots, 1):
        with errors_naming(f"Autopilot {number}"):
            autopilots.append(_checked_autopilot(one))
    for number, ghost in enumerate(shared.ghosts, 1):
        with errors_naming(f"Ghost {number}"):
            car = _checked_car(ghost.car)
            ghosts.append(structs.replace(ghost, driver=tidy_name(ghost.driver), car=car))
            check_ghost(ghosts[-1], track)
    return Contents(sender, track, autopilots, ghosts)


def _checked_autopilot(shared: SharedAutopilot) -> SharedAutopilot:
    pilot = shared.autopilot
    if pilot.lap_s is not None and not 0 < pilot.lap_s < 1e9:
        raise CornRacerError(f"No lap takes {pilot.lap_s:g} s.")
    car = _checked_car(pilot.vehicle)
    pilot = structs.replace(
        pilot,
        name=tidy_name(pilot.name),
        car=car.name,
        vehicle=car,
        track=pilot.track and tidy_name(pilot.track),
        created=pilot.created and tidy_name(pilot.created),
        command=harmless_command(pilot.command),
        run=None,  # the name would stand for another run in another home folder
    )
    return SharedAutopilot(pilot, shared.run and checked_run(shared.run, shared.autopilot))


def _checked_car(car: Car) -> Car:
    """Return a car with tidy names, if it passes the checks of a car file."""
    if car.is_built_in:
        return car
    if car.base not in CARS:
        raise CornRacerError(f"Its car is not based on {' or '.join(CARS)}.")
    car = car.changed(name=tidy_name(car.name), title=tidy_name(car.title))
    parse_car(car.name, encode_car(car).decode())
    return car
