"""A file becomes a track: a preview over the original, to adjust and save."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pygame
from pygame import Event, Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.car_choice import choose_car
from cornracer.app.core.host import Host, UnsavedWork
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter, distance
from cornracer.app.core.typesetting import printable
from cornracer.app.features.importing.draft import Choices, Draft, ImportResult, prepare
from cornracer.app.ui.car_picker import CarPicker, heading_of
from cornracer.app.ui.inputs import TextField
from cornracer.app.ui.pickers import FilePicker
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.widgets import Button, Label, caption, stepper
from cornracer.model.car import Car
from cornracer.model.car_file import is_car_file
from cornracer.track.readers import FORMAT_NAMES, READER_OF
from cornracer.track.readers.shared import is_shared_file

SIDE_WIDTH = 340
SCALES = (0.05, 0.1, 0.125, 0.2, 0.25, 0.33, 0.5, 0.67, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2, 3, 5, 8, 10)
WIDTHS = (1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 6, 8, 10, 12, 14, 16, 20, 24, 32)  # m
KINDS = "  ·  ".join(FORMAT_NAMES)


class ImportScreen(Screen):
    """The screen on which a file is previewed, adjusted and saved as a track."""

    def __init__(self, host: Host, path: Path | None = None) -> None:
        super().__init__(host)
        self.name, self.choices = "", Choices()
        self.draft: Draft | None = None
        self.shown: ImportResult | None = None
        self.picking_road = self.busy = False
        self._asked: object = None  # what `shown` answers, or soon will
        self._last_read = self.choices  # to go back to when a choice spoils the file
        self._picture: Surface | None = None
        self.view = Rect()
        self._car_names: dict[Car, str] = {}  # as in the preferences, of those picked here
        if path is not None:
            self.open(path)

    def open(self, path: Path) -> None:
        """Start again with another file."""
        self.draft, self.name, self.choices = Draft(path), printable(path.stem), Choices()
        self.shown, self._picture, self.picking_road = None, None, False
        self.refresh()

    def open_shared(self, path: Path) -> None:
        """Leave this screen, which has nothing to adjust in a shared file, and open that file."""

        def leave() -> None:
            self.host.pop()
            self.host.open("shared file", path)

        self.host.confirm_leaving(leave)

    def layout(self) -> None:
        bar, body = self.header("Import a track", self.draft.path.name if self.draft else "")
        if self.draft is None:
            self.view = body.rect
            self._invite()
            return
        Button(self, bar.right(220), "Another file", self._browse, icon="folder", key="ctrl+o")
        self._settings(self.panel(body.right(SIDE_WIDTH), pad=20, radius=0))
        self._advice = body.bottom(44, gap=0).center
        self.view = body.rect

    def _invite(self) -> None:
        box = Rect(0, 0, self.px(840), self.px(330))
        box.center = self.view.center
        inside = self.panel(box, pad=44, radius=20)
        self._invitation_icon = inside.top(64).center
        Label(self, inside.top(44), "Drop a track file here", 28, bold=True, anchor="center")
        Label(self, inside.top(28), KINDS, 15, theme.MUTED, anchor="center")
        button = inside.bottom(48).inflate(-self.px(500), 0)
        Button(self, button, "Choose a file", self._browse, key="return", style="primary")

    def _settings(self, side: Space) -> None:
        def heading(words: str) -> None:
            side.top(6, gap=0)
            caption(self, side.top(20, gap=4), words)

        heading("Name")
        TextField(self, side.top(40), self.name, partial(setattr, self, "name"), submit=self.save)
        heading("Car")
        tip = "Choose the car that the track is for"
        Button(self, side.top(38), self._car_words, self._pick_car, icon="car", tip=tip, size=14)
        heading("Scale")
        self._scale_stepper(side.top(38))
        if self.draft and self.draft.takes_width:
            heading("Road width")
            self._width_stepper(side.top(38))
        heading("Course")
        self._course_buttons(self.space(side.top(38)))
        side.top(6)
        self._figures = side.top(46, gap=12)
        state: dict[str, Any] = {"style": "primary", "enabled": self._can_save}
        Button(self, side.bottom(48), "Save track", self.save, icon="save", key="return", **state)
        self._notes = side.rect

    def _scale_stepper(self, box: Rect) -> None:
        stepper(
            self,
            box,
            SCALES,
            lambda: self.choices.scale,
            lambda scale: self._choose(scale=scale),
            lambda scale: f"{scale:.0%}",
            keys=("-", "="),
            tip="Make the whole track smaller or larger",
            enabled=self._has_track,
        )

    def _width_stepper(self, box: Rect) -> None:
        def width() -> float:
            return self.choices.width or (self.shown.file_width if self.shown else 0)

        stepper(
            self,
            box,
            WIDTHS,
            width,
            lambda metres: self._choose(width=metres),
            lambda metres: f"{metres * self.choices.scale:.3g} m",
            tip="The file gives none",
        )

    def _course_buttons(self, row: Space) -> None:
        pickable = self.shown is not None and self.shown.has_other_roads
        boxes = row.columns(1 + pickable)
        Button(
            self,
            boxes[0],
            "Reverse",
            lambda: self._choose(reverse=not self.choices.reverse),
            icon="swap",
            key="r",
            tip="Drive it the other way",
            enabled=self._has_track,
        )
        if pickable:
            Button(
                self,
                boxes[1],
                "Pick road",
                lambda: setattr(self, "picking_road", not self.picking_road),
                icon="target",
                key="p",
                tip="Wrong shape? Click the right one",
                selected=self._wants_road,
            )

    def _has_track(self) -> bool:
        return self.shown is not None and self.shown.track is not None

    def _wants_road(self) -> bool:
        return self.picking_road or (self.shown is not None and self.shown.needs_road)

    def _can_save(self) -> bool:
        sound = self.shown is not None and not self.shown.problem
        current = self._asked == self._request() and not self.busy
        return sound and current and bool(self.name.strip())

    def _car(self) -> Car | None:
        track = self.shown.track if self.shown else None
        return self.choices.car or (track.car if track else None)

    def _car_words(self) -> str:
        car = self._car()
        return heading_of(car) if car else "Choose a car"

    def _pick_car(self) -> None:
        self.host.push(CarPicker(self.host, self._choose_car, self._car()))

    def _choose_car(self, car: Car, name: str) -> None:
        self._car_names[car] = name
        self._choose(car=car, width=None, scale=1.0)

    def _choose(self, **changes: Any) -> None:
        self.choices = replace(self.choices, **changes)

    def _browse(self) -> None:
        folder = self.draft.path.parent if self.draft else None

        def swap(path: Path) -> None:
            if is_car_file(path):
                self.host.open("cars", offered=path)
            elif is_shared_file(path):
                self.open_shared(path)
            else:
                self.host.confirm_leaving(partial(self.open, path))

        self.host.push(FilePicker(self.host, swap, set(READER_OF) - {""}, "Import", folder))

    def save(self) -> None:
        """Add the track to the user's tracks, and close the screen."""
        if self._can_save():
            self._add_to_tracks()
            self.host.pop()

    def _add_to_tracks(self) -> None:
        assert self.shown and self.shown.track
        path, name = self.host.home.tracks.add(self.shown.track, self.name)
        saved = self.host.home.tracks.read(path)
        choose_car(self.host, saved, self._car_names.get(saved.car, ""))
        self.host.toast(f"Saved {name} with your tracks.")

    def unsaved_work(self) -> UnsavedWork | None:
        if self.choices == Choices():
            return None
        warning = "The track that you have adjusted is not saved."
        return UnsavedWork(warning, self._add_to_tracks if self._can_save() else None)

    def handle(self, event: Event) -> None:
        clicked = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
        if not (
            clicked and self.shown and self.shown.preview and self.view.collidepoint(event.pos)
        ):
            return
        point = self.shown.in_file(event.pos[0] - self.view.x, event.pos[1] - self.view.y)
        if self._wants_road():
            self._choose(road_at=point, start=None)
            self.picking_road = False
        else:
            self._choose(start=point)

    def _request(self) -> tuple[Draft | None, Choices, tuple[int, int], bool]:
        return self.draft, self.choices, self.view.size, self.picking_road

    def update(self, dt: float) -> None:
        """One piece of work at a time, always for the latest choices."""
        if self.draft and not self.busy and self._asked != self._request():
            self._asked, self.busy = self._request(), True
            work = partial(prepare, self.draft, self.choices, self.view.size, self.picking_road)
            self.background(work, partial(self._show, self.draft, self.choices))

    def _show(self, draft: Draft, choices: Choices, shown: ImportResult) -> None:
        self.busy = False
        if draft is not self.draft:
            return
        if self.shown and self.shown.preview and not shown.preview:
            self.host.warn(shown.problem)
            self.choices = self._last_read
            self._asked = self._request()
            return
        if self.shown is None:
            self.refresh()  # only now is it known which settings this file has
        self._last_read = choices
        self.shown, self._picture = shown, None
        if shown.preview:
            image = shown.preview.image
            self._picture = pygame.image.frombytes(image.tobytes(), image.size, "RGB").convert(
                self.ui.surface
            )

    def draw(self, surface: Surface) -> None:
        surface.fill(theme.NIGHT)
        if self._picture is not None:
            surface.blit(self._picture, self.view, ((0, 0), self.view.size))

    def draw_hud(self, ui: Painter) -> None:
        if self.draft is None:
            ui.icon("folder", self._invitation_icon, 60, theme.GOLD)
            return
        if self.busy:
            corner = self.view.move(-ui.px(32), ui.px(32)).topright
            ui.spinner(corner if self.shown else self.view.center, 36)
        if self.shown is not None:
            self._draw_facts(ui, self.shown)
            self._draw_advice(ui, self.shown)

    def _draw_facts(self, ui: Painter, shown: ImportResult) -> None:
        if track := shown.track:
            length, width = self.space(self._figures).columns(2)
            ui.stat("Loop" if track.closed else "Sprint", distance(track.length_m), length)
            ui.stat("Road width", f"{track.width_m:.3g} m", width)
        if shown.preview:
            colour = theme.RED if shown.problem else theme.MUTED
            ui.paragraph(shown.problem or "\n".join(shown.notes), self._notes, 14, colour)

    def _draw_advice(self, ui: Painter, shown: ImportResult) -> None:
        if shown.preview is None:
            x, y = self.view.center
            ui.icon("warning", (x, y - ui.px(90)), 52, theme.RED)
            ui.text(
                "This file cannot be imported", (x, y - ui.px(36)), 22, bold=True, anchor="center"
            )
            width = min(ui.text_width(shown.problem, 16) + 2, ui.px(620))
            ui.place(ui.wrapped(shown.problem, width, 16), (x, y), "midtop")
        elif self._wants_road():
            ui.text("Click on the road", self._advice, 18, theme.GOLD, bold=True, anchor="center")
        else:
            ui.text("Click the road to move the start", self._advice, anchor="center")
