"""Opening an image file within limits."""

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


def open_image(path: Path) -> Image.Image:
    """Upright, and in mode L, RGB or RGBA."""
    data = io.BytesIO(read_bytes(path, MAX_IMAGE_BYTES))
    too_large = f"The image has too many pixels; the limit is {MAX_PIXELS:,}."
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(data, formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise CornRacerError(too_large)
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
            return _in_eight_bits(image)
    except Image.DecompressionBombError as error:
        raise CornRacerError(too_large) from error
    except UnidentifiedImageError as error:
        raise CornRacerError("This is not an image, or its beginning is damaged.") from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise CornRacerError(f"The image is cut off or damaged: {error}.") from error


def _in_eight_bits(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit greys, not scale them
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)
