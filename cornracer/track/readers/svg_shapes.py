"""The visible shapes of an SVG, with its transforms applied and its curves flattened."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
import svgelements

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array
from cornracer.track.readers.reading import transformed
from cornracer.track.readers.svg_document import Page, check_size, normalise, take_page

_ALONG_CURVE = np.linspace(0, 1, 33)
# svgelements lets through whatever bad numbers and references happen to raise.
_PARSE_ERRORS = (ElementTree.ParseError, ValueError, TypeError, LookupError, AttributeError)


@dataclass(frozen=True, eq=False)
class Shape:
    """One path, circle or other element, in the drawing's units with y down."""

    subpaths: list[Array]  # each (n, 2); a closed one repeats its first point
    stroke_width: float  # 0 without a stroke
    fill_rule: str | None  # "nonzero" or "evenodd"; None without a fill


def parse_shapes(text: str) -> tuple[list[Shape], Page]:
    """Return the shapes that a viewer would paint, and the page that it would show them on."""
    try:
        root = ElementTree.fromstring(text)
        check_size(root)
        page = take_page(root)
        normalise(root)
        source = io.StringIO(ElementTree.tostring(root, "unicode"))
        drawing = svgelements.SVG.parse(source, reify=False, on_error="raise")
        with np.errstate(all="ignore"):
            shapes = [_flattened(element, page) for element in _shown(drawing)]
    except (*_PARSE_ERRORS, ArithmeticError, RecursionError) as error:
        cause = str(error) or "a path's data is malformed"
        raise CornRacerError(f"This is cut off, damaged or not SVG: {cause}.") from error
    shapes = [shape for shape in shapes if shape.subpaths]
    numbers = (np.append(np.vstack(shape.subpaths), shape.stroke_width) for shape in shapes)
    if not all((np.abs(some) < 1e9).all() for some in numbers):
        raise CornRacerError("A shape has a value that is NaN, infinite or huge.")
    # A drawing copied out of a web page has no paint at all: that was in the page's style sheet.
    return [shape for shape in shapes if shape.stroke_width or shape.fill_rule] or shapes, page


def _shown(element: svgelements.SVGElement) -> Iterator[svgelements.Shape]:
    """Yield the shapes in an element that are not hidden. A clear group hides all that is in it."""
    if _is_zero(element.values.get("opacity")):
        return
    is_hidden = element.values.get("visibility") in ("hidden", "collapse")
    if isinstance(element, list):
        for child in element:
            yield from _shown(child)
    elif isinstance(element, svgelements.Shape) and not is_hidden:
        yield element


def _is_zero(opacity: str | None) -> bool:
    try:
        return float(str(opacity).rstrip("%")) <= 0
    except ValueError:  # missing, or a word such as `inherit`
        return False


def _is_painted(element: svgelements.Shape, paint: str) -> bool:
    """Return whether an element's "fill" or "stroke" can be seen."""
    colour = getattr(element, paint)
    is_clear = element.values.get(paint) == "transparent" or colour is None or not colour.alpha
    return not is_clear and not _is_zero(element.values.get(f"{paint}-opacity"))


def _flattened(element: svgelements.Shape, page: Page) -> Shape:
    """Return an element's points. They are transformed last: svgelements cannot skew an arc."""
    m = element.transform
    transform = np.array([[m.a, m.c, m.e], [m.b, m.d, m.f]], float)
    width = float(element.stroke_width or 0) if _is_painted(element, "stroke") else 0.0
    if element.values.get("vector-effect") == "non-scaling-stroke":
        width /= min(page.zoom)
    else:
        width *= abs(m.determinant) ** 0.5
    fill_rule = element.values.get("fill-rule", "nonzero") if _is_painted(element, "fill") else None
    subpaths = []
    for subpath in svgelements.Path(element).as_subpaths():
        points = np.concatenate([_points_of(segment) for segment in subpath])
        if fill_rule and not width and (points[0] != points[-1]).any():
            points = np.concatenate([points, points[:1]])  # a fill closes its outline
        if np.ptp(points := transformed(points, transform), axis=0).any():
            subpaths.append(points)
    return Shape(subpaths, max(width, 0.0), fill_rule)


def _points_of(segment: svgelements.PathSegment) -> Array:
    """Return the points (n, 2) of a segment after its first."""
    if isinstance(segment, svgelements.Curve):
        return np.array(segment.npoint(_ALONG_CURVE), float)[1:]
    return np.array([(segment.end.x, segment.end.y)], float)
