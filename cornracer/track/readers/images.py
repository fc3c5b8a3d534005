"""Opening an image file, within limits on its size."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from cornracer.base.errors import CornRacerError
from cornracer.base.files import read_bytes

MAX_PIXELS = 50_000_000
MAX_IMAGE_BYTES = 100_000_000
_FORMATS = ("PNG", "JPEG", "PPM", "BMP", "GIF", "WEBP", "TIFF")
_STRETCH_PERCENTILES = (0.1, 99.9)  # so that a few hot pixels do not set the range


def open_image(path: Path, stretch: bool = False) -> Image.Image:
    """Return the image at `path`, upright and in mode L, RGB or RGBA.

    Masks and deep greys often use little of their range. With `stretch`, their darkest grey
    becomes black and their lightest white. A map needs its greys as they are.
    """
    data = io.BytesIO(read_bytes(path, MAX_IMAGE_BYTES))
    too_large = f"The image has too many pixels; the limit is {MAX_PIXELS:,}."
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(data, formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise CornRacerError(too_large)
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
            return _in_eight_bits(image, stretch)
    except Image.DecompressionBombError as error:
        raise CornRacerError(too_large) from error
    except UnidentifiedImageError as error:
        raise CornRacerError("This is not an image, or its beginning is damaged.") from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise CornRacerError(f"The image is cut off or damaged: {error}.") from error


def _in_eight_bits(image: Image.Image, stretch: bool) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these greys, not scale them
        return _scaled_greys(image, stretch)
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    if stretch and mode == "L" and image.getcolors(2):  # a mask, perhaps of only 0 and 1
        return ImageOps.autocontrast(image.convert("L"))
    return image if image.mode == mode else image.convert(mode)


def _scaled_greys(image: Image.Image, stretch: bool) -> Image.Image:
    """Return an image of 16-bit, 32-bit or floating-point greys in mode L. NaN is black."""
    greys = np.array(image, np.float32)
    black, white = 0.0, 1.0 if image.mode == "F" else 65_535.0
    if stretch and (finite := np.isfinite(greys)).any():
        black, white = np.percentile(greys[finite], _STRETCH_PERCENTILES)
    np.clip(np.nan_to_num(greys, copy=False, nan=black), black, white, out=greys)
    greys -= black
    greys /= (white - black) or 1.0
    greys *= 255
    return Image.fromarray(greys.round(out=greys).astype(np.uint8))
