"""All of a run's charts, large, with a key to the runs that it is compared with."""

from collections.abc import Callable
from functools import partial

from pygame import Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter, lap_time
from cornracer.app.core.pictures import save_png
from cornracer.app.features.evolve.charts.curves import (
    DISTANCE,
    DIVERSITY,
    FITNESS,
    LAP_TIME,
    RUN_COLOURS,
    RunCurves,
    describe_changes,
    with_run,
)
from cornracer.app.features.evolve.charts.view import ChartView, Comparison
from cornracer.app.ui.canvas import Canvas
from cornracer.app.ui.dialogs import Menu, Option
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar
from cornracer.base.errors import CornRacerError
from cornracer.base.text import counted
from cornracer.evolve.checkpoint import read_checkpoint, saved_runs
from cornracer.evolve.run import Run
from cornracer.track.stored import from_stored

COLUMNS = ((FITNESS, DIVERSITY), (DISTANCE, LAP_TIME))
LONGEST_LARGE_KEY = 400  # characters; a longer key in large text would crowd out the charts
MOST_SAVED_RUNS = 60  # that are looked through


class ChartsScreen(Screen):
    """Shows the four charts of a run side by side. The run rests meanwhile."""

    def __init__(
        self, host: Host, run: Run, comparison: Comparison, show_champion: Callable[[int], object]
    ) -> None:
        super().__init__(host)
        self._run, self._comparison, self._show_champion = run, comparison, show_champion

    def window_title(self) -> str:
        return "Charts"

    def layout(self) -> None:
        comparison = self._comparison
        bar, body = self.header("Charts", self._run.tracks[0].name)
        tools, is_zoomed = Toolbar(self, bar), lambda: comparison.span is not None
        save = partial(save_charts, self.host, self._run, comparison)
        tools.add("Save picture", "camera", "e", save, "Save these charts", style="primary")
        tools.gap()
        tools.add("", "fit", "f", comparison.show_all, "Show every generation", enabled=is_zoomed)
        tools.add("", "plus", "=", partial(comparison.zoom, 1), "Zoom in on the latest generations")
        tools.add("", "minus", "-", partial(comparison.zoom, -1), "Zoom out", enabled=is_zoomed)
        tools.gap()
        tip = "Take the other runs off the charts. They stay in the garage"
        tools.add("Clear", "close", "", self._forget, tip, enabled=bool(comparison.earlier))
        tools.add("Compare", "chart", "c", self._ask_run, "Add a saved run on this track")
        room = self.panel(body.rect, radius=0)
        key = _key(self.ui, room.rect.width, comparison)
        Canvas(self, room.bottom(key.height / self.ui.scale)).ui.place(key, (0, 0))
        for box, measures in zip(self.space(room.rect, gap=24).columns(2), COLUMNS, strict=True):
            ChartView(self, box, comparison, measures, self._pick)

    def _pick(self, generation: int) -> None:
        self.host.pop()
        self._show_champion(generation)

    def _forget(self) -> None:
        self._comparison.earlier = []
        self.refresh()

    def _ask_run(self) -> None:
        def offer(options: list[Option]) -> None:
            if not options:
                raise CornRacerError("There is no other saved run on this track yet.")
            self.host.push(Menu(self.host, "Compare with", options))

        self.host.load("Reading the runs", self._saved_options, offer, needs_simulator=False)

    def _saved_options(self) -> list[Option]:
        options, comparison = [], self._comparison
        for path in saved_runs(self.host.home)[:MOST_SAVED_RUNS]:
            try:
                saved = read_checkpoint(path)
                track = from_stored(saved.tracks[0])
            except CornRacerError:  # the garage lists damaged runs, with the cause
                continue
            other = RunCurves(saved.settings, saved.history)
            is_new = path != self._run.files.checkpoint and other not in comparison.earlier
            if is_new and other.history and track.fingerprint == self._run.tracks[0].fingerprint:
                detail = f"{_result(other)} · {other.differences_from(comparison.current)}"
                options.append(Option(saved.name, partial(self._add, other), detail, "chart"))
        return options

    def _add(self, other: RunCurves) -> None:
        self._comparison.earlier = with_run(self._comparison.earlier, other)


def save_charts(host: Host, run: Run, comparison: Comparison) -> None:
    """Save the four charts with their key in the pictures folder, 1600 × 1000 pixels."""
    ui, name = Painter(Surface((1600, 1000)), 1.5), run.tracks[0].name
    ui.surface.fill(theme.PANEL)
    room = Space(ui.surface.get_rect().inflate(-64, -48), ui.scale, gap=16)
    ui.text(f"Evolution on {name}", room.top(26).topleft, 22, bold=True, width=room.rect.width)
    key = _key(ui, room.rect.width, comparison)
    ui.place(key, room.bottom(key.height / ui.scale).topleft)
    for box, measures in zip(room.columns(2), COLUMNS, strict=True):
        comparison.chart(ui.on(ui.surface.subsurface(box)), measures)
    host.toast(f"Saved {save_png(host.home, f'{name} chart', ui.surface)}")


def _key(ui: Painter, width: int, comparison: Comparison) -> Surface:
    """Return a picture that names each run by the settings in which it differs."""
    described, indent = _key_notes(comparison), ui.px(30)
    if sum(len(words) for _, words in described) > LONGEST_LARGE_KEY:
        ui = ui.normal
    notes = [
        (colour, ui.wrapped(words, width - indent, 14, theme.TEXT)) for colour, words in described
    ]
    key, top = Surface((width, sum(note.height for _, note in notes))), 0
    key.fill(theme.PANEL)
    for colour, note in notes:
        key.fill(colour, (0, top + ui.px(9), ui.px(22), ui.px(3)))
        top = key.blit(note, (indent, top)).bottom
    return key


def _key_notes(comparison: Comparison) -> list[tuple[theme.Colour, str]]:
    current, changes = comparison.current, comparison.current.settings.changes
    differing = [field for other in comparison.earlier for field in current.differing(other)]
    fields = [
        f for f in dict.fromkeys(("pilot", "population", "seed", *differing)) if f != "changes"
    ]
    notes = [(theme.GOLD, f"This run, {_result(current)}: {current.describe(fields)}.")]
    for other, colour in zip(comparison.earlier, RUN_COLOURS, strict=False):
        words = f"Another run, {_result(other)}: {other.differences_from(current)}."
        unlike = " It is scored differently, so its fitness is left out."
        notes.append((colour, words + unlike * (not other.scores_like(current))))
    if changes:
        notes.append((theme.TEXT, f"Dashed marks: {describe_changes(changes)}."))
    return notes


def _result(run: RunCurves) -> str:
    lap_s = run.history[-1].lap_s if run.history else None
    lap = f"best lap {lap_time(lap_s)}" if lap_s else "no lap"
    return f"{lap} after {counted(len(run.history), 'generation')}"
