"""A ROS map_server map: YAML that names an occupancy image."""

import math
import re
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

import msgspec
import numpy as np
import shapely
import yaml
from PIL import Image
from scipy import ndimage

from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming
from cornracer.model.car import F1TENTH, CarName
from cornracer.track.line import Array, tangents
from cornracer.track.readers import MAX_YAML_BYTES
from cornracer.track.readers.images import open_image
from cornracer.track.readers.reading import (
    Original,
    Reading,
    ReadOptions,
    UnclearRoad,
    read_text,
    transformed,
)
from cornracer.track.shapes.masks import Mask, largest_parts, polygon_of, without_specks
from cornracer.track.shapes.outline import Layout, lay_out, track_from_layout
from cornracer.track.shapes.regions import best_roads, is_ground, is_loop

UNKNOWN_GREY = 205
SPECK_M2, SPECK_APART_M = 0.0101, 0.2  # a lone obstacle this small is taken for sensor noise
CRACK_M = 0.2  # free space does not leak through a narrower gap in a wall
FULL_SIZE_M = 9.0  # a road this wide is for the road car
WALL_TOLERANCE = 0.4  # pixels

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class MapFile(msgspec.Struct):
    image: str
    resolution: Annotated[float, msgspec.Meta(ge=0.001, le=100)]  # m per pixel
    origin: Annotated[list[float], msgspec.Meta(min_length=2, max_length=3)]  # x, y, yaw
    negate: bool = False
    occupied_thresh: Share = 0.65
    free_thresh: Share = 0.196
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def free_space(path: Path, options: ReadOptions) -> tuple[shapely.Polygon, Original, float]:
    """The space that holds the road, in metres; the map; and the metres in a pixel."""
    spec = _parse(read_text(path, MAX_YAML_BYTES))
    image_path = _image_path(path, spec.image)
    with errors_naming(f"Its image {image_path}"):
        image = open_image(image_path)
    original = Original(picture=image, from_pixels=_placement(spec, image.height), pickable=True)
    region = _road(_open_regions(_free(image, spec), spec.resolution), original, options)
    road = shapely.transform(region, lambda xy: transformed(xy, original.from_pixels))
    return road, original, spec.resolution


def read(path: Path, options: ReadOptions) -> Reading:
    road, original, resolution = free_space(path, options)
    layout = lay_out(road, WALL_TOLERANCE * resolution, 1.3 * F1TENTH.width)
    car: CarName = "road" if layout.width >= FULL_SIZE_M else "f1tenth"
    if road.contains(shapely.Point(0, 0)):
        track = track_from_layout(_heading_east(layout), path.stem, car, start=np.zeros(2))
        return Reading(track, original, ("It starts by the map's origin, as the robot did.",))
    note = "The map's origin is off the road, so the start and direction were chosen."
    return Reading(track_from_layout(layout, path.stem, car), original, (note,))


def _parse(text: str) -> MapFile:
    try:
        fields = yaml.load(re.sub("[\t\xa0]", " ", text), yaml.BaseLoader)  # msgspec types it
        spec = msgspec.convert(fields, MapFile, strict=False)
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        raise CornRacerError(f"This is not a ROS map: {' '.join(str(error).split())}.") from error
    if not all(abs(value) < 1e8 for value in spec.origin):
        raise CornRacerError("The origin has a value that is NaN, infinite or huge.")
    return spec


def _image_path(path: Path, image: str) -> Path:
    """Maps get copied with the robot's absolute path in them, so look beside the YAML too."""
    if not image.isprintable():
        raise CornRacerError(f"The image's name {image!r} is damaged.")
    for place in (path.parent / image, path.parent / PureWindowsPath(image).name):
        if place.is_file():
            return place
    raise CornRacerError(f"Its image {image} is missing. Put it in the same folder.")


def _placement(spec: MapFile, rows: int) -> Array:
    """Pixels to metres. The origin is the lower left corner of the lower left pixel."""
    x, y, yaw = (*spec.origin, 0.0)[:3]
    cos, sin = spec.resolution * math.cos(yaw), spec.resolution * math.sin(yaw)
    return np.array([[cos, sin, x - sin * rows], [sin, -cos, y + cos * rows], [0, 0, 1]])


def _free(image: Image.Image, spec: MapFile) -> Mask:
    greys = np.arange(256)
    if spec.mode == "raw":
        occupancy = greys / 100
    else:
        occupancy = greys / 255 if spec.negate else 1 - greys / 255
    is_free = (occupancy < spec.free_thresh) & (occupancy <= spec.occupied_thresh)
    is_free[UNKNOWN_GREY] = False
    mean = image if image.mode == "L" else image.convert("RGB").convert("L", (1 / 3,) * 3 + (0,))
    free = np.asarray(mean.point((255 * is_free).tolist(), "1"))
    return free & (np.asarray(image.getchannel("A")) > 127) if image.mode == "RGBA" else free


def _open_regions(free: Mask, resolution: float) -> list[shapely.Polygon]:
    """In pixels. Cracks are sealed by shrinking the free space, parting it and regrowing it."""
    reach = min(round(CRACK_M / 2 / resolution), 10)
    regions = []
    for space, box in largest_parts(free, 6, (2 * F1TENTH.length / resolution) ** 2):
        apart = min(round(SPECK_APART_M / resolution), 20)
        space = without_specks(space, max(SPECK_M2 / resolution**2, 4 * (resolution <= 0.1)), apart)
        regions += [polygon_of(part, box) for part in _sealed(space, reach)]
    if not regions:
        raise CornRacerError("The map has no free space for a car. Check negate and free_thresh.")
    return regions


def _sealed(space: Mask, reach: int) -> list[Mask]:
    cores = ndimage.minimum_filter(space, 2 * reach + 1, mode="constant")
    parts = []
    for core, box in largest_parts(cores, 4, max(np.count_nonzero(cores) / 200, 4)):
        seed = np.zeros_like(space)
        seed[box] = core
        parts.append(ndimage.binary_dilation(seed, iterations=3 * reach + 1, mask=space))
    return parts


def _road(
    regions: list[shapely.Polygon], original: Original, options: ReadOptions
) -> shapely.Polygon:
    assert original.picture is not None
    to_pixels, size = np.linalg.inv(original.from_pixels), original.picture.size
    at = (0, 0) if options.road_at is None else options.road_at
    point = shapely.Point(transformed(np.array(at, float), to_pixels))
    pointed = [region for region in regions if region.contains(point)]
    if options.road_at is not None:
        if not pointed:
            raise UnclearRoad("That point is not in free space.", "metres", original)
        return pointed[0]
    best = best_roads(regions, size)
    if pointed and (
        pointed[0] in best or (is_loop(pointed[0]) and not is_ground(pointed[0], size))
    ):
        return pointed[0]
    if len(best) > 1:
        raise UnclearRoad("More than one space could be the road.", "metres", original)
    return best[0]


def _heading_east(layout: Layout) -> Layout:
    """The robot set off from the origin along +x."""
    nearest = np.hypot(*layout.centre.T).argmin()
    if tangents(layout.centre, layout.closed)[nearest, 0] >= 0:
        return layout
    return Layout(layout.road, layout.centre[::-1], layout.widths[::-1], layout.closed)
