"""The reader of KML, as Google Earth saves it, and of KMZ, which is KML in a zip archive."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.base.files import read_bytes
from cornracer.base.text_files import decoded
from cornracer.track.line import Array
from cornracer.track.readers.geographic import Feature, from_features, from_recordings
from cornracer.track.readers.lines import check_count
from cornracer.track.readers.reading import Reading, ReadOptions
from cornracer.track.readers.xml_tree import parse_xml

MAX_KML_BYTES = 30_000_000  # for a KMZ, both packed and unpacked


def read(path: Path, options: ReadOptions) -> Reading:
    """Return the track in the file's recordings (gx:Track), or else in its paths and polygons."""
    data = read_bytes(path, MAX_KML_BYTES)
    root = parse_xml(decoded(_unzipped(data) if data.startswith(b"PK") else data), "KML")
    recordings, features = [], list[Feature]()
    for placemark in _outermost(root, "Placemark"):
        # The parts of a MultiTrack are one drive, with pauses between them.
        fixes = [(fix.text or "").replace(",", " ").split() for fix in placemark.iter("coord")]
        if len(recording := _degrees([fix for fix in fixes if fix])) > 1:  # a lost fix is empty
            recordings.append(recording)
        features += _features(placemark)
    if recordings:
        return from_recordings(recordings, path.stem, options)
    if features:
        return from_features(features, path.stem, options)
    if root.find(".//NetworkLink") is not None:
        raise CornRacerError(
            "It only links to another file, and links are not followed. Save the path itself."
        )
    raise CornRacerError("It has no path, polygon or track. Points alone have no order to drive.")


def _unzipped(data: bytes) -> bytes:
    """Return a KMZ's main document: its first .kml file, preferring those at the top level."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [m for m in archive.infolist() if m.filename.lower().endswith(".kml")]
            if not members:
                raise CornRacerError("This archive holds no .kml file.")
            main = min(members, key=lambda member: member.filename.count("/"))
            # Other methods are not KMZ, and zipfile cannot bound what they unpack to.
            if main.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise CornRacerError("This archive is not packed with deflate, as a KMZ must be.")
            with archive.open(main) as file:
                document = file.read(MAX_KML_BYTES + 1)  # the archive may lie about the size
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise CornRacerError(f"This is cut off, damaged, locked or not KMZ: {error}.") from error
    if len(document) > MAX_KML_BYTES:
        raise CornRacerError(f"Its KML unpacks to over the limit of {MAX_KML_BYTES / 1e6:g} MB.")
    return document


def _outermost(root: Element, *tags: str) -> Iterator[Element]:
    """Yield the elements with these tags in the file's order, but none that lies inside another."""
    waiting = [root]
    while waiting:
        element = waiting.pop()
        if element.tag in tags:
            yield element
        else:
            waiting += reversed(element)


def _features(placemark: Element) -> Iterator[Feature]:
    """Yield a placemark's paths and its polygons' boundaries, including a MultiGeometry's."""
    name = placemark.findtext("name", "").strip()
    for shape in _outermost(placemark, "LineString", "LinearRing", "Polygon"):
        for coordinates in shape.iter("coordinates"):
            # The standard allows no space inside a tuple, but people type one after the comma.
            tuples = ",".join(map(str.strip, (coordinates.text or "").split(",")))
            check_count(len(re.findall(r"\S+", tuples)))
            degrees = _degrees([position.split(",") for position in tuples.split()])
            yield Feature(degrees, name, is_polygon=shape.tag == "Polygon")


def _degrees(positions: list[list[str]]) -> Array:
    """Return longitude and latitude, shape (n, 2), from the words of each position."""
    degrees = np.empty((len(positions), 2))
    for row, words in enumerate(positions):
        try:
            lon, lat = words[:2] if len(words) == 3 else words
            degrees[row] = float(lon), float(lat)
        except ValueError as error:
            raise CornRacerError(
                f"Point {row + 1} of a line is {','.join(words)[:40]!r}, where "
                "longitude,latitude or longitude,latitude,height belongs."
            ) from error
    return degrees
