"""The editor: draw a road, reshape it, drop bales on it, and take it to any mode."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pygame
from pygame import Event, Surface

from cornracer.app import modes
from cornracer.app.editing import edits
from cornracer.app.editing.desk import Desk
from cornracer.app.editing.pen import Pen
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import draw_path
from cornracer.app.scene.sprites import draw_bales, draw_cars
from cornracer.app.scene.view import TrackView, clipped
from cornracer.app.screen import Screen
from cornracer.app.ui import theme
from cornracer.app.ui.cards import summary
from cornracer.app.ui.dialogs import Prompt
from cornracer.app.ui.layout import Space
from cornracer.app.ui.painter import Painter
from cornracer.app.ui.widgets import Button, stepper
from cornracer.cars import CARS, ROAD, CarName
from cornracer.errors import CornRacerError
from cornracer.track.clearance import tight_spots
from cornracer.track.line import Array, traced
from cornracer.track.model import Track
from cornracer.track.stroke import track_from_line

if TYPE_CHECKING:
    from cornracer.app.shell import App

WIDTHS_M = (2, 3, 4, 6, 8, 10, 12, 14, 16, 18, 20, 24, 28, 32, 40)  # for the road car


class Tool(NamedTuple):
    name: str
    icon: str
    key: str
    hint: str


DRAW = Tool("Draw", "pencil", "d", "Hold the mouse button and draw a road")
RESHAPE = Tool("Reshape", "move", "g", "Drag the road to reshape it")
BALES = Tool("Bales", "bale", "b", "Click the road to drop a hay bale, or a bale to take it away")
START = Tool("Start", "flag", "s", "Click the road to move the start there")


class EditorScreen(Screen):
    def __init__(self, app: "App", track: Track | None = None, path: Path | None = None) -> None:
        """`path` is the user's own file that `track` came from; saving then updates it."""
        super().__init__(app)
        self.desk = Desk(app.home.tracks, app.safe, track, path)
        self.camera, self._field = Camera(), TrackView(None)
        self.view = self._field
        self.tool = DRAW if track is None else RESHAPE
        self.tight: Array = np.zeros((0, 2))
        self._width, self._car = ROAD.road_width, self._car_of(self.desk.track)
        self._pen: Pen | None = None
        self._grip: Array | None = None
        self._show_track()

    def window_title(self) -> str:
        return "Editor"

    def layout(self) -> None:
        desk, self._pen, self._grip = self.desk, None, None
        bar, body = self.header(
            lambda: desk.sheet.name if desk.track else "Draw a track", self._subtitle
        )
        boxes = [bar.right(140) for _ in range(3)][::-1]
        modes.mode_buttons(self, boxes, self._finished_track, self._has_track)
        bar.right(4)
        Button(
            self,
            bar.right(150),
            "Save",
            self._ask_name,
            icon="save",
            key="ctrl+s",
            tip="Name it and keep it with your tracks",
            enabled=self._has_track,
        )
        Button(
            self,
            bar.right(100),
            "New",
            self._clear,
            key="n",
            tip="Start on a bare field",
            enabled=self._has_track,
        )
        self._lay_out_tools(self.panel(body.bottom(60), pad=10, radius=0))
        self.camera.show(body.rect, self.view.bounds)

    def _lay_out_tools(self, bar: Space) -> None:
        for tool in (DRAW, RESHAPE, BALES, START):
            Button(
                self,
                bar.left(146 if tool is RESHAPE else 122, gap=4),
                tool.name,
                partial(setattr, self, "tool", tool),
                icon=tool.icon,
                key=tool.key,
                tip=tool.hint,
                selected=partial(self._is_using, tool),
                enabled=partial(self._can_use, tool),
            )
        bar.left(8)
        Button(
            self,
            bar.left(140, gap=20),
            "Reverse",
            self._reverse,
            icon="swap",
            key="r",
            tip="Race the other way",
            enabled=self._has_track,
        )
        widths = [width * CARS[self._car].road_width / ROAD.road_width for width in WIDTHS_M]
        stepper(
            self,
            bar.left(200),
            widths,
            lambda: round(self._width, 3),
            self._set_width,
            lambda width: f"{width:.3g} m wide",
            keys=("[", "]"),
            tip="The road's width",
            enabled=lambda: not self._is_traced(),
        )
        Button(
            self,
            bar.right(44),
            "",
            self._fit,
            icon="fit",
            key="f",
            tip="Show it all. The wheel zooms, and the right button drags the view",
        )
        for by, name, key in ((1, "redo", "ctrl+y"), (-1, "undo", "ctrl+z")):
            Button(
                self,
                bar.right(44, gap=4),
                "",
                partial(self._step, by),
                icon=name,
                key=key,
                tip=name.title(),
                enabled=partial(self.desk.can_step, by),
            )
        self.shortcuts["ctrl+shift+z"] = partial(self._step, 1)

    def handle(self, event: Event) -> None:
        if not self._pen:
            self.camera.handle(event, self.app.mouse)
        if event.type == pygame.MOUSEMOTION and self._pen:
            self._pen.add(event.pos)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._press(event.pos)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._release(event.pos)

    def _press(self, pixel: tuple[int, int]) -> None:
        track, at = self.desk.track, self.camera.to_world(pixel)
        if track is None or self.tool is DRAW:
            self._put_pen_down(pixel)
        elif self.tool is BALES:
            self._change(edits.with_bale_toggled(track, at))
        elif not edits.is_on_road(track, at, self.px(12) / self.camera.scale):
            self.app.toast(self.tool.hint + ".")
        elif self.tool is START:
            self._change(edits.checked(track.started_at(*at)))
        else:
            self._grip = at

    def _put_pen_down(self, pixel: tuple[int, int]) -> None:
        track, canvas = self.desk.track, Surface(self.ui.surface.size)
        before = track.centre if track and self._is_at_open_end(pixel) else None
        (self._field if before is None else self.view).draw(canvas, self.camera)
        self._pen = Pen(canvas, self.camera, self._width, before)
        self._pen.add(pixel)

    def _release(self, pixel: tuple[int, int]) -> None:
        track, pen, grip = self.desk.track, self._pen, self._grip
        self._pen = self._grip = None
        if pen:
            pen.add(pixel)
        if pen and pen.carries_on and track:
            self._change(edits.carried_on(track, pen.points))
        elif pen:
            self._change(track_from_line(pen.points, width=self._width, car=self._car), fresh=True)
        elif track and grip is not None and (grip != self.camera.to_world(pixel)).any():
            self._change(edits.pulled(track, grip, self.camera.to_world(pixel)))

    def draw(self, surface: Surface) -> None:
        if self._pen:
            surface.blit(self._pen.canvas)
            self._pen.draw_hint(self.ui)
            return
        self.view.draw(surface, self.camera)
        if track := self.desk.track:
            draw_cars(surface, self.camera, track.start, CARS[track.car])
            self._draw_tool(surface, track)

    def _draw_tool(self, surface: Surface, track: Track) -> None:
        at = self.camera.to_world(self.app.mouse)
        if self._grip is not None:
            line = traced(edits.pulled_line(track, self._grip, at), track.closed)
            draw_path(surface, self.camera, line, theme.GOLD, self.px(4))
        elif self.tool is BALES and edits.is_on_road(track, at):
            draw_bales(surface, self.camera, at, track.bale_radius)
        elif self.tool is DRAW and not track.closed and not self._is_traced():
            self._ring(track.centre[-1], theme.GOLD, "Draw on from here")
        cells = self.tight * self.camera.scale // self.px(120)
        for spot in np.sort(np.unique(cells, axis=0, return_index=True)[1])[::-1]:
            self._ring(self.tight[spot], theme.RED, "The car cannot get through" * bool(spot == 0))

    def _ring(self, place: Array, colour: theme.Colour, words: str) -> None:
        x, y = self.camera.to_pixel(place)
        if self.camera.viewport.collidepoint(x, y):
            pygame.draw.aacircle(self.ui.surface, colour, (x, y), self.px(28), self.px(3))
            if words:
                self.ui.pill(words, (x, y - self.px(32)), theme.TEXT, "midbottom", 13)

    def draw_hud(self, ui: Painter) -> None:
        box = self.camera.viewport
        with clipped(ui.surface, box):
            if self.desk.track and not self._pen:
                ready = "Press 1 to drive it, or 3 to evolve a driver. Draw again to start over"
                ui.pill(
                    ready if self.tool is DRAW else self.tool.hint,
                    (box.centerx, box.bottom - ui.px(26)),
                    size=14,
                )
            elif not self._pen:
                ui.pill(DRAW.hint, box.center, size=24)
                ui.pill(
                    "End near the start for a loop, or anywhere else for a sprint",
                    (box.centerx, box.centery + ui.px(48)),
                    theme.MUTED,
                )

    def _change(self, track: Track | None, fresh: bool = False) -> None:
        self.camera.fitted = False
        try:
            self.desk.change(track, fresh)
        finally:  # a full disk must not hide the edit
            self._show_track()

    def _step(self, by: int) -> None:
        try:
            self.desk.step(by)
        finally:
            self._show_track()

    def _show_track(self) -> None:
        track, shown = self.desk.track, self.view.track
        self._pen, self._grip, self.tight = None, None, self.tight[:0]
        if track and shown and track.centre is shown.centre and track.widths is shown.widths:
            self.view.track = track  # only the bales differ, and they are not in the tiles
        else:
            self.view = TrackView(track) if track else self._field
        if self._car != self._car_of(track):
            self._car, self.camera.fitted = self._car_of(track), True
            self._width = CARS[self._car].road_width
            self.refresh()
        if not self._can_use(self.tool):
            self.tool = BALES if track else DRAW
        if track:
            self._width = track.width_m
            self.background(
                partial(tight_spots, track, CARS[track.car]), partial(self._mark, track)
            )

    def _mark(self, track: Track, spots: Array) -> None:
        if track is self.desk.track:
            self.tight = spots

    def _finished_track(self) -> Track:
        """A drawing is saved on its way to a mode, but can be driven even if that fails."""
        assert self.desk.track
        try:
            return self._save()
        except CornRacerError as error:
            self.app.warn(error)
            return self.desk.track

    def _save(self, name: str | None = None) -> Track:
        track = self.desk.save(name)
        if path := self.desk.sheet.path:
            self.app.profile.prefer(track=path.name)
        return track

    def _ask_name(self) -> None:
        def save(name: str) -> None:
            self._save(name)
            self.app.toast(f"Saved as {self.desk.sheet.path}")

        self.app.push(Prompt(self.app, "Name the track", self.desk.sheet.name, save))

    def _set_width(self, width: float) -> None:
        if self.desk.track:
            self._change(edits.widened(self.desk.track, width))
        self._width = width

    def _reverse(self) -> None:
        if self.desk.track:
            self._change(edits.checked(self.desk.track.reversed()))

    def _clear(self) -> None:
        self._change(None, fresh=True)
        self._fit()

    def _fit(self) -> None:
        self._pen, self.camera.fitted = None, True
        self.camera.show(self.camera.viewport, self.view.bounds)

    def _subtitle(self) -> str:
        if self.desk.track is None:
            return "Any shape will do"
        return summary(self.desk.track) + " · not saved yet" * self.desk.unsaved

    def _has_track(self) -> bool:
        return self.desk.track is not None

    def _is_traced(self) -> bool:
        """A road that came from a picture or a map keeps its shape."""
        return self.desk.track is not None and self.desk.track.outline is not None

    def _is_using(self, tool: Tool) -> bool:
        return self.tool is tool

    def _can_use(self, tool: Tool) -> bool:
        return tool is DRAW or (self._has_track() and not (tool is RESHAPE and self._is_traced()))

    def _is_at_open_end(self, pixel: tuple[int, int]) -> bool:
        track = self.desk.track
        if track is None or track.closed or self._is_traced():
            return False
        apart = np.hypot(*(self.camera.to_pixels(track.centre[-1]) - pixel))
        return bool(apart < max(self.px(32), track.width_m * self.camera.scale))

    @staticmethod
    def _car_of(track: Track | None) -> CarName:
        return track.car if track else "road"
