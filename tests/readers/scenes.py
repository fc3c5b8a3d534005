"""Small track files, painted and written from shapes whose measurements are known."""

import numpy as np
import shapely
from PIL import Image, ImageDraw

from cornracer.track.readers import read_file
from cornracer.track.readers.reading import transformed

SIZE = (480, 360)
ROAD_PIXELS = 30
GREY, GRASS, WHITE, BLACK, RED = (70, 70, 75), (40, 140, 50), (255,) * 3, (0,) * 3, (220, 20, 20)
CLEAR = (0, 0, 0, 0)
TURN = np.linspace(0, 2 * np.pi, 240, endpoint=False)

BEAN = shapely.LinearRing(
    np.column_stack([240 + 180 * np.cos(TURN), 190 + 110 * np.sin(TURN) + 35 * np.cos(2 * TURN)])
)
WAVE = shapely.LineString(np.column_stack([50 + 60 * TURN, 180 + 90 * np.sin(TURN)]))


def eight(across, down):
    points = np.column_stack([240 + across * np.sin(TURN), 180 + down * np.sin(2 * TURN)])
    return shapely.LinearRing(points)


def ellipse(a, b, count=120):
    turn = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([a * np.cos(turn), b * np.sin(turn)])


def fill(image, shape, colour):
    """Colour the pixels whose middles lie in a shape."""
    rows, columns = np.indices(image.size[::-1]) + 0.5
    shapely.prepare(shape)
    image.paste(colour, mask=Image.fromarray(shapely.contains_xy(shape, columns, rows)))
    return image


def painted(line=BEAN, road=GREY, ground=GRASS, edge=None):
    image = Image.new("RGBA", SIZE, ground)
    if edge:
        fill(image, line.buffer(ROAD_PIXELS / 2 + 4), edge)
    return fill(image, line.buffer(ROAD_PIXELS / 2), road)


def dashed(image, line=BEAN, offset=0, colours=(WHITE, None)):
    points = shapely.get_coordinates(line.offset_curve(offset).segmentize(4) if offset else line)
    for number, first in enumerate(range(0, len(points) - 4, 4)):
        if colour := colours[number % 2]:
            ImageDraw.Draw(image).line(points[first : first + 5].ravel().tolist(), colour, 3)
    return image


def chequered(image, x, y, colours=(WHITE, BLACK)):
    for column, row in np.ndindex(3, 7):
        left, top = x - 8 + 5 * column, y - 17 + 5 * row
        image.paste(colours[(column + row) % 2], (left, top, left + 5, top + 5))
    return image


def saved(image, path, **options):
    (image if path.suffix == ".png" else image.convert("RGB")).save(path, **options)
    return path


def in_pixels(path, **options):
    """The track read from a picture, its centre line in pixels, and the pixels in a metre."""
    reading = read_file(path, **options)
    back = np.linalg.inv(reading.original.to_metres)
    return reading.track, transformed(reading.track.centre, back), back[0, 0]


def write_map(folder, greys, origin=(-1.0, -1.0, 0.0), image="map.pgm", **fields):
    Image.fromarray(np.asarray(greys, np.uint8)).save(folder / image)
    fields = {"image": image, "resolution": 0.05, "origin": list(origin), **fields}
    path = folder / "map.yaml"
    path.write_text("".join(f"{key}: {value}\n" for key, value in fields.items()), "utf-8")
    return path


def ring_map(outside=205):
    """A corridor 2 m wide round a block of 6 × 3 m, with walls one pixel thick."""
    greys = np.full((160, 220), outside)
    greys[9:151, 9:211] = 0
    greys[10:150, 10:210] = 254
    greys[50:110, 50:170] = 0
    greys[51:109, 51:169] = outside
    return greys


def lon_lat(points, lon=9.28, lat=45.0):
    """Metres to degrees, by the published lengths of a degree at 45° north."""
    return np.column_stack([lon + points[:, 0] / 78_847, lat + points[:, 1] / 111_132])


def gpx(*lines, kind="trk"):
    def element(line):
        points = "".join(f'<{kind}pt lat="{lat:.8f}" lon="{lon:.8f}"/>' for lon, lat in line)
        return f"<trkseg>{points}</trkseg>" if kind == "trk" else points

    body = f"<{kind}>{''.join(map(element, lines))}</{kind}>"
    return f'<?xml version="1.0"?><gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">{body}</gpx>'


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="500" height="400">{body}</svg>'


def written(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path
