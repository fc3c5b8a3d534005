"""GeoJSON: a line, or a polygon's edge, in longitude and latitude."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array
from cornracer.track.readers.globe import from_globe
from cornracer.track.readers.lines import check_count
from cornracer.track.readers.reading import Reading, ReadOptions, read_text

MAX_GEOJSON_BYTES = 50_000_000
_NESTING = {"LineString": 0, "MultiLineString": 1, "Polygon": 1, "MultiPolygon": 2}


class Position(msgspec.Struct, array_like=True, gc=False):
    """A height may follow."""

    lon: float
    lat: float


class Node(msgspec.Struct):
    """Any GeoJSON object."""

    type: str
    coordinates: list[Any] | None = None
    geometry: "Node | None" = None
    geometries: "list[Node]" = []
    features: "list[Node]" = []


def read(path: Path, options: ReadOptions) -> Reading:
    text = read_text(path, MAX_GEOJSON_BYTES)
    check_count(text.count("[") // 2)  # spares parsing a file far past the limit
    try:
        shapes = list(_shapes(msgspec.json.decode(text, type=Node)))
        # A polygon beside a line is the venue's boundary or a building.
        shapes = [shape for shape in shapes if "Line" in shape.type] or shapes
        lines = [line for s in shapes for line in _lines(s.coordinates, _NESTING[s.type])]
    except (msgspec.DecodeError, RecursionError) as error:
        if word := re.search(r"[\[,:]\s*-?(NaN|Infinity)", text):
            raise CornRacerError(f"It has {word[1]} where a finite number belongs.") from error
        raise CornRacerError(f"This is cut off, damaged or not GeoJSON: {error}.") from error
    if not lines:
        raise CornRacerError("It has no LineString or Polygon to use as a centre line.")
    return from_globe(lines, path.stem, options)


def _shapes(node: Node) -> Iterator[Node]:
    if node.type in _NESTING and node.coordinates:
        yield node
    for child in filter(None, (node.geometry, *node.geometries, *node.features)):
        yield from _shapes(child)


def _lines(coordinates: object, nesting: int) -> Iterator[Array]:
    if nesting:
        for part in msgspec.convert(coordinates, list[Any]):
            yield from _lines(part, nesting - 1)
    else:
        positions = msgspec.convert(coordinates, list[Position], strict=False)
        yield np.array([(position.lon, position.lat) for position in positions])
