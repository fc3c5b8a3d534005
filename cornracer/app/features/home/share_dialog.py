"""The dialogs that put a track in one file for a friend or a teacher."""

from functools import partial

import pygame
from pygame import Event, Rect

from cornracer.app.core import library, theme
from cornracer.app.core.host import Action, Host
from cornracer.app.core.painter import lap_time
from cornracer.app.ui.dialogs import Dialog
from cornracer.app.ui.inputs import TextField
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.pickers import describe
from cornracer.app.ui.widgets import Button, Label, caption, checkbox
from cornracer.base.text import counted
from cornracer.model.autopilot import Autopilot
from cornracer.share.ghosts import own_ghosts
from cornracer.share.writing import Written, own_autopilots, write_shared
from cornracer.store.laps import best_time
from cornracer.track.model import Track

ROWS = 6  # of autopilots on a page
MOST_NOTES = 3


class ShareDialog(Dialog):
    """Asks what goes into the file with a track. A `first` autopilot is the one that is ticked."""

    def __init__(self, host: Host, track: Track, first: Autopilot | None = None) -> None:
        super().__init__(host)
        self._track, self._pager = track, Pager(self)
        own = own_autopilots(host.home, track, library.autopilot_entries(host.home))
        self._pilots = [first, *(pilot for pilot in own if pilot != first)] if first else own
        self._ticked = {0} if self._pilots else set()
        self._ghosts = own_ghosts(host.home, track, "")
        self._with_ghost = bool(self._ghosts)
        self._sender = host.profile.preferences.sender

    def layout(self) -> None:
        rows = min(max(len(self._pilots), 1), ROWS)
        inside = self.frame(f"Share {self._track.name}", 680, 372 + 40 * rows)
        about = (
            "The track and all that you tick go into one file. A friend drops it on their Corn "
            "Racer window and races you. A teacher can also evolve your autopilots again from it."
        )
        Label(self, inside.top(48), about, 14, theme.MUTED, wrap=True)
        box, typed = self.row(inside, "Your name"), partial(setattr, self, "_sender")
        tip = "Your friend sees it over your ghost. You may leave it empty"
        TextField(self, box, self._sender, typed, submit=self._save, focus=True, tip=tip)
        caption(self, inside.top(24, gap=2), "Your own driving", "bottomleft")
        self._lay_out_ghost(inside.top(36, gap=4))
        caption(self, inside.top(24, gap=2), "Your autopilots", "bottomleft")
        foot = self.main_button(inside, "Save the file", self._save)
        for index, pilot in self._pager.shown(list(enumerate(self._pilots)), ROWS, foot.left(170)):
            box, tick = inside.top(36, gap=4), partial(self._tick, index)
            self._add_item(box, pilot.name, describe(pilot), index in self._ticked, tick)
        if not self._pilots:
            hint = "None yet. Evolve one on this track, and you can share it too."
            Label(self, inside.top(36), hint, 14, theme.MUTED)

    def handle(self, event: Event) -> None:
        self._pager.handle(event)

    def _lay_out_ghost(self, box: Rect) -> None:
        if not self._ghosts:
            hint = "No lap to send yet. Finish one in Drive, and your friend can race its ghost."
            Label(self, box, hint, 14, theme.MUTED)
            return
        laps = [f"{lap_time(best_time(one.laps))} in the {one.car.title}" for one in self._ghosts]
        detail = f"Your best lap: {', '.join(laps)}"
        self._add_item(box, "Your ghost", detail, self._with_ghost, self._tick_ghost)

    def _add_item(self, box: Rect, name: str, detail: str, ticked: bool, tick: Action) -> None:
        row = self.space(box)
        checkbox(self, row.left(28, gap=12), ticked, tick, f"Put it in the file: {name}")
        Label(self, row.left(220), name, 16, bold=True)
        Label(self, row.rect, detail, 14, theme.MUTED)

    def _tick(self, index: int) -> None:
        self._ticked ^= {index}
        self.refresh()

    def _tick_ghost(self) -> None:
        self._with_ghost = not self._with_ghost
        self.refresh()

    def _save(self) -> None:
        host, pilots = self.host, [self._pilots[index] for index in sorted(self._ticked)]
        host.profile.prefer(sender=self._sender)
        host.load(
            "Saving",
            partial(write_shared, host.home, self._track, pilots, self._with_ghost, self._sender),
            lambda written: host.replace(SavedDialog(host, written)),
            needs_simulator=False,
        )


class SavedDialog(Dialog):
    """Says what a new shared file holds, and where it is."""

    def __init__(self, host: Host, written: Written) -> None:
        super().__init__(host)
        self.written = written

    def layout(self) -> None:
        path, contents, notes = self.written.path, self.written.contents, self.written.notes
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES - 1 :] = [
                f"The file cannot repeat the runs of {len(notes) - MOST_NOTES + 1} more by itself."
            ]
        inside = self.frame("Your file is ready to send", 680, 300 + 58 * len(notes))
        Label(self, inside.top(28, gap=2), path.name, 18, theme.GOLD, bold=True)
        Label(self, inside.top(44), f"It is in {path.parent}", 14, theme.MUTED, wrap=True)
        parts = ["your ghost"] * bool(contents.ghosts)
        parts += [counted(len(contents.autopilots), "autopilot")] * bool(contents.autopilots)
        holds = f"the track, with {' and '.join(parts)}" if parts else "the track"
        words = f"It holds {holds}. Send it as you would a photo: by mail, chat or a memory stick."
        Label(self, inside.top(50), words, wrap=True)
        for note in notes:
            Label(self, inside.top(56, gap=2), note, 13, theme.GOLD, wrap=True)
        foot = self.main_button(inside, "Done", self.back)
        tip = "Then paste it where your mail or chat program asks for a file"
        Button(self, foot.left(220), "Copy the file's path", self._copy, icon="file", tip=tip)

    def _copy(self) -> None:
        pygame.scrap.put_text(str(self.written.path))
        self.host.toast("Copied.")
