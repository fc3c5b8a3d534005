"""The car's physics with no track round it, for any number of cars."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.base.simd import WIDTH, load, store
from cornracer.model.car import Car
from cornracer.sim.jit import kernel
from cornracer.sim.packing import pack_car
from cornracer.sim.physics import move
from cornracer.sim.state import BATCH, CarConstants, Floats

_FIELDS = [name for name in BATCH.names or () if BATCH[name].shape == (WIDTH,)]
_ROWS = {name: row for row, name in enumerate(_FIELDS)}
_OFFSETS = np.array(
    [at // 4 for name, (_, at, *_) in (BATCH.fields or {}).items() if name in _ROWS]
)


@kernel
def _move_all(
    car: CarConstants,
    table: Floats,
    offsets: NDArray[np.int64],
    batches: NDArray[np.void],
    flat: Floats,
) -> None:
    """Take eight columns at a time through one batch, of which `flat` is a view."""
    rows, columns = table.shape
    for first in range(0, columns, WIDTH):
        for row in range(rows):
            store(flat, offsets[row], load(table, row * columns + first))
        move(car, batches[0], 1.0)
        for row in range(rows):
            store(table, row * columns + first, load(flat, offsets[row]))


class FreeCars:
    """An array of cars, at rest on the origin. `cars["x"]` reads or sets a field of `BATCH`."""

    def __init__(self, car: Car, shape: tuple[int, ...]) -> None:
        count = math.prod(shape)
        self._car, self._batches = pack_car(car), np.zeros(1, BATCH)
        self._table = np.zeros((len(_FIELDS), count + -count % WIDTH), np.float32)
        self.state = self._table[:, :count].reshape(-1, *shape)  # a view, a row for each field
        self["cos"] = 1

    def __getitem__(self, field: str) -> Floats:
        return self.state[_ROWS[field]]

    def __setitem__(self, field: str, values: ArrayLike) -> None:
        self.state[_ROWS[field]] = values

    def move(self) -> None:
        """Move every car by its commands, up to the next decision."""
        _move_all(self._car, self._table, _OFFSETS, self._batches, self._batches.view(np.float32))
