"""Sets up a race or a league: the drivers, the tracks and the conditions."""

from functools import partial
from typing import TYPE_CHECKING

from pygame import Rect

from cornracer.app.challenges.race_live import start_race
from cornracer.app.challenges.race_parts import Roster, human_option, script_option, setting
from cornracer.app.screen import Screen
from cornracer.app.ui import theme
from cornracer.app.ui.cards import paint_track_card
from cornracer.app.ui.conditions import ConditionsDialog, describe_conditions
from cornracer.app.ui.dialogs import Option, Pager
from cornracer.app.ui.painter import Painter
from cornracer.app.ui.pickers import TrackPicker, autopilot_picker, describe
from cornracer.app.ui.widgets import Button, Label, Tile, stepper
from cornracer.challenges.entrants import HUMAN
from cornracer.challenges.race import League
from cornracer.challenges.race.entrant import DriverLike, Entrant, entrants_of, shared_car
from cornracer.conditions import IDEAL
from cornracer.track.model import Track

if TYPE_CHECKING:
    from cornracer.app.shell import App

LAPS = (1, 2, 3, 5, 10, 20)
_GAP = "The built-in rival: it follows the gap"


class RaceScreen(Screen):
    def __init__(self, app: "App", league: League | None = None) -> None:
        """A `league` that is given starts at once."""
        super().__init__(app)
        self._roster, self._pager = Roster(self, self._pick_driver, self._remove), Pager(self)
        self._waiting = league
        if league:
            self.entrants, self.tracks = list(league.entrants), [f.track for f in league.fixtures]
            self.laps, self.conditions, self.seed = league.fixtures[0][2:]
        else:
            self.entrants = entrants_of([HUMAN, "rookie", "gap"], app.home)
            self.tracks = [app.home.tracks.load(name) for name in ("oval", "clover")]
            self.laps, self.conditions, self.seed = 1, IDEAL, 0

    def layout(self) -> None:
        _, body = self.header("Races and leagues", "One track is a race, more a league")
        page = self.space(body.rect, pad=20, gap=16)
        self._layout_settings(page.bottom(96))
        self._roster.layout(page.left(420), [_about(entrant) for entrant in self.entrants])
        self._layout_tracks(page.rect)

    def update(self, dt: float) -> None:
        if league := self._waiting:
            self._waiting = None
            start_race(self.app, league)

    def _layout_tracks(self, box: Rect) -> None:
        inside = self.panel(box, pad=20)
        top = self.space(inside.top(36, gap=12))
        Button(self, top.right(180), "Add a track", self._pick_track, icon="plus", key="t")
        shown = self._pager.shown(list(enumerate(self.tracks)), 6, top.right(150))
        Label(self, top.rect, "Tracks", 20, bold=True)
        shape = (2, 1) if len(shown) <= 2 else (2, 2) if len(shown) <= 4 else (3, 2)
        cards = self.space(inside.rect, gap=12).grid(*shape)
        for card, (index, track) in zip(cards, shown, strict=False):
            drop = partial(self._drop_track, index)
            Tile(self, card, partial(_paint_fixture, index, track), drop, "Click to take it out")
        if not shown:
            Label(self, inside.rect, "Add a track to race on.", 17, theme.MUTED, anchor="center")

    def _layout_settings(self, box: Rect) -> None:
        bar = self.panel(box, pad=18)
        laps = setting(self, bar, "Laps", 140)
        stepper(self, laps, LAPS, lambda: self.laps, partial(setattr, self, "laps"))
        Button(
            self,
            setting(self, bar, "Conditions", 420),
            lambda: describe_conditions(self.conditions) or "Ideal",
            self._pick_conditions,
            icon="settings",
            key="c",
        )
        Button(
            self,
            bar.right(260),
            "Start the league" if len(self.tracks) > 1 else "Start the race",
            self._start,
            icon="flag",
            key="return",
            style="primary",
            enabled=bool(self.entrants and self.tracks),
            size=18,
        )

    def _pick_driver(self) -> None:
        first = [
            human_option(partial(self.add, HUMAN)),
            Option("gap", partial(self.add, "gap"), _GAP, "target"),
            script_option(self, self.add),
        ]
        first = first[any(entrant.is_human for entrant in self.entrants) :]
        car = shared_car(self.entrants)
        self.app.push(autopilot_picker(self.app, self.add, "Add a driver", car, first))

    def add(self, driver: DriverLike) -> None:
        self.entrants += entrants_of([driver], self.app.home, self.entrants)

    def _remove(self, index: int) -> None:
        del self.entrants[index]
        self.refresh()

    def _pick_track(self) -> None:
        car = shared_car(self.entrants)
        self.app.push(TrackPicker(self.app, self.tracks.append, "Add a track", car))

    def _drop_track(self, index: int) -> None:
        del self.tracks[index]
        self.refresh()

    def _pick_conditions(self) -> None:
        done = partial(setattr, self, "conditions")
        self.app.push(ConditionsDialog(self.app, self.conditions, done))

    def _start(self) -> None:
        start_race(
            self.app, League(self.entrants, self.tracks, self.laps, self.conditions, self.seed)
        )


def _about(entrant: Entrant) -> tuple[str, str, str]:
    if entrant.autopilot:
        return entrant.name, describe(entrant.autopilot), "wheel"
    if entrant.script:
        return entrant.name, "A Python driver", "file"
    return entrant.name, *(("At the keys", "person") if entrant.is_human else (_GAP, "target"))


def _paint_fixture(index: int, track: Track, ui: Painter, box: Rect, hovered: bool) -> None:
    picture = paint_track_card(track, ui, box, hovered).inflate(-ui.px(16), -ui.px(16))
    ui.pill(f"Race {index + 1}", picture.topleft, anchor="topleft", size=13)
    if hovered:
        ui.pill("Take out", picture.topright, theme.RED, "topright", 13)
