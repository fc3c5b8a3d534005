"""The garage's list of autopilots, and that of deleted autopilots and tracks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from cornracer.app.core import library
from cornracer.app.core.host import Host
from cornracer.app.features.garage.rows import Row, RowButton, Undo, damaged_row
from cornracer.app.features.garage.settings_text import describe_origin
from cornracer.app.ui.dialogs import Prompt
from cornracer.app.ui.pickers import TrackPicker
from cornracer.model.autopilot import Autopilot
from cornracer.store.collection import Entry, FileCollection
from cornracer.track.model import Track


def autopilot_rows(host: Host) -> list[Row]:
    """Return a row for each autopilot file."""
    return [_autopilot_row(host, entry) for entry in library.autopilot_entries(host.home)]


def deleted_rows(collection: FileCollection[Any]) -> list[Row]:
    """Return a row for each file in a collection's trash."""
    kind = collection.noun.capitalize()
    return [
        Row(
            entry.path, library.name_of(entry), kind, move=partial(_restore, collection, entry.path)
        )
        for entry in library.deleted_entries(collection)
    ]


def _autopilot_row(host: Host, entry: Entry[Autopilot]) -> Row:
    pilot, path, own = entry.item, entry.path, not entry.shipped and library.is_one_file(entry)
    delete = partial(_delete, host.home.autopilots, path) if own else None
    if pilot is None:
        return damaged_row(path, library.name_of(entry), library.cause(entry.problem, path), delete)
    replay = partial(host.open, "replay", autopilot=pilot)
    edit = partial(host.open, "gene editor", autopilot=pilot)
    evolve = partial(host.open, "evolve", origin=pilot)
    share = partial(host.open, "share", first=pilot)
    at_home, away = partial(_on_its_track, host, pilot), partial(_on_any_track, host, pilot)
    buttons = [
        RowButton("Replay", "play", "Watch it on its own track", partial(at_home, replay)),
        RowButton("Try on", "flag", "Watch it on another track", partial(away, replay)),
        RowButton("Genes", "genes", "Change its genes by hand", partial(at_home, edit)),
        RowButton("Evolve", "evolve", "Evolve it further, in a new run", partial(at_home, evolve)),
        RowButton("", "share", "Share it, with its track, in one file", partial(at_home, share)),
        RowButton("", "pencil", "Rename", partial(_rename, host, path, pilot.name), own),
    ]

    def detail() -> str:
        return "Built in · " * entry.shipped + describe_origin(pilot, host.home)

    date = pilot.created and pilot.created[:19].replace("T", " ")
    facts = pilot.track, pilot.lap_s, date
    return Row(path, pilot.name, detail, buttons, delete, *facts, shipped=entry.shipped)


def _on_its_track(host: Host, pilot: Autopilot, open_mode: Callable[[Track], None]) -> None:
    if track := library.home_track_of(host.home, pilot):
        open_mode(track)
    else:
        _on_any_track(host, pilot, open_mode)


def _on_any_track(host: Host, pilot: Autopilot, open_mode: Callable[[Track], None]) -> None:
    host.push(TrackPicker(host, open_mode, f"A track for {pilot.name}", pilot.vehicle))


def _rename(host: Host, path: Path, name: str) -> None:
    rename = partial(host.home.autopilots.rename, path)
    host.push(Prompt(host, "Rename the autopilot", name, rename, "Rename"))


def _delete(collection: FileCollection[Any], path: Path) -> Undo:
    return partial(collection.restore, collection.delete(path))


def _restore(collection: FileCollection[Any], trashed: Path) -> Undo:
    return partial(collection.delete, collection.restore(trashed))
