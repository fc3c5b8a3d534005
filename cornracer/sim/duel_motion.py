"""The car's physics with no track round it, for any number of cars."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.model.car import Car
from cornracer.sim.jit import kernel
from cornracer.sim.lanes import load, store
from cornracer.sim.physics import move
from cornracer.sim.state import LANES, PACK, Floats

_FIELDS = [name for name in PACK.names or () if PACK[name].shape == (LANES,)]
_ROWS = {name: row for row, name in enumerate(_FIELDS)}
_OFFSETS = np.array([at // 4 for name, (_, at, *_) in (PACK.fields or {}).items() if name in _ROWS])


@kernel
def _move_all(
    car: Car, table: Floats, offsets: NDArray[np.int64], packs: NDArray[np.void], flat: Floats
) -> None:
    """Take eight columns at a time through one pack, of which `flat` is a view."""
    rows, columns = table.shape
    for first in range(0, columns, LANES):
        for row in range(rows):
            store(flat, offsets[row], load(table, row * columns + first))
        move(car, packs[0], 1.0)
        for row in range(rows):
            store(table, row * columns + first, load(flat, offsets[row]))


class FreeCars:
    """An array of cars, at rest on the origin. `cars["x"]` is a field of `PACK`, to read or set."""

    def __init__(self, car: Car, shape: tuple[int, ...]) -> None:
        count = math.prod(shape)
        self._car, self._packs = car, np.zeros(1, PACK)
        self._table = np.zeros((len(_FIELDS), count + -count % LANES), np.float32)
        self.state = self._table[:, :count].reshape(-1, *shape)  # a view, a row for each field
        self["cos"] = 1

    def __getitem__(self, field: str) -> Floats:
        return self.state[_ROWS[field]]

    def __setitem__(self, field: str, values: ArrayLike) -> None:
        self.state[_ROWS[field]] = values

    def move(self) -> None:
        """Follow the commands up to the next decision."""
        _move_all(self._car, self._table, _OFFSETS, self._packs, self._packs.view(np.float32))
