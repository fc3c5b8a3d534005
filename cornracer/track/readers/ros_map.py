"""The reader of ROS map_server maps: a YAML file and the occupancy image that it names."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from cornracer.base.files import errors_naming
from cornracer.model.car import F1TENTH, ROAD, Car
from cornracer.track.line import Array, tangents
from cornracer.track.model import Track
from cornracer.track.readers.images import open_image
from cornracer.track.readers.occupancy import classify_cells, free_regions
from cornracer.track.readers.reading import Original, Reading, ReadOptions, UnclearRoad, transformed
from cornracer.track.readers.ros_yaml import MapFile, find_image, read_map_file
from cornracer.track.shapes.outline import Layout, lay_out, track_from_layout
from cornracer.track.shapes.regions import best_roads, is_ground, is_loop

FULL_SIZE_M = 9.0  # a road this wide is for the road car
WALL_TOLERANCE = 0.4  # pixels


class FreeSpace(NamedTuple):
    """The connected part of a map that holds the road."""

    road: shapely.Polygon  # m, in the map's frame
    original: Original
    resolution: float  # m per pixel
    specks: int  # how many were dropped from the road as sensor noise


def read(path: Path, options: ReadOptions) -> Reading:
    """Return the track in the map whose YAML file is `path`, in the map's own frame."""
    road, original, resolution, specks = free_space(path, options)
    layout = lay_out(road, WALL_TOLERANCE * resolution, 1.3 * F1TENTH.width)
    car: Car = ROAD if layout.width >= FULL_SIZE_M else F1TENTH
    if road.contains(shapely.Point(0, 0)):
        track = track_from_layout(_heading_along_x(layout), path.stem, car, start=np.zeros(2))
        notes = [_start_note(track)]
    else:
        track = track_from_layout(layout, path.stem, car)
        notes = ["The map's origin is off the road, so the start and direction were chosen."]
    if specks:
        count = "1 speck was" if specks == 1 else f"{specks:,} specks were"
        notes.append(f"{count} dropped from the road as sensor noise.")
    return Reading(track, original, tuple(notes))


def free_space(path: Path, options: ReadOptions) -> FreeSpace:
    """Return the part of the map that holds the road, whether or not it makes a track."""
    spec = read_map_file(path)
    image_path = find_image(path, spec.image)
    with errors_naming(f"Its image {image_path}"):
        image = open_image(image_path)
    to_metres = _pixels_to_metres(spec, image.height)
    original = Original(picture=image, from_pixels=to_metres, pickable=True)
    regions, specks = free_regions(classify_cells(image, spec), spec.resolution)
    region = _choose_region(regions, original, options)
    road = shapely.transform(region, lambda xy: transformed(xy, to_metres))
    dropped = int(shapely.contains_xy(region, specks).sum())
    return FreeSpace(road, original, spec.resolution, dropped)


def _pixels_to_metres(spec: MapFile, rows: int) -> Array:
    """Return the 3 × 3 transform. The origin is the lower left corner of the lower left pixel."""
    x, y, yaw = (*spec.origin, 0.0)[:3]
    cos, sin = spec.resolution * math.cos(yaw), spec.resolution * math.sin(yaw)
    return np.array([[cos, sin, x - sin * rows], [sin, -cos, y + cos * rows], [0, 0, 1]])


def _choose_region(
    regions: list[shapely.Polygon], original: Original, options: ReadOptions
) -> shapely.Polygon:
    """Return the region pointed at, else a likely road at the origin, else the likeliest road."""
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


def _heading_along_x(layout: Layout) -> Layout:
    """Return the layout in the direction that passes the origin towards +x, as the robot did."""
    nearest = np.hypot(*layout.centre.T).argmin()
    if tangents(layout.centre, layout.closed)[nearest, 0] >= 0:
        return layout
    return replace(layout, centre=layout.centre[::-1], widths=layout.widths[::-1])


def _start_note(track: Track) -> str:
    """Return a sentence that says where the start is, for a map whose origin is on the road."""
    away = math.hypot(*track.centre[0])
    if away <= track.widths[0] / 2 + 2 * F1TENTH.length:
        return "It starts by the map's origin, as the robot did."
    if track.closed:
        return f"It starts {away:.1f} m from the map's origin, at the lap's nearest clear place."
    return f"It starts at the corridor's end that is nearer the map's origin, {away:.1f} m from it."
