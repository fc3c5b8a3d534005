"""Draws a map, and a search's progress over it."""

import math

import numpy as np
import pygame
import shapely
from pygame import Surface

from cornracer.app.core import theme
from cornracer.app.features.search.ground import Ground, draw_segments, seen_by, view_of
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import draw_path
from cornracer.app.scene.view import TrackView
from cornracer.challenges.route.graph import NO_EDGE
from cornracer.challenges.route.grid import Grid
from cornracer.challenges.route.maps import Map
from cornracer.challenges.route.penalties import NO_PENALTIES
from cornracer.challenges.route.planner import Planner
from cornracer.challenges.route.search import Search
from cornracer.track.road import polygons_of

EARLY, LATE, FRONTIER, PENALTY = (84, 70, 190), theme.SKY, theme.WHITE, theme.RED
TEAMS = (theme.MUTED, theme.RED, theme.GREEN, theme.BLUE, theme.PINK)
LONGEST_LINE = 3000  # moves; a longer route is shown by colouring its cells
LINED_CELL = 9  # pixels from which cells get outlines

# The palette's rows: blocked, open in each ring, frontier, route, then popped from early to late.
_OPEN, _WAITING, _ON_ROUTE, _POPPED, _SHADES = 1, 4, 5, 6, 64
_PALETTE = np.array(
    [
        (0, 0, 0, 0),
        *((255, 255, 255, 16), (*PENALTY, 60), (*PENALTY, 140)),
        *((*FRONTIER, 235), (*theme.GOLD, 190)),
        *((*theme.mix(EARLY, LATE, i / _SHADES), 200) for i in range(_SHADES + 1)),
    ],
    np.uint8,
).view(np.uint32)[:, 0]


class _Maze(Ground):
    def __init__(self, area: Map) -> None:
        super().__init__(area.free, theme.TARMAC)
        self._walls = area.walls
        self._bases = [
            (theme.mix(theme.TARMAC, TEAMS[team % len(TEAMS)], 0.45), patch)
            for team, base in area.bases
            for patch in polygons_of(base.intersection(area.free))
        ]

    def decorate(self, layer: Surface, camera: Camera) -> None:
        for colour, patch in self._bases:
            corners = camera.to_pixels(shapely.get_coordinates(patch.exterior))
            pygame.draw.polygon(layer, colour, corners.clip(-2e4, 2e4).tolist())
        width = max(round(layer.height / 360), 1)
        draw_segments(layer, camera, self._walls, theme.VERGE, width)


def scenery_of(area: Map) -> TrackView | Ground:
    """Return what draws a map's ground and obstacles."""
    return TrackView(area.track) if area.track else _Maze(area)


class SearchLayer:
    """One search over the map. It is painted again only when it or the view has changed."""

    def __init__(self) -> None:
        self._picture = Surface((1, 1))
        self._painted_for: object = None

    def draw(
        self,
        surface: Surface,
        camera: Camera,
        planner: Planner,
        search: Search,
        on_route: np.ndarray | None,
        detail: int,
    ) -> None:
        """Draw the search's cells and its route.

        `on_route` marks the nodes of a long route. At most `detail` cells are looked at.
        """
        if self._painted_for != (key := (view_of(camera), search, search.popped, on_route is None)):
            self._painted_for = key
            self._picture = _cells(camera, planner, search, on_route, detail)
            if search.depth <= LONGEST_LINE and (search.found or not search.finished):
                _draw_way(self._picture, camera, planner.grid, search)
        surface.blit(self._picture)


def _cells(
    camera: Camera, planner: Planner, search: Search, on_route: np.ndarray | None, detail: int
) -> Surface:
    grid, picture = planner.grid, Surface(camera.viewport.size, pygame.SRCALPHA)
    low, high, stride = _cells_in_view(camera, grid, detail)
    if (high <= low).any():
        return picture
    nodes = grid.nodes[low[1] : high[1] : stride, low[0] : high[0] : stride][::-1]
    is_open, shades = nodes != NO_EDGE, np.zeros(nodes.shape, np.uint32)
    shades[is_open] = _PALETTE[_looks(nodes[is_open], planner, search, on_route)]
    covered = np.array(nodes.shape[::-1]) * stride
    corners = grid.origin + grid.cell_m * np.array([low, low + covered])
    (left, bottom), (right, top) = np.rint(camera.to_pixels(corners)).astype(int).tolist()
    small = pygame.image.frombuffer(shades.tobytes(), nodes.shape[::-1], "RGBA").convert_alpha()
    large = pygame.transform.scale(small, (right - left, bottom - top))
    if grid.cell_m * camera.scale >= LINED_CELL and stride == 1:
        _part_cells(large, small.size)
    picture.blit(large, (left, top), special_flags=pygame.BLEND_RGBA_MAX)
    return picture


def _cells_in_view(camera: Camera, grid: Grid, detail: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The first column and row, those past the last, and the stride that keeps to `detail`."""
    first, last = (np.reshape(seen_by(camera), (2, 2)) - grid.origin) / grid.cell_m
    low, high = np.clip([np.floor(first), np.ceil(last)], 0, grid.nodes.shape[::-1]).astype(int)
    # A road is a small part of its grid, and blocked cells cost little.
    looked_at = np.prod(high - low) * max(grid.count / grid.nodes.size, 0.25)
    stride = max(math.ceil(math.sqrt(looked_at / detail)), 1)
    return low - low % stride, high, stride


def _looks(
    nodes: np.ndarray, planner: Planner, search: Search, on_route: np.ndarray | None
) -> np.ndarray:
    """Each node's row in the palette."""
    penalties, recency = planner.query.penalties, search.recency(nodes)
    rings = 0 if penalties == NO_PENALTIES else planner.grid.rings[nodes]
    if penalties.second_ring == 1:
        rings = rings & 2
    looks = np.where(recency > 0, _POPPED + (recency * _SHADES).astype(np.intp), _OPEN + rings)
    looks[search.in_frontier(nodes)] = _WAITING
    if on_route is not None:
        looks[on_route[nodes]] = _ON_ROUTE
    return looks


def _part_cells(picture: Surface, counts: tuple[int, int]) -> None:
    for x in np.linspace(0, picture.width, counts[0] + 1).round():
        picture.fill((0, 0, 0, 0), (x, 0, 1, picture.height))
    for y in np.linspace(0, picture.height, counts[1] + 1).round():
        picture.fill((0, 0, 0, 0), (0, y, picture.width, 1))


def _draw_way(picture: Surface, camera: Camera, grid: Grid, search: Search) -> None:
    """To the node popped last."""
    points, unit = grid.centres(search.path()), max(picture.height / 700, 0.7)
    width = round((4 if search.found else 2) * unit)
    draw_path(picture, camera, points, theme.NIGHT, width + 2)
    draw_path(picture, camera, points, theme.GOLD, width)
    if not search.found:
        pygame.draw.aacircle(picture, theme.GOLD, camera.to_pixel(points[-1]), 4 * unit)
