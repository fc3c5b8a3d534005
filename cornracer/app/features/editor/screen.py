"""The editor: draw a road, reshape it, drop bales on it, and take it to any mode."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from pygame import Event, Rect, Surface

from cornracer.app.core.car_choice import car_called, choose_car, chosen_name
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.features.editor import edits
from cornracer.app.features.editor.canvas import DRAW, RESHAPE, TOOLS, Canvas, Tool
from cornracer.app.features.editor.document import Document
from cornracer.app.ui import modes
from cornracer.app.ui.car_picker import CarPicker
from cornracer.app.ui.cards import summary
from cornracer.app.ui.dialogs import Prompt
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import stepper
from cornracer.base.errors import CornRacerError
from cornracer.model.car import ROAD, Car
from cornracer.track.model import Track

WIDTHS_M = (2, 3, 4, 6, 8, 10, 12, 14, 16, 18, 20, 24, 28, 32, 40)  # for the road car


class EditorScreen(Screen):
    """The screen on which a track is drawn and edited."""

    def __init__(self, host: Host, track: Track | None = None, path: Path | None = None) -> None:
        """`path` is the user's own file that `track` came from; saving then updates it."""
        super().__init__(host)
        self.document = Document(host.home.tracks, host.backup, track, path)
        self.canvas = Canvas(self, self.document, DRAW if track is None else RESHAPE)
        self._car_name = chosen_name(host, track) if track else ""  # "" is the track's own

    def window_title(self) -> str:
        return "Editor"

    def layout(self) -> None:
        bar, body = self.header(self._title, self._subtitle)
        self._lay_out_actions(bar)
        foot = self.panel(body.bottom(60), pad=10, radius=0)
        self._lay_out_tools(foot)
        self._lay_out_history(Toolbar(self, foot))
        self.canvas.show(body.rect)

    def _lay_out_actions(self, bar: Space) -> None:
        boxes = [bar.right(140, gap=4) for _ in range(3)][::-1]
        modes.mode_buttons(self, boxes, self._finished_track, self._has_track, car=self._car)
        tools = Toolbar(self, bar)
        tools.gap()
        add = partial(tools.add, enabled=self._has_track)
        add("Save", "save", "ctrl+s", self._ask_name, "Name it and keep it with your tracks")
        add("New", "", "n", self._clear, "Start on a bare field")
        add("", "car", "", self._pick_car, "Choose the car for this track")

    def _lay_out_tools(self, bar: Space) -> None:
        tools = Toolbar(self, bar, left=True)
        for tool in TOOLS:
            self._add_tool(tools, tool)
        tools.gap()
        tools.add(
            "Reverse", "swap", "r", self._reverse, "Race the other way", enabled=self._has_track
        )
        tools.gap()
        self._add_width_stepper(bar.left(200))

    def _add_tool(self, tools: Toolbar, tool: Tool) -> None:
        canvas = self.canvas
        state = {"selected": lambda: canvas.tool is tool, "enabled": lambda: canvas.can_use(tool)}
        pick = partial(setattr, canvas, "tool", tool)
        tools.add(tool.name, tool.icon, tool.key, pick, tool.hint, **state)

    def _add_width_stepper(self, box: Rect) -> None:
        scale = self.canvas.car.road_width / ROAD.road_width
        stepper(
            self,
            box,
            [round(width * scale, 3) for width in WIDTHS_M],
            lambda: round(self.canvas.width, 3),
            self._set_width,
            lambda width: f"{width:.3g} m wide",
            keys=("[", "]"),
            tip="The road's width",
            enabled=lambda: not self.canvas.is_traced(),
        )

    def _lay_out_history(self, tools: Toolbar) -> None:
        tip = "Show it all. The wheel zooms, and the right button drags the view"
        tools.add("", "fit", "f", self.canvas.fit, tip)
        tools.gap()
        for by, name, key in ((1, "redo", "ctrl+y"), (-1, "undo", "ctrl+z")):
            step, can = partial(self.canvas.step, by), partial(self.document.can_step, by)
            tools.add("", name, key, step, name.title(), enabled=can)
        self.shortcuts["ctrl+shift+z"] = self.shortcuts["ctrl+y"]

    def handle(self, event: Event) -> None:
        self.canvas.handle(event)

    def draw(self, surface: Surface) -> None:
        self.canvas.draw(self.ui)

    def _finished_track(self) -> Track:
        """A drawing is saved on its way to a mode, but can be driven even if that fails."""
        assert self.document.track
        try:
            return self._save()
        except CornRacerError as error:
            self.host.warn(error)
            return self.document.track

    def _save(self, name: str | None = None) -> Track:
        track = self.document.save(name)
        if path := self.document.drawing.path:
            self.host.profile.prefer(track=path.name)
            choose_car(self.host, track, self._car_name)
        return track

    def _car(self, track: Track) -> Car:
        return car_called(self.host, self._car_name, track)

    def _pick_car(self) -> None:
        def choose(car: Car, name: str) -> None:
            self._car_name = name
            self.host.toast(f"Drive, Replay and Evolve will use the {car.title}.")

        track, current = self.document.track, None
        assert track
        with suppress(CornRacerError):  # the menu says what is wrong with a damaged car
            current = self._car(track)
        self.host.push(CarPicker(self.host, choose, current, [track]))

    def _ask_name(self) -> None:
        def save(name: str) -> None:
            self.host.toast(f"Saved {self._save(name).name} with your tracks.")

        self.host.push(Prompt(self.host, "Name the track", self.document.drawing.name, save))

    def _set_width(self, width: float) -> None:
        if self.document.track:
            self.canvas.change(edits.widened(self.document.track, width))
        self.canvas.width = width

    def _reverse(self) -> None:
        if self.document.track:
            self.canvas.change_line(edits.checked(self.document.track.reversed()))

    def _clear(self) -> None:
        self._car_name = ""
        self.canvas.change(None, fresh=True)
        self.canvas.fit()

    def _title(self) -> str:
        return self.document.drawing.name if self.document.track else "Draw a track"

    def _subtitle(self) -> str:
        if self.document.track is None:
            return "Any shape will do"
        return summary(self.document.track) + " · not saved yet" * self.document.unsaved

    def _has_track(self) -> bool:
        return self.document.track is not None
