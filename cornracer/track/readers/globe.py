"""Lines in longitude and latitude become one lap in true metres."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array, Flags, distances_along, points_at
from cornracer.track.readers.lines import check_count, from_metres, joined
from cornracer.track.readers.reading import Original, Reading, ReadOptions

SAME_PLACE_M = 12.0  # between two laps of one road, with GPS error
GPS_GAP_M = 50.0  # between two pieces of one line
WANDERING_M = 8.0  # from one place, for a receiver at rest
_PROBES = 50
_STANDSTILL = 11  # points


def from_globe(
    pieces: list[Array], name: str, options: ReadOptions, sides: Array | None = None
) -> Reading:
    """Each piece is rows of longitude and latitude."""
    flat = flattened([piece for piece in pieces if len(piece) > 1])
    lines = joined(flat, GPS_GAP_M)
    moving = np.flatnonzero(_without_standstills(lines[0]))
    lap = moving[_one_lap(lines[0][moving])]
    reading = from_metres(lines[0][lap], name, options, None if sides is None else sides[lap], True)
    if len(lap) < len(moving):
        reading = reading.with_notes("It goes round more than once, so one lap was used.")
    if len(lines) > 1:
        reading = reading.with_notes(f"It has {len(lines)} separate lines; the longest was used.")
    return replace(reading, original=Original(lines=tuple(flat)))


def flattened(pieces: list[Array]) -> list[Array]:
    """In metres east and north of the longest piece's first point."""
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
        raise CornRacerError("Its points are over 500 km apart. Remove the stray ones.")
    return np.split(np.column_stack([east, north]), np.cumsum([len(p) for p in pieces])[:-1])


def _without_standstills(line: Array) -> Flags:
    """A receiver at rest wanders about one place, so there only real moves are kept."""
    kept = np.ones(len(line), bool)
    if len(line) < _STANDSTILL:
        return kept
    spread = np.hypot(*np.ptp(sliding_window_view(line, _STANDSTILL, axis=0), axis=2).T)
    along = distances_along(line)
    travelled = along[_STANDSTILL - 1 :] - along[: 1 - _STANDSTILL]
    wanders = np.pad(travelled > 2 * spread, _STANDSTILL // 2, "edge")
    places, last = (line @ (1, 1j)).tolist(), 0
    for point in (np.flatnonzero(wanders[1:-1]) + 1).tolist():
        last = point - 1 if kept[point - 1] else last
        kept[point] = abs(places[point] - places[last]) > WANDERING_M
    return kept


def _one_lap(line: Array) -> slice:
    """The first typical lap of a session, without the way from the pits and back."""
    along = distances_along(line)
    stride = max(len(line) // 5000, 1)
    ahead = points_at(line, along[::stride] + SAME_PLACE_M) - line[::stride]
    steps = np.diff(line[::stride], axis=0)
    laps = []
    for probe in np.linspace(0, len(steps) - 1, _PROBES).astype(int):
        first = probe * stride
        offsets = line[first] - line[::stride][:-1]
        shares = (offsets * steps).sum(axis=1) / ((steps**2).sum(axis=1) + 1e-9)
        aside = np.hypot(*(offsets - shares[:, None] * steps).T)
        passes = (shares >= -0.01) & (shares <= 1.01) & (aside < SAME_PLACE_M)
        same_way = ahead[:-1] @ ahead[probe] > 0.8 * SAME_PLACE_M**2
        later = along[::stride][:-1] > along[first] + 10 * SAME_PLACE_M
        laps += [(first, last * stride) for last in np.flatnonzero(passes & same_way & later)[:1]]
    if len(laps) < _PROBES / 5:
        return slice(None)
    lengths = np.diff(along[np.array(laps)]).ravel()
    first, last = laps[np.argmax(abs(lengths / np.sort(lengths)[len(laps) // 2] - 1) < 0.03)]
    return slice(first, last + 1)
