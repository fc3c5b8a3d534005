"""A road's medial axis: the places that are equally far from two walls."""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.spatial import Delaunay

from cornracer.track.line import Array, cross

Indices = NDArray[np.intp]

SAMPLES_PER_WIDTH = 10
MAX_SAMPLES = 150_000


@dataclass(frozen=True)
class MedialAxis:
    """A graph of the places midway between walls: their points' Voronoi diagram, in the road."""

    nodes: Array  # (n, 3): x, y and the distance to the nearest wall
    links: Indices  # (m, 2) into `nodes`
    gaps: Array  # (m,) between the two wall points that a link passes between
    rings: Indices  # (m, 2) that those points lie on: 0 is the outer wall, 1 the first hole

    def lengths(self) -> Array:
        """Return the length of each link, shape (m,)."""
        ends = self.nodes[self.links, :2]
        return np.hypot(*(ends[:, 1] - ends[:, 0]).T)

    def graph(self, kept: NDArray[np.bool_], weights: Array) -> coo_array:
        """Return the sparse (n, n) matrix of the `kept` links (m,), with their `weights` (m,)."""
        rows, columns = self.links[kept].T.astype(np.int32)
        return coo_array((weights[kept] + 1e-12, (rows, columns)), (len(self.nodes),) * 2).tocsr()


def rough_width(road: shapely.Geometry) -> float:
    """Return the width of a band with this area and this length of edge, ignoring small holes."""
    edges = shapely.length(shapely.get_rings(shapely.get_parts(road)))
    return float(2 * road.area / edges[edges > edges.max() / 10].sum())


def medial_axis(road: shapely.Geometry, width: float) -> MedialAxis:
    """Return the medial axis of a road that is about `width` wide, in the road's own units."""
    spacing = max(width / SAMPLES_PER_WIDTH, road.length / MAX_SAMPLES)
    sites, ring_of = _wall_points(road, spacing)
    middle = sites.mean(axis=0)
    mesh = Delaunay(sites - middle)
    nodes = _circumcircles(sites[mesh.simplices])
    shapely.prepare(road)
    inside = shapely.contains_xy(road, nodes[:, 0], nodes[:, 1])

    triangle, corner = np.nonzero(mesh.neighbors > np.arange(len(nodes))[:, None])
    links = np.column_stack([triangle, mesh.neighbors[triangle, corner]])
    pairs = mesh.simplices[triangle[:, None], (corner[:, None] + (1, 2)) % 3]
    gaps = np.hypot(*(sites[pairs[:, 0]] - sites[pairs[:, 1]]).T)
    rings = ring_of[pairs]
    # A link between neighbouring points of one wall would go through that wall.
    kept = (inside[links].all(axis=1) & (gaps > 1.2 * spacing)) | (rings[:, 0] != rings[:, 1])
    nodes[~inside, 2] = 0
    return MedialAxis(nodes, links[kept], gaps[kept], rings[kept])


def _wall_points(road: shapely.Geometry, spacing: float) -> tuple[Array, Indices]:
    """Return points (n, 2) along the walls, and the ring (n,) that each lies on."""
    rings = shapely.segmentize(shapely.get_rings(shapely.get_parts(road)), spacing)
    points, ring_of = shapely.get_coordinates(rings, return_index=True)
    fresh = np.r_[ring_of[1:] == ring_of[:-1], False]  # a ring's last point repeats its first
    # Straight walls put four points on one circle, which has no single triangulation.
    jitter = np.random.default_rng(0).uniform(-1, 1, (fresh.sum(), 2)) * spacing * 1e-3
    return points[fresh] + jitter, ring_of[fresh]


def _circumcircles(triangles: Array) -> Array:
    """Return x, y and radius (n, 3) of the circle through each triangle's corners (n, 3, 2)."""
    b, c = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    leaning = (b**2).sum(axis=1)[:, None] * c - (c**2).sum(axis=1)[:, None] * b
    area = cross(b, c)
    offset = leaning[:, ::-1] * (1, -1) / (2 * np.where(area == 0, 1e-30, area))[:, None]
    return np.column_stack([triangles[:, 0] + offset, np.hypot(*offset.T)])
