"""The form's dialogs: which option to vary, and the settings that hold for every arm."""

import math
from collections.abc import Callable, Collection
from functools import partial

from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.painter import Painter
from cornracer.app.features.experiment.form import Form
from cornracer.app.features.experiment.options import OFFERS, Offer
from cornracer.app.ui.dialogs import Dialog
from cornracer.app.ui.widgets import Button, Label, Tile, stepper
from cornracer.evolve.experiment.plan import value_text

FIRST_SEEDS = (0, 1, *range(101, 1002, 100))


class OptionPicker(Dialog):
    """Asks which option to vary. `done` gets its name, or None for nothing."""

    def __init__(
        self, host: Host, done: Callable[[str | None], object], taken: Collection[str]
    ) -> None:
        super().__init__(host)
        self._done, self._options = done, [option for option in OFFERS if option not in taken]

    def layout(self) -> None:
        inside = self.frame("What should vary?", 1160, 600)
        foot = self.space(inside.bottom(40, gap=14))
        Button(self, foot.right(200), "Nothing", partial(self._choose, None))
        for box, option in zip(
            inside.grid(4, math.ceil(len(OFFERS) / 4)), self._options, strict=False
        ):
            offer = OFFERS[option]
            paint, choose = partial(_paint_offer, offer), partial(self._choose, option)
            Tile(
                self,
                box,
                paint,
                choose,
                f"{offer.title}: {', '.join(map(value_text, offer.values))}",
            )

    def _choose(self, option: str | None) -> None:
        self.finish(partial(self._done, option))


class FixedSettingsDialog(Dialog):
    """Changes the settings that hold for every arm."""

    def __init__(self, host: Host, form: Form) -> None:
        super().__init__(host)
        self._form = form

    def layout(self) -> None:
        form, inside = self._form, self.frame("Settings for every run", 1200, 600)
        foot = self.main_button(inside, "Done", self.back)
        Button(self, foot.left(160), "All as usual", self._reset)
        options = [option for option in OFFERS if option not in form.vary]
        boxes = inside.grid(3, len(OFFERS) // 3 + 1)  # with room for the seed
        cells = [self.space(box.inflate(-self.px(12), -self.px(4))) for box in boxes]
        for cell, option in zip(cells, options, strict=False):
            Label(self, cell.left(160), OFFERS[option].title, colour=theme.MUTED)
            self._add_stepper(cell.rect, option)
        cell, change = cells[len(options)], partial(setattr, form, "first_seed")
        Label(self, cell.left(160), "First seed", colour=theme.MUTED)
        stepper(self, cell.rect, FIRST_SEEDS, lambda: form.first_seed, change, tip="The first seed")

    def _add_stepper(self, box: Rect, option: str) -> None:
        """It steps through places in the list of values. Place -1 leaves the option unset."""
        fixed, offer = self._form.fixed, OFFERS[option]
        values = list(offer.values)
        if option in fixed and fixed[option] not in values:
            values.append(fixed[option])

        def change(place: int) -> None:
            fixed.pop(option) if place < 0 else fixed.update({option: values[place]})

        stepper(
            self,
            box,
            range(-1, len(values)),
            lambda: values.index(fixed[option]) if option in fixed else -1,
            change,
            lambda place: "as usual" if place < 0 else value_text(values[place]),
            icons=("back", "next"),
            tip=offer.about,
        )

    def _reset(self) -> None:
        self._form.fixed.clear()
        self._form.origin = self._form.seconds = None


def _paint_offer(offer: Offer, ui: Painter, box: Rect, hovered: bool) -> None:
    ui.panel(box, theme.HOVER if hovered else theme.RAISED, 10)
    x, width, rise = box.x + ui.px(14), box.width - ui.px(24), ui.px(11)
    ui.text(offer.title, (x, box.centery - rise), 16, bold=True, anchor="midleft", width=width)
    ui.text(offer.about, (x, box.centery + rise), 13, theme.MUTED, anchor="midleft", width=width)
