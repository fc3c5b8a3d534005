"""The field in the editor: what the mouse does to the drawing, and how that looks."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pygame
from pygame import Event, Surface

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter
from cornracer.app.features.editor import edits
from cornracer.app.features.editor.document import Document
from cornracer.app.features.editor.pen import Pen
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import draw_main_car, draw_path
from cornracer.app.scene.sprites import draw_bales
from cornracer.app.scene.view import TrackView, clipped
from cornracer.app.ui.screen import Screen
from cornracer.model.car import ROAD, Car
from cornracer.track.clearance import tight_spots
from cornracer.track.line import Array, as_path
from cornracer.track.model import Track
from cornracer.track.straight_start import started_on_straight
from cornracer.track.stroke import track_from_line

Pixel = tuple[int, int]


class Tool(NamedTuple):
    """One of the editor's mouse tools."""

    name: str
    icon: str
    key: str
    hint: str


DRAW = Tool("Draw", "pencil", "d", "Hold the mouse button and draw a road")
RESHAPE = Tool("Reshape", "move", "g", "Drag the road to reshape it")
BALES = Tool("Bales", "bale", "b", "Click the road to drop a hay bale, or a bale to take it away")
START = Tool("Start", "flag", "s", "Click the road to move the start there")
TOOLS = (DRAW, RESHAPE, BALES, START)

_HOW_TO_END = "End near the start for a loop, or anywhere else for a sprint"
_WHAT_NEXT = "Press 1 to drive it, or 3 to evolve a driver. Draw again to start over"


