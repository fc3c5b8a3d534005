"""XML as a tree of elements without namespaces, for GPX and KML."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from cornracer.base.errors import CornRacerError

MAX_TAGS = 4_000_000


def parse_xml(text: str, kind: str) -> Element:
    """Return the root element, with prefixes removed from all tags. `kind` is as in "GPX".

    Namespaces are not resolved, since real files use several versions and undeclared prefixes.
    """
    if text.count("<") > MAX_TAGS:
        raise CornRacerError(f"It has too many XML tags; the limit is {MAX_TAGS:,}.")
    parser, tree = expat.ParserCreate(), TreeBuilder()
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, fields: tree.start(tag.rpartition(":")[2], fields)
    parser.EndElementHandler = lambda tag: tree.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = tree.data
    parser.EntityDeclHandler = _refuse_entity
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise CornRacerError(f"This is cut off, damaged or not {kind}: {error}.") from error
    return tree.close()


def _refuse_entity(*_: object) -> None:
    raise CornRacerError("It defines XML entities, which could point outside it or fill memory.")
