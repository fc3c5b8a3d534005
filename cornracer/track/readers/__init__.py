"""One reader per file format."""

from pathlib import Path

from cornracer.cars import CarName
from cornracer.store.files import blamed_on
from cornracer.track.model import Track
from cornracer.track.readers.csv_line import read_csv
from cornracer.track.stored import read_stored_track


def read_track(path: Path, width: float | None = None, car: CarName | None = None) -> Track:
    with blamed_on(path):
        if path.suffix.lower() == ".json":
            return read_stored_track(path)
        return read_csv(path, width, car)
