"""Lines in longitude and latitude become one lap in true metres."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.base.text import counted
from cornracer.track.line import Array, distances_along
from cornracer.track.readers.edges import ends_meet, find_edges, middle_of_edges
from cornracer.track.readers.gps import GPS_NOISE_M, ONE_LAP_NOTE, is_moving, one_lap
from cornracer.track.readers.lines import check_count, check_pieces, from_metres, joined
from cornracer.track.readers.reading import Original, Reading, ReadOptions
from cornracer.track.readers.strays import rows_without_strays

TOUCHING_M = 1.0  # between two pieces that were drawn to meet
GPS_GAP_M = 50.0  # between two pieces of one line
MOST_PARALLEL = 4  # lines that are compared to find the two edges
LONGEST_MARKING_M = 60.0  # of a start line or another line across the road
_PIT_LANE = re.compile(
    r"\bpit[\W_]*(lane|road|entry|entrance|exit|in|out)\b|^pits?$|boxengasse", re.I | re.M
)


class Feature(NamedTuple):
    """A line on a map, as a GeoJSON, KML or GPX file holds it."""

    degrees: Array  # (n, 2): longitude and latitude
    label: str = ""  # its name and tags, one to a line
    is_polygon: bool = False  # it is the boundary of an area, or of a hole in one


def from_features(features: list[Feature], name: str, options: ReadOptions) -> Reading:
    """Return the track among the lines of a map: two edges, or else the longest line."""
    features = [feature for feature in features if len(feature.degrees) > 1]
    check_pieces(len(features))
    everything = projected([feature.degrees for feature in features])
    pieces, notes = _road_pieces(features, everything)
    for gap in (TOUCHING_M, GPS_GAP_M):  # the wider gap would join a sprint's two edges
        lines = joined(pieces, gap)
        longest = sorted(lines[:MOST_PARALLEL], key=lambda line: _first_piece(line, pieces))
        if edges := find_edges([line[rows_without_strays(line, GPS_NOISE_M)] for line in longest]):
            one, other = edges
            centre, sides = middle_of_edges(one, other, ends_meet(one) and ends_meet(other))
            reading = from_metres(centre, name, options, sides, surveyed=True)
            notes.append("Two lines run side by side, so they were taken as the road's edges.")
            break
    else:
        reading = _longest_lap(lines, name, options)
    return replace(reading, original=Original(lines=tuple(everything))).with_notes(*notes)


def from_recordings(
    recordings: list[Array], name: str, options: ReadOptions, sides: Array | None = None
) -> Reading:
    """Return one lap of GPS recordings, each (n, 2) in longitude and latitude.

    `sides` (n, 2) are the metres to the right and left wall, for a single recording.
    """
    check_pieces(len(recordings))
    everything = projected([recording for recording in recordings if len(recording) > 1])
    reading = _longest_lap(joined(everything, GPS_GAP_M), name, options, sides)
    return replace(reading, original=Original(lines=tuple(everything)))


def projected(pieces: list[Array]) -> list[Array]:
    """Return lines of longitude and latitude in metres east and north of the longest's start."""
    import pymap3d  # type: ignore[import-untyped]

    if not pieces:
        raise CornRacerError("It holds no line of two points or more.")
    degrees = np.concatenate(pieces)
    check_count(len(degrees))
    for bad in degrees[~(np.abs(degrees) <= (360, 90)).all(axis=1)][:1]:
        raise CornRacerError(f"{bad[0]:g}, {bad[1]:g} is not a longitude and latitude in degrees.")
    lon, lat = max(pieces, key=len)[0]
    east, north, up = pymap3d.geodetic2enu(degrees[:, 1], degrees[:, 0], 0, lat, lon, 0)
    if np.min(up) < -20_000:  # the ground has curved away
        stray = np.abs(degrees - np.median(degrees, axis=0)).sum(axis=1).argmax()
        raise CornRacerError(
            f"Its points are over 500 km apart. Remove the stray ones, such as point {stray + 1} "
            f"at longitude {degrees[stray, 0]:g}, latitude {degrees[stray, 1]:g}."
        )
    return np.split(np.column_stack([east, north]), np.cumsum([len(p) for p in pieces])[:-1])


def _road_pieces(features: list[Feature], pieces: list[Array]) -> tuple[list[Array], list[str]]:
    """Return the pieces that may be the road, and notes on those that were left out."""
    shapes = np.array([shapely.LineString(piece) for piece in pieces])
    is_pit = np.array([bool(_PIT_LANE.search(feature.label)) for feature in features])
    is_pit &= shapely.length(shapes[is_pit]).sum() < shapely.length(shapes[~is_pit]).sum()
    kept = ~is_pit & ~_is_marking(shapes)
    is_polygon = np.array([feature.is_polygon for feature in features])
    lines = [pieces[i] for i in np.flatnonzero(kept & ~is_polygon)]
    polygons = [pieces[i] for i in np.flatnonzero(kept & is_polygon)]
    notes = ["The pit lane was left out."] if is_pit.any() else []
    if not lines or not polygons:
        return lines or polygons or pieces, notes
    # A polygon beside a circuit's line is the venue's boundary or a building.
    longest = joined(lines, GPS_GAP_M)[0]
    perimeter = shapely.length(shapes[kept & is_polygon]).max()
    if ends_meet(longest) or distances_along(longest)[-1] > perimeter / 4:
        return lines, notes
    return polygons, [*notes, "Its lines are short beside its polygon, so the polygon was used."]


def _is_marking(shapes: np.ndarray) -> np.ndarray:
    """Return which lines are short and lie across a longer one, as a start line does."""
    is_short = shapely.length(shapes) < LONGEST_MARKING_M
    if is_short.all() or not is_short.any():
        return np.zeros(len(shapes), bool)
    road = shapely.multilinestrings(shapely.simplify(shapes[~is_short], 0.1))
    places = shapely.line_interpolate_point(shapes[is_short, None], [0, 0.5, 1], normalized=True)
    first, middle, last = shapely.distance(places, road).T
    is_short[is_short.copy()] = 2 * middle < np.minimum(first, last) - TOUCHING_M
    return is_short


def _first_piece(line: Array, pieces: list[Array]) -> int:
    """Return the index of the earliest piece that a joined line begins with."""
    return next(i for i, piece in enumerate(pieces) if (piece[[0, -1]] == line[0]).all(1).any())


def _longest_lap(
    lines: list[Array], name: str, options: ReadOptions, sides: Array | None = None
) -> Reading:
    """Return one lap of the first of `lines`, which come longest first."""
    sound = rows_without_strays(lines[0], GPS_NOISE_M)
    moving = sound[is_moving(lines[0][sound])]
    rows, lap = one_lap(lines[0][moving])
    sides = None if sides is None else sides[moving[rows]]
    reading = from_metres(lap, name, options, sides, surveyed=True)
    if strays := len(lines[0]) - len(np.unique(sound)):
        reading = reading.with_notes(f"Left out {counted(strays, 'stray point')} far off the line.")
    if len(lap) < len(moving):
        reading = reading.with_notes(ONE_LAP_NOTE)
    if len(lines) > 1:
        reading = reading.with_notes(f"It has {len(lines)} separate lines; the longest was used.")
    return reading
