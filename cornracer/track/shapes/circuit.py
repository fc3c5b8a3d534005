"""The path to race along a road's medial axis.

A path has shape (n, 3): x, y and the distance to the nearest wall, all in the road's units.
"""

import numpy as np
import shapely
from scipy.sparse.csgraph import connected_components, dijkstra

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array, Flags, distances_along
from cornracer.track.shapes.crossings import LONGEST_CROSSING, through_crossings
from cornracer.track.shapes.medial import Indices, MedialAxis, medial_axis, rough_width

SMALLEST_INFIELD = 1.5  # road widths round; less is a pillar or a speck
LONG_LOOP = 12.0  # road widths; a shorter loop must also cover much of the road
LOOP_COVER = 0.4  # of the road's area


def find_centre_path(road: shapely.Polygon, narrowest: float) -> tuple[Array, bool]:
    """Return the path (n, 3) along the middle of the road, and whether it is a loop.

    It avoids gaps that are narrower than `narrowest`.
    """
    width = rough_width(road)
    axis = medial_axis(road, width)
    loop = _loop(road, axis, width, narrowest) if road.interiors else None
    return (_sprint(axis, narrowest), False) if loop is None else (loop, True)


def _loop(road: shapely.Polygon, axis: MedialAxis, width: float, narrowest: float) -> Array | None:
    """Return the path round the largest infield, or None if the road is not a circuit."""
    rings = shapely.get_rings(road)
    passages = _passages(axis)
    walls = _join(np.arange(len(rings)), [p for p in passages if p[0] < narrowest], set())
    sizes = np.bincount(walls, shapely.length(rings))
    sizes[walls[0]] = 0
    infields = set(np.flatnonzero(sizes >= SMALLEST_INFIELD * width).tolist())
    if not infields:
        return None
    if len(infields) > 1:
        lobes = _borders(axis, _join(walls, passages, {walls[0], *infields}))
        chains = _chains(
            axis,
            np.concatenate(
                [axis.links[lobes], _links_between_loops(axis, lobes, width, narrowest)]
            ),
        )
        if (crossing := through_crossings(chains, road)) is not None:
            return crossing
    main = int(sizes.argmax())
    # Gates make a lap go round the hole of most area, so any with more must lie outside the loop.
    areas = shapely.area(shapely.polygons(rings))
    outside = {walls[0], *walls[areas > areas[walls == main].max()].tolist()}
    sides = _join(walls, passages, {main, *outside})
    border = _borders(axis, sides == sides[walls == main][0])
    loop = max(_chains(axis, axis.links[border]), key=len)
    length, typical = distances_along(loop)[-1], 2 * float(np.median(loop[:, 2]))
    covers = length > LONG_LOOP * typical or length * typical > LOOP_COVER * road.area
    return loop[:-1] if covers and (loop[0] == loop[-1]).all() else None


def _passages(axis: MedialAxis) -> list[tuple[float, int, int]]:
    """Return the narrowest gap between each two facing rings, and those rings, narrowest first."""
    between = np.flatnonzero(axis.rings[:, 0] != axis.rings[:, 1])
    between = between[np.argsort(axis.gaps[between])]
    _, firsts = np.unique(np.sort(axis.rings[between]), axis=0, return_index=True)
    return [(axis.gaps[i], *axis.rings[i].tolist()) for i in between[np.sort(firsts)]]


def _join(groups: Indices, passages: list[tuple[float, int, int]], apart: set[int]) -> Indices:
    """Return the rings' groups after closing each passage in turn, which merges two groups.

    Two groups in `apart` never merge, so the widest passages between them stay open.
    """
    groups = groups.copy()
    for _, one, other in passages:
        kept, lost = sorted((int(groups[one]), int(groups[other])), key=lambda g: g not in apart)
        if lost not in apart:
            groups[groups == lost] = kept
    return groups


def _borders(axis: MedialAxis, groups: np.ndarray) -> Flags:
    """Return which links (m,) run between rings of different groups."""
    sides = groups[axis.rings]
    return sides[:, 0] != sides[:, 1]


def _links_between_loops(
    axis: MedialAxis, borders: Flags, width: float, narrowest: float
) -> Indices:
    """Return one short link between each two loops that nearly meet, as in a figure eight."""
    lengths, others = axis.lengths(), ~borders & (axis.gaps >= narrowest)
    loop_of = connected_components(axis.graph(borders, lengths), directed=False)[1]
    sources, limit = np.unique(axis.links[borders]), LONGEST_CROSSING * width / 2
    apart, _, nearest = dijkstra(
        axis.graph(others, lengths), False, sources, True, limit=limit, min_only=True
    )
    links = axis.links[others & np.isfinite(apart[axis.links]).all(axis=1)]
    ends = nearest[links[np.argsort(apart[links].sum(axis=1))]]
    ends = ends[loop_of[ends[:, 0]] != loop_of[ends[:, 1]]]
    return ends[np.unique(np.sort(loop_of[ends]), axis=0, return_index=True)[1]]


def _chains(axis: MedialAxis, links: Indices) -> list[Array]:
    """Return the links merged into paths from junction to junction."""
    steps = shapely.linestrings(axis.nodes[links])
    chains = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(steps)))
    return [shapely.get_coordinates(chain, include_z=True) for chain in chains]


def _sprint(axis: MedialAxis, narrowest: float) -> Array:
    """Return the widest path between the two places that are farthest apart."""
    passable = (axis.gaps >= narrowest) & (axis.nodes[axis.links, 2] > 0).all(axis=1)
    if not passable.any():
        raise CornRacerError("The road is too narrow for the car everywhere.")
    lengths = axis.lengths()
    areas = axis.graph(passable, lengths * axis.gaps)
    parts = connected_components(areas, directed=False)[1]
    far = int((parts == np.bincount(parts, areas.sum(axis=1)).argmax()).argmax())
    ends = []
    for _ in range(2):
        far = int(np.nan_to_num(dijkstra(areas, False, far), posinf=-1).argmax())
        ends.append(far)
    before = dijkstra(axis.graph(passable, lengths / axis.gaps**2), False, ends[0], True)[1]
    route = [ends[1]]
    while route[-1] != ends[0]:
        route.append(before[route[-1]])
    return _out_of_corner(_out_of_corner(axis.nodes[route])[::-1])


def _out_of_corner(path: Array) -> Array:
    """Return the path from where it reaches the road's middle. The axis starts in a corner."""
    along = distances_along(path)
    typical = np.interp(np.linspace(0, along[-1], 50), along, path[:, 2])
    near = along <= min(3 * np.median(typical), along[-1] / 3)
    roomy = min(path[near, 2].max(), np.median(typical))
    return path[np.argmax(path[:, 2] >= 0.95 * roomy) :]
