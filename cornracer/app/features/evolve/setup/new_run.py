"""The dialog that sets up a new run."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.library import can_drive
from cornracer.app.features.evolve.charts.curves import RunCurves
from cornracer.app.features.evolve.setup.controls import SettingsDialog, title_of
from cornracer.app.features.evolve.setup.fitness_page import FitnessPage
from cornracer.app.ui.car_picker import CarPicker, heading_of
from cornracer.app.ui.conditions import condition_rows
from cornracer.app.ui.dialogs import Option
from cornracer.app.ui.inputs import TextField
from cornracer.app.ui.pickers import TrackPicker, autopilot_picker
from cornracer.app.ui.widgets import Button, Label, choice, stepper
from cornracer.base.checks import checked
from cornracer.base.errors import CornRacerError
from cornracer.base.text import counted
from cornracer.evolve.beginning import with_defaults
from cornracer.evolve.settings import (
    GENETIC_SETTINGS,
    PRESETS,
    Settings,
    make_settings,
    random_seed,
)
from cornracer.evolve.user_code import read_fitness_function
from cornracer.model.autopilot import Autopilot, blank_autopilot
from cornracer.model.car import Car
from cornracer.model.car_file import car_named
from cornracer.model.laws import DEFAULT_LAW, GUIDED_LAWS, LAWS
from cornracer.track.model import Track

NO_LIMIT = float("inf")
GENERATION_LIMITS = (5, 10, 20, 30, 50, 100, 200, 500, 1000, NO_LIMIT)
STARTS = (0, 1, 2, 4, 8, 16)  # 0 leaves the choice to the run
PRESET_FIELDS = (*GENETIC_SETTINGS, "fitness", "weights", "validation", "search")
PRESET_HELP = "Default learns fastest. Textbook is the plain genetic algorithm of a first course"
REAL_WORLD_HELP = (
    "A net for a real car has faults and a guide unless you switch them off, and a net among "
    "rivals has a guide. With faults, a guide or rivals, each generation is scored on many short "
    "stretches of road. The track on screen shows the same cars on a plain lap, each alone."
)


class RunSettingsDialog(SettingsDialog):
    """Lets the user choose the settings of a run, and starts it."""

    def __init__(
        self,
        host: Host,
        tracks: Sequence[Track],
        settings: Settings | None = None,
        instead: bool = False,
        generations: int | None = None,
        earlier: Sequence[RunCurves] = (),
        car: Car | None = None,
    ) -> None:
        """With `instead`, the new run takes the place of the screen below.

        It stops after `generations`, and its chart shows the `earlier` runs too.
        """
        usual = Settings(pilot=DEFAULT_LAW.name, search=DEFAULT_LAW.default_search)
        super().__init__(host, settings or replace(usual, car=car and car.stored))
        self.tracks, self._instead, self._earlier = list(tracks), instead, earlier
        self.origin: Autopilot | None = None
        self._seed, self._limit = str(self.settings.seed), generations or NO_LIMIT
        self._page, self._fitness_page = "Basics", FitnessPage(self)

    def layout(self) -> None:
        pages = {
            "Basics": self._lay_out_basics,
            "Breeding": self._lay_out_breeding,
            "Fitness": lambda room: self._fitness_page.layout(room, self._trial_varies()),
            "Tracks and rays": self._lay_out_training,
            "Real cars and rivals": self._lay_out_real_world,
        }
        inside = self.frame("A new run", 1040, 532)
        self.main_button(inside, "Start evolving", self._start)
        names = {name: name for name in pages}
        choice(self, inside.top(36, gap=22), names, lambda: self._page, self._turn_to)
        pages[self._page](inside)

    def _turn_to(self, page: str) -> None:
        self._page = page
        self.refresh()

    def _lay_out_basics(self, room: Space) -> None:
        left, right = self.two_columns(room)
        presets, box = (
            {name: title_of(name) for name in PRESETS},
            self.row(left, "Preset", PRESET_HELP),
        )
        preset = next((name for name in PRESETS if self._with_preset(name) == self.settings), None)
        choice(self, box, presets, lambda: preset, self._set_preset, PRESET_HELP)
        tip = " ".join(law.summary for law in LAWS.values()).removesuffix(".")
        pilots, box = {name: title_of(name) for name in LAWS}, self.row(left, "Pilot", tip)
        choice(self, box, pilots, lambda: self.settings.pilot, self._set_pilot, tip)
        self.control(left, "population")
        self.control(left, "mutation")
        tip = "The car to evolve a driver for"
        Button(self, self.row(right, "Car"), heading_of(self._car), self._ask_car, tip=tip, size=14)
        tip = "The run stops by itself after this many generations"
        stepper(
            self,
            self.row(right, "Stop after", tip),
            GENERATION_LIMITS,
            lambda: self._limit,
            partial(setattr, self, "_limit"),
            lambda limit: "No limit" if limit == NO_LIMIT else counted(limit, "generation"),
            tip=tip,
        )
        tip = "The same seed and settings give the same champion: it fixes every random choice"
        seed = self.space(self.row(right, "Seed", tip), gap=4)
        Button(self, seed.right(36), "", self._roll, icon="dice", tip="A random seed")
        TextField(self, seed.rect, self._seed, partial(setattr, self, "_seed"), longest=10, tip=tip)
        origin = self.origin.name if self.origin else "Random genes"
        tip = "Carry on from a saved autopilot"
        Button(self, self.row(right, "Start from"), origin, self._ask_origin, tip=tip, size=14)
        words = "That is all that a run needs. The other pages open up the algorithm itself."
        if self._earlier:
            words += " The run that you leave is saved, and stays on the chart for comparison."
        Label(self, room.bottom(110), words, 14, theme.MUTED, wrap=True)

    def _lay_out_breeding(self, room: Space) -> None:
        self.control(self.two_columns(self.space(room.top(36)))[0], "search")
        self.breeding_controls(room)

    def _lay_out_training(self, room: Space) -> None:
        left, right = self.two_columns(room)
        self._lay_out_tracks(self.space(self.row(left, "Tracks")))
        self.control(left, "generated")
        self.control(left, "mapped")
        self.control(left, "both_directions")
        tip = "The places on each track that every car starts from, for a lap or a stretch"
        stepper(
            self,
            self.row(left, "Starts", tip),
            STARTS,
            lambda: self.settings.starts or 0,
            lambda starts: self.set("starts", starts or None),
            lambda starts: str(starts or "Auto"),
            tip=tip,
        )
        self.control(right, "rays", f"{self.origin.name} keeps its rays" if self.origin else "")
        condition_rows(
            self, right, lambda: self.settings.conditions, partial(self.set, "conditions")
        )

    def _lay_out_real_world(self, room: Space) -> None:
        left, right = self.two_columns(room)
        fixed = "" if self.in_effect.pilot in GUIDED_LAWS else "Only a net can have a guide"
        if self.origin and not fixed:
            fixed = (
                f"{self.origin.name} is {'' if self.origin.guided else 'not '}guided, and stays so"
            )
        self.control(left, "randomize")
        self.control(left, "fault_size")
        self.control(left, "guided", fixed)
        self.control(right, "max_speed")
        self.control(right, "rivals")
        Label(self, room.bottom(150), REAL_WORLD_HELP, 14, theme.MUTED, wrap=True)

    def _lay_out_tracks(self, row: Space) -> None:
        several, tip = len(self.tracks) > 1, "Leave out the last track"
        Button(
            self, row.right(36, gap=4), "", self._drop_track, icon="minus", tip=tip, enabled=several
        )
        names, tip = ", ".join(track.name for track in self.tracks), "Train on another track too"
        Button(self, row.rect, names, self._ask_track, icon="plus", tip=tip, size=14)

    def set(self, field: str, value: Any) -> None:
        if field == "fitness":  # the sliders then show the new fitness's own weights
            super().set("weights", {})
        elif field == "rivals" and value:  # a run has rivals or tractors, and not both
            super().set("conditions", replace(self.settings.conditions, traffic=0))
        elif field == "conditions" and value.traffic:
            super().set("rivals", 0)
        super().set(field, (value or None) if field == "max_speed" else value)

    @property
    def in_effect(self) -> Settings:
        return with_defaults(self.settings, self.tracks, self.origin)

    def _with_preset(self, name: str) -> Settings:
        preset, law = make_settings(name), LAWS[self.settings.pilot or DEFAULT_LAW.name]
        values = {field: getattr(preset, field) for field in (*PRESET_FIELDS, *PRESETS[name])}
        return replace(self.settings, **values | {"search": preset.search or law.default_search})

    def _set_preset(self, name: str) -> None:
        self.settings = self._with_preset(name)
        self.refresh()

    def _trial_varies(self) -> bool:
        from cornracer.evolve.sampler import trial_varies  # it brings the simulator, which is slow

        settings = self.in_effect
        autopilot = blank_autopilot(settings.pilot or DEFAULT_LAW.name, self._car)
        return trial_varies(len(self.tracks) + settings.generated, settings, autopilot)

    def _set_pilot(self, pilot: str) -> None:
        self.set("pilot", pilot)
        self.set("search", LAWS[pilot].default_search)
        if pilot not in GUIDED_LAWS:
            self.set("guided", None)
        if self.origin and not self._can_start_from(self.origin):
            self._set_origin(None)

    def _can_start_from(self, origin: Autopilot) -> bool:
        law = LAWS[self.settings.pilot or origin.pilot]
        return origin.pilot in (law.name, law.extends)

    def _set_origin(self, origin: Autopilot | None) -> None:
        # Its limit becomes the setting, where it can be taken off again.
        self.origin = origin and replace(origin, max_speed=None)
        if origin:
            self.set("max_speed", self.settings.max_speed or origin.max_speed)
            self.set("guided", None)
            self.set("rays", len(origin.ray_angles))
            if not self._can_start_from(origin):
                self._set_pilot(origin.pilot)
        self.refresh()

    def _ask_origin(self) -> None:
        blank = Option(
            "Random genes", partial(self._set_origin, None), "Learn from nothing", "dice"
        )
        self.host.push(
            autopilot_picker(self.host, self._set_origin, "Start from", self._car, [blank])
        )

    @property
    def _car(self) -> Car:
        return car_named(self.settings.car or self.tracks[0].car)

    def _ask_car(self) -> None:
        def choose(car: Car, _: str) -> None:
            self.set("car", car.stored)
            if self.origin and not can_drive(self.origin, car):
                self._set_origin(None)

        self.host.push(CarPicker(self.host, choose, self._car, self.tracks))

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
        """Whatever can be refused is refused here, while the dialog still holds the choices."""
        if not self._seed.strip().isdecimal():
            raise CornRacerError("The seed must be a whole number.")
        settings = checked("settings", replace(self.settings, seed=int(self._seed)), Settings)
        open_run = partial(
            self.host.open,
            "evolve",
            self.tracks,
            settings,
            self.origin,
            generations=None if self._limit == NO_LIMIT else self._limit,
            earlier=self._earlier,
            instead=self._instead,
        )
        if settings.has_fitness_file:
            read = partial(read_fitness_function, Path(settings.fitness))
            self.host.load("Reading the fitness", read, lambda _: self.finish(open_run))
        else:
            self.finish(open_run)
