"""Asks for another folder when the window is closed on a drawing that could not be saved."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from cornracer.app.core.host import Host
from cornracer.app.ui.dialogs import Dialog
from cornracer.app.ui.inputs import TextField, typed_path
from cornracer.app.ui.widgets import Button, Label
from cornracer.track.model import Track

ADVICE = (
    "Corn Racer's folder is full or cannot be written to. Name another folder to save the drawing "
    "in. Dropping the file on the window brings it back."
)


class RescueDialog(Dialog):
    """Saves drawings in a folder of the user's choice, and then quits."""

    def __init__(self, host: Host, drawings: list[Track]) -> None:
        super().__init__(host)
        self._drawings, self.folder = drawings, str(Path.home())

    def layout(self) -> None:
        inside = self.frame("Your drawing is not saved", 600, 254)
        Label(self, inside.top(50), ADVICE, wrap=True)
        typed = partial(setattr, self, "folder")
        box = inside.top(42)
        TextField(self, box, self.folder, typed, submit=self._save, focus=True, longest=1000)
        foot = self.main_button(inside, "Save and quit", self._save)
        Button(self, foot.right(150), "Quit anyway", self.host.quit)

    def _save(self) -> None:
        folder = typed_path(self.folder)
        for track in self._drawings:
            replace(self.host.home.tracks, folder=folder).add(track, track.name)
        self.host.quit()
