"""The page of the new-run dialog that chooses a fitness, and weighs its terms."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.features.evolve.setup.controls import SettingsDialog, title_of
from cornracer.app.ui.dialogs import Option
from cornracer.app.ui.inputs import Slider
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.pickers import FilePicker
from cornracer.app.ui.widgets import Button, Label
from cornracer.evolve.fitness.table import FITNESSES
from cornracer.evolve.fitness.terms import TERMS

WEIGHTS = (0.0, 0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0, 10.0)  # a slider's stops
TERMS_A_PAGE = 10


class FitnessPage:
    """The choice of a named fitness or a file, and a slider for the weight of each term."""

    def __init__(self, dialog: SettingsDialog) -> None:
        self._dialog, self._pager = dialog, Pager(dialog)
        self._usual: Mapping[str, float] = {}  # the chosen fitness's own weights

    def layout(self, room: Space, trial_varies: bool) -> None:
        """Make the widgets. A fitness may have other terms where the `trial_varies`."""
        dialog, settings = self._dialog, self._dialog.settings
        if settings.has_fitness_file:
            name, self._usual = Path(settings.fitness).name, {}
            summary = "The file's function scores each car. Terms with a weight are added to it."
        else:
            fitness = FITNESSES[settings.fitness]
            name, self._usual = (
                title_of(settings.fitness),
                fitness.for_run(trial_varies, {}, dialog.in_effect.uses_stretches).weights,
            )
            summary = f"{fitness.summary}. The fitness adds up these terms, each times its weight."
        left, right = dialog.two_columns(dialog.space(room.top(36)))
        tip = "What the cars are scored on"
        Button(
            dialog, dialog.row(left, "Fitness", tip), name, self._ask, icon="down", tip=tip, size=14
        )
        dialog.control(right, "validation")
        line = dialog.space(room.top(32))
        terms = self._pager.shown(list(TERMS), TERMS_A_PAGE, line.right(150))
        Label(dialog, line.rect, summary, 14, theme.MUTED)
        columns = dialog.two_columns(room)
        for at, term in enumerate(terms):
            self._slider(columns[at >= TERMS_A_PAGE / 2], term)

    def _slider(self, room: Space, term: str) -> None:
        dialog, tip = self._dialog, TERMS[term].summary
        row = dialog.space(dialog.row(room, title_of(term.replace("-", " ")), tip))

        def weight() -> float:
            return dialog.settings.weights.get(term, self._usual.get(term, 0.0))

        def share() -> float:
            return sum(stop < weight() for stop in WEIGHTS) / (len(WEIGHTS) - 1)

        Label(dialog, row.right(52), lambda: f"× {weight():g}" if weight() else "off", bold=True)
        Slider(dialog, row.rect, share, partial(self._weigh, term), tip)

    def _weigh(self, term: str, share: float) -> None:
        """It does not lay the dialog out again, which would end the drag."""
        dialog, weight = self._dialog, WEIGHTS[round(share * (len(WEIGHTS) - 1))]
        weights = {name: value for name, value in dialog.settings.weights.items() if name != term}
        if weight != self._usual.get(term, 0.0):
            weights[term] = weight
        dialog.settings = replace(dialog.settings, weights=weights)

    def _ask(self) -> None:
        summaries = {name: fitness.summary for name, fitness in FITNESSES.items()}
        own = Option("A Python file…", self._ask_file, "It defines fitness(results)", "file")
        self._dialog.choose_from("Fitness", summaries, "fitness", own)

    def _ask_file(self) -> None:
        def choose(path: Path) -> None:
            self._dialog.set("fitness", str(path))

        host, settings = self._dialog.host, self._dialog.settings
        folder = Path(settings.fitness).parent if settings.has_fitness_file else None
        host.push(FilePicker(host, choose, (".py",), "Open a fitness file", folder))
