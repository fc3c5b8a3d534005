"""The experiment screen: a form on the left, and its results on the right."""

import importlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from pygame import Event, Rect

from cornracer.app.core import library, theme
from cornracer.app.core.car_choice import chosen_car
from cornracer.app.core.host import Action, BaseScreen, Host, UnsavedWork
from cornracer.app.core.painter import Painter
from cornracer.app.features.experiment.exports import export_menu, show_figure
from cornracer.app.features.experiment.form import Form
from cornracer.app.features.experiment.results import Results
from cornracer.app.features.experiment.sidebar import Sidebar
from cornracer.app.features.experiment.snapshot import Snapshot, View, take_snapshot
from cornracer.app.ui.dialogs import Menu, Option
from cornracer.app.ui.pickers import FilePicker
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Button, Label
from cornracer.base.errors import CornRacerError
from cornracer.base.text import counted
from cornracer.evolve.experiment.experiment import Experiment
from cornracer.evolve.experiment.tables import seeds_text

SNAPSHOT_EVERY_S = 0.1


class ExperimentScreen(Screen):
    """Sets up an experiment, runs it on threads, and shows its curves and table as they grow."""

    def __init__(
        self,
        host: Host,
        experiment: Experiment | None = None,
        start: bool = False,
        measure: str = "lap",
        axis: str = "generations",
        workers: int | None = None,
        leave_at_end: bool = False,
    ) -> None:
        """With `start`, the runs that `experiment` lacks begin at once."""
        super().__init__(host)
        self._workers, self._leave_at_end = workers, leave_at_end
        self.results = Results(self, View(measure, axis))
        self.experiment: Experiment | None = None
        self.is_running = self._is_stopping = self._is_taking_snapshot = False
        self._saved_runs, self._snapshot_in_s = 0, 0.0
        # The form must not become a way to run Python files that only a saved file has named.
        trusted = experiment and not experiment.untrusted
        self._trusted = experiment.plan.fitness_files if experiment and trusted else []
        if experiment:
            self._show(experiment, Form.of(experiment))
        else:
            chosen = library.chosen_entry(library.track_entries(host.home), host.profile)
            track = chosen.item or host.home.tracks.load("oval")
            car = chosen_car(host, track)
            self.form = Form([track], fixed={} if car == track.car else {"car": car.stored})
            self.form.vary_instead(None, "mutation")
        if start and experiment:
            self._carry_on()

    @classmethod
    def prepare(cls, host: Host, *args: Any, **options: Any) -> Callable[[], BaseScreen]:
        """It also takes the `path` of a saved experiment."""
        importlib.import_module("scipy.stats")  # slow, so it is done behind the spinner
        if path := options.pop("path", None):
            options["experiment"] = Experiment.open(path)
        return partial(cls, host, *args, **options)

    def window_title(self) -> str:
        return "Experiment"

    def layout(self) -> None:
        bar, body = self.header("Experiment", "Compare settings over many runs")
        tools, has_runs = Toolbar(self, bar), lambda: bool(self.experiment and self.experiment.runs)
        tip = "A figure for a slide or a paper"
        tools.add("Figure", "chart", "f", self._show_figure, tip, enabled=has_runs)
        tip = "Tables, champions and the experiment's own file"
        tools.add("Export", "save", "e", self._show_exports, tip, enabled=has_runs)
        tip = "Open a saved experiment"
        tools.add("Open", "folder", "o", self._ask_file, tip, enabled=not self.is_running)
        self.shortcuts["ctrl+s"] = self._save

        page = self.space(body.rect, pad=12, gap=12)
        side = self.panel(page.left(370))
        self._lay_out_run_buttons(side.bottom(46))
        self._progress = side.bottom(6)
        Label(self, side.bottom(22, gap=4), self._status, 13, theme.MUTED)
        Sidebar(self, side, self.form)
        self.results.layout(
            self.panel(page.rect), self.experiment.plan if self.experiment else None
        )

    def _lay_out_run_buttons(self, box: Rect) -> None:
        button = partial(Button, self, size=17)
        if self.is_running:
            tip = "The runs that have finished are kept"
            button(box, "Stop", self.stop, icon="pause", key="space", tip=tip)
            return
        if self.experiment and self.experiment.runs and not self.experiment.is_complete:
            other, box = self.space(box).columns(2)
            tip = "Do the runs that are missing"
            button(other, "Carry on", self._carry_on, icon="skip", key="space", tip=tip)
        button(box, "Run", self._run_form, icon="play", key="return", style="primary")

    def _status(self) -> str:
        if self.is_running and self._is_stopping:
            return "Stopping…"
        return seeds_text(self.experiment.plan, self.experiment.runs) if self.experiment else ""

    def handle(self, event: Event) -> None:
        self.results.pager.handle(event)

    def update(self, dt: float) -> None:
        experiment, shown, view = self.experiment, self.results.snapshot, self.results.view
        self._snapshot_in_s -= dt
        if not experiment or self._is_taking_snapshot:
            return
        is_current = shown and shown.runs is experiment.runs and not shown.under_way
        is_due = self._snapshot_in_s <= 0 and (self.is_running or not is_current)
        if is_due or not shown or shown.view != view:
            self._is_taking_snapshot, self._snapshot_in_s = True, SNAPSHOT_EVERY_S
            self.background(partial(take_snapshot, experiment, view, shown), self._take)
        elif self._leave_at_end and not self.is_running:
            self.host.quit()

    def _take(self, snapshot: Snapshot) -> None:
        self._is_taking_snapshot = False
        if snapshot.experiment is self.experiment:
            self.results.snapshot = snapshot

    def draw_hud(self, ui: Painter) -> None:
        self.results.draw(ui)
        if self.experiment:
            done = Rect(self._progress)
            done.width = round(done.width * self.experiment.share_done)
            ui.panel(self._progress, theme.RAISED, 3)
            ui.surface.fill(theme.GOLD, done)

    def stop(self) -> None:
        """Have the experiment stop after the generations in hand."""
        self._is_stopping = True

    def close(self) -> None:
        self.stop()

    def unsaved_work(self) -> UnsavedWork | None:
        runs = len(self.experiment.runs) if self.experiment else 0
        running = "The experiment is still running. " * self.is_running
        if runs > self._saved_runs:
            return UnsavedWork(f"{running}{_not_saved(runs)}.", self._save)
        return UnsavedWork(running.strip()) if running else None

    def _show(self, experiment: Experiment, form: Form) -> None:
        self.experiment, self.form, self._saved_runs = experiment, form, len(experiment.runs)
        self.results.snapshot = None
        self.refresh()

    def _run_form(self) -> None:
        experiment = Experiment(self.form.plan())
        files = experiment.plan.fitness_files
        experiment.untrusted = [file for file in files if file not in self._trusted]
        experiment.check_code()

        def begin() -> None:
            self._show(experiment, self.form)
            self._carry_on()

        self._after_asking(begin)

    def _carry_on(self) -> None:
        experiment = self.experiment
        assert experiment

        def heed_stop(_: object) -> None:
            if self._is_stopping:
                experiment.stop()

        self.is_running, self._is_stopping = True, False
        self.background(partial(experiment.run, self._workers, heed_stop), self._end, self._fail)
        self.refresh()

    def _end(self, _: object = None) -> None:
        self.is_running = False
        self.refresh()

    def _fail(self, error: CornRacerError) -> None:
        self._end()
        self.host.quit(error) if self._leave_at_end else self.host.warn(error)

    def _after_asking(self, replace_results: Action) -> None:
        """Call `replace_results`, but ask first if those on the screen are not saved."""
        if not (self.experiment and self.unsaved_work()):
            replace_results()
            return

        def save_first() -> None:
            self._save()
            replace_results()

        options = [
            Option("Save them and go on", save_first, "Open brings them back", "save"),
            Option("Drop them and go on", replace_results, icon="trash"),
        ]
        self.host.push(Menu(self.host, _not_saved(len(self.experiment.runs)), options))

    def _save(self) -> None:
        if self.experiment:
            runs = len(self.experiment.runs)  # counted first, because more may finish meanwhile
            self.host.toast(f"Saved {self.experiment.save_in(self.host.home)}")
            self._saved_runs = runs

    def _ask_file(self) -> None:
        logs = self.host.home.logs
        folder = logs if logs.is_dir() else None
        self.host.push(FilePicker(self.host, self._open, [".json"], "Open an experiment", folder))

    def _open(self, path: Path) -> None:
        def show(experiment: Experiment) -> None:
            self._after_asking(partial(self._show, experiment, Form.of(experiment)))

        self.host.load("Opening", partial(Experiment.open, path), show, needs_simulator=False)

    def _show_figure(self) -> None:
        assert self.experiment
        show_figure(self.host, self.experiment, self.results.view)

    def _show_exports(self) -> None:
        assert self.experiment
        self.host.push(export_menu(self.host, self.experiment, self._save))


def _not_saved(runs: int) -> str:
    return f"The results of {counted(runs, 'run')} are not saved"
