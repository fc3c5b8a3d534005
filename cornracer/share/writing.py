"""Writes a shared file."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from cornracer.base.errors import CornRacerError
from cornracer.base.files import FORMAT, as_text, encode_json, file_stem, write_new, write_numbered
from cornracer.model.autopilot import Autopilot
from cornracer.share.file import (
    MOST_AUTOPILOTS,
    MOST_GHOSTS,
    Contents,
    SharedAutopilot,
    SharedFile,
    checked_contents,
)
from cornracer.share.ghosts import own_ghosts
from cornracer.share.runs import has_own_run, missing_code, run_to_share
from cornracer.store.collection import Entry, tidy_name
from cornracer.store.home import Home
from cornracer.track.model import Track
from cornracer.track.readers.shared import MAX_SHARED_BYTES, SUFFIX
from cornracer.track.stored import to_stored

NAMELESS = "A friend"


class Written(NamedTuple):
    """A shared file that has just been written."""

    path: Path
    contents: Contents

    @property
    def notes(self) -> list[str]:
        """A line for each autopilot whose run the file alone cannot repeat."""
        no_run = "No saved run gives it, so it can be raced but not evolved again."
        return [
            f"{shared.autopilot.name}: {note}"
            for shared in self.contents.autopilots
            if (note := missing_code(shared.run) if shared.run else no_run)
        ]


def own_autopilots(home: Home, track: Track, saved: Iterable[Entry[Autopilot]]) -> list[Autopilot]:
    """Return those of the `saved` autopilots that the user evolved on a track, quickest first."""
    here = [e for e in saved if e.item and e.item.track_fingerprint == track.fingerprint]
    received = home.friends.rivals_on(track, here).autopilots
    pilots = [entry.item for entry in here if entry.item and not entry.shipped]
    own = [pilot for pilot in pilots if pilot not in received or has_own_run(pilot)]
    return sorted(own, key=lambda pilot: pilot.lap_s or math.inf)


def write_shared(
    home: Home,
    track: Track,
    autopilots: Sequence[Autopilot] | None = None,
    ghost: bool = True,
    sender: str = "",
    path: Path | None = None,
) -> Written:
    """Write a shared file, whole or not at all. It never replaces a file.

    Without `autopilots` it takes the user's quickest on the track, and without a `path` it makes
    one in the home folder's shared/.
    """
    if autopilots is None:
        autopilots = own_autopilots(home, track, home.autopilots.entries())[:1]
    if len(autopilots) > MOST_AUTOPILOTS:
        raise CornRacerError(f"A shared file holds at most {MOST_AUTOPILOTS} autopilots.")
    name = tidy_name(as_text(sender)) if sender.strip() else NAMELESS
    packed = [SharedAutopilot(pilot, run_to_share(home, pilot)) for pilot in autopilots]
    ghosts = own_ghosts(home, track, name)[:MOST_GHOSTS] if ghost else []
    stored = to_stored(track, track.name)
    shared = SharedFile(FORMAT, "corn racer share", name, stored, packed, ghosts)
    contents = checked_contents(shared)  # the sender should hear of a fault, and not the friend
    data = encode_json(replace(shared, autopilots=contents.autopilots))
    if len(data) > MAX_SHARED_BYTES:
        raise CornRacerError(
            f"The file would be {len(data) / 1e6:,.0f} MB, and the limit is "
            f"{MAX_SHARED_BYTES / 1e6:g} MB. Leave out some autopilots."
        )
    if path is None:
        stem = file_stem(f"{track.name} from {name}" if sender.strip() else track.name)
        return Written(write_numbered(home.folder / "shared" / (stem + SUFFIX), data), contents)
    if path.is_dir():
        raise CornRacerError(f"{path}: That is a folder. Name a file.")
    if path.suffix.lower() != SUFFIX:
        path = path.with_name(path.name + SUFFIX)
    if not write_new(path, data):
        raise CornRacerError(f"{path}: That file exists already. Choose another name.")
    return Written(path, contents)
