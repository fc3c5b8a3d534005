"""The user's own cars: a folder of car files, beside the built-in cars."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from cornracer.base.errors import CornRacerError
from cornracer.base.files import (
    copy_permissions,
    errors_naming,
    file_stem,
    is_file,
    numbered,
    write_atomically,
    write_new,
)
from cornracer.base.text_files import MAX_YAML_BYTES, read_text
from cornracer.model.car import CARS, FOLDER, Car
from cornracer.model.car_file import SUFFIXES, CarLike, car_named, encode_car, read_car
from cornracer.model.car_text import parse_car, typed_values, with_values
from cornracer.store.collection import Entry, move_into, tidy_name


class CarCollection:
    """Finds cars by name, and changes their files without losing what people wrote in them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self, car: CarLike) -> Car:
        """Return a built-in car, a car of this folder by its name, or the car in a file."""
        if isinstance(car, str) and car not in CARS and not is_file(Path(car)):
            for name in (car, *(f"{car}{suffix}" for suffix in SUFFIXES)):
                if is_file(self.folder / name):
                    return read_car(self.folder / name)
        return car_named(car)

    def paths(self) -> list[Path]:
        """Return the files of the user's cars, in the order of their names."""
        with errors_naming(self.folder):
            files = self.folder.iterdir() if self.folder.exists() else []
            shown = (path for path in files if not path.name.startswith("."))
            return sorted(path for path in shown if path.suffix.lower() in SUFFIXES)

    def entries(self) -> list[Entry[Car]]:
        """Return the built-in cars, then the user's. What cannot be read raises no error."""
        built_in = [Entry(FOLDER / f"{name}.yaml", True, car) for name, car in CARS.items()]
        try:
            return built_in + [car_entry(path) for path in self.paths()]
        except CornRacerError as error:
            return [*built_in, Entry(self.folder, False, None, str(error))]

    def add(self, car: Car, name: str) -> Path:
        """Save a car in a new file and return its path. A name that is taken gets a number."""
        return self._write_new(encode_car(car).decode(), name)

    def copy(self, entry: Entry[Car], title: str | None = None) -> Path:
        """Save a copy of a car, with its comments, and return the copy's path."""
        text = f"base: {entry.path.stem}\n" if entry.shipped else text_of(entry.path)
        if title is None:
            return self._write_new(text, entry.path.stem)
        return self._write_new(with_values(text, {"title": tidy_name(title)}), title)

    def edit(self, path: Path, opened: str, values: Mapping[str, str]) -> Path:
        """Give some keys of a file new values, as typed, and return the path that holds them.

        `opened` is the text that the user began from. Changes made to the file since are kept. If
        they clash with `values`, the file is left alone and the edited car gets a new one.
        """
        edited = with_values(opened, values)
        parse_car(path.stem, edited)
        if merged := _merged(path, opened, values):
            write_atomically(path.resolve(), merged.encode())
            return path
        return self._write_new(edited, path.stem)

    def rename(self, path: Path, title: str) -> Path:
        """Give a car another title, and a file named after it. Return that file's path."""
        if file_stem(title) == path.stem:
            return self.edit(path, text_of(path), {"title": tidy_name(title)})
        renamed = self.copy(car_entry(path), title)
        copy_permissions(path, renamed)
        with errors_naming(path):
            path.unlink()
        return renamed

    def delete(self, path: Path) -> Path:
        """Move a file to the trash folder, and return its path there."""
        return move_into(path, self.folder / "trash")

    def restore(self, trashed: Path) -> Path:
        """Move a file back from the trash folder, and return its path."""
        return move_into(trashed, self.folder)

    def _write_new(self, text: str, name: str) -> Path:
        stems = numbered(file_stem(tidy_name(name)))
        taken = {*CARS, *(path.stem for path in self.paths())}
        paths = (self.folder / f"{stem}.yaml" for stem in stems if stem not in taken)
        return next(path for path in paths if write_new(path, text.encode()))


def car_entry(path: Path) -> Entry[Car]:
    """Return the entry of a user's car file. A file that cannot be read raises no error."""
    try:
        return Entry(path, False, read_car(path))
    except CornRacerError as error:
        return Entry(path, False, None, str(error))


def text_of(path: Path) -> str:
    """Return the text of a car file."""
    with errors_naming(path):
        return read_text(path, MAX_YAML_BYTES)


def fingerprint_of(car: Car) -> str:
    """Return a built-in car's name, or else a hash of all that the car is but its names."""
    if car.is_built_in:
        return car.name
    return hashlib.sha256(encode_car(car.changed(title=""))).hexdigest()[:16]


def _merged(path: Path, opened: str, values: Mapping[str, str]) -> str | None:
    """Return the file's present text with the values, or None if that would undo a change."""
    with suppress(CornRacerError):
        text = text_of(path)
        before, now = (typed_values(parse_car(path.stem, t)) for t in (opened, text))
        if all(before[key] == now[key] for key in ("base", *values)):
            merged = with_values(text, values)
            parse_car(path.stem, merged)
            return merged
    return None
