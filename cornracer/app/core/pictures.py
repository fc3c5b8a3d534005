"""Saves screenshots, charts and GIFs in the home folder's pictures/."""

import io
import itertools
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import pygame
from pygame import Surface

from cornracer.app.core.theme import swatches
from cornracer.base.files import file_stem, write_numbered
from cornracer.store.home import Home

GIF_FRAME_S = 0.05


def save_png(home: Home, name: str, picture: Surface) -> Path:
    """Save a picture under the time and a name, and return its path."""
    data = io.BytesIO()
    pygame.image.save(picture, data, "png")
    return _save(home, name, "png", data.getvalue())


def save_gif(home: Home, name: str, frames: Iterable[Surface]) -> Path:
    """Save an animation under the time and a name, and return its path."""
    return _save(home, name, "gif", encode_gif(frames))


def encode_gif(frames: Iterable[Surface]) -> bytes:
    """Return frames as the bytes of a GIF.

    One palette and no dithering, so that only what moves takes up room.
    """
    from PIL import Image

    images = (Image.frombytes("RGB", f.size, pygame.image.tobytes(f, "RGB")) for f in frames)
    first, named = next(images), swatches()
    common = first.quantize(255 - len(named)).getpalette() or []
    palette = Image.new("P", (1, 1))
    palette.putpalette([*itertools.chain(*named), *common])
    head, *rest = (
        image.quantize(palette=palette, dither=Image.Dither.NONE)
        for image in itertools.chain([first], images)
    )
    data = io.BytesIO()
    head.save(data, "GIF", save_all=True, append_images=rest, duration=1000 * GIF_FRAME_S, loop=0)
    return data.getvalue()


def _save(home: Home, name: str, suffix: str, data: bytes) -> Path:
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{file_stem(name)}"
    return write_numbered(home.folder / "pictures" / f"{stem}.{suffix}", data)
