"""The way into a quick race: choose how strong the rivals are, race them, and move up."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from functools import partial

from pygame import Rect

from cornracer.app.core import library, theme
from cornracer.app.core.car_choice import chosen_car
from cornracer.app.core.host import Host
from cornracer.app.core.painter import Painter, lap_time
from cornracer.app.features.race_day.contact_live import start_contact_race
from cornracer.app.features.race_day.result import Onward, ResultDialog
from cornracer.app.features.race_day.wording import ABOUT_RULES, RULES
from cornracer.app.ui.dialogs import Dialog, Option, paint_option
from cornracer.app.ui.widgets import Label, Tile, choice, stepper
from cornracer.challenges.entrants import HUMAN
from cornracer.challenges.race import League
from cornracer.challenges.race.contact_race import ContactRace
from cornracer.challenges.race.entrant import Entrant, entrants_of
from cornracer.challenges.race.racer import ContactRules
from cornracer.challenges.race.strengths import (
    Strength,
    lapping_champions,
    saved_champions,
    strengths_on,
)
from cornracer.evolve.generation import Generation
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.sim.heat_state import MOST_CARS
from cornracer.store.friends import Ghost
from cornracer.track.model import Track

LAPS = (1, 2, 3, 5, 10, 20)
USUAL_RACE_S = 130.0  # about how long the slowest rivals take, at the number of laps first offered


@dataclasses.dataclass
class QuickRace:
    """A person's races on one track against rivals of several strengths."""

    host: Host
    track: Track
    car: Car
    strengths: list[Strength]  # the weakest first
    conditions: Conditions
    seed: int
    friend: Ghost | None
    laps: int
    level: int = 0  # the index of the chosen strength
    rules: ContactRules = "bump"

    def start(self, level: int) -> None:
        """Open a race in the top screen's place.

        The person starts last, with cars to pass. Under strict rules they start first, or holding
        the throttle would put them out against the car ahead.
        """
        self.level, rivals, me = level, self.strengths[level].field, Entrant(HUMAN)
        field = [me, *rivals] if self.rules == "strict" else [*rivals, me]
        league = League(
            field, [self.track], self.laps, self.conditions, self.seed, self.car, self.rules
        )
        start_contact_race(self.host, league, self._show_result, self.friend, instead=True)

    def _show_result(self, race: ContactRace) -> None:
        assert race.human
        result, level, host = race.results[race.human.slot], self.level, self.host
        onward = [
            Onward("Race again", "restart", "r", partial(self.start, level)),
            Onward("Change the race", "settings", "c", lambda: host.replace(RivalsDialog(self))),
        ]
        advice, name = "", self.strengths[level].name
        if result.time_s is None or result.position != 1:
            if result.wall_hits:
                advice = "Walls cost time. Brake with the Down arrow before a bend, and then steer."
        elif level + 1 < len(self.strengths):
            harder = self.strengths[level + 1].name
            advice = f"You won on {name}. Are you ready for {harder}?"
            onward.insert(0, Onward(f"Race {harder}", "flag", "", partial(self.start, level + 1)))
        else:
            advice = f"You won on {name}, the hardest here. Can you evolve a quicker car?"
        host.replace(ResultDialog(host, race, onward, self.friend, advice))


