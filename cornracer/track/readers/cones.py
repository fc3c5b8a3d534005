"""A Formula Student track: blue cones on the left, yellow on the right, orange at the start."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from cornracer.base.errors import CornRacerError
from cornracer.base.text import counted
from cornracer.model.car import F1TENTH, FORMULA_STUDENT
from cornracer.track.line import Array, cross, distances_along, resample, smooth, tangents
from cornracer.track.readers.cone_edges import Edges, order_cones
from cornracer.track.readers.edges import middle_of_edges
from cornracer.track.readers.lines import from_metres
from cornracer.track.readers.reading import Original, Reading, ReadOptions
from cornracer.track.stroke import check_values

FULL_SIZE_M = 2.6  # the rules ask for 3 m between the cones, so a narrower road is for model cars
MAX_CONES = 20_000
MOST_UNUSED = 0.1  # of the blue and yellow cones, that may stand away from the road's edges
WIDTH_RANGE = (0.45, 3.0)  # of the typical width; outside it a cone is misplaced or miscoloured
CLEAR_RUN_OFF = 4.0  # road widths past a sprint's end; cones there mean that the road was cut
VERGE = 0.08  # road widths kept between neighbouring stretches, even where they share cones
SMOOTHING = 0.25  # road widths; rounds the corners that the cones make


def from_cones(
    cones: Array, kinds: np.ndarray, line_numbers: Sequence[int], name: str, options: ReadOptions
) -> Reading:
    """Return the track between `cones` (n, 2), in metres and in any order.

    `kinds` (n,) holds "left", "right", "big orange", "orange", "car" or, for any other row, "".
    """
    if len(cones) > MAX_CONES:
        raise CornRacerError(f"It has {len(cones):,} cones; the limit is {MAX_CONES:,}.")
    check_values(cones, np.ones(1))
    # Sorting makes the result the same for any order of rows, and drops cones listed twice.
    marked = np.flatnonzero((kinds == "left") | (kinds == "right"))
    rows = marked[np.unique(cones[marked], axis=0, return_index=True)[1]]
    is_left = kinds[rows] == "left"
    if min(is_left.sum(), (~is_left).sum()) < 2:
        raise CornRacerError("Cones need colours: blue on the left and yellow on the right.")
    edges = order_cones(cones[rows], is_left)
    unused = np.setdiff1d(rows, rows[np.r_[edges.left, edges.right]])
    if len(unused) > MOST_UNUSED * len(rows):
        raise CornRacerError(
            f"The cones do not mark out one road: {len(unused)} are not on its edges, such as that "
            f"on line {line_numbers[unused[0]]}. Look for a gap, a crossing or a wrong colour."
        )
    centre, sides = _middle(cones[rows], edges)
    _check_road(centre, sides, edges, cones[rows], np.asarray(line_numbers)[rows])
    markers = _start_markers(cones, kinds, 2 * np.median(sides))
    if edges.closed:
        start = markers.mean(axis=0)
        centre, sides = _with_start_cones(cones[rows], is_left, markers, centre, sides)
        first = np.hypot(*(centre - start).T).argmin()
        centre, sides = np.roll(centre, -first, axis=0), np.roll(sides, -first, axis=0)
    is_full_size = np.median(sides.sum(axis=1)) >= FULL_SIZE_M
    options = replace(options, car=options.car or (FORMULA_STUDENT if is_full_size else F1TENTH))
    reading = from_metres(centre, name, options, _with_verges(centre, sides, edges.closed))
    if len(unused):
        reading = reading.with_notes(
            f"Left out {counted(len(unused), 'cone')} away from the road's edges, "
            f"the first on line {line_numbers[unused[0]]}."
        )
    lines = cones[rows[edges.left]], cones[rows[edges.right]]
    return replace(reading, original=Original(lines=lines))


def _middle(cones: Array, edges: Edges) -> tuple[Array, Array]:
    """Return an even, smooth centre line and the metres to its right and left, each (m, 2)."""
    if min(len(edges.left), len(edges.right)) < 2:
        raise CornRacerError("The blue and yellow cones do not mark out a road.")
    centre, sides = middle_of_edges(
        cones[edges.left], cones[edges.right], edges.closed, aligned=True
    )
    rows = resample(np.column_stack([centre, sides]), np.median(sides) / 4, edges.closed)
    rows = smooth(rows, 8 * SMOOTHING, edges.closed)  # there are 8 points to a road width
    return rows[:, :2], rows[:, 2:]


def _start_markers(cones: Array, kinds: np.ndarray, width: float) -> Array:
    """Return the orange cones at the start line, or else the car's place, or else the origin."""
    car = np.concatenate([cones[kinds == "car"], np.zeros((1, 2))])[:1]
    for kind in ("big orange", "orange"):
        if len(orange := cones[kinds == kind]):
            nearest = orange[np.hypot(*(orange - car).T).argmin()]
            return orange[np.hypot(*(orange - nearest).T) < 2.5 * width]
    return car


