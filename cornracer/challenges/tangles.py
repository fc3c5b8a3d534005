"""Joining walls takes time and memory for each place where two meet, so those are limited."""

import numpy as np
import shapely
from numpy.typing import ArrayLike

from cornracer.base.errors import CornRacerError

MAX_MEETINGS = 250_000
_AT_ONCE = 50


def joined(walls: ArrayLike) -> shapely.Geometry:
    """The union of lines or polygons."""
    walls = np.asarray(walls, object)
    tree, meetings = shapely.STRtree(walls), 0
    for first in range(0, len(walls), _AT_ONCE):
        these, others = tree.query(walls[first : first + _AT_ONCE], "intersects")
        meetings += int(np.count_nonzero(first + these < others))
        if meetings > MAX_MEETINGS:
            raise CornRacerError(f"More than {MAX_MEETINGS:,} pairs of its walls meet, the limit.")
    return shapely.union_all(walls)
