"""The breeding view: how one generation of this run became the next, a step at a time."""

from collections.abc import Callable
from functools import partial

from pygame import Event, Rect

from cornracer.app.core import theme
from cornracer.app.core.host import Action, Host
from cornracer.app.core.layout import Space
from cornracer.app.features.evolve import heat_map
from cornracer.app.features.evolve.lab import steps
from cornracer.app.features.evolve.lab.car import CarDialog
from cornracer.app.features.evolve.lab.gene_rows import draw_gene_rows
from cornracer.app.features.evolve.lab.population_map import draw_offspring, draw_ranking
from cornracer.app.features.evolve.scored import Lineage, ScoredCar, ScoredGeneration
from cornracer.app.features.evolve.setup.adjust import adjust_button
from cornracer.app.features.evolve.worker import RunWorker
from cornracer.app.ui.canvas import Canvas
from cornracer.app.ui.pager import Pager
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar
from cornracer.app.ui.widgets import Button, Label, choice, stepper

ROWS_A_PAGE = 7
GENES_A_PAGE = 24  # a longer genome is shown whole, or so many genes at a time
RANK, SELECT, CROSS, MIRROR, MUTATE = "Rank", "Select", "Cross over", "Mirror", "Mutate"
OFFSPRING = "Offspring"
ARROWS = ("back", "next")