def _with_start_cones(
    cones: Array, is_left: np.ndarray, markers: Array, centre: Array, sides: Array
) -> tuple[Array, Array]:
    """Return a loop's centre line and sides again, with the start's cones as part of its edges.

    They often stand in place of a blue and a yellow cone, and the gap would cut a corner.
    """
    start = markers.mean(axis=0)
    at = np.hypot(*(centre - start).T).argmin()
    leftward = cross(tangents(centre, closed=True)[at], markers - start)
    half = np.median(sides)
    is_gate = (abs(abs(leftward) / half - 1) < 0.5).all() and np.hypot(*(centre[at] - start)) < half
    if not is_gate:
        return centre, sides
    cones = np.concatenate([cones, markers[np.lexsort(markers.T)]])
    edges = order_cones(cones, np.r_[is_left, leftward[np.lexsort(markers.T)] > 0])
    return _middle(cones, edges) if edges.closed else (centre, sides)


def _check_road(
    centre: Array, sides: Array, edges: Edges, cones: Array, line_numbers: np.ndarray
) -> None:
    """Refuse a road that pinches, balloons or stops where the cones go on, and name the place."""
    width, length = 2 * np.median(sides), distances_along(centre)[-1]
    shares = sides.sum(axis=1) / width
    misfit = np.maximum(WIDTH_RANGE[0] / shares, shares / WIDTH_RANGE[1])
    if not edges.closed:
        for end, way in zip((0, -1), tangents(centre, False)[[0, -1]] * [[-1], [1]], strict=True):
            ahead, aside = (cones - centre[end]) @ way, cross(way, cones - centre[end])
            is_beyond = (ahead > width / 2) & (ahead < CLEAR_RUN_OFF * width) & (abs(aside) < width)
            own = slice(-3, None) if end else slice(3)  # one edge may outrun the other a little
            is_beyond[np.r_[edges.left[own], edges.right[own]]] = False
            misfit[end] = max(misfit[end], is_beyond.sum())
        if np.hypot(*(centre[-1] - centre[0])) < min(2 * CLEAR_RUN_OFF * width, length / 8):
            misfit[-1] = np.inf  # a loop with a piece missing
    if misfit.max() > 1:
        x, y = place = centre[misfit.argmax()]
        nearest = line_numbers[np.hypot(*(cones - place).T).argmin()]
        raise CornRacerError(
            f"The cones mark out no clear road near ({x:.1f}, {y:.1f}), by the cone on line "
            f"{nearest}. Look for a gap, a crossing or a wrong colour."
        )


def _with_verges(centre: Array, sides: Array, closed: bool) -> Array:
    """Return `sides` narrowed where two stretches would merge and let a car cut between them."""
    along = distances_along(centre)
    one, other = KDTree(centre).query_pairs(2.5 * sides.max(), output_type="ndarray").T
    apart, by_road = np.hypot(*(centre[one] - centre[other]).T), abs(along[one] - along[other])
    if closed:
        by_road = np.minimum(by_road, along[-1] - by_road)
    is_other_stretch = by_road > 2 * apart + 2 * sides.max()
    room = np.full(len(centre), np.inf)
    for point in (one, other):
        np.minimum.at(room, point[is_other_stretch], apart[is_other_stretch])
    return np.minimum(sides, (1 - VERGE) * room[:, None] / 2)
