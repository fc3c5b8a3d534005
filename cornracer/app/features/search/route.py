"""Watch six searches find a route across a map."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pygame
from pygame import Event, Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.painter import Painter
from cornracer.app.features.search.route_dialogs import NewTrack, RouteSettings
from cornracer.app.features.search.route_markers import Markers
from cornracer.app.features.search.route_panel import add_panel
from cornracer.app.features.search.route_state import RouteState
from cornracer.app.features.search.route_view import SearchLayer
from cornracer.app.features.search.sources import own_sources
from cornracer.app.scene.camera import Camera
from cornracer.app.ui.dialogs import Menu, Option
from cornracer.app.ui.widgets import Button
from cornracer.challenges.route.finder import load_map
from cornracer.challenges.route.maps import SHIPPED_MAZE, Map
from cornracer.challenges.route.methods import METHODS, MethodName
from cornracer.challenges.route.penalties import Penalties
from cornracer.challenges.route.planner import RouteQuery
from cornracer.challenges.route.search import Search
from cornracer.challenges.route.sprint import sprint_along
from cornracer.track.model import Track

PANEL_WIDTH = 410
CELLS_DRAWN = 240_000  # in a frame, over all panes
LARGEST_CELL = 160  # pixels


class RouteScreen(RouteState):
    """Shows one search, or all six, as they work their way across a map."""

    def __init__(
        self,
        host: Host,
        query: RouteQuery | None = None,
        method: MethodName = "astar",
        compare: bool = False,
    ) -> None:
        super().__init__(host, query, method, compare)
        self.markers = Markers(self)
        self._layers = {name: SearchLayer() for name in METHODS}

    @property
    def panes(self) -> dict[MethodName, Rect]:
        """The part of the window in which each search on show is drawn."""
        return dict(zip(self.methods, self._boxes, strict=False))

    def make_track(self) -> None:
        """Save the chosen search's route as a sprint."""
        route = self.session.routes[self.method]
        pave = partial(sprint_along, self.query.area_with_rival(), route)
        self.host.load("Paving the route", pave, self._keep_track, needs_simulator=False)

    def layout(self) -> None:
        bar, body = self.header("Route", self._subtitle)
        Button(
            self,
            bar.right(190),
            "Make a track",
            self.make_track,
            icon="flag",
            key="t",
            tip="Save this route as a sprint to drive or evolve on",
            style="primary",
            enabled=self._has_route,
        )
        Button(self, bar.right(130), "Settings", self._open_settings, icon="settings")
        Button(self, bar.right(130), "Map", self._choose_map, icon="folder", key="m")
        Button(self, bar.right(100), "Fit", self.camera.refit, icon="fit", key="f")
        add_panel(self, self.panel(body.right(PANEL_WIDTH), radius=0))
        self.field = body.rect
        self._boxes = self.space(self.field, gap=4).grid(3, 2) if self.compare else [self.field]
        self.camera.show(self._boxes[0], self.query.area.bounds)

    def handle(self, event: Event) -> None:
        if not self.markers.held and not any(getattr(event, "buttons", ())):
            under = (pane for pane in self.panes.values() if pane.collidepoint(self.host.mouse))
            self.camera.viewport = next(under, self.camera.viewport)
        closest = self.camera.scale * self.query.cell_m > LARGEST_CELL
        if not (closest and event.type == pygame.MOUSEWHEEL and event.y > 0):
            self.camera.handle(event, self.host.mouse)
        self.markers.handle(event)

    def draw(self, surface: Surface) -> None:
        camera = self.camera.cropped()
        if self.compare:
            surface.fill(theme.NIGHT, self.field)
        first, *others = (surface.subsurface(pane) for pane in self.panes.values())
        self._scenery.draw(first, camera)
        if others:
            scenery = first.copy()  # one part of a surface cannot be blitted onto another
            for canvas in others:
                canvas.blit(scenery)
        for method, canvas in zip(self.panes, (first, *others), strict=True):
            self._draw_search(canvas, camera, method)
            self.markers.draw(Painter(canvas, self.ui.scale * (0.7 if others else 1)), camera)

    def draw_hud(self, ui: Painter) -> None:
        for method, pane in self.panes.items():
            if search := self.session.shown.get(method):
                colour = theme.GOLD if self.compare and method == self.method else theme.TEXT
                at, size = (pane.centerx, pane.top + ui.px(8)), 12.5 if self.compare else 15
                ui.pill(self._progress(search), at, colour, "midtop", size)
        self.markers.draw_dock(ui)
        if self.session.problem:
            at = self.field.centerx, self.field.top + ui.px(8)
            ui.pill(self.session.problem, at, theme.RED, "midtop", 14)
        elif self.session.planner is None:
            ui.pill("Laying out the grid…", self.field.center)

    def close(self) -> None:
        self.session.close()

    def _draw_search(self, canvas: Surface, camera: Camera, method: MethodName) -> None:
        if (search := self.session.shown.get(method)) and self.session.planner:
            on_route = self.session.long_routes.get(method) if search.found else None
            detail = CELLS_DRAWN // len(self.panes)
            self._layers[method].draw(
                canvas, camera, self.session.planner, search, on_route, detail
            )

    def _progress(self, search: Search) -> str:
        words = [METHODS[search.method], f"{search.popped:,}" + " explored" * (not self.compare)]
        if search.finished and not search.found:
            words.append("no route")
        elif search.found and not self.compare:
            words.append(f"cost {search.cost:,.1f}")
        elif search.method == "ids" and not self.compare:
            words.append(f"depth limit {search.depth_limit:,}")
        return "  ·  ".join(words)

    def _subtitle(self) -> str:
        if self.session.planner is None:
            return self.query.area.name
        rows, columns = self.session.planner.grid.nodes.shape
        return f"{self.query.area.name} · {columns} × {rows} cells"

    def _has_route(self) -> bool:
        route = self.session.routes.get(self.method)
        return route is not None and route.cost is not None and not self.session.planning

    def _keep_track(self, track: Track) -> None:
        _, name = self.host.home.tracks.add(track, track.name)
        self.host.push(NewTrack(self.host, replace(track, name=name)))

    def _open_settings(self) -> None:
        def apply(query: RouteQuery, penalties: Penalties) -> None:
            self.penalties = penalties
            self.change(query)

        self.host.push(RouteSettings(self.host, self.query, self.penalties, apply))

    def _choose_map(self) -> None:
        maze = Option(
            "Corn maze",
            partial(self.open, SHIPPED_MAZE),
            "A small map from the tank game BZFlag",
            "grid",
        )
        own = own_sources(self.host, self.open, ".bzw", "A BZFlag world")
        self.host.push(Menu(self.host, "Choose a map", [maze, *own]))

    def open(self, source: Track | Path) -> None:
        """Read a map from a track or a file, and search it."""

        def show(area: Map) -> None:
            self.change(self.query.with_map(area))

        self.host.load("Reading the map", partial(load_map, source), show, needs_simulator=False)
