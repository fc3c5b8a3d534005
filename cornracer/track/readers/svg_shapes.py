"""The visible lines of an SVG, with its transforms applied and its curves flattened."""

import copy
import io
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import svgelements

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array

MAX_ELEMENTS, MAX_PATH_CHARACTERS = 10_000, 1_000_000
_ALONG_CURVE = np.linspace(0, 1, 33)
# svgelements lets through whatever bad numbers and references happen to raise.
_TROUBLE = (ElementTree.ParseError, ValueError, TypeError, LookupError, AttributeError)


class Stroke(NamedTuple):
    points: Array
    width: float  # 0 if only filled


def strokes_in(text: str) -> list[Stroke]:
    try:
        root = ElementTree.fromstring(text)
        _check_size(root)
        drawing = svgelements.SVG.parse(io.StringIO(_without_templates(root)), on_error="raise")
        shapes = [e for e in drawing.elements() if isinstance(e, svgelements.Shape) and _shows(e)]
        with np.errstate(all="ignore"):
            strokes = [stroke for shape in shapes for stroke in _strokes(shape)]
    except (*_TROUBLE, ArithmeticError, RecursionError) as error:
        cause = str(error) or "a path's data is malformed"
        raise CornRacerError(f"This is cut off, damaged or not SVG: {cause}.") from error
    if not all((np.abs(stroke.points) < 1e9).all() for stroke in strokes):
        raise CornRacerError("A shape has a value that is NaN, infinite or huge.")
    return strokes


def _check_size(root: ElementTree.Element) -> None:
    """Copies of copies can make a small file endless, so count them before they are made."""
    by_id = {f"#{element.get('id')}": element for element in root.iter()}

    @cache
    def size(element: ElementTree.Element) -> tuple[int, int]:
        links = [by_id.get(value) for key, value in element.items() if key.endswith("href")]
        parts = [size(part) for part in (*element, *links) if part is not None]
        data = element.get("d", "") + element.get("points", "")
        return 1 + sum(part[0] for part in parts), len(data) + sum(part[1] for part in parts)

    if not root.tag.endswith("svg"):
        raise ValueError("its outer element is not <svg>")
    elements, characters = size(root)
    if elements > MAX_ELEMENTS or characters > MAX_PATH_CHARACTERS:
        raise CornRacerError(
            f"The drawing is too detailed; the limits are {MAX_ELEMENTS:,} elements and "
            f"{MAX_PATH_CHARACTERS / 1e6:g} MB of path data."
        )


def _without_templates(root: ElementTree.Element) -> str:
    """svgelements would take a mask, a marker or an unused symbol for part of the drawing."""
    for element in list(root.iter()):
        kind = element.tag.rpartition("}")[2]
        if kind in ("mask", "marker", "clipPath", "pattern"):
            element.clear()
        elif kind == "symbol":
            symbol = copy.copy(element)
            element.clear()
            element.tag = element.tag.replace("symbol", "defs")
            element.append(symbol)
    return ElementTree.tostring(root, "unicode")


def _shows(shape: svgelements.Shape) -> bool:
    """A filled rectangle with square corners and no stroke is a backdrop or a marking."""
    style = shape.values
    if style.get("visibility") in ("hidden", "collapse") or style.get("opacity") in ("0", "0.0"):
        return False
    plain_box = isinstance(shape, svgelements.Rect) and not shape.rx
    return _is_stroked(shape) or not plain_box


def _is_stroked(shape: svgelements.Shape) -> bool:
    return shape.stroke is not None and shape.stroke.value is not None


def _strokes(shape: svgelements.Shape) -> Iterator[Stroke]:
    path = abs(svgelements.Path(shape))
    width = float(path.stroke_width or 0) if _is_stroked(shape) else 0.0
    for subpath in path.as_subpaths():
        points = np.concatenate([_flattened(segment) for segment in subpath])
        if np.ptp(points, axis=0).any():
            is_filled_only = not width and (points[0] != points[-1]).any()
            yield Stroke(np.concatenate([points, points[:1]]) if is_filled_only else points, width)


def _flattened(segment: svgelements.PathSegment) -> Array:
    if isinstance(segment, svgelements.Curve):
        return np.array(segment.npoint(_ALONG_CURVE), float)[1:]
    return np.array([(segment.end.x, segment.end.y)], float)
