"""The dialog that changes a run's selection, crossover and mutation as it goes."""

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.features.evolve.setting_table import describe_setting
from cornracer.app.features.evolve.setup.controls import SettingsDialog
from cornracer.app.features.evolve.worker import RunWorker
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Label
from cornracer.base.checks import checked
from cornracer.evolve.settings import GENETIC_SETTINGS, Settings


def adjust_button(tools: Toolbar, host: Host, worker: RunWorker) -> None:
    """Add the button that opens an `AdjustDialog`."""
    is_genetic = worker.run.settings.search != "cma"
    tip = "Change the selection, crossover or mutation of this run as it goes"
    tools.add(
        "Adjust",
        "pencil",
        "a",
        lambda: host.push(AdjustDialog(host, worker)),
        tip if is_genetic else "CMA-ES adjusts itself, and has no mutation or selection to set",
        enabled=lambda: is_genetic and not worker.error,
    )


class AdjustDialog(SettingsDialog):
    """Lets the user change the genetic algorithm's settings from the next breeding on."""

    def __init__(self, host: Host, worker: RunWorker) -> None:
        super().__init__(host, worker.coming_settings())
        self._worker, self._before = worker, self.settings

    def layout(self) -> None:
        inside = self.frame("Adjust this run", 1040, 476)
        self.main_button(inside, "Apply", self._apply, bool(self._changed()))
        Label(self, inside.top(46), self._explanation, 14, theme.MUTED, wrap=True)
        self.breeding_controls(inside)

    def _explanation(self) -> str:
        run = self._worker.run
        words = (
            f"Generation {len(run.history) + 1:,} has been bred already, so its children are the "
            "first to feel a change. The chart and the log mark the place."
        )
        breeding = run.breeding
        if breeding and breeding.mutation_size < self._before.mutation_size:
            words += (
                f" Cooling has shrunk the mutation size to {breeding.mutation_size:.2g}; change the"
                " size or the cooling, and it starts afresh."
            )
        return words

    def _changed(self) -> dict[str, object]:
        values = {name: getattr(self.settings, name) for name in GENETIC_SETTINGS}
        if values["breeding"] is None:  # a change has to name what "Auto" stands for
            values["breeding"] = self._before.breeding and (
                "vectorised" if self.settings.is_vectorised else "deap"
            )
        return {name: new for name, new in values.items() if new != getattr(self._before, name)}

    def _apply(self) -> None:
        checked("settings", self.settings, Settings)
        changed = self._changed()
        self._worker.change(changed)
        self.host.pop()
        words = ", ".join(describe_setting(name, value) for name, value in changed.items())
        self.host.toast(f"From the next breeding on: {words}.")
