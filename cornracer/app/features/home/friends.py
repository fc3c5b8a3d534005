"""The menus of what friends have shared for a track: one for a new file, and one for later."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cornracer.app.core import library, theme
from cornracer.app.core.host import Host
from cornracer.app.ui.dialogs import Menu, Option
from cornracer.app.ui.pickers import describe, describe_ghost
from cornracer.app.ui.widgets import Label
from cornracer.base.text import counted
from cornracer.model.autopilot import Autopilot
from cornracer.store.friends import Ghost
from cornracer.track.model import Track

if TYPE_CHECKING:
    from cornracer.share.file import Contents
    from cornracer.share.opening import Opened


def friends_menu(host: Host, track: Track) -> Menu:
    """Return a menu of every ghost and autopilot that has been shared for a track."""
    rivals = host.home.friends.rivals_on(track, library.autopilot_entries(host.home))
    return Menu(host, f"Race a friend on {track.name}", _options(host, track, *rivals))


class OpenedMenu(Menu):
    """Says what a shared file has brought, and offers to race it."""

    ROWS = 6

    def __init__(self, host: Host, opened: "Opened") -> None:
        pilots = [one.autopilot for one in opened.autopilots]
        options = _options(host, opened.track, opened.ghosts, pilots)
        super().__init__(host, f"{opened.sender} shared {opened.track.name}", options)
        self.opened = opened

    @classmethod
    def prepare(cls, host: Host, path: Path) -> Callable[[], "OpenedMenu"]:
        """The file is only read here, so that Esc on the spinner leaves nothing saved."""
        from cornracer.share.file import read_shared  # it brings DEAP, which is slow to import

        return partial(cls._added, host, read_shared(path))

    @classmethod
    def _added(cls, host: Host, contents: "Contents") -> "OpenedMenu":
        from cornracer.share.opening import add_to_home

        opened = add_to_home(host.home, contents)
        host.profile.prefer(track=opened.track_path.name)
        if host.screens:
            host.screens[-1].resume()  # so that it lists what has come
        return cls(host, opened)

    def layout(self) -> None:
        rows, paged = min(len(self.options), self.ROWS), len(self.options) > self.ROWS
        sentences = self.sentences()
        inside = self.frame(self.title, 680, 100 + 46 * len(sentences) + 64 * rows + 44 * paged)
        for index, words in enumerate(sentences):
            colour = theme.MUTED if index else theme.TEXT
            Label(self, inside.top(44, gap=2), words, 14, colour, wrap=True)
        inside.top(0)
        self.list_options(inside, self.space(inside.bottom(36 * paged, gap=0)).right(170))

    def sentences(self) -> list[str]:
        """Return what the dialog says above its list."""
        opened = self.opened
        counts = len(opened.ghosts), len(opened.autopilots), len(opened.cars)
        nouns = zip(counts, ("ghost", "autopilot", "new car"), strict=True)
        *parts, last = ["the track", *(counted(count, noun) for count, noun in nouns if count)]
        came = f"The file holds {', '.join(parts)}{' and ' * bool(parts)}{last}."
        kept = " It is all saved with your own files." if opened.added else " You had it already."
        later = " “Race a friend” on the home screen leads back here." * (len(self.options) > 1)
        sentences = [came + kept + later]
        if any(one.run and not one.note for one in opened.autopilots):
            sentences.append("To evolve an autopilot again from the start: Garage, Runs, Repeat.")
        if coded := [one for one in opened.autopilots if one.note]:
            more = f" and {len(coded) - 1} more" * (len(coded) > 1)
            sentences.append(f"{coded[0].autopilot.name}{more}: {coded[0].note}")
        return sentences


def _options(
    host: Host, track: Track, ghosts: Sequence[Ghost], autopilots: Sequence[Autopilot]
) -> list[Option]:
    drive = partial(host.open, "drive", track)
    options = [
        Option(
            f"Race {ghost.driver}",
            partial(drive, car=ghost.car, friend=ghost),
            describe_ghost(ghost),
            "person",
        )
        for ghost in ghosts
    ]
    options += [
        Option(
            f"Race the autopilot {pilot.name}",
            partial(_race, host, track, pilot, autopilots, ghosts),
            describe(pilot),
            "trophy",
        )
        for pilot in autopilots
    ]
    return [*options, Option("Practise alone", drive, "Get to know the track", "wheel")]


def _race(
    host: Host,
    track: Track,
    pilot: Autopilot,
    autopilots: Sequence[Autopilot],
    ghosts: Sequence[Ghost],
) -> None:
    """Open a race against `pilot` and the other shared autopilots, with the quickest ghost."""
    shared = [pilot, *(other for other in autopilots if other is not pilot)]
    alike = [ghost for ghost in ghosts if ghost.car == pilot.vehicle]
    friend = min(alike or ghosts, key=lambda ghost: ghost.standing.lap_s, default=None)
    host.open("quick race", track, pilot, shared=shared, friend=friend)
