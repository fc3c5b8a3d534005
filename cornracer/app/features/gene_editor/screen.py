"""The gene editor: drag a gene, and see the autopilot's whole path change."""

from collections.abc import Callable
from functools import partial

import numpy as np
from pygame import Event, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Host, UnsavedWork
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter, lap_time
from cornracer.app.core.typesetting import shortened
from cornracer.app.features.gene_editor.bars import GeneBars
from cornracer.app.features.gene_editor.draft import GeneDraft
from cornracer.app.features.gene_editor.groups import groups_of
from cornracer.app.features.gene_editor.tracer import Lap, LapTracer
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import draw_ending, draw_main_car, draw_path, ending_of
from cornracer.app.scene.traffic import fitted_conditions
from cornracer.app.scene.view import TrackView, clipped
from cornracer.app.ui import genome_view
from cornracer.app.ui.conditions import describe_place
from cornracer.app.ui.dialogs import Prompt
from cornracer.app.ui.pickers import TrackPicker
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Label, caption, stepper
from cornracer.evolve.settings import Settings
from cornracer.model.autopilot import Autopilot
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.track.model import Track

DRIVING_BUDGET_S = 0.010  # of each frame
NUDGE = 0.02  # of the axis: how far the minus and plus buttons move a gene
EDITED, ORIGINAL = theme.GOLD, theme.WHITE


