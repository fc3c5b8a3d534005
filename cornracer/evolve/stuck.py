"""Explains a run that has not lapped: where its cars stop, and whether the road lets them by."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cornracer.model.car import Car
from cornracer.track.clearance import tight_spots
from cornracer.track.model import Track

Point = tuple[float, float]

NEARBY_WIDTHS = 2.0  # a narrow place within this many road widths is where the car stopped


class Stuck(NamedTuple):
    """Where the best car of a run stops. Points are (x, y) in the track's metres."""

    place: Point
    too_narrow_at: Point | None  # the nearest place that the car does not fit through
    message: str


@lru_cache(maxsize=1)  # the window asks on every frame
def explain_stop(track: Track, car: Car, place: Point) -> Stuck:
    """Return the explanation for a best car that gets no further than `place`."""
    message = f"The cars are stuck {_describe(track, place)}."
    spots = tight_spots(track, car)
    if not len(spots):
        return Stuck(place, None, message)
    gaps = np.hypot(*(spots - place).T)
    x, y = spots[gaps.argmin()].tolist()
    where = "there" if gaps.min() <= NEARBY_WIDTHS * track.width_m else _describe(track, (x, y))
    message += f" The road {where} is blocked or too narrow for a car {car.width:g} m wide."
    return Stuck(place, (x, y), message)


def _describe(track: Track, place: Point) -> str:
    along = track.along[np.hypot(*(track.centre - place).T).argmin()]
    return f"at ({place[0]:.1f}, {place[1]:.1f}), {along:,.0f} m along {track.name}"
