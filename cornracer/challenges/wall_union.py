"""The union of many walls, with a limit on the work that a file can cause."""

import numpy as np
import shapely
from numpy.typing import ArrayLike

from cornracer.base.errors import CornRacerError

MAX_INTERSECTIONS = 250_000
_BATCH_SIZE = 50


def union_of_walls(walls: ArrayLike) -> shapely.Geometry:
    """Return the union of (n,) shapely lines or polygons.

    Each pair that intersects costs time and memory, so too many such pairs are an error.
    """
    walls = np.asarray(walls, object)
    tree, intersections = shapely.STRtree(walls), 0
    for first in range(0, len(walls), _BATCH_SIZE):
        these, others = tree.query(walls[first : first + _BATCH_SIZE], "intersects")
        intersections += int(np.count_nonzero(first + these < others))
        if intersections > MAX_INTERSECTIONS:
            raise CornRacerError(
                f"More than {MAX_INTERSECTIONS:,} pairs of its walls meet, the limit."
            )
    return shapely.union_all(walls)
