"""The result of a race with contact."""

from collections.abc import Sequence
from typing import NamedTuple

from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.host import Action, Host, UnsavedWork
from cornracer.app.core.painter import Painter, lap_time
from cornracer.app.features.race_day.contact_replay import RaceReplay
from cornracer.app.features.race_day.liveries import liveries_of, paint_stripe
from cornracer.app.features.race_day.wording import ending_words, ordinal, verdict
from cornracer.app.ui.dialogs import Dialog
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Label
from cornracer.challenges.race.contact_race import ContactRace, RaceCar
from cornracer.store.friends import Ghost

ROW_HEIGHT = 48
NOTES = 2
PERSONAL_BESTS = "Only a lap without a bump, after the first, can be your personal best."
_COLUMNS = {"": 70, "Driver": 190, "Time": 200, "Best lap": 110, "Overtakes": 100, "Bumps": 80}


class Onward(NamedTuple):
    """A button that leads on from the result."""

    words: str
    icon: str
    key: str  # the first button's is Enter, whatever this says
    action: Action


class ResultDialog(Dialog):
    """Lists the cars as they finished."""

    def __init__(
        self,
        host: Host,
        record: ContactRace,
        onward: Sequence[Onward],
        friend: Ghost | None = None,
        advice: str = "",
        unsaved: UnsavedWork | None = None,
    ) -> None:
        super().__init__(host)
        self._dimmed.fill(theme.NIGHT)  # the last picture's order may differ from the final one
        self.record, self._onward, self._friend, self._unsaved = record, onward, friend, unsaved
        self._liveries = liveries_of([car.entrant for car in record.cars])
        self._results, self._order = record.results, record.order()
        faults = [
            (f"{self._liveries[car.entrant.name].label}: {result.message}", theme.RED)
            for car, result in zip(record.cars, self._results, strict=True)
            if result.message
        ]
        self._notes = faults[:NOTES] + [(advice, theme.TEXT)] * bool(advice)
        if record.human:
            self._notes.append((PERSONAL_BESTS, theme.MUTED))

    @property
    def title(self) -> str:
        """How the person did, or else who won."""
        car = self.record.human or self._order[0]
        result = self._results[car.slot]
        if self.record.human:
            return verdict(result, result.position or 1)
        return self._liveries[car.entrant.name].does("win") if result.time_s else "Nobody finished"

    def layout(self) -> None:
        height = 190 + ROW_HEIGHT * len(self._order) + 40 * len(self._notes)
        inside = self.frame(self.title, 860, height)
        foot = self.space(inside.bottom(44))
        tools, (first, *others) = Toolbar(self, foot), self._onward
        tools.add(first.words, first.icon, "return", first.action, style="primary")
        for onward in others:
            tools.add(*onward)
        self.shortcuts |= {first.key: first.action} if first.key else {}
        Toolbar(self, foot, left=True).add("Watch the replay", "film", "2", self._replay)
        for words, colour in reversed(self._notes):
            Label(self, inside.bottom(40, gap=0), words, 15, colour, wrap=colour == theme.RED)
        self._grid = inside.rect

    def unsaved_work(self) -> UnsavedWork | None:
        return self._unsaved

    def draw_hud(self, ui: Painter) -> None:
        grid = self.space(self._grid, gap=6)
        for cell, heading in zip(self._cells(grid.top(18)), _COLUMNS, strict=True):
            ui.caption(heading, cell)
        for car in self._order:
            box, colour = grid.top(ROW_HEIGHT - 6), self._liveries[car.entrant.name].colour
            is_me = car is self.record.human
            ui.panel(box, theme.HOVER if is_me else theme.RAISED, 10)
            paint_stripe(ui, box, 72, colour)
            ink = theme.GOLD if is_me else theme.TEXT
            for column, (cell, text) in enumerate(
                zip(self._cells(box), self.figures_of(car), strict=True)
            ):
                is_bold, at = column < 2, cell.midleft
                ui.text(text, at, 16, ink, bold=is_bold, anchor="midleft", width=cell.width)

    def figures_of(self, car: RaceCar) -> list[str]:
        """Return a car's place, name, time, best lap, overtakes and bumps."""
        result = self._results[car.slot]
        if result.time_s is None:
            place, time = "Out", ending_words(result)
        else:
            place, time = ordinal(result.position or 1), lap_time(result.time_s)
            if gap_s := self.record.gap_s(car, self._order[0]):
                time += f"  (+{gap_s:.2f} s)"
        bumps = (result.contacts or 0) + (result.wall_hits or 0)
        name, best = self._liveries[car.entrant.name].label, lap_time(min(car.lap_s, default=None))
        return [place, name, time, best, str(result.overtakes), str(bumps)]

    def _cells(self, box: Rect) -> list[Rect]:
        row = self.space(box.inflate(-self.px(32), 0), gap=6)
        return [row.left(width) for width in _COLUMNS.values()]

    def _replay(self) -> None:
        self.host.push(RaceReplay(self.host, self.record, self._friend))
