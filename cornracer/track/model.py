"""The `Track` that every way in ends in."""

import hashlib
import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.model.car import CARS, CarName
from cornracer.track.course import Gates, place_gates, through_cuts
from cornracer.track.line import Array, distances_along, tangents, traced
from cornracer.track.road import pave, polygons_of

BALE_RADIUS = 0.35  # car lengths


@dataclass(frozen=True, eq=False)
class Track:
    """A road with a start and a direction, in metres with y up. Change one with `replace`."""

    name: str
    centre: Array  # (n, 2), evenly spaced, from the start in the direction of travel
    widths: Array  # (n,), from wall to wall
    closed: bool
    car: CarName = "road"  # the car that it is scaled for
    outline: shapely.Polygon | None = None  # the road as a picture or map gave it
    bales: Array = field(default_factory=lambda: np.zeros((0, 2)))

    @cached_property
    def tarmac(self) -> shapely.Polygon:
        """The road without its bales."""
        if self.outline is not None:
            return self.outline
        return pave(self.centre, self.widths, self.closed)

    @cached_property
    def road(self) -> shapely.Polygon:
        """Where the car may be. Its edges are the walls."""
        bales = shapely.buffer(shapely.points(self.bales), self.bale_radius, quad_segs=2)
        free = self.tarmac.difference(shapely.union_all(bales)) if len(bales) else self.tarmac
        start = shapely.Point(self.centre[0])
        for part in polygons_of(free):
            if part.contains(start):
                return shapely.remove_repeated_points(part)
        raise CornRacerError("The start is blocked or off the road. Move it, or what lies on it.")

    @cached_property
    def gates(self) -> Gates:
        return place_gates(self.tarmac, self.centre, self.widths, self.closed, self.outline is None)

    @cached_property
    def guide(self) -> Array:
        """The line that progress between two gates is measured on, point for point with `along`."""
        return through_cuts(self.tarmac, traced(self.centre, self.closed), self.gates, self.width_m)

    @cached_property
    def along(self) -> Array:
        """Metres from the start to each point of the traced centre line."""
        return distances_along(traced(self.centre, self.closed))

    @property
    def length_m(self) -> float:
        return float(self.along[-1])

    @property
    def spacing_m(self) -> float:
        """The mean step between centre points. A file written by hand may repeat one."""
        return self.length_m / (len(self.along) - 1)

    @cached_property
    def width_m(self) -> float:
        """The typical width."""
        return float(np.median(self.widths))

    @property
    def bale_radius(self) -> float:
        return BALE_RADIUS * CARS[self.car].length

    @cached_property
    def headings(self) -> Array:
        """The direction of travel at each centre point, in rad."""
        x, y = tangents(self.centre, self.closed).T
        return np.arctan2(y, x)

    @property
    def start(self) -> tuple[float, float, float]:
        """x, y and heading."""
        return float(self.centre[0, 0]), float(self.centre[0, 1]), float(self.headings[0])

    @cached_property
    def fingerprint(self) -> str:
        """Equal for tracks that drive alike, whatever their names."""
        outline = b"" if self.outline is None else self.outline.wkb
        parts = (self.centre, self.widths, self.bales, np.array([self.closed, self.bale_radius]))
        digest = hashlib.sha256(outline)
        for part in parts:
            digest.update(b"%d:" % part.size + (part + 0.0).tobytes())  # + 0.0 makes -0.0 plain
        return digest.hexdigest()[:16]

    def reversed(self) -> "Track":
        """The other way round. A loop keeps its start; a sprint starts at its finish."""
        order = np.arange(len(self.centre))
        return self._reordered(-order if self.closed else order[::-1])

    def started_at(self, x: float, y: float) -> "Track":
        """With the start nearest (x, y). A sprint loses the road before it, but never all."""
        order = np.arange(len(self.centre))
        first = int(np.argmin(np.hypot(*(self.centre - (x, y)).T)))
        if self.closed:
            return self._reordered(np.roll(order, -first))
        shortest = math.ceil(2 * self.width_m / self.spacing_m)
        return self._reordered(order[max(min(first, len(order) - 1 - shortest), 0) :])

    def scaled(self, factor: float) -> "Track":
        outline = self.outline and shapely.transform(self.outline, lambda xy: xy * factor)
        centre, widths, bales = self.centre * factor, self.widths * factor, self.bales * factor
        return replace(self, centre=centre, widths=widths, outline=outline, bales=bales)

    def _reordered(self, order: np.ndarray) -> "Track":
        return replace(self, centre=self.centre[order], widths=self.widths[order])
