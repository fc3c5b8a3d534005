"""The duels of a round robin, one after another, to watch or to play."""

import threading
from functools import partial
from textwrap import shorten

from pygame import Event, Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Host, UnsavedWork
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.features.race_day.arena_view import ArenaView
from cornracer.app.features.race_day.clock import Clock
from cornracer.app.features.race_day.liveries import liveries_of
from cornracer.app.features.race_day.standings import unsaved_table
from cornracer.app.features.race_day.table import MainButton, TableScreen
from cornracer.app.ui.controls import HELP, Controls
from cornracer.app.ui.playback_controls import sound_button
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Button, Label, caption
from cornracer.challenges.duel import Tournament
from cornracer.challenges.duel.arena import CAR, Arena, Command
from cornracer.challenges.duel.single_duel import Outcome
from cornracer.challenges.duel.tournament import Match

RULES = (
    "The first car to reach waypoint 1 scores, and both move on. "
    "If you cannot get there first, go and wait at 2."
)
TABLE_ROWS = 8


def start_duel(host: Host, tournament: Tournament, instead: bool = False) -> None:
    """Open the next duel. With `instead`, it replaces the top screen once it is ready."""
    show = host.replace if instead else host.push
    match = tournament.next_match
    assert match

    def warm_up() -> None:
        Arena([(0,)]).cars.move()

    host.load(
        "Lining up",
        warm_up,
        lambda _: show(LiveDuel(host, tournament, match)),
        needs_simulator=False,
    )


class LiveDuel(Screen):
    """The screen that plays one duel of a round robin."""

    def __init__(self, host: Host, tournament: Tournament, match: Match) -> None:
        super().__init__(host)
        self.tournament, self.match, self.duel = tournament, match, tournament.next_duel(match)
        self._liveries = liveries_of(tournament.entrants)
        self._pair = [self._liveries[entrant.name] for entrant in match.pair]
        self.arena_view = ArenaView(self.duel.arena, [livery.colour for livery in self._pair])
        self._seat = next((seat for seat in (0, 1) if match.pair[seat].is_human), None)
        self.outcome: Outcome | None = None
        self._controls, self.clock = Controls(host), Clock(self._is_driven)
        self._thinking, self._skipping = False, threading.Event()
        self._number = f"Duel {tournament.played + 1} of {tournament.duels}"

    def layout(self) -> None:
        bar, body = self.header("Waypoint duel", self._number)
        self._main_button(bar.right(200))
        self.clock.layout(self, bar)
        if self._seat is not None:
            sound_button(Toolbar(self, bar), self.host.sounds)
        self._lay_out_side(self.panel(body.right(300), radius=0))
        self.arena_view.show(body.rect)

    def handle(self, event: Event) -> None:
        self._controls.handle(event)
        self.clock.handle(event)

    def update(self, dt: float) -> None:
        self.clock.advance(dt, self._played_s + (CAR.period if self._thinking else 1))
        while self._played_s < self.clock.time_s and not (self.outcome or self._thinking):
            self._step(self._keys())

    def draw(self, surface: Surface) -> None:
        self.arena_view.draw(self.ui, self.clock.time_s)

    def draw_hud(self, ui: Painter) -> None:
        view = self.arena_view.camera.viewport
        foot = view.centerx, view.bottom - ui.px(10)
        self.arena_view.draw_score(ui, self._score, [livery.label for livery in self._pair])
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
        self.clock.pause_if_driven()
        self._controls = Controls(self.host)  # a button may have been let go meanwhile

    def unsaved_work(self) -> UnsavedWork | None:
        has_table = self.tournament.played and self.tournament.duels > 1
        return unsaved_table(self.host, self.tournament) if has_table else None

    def close(self) -> None:
        self._skipping.clear()
        self.duel.close()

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
        return self.arena_view.steps * CAR.period

    def _is_driven(self) -> bool:
        return self._seat is not None and not self.outcome

    def _keys(self) -> Command:
        if self._seat is None:
            return 0.0, 0.0
        cars = self.duel.arena.cars
        motion = [cars[name][self._seat].item() for name in ("speed", "slip", "yaw_rate")]
        return self._controls.command(
            CAR, self.arena_view.camera, self.arena_view.pose(self._seat), *motion
        )

    def _step(self, keys: Command) -> None:
        """A user's file may be slow or hang, so it is asked on a thread."""
        if any(entrant.script for entrant in self.match.pair):
            self._thinking = True
            self.background(lambda: self.duel.step(keys), self._stepped)
        else:
            self.duel.step(keys)
            self._stepped()

    def _stepped(self, _: object = None) -> None:
        self._thinking, before = False, self.arena_view.scores
        self.arena_view.record_step()
        if self._seat is not None and self.arena_view.scores[self._seat] > before[self._seat]:
            self.host.sounds.chime(record=False)
        if self.duel.is_over:
            self.outcome = self.duel.outcome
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
        self.host.load("Playing the duels", play, adopt, needs_simulator=False)

    def _onward(self) -> None:
        host, tournament = self.host, self.tournament
        if not tournament.is_over:
            start_duel(host, tournament, instead=True)
            return
        again = MainButton("Play again", lambda: start_duel(host, tournament.again(), instead=True))
        host.replace(TableScreen(host, "Waypoint duel", tournament, again, tournament.duels == 1))