class RivalsDialog(Dialog):
    """Asks for the strength of the rivals, the laps and the rules."""

    def __init__(self, quick: QuickRace) -> None:
        super().__init__(quick.host)
        self.quick = quick

    @classmethod
    def prepare(
        cls,
        host: Host,
        track: Track | None = None,
        champion: Autopilot | None = None,
        conditions: Conditions = IDEAL,
        seed: int = 0,
        history: Sequence[Generation] | None = None,
        shared: Sequence[Autopilot] = (),
        friend: Ghost | None = None,
    ) -> Callable[[], "RivalsDialog"]:
        """Time the rivals up to `champion`, whose run has this `history` or else is a saved one.

        Without a track it is the chosen one, with the user's best autopilot there. Autopilots that
        a friend has `shared`, `champion` first, race together. The `friend`'s ghost drives along.
        """
        home, pilots = host.home, library.autopilot_entries(host.home)
        if track is None:
            track = library.chosen_track(home, host.profile)
            own = [entry for entry in pilots if not entry.shipped]
            champion = next(iter(library.evolved_on(track, chosen_car(host, track), own)), None)
        car = champion.vehicle if champion else chosen_car(host, track)
        earlier = []
        if champion:
            earlier = (
                lapping_champions(champion, history) if history else saved_champions(home, champion)
            )
        shipped = _in_car([entry.item for entry in pilots if entry.item and entry.shipped], car)
        strengths = strengths_on(track, car, shipped, champion, earlier)
        slowest_s = max(one.lap_s or 0 for one in strengths) or USUAL_RACE_S
        laps = min(max(round(USUAL_RACE_S / slowest_s), 1), 3)
        quick = QuickRace(host, track, car, strengths, conditions, seed, friend, laps)
        if shared:
            quick.level = 0 if strengths[0].lap_s is None else len(strengths) - 1  # the champion's
            field = entrants_of(_in_car(shared, car)[: MOST_CARS - 1], home)
            strengths[quick.level] = strengths[quick.level]._replace(field=field)
        return partial(cls, quick)

    def layout(self) -> None:
        quick, count = self.quick, len(self.quick.strengths)
        height = 208 + 64 * count + 44 * quick.track.closed
        inside = self.frame(f"Race on {quick.track.name}", 680, height)
        for level, strength in enumerate(quick.strengths):
            pick = self.shortcuts[str(level + 1)] = partial(setattr, quick, "level", level)
            Tile(self, inside.top(58, gap=6), partial(self._paint, level, strength), pick)
        for key, step in (("up", -1), ("down", 1)):
            self.shortcuts[key] = partial(self._move, step)
        inside.top(0)
        if quick.track.closed:
            box = self.space(self.row(inside, "Laps")).left(140)
            stepper(self, box, LAPS, lambda: quick.laps, partial(setattr, quick, "laps"))
        row = self.space(self.row(inside, "When cars touch"))
        rules = {rule: words for rule, words in RULES.items() if rule}
        choice(self, row.left(190), rules, lambda: quick.rules, partial(setattr, quick, "rules"))
        Label(self, row.rect, lambda: ABOUT_RULES[quick.rules], 14, theme.MUTED)
        self.main_button(inside, "Start the race", lambda: quick.start(quick.level))

    def _move(self, step: int) -> None:
        self.quick.level = (self.quick.level + step) % len(self.quick.strengths)

    def _paint(self, level: int, strength: Strength, ui: Painter, box: Rect, hovered: bool) -> None:
        is_chosen = level == self.quick.level
        if is_chosen:
            ui.panel(box.inflate(2 * ui.px(2), 2 * ui.px(2)), theme.GOLD, 12)
        icon = "check" if is_chosen else "car"
        option = Option(strength.name, lambda: None, describe_strength(strength), icon)
        paint_option(option, ui, box, hovered or is_chosen)
        if strength.lap_s:
            at = box.right - ui.px(16), box.centery - ui.px(10)
            ui.text(f"{lap_time(strength.lap_s)} a lap", at, 15, anchor="midright")


def describe_strength(strength: Strength) -> str:
    """Return who drives the car to beat, such as "generation 3, slowed to 60 km/h"."""
    first = strength.field[0]
    words = f"The car to beat: {first.autopilot.name if first.autopilot else 'the built-in rival'}"
    if strength.lap_s is None:
        return f"{words}, which cannot get round yet"
    if first.speed_limit < math.inf:
        return f"{words}, slowed down to {first.speed_limit * 3.6:.0f} km/h"
    return words


def _in_car(autopilots: Sequence[Autopilot], car: Car) -> list[Autopilot]:
    return [one.in_car(car) for one in autopilots if library.can_drive(one, car)]
