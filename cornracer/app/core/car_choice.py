"""Which car the user has chosen for each track."""

from cornracer.app.core.host import Host
from cornracer.base.files import is_file
from cornracer.model.car import CARS, Car
from cornracer.model.car_file import read_car
from cornracer.store.collection import Entry
from cornracer.track.model import Track


def name_in_preferences(entry: Entry[Car]) -> str:
    """Return a built-in car's name, or the name of a user's file with its suffix."""
    return entry.path.stem if entry.shipped else entry.path.name


def chosen_name(host: Host, track: Track) -> str:
    """Return the `name_in_preferences` of the car that is chosen for a track, or "" for none."""
    return host.profile.preferences.cars.get(track.fingerprint, "")


def car_called(host: Host, name: str, track: Track) -> Car:
    """Return the car of this name as its file is now, or the track's own if there is no file.

    A damaged file raises `CornRacerError`, so that nobody drives another car unawares.
    """
    path = host.home.cars.folder / name
    return CARS.get(name) or (read_car(path) if name and is_file(path) else track.car)


def chosen_car(host: Host, track: Track) -> Car:
    """Return the car that is chosen for a track, which at first is the track's own."""
    return car_called(host, chosen_name(host, track), track)


def choose_car(host: Host, track: Track, name: str) -> None:
    """Remember the car for a track. With "", it is the track's own again."""
    if name != chosen_name(host, track):
        host.profile.prefer(cars=host.profile.preferences.cars | {track.fingerprint: name})


def follow_rename(host: Host, old: str, new: str) -> None:
    """Keep a car chosen wherever it was, now that its file has another name."""
    chosen = host.profile.preferences.cars
    host.profile.prefer(cars={key: new if name == old else name for key, name in chosen.items()})
