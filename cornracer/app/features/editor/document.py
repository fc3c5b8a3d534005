"""The track being edited: its undo history and its file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from cornracer.app.core.drawing_backup import DrawingBackup
from cornracer.store.collection import FileCollection
from cornracer.track.model import Track

MOST_UNDOS = 200


@dataclass(eq=False)
class Drawing:
    """The name and the file that all versions of one drawing share."""

    name: str = "drawing"
    path: Path | None = None
    saved: Track | None = None  # the version that is on the collection


class Version(NamedTuple):
    """One step of the undo history."""

    track: Track | None
    drawing: Drawing
    start_is_fixed: bool  # by the user or by a file; otherwise the editor keeps it on a straight


class Document:
    """The versions of the track being edited.

    Unsaved work goes to the backup after every edit, and is there at the next visit.
    """

    def __init__(
        self,
        collection: FileCollection[Track],
        backup: DrawingBackup,
        track: Track | None,
        path: Path | None,
    ) -> None:
        self._collection, self._backup = collection, backup
        left = None if track else backup.drawing()
        first = track or left
        drawing = Drawing(first.name, path, track) if first else Drawing()
        self._states = [Version(first, drawing, start_is_fixed=True)]
        self._left_over = drawing if left else None  # from the last visit, and untouched since
        self._at = 0

    @property
    def track(self) -> Track | None:
        """The current version, or None on a bare field."""
        return self._states[self._at].track

    @property
    def drawing(self) -> Drawing:
        """The name and the file of the current version."""
        return self._states[self._at].drawing

    @property
    def start_is_fixed(self) -> bool:
        """Whether the current version's start was put there by the user, or came with its file."""
        return self._states[self._at].start_is_fixed

    @property
    def unsaved(self) -> bool:
        """Whether the current version differs from the saved one."""
        return self.track is not None and self.track is not self.drawing.saved

    def can_step(self, by: int) -> bool:
        """Return whether there is anything to undo (-1) or redo (1)."""
        return 0 <= self._at + by < len(self._states)

    def step(self, by: int) -> None:
        """Undo with -1, redo with 1."""
        if self.can_step(by):
            self._at += by
            self._keep()

    def change(self, track: Track | None, fresh: bool = False, fix_start: bool = False) -> None:
        """Add a version to the history.

        A `fresh` track is another drawing, which will not replace this one's file. With
        `fix_start` the user has chosen the start, for this version and those made from it.
        """
        is_fixed = fix_start or (self.start_is_fixed and not fresh)
        state = Version(track, Drawing() if fresh else self.drawing, is_fixed)
        self._states = [*self._states[: self._at + 1], state][-MOST_UNDOS:]
        self._at = len(self._states) - 1
        self._keep()

    def save(self, name: str | None = None) -> Track:
        """Save the track with the user's tracks, and return it under the name that it has there."""
        track, drawing = self.track, self.drawing
        assert track
        if drawing.path and self._is_unchanged_on_disk(drawing.path, drawing.saved):
            if self.unsaved:
                self._collection.update(drawing.path, track, drawing.name)
                drawing.saved = track
            if name and name != drawing.name:
                drawing.path, drawing.name = self._collection.rename(drawing.path, name)
        elif self.unsaved or name or drawing.path:
            drawing.path, drawing.name = self._collection.add(track, name or drawing.name)
        drawing.saved = track
        self._keep()
        return track if track.name == drawing.name else replace(track, name=drawing.name)

    def _is_unchanged_on_disk(self, path: Path, saved: Track | None) -> bool:
        """Another window may have changed the file, or given its name to another track."""
        held = self._collection.entry(path).item
        return bool(held and saved and held.fingerprint == saved.fingerprint)

    def _keep(self) -> None:
        """Starting over replaces this visit's drawing, but not one from the last."""
        spared = None if self.drawing is self._left_over else self._left_over
        versions = {t.fingerprint for t, drawing, _ in self._states if t and drawing is not spared}
        self._left_over, unsaved = None, self.track if self.unsaved else None
        self._backup.keep(unsaved and replace(unsaved, name=self.drawing.name), versions)
