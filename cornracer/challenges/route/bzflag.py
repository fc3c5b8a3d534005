"""BZFlag worlds (.bzw), seen from above."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import shapely

from cornracer.base.errors import CornRacerError
from cornracer.base.files import blamed_on
from cornracer.track.readers.reading import read_text

DEFAULT_SIZE_M = 800.0
MIN_SIZE_M, MAX_SIZE_M = 1.0, 100_000.0
MAX_BYTES = 5_000_000
MAX_OBSTACLES = 20_000
_THINNEST_M = 0.001  # half extent; a box without thickness is still a wall
_LARGEST_NUMBER = 1e7

# Each solid's half extent in metres where it gives no size.
_SOLIDS = {"box": 30.0, "meshbox": 30.0, "pyramid": 8.2, "meshpyr": 8.2}
_HARMLESS = {
    *("teleporter", "link", "zone", "weapon", "waterlevel"),
    *("material", "physics", "dynamiccolor", "texturematrix"),
}
_READ = {*_SOLIDS, "base", "world", "options"}
_SHAPING = {"position", "rotation", "size", "color", "drivethrough", "passable"}
_LOOKS = {
    *("name", "shootthrough", "ricochet", "flipz", "oncap", "phydrv", "matref", "texture"),
    *("texsize", "texoffset", "texmat", "addtexture", "notextures", "notexcolor", "notexalpha"),
    *("dyncol", "ambient", "diffuse", "specular", "emission", "shininess", "resetmat"),
    *("spheremap", "noradar", "noshadow", "noculling", "nosorting", "nolighting", "alphathresh"),
    *("top", "bottom", "sides", "outside", "inside", "x+", "x-", "y+", "y-", "z+", "z-"),
}
_SHORT = {"pos": "position", "rot": "rotation"}


class World(NamedTuple):
    size_m: float
    obstacles: list[shapely.Polygon]
    bases: list[tuple[int, shapely.Polygon]]  # each with its team's number


@dataclass
class _Block:
    kind: str
    line: int
    fields: dict[str, tuple[int, list[str]]] = field(default_factory=dict)  # line and words

    def numbers(self, key: str, *defaults: float) -> list[float]:
        """As many of a field's numbers as there are `defaults`."""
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
    with blamed_on(path):
        blocks = list(_blocks(read_text(path, MAX_BYTES)))
        if not any(block.kind in _READ for block in blocks):
            raise CornRacerError("This is not a BZFlag world: it has no box, base or world.")
        solids = [block for block in blocks if _is_solid(block)]
        if len(solids) > MAX_OBSTACLES:
            raise CornRacerError(f"It has {len(solids):,} boxes; the limit is {MAX_OBSTACLES:,}.")
        size_m = _stated_size(blocks) if size_m is None else size_m
        if not MIN_SIZE_M <= size_m <= MAX_SIZE_M:
            raise CornRacerError(
                f"A world must be {MIN_SIZE_M:g} to {MAX_SIZE_M:,.0f} m wide, not {size_m:g} m."
            )
        bases = [(int(b.numbers("color", 0)[0]), _footprint(b)) for b in blocks if b.kind == "base"]
        return World(size_m, [_footprint(block) for block in solids], bases)


def _lines(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each line's number, keyword and other words."""
    for number, line in enumerate(text.lower().splitlines(), 1):
        key, *words = line.partition("#")[0].split() or [""]
        if key == "-set" and words:
            key, *words = words
        if key:
            yield number, _SHORT.get(key, key), words


def _blocks(text: str) -> Iterator[_Block]:
    block = None
    for line, key, words in _lines(text):
        if block is None:
            block = _opened(line, key, words)
        elif key == "end":
            yield block
            block = None
        elif key in _READ:
            break
        else:
            _check_field(block, line, key)
            block.fields[key] = (line, words)
    if block is not None:
        raise CornRacerError(f"Line {block.line}: this {block.kind} has no 'end'.")


def _opened(line: int, kind: str, words: list[str]) -> _Block:
    if kind not in _READ | _HARMLESS:
        raise CornRacerError(
            f"Line {line}: {kind[:40]!r} cannot be read. Use box, pyramid and base."
        )
    if {_SHORT.get(word, word) for word in words} & {*_SHAPING, "end"}:
        raise CornRacerError(f"Line {line}: each field of a {kind} needs a line of its own.")
    return _Block(kind, line)


def _check_field(block: _Block, line: int, key: str) -> None:
    """Skipping a misspelt field or a transform would put a wall in the wrong place."""
    if block.kind in (*_SOLIDS, "base") and key not in _SHAPING and key not in _LOOKS:
        raise CornRacerError(
            f"Line {line}: {key[:40]!r} cannot be read. Place a {block.kind} with position, "
            "rotation and size."
        )


def _is_solid(block: _Block) -> bool:
    return block.kind in _SOLIDS and not block.fields.keys() & {"drivethrough", "passable"}


def _stated_size(blocks: list[_Block]) -> float:
    size = DEFAULT_SIZE_M
    for block in blocks:
        if block.kind == "world":
            size = 2 * block.numbers("size", size / 2)[0]  # a half extent, like a box's
        elif block.kind == "options":
            size = block.numbers("_worldsize", *block.numbers("-worldsize", size))[0]
    return size


def _footprint(block: _Block) -> shapely.Polygon:
    x, y = block.numbers("position", 0, 0)
    usual = _SOLIDS.get(block.kind, _SOLIDS["box"])
    long, wide = (max(abs(half), _THINNEST_M) for half in block.numbers("size", usual, usual))
    return rectangle(x, y, long, wide, math.radians(block.numbers("rotation", 0)[0]))


def rectangle(x: float, y: float, long: float, wide: float, angle: float) -> shapely.Polygon:
    """From its centre, half extents and anticlockwise turn."""
    # Rounding makes quarter turns exact, so that boxes which meet leave no crack.
    cos, sin = round(math.cos(angle), 15), round(math.sin(angle), 15)
    corners = ((long, wide), (-long, wide), (-long, -wide), (long, -wide))
    return shapely.Polygon([(x + a * cos - b * sin, y + a * sin + b * cos) for a, b in corners])
