"""The reader of GPX: a recorded track, or else a planned route."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.base.text_files import read_text
from cornracer.track.readers.geographic import from_recordings
from cornracer.track.readers.reading import Reading, ReadOptions
from cornracer.track.readers.xml_tree import parse_xml

MAX_GPX_BYTES = 30_000_000


def read(path: Path, options: ReadOptions) -> Reading:
    """Return one lap of the file's tracks, or of its routes if it has no track."""
    root = parse_xml(read_text(path, MAX_GPX_BYTES), "GPX")
    for kind in ("trk", "rte"):
        # A track's segments are one drive, with pauses or lost signal between them.
        lines = [
            [_degrees(point) for point in line.iter(f"{kind}pt")] for line in root.findall(kind)
        ]
        if recordings := [np.array(line) for line in lines if len(line) > 1]:
            return from_recordings(recordings, path.stem, options)
    raise CornRacerError("It has no track or route. Waypoints alone have no order to drive.")


def _degrees(point: Element) -> tuple[float, float]:
    lon, lat = point.get("lon", ""), point.get("lat", "")
    try:
        return float(lon), float(lat)
    except ValueError as error:
        raise CornRacerError(
            f"A point has lon={lon[:30]!r} and lat={lat[:30]!r}, where two numbers belong."
        ) from error
