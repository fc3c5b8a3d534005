"""The reader of BZFlag worlds (.bzw), seen from above."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import shapely

from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming
from cornracer.base.text_files import read_text

MIN_SIZE_M, MAX_SIZE_M = 1.0, 100_000.0
MAX_BYTES = 5_000_000
MAX_OBSTACLES = 20_000
_THINNEST_M = 0.001  # half extent; a box without thickness is still a wall
_LARGEST_NUMBER = 1e7

# The defaults of BZFlag's server variables, in metres. A world's options can change them.
_DEFAULTS = {"_worldsize": 800.0, "_boxbase": 30.0, "_basesize": 60.0, "_tankheight": 2.05}
_PYRAMID_TANK_HEIGHTS = 4  # _pyrBase, unless it is set, is this many times _tankHeight

# The variable that holds each object's half extent, for an object that gives no size.
_SIZE_VARIABLES = {
    "box": "_boxbase",
    "meshbox": "_boxbase",
    "pyramid": "_pyrbase",
    "meshpyr": "_pyrbase",
    "base": "_basesize",
}
_SOLIDS = _SIZE_VARIABLES.keys() - {"base"}
_IGNORED_OBJECTS = {
    *("teleporter", "link", "zone", "weapon", "waterlevel"),
    *("material", "physics", "dynamiccolor", "texturematrix"),
}
_READ_OBJECTS = {*_SOLIDS, "base", "world", "options"}
_GEOMETRY_FIELDS = {"position", "rotation", "size", "color", "drivethrough", "passable"}
_IGNORED_FIELDS = {
    *("name", "shootthrough", "ricochet", "flipz", "oncap", "phydrv", "matref", "texture"),
    *("texsize", "texoffset", "texmat", "addtexture", "notextures", "notexcolor", "notexalpha"),
    *("dyncol", "ambient", "diffuse", "specular", "emission", "shininess", "resetmat"),
    *("spheremap", "noradar", "noshadow", "noculling", "nosorting", "nolighting", "alphathresh"),
    *("top", "bottom", "sides", "outside", "inside", "x+", "x-", "y+", "y-", "z+", "z-"),
}
_ABBREVIATIONS = {"pos": "position", "rot": "rotation"}
_WORD = re.compile(r'"[^"]*"?|#.*|[^\s#]+')  # a quoted phrase, a comment or a plain word


class World(NamedTuple):
    """A square world's side in metres, and the footprints of its obstacles and bases."""

    size_m: float
    obstacles: list[shapely.Polygon]
    bases: list[tuple[int, shapely.Polygon]]  # each with its team's number


@dataclass
class _Block:
    """One object of the file, from its keyword to its `end`."""

    kind: str
    line: int
    fields: dict[str, tuple[int, list[str]]] = field(default_factory=dict)  # line and words
    words: list[tuple[int, str]] = field(default_factory=list)  # of options, each with its line

    def numbers(self, key: str, *defaults: float) -> list[float]:
        """Return as many of a field's numbers as there are `defaults`, or those if it is absent."""
        if key not in self.fields:
            return list(defaults)
        line, words = self.fields[key]
        try:
            values = [float(word) for word in words]
        except ValueError:
            values = []
        if len(values) < len(defaults) or not all(abs(v) <= _LARGEST_NUMBER for v in values):
            raise CornRacerError(
                f"Line {line}: {key} needs {len(defaults)} or more numbers such as -12.5, between "
                f"spaces and within ±{_LARGEST_NUMBER:,.0f}, not {' '.join(words)[:40]!r}."
            )
        return values[: len(defaults)]


def read_world(path: Path, size_m: float | None = None) -> World:
    """Return the world in a .bzw file. `size_m` overrides the side that the file states."""
    with errors_naming(path):
        blocks = list(_blocks(read_text(path, MAX_BYTES)))
        if not any(block.kind in _READ_OBJECTS for block in blocks):
            raise CornRacerError("This is not a BZFlag world: it has no box, base or world.")
        solids = [block for block in blocks if _is_solid(block)]
        if len(solids) > MAX_OBSTACLES:
            raise CornRacerError(f"It has {len(solids):,} boxes; the limit is {MAX_OBSTACLES:,}.")
        options = _server_options(blocks)
        size_m = _stated_size(blocks, options) if size_m is None else size_m
        if not MIN_SIZE_M <= size_m <= MAX_SIZE_M:
            raise CornRacerError(
                f"A world must be {MIN_SIZE_M:g} to {MAX_SIZE_M:,.0f} m wide, not {size_m:g} m."
            )
        bases = [
            (int(b.numbers("color", 0)[0]), _footprint(b, options))
            for b in blocks
            if b.kind == "base"
        ]
        return World(size_m, [_footprint(block, options) for block in solids], bases)


