"""A league's races as they happen. Without contact, rivals are driven ahead on threads."""

import math
from functools import partial

from cornracer.app.core.host import Host
from cornracer.app.core.painter import Painter
from cornracer.app.core.typesetting import shortened
from cornracer.app.features.race_day.clock import Clock
from cornracer.app.features.race_day.contact_live import start_contact_race
from cornracer.app.features.race_day.field import LINGER_S
from cornracer.app.features.race_day.live import LiveField
from cornracer.app.features.race_day.result import Onward, ResultDialog
from cornracer.app.features.race_day.standings import unsaved_table
from cornracer.app.features.race_day.table import MainButton, TableScreen
from cornracer.app.ui.conditions import describe_conditions
from cornracer.app.ui.controls import HELP
from cornracer.app.ui.gauges import draw_result
from cornracer.app.ui.playback_controls import sound_button
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Button
from cornracer.challenges.race import League
from cornracer.challenges.race.contact_race import ContactRace
from cornracer.challenges.race.racer import Racer

LEAD_S = 2.0  # of watching, that a rival is driven ahead; more would starve the picture


def start_race(host: Host, league: League, instead: bool = False) -> None:
    """Open the league's next race. With `instead`, it replaces the top screen once it is ready."""
    if league.contact:
        start_contact_race(host, league, partial(_show_result, host, league), instead=instead)
        return
    show = host.replace if instead else host.push
    host.load("Lining up", league.line_up, lambda racers: show(LiveRace(host, league, racers)))


def _show_result(host: Host, league: League, race: ContactRace) -> None:
    table = Onward("Points table", "trophy", "t", partial(_show_table, host, league))
    if len(league.setups) > 1:
        host.replace(ResultDialog(host, race, [table], unsaved=unsaved_table(host, league)))
    else:
        again = Onward(
            "Race again", "restart", "r", partial(start_race, host, league.again(), True)
        )
        host.replace(ResultDialog(host, race, [again, table]))


def _show_table(host: Host, league: League) -> None:
    def onward() -> None:
        start_race(host, league.again() if league.is_over else league, instead=True)

    words = "Race again" if league.is_over else "Next race"
    single = len(league.setups) == 1
    title = "Result" if single else "League table"
    host.replace(TableScreen(host, title, league, MainButton(words, onward), single))


class LiveRace(LiveField[Racer]):
    """The screen that shows one race of a league without contact."""

    def __init__(self, host: Host, league: League, racers: list[Racer]) -> None:
        super().__init__(league, host, racers[0].simulator.world, league.next_setup, racers)
        for racer in self.race.unfinished_rivals:
            self.background(
                partial(racer.run, partial(self._wait_for_clock, racer)), lambda _: None
            )

    def layout(self) -> None:
        bar, body = self.header(
            self.track.name, describe_conditions(self.actual_conditions) or "Race"
        )
        Button(self, bar.right(180, gap=16), "To the result", self._skip, icon="skip", key="n")
        self.view_buttons(bar, "Chase a car")
        self.clock.layout(self, bar)
        if self.human:
            sound_button(Toolbar(self, bar), self.host.sounds)
            Button(self, bar.right(136), "Restart", self._restart, icon="restart", key="r")
        self.lay_out_field(body)

    def update(self, dt: float) -> None:
        race = self.race
        self.clock.advance(dt, race.known_s)
        if self.human and self._is_driven() and not self.clock.paused:
            self._drive(self.human)
        race.show(self.clock.time_s)
        self.chase(race.speed(self.focus()), dt, self.clock.pace)
        if race.time_s >= race.end_s + LINGER_S or (self._skipping and race.end_s < math.inf):
            self.league.score(race.racers)
            _show_table(self.host, self.league)

    def draw_hud(self, ui: Painter) -> None:
        race, view, focus, league = self.race, self.camera.viewport, self.focus(), self.league
        self.draw_figures(ui, "Race", f"{len(league.results) + 1}/{len(league.setups)}")
        self.clock.draw(ui, view)
        if focus is self.human and race.result(focus) and not self.clock.paused:
            words, colour = self.standing(focus)
            draw_result(ui, view, words, "R tries again, and N goes to the result", colour)
        self.draw_hint(ui, self._hint())

    def _wait_for_clock(self, racer: Racer) -> bool:
        """Called on the rival's thread. Says whether the race is still on."""
        while not (self._skipping or self._stop.is_set()):
            if self.race.driven_s(racer) < self.race.time_s + LEAD_S * self.clock.speed:
                break
            self._stop.wait(0.1)
        return not self._stop.is_set()

    def _drive(self, human: Racer) -> None:
        while not human.result and self.race.driven_s(human) < self.clock.time_s:
            self._controls.drive(human.simulator, self.camera)
            human.step()
        if not human.result:
            share = abs(human.trail[-1].speed) / self.world.car.top_speed
            self.host.sounds.engine(share, max(self._controls.pedal, 0), 0)
        elif human.result.outcome == "finished":
            self.host.sounds.chime(record=False)
        else:
            self.host.sounds.crash()

    def focus(self) -> Racer:
        """Return the user's car while it drives or has just stopped, and else the usual one."""
        if self.human and self.race.time_s < self.race.driven_s(self.human) + LINGER_S:
            return self.human
        return super().focus()

    def _hint(self) -> str:
        for racer in self.race.unfinished_rivals:
            if self._skipping or self.race.driven_s(racer) <= self.clock.time_s:
                return f"Waiting for {shortened(self.livery(racer).label)} to decide…"
        return HELP if self._is_driven() and self.clock.time_s < 4 else ""

    def _restart(self) -> None:
        assert self.human
        seat = self.race.racers.index(self.human)
        self.human = self.race.racers[seat] = Racer(self.human.entrant, self.setup)
        self.clock, self._skipping, self.watched = Clock(self._is_driven), False, None
        self.race.show(0.0)
        self.set_chasing(self.chasing)
        self.refresh()

    def _skip(self) -> None:
        self._skipping = True
        if self.human and not self.human.result:
            self.human.end("retired")
