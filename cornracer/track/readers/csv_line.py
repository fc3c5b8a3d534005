"""A centre line in CSV."""

from pathlib import Path

import numpy as np

from cornracer.cars import CarName
from cornracer.track.model import Track
from cornracer.track.stroke import track_from_line


def read_csv(path: Path, width: float | None, car: CarName | None) -> Track:
    table = np.genfromtxt(path, delimiter=",", ndmin=2)
    table = table[1:] if np.isnan(table[0]).all() else table
    sides = table[:, 2:4] if table.shape[1] >= 4 else None
    return track_from_line(table[:, :2], path.stem, width=width, sides=sides, car=car)
