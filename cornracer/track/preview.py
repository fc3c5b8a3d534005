"""What was understood of a file, drawn over the original."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageDraw, PngImagePlugin

from cornracer.base.files import head
from cornracer.track.line import Array, left_normals, tangents, traced
from cornracer.track.model import Track
from cornracer.track.readers.reading import Original, transformed

PAPER, INK = (17, 28, 23), (240, 236, 220)
ROAD, WALL, START = (10, 95, 200, 120), (70, 190, 255, 255), (255, 70, 110, 255)
MIDDLE = (255, 205, 50, 255)
_MAKER = "Corn Racer track drawing"
_MARGIN = 0.05  # of the picture's side
_FINER = 2  # Pillow draws jagged lines, so draw large and shrink
_ARROW_SPACING = 110  # pixels


@dataclass(frozen=True)
class Preview:
    image: Image.Image
    to_pixels: Array  # 3 × 3, from metres


def draw_preview(track: Track | None, original: Original, size: tuple[int, int]) -> Preview:
    view = _fit(_extent(track, original), size)
    fine, fine_size = np.diag([_FINER, _FINER, 1]) @ view, (size[0] * _FINER, size[1] * _FINER)
    image = Image.new("RGBA", size, PAPER)
    if original.picture is not None:
        placed = view @ original.to_metres @ original.from_pixels
        image.alpha_composite(_warped(original.picture, placed, size))
    layer = Image.new("RGBA", fine_size)
    pen, dot = ImageDraw.Draw(layer), _FINER * max(min(size) / 600, 1)  # marks grow with the view
    if track is not None:
        _draw_road(pen, track, fine, dot)
    for line in original.lines:
        pen.line(_dots(line, fine @ original.to_metres), INK, round(dot))
    if track is not None:
        _draw_course(pen, track, fine, dot)
    image.alpha_composite(layer.reduce(_FINER))
    return Preview(image.convert("RGB"), view)


def encode_preview(track: Track, original: Original, size: tuple[int, int]) -> bytes:
    """A PNG, marked so that a later one may replace it."""
    mark, data = PngImagePlugin.PngInfo(), io.BytesIO()
    mark.add_text("Software", _MAKER)
    draw_preview(track, original, size).image.save(data, "PNG", pnginfo=mark, compress_level=2)
    return data.getvalue()


def is_preview(path: Path) -> bool:
    return _MAKER.encode() in head(path, 256)


def _extent(track: Track | None, original: Original) -> Array:
    """Points that must be in view."""
    if track is not None:
        return np.reshape(track.road.bounds, (2, 2))
    if original.picture is None:
        return transformed(np.concatenate(original.lines), original.to_metres)
    corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)], float) * original.picture.size
    return transformed(corners, original.to_metres @ original.from_pixels)


def _fit(points: Array, size: tuple[int, int]) -> Array:
    low, high = points.min(axis=0), points.max(axis=0)
    zoom = (1 - 2 * _MARGIN) * (size / np.maximum(high - low, 1e-9)).min()
    x, y = (low + high) / 2 * zoom
    return np.array([[zoom, 0, size[0] / 2 - x], [0, -zoom, size[1] / 2 + y], [0, 0, 1]])


def _warped(picture: Image.Image, placed: Array, size: tuple[int, int]) -> Image.Image:
    shrink = max(int(1 / np.hypot(*placed[0, :2])), 1)  # so that thin walls are not skipped
    back = np.linalg.inv(placed @ np.diag([shrink, shrink, 1]))[:2].ravel().tolist()
    small = picture.reduce(shrink).convert("RGBA")
    return small.transform(size, Image.Transform.AFFINE, back, Image.Resampling.BILINEAR)


def _dots(points: Array, transform: Array) -> list[float]:
    return transformed(points, transform).clip(-1e5, 1e5).ravel().tolist()


def _draw_road(pen: ImageDraw.ImageDraw, track: Track, view: Array, dot: float) -> None:
    rings = [_dots(shapely.get_coordinates(ring), view) for ring in shapely.get_rings(track.road)]
    for number, ring in enumerate(rings):
        pen.polygon(ring, (0, 0, 0, 0) if number else ROAD)
    for ring in rings:
        pen.line(ring, WALL, round(1.5 * dot))


def _draw_course(pen: ImageDraw.ImageDraw, track: Track, view: Array, dot: float) -> None:
    """The middle of the road with arrows along it, the start, and a sprint's finish."""
    pen.line(_dots(traced(track.centre, track.closed), view), MIDDLE, round(1.3 * dot))
    pixel = dot / view[0, 0]  # m
    ahead, left = tangents(track.centre, track.closed), left_normals(track.centre, track.closed)

    def arrow(point: int, size: float, colour: tuple[int, ...]) -> None:
        shape = np.array([(1.6, 0), (-0.4, 0.9), (0, 0), (-0.4, -0.9)]) * size * pixel
        corners = track.centre[point] + shape @ np.array([ahead[point], left[point]])
        pen.polygon(_dots(corners, view), colour, PAPER)

    stride = max(round(_ARROW_SPACING * pixel / track.spacing_m), 1)
    for point in range(stride, len(track.centre) - stride // 2, stride):
        arrow(point, 6, MIDDLE)
    for point, colour in [(0, START)] if track.closed else [(0, START), (-1, (*INK, 255))]:
        across = left[point] * max(track.widths[point] / 2, 10 * pixel)
        pen.line(
            _dots(track.centre[point] + np.array([across, -across]), view), colour, round(4 * dot)
        )
    arrow(0, 12, START)
