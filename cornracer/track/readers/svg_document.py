"""An SVG document, checked for size and rewritten into the forms that svgelements reads right."""

import copy
import re
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

import shapely
import svgelements

from cornracer.base.errors import CornRacerError

MAX_ELEMENTS, MAX_PATH_CHARACTERS = 10_000, 1_000_000
_NOT_DRAWN = ("mask", "marker", "clipPath", "pattern", "foreignObject", "text", "image")
_VIEWPORT = ("x", "y", "width", "height", "viewBox", "preserveAspectRatio")
_DEFAULT_PAGE = (1000.0, 1000.0)  # what a percentage refers to where the file does not say


class Page(NamedTuple):
    """The part of a drawing that a viewer shows."""

    box: shapely.Polygon | None  # in the drawing's units; None if the file gives no size
    zoom: tuple[float, float]  # screen pixels per unit, across and down


def check_size(root: Element) -> None:
    """Refuse a drawing past the limits. Copies of copies can make a small file endless."""
    by_id = _by_id(root)

    @cache
    def size(element: Element) -> tuple[int, int]:
        parts = [size(part) for part in (*element, by_id.get(_link(element))) if part is not None]
        data = element.get("d", "") + element.get("points", "")
        return 1 + sum(part[0] for part in parts), len(data) + sum(part[1] for part in parts)

    if _kind(root) != "svg":
        raise ValueError("its outer element is not <svg>")
    elements, characters = size(root)
    if elements > MAX_ELEMENTS or characters > MAX_PATH_CHARACTERS:
        raise CornRacerError(
            f"The drawing is too detailed; the limits are {MAX_ELEMENTS:,} elements and "
            f"{MAX_PATH_CHARACTERS / 1e6:g} MB of path data."
        )


def take_page(root: Element) -> Page:
    """Return the page, and take its scaling off `root`, so that shapes keep the file's units."""
    width, height = (_pixels(root.get(side, "")) for side in ("width", "height"))
    view = [float(number) for number in root.get("viewBox", "").replace(",", " ").split()]
    zoom = (1.0, 1.0)
    if len(view) != 4 or min(view[2:]) <= 0:
        view = [0, 0, width, height] if width and height else []
    elif width and height:
        zoom = (width / view[2], height / view[3])
        if root.get("preserveAspectRatio") != "none":
            zoom = (min(zoom), min(zoom))
    for name in ("viewBox", "x", "y"):
        root.attrib.pop(name, None)
    across, down = view[2:] or _DEFAULT_PAGE
    root.set("style", f"{root.get('style', '')};width:{across:f};height:{down:f}")
    box = shapely.box(view[0], view[1], view[0] + across, view[1] + down) if view else None
    return Page(box, zoom)


def normalise(root: Element) -> None:
    """Rewrite, in place, what svgelements would draw differently from a browser."""
    by_id, elements = _by_id(root), list(root.iter())[1:]
    for element in elements:
        if _kind(element) == "use" and (target := by_id.get(_link(element))) is not None:
            _fit_symbol(element, target)
    sheets = []
    for element in elements:
        kind = _kind(element)
        if style := element.get("style"):
            element.set("style", style.replace("!important", ""))
        if kind == "style":
            sheets.append((element.text or "").replace("!important", ""))
        if kind in (*_NOT_DRAWN, "style"):
            element.clear()
            element.tag = "defs"
        elif kind == "path":
            element.attrib.setdefault("d", "")
        elif kind == "symbol":  # drawn only where it is used
            symbol = copy.copy(element)
            element.clear()
            element.tag, symbol.tag = "defs", "g"
            element.append(symbol)
        elif kind in ("rect", "use", "svg"):  # or they would inherit their viewport's place
            element.attrib = {"x": "0", "y": "0"} | element.attrib
            if kind == "svg" and "viewBox" not in element.attrib:
                shift = f"translate({element.attrib.pop('x')},{element.attrib.pop('y')})"
                element.tag = "g"
                element.set("transform", f"{element.get('transform', '')} {shift}")
    # A style sheet also applies to the shapes before it.
    root.insert(0, Element("style"))
    root[0].text = "\n".join(sheets)


def _fit_symbol(use: Element, target: Element) -> None:
    """Put a used symbol in a viewport, which scales its viewBox to the size that `use` asks for."""
    if _kind(target) != "symbol" or "viewBox" not in target.attrib:
        return
    viewport = SubElement(use, "svg", {"x": "0", "y": "0", "width": "100%", "height": "100%"})
    viewport.attrib |= {name: value for name, value in target.items() if name in _VIEWPORT}
    viewport.attrib |= {name: use.attrib.pop(name) for name in _VIEWPORT if name in use.attrib}
    SubElement(viewport, "use", {"href": _link(use), "x": "0", "y": "0"})
    use.tag = "g"


def _pixels(length: str) -> float | None:
    """Return a length in pixels, or None for one that depends on the viewer: auto, 100%, 40em."""
    if not re.fullmatch(r"\+?[\d.]+(e[+-]?\d+)?(px|pt|pc|mm|cm|in)?", length.strip()):
        return None
    return float(svgelements.Length(length).value(ppi=svgelements.DEFAULT_PPI))


def _by_id(root: Element) -> dict[str, Element]:
    return {f"#{element.get('id')}": element for element in root.iter()}


def _link(element: Element) -> str:
    """Return what an element refers to. Where it has both, `href` wins over `xlink:href`."""
    return element.get("href", element.get("{http://www.w3.org/1999/xlink}href", ""))


def _kind(element: Element) -> str:
    """Return an element's tag without its namespace."""
    return element.tag.rpartition("}")[2]
