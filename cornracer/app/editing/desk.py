"""The drawing in hand: its history, and its place among the tracks."""

from dataclasses import dataclass, replace
from pathlib import Path

from cornracer.app.editing.safe import Safe
from cornracer.store.collection import FileCollection
from cornracer.track.model import Track

MOST_UNDOS = 200


@dataclass(eq=False)
class Sheet:
    """One drawing through all of its edits."""

    name: str = "drawing"
    path: Path | None = None
    saved: Track | None = None  # the version that is on the shelf


class Desk:
    """Unsaved work goes to the safe after every edit, and is there at the next visit."""

    def __init__(
        self, shelf: FileCollection[Track], safe: Safe, track: Track | None, path: Path | None
    ) -> None:
        self._shelf, self._safe = shelf, safe
        left = None if track else safe.drawing()
        first = track or left
        sheet = Sheet(first.name, path, track) if first else Sheet()
        self._states: list[tuple[Track | None, Sheet]] = [(first, sheet)]
        self._left_over = sheet if left else None  # from the last visit, and untouched since
        self._at = 0

    @property
    def track(self) -> Track | None:
        return self._states[self._at][0]

    @property
    def sheet(self) -> Sheet:
        return self._states[self._at][1]

    @property
    def unsaved(self) -> bool:
        return self.track is not None and self.track is not self.sheet.saved

    def can_step(self, by: int) -> bool:
        return 0 <= self._at + by < len(self._states)

    def step(self, by: int) -> None:
        """Undo with -1, redo with 1."""
        if self.can_step(by):
            self._at += by
            self._keep()

    def change(self, track: Track | None, fresh: bool = False) -> None:
        """A `fresh` track is another drawing, which will not replace this one's file."""
        state = track, Sheet() if fresh else self.sheet
        self._states = [*self._states[: self._at + 1], state][-MOST_UNDOS:]
        self._at = len(self._states) - 1
        self._keep()

    def save(self, name: str | None = None) -> Track:
        """Put it on the shelf, and return it under the name that it has there."""
        track, sheet = self.track, self.sheet
        assert track
        if sheet.path and self._is_on_shelf(sheet.path, sheet.saved):
            if self.unsaved:
                self._shelf.update(sheet.path, track, sheet.name)
                sheet.saved = track
            if name and name != sheet.name:
                sheet.path, sheet.name = self._shelf.rename(sheet.path, name)
        elif self.unsaved or name or sheet.path:
            sheet.path, sheet.name = self._shelf.add(track, name or sheet.name)
        sheet.saved = track
        self._keep()
        return track if track.name == sheet.name else replace(track, name=sheet.name)

    def _is_on_shelf(self, path: Path, saved: Track | None) -> bool:
        """Another window may have changed the file, or given its name to another track."""
        held = self._shelf.entry(path).item
        return bool(held and saved and held.fingerprint == saved.fingerprint)

    def _keep(self) -> None:
        """Starting over replaces this visit's drawing, but not one from the last."""
        spared = None if self.sheet is self._left_over else self._left_over
        versions = {t.fingerprint for t, sheet in self._states if t and sheet is not spared}
        self._left_over, unsaved = None, self.track if self.unsaved else None
        self._safe.keep(unsaved and replace(unsaved, name=self.sheet.name), versions)
