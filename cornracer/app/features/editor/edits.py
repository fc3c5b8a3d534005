"""The editor's edits. Each returns a new track, or raises if that could not be driven."""

from dataclasses import replace

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array
from cornracer.track.model import Track
from cornracer.track.stroke import check_size, track_from_line

PULL_REACH = 1.5  # road widths either side of the grip that a small pull moves
RESMOOTHING = 0.1  # road widths; a line that is smooth already must not shrink with each edit


def checked(track: Track) -> Track:
    """Return the track, or raise if no road or lap gates can be made for it."""
    _ = track.road, track.gates
    return track


def carried_on(track: Track, stroke: Array) -> Track:
    """Return a sprint with a stroke, (n, 2), added after its finish. It may now close."""
    line = np.concatenate([track.centre, stroke])
    longer = track_from_line(line, track.name, width=track.width_m, car=track.car)
    return _with_bales(longer, track.bales)


def pulled_line(track: Track, grip: Array, to: Array) -> Array:
    """Return the centre line with the part near `grip` dragged. A longer pull moves more."""
    along = track.along[: len(track.centre)]
    apart = abs(along - along[np.argmin(np.hypot(*(track.centre - grip).T))])
    if track.closed:
        apart = np.minimum(apart, track.length_m - apart)
    reach = PULL_REACH * track.width_m + 0.45 * np.hypot(*(to - grip))
    return track.centre + np.exp(-0.5 * (apart / reach) ** 2)[:, None] * (to - grip)


def pulled(track: Track, grip: Array, to: Array) -> Track:
    """Return the track with the part near `grip` dragged to `to`."""
    sides = np.column_stack([track.widths / 2] * 2)
    line = pulled_line(track, grip, to)
    moved = track_from_line(
        line, track.name, sides=sides, car=track.car, closed=track.closed, smoothing=RESMOOTHING
    )
    return _with_bales(moved, track.bales)


def widened(track: Track, width: float) -> Track:
    """Return the track with another width, in metres."""
    check_size(track.length_m, width)
    widths = (track.widths * width / track.width_m).round(4)
    return _with_bales(replace(track, widths=widths), track.bales)


def with_bale_toggled(track: Track, at: Array) -> Track:
    """Return the track with a new bale at a place, or without the one that was there."""
    apart = np.hypot(*(track.bales - at).T)
    if (apart < 1.3 * track.bale_radius).any():
        return checked(replace(track, bales=np.delete(track.bales, apart.argmin(), axis=0)))
    if not is_on_road(track, at):
        raise CornRacerError("Hay bales go on the road.")
    return checked(replace(track, bales=np.vstack([track.bales, at.round(3)])))


def is_on_road(track: Track, at: Array, slack: float = 0.0) -> bool:
    """Return whether a place is on the road, or within `slack` metres of it."""
    return bool(shapely.dwithin(track.tarmac, shapely.Point(at), slack))


def _with_bales(track: Track, bales: Array) -> Track:
    """Without those that the road has moved away from."""
    kept = bales[shapely.contains_xy(track.tarmac, *bales.T)]
    return checked(replace(track, bales=kept) if len(kept) or len(track.bales) else track)
