"""The free space in a ROS map's image, without its sensor noise and the cracks in its walls."""

from typing import NamedTuple

import numpy as np
import shapely
from PIL import Image
from scipy import ndimage

from cornracer.base.errors import CornRacerError
from cornracer.model.car import F1TENTH
from cornracer.track.line import Array
from cornracer.track.readers.ros_yaml import MapFile
from cornracer.track.shapes.masks import Mask, largest_parts, pixel_counts, polygon_of

UNKNOWN_GREY = 205  # what map_saver writes for a cell that the laser never saw
SPECK_PIXEL_M = 0.06  # a single pixel of a coarser map may be a whole post
UNKNOWN_SPECK_M2 = 0.0101  # a patch of unknown this small lay between two laser beams
SPECK_APART_M = 0.2  # pixels this close together are one obstacle, such as a dotted wall
CRACK_M = 0.2  # free space does not leak through a narrower gap in a wall


class Cells(NamedTuple):
    """A map's pixels, as two masks of shape (rows, columns). A pixel in neither is unknown."""

    free: Mask
    occupied: Mask


def classify_cells(image: Image.Image, spec: MapFile) -> Cells:
    """Return which pixels are free and which are occupied, by map_server's rules."""
    greys = np.arange(256)
    has_alpha = image.mode == "RGBA"
    if spec.mode == "raw":
        occupancy = np.where(greys <= 100, greys / 100, np.nan)
    elif spec.negate:
        occupancy = greys / 255
    elif has_alpha and spec.mode == "trinary":
        # map_server averages an opaque pixel's alpha in as a fourth, white, channel.
        occupancy = 0.75 * (255 - greys) / 255
    else:
        occupancy = (255 - greys) / 255
    occupancy[UNKNOWN_GREY] = np.nan  # map_saver's own free_thresh, 0.25, would make it free
    is_occupied = occupancy >= spec.occupied_thresh
    is_free = (occupancy <= spec.free_thresh) & ~is_occupied
    mean = image if image.mode == "L" else image.convert("RGB").convert("L", (1 / 3,) * 3 + (0,))
    free, occupied = (
        np.asarray(mean.point((255 * table).tolist(), "1")) for table in (is_free, is_occupied)
    )
    if not has_alpha:
        return Cells(free, occupied)
    opaque = np.asarray(image.getchannel("A")) >= (255 if spec.mode == "scale" else 128)
    return Cells(free & opaque, occupied & opaque)


def free_regions(cells: Cells, resolution: float) -> tuple[list[shapely.Polygon], Array]:
    """Return the largest free regions and the specks dropped from them (n, 2), all in pixels.

    `resolution` is in metres per pixel.
    """
    reach = min(round(CRACK_M / 2 / resolution), 10)
    regions, specks = [], []
    for space, box in largest_parts(cells.free, 6, (2 * F1TENTH.length / resolution) ** 2):
        space, dropped = _without_specks(space, cells.occupied[box], resolution)
        specks.append(dropped + np.array([box[1].start, box[0].start]))
        regions += [polygon_of(part, box) for part in _split_at_cracks(space, reach)]
    if not regions:
        raise CornRacerError("The map has no free space for a car. Check negate and free_thresh.")
    return regions, np.concatenate(specks)


def _without_specks(space: Mask, occupied: Mask, resolution: float) -> tuple[Mask, Array]:
    """Return `space` with its specks made free, and a pixel's middle in each speck (n, 2).

    A stray laser return marks one pixel. Two or more are evidence of something solid.
    """
    blocked = np.pad(~space, 1, constant_values=True)  # walls lie just outside the mask
    apart = min(round(SPECK_APART_M / resolution), 20)
    labels, found = ndimage.label(ndimage.maximum_filter(blocked, apart + 1), np.ones((3, 3)))
    labels *= blocked
    sizes = pixel_counts(labels, found)
    labels = labels[1:-1, 1:-1]
    is_unknown = pixel_counts(labels[occupied], found) == 0
    is_speck = (sizes == 1) & (resolution <= SPECK_PIXEL_M)
    is_speck |= is_unknown & (sizes * resolution**2 <= UNKNOWN_SPECK_M2)
    is_speck[0] = False
    dropped = is_speck[labels]
    _, firsts = np.unique(labels[dropped], return_index=True)
    return space | dropped, np.argwhere(dropped)[firsts, ::-1].astype(float) + 0.5


def _split_at_cracks(space: Mask, reach: int) -> list[Mask]:
    """Return the parts that `space` falls into when shrunk by `reach` pixels, each grown back."""
    cores = ndimage.minimum_filter(space, 2 * reach + 1, mode="constant")
    parts = []
    for core, box in largest_parts(cores, 4, max(np.count_nonzero(cores) / 200, 4)):
        seed = np.zeros_like(space)
        seed[box] = core
        parts.append(ndimage.binary_dilation(seed, iterations=3 * reach + 1, mask=space))
    return parts
