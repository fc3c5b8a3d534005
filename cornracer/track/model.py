"""The `Track`, which every drawing, file and generator produces."""

import hashlib
import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.model.car import ROAD, Car
from cornracer.track.gates import Gates, place_gates, with_shortcuts
from cornracer.track.line import Array, as_path, distances_along, tangents
from cornracer.track.road import polygons_of, road_polygon

BALE_RADIUS = 0.35  # car lengths
NARROWEST_ROAD = 1.5  # car widths


@dataclass(frozen=True, eq=False)
class Track:
    """A road with a start and a direction, in metres with y up. Change one with `replace`."""

    name: str
    centre: Array  # (n, 2), evenly spaced, from the start in the direction of travel
    widths: Array  # (n,), from wall to wall
    closed: bool  # a loop; otherwise it is a sprint from one end to the other
    car: Car = ROAD  # the car that it is scaled for
    outline: shapely.Polygon | None = None  # the road as a picture or map gave it
    bales: Array = field(default_factory=lambda: np.zeros((0, 2)))  # (k, 2), round obstacles

    @cached_property
    def tarmac(self) -> shapely.Polygon:
        """The road as a polygon, without its bales."""
        if self.outline is not None:
            return self.outline
        return road_polygon(self.centre, self.widths, self.closed)

    @cached_property
    def road(self) -> shapely.Polygon:
        """The polygon that a car may be in: the tarmac less the bales. Its edges are the walls."""
        bales = shapely.buffer(shapely.points(self.bales), self.bale_radius, quad_segs=2)
        free = self.tarmac.difference(shapely.union_all(bales)) if len(bales) else self.tarmac
        start = shapely.Point(self.centre[0])
        for part in polygons_of(free):
            if part.contains(start):
                return shapely.remove_repeated_points(part)
        raise CornRacerError("The start is blocked or off the road. Move it, or what lies on it.")

    @cached_property
    def gates(self) -> Gates:
        """The lines across the road that a car must cross in order."""
        return place_gates(self.tarmac, self.centre, self.widths, self.closed, self.outline is None)

    @cached_property
    def progress_line(self) -> Array:
        """The path on which progress between two gates is measured, point for point with `along`.

        It is the centre line, except that it takes any shortcut between overlapping lanes.
        """
        return with_shortcuts(
            self.tarmac, as_path(self.centre, self.closed), self.gates, self.width_m
        )

    @cached_property
    def along(self) -> Array:
        """The metres from the start to each centre point, (n,); a loop's whole length is added."""
        return distances_along(as_path(self.centre, self.closed))

    @property
    def length_m(self) -> float:
        """The length of the centre line."""
        return float(self.along[-1])

    @property
    def spacing_m(self) -> float:
        """The mean step between centre points. A file written by hand may repeat one."""
        return self.length_m / (len(self.along) - 1)

    @cached_property
    def width_m(self) -> float:
        """The median width of the road."""
        return float(np.median(self.widths))

    @property
    def bale_radius(self) -> float:
        """The radius of every bale, in m."""
        return BALE_RADIUS * self.car.length

    @cached_property
    def headings(self) -> Array:
        """The direction of travel at each centre point, shape (n,), in rad."""
        x, y = tangents(self.centre, self.closed).T
        return np.arctan2(y, x)

    @property
    def start(self) -> tuple[float, float, float]:
        """The starting pose: x and y in m, and the heading in rad."""
        return float(self.centre[0, 0]), float(self.centre[0, 1]), float(self.headings[0])

    @cached_property
    def fingerprint(self) -> str:
        """A hash that is equal for tracks that drive alike, whatever their names."""
        outline = b"" if self.outline is None else self.outline.wkb
        parts = (self.centre, self.widths, self.bales, np.array([self.closed, self.bale_radius]))
        digest = hashlib.sha256(outline)
        for part in parts:
            digest.update(b"%d:" % part.size + (part + 0.0).tobytes())  # + 0.0 makes -0.0 plain
        return digest.hexdigest()[:16]

    def reversed(self) -> "Track":
        """Return the track the other way round.

        A loop keeps its start, and a sprint starts at its finish.
        """
        order = np.arange(len(self.centre))
        return self._reordered(-order if self.closed else order[::-1])

    def started_at(self, x: float, y: float) -> "Track":
        """Return the track with its start at the centre point nearest (x, y).

        A sprint loses the road before that point, but keeps at least two road widths.
        """
        order = np.arange(len(self.centre))
        first = int(np.argmin(np.hypot(*(self.centre - (x, y)).T)))
        if self.closed:
            return self._reordered(np.roll(order, -first))
        shortest = math.ceil(2 * self.width_m / self.spacing_m)
        return self._reordered(order[max(min(first, len(order) - 1 - shortest), 0) :])

    def scaled(self, factor: float) -> "Track":
        """Return the track with every length multiplied by `factor`; bales keep their size."""
        outline = self.outline and shapely.transform(self.outline, lambda xy: xy * factor)
        centre, widths, bales = self.centre * factor, self.widths * factor, self.bales * factor
        return replace(self, centre=centre, widths=widths, outline=outline, bales=bales)

    def _reordered(self, order: np.ndarray) -> "Track":
        return replace(self, centre=self.centre[order], widths=self.widths[order])
