"""The home screen: choose a track, then what to do on it."""

from functools import partial
from pathlib import Path

from pygame import Event, Rect, Surface

from cornracer.app.core import library, theme
from cornracer.app.core.car_choice import choose_car, chosen_car
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter, lap_time
from cornracer.app.core.route import Card
from cornracer.app.core.warmup import start_warming
from cornracer.app.features.home.banner import draw_banner
from cornracer.app.features.home.friends import friends_menu
from cornracer.app.features.home.menus import cards_in
from cornracer.app.ui import modes
from cornracer.app.ui.car_picker import CarPicker, heading_of
from cornracer.app.ui.cards import paint_action_card, paint_times, paint_track_card, summary
from cornracer.app.ui.dialogs import Option, Prompt
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Button, Label, Tile, large_text_button
from cornracer.base.errors import CornRacerError
from cornracer.base.files import is_file
from cornracer.model.car import Car
from cornracer.store.collection import Entry
from cornracer.store.laps import best_time
from cornracer.track.model import Track

COLUMNS = 4


class HomeScreen(Screen):
    """The first screen, with a card for each track."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._pager, self._time_s = Pager(self), 0.0
        self._trashed: Path | None = None
        self._known: set[Path] = set()
        self.resume()

    def resume(self) -> None:
        """A track that has just been made or imported becomes the chosen one."""
        self.entries = library.track_entries(self.host.home)
        self._autopilots = library.autopilot_entries(self.host.home)
        self._cards = cards_in(self.host, "home")
        added = [entry for entry in self.entries if self._known and entry.path not in self._known]
        self._known = {entry.path for entry in self.entries}
        if added:
            self.host.profile.prefer(track=added[-1].path.name)
        self._find_chosen = True
        self.refresh()

    @property
    def chosen(self) -> Entry[Track]:
        """The entry of the chosen track."""
        return library.chosen_entry(self.entries, self.host.profile)

    def track(self) -> Track:
        """Return the chosen track, or raise if its file cannot be opened."""
        if self.chosen.item is None:
            raise CornRacerError(self.chosen.problem)
        return self.chosen.item

    def layout(self) -> None:
        page = self.space(gap=0)
        self._banner = page.top(150)
        body = self.space(page.rect, pad=20, gap=20)
        foot = self.space(body.bottom(32, gap=12))
        side = self.space(body.right(310), gap=10)
        self._lay_out_extras(*self.space(side.bottom(46)).columns(2))
        self._lay_out_choice(self.panel(side.rect, pad=18))
        self._lay_out_cards(body.rect, self._lay_out_foot(foot))

    def _lay_out_extras(self, left: Rect, right: Rect) -> None:
        tip = "Your autopilots and runs"
        Button(self, left, "Garage", self._open_garage, icon="garage", key="g", tip=tip)
        tip = "Races, a duel and two kinds of search"
        Button(self, right, "Challenges", self._open_challenges, icon="trophy", key="c", tip=tip)

    def _lay_out_foot(self, foot: Space) -> Rect:
        """Returns the room for the page buttons."""
        tools = Toolbar(self, foot, size=13)
        tools.add("", "close", "ctrl+q", self.host.ask_to_quit, "Quit", style="quiet")
        tools.add("", "fit", "f11", self.host.toggle_full_screen, "Full screen", style="quiet")
        large_text_button(self, foot.right(36, gap=4))
        tools.gap()
        self._status, pages = foot.right(226, gap=20), foot.right(150)
        if self._trashed and is_file(self._trashed):
            tools.add("Undo delete", "undo", "ctrl+z", partial(self._restore, self._trashed))
        where = f"Your tracks, autopilots and logs are in {self.host.home.folder}"
        Label(self, foot.rect, where, 13, theme.MUTED)
        return pages

    def _lay_out_cards(self, room: Rect, page_controls: Rect) -> None:
        cards = [partial(self._add_track_card, entry) for entry in self.entries]
        chosen = cards[self.entries.index(self.chosen)]
        cards[COLUMNS:COLUMNS] = [partial(self._add_action_card, *card) for card in self._cards]
        for card, option in self._cards:
            if card.key and self.shortcuts.setdefault(card.key, option.action) != option.action:
                raise ValueError(f"The key {card.key!r} of the card {card.title!r} is taken.")
        self.shortcuts |= {"left": partial(self._step, -1), "right": partial(self._step, 1)}
        rows = 2 if len(cards) <= 2 * COLUMNS else 3
        if self._find_chosen:
            self._pager.page, self._find_chosen = cards.index(chosen) // (rows * COLUMNS), False
        shown = self._pager.shown(cards, rows * COLUMNS, page_controls)
        for add, box in zip(shown, self.space(room, gap=14).grid(COLUMNS, rows), strict=False):
            add(box)

    def _add_action_card(self, card: Card, option: Option, box: Rect) -> None:
        paint = partial(paint_action_card, card.icon, (card.title, option.detail), card.key)
        Tile(self, box, paint, option.action)

    def _add_track_card(self, entry: Entry[Track], box: Rect) -> None:
        track, chosen = entry.item, entry is self.chosen
        if track is None:
            words = library.name_of(entry), "Cannot be opened"
            paint = partial(paint_action_card, "warning", words, "", selected=chosen)
            Tile(self, box, paint, partial(self._choose, entry), entry.problem or "")
            return
        times = {"person": self._personal_best(track), "evolve": self._evolved_best(track)}

        def paint_with_times(ui: Painter, rect: Rect, hovered: bool) -> None:
            picture = paint_track_card(track, ui, rect, hovered, chosen)
            paint_times(ui, picture, times)

        Tile(self, box, paint_with_times, partial(self._choose, entry))

    def _lay_out_choice(self, side: Space) -> None:
        entry, track = self.chosen, self.chosen.item
        Label(self, side.top(32, gap=0), library.name_of(entry), 26, bold=True)
        detail = summary(track) if track else "Cannot be opened"
        Label(self, side.top(22, gap=12), detail, 14, theme.MUTED)
        self._lay_out_file_buttons(self.space(side.top(34, gap=6), gap=6), entry)
        if track:
            self._lay_out_sharing(self.space(side.top(34, gap=10), gap=6), track)
        self._lay_out_modes(side, enabled=bool(track))
        if track:
            self._lay_out_car(self.space(side.bottom(40), gap=6), track)
            self._add_record(side.top(26, gap=2), "Your best lap", self._personal_best(track))
            self._add_record(side.top(26, gap=2), "Best autopilot", self._evolved_best(track))
        else:
            cause = library.cause(entry.problem, entry.path)
            Label(self, side.rect, cause[:200], 13, theme.MUTED, wrap=True)

    def _lay_out_file_buttons(self, row: Space, entry: Entry[Track]) -> None:
        edit, rename, delete = row.columns(3)
        own = not entry.shipped and library.is_one_file(entry)
        sound, tip = bool(entry.item), "Open it in the editor"
        Button(self, edit, "Edit", self._edit, key="e", enabled=sound, size=13, tip=tip)
        Button(self, rename, "Rename", self._rename, enabled=own and sound, size=13)
        Button(self, delete, "Delete", self._delete, enabled=own, size=13)

    def _lay_out_sharing(self, row: Space, track: Track) -> None:
        if self.host.home.friends.has_rivals_on(track):
            tip = "The ghosts and autopilots that were shared with you for this track"
            race = partial(self._race_a_friend, track)
            Button(self, row.right(166), "Race a friend", race, icon="person", tip=tip, size=13)
        tip = "Put this track, your ghost and your autopilots in one file, to send or hand in"
        share = partial(self.host.open, "share", track)
        Button(self, row.rect, "Share", share, icon="share", tip=tip, size=13)

    def _race_a_friend(self, track: Track) -> None:
        self.host.push(friends_menu(self.host, track))

    def _lay_out_car(self, row: Space, track: Track) -> None:
        car = self._sound_car(track)
        manage, tip = partial(self.host.open, "cars", track), "Look at, copy and edit cars"
        Button(self, row.right(62), "Cars", manage, tip=tip, size=13)
        words, icon = (heading_of(car), "car") if car else ("Damaged car file", "warning")
        pick, tip = partial(self._pick_car, track, car), "Choose the car for this track"
        Button(self, row.rect, words, pick, icon=icon, tip=tip, size=13)

    def _lay_out_modes(self, side: Space, enabled: bool) -> None:
        last, tip = self.space(side.bottom(58, gap=10)), "Evolve with your own settings"
        Toolbar(self, last).add("", "settings", "s", self._set_up_run, tip, enabled=enabled)
        boxes = [last.rect, side.bottom(58, gap=10), side.bottom(58, gap=10)][::-1]
        modes.mode_buttons(self, boxes, self.track, enabled, size=19)

    def _add_record(self, row: Rect, words: str, seconds: float | None) -> None:
        colour = theme.GOLD if seconds else theme.FAINT
        Label(self, row, words, 14, theme.MUTED)
        Label(self, row, lap_time(seconds), 17, colour, bold=True, anchor="midright")

    def handle(self, event: Event) -> None:
        self._pager.handle(event)

    def update(self, dt: float) -> None:
        self._time_s += dt

    def draw(self, surface: Surface) -> None:
        surface.fill(theme.NIGHT)
        draw_banner(self.ui, self._banner, self._time_s)

    def draw_hud(self, ui: Painter) -> None:
        if self._time_s and not start_warming().is_set():
            words = ui.text(
                "Warming up the engine…", self._status.midright, 13, theme.GOLD, anchor="midright"
            )
            ui.spinner((words.x - ui.px(16), words.centery), 20)

    def back(self) -> None:
        """There is nothing behind home, and one Esc too many should not quit."""

    def _personal_best(self, track: Track) -> float | None:
        car = self._sound_car(track)
        return best_time(self.host.home.best_laps.load(track, car)) if car else None

    def _evolved_best(self, track: Track) -> float | None:
        car = self._sound_car(track)
        pilots = library.evolved_on(track, car, self._autopilots) if car else []
        return pilots[0].lap_s if pilots else None

    def _sound_car(self, track: Track) -> Car | None:
        """Return the car that is chosen for a track, or None if its file is damaged."""
        try:
            return chosen_car(self.host, track)
        except CornRacerError:
            return None

    def _pick_car(self, track: Track, current: Car | None) -> None:
        def choose(_: Car, name: str) -> None:
            choose_car(self.host, track, name)

        self.host.push(CarPicker(self.host, choose, current, [track]))

    def _choose(self, entry: Entry[Track]) -> None:
        self.host.profile.prefer(track=entry.path.name)
        self._find_chosen = True
        self.refresh()

    def _step(self, by: int) -> None:
        self._choose(self.entries[(self.entries.index(self.chosen) + by) % len(self.entries)])

    def _edit(self) -> None:
        path = None if self.chosen.shipped else self.chosen.path
        self.host.open("editor", self.track(), path)

    def _rename(self) -> None:
        def rename(name: str) -> None:
            self.host.home.tracks.rename(path, name)
            self.resume()

        path = self.chosen.path
        self.host.push(Prompt(self.host, "Rename the track", self.track().name, rename, "Rename"))

    def _delete(self) -> None:
        self._trashed = self.host.home.tracks.delete(self.chosen.path)
        self.resume()

    def _restore(self, trashed: Path) -> None:
        self.host.home.tracks.restore(trashed)
        self.resume()

    def _set_up_run(self) -> None:
        self.host.open("run settings", [self.track()], car=chosen_car(self.host, self.track()))

    def _open_challenges(self) -> None:
        self.host.open("challenges")

    def _open_garage(self) -> None:
        self.host.open("garage")
