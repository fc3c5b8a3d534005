"""GPX: a recorded track, or else a planned route."""

from pathlib import Path

import gpxpy
import numpy as np
from gpxpy.gpx import GPXException

from cornracer.base.errors import CornRacerError
from cornracer.track.readers.globe import from_globe
from cornracer.track.readers.reading import Reading, ReadOptions, read_xml

MAX_GPX_BYTES = 30_000_000


def read(path: Path, options: ReadOptions) -> Reading:
    try:
        gpx = gpxpy.parse(read_xml(path, MAX_GPX_BYTES))
    except (GPXException, ValueError, RecursionError) as error:
        raise CornRacerError(f"This is cut off, damaged or not GPX: {error}.") from error
    # A track's segments are one drive, with pauses or lost signal between them.
    recorded = [list(track.walk(only_points=True)) for track in gpx.tracks]
    lines = [line for line in recorded if len(line) > 1] or [route.points for route in gpx.routes]
    if not lines:
        raise CornRacerError("It has no track or route. Waypoints alone have no order to drive.")
    pieces = [np.array([(point.longitude, point.latitude) for point in line]) for line in lines]
    return from_globe(pieces, path.stem, options)