class Canvas:
    """The area of the editor in which the track is drawn and changed."""

    def __init__(self, screen: Screen, document: Document, tool: Tool) -> None:
        self._screen, self._document, self.tool = screen, document, tool
        self.camera, self._field = Camera(), TrackView(None)
        self._view = self._field
        self.tight: Array = np.zeros((0, 2))  # where the car cannot get through
        self.car: Car = ROAD
        self.width = ROAD.road_width  # m, of the road or of the next stroke
        self._pen: Pen | None = None
        self._grip: Array | None = None
        self._show_track()

    def show(self, viewport: pygame.Rect) -> None:
        """Place the canvas in the window. Call it in `layout`."""
        self._pen = self._grip = None
        self.camera.show(viewport, self._view.bounds)

    def fit(self) -> None:
        """Show the whole track."""
        self.camera.fitted = True
        self.show(self.camera.viewport)

    def change(self, track: Track | None, fresh: bool = False, fix_start: bool = False) -> None:
        """Make an edit, as `Document.change` does, and show it."""
        self.camera.fitted = False
        try:
            self._document.change(track, fresh, fix_start)
        finally:  # a full disk must not hide the edit
            self._show_track()

    def change_line(self, track: Track, fresh: bool = False) -> None:
        """Make an edit to the centre line, and put a start that is not fixed on a straight."""
        is_fixed = self._document.start_is_fixed and not fresh
        self.change(track if is_fixed else edits.checked(started_on_straight(track)), fresh)

    def step(self, by: int) -> None:
        """Undo with -1, or redo with 1, and show the result."""
        try:
            self._document.step(by)
        finally:
            self._show_track()

    def is_traced(self) -> bool:
        """Return whether the road came from a picture or a map, and so keeps its shape."""
        return self._document.track is not None and self._document.track.outline is not None

    def can_use(self, tool: Tool) -> bool:
        """Return whether a tool applies to the current track."""
        return tool is DRAW or bool(
            self._document.track and not (tool is RESHAPE and self.is_traced())
        )

    def handle(self, event: Event) -> None:
        """React to the mouse."""
        if not self._pen:
            self.camera.handle(event, self._screen.host.mouse)
        if event.type == pygame.MOUSEMOTION and self._pen:
            self._pen.add(event.pos)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._press(event.pos)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._release(event.pos)

    def draw(self, ui: Painter) -> None:
        """Draw the track, the tool and a hint."""
        if self._pen:
            ui.surface.blit(self._pen.picture)
            self._pen.draw_hint(ui)
            return
        self._view.draw(ui.surface, self.camera)
        box = self.camera.viewport
        with clipped(ui.surface, box):
            if track := self._document.track:
                draw_main_car(ui, self.camera, track.start, track.car)
                self._draw_tool(ui, track)
                self._draw_tight_spots(ui)
                hint = _WHAT_NEXT if self.tool is DRAW else self.tool.hint
                ui.pill(hint, (box.centerx, box.bottom - ui.px(26)), size=14)
            else:
                ui.pill(DRAW.hint, box.center, size=24)
                ui.pill(_HOW_TO_END, (box.centerx, box.centery + ui.px(48)), theme.MUTED)

    def _press(self, pixel: Pixel) -> None:
        track, at = self._document.track, self.camera.to_world(pixel)
        if track is None or self.tool is DRAW:
            self._put_pen_down(pixel)
        elif self.tool is BALES:
            self.change(edits.with_bale_toggled(track, at))
        elif not edits.is_on_road(track, at, self._screen.px(12) / self.camera.scale):
            self._screen.host.warn(self.tool.hint + ".")
        elif self.tool is START:
            self.change(edits.checked(track.started_at(*at)), fix_start=True)
        else:
            self._grip = at

    def _put_pen_down(self, pixel: Pixel) -> None:
        track, picture = self._document.track, Surface(self._screen.ui.surface.size)
        before = track.centre if track and self._is_at_open_end(track, pixel) else None
        (self._field if before is None else self._view).draw(picture, self.camera)
        self._pen = Pen(picture, self.camera, self.width, before)
        self._pen.add(pixel)

    def _is_at_open_end(self, track: Track, pixel: Pixel) -> bool:
        apart = np.hypot(*(self.camera.to_pixels(track.centre[-1]) - pixel))
        near = apart < max(self._screen.px(32), track.width_m * self.camera.scale)
        return bool(near) and not track.closed and not self.is_traced()

    def _release(self, pixel: Pixel) -> None:
        track, pen, grip = self._document.track, self._pen, self._grip
        self._pen = self._grip = None
        if pen:
            pen.add(pixel)
        if pen and pen.carries_on and track:
            self.change_line(edits.carried_on(track, pen.points))
        elif pen:
            drawn = track_from_line(pen.points, width=self.width, car=self.car)
            self.change_line(drawn, fresh=True)
        elif track and grip is not None and (grip != self.camera.to_world(pixel)).any():
            self.change_line(edits.pulled(track, grip, self.camera.to_world(pixel)))

    def _draw_tool(self, ui: Painter, track: Track) -> None:
        at = self.camera.to_world(self._screen.host.mouse)
        if self._grip is not None:
            line = as_path(edits.pulled_line(track, self._grip, at), track.closed)
            draw_path(ui.surface, self.camera, line, theme.GOLD, ui.px(4))
        elif self.tool is BALES and edits.is_on_road(track, at):
            draw_bales(ui.surface, self.camera, at, track.bale_radius)
        elif self.tool is DRAW and not track.closed and not self.is_traced():
            self._ring(ui, track.centre[-1], theme.GOLD, "Draw on from here")

    def _draw_tight_spots(self, ui: Painter) -> None:
        """One ring for those that lie close together on screen, and words on the first."""
        cells = self.tight * self.camera.scale // ui.px(120)
        for spot in np.sort(np.unique(cells, axis=0, return_index=True)[1])[::-1]:
            words = "" if spot else "The car cannot get through"
            self._ring(ui, self.tight[spot], theme.RED, words)

    def _ring(self, ui: Painter, place: Array, colour: theme.Colour, words: str) -> None:
        x, y = self.camera.to_pixel(place)
        if self.camera.viewport.collidepoint(x, y):
            pygame.draw.aacircle(ui.surface, colour, (x, y), ui.px(28), ui.px(3))
            if words:
                ui.pill(words, (x, y - ui.px(32)), theme.TEXT, "midbottom", 13)

    def _show_track(self) -> None:
        track, shown = self._document.track, self._view.track
        self._pen, self._grip, self.tight = None, None, self.tight[:0]
        if track and shown and track.centre is shown.centre and track.widths is shown.widths:
            self._view.track = track  # only the bales differ, and they are not in the tiles
        else:
            self._view = TrackView(track) if track else self._field
        self._set_car(track.car if track else ROAD)
        if not self.can_use(self.tool):
            self.tool = BALES if track else DRAW
        if track:
            self.width = track.width_m
            work = partial(tight_spots, track, track.car)
            self._screen.background(work, partial(self._mark, track))

    def _set_car(self, car: Car) -> None:
        if car != self.car:
            self.car, self.width, self.camera.fitted = car, car.road_width, True
            self._screen.refresh()

    def _mark(self, track: Track, spots: Array) -> None:
        if track is self._document.track:
            self.tight = spots
