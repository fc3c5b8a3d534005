"""The track inside a shared file. The `share` package reads the rest of such a file."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from cornracer.base.files import head, read_json
from cornracer.track.readers.reading import Reading, ReadOptions
from cornracer.track.stored import StoredTrack, from_stored

SUFFIX = ".cornracer"
MAX_SHARED_BYTES = 50_000_000


class _TrackOnly(msgspec.Struct):
    format: int
    track: StoredTrack


def read(path: Path, options: ReadOptions) -> Reading:
    """Return the track of a shared file, without its autopilots and ghosts."""
    shared = read_json(path, _TrackOnly, "a shared file", MAX_SHARED_BYTES)
    return Reading(from_stored(shared.track))


def is_shared_file(path: Path) -> bool:
    """Return whether a file is meant as a shared one, even if a mail program has renamed it."""
    if path.suffix.lower() == SUFFIX:
        return True
    with suppress(OSError):  # whoever reads it next says what is wrong
        return bool(re.search(rb'"kind"\s*:\s*"corn racer share"', head(path, 200)))
    return False
