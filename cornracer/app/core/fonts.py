"""Finds a font for each character: one that comes with pygame_gui, or else one of the system's."""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import pygame

_SUPPLIED = (
    "NotoSans-{}.ttf",
    "NotoSansSC-{}.otf",
    "NotoSansJP-{}.otf",
    "NotoSansKR-{}.ttf",
    "NotoSansArabic-{}.ttf",
    "NotoSansHebrew-{}.ttf",
    "NotoSansGeorgian-{}.ttf",
)
_EMOJI = ("Segoe UI Emoji", "Apple Color Emoji", "Noto Color Emoji")
_BROAD = ("Nirmala UI", "Leelawadee UI", "Segoe UI Symbol", "Arial Unicode MS", "DejaVu Sans")
# Scripts whose letters change shape or place in a word, and their ISO 15924 codes.
_SHAPED = {
    "Arabic": "Arab",
    "Bengali": "Beng",
    "Devanagari": "Deva",
    "Gujarati": "Gujr",
    "Gurmukhi": "Guru",
    "Hebrew": "Hebr",
    "Kannada": "Knda",
    "Khmer": "Khmr",
    "Malayalam": "Mlym",
    "Tamil": "Taml",
    "Telugu": "Telu",
    "Thai": "Thai",
}
_AS_EMOJI = "\ufe0f"
_IN_NO_FONT = "\U0010ffff"


class Face(NamedTuple):
    """A font file, with the ISO 15924 code of the script that it is to shape."""

    file: str
    script: str = "Latn"
    is_emoji: bool = False


def plain_face(style: str) -> Face:
    """Return the usual font in a style: Regular, Bold or BoldItalic."""
    return Face(_supplied(_SUPPLIED[0], style))


@lru_cache(maxsize=4096)
def face_for(letter: str, style: str) -> Face:
    """Return the first font that has a letter.

    `letter` is a character and the marks on it. One that no font has is drawn as a box.
    """
    faces = _candidates(letter, style)
    return next((face for face in faces if _has(face, letter[0])), plain_face(style))


@lru_cache(maxsize=96)
def font(face: Face, pixels: int, right_to_left: bool = False) -> pygame.Font:
    """Return a face loaded at a size and for a direction of writing."""
    loaded = pygame.Font(face.file, pixels)
    loaded.set_script(face.script)
    loaded.set_direction(pygame.DIRECTION_RTL if right_to_left else pygame.DIRECTION_LTR)
    return loaded


def _candidates(letter: str, style: str) -> Iterator[Face]:
    """One at a time, because listing the system's fonts is slow."""
    script = unicodedata.name(letter[0], "Unknown").split()[0].title()
    code = _SHAPED.get(script, "Latn")
    plain, *others = (Face(_supplied(name, style), code) for name in _SUPPLIED)
    if _AS_EMOJI not in letter:
        yield plain
    if _AS_EMOJI in letter or unicodedata.category(letter[0]) in ("So", "Sk"):
        yield from (Face(file, is_emoji=True) for file in _installed(_EMOJI, style))
    yield from others
    yield from (Face(file, code) for file in _installed((f"Noto Sans {script}", *_BROAD), style))


@cache
def _supplied(name: str, style: str) -> str:
    return str(files("pygame_gui.data") / name.format(style))


def _installed(families: tuple[str, ...], style: str) -> Iterator[str]:
    return filter(None, (pygame.font.match_font(name, style == "Bold") for name in families))


def _has(face: Face, character: str) -> bool:
    """pygame does not say, but a font draws all that it lacks alike."""
    probe = font(Face(face.file), 16)
    drawn, lacking = (
        pygame.image.tobytes(probe.render(f"{text} ", True, "white"), "RGBA")
        for text in (character, _IN_NO_FONT)
    )
    return drawn != lacking
