"""The reader of GeoJSON: lines and polygons in longitude and latitude."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.base.text_files import read_text
from cornracer.track.line import Array
from cornracer.track.readers.geographic import Feature, from_features
from cornracer.track.readers.lines import check_count
from cornracer.track.readers.reading import Reading, ReadOptions

MAX_GEOJSON_BYTES = 50_000_000
_NESTING = {"LineString": 0, "MultiLineString": 1, "Polygon": 1, "MultiPolygon": 2}
_LABEL_KEYS = {"name", "title", "type", "role", "raceway", "service"}  # may say "pit lane"


class Position(msgspec.Struct, array_like=True, gc=False):
    """A longitude and latitude in degrees. A height may follow, and is ignored."""

    lon: float
    lat: float


class Node(msgspec.Struct):
    """Any GeoJSON object."""

    type: str
    coordinates: list[Any] | None = None
    properties: Any = None
    geometry: "Node | None" = None
    geometries: "list[Node]" = []
    features: "list[Node]" = []


def read(path: Path, options: ReadOptions) -> Reading:
    """Return the track among the file's lines and polygons."""
    text = read_text(path, MAX_GEOJSON_BYTES)
    check_count(text.count("[") // 2)  # spares parsing a file far past the limit
    try:
        features = list(_features(msgspec.json.decode(text, type=Node)))
    except (msgspec.DecodeError, RecursionError) as error:
        if word := re.search(r"[\[,:]\s*-?(NaN|Infinity)", text):
            raise CornRacerError(f"It has {word[1]} where a finite number belongs.") from error
        raise CornRacerError(f"This is cut off, damaged or not GeoJSON: {error}.") from error
    if not features:
        raise CornRacerError("It has no LineString or Polygon to use as a centre line.")
    return from_features(features, path.stem, options)


def _features(node: Node, label: str = "") -> Iterator[Feature]:
    if isinstance(node.properties, dict):
        tags = node.properties.items()
        label = "\n".join(str(value) for key, value in tags if key.lower() in _LABEL_KEYS)
    if node.type in _NESTING and node.coordinates:
        for line in _lines(node.coordinates, _NESTING[node.type]):
            yield Feature(line, label, is_polygon="Polygon" in node.type)
    for child in filter(None, (node.geometry, *node.geometries, *node.features)):
        yield from _features(child, label)


def _lines(coordinates: object, nesting: int) -> Iterator[Array]:
    if nesting:
        for part in msgspec.convert(coordinates, list[Any]):
            yield from _lines(part, nesting - 1)
    else:
        positions = msgspec.convert(coordinates, list[Position], strict=False)
        yield np.array([(position.lon, position.lat) for position in positions])
