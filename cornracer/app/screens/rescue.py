"""Asks for another folder when the window is closed on a drawing that could not be saved."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cornracer.app.ui.dialogs import Dialog
from cornracer.app.ui.widgets import Button, Label, TextField
from cornracer.track.model import Track

if TYPE_CHECKING:
    from cornracer.app.shell import App

ADVICE = (
    "Corn Racer's folder is full or cannot be written to. Name another folder to save the drawing "
    "in. Dropping the file on the window brings it back."
)


class RescueDialog(Dialog):
    def __init__(self, app: "App", drawings: list[Track]) -> None:
        super().__init__(app)
        self._drawings, self.folder = drawings, str(Path.home())

    def layout(self) -> None:
        inside = self.frame("Your drawing is not saved", 600, 254)
        Label(self, inside.top(50), ADVICE, wrap=True)
        typed = partial(setattr, self, "folder")
        TextField(self, inside.top(42), self.folder, typed, submit=self._save, longest=1000)
        foot = self.space(inside.bottom(40))
        Button(self, foot.right(200), "Save and quit", self._save, key="return", style="primary")
        Button(self, foot.right(150), "Quit anyway", self.app.quit)

    def _save(self) -> None:
        folder = Path(os.path.expanduser(self.folder.strip("\"' ")))  # noqa: PTH111
        for track in self._drawings:
            replace(self.app.home.tracks, folder=folder).add(track, track.name)
        self.app.quit()
