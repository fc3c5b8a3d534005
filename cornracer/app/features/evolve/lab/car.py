"""One car: its fitness term by term, where it came from, and its family tree."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.features.evolve.charts.curves import fitness_text
from cornracer.app.features.evolve.lab.family_tree import draw_family_tree
from cornracer.app.features.evolve.scored import ScoredCar
from cornracer.app.ui.canvas import Canvas, Spot
from cornracer.app.ui.dialogs import Dialog
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Label, caption
from cornracer.evolve.run import Run

TERM_HEIGHT = 22
TREE_HELP = (
    "Each box has a car's rank and fitness, and lines join it to the cars that it has genes from. "
    "The gold line follows the parent that each began as a copy of. Click an ancestor to go there."
)


def terms_height(car: ScoredCar) -> float:
    """Return the design units that `draw_terms` needs."""
    return TERM_HEIGHT * (len(car.generation.terms) + 1)


def draw_terms(canvas: Canvas, car: ScoredCar) -> None:
    """Draw a bar for each term of a car's fitness, and one for their sum."""
    ui, room, scored = canvas.ui, canvas.space(gap=0), car.generation
    weights, table = scored.fitness.weights, scored.fitness.terms
    lines = [
        (name, float(values[car.row]), f"{table[name].summary}. Its weight is {weights[name]:g}")
        for name, values in scored.terms.items()
    ]
    total = "fitness", float(scored.results.fitness[car.row]), "The sum of the terms"
    largest = max(1e-12, *(abs(value) for _, value, _ in (*lines, total)))
    for line in (*lines, total):
        (name, value, tip), is_total = line, line is total
        row = Space(room.top(TERM_HEIGHT), ui.scale, gap=6)
        canvas.spots.append(Spot(Rect(row.rect), tip))
        colour = theme.GOLD if is_total else theme.TEXT
        for words, box, anchor in (
            (name.replace("-", " ").capitalize(), row.left(92), "midleft"),
            (fitness_text(value), row.right(62), "midright"),
        ):
            at = getattr(box, anchor)
            ui.text(words, at, 13, colour, bold=is_total, anchor=anchor, width=box.width)
        bar = row.rect.inflate(0, -ui.px(10))
        bar.width = round(bar.width * abs(value) / largest)
        ui.surface.fill(theme.GOLD if is_total else theme.GREEN if value > 0 else theme.PINK, bar)


class CarDialog(Dialog):
    """Shows one car of a run, and lets the user walk up its family tree."""

    def __init__(
        self, host: Host, run: Run, car: ScoredCar, show_birth: Callable[[ScoredCar], object]
    ) -> None:
        super().__init__(host)
        self._run, self._show_birth, self._visited = run, show_birth, [car]

    @property
    def car(self) -> ScoredCar:
        """The car on show."""
        return self._visited[-1]

    def layout(self) -> None:
        car = self.car
        inside = self.frame(car.title, 1160, 600)
        self._lay_out_actions(self.space(inside.bottom(40, gap=14)))
        left = self.space(inside.left(330, gap=32))
        caption(self, left.top(16), "Its fitness, term by term")
        Label(self, left.top(22), f"It {car.generation.outcome(car.row)}.")
        draw_terms(Canvas(self, left.top(terms_height(car), gap=18)), car)
        caption(self, left.top(16), "Where it came from")
        Label(self, left.rect, car.origin(), 15, wrap=True)
        if car.parents():
            Label(self, inside.bottom(38), TREE_HELP, 13, theme.MUTED, wrap=True)
            draw_family_tree(Canvas(self, inside.rect), car, self._visit)
        else:
            words = "There is no family tree to show."
            Label(self, inside.rect, words, colour=theme.MUTED, anchor="center")

    def _lay_out_actions(self, foot: Space) -> None:
        tools, birth = Toolbar(self, foot), self.car.birth
        if birth:
            show = partial(self.finish, partial(self._show_birth, self.car))
            tip = "Step through the breeding that made this car"
            tools.add("Show its birth", "evolve", "b", show, tip, style="primary")
        tools.add("Replay it", "play", "2", partial(self._open, "replay"), "Watch this car's lap")
        tip = "Drag this car's genes, and see its path change"
        tools.add("Edit genes", "genes", "g", partial(self._open, "gene editor"), tip)
        if len(self._visited) > 1:
            words = f"Back to generation {self._visited[-2].generation.number:,}"
            Toolbar(self, foot, left=True).add(words, "undo", "", self._return)

    def _visit(self, car: ScoredCar) -> None:
        if car is not self.car:
            self._visited.append(car)
            self.refresh()

    def _return(self) -> None:
        self._visited.pop()
        self.refresh()

    def _open(self, route: str) -> None:
        run, car = self._run, self.car
        autopilot = replace(
            run.champion_of(car.generation.number),
            name=car.title.lower(),
            genes=car.genes.tolist(),
            lap_s=None,
            command=None,  # which would give the champion, and not this car
        )
        settings = run.settings
        self.host.open(
            route, run.tracks[0], autopilot, conditions=settings.conditions, seed=settings.seed
        )