class GeneEditorScreen(Screen):
    """The screen that edits a `GeneDraft`, and draws its lap over the original's."""

    def __init__(
        self,
        host: Host,
        autopilot: Autopilot,
        track: Track,
        tracer: LapTracer,
        conditions: Conditions,
        seed: int,
    ) -> None:
        super().__init__(host)
        self.draft, self.conditions, self.seed = GeneDraft(autopilot), conditions, seed
        self.groups, self.group = groups_of(autopilot), 0
        self._angles = np.array(autopilot.ray_angles)
        self.selected = max(self.groups[0].genes, key=lambda gene: np.cos(self._angles[gene.place]))
        self._show(track, tracer)

    @classmethod
    def prepare(
        cls,
        host: Host,
        track: Track,
        autopilot: Autopilot,
        conditions: Conditions = IDEAL,
        seed: int = 0,
    ) -> Callable[[], "GeneEditorScreen"]:
        """Drive the lap of the autopilot as it is."""
        tracer = LapTracer(autopilot, track, conditions, seed)
        return partial(cls, host, autopilot, track, tracer, conditions, seed)

    def window_title(self) -> str:
        return f"Genes of {self.draft.original.name}"

    def layout(self) -> None:
        self.draft.commit()  # a resize ends a drag
        car = self.draft.original.vehicle
        conditions = fitted_conditions(self.track, car, self.conditions, self.seed)
        where = describe_place(self.track, conditions)
        bar, body = self.header(self.draft.original.name, f"Gene editor, {where}")
        self._lay_out_actions(Toolbar(self, bar))
        side = self.panel(body.right(300), radius=0)
        self._lay_out_bars(self.panel(body.bottom(250), pad=12, radius=0))
        self._lay_out_laps(side)
        self._lay_out_selected(side)
        self.camera.show(body.rect, self.view.bounds)

    def _lay_out_actions(self, tools: Toolbar) -> None:
        tip, unsaved = "Keep it as a new autopilot", lambda: self.draft.is_unsaved
        tools.add("Save", "save", "ctrl+s", self._ask_name, tip, style="primary", enabled=unsaved)
        tools.gap()
        tools.add("Evolve", "evolve", "3", self._evolve, "Start a run from these genes")
        tools.add("Replay", "play", "2", self._replay, "Watch these genes drive")
        tools.add("Track", "flag", "t", self._ask_track, "Try these genes on another track")
        tools.gap()
        tools.add("", "fit", "f", self.camera.refit, "Show the whole track")

    def _lay_out_bars(self, deck: Space) -> None:
        draft, row = self.draft, self.space(deck.top(36))
        tools = Toolbar(self, row)
        tip = "Bring back all of the original genes"
        tools.add("Reset", "restart", "r", draft.reset, tip, enabled=lambda: draft.is_edited)
        tools.add("", "redo", "ctrl+y", draft.redo, "Redo", enabled=lambda: draft.can_redo)
        tools.add("", "undo", "ctrl+z", draft.undo, "Undo", enabled=lambda: draft.can_undo)
        if len(self.groups) > 1:
            stepper(
                self,
                row.left(230, gap=14),
                range(len(self.groups)),
                lambda: self.group,
                self._open_group,
                lambda group: self.groups[group].name,
                keys=("page up", "page down"),
                icons=("back", "next"),
                tip="The ray coefficients, any guide's constants, or the weights of a unit",
            )
        genes, select = self.groups[self.group].genes, partial(setattr, self, "selected")
        order = " The rays run from the car's left to its right." * (genes[0].ray is not None)
        Label(self, row.rect, f"Drag a bar up or down.{order}", 14, theme.MUTED)
        self.bars = GeneBars(self, deck.rect, draft, genes, lambda: self.selected, select)
        self.shortcuts |= {"left": partial(self._step, -1), "right": partial(self._step, 1)}

    def _lay_out_laps(self, side: Space) -> None:
        caption(self, side.top(18, gap=0), "Your genes, the gold line")
        Label(self, side.top(32, gap=0), lambda: _result(self.lap), 22, EDITED, bold=True)
        Label(self, side.top(22, gap=10), lambda: _compared(self.lap, self.original_lap), 14)
        caption(self, side.top(18, gap=0), "Original, the white line")
        Label(self, side.top(32, gap=20), _result(self.original_lap), 22, ORIGINAL, bold=True)

    def _lay_out_selected(self, side: Space) -> None:
        Label(self, side.bottom(86), self._explanation, 14, theme.MUTED, wrap=True)
        row = self.space(side.bottom(36, gap=10))
        name = side.bottom(28, gap=4)
        Label(self, name, lambda: self.selected.name, 17, bold=True, tip=lambda: self.selected.name)
        tools = Toolbar(self, row)
        tools.add(
            "", "restart", "backspace", self._restore, "Bring back this gene's original value"
        )
        tools.add("", "plus", "up", partial(self._nudge, NUDGE), "Raise this gene a little")
        tools.add("", "minus", "down", partial(self._nudge, -NUDGE), "Lower this gene a little")
        Label(self, row.rect, lambda: f"{self._value:+.3f}", 22, EDITED, bold=True)
        self._dial = side.bottom(300)

    @property
    def lap(self) -> Lap:
        """The lap of the edited genes."""
        return self._tracer.lap

    def handle(self, event: Event) -> None:
        self.camera.handle(event, self.host.mouse, (1, 2, 3))

    def update(self, dt: float) -> None:
        self._tracer.update(self.draft.genes, DRIVING_BUDGET_S)

    def draw(self, surface: Surface) -> None:
        camera, start = self.camera, (*self.track.centre[0], self.track.headings[0])
        self.view.draw(surface, camera)
        with clipped(surface, camera.viewport):
            if self.draft.is_edited:
                draw_path(surface, camera, self.original_lap.path, ORIGINAL, self.px(1.5))
            draw_path(surface, camera, self.lap.path, EDITED, self.px(3))
            draw_main_car(self.ui, camera, start, self.draft.original.vehicle)
            draw_ending(self.ui, camera, self.lap.path[-1], self.lap.status, self.lap.distance_m)

    def draw_hud(self, ui: Painter) -> None:
        genes = np.array(self.draft.genes, np.float32)
        genome_view.draw_coefficients(ui, self._dial, self._angles, genes, self.selected.ray)

    def unsaved_work(self) -> UnsavedWork | None:
        if not self.draft.is_unsaved:
            return None
        warning = (
            f"Your changes to the genes of {shortened(self.draft.original.name)} are not saved."
        )
        return UnsavedWork(warning, partial(self._save, self.draft.name))

    @property
    def _value(self) -> float:
        return self.draft.genes[self.selected.place]

    def _explanation(self) -> str:
        original, constant = self.draft.original, self.selected.constant
        if constant:
            now, usual = (
                original.law.tuning(genes)[constant]
                for genes in (list(self.draft.genes), [0.0] * len(original.genes))
            )
            return f"This gene scales a constant of the guide, to {now:.3g}. At 0 it is {usual:g}."
        if self.group:
            return (
                "A unit adds up its weighted inputs. Its two outputs then correct the steering "
                "and the speed."
            )
        genes = np.array(self.draft.genes, np.float32)
        effect = genome_view.effect_of(self._angles, genes, self.selected.place, original.guided)
        return effect.capitalize()

    def _show(self, track: Track, tracer: LapTracer) -> None:
        self.track, self.view, self.camera = track, TrackView(track), Camera()
        self._tracer, self.original_lap = tracer, tracer.lap
        self.refresh()

    def _open_group(self, group: int) -> None:
        genes, column = self.groups[group].genes, self.groups[self.group].genes.index(self.selected)
        self.group, self.selected = group, genes[min(column, len(genes) - 1)]
        self.refresh()

    def _step(self, by: int) -> None:
        genes = self.groups[self.group].genes
        self.selected = genes[(genes.index(self.selected) + by) % len(genes)]

    def _nudge(self, share: float) -> None:
        self.draft.set(self.selected.place, self._value + share * self.bars.reach)
        self.draft.commit()

    def _restore(self) -> None:
        self.draft.set(self.selected.place, self.draft.original.genes[self.selected.place])
        self.draft.commit()

    def _ask_track(self) -> None:
        def drive(track: Track) -> None:
            work = partial(LapTracer, self.draft.original, track, self.conditions, self.seed)
            self.host.load("Driving the lap", work, partial(self._show, track))

        self.host.push(TrackPicker(self.host, drive, car=self.draft.original.vehicle))

    def _replay(self) -> None:
        self.host.open("replay", self.track, self.draft.autopilot(), self.conditions, self.seed)

    def _evolve(self) -> None:
        settings = Settings(conditions=self.conditions)
        self.host.open("evolve", self.track, settings, origin=self.draft.autopilot())

    def _ask_name(self) -> None:
        self.host.push(Prompt(self.host, "Name the new autopilot", self.draft.name, self._save))

    def _save(self, name: str) -> None:
        self.host.toast(f"It is in the garage as {self.draft.save(self.host.home, name)}.")


def _result(lap: Lap) -> str:
    return lap_time(lap.lap_s) if lap.lap_s else ending_of(lap.status, lap.distance_m)


def _compared(lap: Lap, original: Lap) -> str:
    if lap.genes == original.genes:
        return "No gene has changed"
    if lap.lap_s and original.lap_s:
        gain = round(original.lap_s, 2) - round(lap.lap_s, 2)  # of the times as they are shown
        words = f"{abs(gain):.2f} s {'quicker' if gain > 0 else 'slower'} than the original"
        return words if gain else "As quick as the original"
    if lap.lap_s or original.lap_s:
        return "It finishes now" if lap.lap_s else "It no longer finishes"
    gain = lap.distance_m - original.distance_m
    return f"{abs(gain):.0f} m {'further' if gain >= 0 else 'less far'} than the original"