def _lines(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each line's number, keyword and other words, in lower case and without comments."""
    for number, line in enumerate(text.lower().splitlines(), 1):
        if words := [word.strip('"') for word in _WORD.findall(line) if word[0] != "#"]:
            yield number, _ABBREVIATIONS.get(words[0], words[0]), words[1:]


def _blocks(text: str) -> Iterator[_Block]:
    block = None
    for line, key, words in _lines(text):
        if block is None:
            block = _opened(line, key, words)
        elif key == "end":
            yield block
            block = None
        elif key in _READ_OBJECTS:
            break
        elif block.kind == "options":  # a command line, so a line may hold several options
            block.words += [(line, word) for word in (key, *words)]
        else:
            _check_field(block, line, key)
            block.fields[key] = (line, words)
    if block is not None:
        raise CornRacerError(f"Line {block.line}: this {block.kind} has no 'end'.")


def _opened(line: int, kind: str, words: list[str]) -> _Block:
    if kind not in _READ_OBJECTS | _IGNORED_OBJECTS:
        raise CornRacerError(
            f"Line {line}: {kind[:40]!r} cannot be read. Use box, pyramid and base."
        )
    if {_ABBREVIATIONS.get(word, word) for word in words} & {*_GEOMETRY_FIELDS, "end"}:
        raise CornRacerError(f"Line {line}: each field of a {kind} needs a line of its own.")
    return _Block(kind, line)


def _check_field(block: _Block, line: int, key: str) -> None:
    """Refuse a misspelt field or a transform; skipping it would put a wall in the wrong place."""
    if block.kind in _SIZE_VARIABLES and key not in _GEOMETRY_FIELDS and key not in _IGNORED_FIELDS:
        raise CornRacerError(
            f"Line {line}: {key[:40]!r} cannot be read. Place a {block.kind} with position, "
            "rotation and size."
        )


def _is_solid(block: _Block) -> bool:
    return block.kind in _SOLIDS and not block.fields.keys() & {"drivethrough", "passable"}


def _server_options(blocks: list[_Block]) -> _Block:
    """Return a block whose fields are `-worldsize` and the variables that `-set` gives a value."""
    options = _Block("options", 0)
    located = [pair for block in blocks for pair in block.words]
    words = [word for _, word in located]
    for index, (line, word) in enumerate(located):
        if word == "-worldsize":
            options.fields[word] = (line, words[index + 1 : index + 2])
        elif index and words[index - 1] in ("-set", "-setforced"):
            options.fields[word] = (line, words[index + 1 : index + 2])
            if word == "_worldsize":  # the later of the two ways to give the size counts
                options.fields.pop("-worldsize", None)
    return options


def _variable(options: _Block, name: str) -> float:
    """Return a server variable's value in metres: the one that the options set, or its default."""
    if name in options.fields:
        return options.numbers(name, 0)[0]
    if name == "_pyrbase":
        return _PYRAMID_TANK_HEIGHTS * _variable(options, "_tankheight")
    return _DEFAULTS[name]


def _stated_size(blocks: list[_Block], options: _Block) -> float:
    """Return the side of the world in metres.

    BZFlag's server doubles both a world's `size` and `-worldsize`, but not `_worldSize`. It reads
    the options before the objects, so a world's `size` counts wherever it stands in the file.
    """
    if worlds := [block for block in blocks if block.kind == "world" and "size" in block.fields]:
        return 2 * worlds[-1].numbers("size", 0)[0]
    if "-worldsize" in options.fields:
        return 2 * options.numbers("-worldsize", 0)[0]
    return _variable(options, "_worldsize")


def _footprint(block: _Block, options: _Block) -> shapely.Polygon:
    x, y = block.numbers("position", 0, 0)
    default = 0 if "size" in block.fields else _variable(options, _SIZE_VARIABLES[block.kind])
    long, wide = (max(abs(half), _THINNEST_M) for half in block.numbers("size", default, default))
    return rectangle(x, y, long, wide, math.radians(block.numbers("rotation", 0)[0]))


def rectangle(x: float, y: float, long: float, wide: float, angle: float) -> shapely.Polygon:
    """Return a rectangle from its centre and half extents (m) and anticlockwise angle (rad)."""
    # Rounding makes quarter turns exact, so that boxes which meet leave no crack.
    cos, sin = round(math.cos(angle), 15), round(math.sin(angle), 15)
    corners = ((long, wide), (-long, wide), (-long, -wide), (long, -wide))
    return shapely.Polygon([(x + a * cos - b * sin, y + a * sin + b * cos) for a, b in corners])
