"""Each edit takes a track and returns a new one, or raises if that could not be driven."""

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
    _ = track.road, track.gates
    return track


def carried_on(track: Track, stroke: Array) -> Track:
    """A sprint with more road after its finish. It may now close."""
    line = np.concatenate([track.centre, stroke])
    longer = track_from_line(line, track.name, width=track.width_m, car=track.car)
    return _with_bales(longer, track.bales)


def pulled_line(track: Track, grip: Array, to: Array) -> Array:
    """The centre line with the part near `grip` dragged along. A longer pull takes more of it."""
    along = track.along[: len(track.centre)]
    apart = abs(along - along[np.argmin(np.hypot(*(track.centre - grip).T))])
    if track.closed:
        apart = np.minimum(apart, track.length_m - apart)
    reach = PULL_REACH * track.width_m + 0.45 * np.hypot(*(to - grip))
    return track.centre + np.exp(-0.5 * (apart / reach) ** 2)[:, None] * (to - grip)


def pulled(track: Track, grip: Array, to: Array) -> Track:
    sides = np.column_stack([track.widths / 2] * 2)
    line = pulled_line(track, grip, to)
    moved = track_from_line(
        line, track.name, sides=sides, car=track.car, closed=track.closed, smoothing=RESMOOTHING
    )
    return _with_bales(moved, track.bales)


def widened(track: Track, width: float) -> Track:
    check_size(track.length_m, width)
    widths = (track.widths * width / track.width_m).round(4)
    return _with_bales(replace(track, widths=widths), track.bales)


def with_bale_toggled(track: Track, at: Array) -> Track:
    """Drops a bale, or takes away the one that is there."""
    apart = np.hypot(*(track.bales - at).T)
    if (apart < 1.3 * track.bale_radius).any():
        return checked(replace(track, bales=np.delete(track.bales, apart.argmin(), axis=0)))
    if not is_on_road(track, at):
        raise CornRacerError("Hay bales go on the road.")
    return checked(replace(track, bales=np.vstack([track.bales, at.round(3)])))


def is_on_road(track: Track, at: Array, slack: float = 0.0) -> bool:
    return bool(shapely.dwithin(track.tarmac, shapely.Point(at), slack))


def _with_bales(track: Track, bales: Array) -> Track:
    """Without those that the road has moved away from."""
    kept = bales[shapely.contains_xy(track.tarmac, *bales.T)]
    return checked(replace(track, bales=kept) if len(kept) or len(track.bales) else track)
