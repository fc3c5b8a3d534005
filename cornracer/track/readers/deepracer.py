"""The reader of AWS DeepRacer tracks, which are NumPy arrays in metres."""

from pathlib import Path
from tokenize import TokenError

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array
from cornracer.track.readers.edges import middle_of_rows
from cornracer.track.readers.lines import check_count, from_metres
from cornracer.track.readers.reading import Reading, ReadOptions
from cornracer.track.readers.row_order import driving_order
from cornracer.track.readers.strays import refuse_strays


def read(path: Path, options: ReadOptions) -> Reading:
    """Return the track in rows of centre, inner and outer x and y, or in rows of x and y alone."""
    rows = _load(path)
    for bad in np.flatnonzero(~(np.abs(rows) < 1e9).all(axis=1))[:1]:
        raise CornRacerError(f"Row {bad} has a value that is NaN, infinite or huge.")
    centre, *edges = np.hsplit(rows, rows.shape[1] // 2)
    driving_order(centre, {})  # refuses sorted rows
    for line in (centre, *edges):
        refuse_strays(line, range(len(line)), "Row")
    if not edges:
        return from_metres(centre, path.stem, options)
    middle, sides = middle_of_rows(*edges)
    if np.median(np.hypot(*(centre - (edges[0] + edges[1]) / 2).T)) > np.median(sides):
        raise CornRacerError(
            "Its first two columns do not lie between the others, so they are not DeepRacer's "
            "centre, inner edge and outer edge."
        )
    return from_metres(middle, path.stem, options, sides)


def _load(path: Path) -> Array:
    """Return the file's array, shape (n, 2) or (n, 6)."""
    try:
        # A memory map never unpickles, and allocates nothing for a size that is only claimed.
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError) as error:
        raise CornRacerError(
            "This is cut off, damaged or not a NumPy array of numbers. An array of Python objects "
            "is never read, because it could run code."
        ) from error
    if array.dtype.kind not in "fiu" or array.shape[1:] not in ((2,), (6,)) or len(array) < 2:
        raise CornRacerError(
            f"It holds {array.dtype} in the shape {array.shape}. A track has rows of 6 numbers "
            "(centre, inner and outer x and y) or of 2 (x and y)."
        )
    check_count(len(array))
    return np.array(array, float)
