"""A race with contact as it happens."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from pygame import Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Action, Host
from cornracer.app.core.painter import Painter, lap_time
from cornracer.app.features.race_day.contact_field import KNOCKS, ContactField
from cornracer.app.features.race_day.field import LINGER_S
from cornracer.app.features.race_day.live import LiveField
from cornracer.app.features.race_day.trouble import Trouble
from cornracer.app.features.race_day.wording import ABOUT_RULES, verdict
from cornracer.app.ui.conditions import describe_conditions
from cornracer.app.ui.controls import HELP
from cornracer.app.ui.gauges import draw_result
from cornracer.app.ui.playback_controls import sound_button
from cornracer.app.ui.toolbar import Toolbar
from cornracer.challenges.race import League
from cornracer.challenges.race.contact_race import ContactRace, RaceCar, RaceEvent
from cornracer.store.friends import Ghost
from cornracer.store.laps import best_lap_of, best_time

LEAD_S = 0.03  # that a race on a thread is driven ahead of the picture, which is two frames
SLOW_THINKING_S = 0.5  # after which the user is told why the race stands still
SHAKE = 7  # design units that the hardest knock moves the picture by

OnOver = Callable[[ContactRace], object]


def start_contact_race(
    host: Host, league: League, over: OnOver, friend: Ghost | None = None, instead: bool = False
) -> None:
    """Open the league's next race. Once that is scored, `over` must replace its screen."""
    show = host.replace if instead else host.push

    def begin(race: ContactRace) -> None:
        show(LiveContactRace(host, league, race, over, friend))

    host.load("Lining up", league.start_contact_race, begin, needs_heats=True)


