"""The dialog that sets up a new run."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.ui.conditions import condition_rows
from cornracer.app.ui.dialogs import Dialog, Option
from cornracer.app.ui.inputs import TextField
from cornracer.app.ui.pickers import TrackPicker, autopilot_picker
from cornracer.app.ui.widgets import Button, choice, stepper
from cornracer.base.errors import CornRacerError
from cornracer.evolve.settings import Settings, random_seed
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import car_named
from cornracer.model.laws import DEFAULT_LAW, LAWS
from cornracer.track.model import Track

_CHANCES = (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
# A field of `Settings`: its name, its steps, how a value reads, and what it means.
_NUMBERS: dict[str, tuple[str, Sequence[float], str, str]] = {
    "population": (
        "Population",
        (10, 20, 50, 100, 200, 500, 1000, 2000, 5000),
        "{:,} cars",
        "More cars find more, and take longer",
    ),
    "mutation": ("Mutation", _CHANCES, "{:.0%}", "The chance that each gene of a child changes"),
    "crossover": ("Crossover", _CHANCES, "{:.0%}", "The chance that a child mixes two parents"),
    "tournament": (
        "Tournament size",
        (1, 2, 3, 4, 5, 7, 10, 20),
        "{}",
        "Cars in each contest to be a parent. With more, the best take over sooner",
    ),
    "generated": (
        "Random tracks",
        (0, 2, 5, 10, 20, 50),
        "{}",
        "Train on generated tracks too, for a driver that goes anywhere",
    ),
}
_FOR_TOURNAMENTS = ("mutation", "crossover", "tournament")


class RunSettingsDialog(Dialog):
    """Lets the user choose the settings of a run, and starts it."""

    def __init__(
        self,
        host: Host,
        tracks: Sequence[Track],
        settings: Settings | None = None,
        instead: bool = False,
    ) -> None:
        """With `instead`, the new run takes the place of the screen below."""
        super().__init__(host)
        self.tracks, self._instead = list(tracks), instead
        usual = Settings(pilot=DEFAULT_LAW.name, search=DEFAULT_LAW.default_search)
        self.settings = replace(settings, starts=None) if settings else usual
        self.origin: Autopilot | None = None
        self._seed = str(self.settings.seed)

    def layout(self) -> None:
        inside = self.frame("A new run", 1040, 462)
        self.main_button(inside, "Start evolving", self._start)
        left, right = (self.space(box) for box in self.space(inside.rect, gap=40).columns(2))
        self._lay_out_search(left)
        self._lay_out_training(right)

    def _lay_out_search(self, room: Space) -> None:
        tip = " ".join(law.summary for law in LAWS.values()).removesuffix(".")
        self._choice(room, "pilot", "Pilot", {name: name.capitalize() for name in LAWS}, tip)
        tip = "Tournaments breed the best cars. CMA-ES moves all genes at once, and suits a net"
        self._choice(room, "search", "Search", {"tournament": "Tournaments", "cma": "CMA-ES"}, tip)
        for field in ("population", *_FOR_TOURNAMENTS):
            self._number(room, field)
        tip = "The same seed and settings give the same champion"
        seed = self.space(self.row(room, "Seed", tip), gap=4)
        Button(self, seed.right(36), "", self._roll, icon="dice", tip="A random seed")
        TextField(self, seed.rect, self._seed, partial(setattr, self, "_seed"), longest=10, tip=tip)

    def _lay_out_training(self, room: Space) -> None:
        origin = self.origin.name if self.origin else "Random genes"
        tip = "Carry on from a saved autopilot"
        Button(self, self.row(room, "Start from"), origin, self._ask_origin, tip=tip, size=14)
        self._lay_out_tracks(self.space(self.row(room, "Tracks")))
        self._number(room, "generated")
        self._choice(room, "both_directions", "Direction", {False: "One way", True: "Both ways"})
        change = partial(self._set, "conditions")
        condition_rows(self, room, lambda: self.settings.conditions, change)

    def _lay_out_tracks(self, row: Space) -> None:
        several, tip = len(self.tracks) > 1, "Leave out the last track"
        Button(
            self, row.right(36, gap=4), "", self._drop_track, icon="minus", tip=tip, enabled=several
        )
        names, tip = ", ".join(track.name for track in self.tracks), "Train on another track too"
        Button(self, row.rect, names, self._ask_track, icon="plus", tip=tip, size=14)

    def _choice(
        self, room: Space, field: str, name: str, options: dict[Any, str], tip: str = ""
    ) -> None:
        change = self._set_pilot if field == "pilot" else partial(self._set, field)
        box = self.row(room, name, tip)
        choice(self, box, options, lambda: getattr(self.settings, field), change, tip)

    def _number(self, room: Space, field: str) -> None:
        name, steps, form, tip = _NUMBERS[field]

        def applies() -> bool:
            return field not in _FOR_TOURNAMENTS or self.settings.search == "tournament"

        stepper(
            self,
            self.row(room, name, tip),
            steps,
            lambda: getattr(self.settings, field),
            partial(self._set, field),
            lambda value: form.format(value) if applies() else "–",
            tip=tip,
            enabled=applies,
        )

    def _set(self, field: str, value: Any) -> None:
        self.settings = replace(self.settings, **{field: value})

    def _set_pilot(self, pilot: str) -> None:
        self.settings = replace(self.settings, pilot=pilot, search=LAWS[pilot].default_search)
        if self.origin and not self._can_start_from(self.origin):
            self._set_origin(None)

    def _can_start_from(self, origin: Autopilot) -> bool:
        law = LAWS[self.settings.pilot or origin.pilot]
        return origin.pilot in (law.name, law.extends)

    def _set_origin(self, origin: Autopilot | None) -> None:
        self.origin = origin
        if origin and not self._can_start_from(origin):
            self._set_pilot(origin.pilot)
        self.refresh()

    def _ask_origin(self) -> None:
        blank = Option(
            "Random genes", partial(self._set_origin, None), "Learn from nothing", "dice"
        )
        car = car_named(self.settings.car or self.tracks[0].car)
        self.host.push(autopilot_picker(self.host, self._set_origin, "Start from", car, [blank]))

    def _ask_track(self) -> None:
        def add(track: Track) -> None:
            if all(track.fingerprint != other.fingerprint for other in self.tracks):
                self.tracks.append(track)

        self.host.push(TrackPicker(self.host, add, "Train on this too", self.tracks[0].car))

    def _drop_track(self) -> None:
        self.tracks.pop()
        self.refresh()

    def _roll(self) -> None:
        self._seed = str(random_seed())
        self.refresh()

    def _start(self) -> None:
        if not self._seed.strip().isdecimal():
            raise CornRacerError("The seed must be a whole number.")
        settings = replace(self.settings, seed=int(self._seed))
        self.host.pop()
        self.host.open("evolve", self.tracks, settings, self.origin, instead=self._instead)
