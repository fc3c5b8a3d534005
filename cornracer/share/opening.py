"""Adds the contents of a shared file to a home folder, without replacing anything."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from cornracer.evolve.checkpoint import Checkpoint
from cornracer.evolve.repeat import with_generations
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.share.file import Contents, SharedAutopilot
from cornracer.share.runs import keep_run, missing_code
from cornracer.store.cars import fingerprint_of
from cornracer.store.friends import Ghost, autopilot_fingerprint
from cornracer.store.home import Home
from cornracer.track.model import Track


class OpenedAutopilot(NamedTuple):
    """A shared autopilot, as the home folder now has it."""

    autopilot: Autopilot
    run: str | None  # the name that `Run.repeat` takes, if its run came with it
    command: str | None  # repeats that run
    note: str  # on any Python code that the run needs


class Opened(NamedTuple):
    """What a shared file has brought, under the names that it has in the home folder."""

    sender: str
    track: Track
    track_path: Path
    autopilots: list[OpenedAutopilot]
    ghosts: list[Ghost]
    cars: list[str]  # the names of the cars that were added
    added: list[Path]  # the new files; none if all of it was here already


def add_to_home(home: Home, contents: Contents) -> Opened:
    """Save whatever the home folder lacks of a file's contents. After an error, none of it stays.

    A thing counts as here already if it drives the same, whatever its name.
    """
    added: list[Path] = []
    try:
        path = _keep_track(home, contents.track, added)
        track = home.tracks.read(path)
        cars = list(_keep_cars(home, contents.cars, added))
        saved = (entry.item for entry in home.autopilots.entries())
        known = {autopilot_fingerprint(pilot): pilot for pilot in saved if pilot}
        pilots = [_keep_autopilot(home, one, track, known, added) for one in contents.autopilots]
        rivals: list[Ghost | Autopilot] = [*contents.ghosts, *(one.autopilot for one in pilots)]
        for rival in rivals:
            if note := home.friends.add(track, rival):
                added.append(note)
    except BaseException:
        for file in added:
            with suppress(OSError):
                file.unlink()
        raise
    return Opened(contents.sender, track, path, pilots, contents.ghosts, cars, added)


def _keep_track(home: Home, track: Track, added: list[Path]) -> Path:
    def identity(one: Track) -> tuple[str, str]:
        return one.fingerprint, fingerprint_of(one.car)

    for entry in home.tracks.entries():
        if entry.item and identity(entry.item) == identity(track):
            return entry.path
    added.append(home.tracks.add(track, track.name)[0])
    return added[-1]


def _keep_cars(home: Home, cars: list[Car], added: list[Path]) -> Iterator[str]:
    """Save the cars that are new, and yield their names."""
    known = {fingerprint_of(entry.item) for entry in home.cars.entries() if entry.item}
    for car in cars:
        if fingerprint_of(car) not in known:
            known.add(fingerprint_of(car))
            added.append(home.cars.add(car, car.name))
            yield added[-1].stem


def _keep_autopilot(
    home: Home,
    shared: SharedAutopilot,
    track: Track,
    known: dict[str, Autopilot],
    added: list[Path],
) -> OpenedAutopilot:
    """Save an autopilot and its run. `known` holds the saved autopilots by their fingerprints."""
    pilot, run, command = shared.autopilot, None, None
    if shared.run:
        run, file = keep_run(home, shared.run, pilot)
        added += [file] if file else []
        command = _repeat_command(run, shared.run)
        pilot = replace(pilot, run=run, command=command)
    if pilot.track_fingerprint == track.fingerprint:
        pilot = replace(pilot, track=track.name)
    fingerprint = autopilot_fingerprint(pilot)
    if fingerprint not in known:
        file, name = home.autopilots.add(pilot, pilot.name)
        added.append(file)
        known[fingerprint] = replace(pilot, name=name)
    note = missing_code(shared.run) if shared.run else ""
    return OpenedAutopilot(known[fingerprint], run, command, note)


def _repeat_command(name: str, run: Checkpoint) -> str:
    assert run.generations_wanted
    return with_generations(f"cornracer evolve --repeat {name} --headless", run.generations_wanted)
