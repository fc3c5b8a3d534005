"""The duels of a round robin, one after another, to watch or to play."""

import threading
from functools import partial
from textwrap import shorten
from typing import TYPE_CHECKING

from pygame import Event, Rect, Surface

from cornracer.app.challenges.clock import Clock
from cornracer.app.challenges.duel_yard import Yard
from cornracer.app.challenges.liveries import liveries_of
from cornracer.app.challenges.table import Onward, TableScreen
from cornracer.app.controls import HELP, Controls
from cornracer.app.screen import Screen
from cornracer.app.ui import theme
from cornracer.app.ui.layout import Space
from cornracer.app.ui.painter import Painter
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.transport import sound_button
from cornracer.app.ui.widgets import Button, Label, caption
from cornracer.challenges.duel import Tournament
from cornracer.challenges.duel.arena import CAR, Arena, Command
from cornracer.challenges.duel.bout import Outcome
from cornracer.challenges.duel.tournament import Match

if TYPE_CHECKING:
    from cornracer.app.shell import App

RULES = (
    "The first car to reach waypoint 1 scores, and both move on. "
    "If you cannot get there first, go and wait at 2."
)
TABLE_ROWS = 8


def start_duel(app: "App", tournament: Tournament) -> None:
    """Open the tournament's next duel."""
    match = tournament.next_match
    assert match

    def warm_up() -> None:
        Arena([(0,)]).cars.move()

    app.load("Lining up", warm_up, lambda _: app.push(LiveDuel(app, tournament, match)), core=False)


class LiveDuel(Screen):
    def __init__(self, app: "App", tournament: Tournament, match: Match) -> None:
        super().__init__(app)
        self.tournament, self.match, self.bout = tournament, match, tournament.next_bout(match)
        self._liveries = liveries_of(tournament.entrants)
        self._pair = [self._liveries[entrant.name] for entrant in match.pair]
        self.yard = Yard(self.bout.arena, [livery.colour for livery in self._pair])
        self._seat = next((seat for seat in (0, 1) if match.pair[seat].is_human), None)
        self.outcome: Outcome | None = None
        self._controls, self.clock = Controls(app), Clock(self._is_driven)
        self._thinking, self._skipping = False, threading.Event()
        self._number = f"Duel {tournament.played + 1} of {tournament.duels}"

    def layout(self) -> None:
        bar, body = self.header("Waypoint duel", self._number)
        self._main_button(bar.right(200))
        self.clock.layout(self, bar)
        if self._seat is not None:
            sound_button(Toolbar(self, bar), self.app.sounds)
        self._lay_out_side(self.panel(body.right(300), radius=0))
        self.yard.show(body.rect)

    def handle(self, event: Event) -> None:
        self._controls.handle(event)
        self.clock.handle(event)

    def update(self, dt: float) -> None:
        self.clock.advance(dt, self._played_s + (CAR.period if self._thinking else 1))
        while self._played_s < self.clock.time_s and not (self.outcome or self._thinking):
            self._step(self._keys())

    def draw(self, surface: Surface) -> None:
        self.yard.draw(self.ui, self.clock.time_s)

    def draw_hud(self, ui: Painter) -> None:
        view = self.yard.camera.viewport
        foot = view.centerx, view.bottom - ui.px(10)
        self.yard.draw_score(ui, self._score, [livery.label for livery in self._pair])
        if self.outcome:
            ui.pill(self._verdict(self.outcome), view.center, theme.GOLD, size=30)
            if fault := next(filter(None, self.outcome.faults), None):
                ui.pill(shorten(fault, 110, placeholder="…"), foot, theme.RED, "midbottom", 14)
            return
        self.clock.draw(ui, view)
        if self._is_driven() and self.clock.time_s < 4:
            ui.pill(HELP, foot, anchor="midbottom", size=14)

    def resume(self) -> None:
        self._skipping.clear()

    def close(self) -> None:
        self._skipping.clear()
        self.bout.close()

    def _main_button(self, box: Rect) -> None:
        if self.outcome:
            words = "To the table" if self.tournament.is_over else "Next duel"
            Button(self, box, words, self._onward, icon="play", key="return", style="primary")
        else:
            tip, idle = "Play out every duel but your own, unseen", self._seat is None
            Button(self, box, "Skip ahead", self._skip, icon="skip", key="n", tip=tip, enabled=idle)

    def _lay_out_side(self, side: Space) -> None:
        self._score = side.top(176, gap=16)
        Label(self, side.bottom(84), RULES, 14, theme.MUTED, wrap=True)
        caption(self, side.top(18), "Points so far")
        for standing in self.tournament.table[:TABLE_ROWS]:
            row, livery = self.space(side.top(24)), self._liveries[standing.driver]
            Label(self, row.right(50), f"{standing.points:g}", 16, bold=True, anchor="midright")
            Label(self, row.rect, livery.label, 16, livery.colour)

    @property
    def _played_s(self) -> float:
        return self.yard.steps * CAR.period

    def _is_driven(self) -> bool:
        return self._seat is not None and not self.outcome

    def _keys(self) -> Command:
        if self._seat is None:
            return 0.0, 0.0
        cars = self.bout.arena.cars
        motion = [cars[name][self._seat].item() for name in ("speed", "slip", "yaw_rate")]
        return self._controls.command(CAR, self.yard.camera, self.yard.pose(self._seat), *motion)

    def _step(self, keys: Command) -> None:
        """A user's file may be slow or hang, so it is asked on a thread."""
        if any(entrant.script for entrant in self.match.pair):
            self._thinking = True
            self.background(lambda: self.bout.step(keys), self._stepped)
        else:
            self.bout.step(keys)
            self._stepped()

    def _stepped(self, _: object = None) -> None:
        self._thinking, before = False, self.yard.scores
        self.yard.note()
        if self._seat is not None and self.yard.scores[self._seat] > before[self._seat]:
            self.app.sounds.chime(record=False)
        if self.bout.is_over:
            self.outcome = self.bout.outcome
            self.tournament.record(self.match, self.outcome)
            self.refresh()

    def _verdict(self, outcome: Outcome) -> str:
        if outcome.points(0) == outcome.points(1):
            return "Both forfeit" if any(outcome.faults) else "A draw"
        winner, (low, high) = self._pair[int(outcome.points(1))], sorted(outcome.waypoints)
        how = "by forfeit" if any(outcome.faults) else f"{high}–{low}"
        return f"{winner.does('win')} {how}"

    def _skip(self) -> None:
        """A copy plays on, so that Esc on the spinner leads back to this duel."""
        ahead, self._skipping = self.tournament.copy(), threading.Event()

        def adopt(_: object) -> None:
            self.tournament.matches = ahead.matches
            self._onward()

        self._skipping.set()
        play = partial(ahead.play_unattended, self._skipping.is_set)
        self.app.load("Playing the duels", play, adopt, core=False)

    def _onward(self) -> None:
        self.app.pop()
        _carry_on(self.app, self.tournament)


def _carry_on(app: "App", tournament: Tournament) -> None:
    if not tournament.is_over:
        start_duel(app, tournament)
        return

    def again() -> None:
        app.pop()
        start_duel(app, tournament.again())

    app.push(TableScreen(app, "Waypoint duel", tournament, Onward("Play again", again)))
