"""The form's controls, down the left of the screen."""

from functools import partial
from typing import Any

from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.features.experiment.dialogs import FixedSettingsDialog, OptionPicker
from cornracer.app.features.experiment.form import Form
from cornracer.app.features.experiment.options import offer_for
from cornracer.app.ui.dialogs import Prompt
from cornracer.app.ui.pickers import TrackPicker
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.widgets import Button, Label, stepper
from cornracer.base.errors import CornRacerError
from cornracer.base.text import counted, number_or_word
from cornracer.evolve.experiment.plan import flag_of, value_text
from cornracer.track.model import Track

SEEDS = (1, 3, 6, 10, 20, 30, 50, 100, 200)
GENERATIONS = (5, 10, 20, 30, 50, 100, 200, 500, 1000)
MOST_CHIPS = 12  # buttons for the values of one option


class Sidebar:
    """Adds the controls of a form to a screen."""

    def __init__(self, screen: Screen, room: Space, form: Form) -> None:
        self._screen, self._room, self._form = screen, room, form
        self._button = partial(Button, screen, size=14)
        self._add_tracks("Train on", form.tracks, "a track to train on")
        self._add_tracks("Test on", form.test_tracks, "a test track, which no run trains on")
        room.top(4)
        for title, option in zip(("Vary", "And vary"), [*form.vary, None], strict=False):
            self._add_varied(title, option)
        room.top(4)
        self._add_number(
            "Seeds",
            "seeds",
            SEEDS,
            "Runs of each value, each with other luck. More give surer results",
        )
        self._add_number("Generations", "generations", GENERATIONS, "The length of each run")
        self._add_fixed()

    def _row(self, title: str) -> Space:
        row = self._screen.space(self._room.top(36), gap=4)
        Label(self._screen, row.left(108), title, colour=theme.MUTED)
        return row

    def _add_tracks(self, title: str, tracks: list[Track], what: str) -> None:
        row = self._row(title)
        if tracks:
            add = partial(self._ask_track, title, tracks, len(tracks))
            self._button(row.right(36), "", add, icon="plus", tip=f"Add {what}")
        if len(tracks) > (tracks is self._form.tracks):
            drop = partial(self._drop_track, tracks)
            self._button(row.right(36), "", drop, icon="minus", tip="Leave out the last track")
        names = ", ".join(track.name for track in tracks) or "No track"
        self._button(
            row.rect, names, partial(self._ask_track, title, tracks, 0), tip=f"Choose {what}"
        )

    def _ask_track(self, title: str, tracks: list[Track], keep: int) -> None:
        """The track that is picked follows the first `keep` of the tracks."""

        def take(track: Track) -> None:
            tracks[:] = [one for one in tracks[:keep] if one.fingerprint != track.fingerprint]
            tracks.append(track)

        host, trained = self._screen.host, self._form.tracks
        car = trained[0].car if trained and (keep or tracks is not trained) else None
        host.push(TrackPicker(host, take, title, car))

    def _drop_track(self, tracks: list[Track]) -> None:
        tracks.pop()
        self._screen.refresh()

    def _add_varied(self, title: str, option: str | None) -> None:
        host, form = self._screen.host, self._form

        def ask() -> None:
            others = form.vary.keys() - {option}
            host.push(OptionPicker(host, partial(form.vary_instead, option), others))

        words = offer_for(option).title if option else "Nothing"
        self._button(self._row(title).rect, words, ask, tip="Choose an option to compare values of")
        if option:
            self._add_chips(option)

    def _add_chips(self, option: str) -> None:
        """Add a button for each value, which is lit while that value is compared."""
        chosen, offered = self._form.vary[option], offer_for(option).values
        values = [*offered, *(value for value in chosen if value not in offered)]
        is_numeric = all(type(value) in (int, float) for value in values)
        values = (sorted(values) if is_numeric else values)[: MOST_CHIPS - is_numeric]
        count = len(values) + is_numeric
        columns = 4 if is_numeric else min(max(count, 1), 3)
        rows = max(-(-count // columns), 1)
        boxes = self._screen.space(self._room.top(34 * rows - 4, gap=12), gap=4).grid(columns, rows)
        for box, value in zip(boxes, values, strict=False):
            self._add_chip(box, option, value)
        if is_numeric:
            ask = partial(self._ask_value, option)
            self._button(boxes[len(values)], "", ask, icon="pencil", tip="Type another value")

    def _add_chip(self, box: Rect, option: str, value: Any) -> None:
        chosen, toggle = self._form.vary[option], partial(self._form.toggle, option, value)
        tip = offer_for(option).about
        self._button(box, value_text(value), toggle, selected=lambda: value in chosen, tip=tip)

    def _ask_value(self, option: str) -> None:
        def add(text: str) -> None:
            value = number_or_word(text.strip())
            if isinstance(value, str) or not abs(value) < 1e9:
                raise CornRacerError(f"Type a number such as 3 or 0.25, not {text}.")
            if value not in self._form.vary[option]:
                self._form.toggle(option, value)

        host = self._screen.host
        host.push(Prompt(host, offer_for(option).title, "", add, "Add"))

    def _add_number(self, title: str, name: str, steps: tuple[int, ...], tip: str) -> None:
        stepper(
            self._screen,
            self._row(title).rect,
            steps,
            lambda: getattr(self._form, name) or 0,
            partial(setattr, self._form, name),
            lambda count: f"{count:,}" if count else "No limit",
            tip=tip,
        )

    def _add_fixed(self) -> None:
        host, form = self._screen.host, self._form
        named = [f"{flag_of(option)} {value_text(value)}" for option, value in form.fixed.items()]
        named += [f"from {form.origin.name}"] if form.origin else []
        named += [f"{form.seconds:g} s a run"] if form.seconds else []
        words = ", ".join(named) or "As usual"
        tip = f"Settings for every run: {words}"
        box = self._row("The rest").rect
        if len(named) > 1:  # they would not fit on the button
            if self._room.rect.height >= self._screen.px(40):
                Label(self._screen, self._room.rect, words, 13, theme.MUTED, wrap=True)
            words = counted(len(named), "setting")
        self._button(
            box, words, lambda: host.push(FixedSettingsDialog(host, form)), icon="settings", tip=tip
        )