class BreedingScreen(Screen):
    """Follows one child through a generation's breeding. The run rests meanwhile."""

    def __init__(
        self, host: Host, worker: RunWorker, lineage: Lineage, watch_next: Callable[[int], object]
    ) -> None:
        """Open at the last generation of `lineage`.

        `watch_next` is called, once this screen has closed, with a generation to show on the track.
        """
        super().__init__(host)
        self._worker, self._run, self._watch_next = worker, worker.run, watch_next
        self._pager, self._gene_page, self._waiting_for = Pager(self), 0, 0
        self._lineage = lineage
        self.stage, self.number = RANK, lineage[-1].number
        self.child = self.pick = 0  # the child that is followed, and the parent's place on show
        self._follow_example()

    @property
    def lineage(self) -> Lineage:
        """The kept generations up to the one on show."""
        return self._lineage[: self.number - self._lineage[0].number + 1]

    @property
    def scored(self) -> ScoredGeneration:
        """The parents' generation."""
        return self.lineage[-1]

    def window_title(self) -> str:
        return "Breeding"

    def show_birth(self, car: ScoredCar) -> None:
        """Go to the step that made a car, which must have a `birth`."""
        self._lineage, self.number = car.lineage, car.generation.number - 1
        child = car.row - self._first_child
        self._follow(max(child, 0))
        self._go(SELECT if child >= 0 else OFFSPRING)
        if child < 0:
            self._pager.page = car.row // ROWS_A_PAGE

    def stages(self) -> dict[str, Callable[[], steps.Step]]:
        """Return the name of each step of this generation, and a function that makes the step."""
        scored, breeding, origin = self.scored, self.scored.breeding, self._run.origin
        stages: dict[str, Callable[[], steps.Step]] = {RANK: partial(steps.rank, scored)}
        if not breeding:
            stages["Weigh"] = partial(steps.weigh, scored)
            return stages | {"Move the centre": partial(steps.move_centre, scored)}
        row = self._first_child + self.child
        stages[SELECT] = partial(steps.select, scored, breeding, self.pick)
        stages[CROSS] = partial(steps.cross, scored, breeding, row)
        if breeding.settings.mirroring:
            stages[MIRROR] = partial(steps.mirror, breeding, row, origin.law.mirror(origin.laser))
        stages[MUTATE] = partial(steps.mutate, breeding, row)
        return stages | {OFFSPRING: partial(steps.replace_generation, scored, breeding)}

    def layout(self) -> None:
        stages = self.stages()
        self.stage = self.stage if self.stage in stages else RANK
        self.step = stages[self.stage]()
        bar, body = self.header(
            "Breeding", f"From generation {self.number:,} to {self.number + 1:,}"
        )
        self._lay_out_generations(bar)
        self._lay_out_stages(self.panel(body.bottom(60), pad=10, radius=0), list(stages))
        body = self.space(body.rect, pad=12, gap=12)
        left = self.panel(body.left(360))
        self._lay_out_map(left, self._lay_out_step(self.panel(body.rect)))

    def _lay_out_generations(self, bar: Space) -> None:
        adjust_button(Toolbar(self, bar), self.host, self._worker)
        oldest = self._lineage[0].number
        stepper(
            self,
            bar.right(230),
            range(oldest, self._lineage[-1].number + 2),
            lambda: self.number,
            self._show_generation,
            lambda number: "Driving…" if self._waiting_for else f"Generation {number:,}",
            keys=("[", "]"),
            icons=ARROWS,
            tip="Another generation. Going past the latest drives a new one",
        )

    def _lay_out_stages(self, bar: Space, names: list[str]) -> None:
        at = names.index(self.stage)
        onward: Action = self._watch if at == len(names) - 1 else partial(self._go, names[at + 1])
        words = "Watch them drive" if at == len(names) - 1 else "Next step"
        Button(self, bar.right(210, gap=4), words, onward, key="right", style="primary")
        back = partial(self._go, names[at - 1])
        tip = "The step before"
        Button(
            self, bar.right(44, gap=16), "", back, icon="back", key="left", tip=tip, enabled=at > 0
        )
        self.shortcuts["space"] = onward
        numbered = {name: f"{number}  {name}" for number, name in enumerate(names, 1)}
        choice(self, bar.rect, numbered, lambda: self.stage, self._go)

    def _lay_out_step(self, room: Space) -> list[steps.GeneRow]:
        """Returns the rows on show."""
        step = self.step
        Label(self, room.top(30, gap=4), step.title, 22, bold=True)
        Label(self, room.top(84), step.text, 16, wrap=True)
        foot = self.space(room.bottom(36))
        self._lay_out_followed(foot.left(270))
        rows = list(self._pager.shown(step.rows, ROWS_A_PAGE, foot.right(190)))
        genes, slots = self._gene_range(foot.right(250)), min(len(step.rows), ROWS_A_PAGE)
        draw_gene_rows(
            Canvas(self, room.rect), rows, self._run.origin, genes, self._open_car, slots
        )
        return rows

    def _lay_out_followed(self, box: Rect) -> None:
        if not (breeding := self.scored.breeding) or self.stage in (RANK, OFFSPRING):
            return
        change: Callable[[int], None]
        if self.stage == SELECT:
            noun = "Place" if breeding.tournaments is None else "Tournament"
            count, value, change = len(breeding.selected), self.pick, self._show_pick
        else:
            noun, count, value, change = "Child", len(breeding.parents), self.child, self._follow
        stepper(
            self,
            box,
            range(max(value - 1, 0), min(value + 2, count)),
            lambda: value,
            change,
            lambda index: f"{noun} {index + 1:,} of {count:,}",
            keys=("up", "down"),
            icons=ARROWS,
            tip=f"See another {noun.lower()}",
        )

    def _gene_range(self, box: Rect) -> range:
        """Return the genes to show, and add a control for them if there are many."""
        genes = range(len(self._run.origin.genes))
        if len(genes) <= GENES_A_PAGE:
            return genes
        pages = [genes, *(genes[at : at + GENES_A_PAGE] for at in genes[::GENES_A_PAGE])]

        def turn(page: int) -> None:
            self._gene_page = page
            self.refresh()

        def words(page: int) -> str:
            first, last = pages[page][0] + 1, pages[page][-1] + 1
            return f"Genes {first} to {last}" if page else f"All {last} genes"

        tip = "Look closely at a few of the genes"
        stepper(
            self,
            box,
            range(len(pages)),
            lambda: self._gene_page,
            turn,
            words,
            icons=ARROWS,
            tip=tip,
        )
        return pages[self._gene_page]

    def _lay_out_map(self, room: Space, marked: list[steps.GeneRow]) -> None:
        scored, scales = self.scored, heat_map.gene_scales(self._run.origin)
        breeding = scored.breeding if self.stage == OFFSPRING else None
        title = (
            f"Generation {self.number + 1:,}" if breeding else f"Generation {self.number:,}, ranked"
        )
        Label(self, room.top(26), title, 17, bold=True)
        words = f"A row for each car, and a column for each gene. {heat_map.HELP}"
        Label(self, room.bottom(56), words, 13, theme.MUTED, wrap=True)
        canvas = Canvas(self, room.rect)
        if breeding:
            draw_offspring(canvas, breeding, scales)
        else:
            draw_ranking(canvas, scored, scales, marked, self.step.chosen, self._open_car)

    def handle(self, event: Event) -> None:
        self._pager.handle(event)

    def update(self, dt: float) -> None:
        if not self._waiting_for:
            return
        if self._worker.error:  # the Evolve screen explains it
            self.host.pop()
        elif (recent := self._worker.recent)[-1].number >= self._waiting_for:
            # Turbo may have left the wanted generation so far behind that it is no longer kept.
            number, self._waiting_for = max(self._waiting_for, recent[0].number), 0
            self._lineage = recent
            self._show_generation(number)

    @property
    def _first_child(self) -> int:
        breeding = self.scored.breeding
        return len(breeding.offspring) - len(breeding.parents) if breeding else 0

    def _go(self, stage: str) -> None:
        self.stage, self._pager.page = stage, 0
        self.refresh()

    def _follow(self, child: int) -> None:
        """Follow a child, and with it the first place that its parent won."""
        if breeding := self.scored.breeding:
            self.child, self.pick = child, breeding.selected.tolist().index(breeding.parents[child])
        self._go(self.stage)

    def _follow_example(self) -> None:
        breeding = self.scored.breeding
        self._follow(steps.fullest_example(breeding) if breeding else 0)

    def _show_pick(self, pick: int) -> None:
        """Show who filled a parent's place, and follow that car's first child if it has any."""
        breeding = self.scored.breeding
        assert breeding
        if len(children := (breeding.parents == breeding.selected[pick]).nonzero()[0]):
            self.child = int(children[0])
        self.pick = pick
        self._go(self.stage)

    def _show_generation(self, number: int) -> None:
        if number <= self._lineage[-1].number:
            self.number = number
            self._follow_example()
        else:
            self._waiting_for = number
            self._worker.lift_limit(number)
            self._worker.ask_for(number)

    def _open_car(self, row: int) -> None:
        self.host.push(
            CarDialog(self.host, self._run, ScoredCar(self.lineage, row), self.show_birth)
        )

    def _watch(self) -> None:
        self.host.pop()
        self._watch_next(self.number + 1)
