"""Sets up a race or a league: the drivers, the tracks and the conditions."""

from functools import partial

from pygame import Rect

from cornracer.app.core import library, theme
from cornracer.app.core.car_choice import chosen_car
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.features.race_day.line_up import LineUpScreen
from cornracer.app.features.race_day.race_live import start_race
from cornracer.app.features.race_day.rivals import LAPS
from cornracer.app.features.race_day.wording import ABOUT_RULES, RULES
from cornracer.app.ui.car_picker import CarPicker, heading_of
from cornracer.app.ui.cards import paint_track_card
from cornracer.app.ui.conditions import ConditionsDialog, describe_conditions
from cornracer.app.ui.dialogs import Option
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.pickers import TrackPicker, autopilot_picker, describe
from cornracer.app.ui.widgets import Button, Label, Tile, choice, stepper
from cornracer.challenges.entrants import HUMAN
from cornracer.challenges.race import League
from cornracer.challenges.race.entrant import DriverLike, Entrant, entrants_of, shared_car
from cornracer.model.car import Car
from cornracer.track.model import Track

_GAP = "The built-in rival: it follows the gap", "target"


class RaceScreen(LineUpScreen):
    """The screen that sets up a race or a league."""

    def __init__(self, host: Host, league: League | None = None) -> None:
        """A `league` that is given starts at once."""
        plan = league or _race_on_chosen_track(host)
        first = partial(start_race, host, league) if league else None
        super().__init__(host, list(plan.entrants), first)
        self.tracks, self._pager = [setup.track for setup in plan.setups], Pager(self)
        self.laps, self.car, self.rules = plan.laps, plan.car, plan.contact
        self.conditions, self.seed = plan.setups[0].conditions, plan.setups[0].seed

    def layout(self) -> None:
        bar, room = self.page("Races and leagues", "One track is a race, more a league")
        self._lay_out_settings(bar)
        self._lay_out_tracks(room)

    def add(self, driver: DriverLike) -> None:
        self.entrants += entrants_of([driver], self.host.home, self.entrants)

    def about(self, entrant: Entrant) -> tuple[str, str]:
        return (describe(entrant.autopilot), "wheel") if entrant.autopilot else _GAP

    def pick_driver(self) -> None:
        first = [*self.own_drivers(), Option("gap", partial(self.add, "gap"), *_GAP)]
        car = shared_car(self.entrants, self.car)
        self.host.push(autopilot_picker(self.host, self.add, "Add a driver", car, first))

    def _lay_out_tracks(self, box: Rect) -> None:
        inside = self.panel(box, pad=20)
        top = self.space(inside.top(36, gap=12))
        Button(self, top.right(180), "Add a track", self._pick_track, icon="plus", key="t")
        shown = self._pager.shown(list(enumerate(self.tracks)), 6, top.right(150))
        Label(self, top.rect, "Tracks", 20, bold=True)
        shape = (
            (max(len(shown), 1), 1) if len(shown) <= 2 else (2, 2) if len(shown) <= 4 else (3, 2)
        )
        cards = self.space(inside.rect, gap=12).grid(*shape)
        for card, (index, track) in zip(cards, shown, strict=False):
            drop = partial(self._drop_track, index)
            Tile(self, card, partial(_paint_setup, index, track), drop, "Click to take it out")
        if not shown:
            Label(self, inside.rect, "Add a track to race on.", 17, theme.MUTED, anchor="center")

    def _lay_out_settings(self, bar: Space) -> None:
        laps, conditions = self.setting(bar, "Laps", 130), self.setting(bar, "Conditions", 250)
        stepper(self, laps, LAPS, lambda: self.laps, partial(setattr, self, "laps"))
        words = describe_conditions(self.conditions) or "Ideal"
        Button(self, conditions, words, self._pick_conditions, icon="settings", key="c", tip=words)
        car = shared_car(self.entrants, self.car)
        words = heading_of(car) if car else "Each track's own"
        tip = "Choose the car that everyone drives"
        Button(self, self.setting(bar, "Car", 220), words, self._pick_car, icon="car", tip=tip)
        tip = ". ".join(f"{RULES[rules]}: {about.lower()}" for rules, about in ABOUT_RULES.items())
        box, change = self.setting(bar, "When cars touch", 260), partial(setattr, self, "rules")
        choice(self, box, RULES, lambda: self.rules, change, tip)
        words = "Start the league" if len(self.tracks) > 1 else "Start the race"
        self.start_button(bar, words, self._start, bool(self.entrants and self.tracks))

    def _pick_track(self) -> None:
        car = shared_car(self.entrants, self.car)
        self.host.push(TrackPicker(self.host, self.tracks.append, "Add a track", car))

    def _pick_car(self) -> None:
        car = shared_car(self.entrants, self.car)
        self.host.push(CarPicker(self.host, lambda car, _: self._set_car(car), car, self.tracks))

    def _set_car(self, car: Car) -> None:
        self.car = car
        out = [e for e in self.entrants if e.autopilot and not library.can_drive(e.autopilot, car)]
        self.entrants = [entrant for entrant in self.entrants if entrant not in out]
        if out:
            names = ", ".join(entrant.name for entrant in out)
            self.host.toast(f"Taken out, as unable to drive the {car.title}: {names}.")

    def _drop_track(self, index: int) -> None:
        del self.tracks[index]
        self.refresh()

    def _pick_conditions(self) -> None:
        done = partial(setattr, self, "conditions")
        self.host.push(ConditionsDialog(self.host, self.conditions, done))

    def _start(self) -> None:
        settings = self.laps, self.conditions, self.seed, self.car, self.rules
        start_race(self.host, League(self.entrants, self.tracks, *settings))


def _race_on_chosen_track(host: Host) -> League:
    """Return a race of the user, an autopilot for the chosen car, and the built-in rival."""
    home = host.home
    track = library.chosen_track(home, host.profile)
    rookie = home.autopilots.load("rookie")
    car = chosen_car(host, track)
    rival = rookie if rookie.vehicle == car else library.best_autopilot(home, track, car)
    entrants = entrants_of([HUMAN, *filter(None, [rival]), "gap"], home)
    return League(entrants, [track], car=None if car == track.car else car)


def _paint_setup(index: int, track: Track, ui: Painter, box: Rect, hovered: bool) -> None:
    picture = paint_track_card(track, ui, box, hovered).inflate(-ui.px(16), -ui.px(16))
    ui.pill(f"Race {index + 1}", picture.topleft, anchor="topleft", size=13)
    if hovered:
        ui.pill("Take out", picture.topright, theme.RED, "topright", 13)