class LiveContactRace(LiveField[RaceCar], ContactField):
    """The screen on which a race with contact is driven or watched."""

    def __init__(
        self, host: Host, league: League, record: ContactRace, over: OnOver, friend: Ghost | None
    ) -> None:
        super().__init__(league, host, record, friend)
        self._over, self.trouble = over, Trouble(self.track, self.world.car.length)
        self._known_s, self._heard = 0.0, 0  # the time simulated, and the events reacted to
        self._thinking_s: float | None = None  # for how long the thread has had the race
        self._wants_help, self._person_ended_s = False, math.inf
        self._counted = 0  # the number of the countdown that was last heard

    def window_title(self) -> str:
        return f"Race on {self.track.name}"

    def layout(self) -> None:
        about = describe_conditions(self.actual_conditions) or ABOUT_RULES[self.setup.contact]
        bar, body = self.header(self.track.name, about)
        tools = Toolbar(self, bar)
        tools.add("Give up" if self.human else "To the result", "skip", "n", self._skip)
        tools.gap()
        self.view_buttons(bar, "Follow a car")
        self.clock.layout(self, bar, with_pace=not self.human)
        if self.human:
            sound_button(tools, self.host.sounds)
            tools.add("Restart", "restart", "r", self._restart)
            tip = "Put your car back on the road, facing the right way"
            tools.add("Put me back", "undo", "b", self._ask_help, tip, enabled=self._is_racing)
        self.lay_out_field(body)

    def close(self) -> None:
        super().close()
        self.record.close()

    def focus(self) -> RaceCar:
        return self.human or super().focus()

    def update(self, dt: float) -> None:
        clock, is_free = self.clock, self._thinking_s is None
        clock.advance(dt, math.inf if is_free or self._skipping else self._known_s)
        if self._thinking_s is not None:
            self._thinking_s += dt
        elif self.record.is_over:
            if self._skipping or clock.time_s > self._known_s + LINGER_S:
                self.league.score_contact_race(self.record)
                self._over(self.record)
                return
        elif self._skipping or clock.time_s > self._person_ended_s + LINGER_S:
            self._skipping = True
            self._on_thread(partial(self.record.finish, lambda: not self._stop.is_set()))
        elif not clock.paused:
            self._drive(dt)
        self.race.show(min(clock.time_s, self._known_s))
        self.chase(self.race.speed(self.focus()), dt, clock.pace)
        if self.human and not clock.paused:
            self._make_sounds()

    def _is_racing(self) -> bool:
        return self._is_driven() and self.clock.time_s > 0 and not self.clock.paused

    def _drive(self, dt: float) -> None:
        """Simulate up to the clock: on a thread if a driver's thinking might hold up a frame."""
        record, clock = self.record, self.clock
        if not record.has_planners:
            while self._known_s < clock.time_s and not record.is_over:
                record.step(*self._command())
                self._take_stock()
        elif (until_s := clock.time_s + (dt + LEAD_S) * clock.pace) > self._known_s:
            self._on_thread(partial(self._step_until, until_s, self._command()))

    def _step_until(self, time_s: float, command: tuple[float, float]) -> None:
        while self.record.time_s < time_s and not (self.record.is_over or self._stop.is_set()):
            self.record.step(*command)

    def _on_thread(self, work: Action) -> None:
        self._thinking_s = 0.0
        self.background(work, lambda _: self._take_stock())

    def _command(self) -> tuple[float, float]:
        """Return the person's steering angle and target speed, after any help that they need."""
        if not self.human or self.human.result:
            return 0.0, 0.0
        if (self._wants_help or self.trouble.needs_help) and self.record.put_back(self.human):
            self._wants_help = False
            self.trouble.clear()
            return 0.0, 0.0
        heat, state = self.record.heat, self.human.state()
        slip, yaw_rate = (float(heat[name][self.human.slot]) for name in ("slip", "yaw_rate"))
        car = self.world.car
        return self._controls.command(car, self.camera, state[:3], state.speed, slip, yaw_rate)

    def _take_stock(self) -> None:
        """React to what has been simulated since the last call."""
        passed_s, events = self.record.time_s - self._known_s, self.record.events[self._heard :]
        self._known_s, self._thinking_s = self.record.time_s, None
        self._heard += len(events)
        if self.human:
            self.trouble.note(self.human.state(), self._controls.pedal, passed_s)
            self._react(self.human, [event for event in events if event.car is self.human])

    def _react(self, me: RaceCar, events: Sequence[RaceEvent]) -> None:
        sounds = self.host.sounds
        for event in events:
            if event.kind in KNOCKS:
                sounds.knock(self.hardness(event))
            elif event.kind == "lap":
                self._count_lap(me)
            elif event.kind == "end":
                self._person_ended_s = event.decision * self.race.period
                if me.result and me.result.outcome == "crashed":
                    sounds.crash()

    def _count_lap(self, me: RaceCar) -> None:
        """Only a clean lap can be a personal best, and not the first, which began on the grid."""
        laps, car, lap_s = self.host.home.best_laps, self.world.car, me.lap_s[-1]
        counts = len(me.lap_s) > 1 and me.clean_laps[-1]
        is_record = counts and lap_s < (best_time(laps.load(self.track, car)) or math.inf)
        self.host.sounds.chime(is_record or bool(me.result and self.record.order()[0] is me))
        if is_record:
            self.host.toast(f"A new personal best: {self.against_ideal(lap_s)}")
        if counts:
            lap = best_lap_of(me.trail, car.period, sum(me.lap_s[:-1]), lap_s)
            laps.save(self.track, car, True, lap)

    def _make_sounds(self) -> None:
        sounds, count = self.host.sounds, math.ceil(max(-self.clock.time_s, 0))
        if count != self._counted:
            self._counted = count
            sounds.beep(high=not count)
        if self.human and self._is_driven():
            share = abs(self.race.speed(self.human)) / self.world.car.top_speed
            sounds.engine(share, max(self._controls.pedal, 0), 0)

    def draw(self, surface: Surface) -> None:
        steady = self.camera.centre
        for event, age in self.knocks() if self.chasing and not self.clock.paused else ():
            if event.car is self.human and self._is_driven():
                reach_m = self.px(SHAKE) * self.hardness(event) * (1 - age) ** 2 / self.camera.scale
                self.camera.centre = steady + reach_m * np.sin([17 * age, 23 * age])
        super().draw(surface)
        self.camera.centre = steady

    def draw_hud(self, ui: Painter) -> None:
        view, me = self.camera.viewport, self.human
        super().draw_hud(ui)
        self.clock.draw(ui, view)
        if me and (result := self.race.result(me)):
            has_finished = result.time_s is not None
            detail = f"Your time: {lap_time(result.time_s)}" if has_finished else "R tries again"
            colour = theme.GOLD if has_finished else theme.RED
            draw_result(ui, view, verdict(result, self.place_of(me)), detail, colour)
        elif self._is_racing() and self.trouble.is_wrong_way:
            draw_result(ui, view, "Wrong way!", "Turn round, or press B to be put back", theme.RED)
        elif self._is_racing() and self.trouble.is_stuck:
            detail = "Hold the Down arrow to reverse, or press B to be put back"
            draw_result(ui, view, "Stuck?", detail, theme.TEXT)
        self.draw_hint(ui, self._hint())

    def _hint(self) -> str:
        if (self._thinking_s or 0) > SLOW_THINKING_S:
            return (
                "Waiting for the others to finish…" if self._skipping else "A driver is thinking…"
            )
        if self._is_racing() and self.record.is_slowed:
            return "Walls slow you down. Steer away, and brake before a bend!"
        return HELP if self._is_driven() and self.clock.time_s < 4 else ""

    def _ask_help(self) -> None:
        self._wants_help = True

    def _skip(self) -> None:
        self._skipping = True

    def _restart(self) -> None:
        start_contact_race(self.host, self.league, self._over, self.friend, instead=True)
