"""The drawing in hand: its history, and where it is kept so that it is never lost."""

from dataclasses import dataclass, replace
from pathlib import Path

from cornracer.app.profile import Profile
from cornracer.store.home import Home
from cornracer.track.model import Track

MOST_UNDOS = 200


@dataclass(eq=False)
class Sheet:
    """One drawing through all of its edits."""

    name: str = "drawing"
    path: Path | None = None
    saved: Track | None = None  # the version that is on the shelf


class Desk:
    """Unsaved work is written to the profile after every edit, and is there at the next visit."""

    def __init__(
        self, home: Home, profile: Profile, track: Track | None, path: Path | None
    ) -> None:
        self._shelf, self._profile = home.tracks, profile
        left = profile.drawing()
        self._left_over = (left, Sheet(left.name)) if left else None
        opened = (track, Sheet(track.name, path, track)) if track else None
        self._states: list[tuple[Track | None, Sheet]] = [
            opened or self._left_over or (None, Sheet())
        ]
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
        if sheet.path is None or not sheet.path.exists():
            if self.unsaved or name or sheet.path:
                sheet.path, sheet.name = self._shelf.add(track, name or sheet.name)
        else:
            if self.unsaved:
                self._shelf.update(sheet.path, track, sheet.name)
            if name and name != sheet.name:
                sheet.path, sheet.name = self._shelf.rename(sheet.path, name)
        sheet.saved = track
        if sheet.path:
            self._profile.prefer(track=sheet.path.name)
        self._keep()
        return track if track.name == sheet.name else replace(track, name=sheet.name)

    def _keep(self) -> None:
        if self._left_over:  # it is about to lose its place in the profile
            track, sheet = self._left_over
            if sheet is not self.sheet:
                sheet.path, sheet.name = self._shelf.add(track, sheet.name)
                sheet.saved = track
            self._left_over = None
        unsaved = self.track if self.unsaved else None
        self._profile.keep_drawing(unsaved and replace(unsaved, name=self.sheet.name))
