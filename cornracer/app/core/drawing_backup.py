"""Keeps the unsaved drawing from being lost, even on a full disk or beside a second window."""

from collections.abc import Collection
from contextlib import suppress

from cornracer.app.core.library import track_entries
from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming, write_atomically
from cornracer.store.home import Home
from cornracer.track.model import Track
from cornracer.track.stored import encode_track, read_stored_track


class DrawingBackup:
    """Keeps the editor's unsaved drawing in a file of the profile.

    The profile has room for one drawing. One that loses its place there joins the tracks, and what
    cannot be written waits in memory.
    """

    def __init__(self, home: Home) -> None:
        self._home, self._path = home, home.folder / "profile" / "drawing.json"
        self._unwritten: Track | None = None
        self._versions: Collection[str] = ()
        self._displaced: dict[str, Track] = {}  # by fingerprint

    def drawing(self) -> Track | None:
        """Return the unsaved drawing, if there is one."""
        return self._unwritten or self._stored()

    def keep(self, track: Track | None, versions: Collection[str]) -> None:
        """Make `track` the unsaved drawing, or with None clear it.

        `versions` are the fingerprints of the drawings that it may simply replace.
        """
        for other in (self._stored(), self._unwritten):
            if other and other.fingerprint not in versions:
                self._displaced[other.fingerprint] = other
        self._unwritten, self._versions = track, versions
        self._write()

    def at_risk(self) -> list[Track]:
        """Return the drawings that are in memory only, after one more try at writing them."""
        if self._unwritten or self._displaced:
            with suppress(CornRacerError):
                self.keep(self._unwritten, self._versions)
        stored = self._stored()
        held = filter(None, [self._unwritten, *self._displaced.values()])
        return [track for track in held if not stored or track.fingerprint != stored.fingerprint]

    def _write(self) -> None:
        self._save_displaced()
        if self._unwritten:
            write_atomically(self._path, encode_track(self._unwritten, self._unwritten.name))
            self._unwritten = None
        elif self._stored():
            with errors_naming(self._path):
                self._path.unlink(missing_ok=True)

    def _save_displaced(self) -> None:
        for fingerprint, track in list(self._displaced.items()):
            saved = (entry.item for entry in track_entries(self._home))
            if not any(other and other.fingerprint == fingerprint for other in saved):
                self._home.tracks.add(track, track.name.strip() or "drawing")
            del self._displaced[fingerprint]

    def _stored(self) -> Track | None:
        with suppress(CornRacerError):
            return read_stored_track(self._path)
        return None
