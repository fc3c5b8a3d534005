"""Sets text in any mixture of scripts: a line, a line cut short, or a paragraph."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

import pygame
from pygame import Surface

from cornracer.app.core.fonts import Face, face_for, font, plain_face
from cornracer.app.core.theme import Colour
from cornracer.base.text import on_one_line

LONGEST_TEXT, LONGEST_NAME = 600, 24  # characters
EMOJI_HEIGHT = 1.15  # of the type's size

TextRun = tuple[str, Face, bool]  # its text, and whether that reads from right to left


def printable(text: str) -> str:
    """Return text on one line, without control characters and of limited length."""
    return on_one_line(text[:LONGEST_TEXT])


@lru_cache(maxsize=1024)
def line(
    text: str, pixels: int, colour: Colour, style: str = "Regular", width: int | None = None
) -> Surface:
    """Return a picture of a line, cut short with an ellipsis if it is over `width` pixels wide."""
    text = printable(text)
    if width is not None and width_of(text, pixels, style) > width:
        text = _most_that_fits(text, pixels, style, width, "…") + "…"
    plain, x = font(plain_face(style), pixels), 0
    size = max(width_of(text, pixels, style), 1), line_height(pixels, style)
    picture = Surface(size, pygame.SRCALPHA)
    for run in _runs(text, style):
        if _width(run, pixels):
            part, ascent = _render(run, pixels, colour)
            lowest = picture.height - part.get_bounding_rect().bottom  # Arabic hangs far down
            x += picture.blit(part, (x, min(plain.get_ascent() - ascent, lowest))).width
    return picture


@lru_cache(maxsize=64)
def paragraph(text: str, pixels: int, colour: Colour, width: int) -> Surface:
    """Return a picture of text wrapped to `width` pixels."""
    rows = [row for part in text.split("\n") for row in _wrap(printable(part), pixels, width)]
    lines = [line(row, pixels, colour) for row in rows]
    pitch = lines[0].height
    picture = Surface((max(one.width for one in lines), pitch * len(lines)), pygame.SRCALPHA)
    picture.blits([(one, (0, row * pitch)) for row, one in enumerate(lines)])
    return picture


def shortened(name: str) -> str:
    """Return a name cut short enough to stand in a sentence, or over a car."""
    letters = _letters(name)
    return name if len(letters) <= LONGEST_NAME else "".join(letters[: LONGEST_NAME - 1]) + "…"


@lru_cache(maxsize=1024)
def width_of(text: str, pixels: int, style: str = "Regular") -> int:
    """Return the width of a line in pixels."""
    return sum(_width(run, pixels) for run in _runs(printable(text), style))


@lru_cache(maxsize=256)
def line_height(pixels: int, style: str = "Regular") -> int:
    """Return the height of a line in pixels."""
    return font(plain_face(style), pixels).size(" ")[1]


@lru_cache(maxsize=1024)
def size_for_line(text: str, sizes: range, style: str, width: int | None) -> int:
    """Return the first of `sizes` at which a line fits in `width` pixels, or else the last."""
    fitting = (size for size in sizes[:-1] if width is None or width_of(text, size, style) <= width)
    return next(fitting, sizes[-1])


@lru_cache(maxsize=64)
def size_for_paragraph(text: str, sizes: range, room: tuple[int, int]) -> int:
    """Return the first of `sizes` at which wrapped text fits in `room`, or else the last."""
    fitting = (
        size for size in sizes[:-1] if paragraph(text, size, (0, 0, 0), room[0]).height <= room[1]
    )
    return next(fitting, sizes[-1])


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
    """Return the parts that share a font and a direction, from left to right."""
    if text.isascii():
        return [(text, plain_face(style), False)]
    if any(map(_is_right_to_left, text)):
        from bidi import get_display

        # A middle dot parts a name from the facts after it, so each side is ordered by itself.
        text = "·".join(str(get_display(part, base_dir="L")) for part in text.split("·"))
    alike = groupby(_letters(text), lambda one: (face_for(one, style), _is_right_to_left(one[0])))
    return [(_reading_order(run) if rtl else "".join(run), face, rtl) for (face, rtl), run in alike]


def _reading_order(letters: Iterable[str]) -> str:
    """Return a right-to-left word as it was typed, which pygame needs to join its letters.

    A mark stays behind its letter. Persian's non-joiner goes back between the same two letters.
    """
    parts = [part for letter in letters for part in re.split("(\u200c)", letter)]
    return "".join(reversed(parts))


def _is_right_to_left(character: str) -> bool:
    return unicodedata.bidirectional(character) in ("R", "AL")


def _width(run: TextRun, pixels: int) -> int:
    text, face, backwards = run
    width, height = font(face, pixels, backwards).size(text)
    return round(width * pixels * EMOJI_HEIGHT / height) if face.is_emoji else width


def _render(run: TextRun, pixels: int, colour: Colour) -> tuple[Surface, int]:
    """The picture, and how far down it the baseline lies. Some emoji come in one size only."""
    text, face, backwards = run
    chosen = font(face, pixels, backwards)
    picture = chosen.render(text, True, colour)
    if not face.is_emoji:
        return picture, chosen.get_ascent()
    size = _width(run, pixels), round(pixels * EMOJI_HEIGHT)
    return pygame.transform.smoothscale(picture, size), round(0.82 * size[1])
