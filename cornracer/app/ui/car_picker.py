"""The menu that chooses a car, and the words that describe one."""

from collections.abc import Callable, Sequence
from functools import partial

from cornracer.app.core import library
from cornracer.app.core.car_choice import name_in_preferences
from cornracer.app.core.host import Host
from cornracer.app.ui.dialogs import Menu, Option
from cornracer.base.errors import CornRacerError
from cornracer.model.car import Car
from cornracer.store.collection import Entry
from cornracer.track.model import NARROWEST_ROAD, Track


class CarPicker(Menu):
    """Lists the built-in cars and the user's. `done` gets the car and its name in preferences.

    A car that is damaged, or too wide for one of the `tracks`, says so and cannot be chosen.
    """

    def __init__(
        self,
        host: Host,
        done: Callable[[Car, str], object],
        current: Car | None = None,
        tracks: Sequence[Track] = (),
        title: str = "Choose a car",
    ) -> None:
        super().__init__(host, title, [])
        self._done, self._current, self._tracks = done, current, tracks
        self.resume()

    def resume(self) -> None:
        entries = self.host.home.cars.entries()
        self.options = [self._option(entry) for entry in entries]
        own = self._tracks[0].car if self._tracks else None
        if own and own not in (entry.item for entry in entries):
            self.options.insert(0, self._offer(own, "", "As saved with the track"))
        manage = partial(self.host.open, "cars")
        self.options.append(Option("Your own car…", manage, "Copy, edit or import a car", "pencil"))
        self.refresh()

    def choose(self, option: Option) -> None:
        option.action()

    def _option(self, entry: Entry[Car]) -> Option:
        car = entry.item
        if car is None:
            problem = library.cause(entry.problem, entry.path)
        elif not (problem := why_too_wide(car, self._tracks)):
            return self._offer(car, name_in_preferences(entry), source_of(entry))
        return Option(name_of_car(entry), partial(_refuse, problem), problem, "warning")

    def _offer(self, car: Car, name: str, source: str) -> Option:
        choose = partial(self.finish, partial(self._done, car, name))
        detail = f"{source} · {car.length:g} m long · {car.mass:,g} kg"
        return Option(heading_of(car), choose, detail, "check" if car == self._current else "car")


def heading_of(car: Car) -> str:
    """Return a car's title as it stands alone, such as "Road car"."""
    return car.title[:1].upper() + car.title[1:] or car.name


def name_of_car(entry: Entry[Car]) -> str:
    """Return the heading of an entry's car. A damaged file goes by its own name."""
    return heading_of(entry.item) if entry.item else entry.path.name


def source_of(entry: Entry[Car]) -> str:
    """Return "Built in", or the name of the user's file."""
    return "Built in" if entry.shipped else entry.path.name


def why_too_wide(car: Car, tracks: Sequence[Track]) -> str:
    """Return a sentence that names a track too narrow for the car, or "" if it fits them all."""
    for track in tracks:
        if car != track.car and track.width_m < NARROWEST_ROAD * car.width:
            return f"It is too wide for {track.name}, whose road is {track.width_m:.2g} m wide."
    return ""


def _refuse(problem: str) -> None:
    raise CornRacerError(problem)
