"""Sets text in any mixture of scripts: a line, a line cut short, or a paragraph."""

import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import pygame
from pygame import Surface

from cornracer.app.core.fonts import Face, face_for, font, plain_face
from cornracer.app.core.theme import Colour
from cornracer.base.text import on_one_line

LONGEST_TEXT, LONGEST_NAME = 600, 24  # characters
EMOJI_HEIGHT = 1.15  # of the type's size
_FLOWS = {"L": "L", "R": "R", "AL": "R", "EN": "1", "AN": "1"}  # by Unicode's bidirectional class
_MARKS = {"(": "(", ")": ")", "·": "L"}  # a middle dot parts a name from the facts after it
# In flows: a right-to-left phrase with its numbers and brackets, or what lies between two.
_PHRASE = re.compile(r"R(?:[^L(]*(?:[R1]|\([^L)]*\)))*|[^R]+")

TextRun = tuple[str, Face, bool]  # its text, and whether that reads from right to left


def printable(text: str) -> str:
    return on_one_line(text[:LONGEST_TEXT])


@lru_cache(maxsize=1024)
def line(
    text: str, pixels: int, colour: Colour, style: str = "Regular", width: int | None = None
) -> Surface:
    """Cut short with an ellipsis if it is more than `width` pixels wide."""
    text = printable(text)
    if width is not None and width_of(text, pixels, style) > width:
        text = _most_that_fits(text, pixels, style, width, "…") + "…"
    plain, x = font(plain_face(style), pixels), 0
    picture = Surface((max(width_of(text, pixels, style), 1), plain.size(" ")[1]), pygame.SRCALPHA)
    for stretch in _runs(text, style):
        if _width(stretch, pixels):
            part, ascent = _render(stretch, pixels, colour)
            lowest = picture.height - part.get_bounding_rect().bottom  # Arabic hangs far down
            x += picture.blit(part, (x, min(plain.get_ascent() - ascent, lowest))).width
    return picture


@lru_cache(maxsize=64)
def paragraph(text: str, pixels: int, colour: Colour, width: int) -> Surface:
    rows = [row for part in text.split("\n") for row in _wrap(printable(part), pixels, width)]
    lines = [line(row, pixels, colour) for row in rows]
    pitch = lines[0].height
    picture = Surface((max(one.width for one in lines), pitch * len(lines)), pygame.SRCALPHA)
    picture.blits([(one, (0, row * pitch)) for row, one in enumerate(lines)])
    return picture


def shortened(name: str) -> str:
    """Short enough to stand in a sentence, or over a car."""
    letters = _letters(name)
    return name if len(letters) <= LONGEST_NAME else "".join(letters[: LONGEST_NAME - 1]) + "…"


@lru_cache(maxsize=1024)
def width_of(text: str, pixels: int, style: str = "Regular") -> int:
    return sum(_width(stretch, pixels) for stretch in _runs(printable(text), style))


def _wrap(text: str, pixels: int, width: int) -> list[str]:
    """A row ends at a space, or within a word that is too long for any row."""
    rows = []
    while len(row := _most_that_fits(text, pixels, "Regular", width)) < len(text):
        rows.append(text[: len(row) + 1].rpartition(" ")[0] or row)
        text = text[len(rows[-1]) :].lstrip()
    return [*rows, text]


def _most_that_fits(text: str, pixels: int, style: str, width: int, ending: str = "") -> str:
    """At least one letter."""
    letters = _letters(text)

    def needed(count: int) -> int:
        return width_of("".join(letters[:count]) + ending, pixels, style)

    return "".join(letters[: bisect_right(range(2, len(letters) + 1), width, key=needed) + 1])


def _letters(text: str) -> list[str]:
    """Each character with its marks, and with the emoji that are joined to it."""
    letters: list[str] = []
    for c in text:
        attached = unicodedata.category(c) in ("Mn", "Mc", "Me", "Cf")
        if letters and (attached or letters[-1].endswith("\u200d")):
            letters[-1] += c
        else:
            letters.append(c)
    return letters


@lru_cache(maxsize=1024)
def _runs(text: str, style: str) -> list[TextRun]:
    """The parts that are each set in one go, from left to right."""
    if text.isascii():
        return [(text, plain_face(style), False)]
    letters, stretches = _letters(text), []
    flows = "".join(
        _MARKS.get(letter) or _FLOWS.get(unicodedata.bidirectional(letter[0]), "-")
        for letter in letters
    )
    for phrase in _PHRASE.finditer(flows):
        backwards = phrase[0].startswith("R")
        marked = [
            (letters[i], face_for(letters[i], style), backwards and flows[i] != "1")
            for i in range(*phrase.span())
        ]
        alike = groupby(marked, itemgetter(1, 2))
        parts = [("".join(one[0] for one in group), face, rtl) for (face, rtl), group in alike]
        stretches += parts[::-1] if backwards else parts
    return stretches


def _width(stretch: TextRun, pixels: int) -> int:
    text, face, backwards = stretch
    width, height = font(face, pixels, backwards).size(text)
    return round(width * pixels * EMOJI_HEIGHT / height) if face.is_emoji else width


def _render(stretch: TextRun, pixels: int, colour: Colour) -> tuple[Surface, int]:
    """The picture, and how far down it the baseline lies. Some emoji come in one size only."""
    text, face, backwards = stretch
    chosen = font(face, pixels, backwards)
    picture = chosen.render(text, True, colour)
    if not face.is_emoji:
        return picture, chosen.get_ascent()
    size = _width(stretch, pixels), round(pixels * EMOJI_HEIGHT)
    return pygame.transform.smoothscale(picture, size), round(0.82 * size[1])
