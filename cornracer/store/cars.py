"""The user's own cars: a folder of car files, beside the built-in cars."""

from pathlib import Path

from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming, file_stem, is_file, numbered, write_new
from cornracer.model.car import CARS, Car
from cornracer.model.car_file import SUFFIXES, CarLike, car_named, encode_car, read_car


class CarCollection:
    """Finds cars by name, and saves new ones."""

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
            return sorted(path for path in files if path.suffix.lower() in SUFFIXES)

    def add(self, car: Car, name: str) -> Path:
        """Save a car in a new file and return its path. A name that is taken gets a number."""
        if not name.strip():
            raise CornRacerError("A name cannot be empty.")
        paths = (self.folder / f"{stem}.yaml" for stem in numbered(file_stem(name)))
        return next(p for p in paths if p.stem not in CARS and write_new(p, encode_car(car)))
