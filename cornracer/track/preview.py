"""A picture of the track that was read from a file, drawn over the original."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageDraw, PngImagePlugin

from cornracer.base.files import head
from cornracer.track.line import Array, as_path, left_normals, tangents
from cornracer.track.model import Track
from cornracer.track.readers.reading import Original, transformed

BACKGROUND, FOREGROUND = (17, 28, 23), (240, 236, 220)
ROAD, WALL, START = (10, 95, 200, 120), (70, 190, 255, 255), (255, 70, 110, 255)
CENTRE_LINE = (255, 205, 50, 255)
_SOFTWARE_TAG = "Corn Racer track drawing"
_MARGIN = 0.05  # of the picture's side
_SUPERSAMPLING = 2  # Pillow draws jagged lines, so draw large and shrink
_ARROW_SPACING = 110  # pixels


@dataclass(frozen=True)
class Preview:
    """A drawn preview, and the transform from the track to its pixels."""

    image: Image.Image
    to_pixels: Array  # 3 × 3, from metres


def draw_preview(track: Track | None, original: Original, size: tuple[int, int]) -> Preview:
    """Return a picture, `size` pixels wide and high, of `original` with any track over it."""
    view = _fit(_extent(track, original), size)
    fine, fine_size = (
        np.diag([_SUPERSAMPLING, _SUPERSAMPLING, 1]) @ view,
        (size[0] * _SUPERSAMPLING, size[1] * _SUPERSAMPLING),
    )
    image = Image.new("RGBA", size, BACKGROUND)
    if original.picture is not None:
        placed = view @ original.to_metres @ original.from_pixels
        image.alpha_composite(_warped(original.picture, placed, size))
    layer = Image.new("RGBA", fine_size)
    pen, line_width = (
        ImageDraw.Draw(layer),
        _SUPERSAMPLING * max(min(size) / 600, 1),
    )  # marks grow with the view
    if track is not None:
        _draw_road(pen, track, fine, line_width)
    for line in original.lines:
        pen.line(_pixels(line, fine @ original.to_metres), FOREGROUND, round(line_width))
    if track is not None:
        _draw_course(pen, track, fine, line_width)
    image.alpha_composite(layer.reduce(_SUPERSAMPLING))
    return Preview(image.convert("RGB"), view)


def encode_preview(track: Track, original: Original, size: tuple[int, int]) -> bytes:
    """Return the preview as a PNG, marked so that a later one may replace it."""
    mark, data = PngImagePlugin.PngInfo(), io.BytesIO()
    mark.add_text("Software", _SOFTWARE_TAG)
    draw_preview(track, original, size).image.save(data, "PNG", pnginfo=mark, compress_level=2)
    return data.getvalue()


def is_preview(path: Path) -> bool:
    """Return whether the file is a PNG that `encode_preview` made."""
    return _SOFTWARE_TAG.encode() in head(path, 256)


def _extent(track: Track | None, original: Original) -> Array:
    """Return the points that must be in view, (n, 2) in m."""
    if track is not None:
        return np.reshape(track.road.bounds, (2, 2))
    if original.picture is None:
        return transformed(np.concatenate(original.lines), original.to_metres)
    corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)], float) * original.picture.size
    return transformed(corners, original.to_metres @ original.from_pixels)


def _fit(points: Array, size: tuple[int, int]) -> Array:
    """Return the 3 × 3 transform from metres to pixels that brings `points` into view."""
    low, high = points.min(axis=0), points.max(axis=0)
    zoom = (1 - 2 * _MARGIN) * (size / np.maximum(high - low, 1e-9)).min()
    x, y = (low + high) / 2 * zoom
    return np.array([[zoom, 0, size[0] / 2 - x], [0, -zoom, size[1] / 2 + y], [0, 0, 1]])


def _warped(picture: Image.Image, placed: Array, size: tuple[int, int]) -> Image.Image:
    shrink = max(int(1 / np.hypot(*placed[0, :2])), 1)  # so that thin walls are not skipped
    back = np.linalg.inv(placed @ np.diag([shrink, shrink, 1]))[:2].ravel().tolist()
    small = picture.reduce(shrink).convert("RGBA")
    return small.transform(size, Image.Transform.AFFINE, back, Image.Resampling.BILINEAR)


def _pixels(points: Array, transform: Array) -> list[float]:
    return transformed(points, transform).clip(-1e5, 1e5).ravel().tolist()


def _draw_road(pen: ImageDraw.ImageDraw, track: Track, view: Array, line_width: float) -> None:
    rings = [_pixels(shapely.get_coordinates(ring), view) for ring in shapely.get_rings(track.road)]
    for number, ring in enumerate(rings):
        pen.polygon(ring, (0, 0, 0, 0) if number else ROAD)
    for ring in rings:
        pen.line(ring, WALL, round(1.5 * line_width))


def _draw_course(pen: ImageDraw.ImageDraw, track: Track, view: Array, line_width: float) -> None:
    """Draw the centre line with arrows along it, the start, and a sprint's finish."""
    pen.line(
        _pixels(as_path(track.centre, track.closed), view), CENTRE_LINE, round(1.3 * line_width)
    )
    pixel = line_width / view[0, 0]  # m
    ahead, left = tangents(track.centre, track.closed), left_normals(track.centre, track.closed)

    def arrow(point: int, size: float, colour: tuple[int, ...]) -> None:
        shape = np.array([(1.6, 0), (-0.4, 0.9), (0, 0), (-0.4, -0.9)]) * size * pixel
        corners = track.centre[point] + shape @ np.array([ahead[point], left[point]])
        pen.polygon(_pixels(corners, view), colour, BACKGROUND)

    stride = max(round(_ARROW_SPACING * pixel / track.spacing_m), 1)
    for point in range(stride, len(track.centre) - stride // 2, stride):
        arrow(point, 6, CENTRE_LINE)
    for point, colour in [(0, START)] if track.closed else [(0, START), (-1, (*FOREGROUND, 255))]:
        across = left[point] * max(track.widths[point] / 2, 10 * pixel)
        pen.line(
            _pixels(track.centre[point] + np.array([across, -across]), view),
            colour,
            round(4 * line_width),
        )
    arrow(0, 12, START)
