"""The screen on which the keys of one of the user's cars are edited."""

import re
from functools import partial
from pathlib import Path

from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.host import Host, UnsavedWork
from cornracer.app.core.painter import Painter
from cornracer.app.core.typesetting import shortened
from cornracer.app.features.cars.drawing import draw_car_plan, key_figures
from cornracer.app.features.cars.fields import PAGE_NOTES, PAGES, Field
from cornracer.app.ui.car_picker import heading_of
from cornracer.app.ui.inputs import TextField
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.widgets import Button, Label, choice
from cornracer.base.errors import CornRacerError
from cornracer.model.car import CARS
from cornracer.model.car_text import parse_car, typed_values, with_values
from cornracer.store.cars import text_of


class CarEditorScreen(Screen):
    """A field for each key of a car file, beside a drawing that follows what is typed."""

    def __init__(self, host: Host, path: Path) -> None:
        super().__init__(host)
        self.path, self._opened = path, text_of(path)
        self.car = parse_car(path.stem, self._opened)  # the last one typed that was possible
        self._saved, self._usual = typed_values(self.car), typed_values(CARS[self.car.base])
        self.typed, self.problem, self._page = dict(self._saved), "", next(iter(PAGES))

    def window_title(self) -> str:
        return f"Edit {self.car.title}"

    def layout(self) -> None:
        bar, body = self.header(heading_of(self.car), f"Based on the {CARS[self.car.base].title}")
        Button(self, bar.right(170), "Save", self._save, icon="save", key="ctrl+s", style="primary")
        page = self.space(body.rect, pad=20, gap=16)
        side, form = self.panel(page.right(400), pad=18), self.panel(page.rect, pad=20)
        self._figures = self.space(side.bottom(240), gap=16).grid(2, 4)
        self._plan = side.rect.inflate(0, -self.px(8)).move(0, -self.px(4))
        names = {name: name for name in PAGES}
        choice(self, form.top(38, gap=18), names, lambda: self._page, self._turn_to)
        Label(self, form.bottom(52), self._status, 15, self._status_colour, wrap=True)
        rows = -(-max(map(len, PAGES.values())) // 2)
        cells = self.space(form.rect, gap=10).grid(2, rows)
        for field, cell in zip(PAGES[self._page], cells, strict=False):
            self._add_field(field, cell)

    def _add_field(self, field: Field, cell: Rect) -> None:
        def colour() -> theme.Colour:
            blamed = re.search(rf"(?<![\w']){field.key}\b", self.problem)
            return theme.RED if blamed else theme.GOLD if field.key in self._changes else theme.TEXT

        usual = f"The {CARS[self.car.base].title} has {self._usual[field.key]}"
        tip = ". ".join(filter(None, [field.tip, usual]))
        row = self.space(self.space(cell).top(44))
        Label(self, row.right(66), field.unit, 14, theme.MUTED)
        box = row.right(130).inflate(0, -self.px(4))
        TextField(self, box, self.typed[field.key], partial(self._type, field.key), tip=tip)
        Label(self, row.top(26, gap=0), field.label, 15, colour, bold=True)
        Label(self, row.top(18), field.key, 12, theme.MUTED)

    def draw_hud(self, ui: Painter) -> None:
        draw_car_plan(ui, self._plan, self.car)
        for box, (label, value) in zip(self._figures, key_figures(self.car), strict=True):
            ui.stat(label, value, box)

    def unsaved_work(self) -> UnsavedWork | None:
        if not self._changes:
            return None
        warning = f"Your changes to the {shortened(self.car.title)} are not saved."
        if self.problem:
            return UnsavedWork(f"{warning} {self.problem}")
        return UnsavedWork(warning, self._write)

    @property
    def _changes(self) -> dict[str, str]:
        return {key: text for key, text in self.typed.items() if text.strip() != self._saved[key]}

    def _type(self, key: str, text: str) -> None:
        self.typed[key], self.problem = text, ""
        try:
            self.car = parse_car(self.path.stem, with_values(self._opened, self._changes))
        except CornRacerError as error:
            self.problem = str(error)

    def _status(self) -> str:
        usual = "Point at a field to read what it means. Changed ones are gold."
        return self.problem or PAGE_NOTES.get(self._page, usual)

    def _status_colour(self) -> theme.Colour:
        return theme.RED if self.problem else theme.MUTED

    def _turn_to(self, page: str) -> None:
        self._page = page
        self.refresh()

    def _save(self) -> None:
        if self._changes:
            self._write()
        self.host.pop()

    def _write(self) -> None:
        path = self.host.home.cars.edit(self.path, self._opened, self._changes)
        if path == self.path:
            self.host.toast(f"Saved {path.name}.")
        else:
            self.host.warn(f"{self.path.name} was changed meanwhile, so yours is {path.name}.")
