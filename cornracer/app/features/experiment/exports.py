"""Shows an experiment's figure, and writes it and the tables to new files in the home folder."""

import io
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

import pygame

from cornracer.app.core.host import Action, Host
from cornracer.app.core.painter import Painter
from cornracer.app.features.experiment.snapshot import View
from cornracer.app.ui.dialogs import Dialog, Menu, Option
from cornracer.app.ui.widgets import Button
from cornracer.base.files import write_numbered
from cornracer.base.text import counted
from cornracer.evolve.experiment import tables
from cornracer.evolve.experiment.experiment import Experiment
from cornracer.evolve.experiment.figure import figure_bytes


class FigureDialog(Dialog):
    """The figure as it will be saved. `draw` returns its file in a format."""

    def __init__(self, host: Host, draw: Callable[[str], bytes], png: bytes) -> None:
        super().__init__(host)
        self._draw, self._png = draw, png
        self._whole = pygame.image.load(io.BytesIO(png))

    def layout(self) -> None:
        inside = self.frame("The figure", 1120, 770)
        foot = self.main_button(inside, "Save PNG", partial(self._save, "png"))
        for kind in ("svg", "pdf"):
            Button(self, foot.right(150), f"Save {kind.upper()}", partial(self._save, kind))
        self._box = self._whole.get_rect().fit(inside.rect)
        self._picture = pygame.transform.smoothscale(self._whole, self._box.size)

    def draw_hud(self, ui: Painter) -> None:
        ui.place(self._picture, self._box.topleft)

    def _save(self, kind: str) -> None:
        folder = self.host.home.folder / "pictures"
        _write(self.host, folder, f"experiment.{kind}", lambda: self._file(kind))

    def _file(self, kind: str) -> bytes:
        return self._png if kind == "png" else self._draw(kind)


def show_figure(host: Host, experiment: Experiment, view: View) -> None:
    """Draw the figure of the runs that have finished, and show it in a dialog."""
    plan, runs, version = experiment.plan, experiment.runs, experiment.version
    draw = partial(figure_bytes, plan, runs, version, measures=[view.measure], axis=view.axis)
    host.load(
        "Drawing the figure",
        partial(draw, "png"),
        lambda png: host.push(FigureDialog(host, draw, png)),
        needs_simulator=False,
    )


def export_menu(host: Host, experiment: Experiment, save: Action) -> Menu:
    """Return the menu of everything but the figure. `save` writes the experiment's own file."""

    def csv(name: str, text: Callable[..., str]) -> Action:
        return lambda: _write(
            host, host.home.logs, name, lambda: text(experiment.plan, experiment.runs).encode()
        )

    def keep(every_run: bool) -> None:
        host.load(
            "Saving",
            partial(experiment.keep_champions, host.home, every_run),
            lambda kept: host.toast(f"Put {counted(len(kept), 'autopilot')} in the garage"),
            needs_simulator=False,
        )

    curves, results = (
        csv("generations.csv", tables.generations_csv),
        csv("runs.csv", tables.runs_csv),
    )
    best, every = partial(keep, False), partial(keep, True)
    options = [
        Option("Save the experiment", save, "One file that reopens or repeats it", "save"),
        Option("Curves as CSV", curves, "A row for each generation of each run", "chart"),
        Option("Results as CSV", results, "A row for each run and test track", "grid"),
        Option(
            "Keep the best champions",
            best,
            "One for each row of the table, in the garage",
            "trophy",
        ),
        Option("Keep every champion", every, "One from each run, in the garage", "garage"),
    ]
    return Menu(host, "Export", options)


def _write(host: Host, folder: Path, name: str, contents: Callable[[], bytes]) -> None:
    path = folder / f"{datetime.now():%Y%m%d-%H%M%S}-{name}"
    host.load(
        "Saving",
        lambda: write_numbered(path, contents()),
        lambda written: host.toast(f"Saved {written}"),
        needs_simulator=False,
    )
