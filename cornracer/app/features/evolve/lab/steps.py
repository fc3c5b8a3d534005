"""The steps of one breeding, each as a few sentences and some rows of genes. Nothing here draws."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cornracer.app.core import theme
from cornracer.app.features.evolve.charts.curves import fitness_text
from cornracer.app.features.evolve.scored import ScoredGeneration
from cornracer.base.text import counted
from cornracer.evolve.breeding import Breeding
from cornracer.evolve.operators.differential import Rows
from cornracer.evolve.operators.table import OPERATORS
from cornracer.sim.state import Floats
from cornracer.track.line import Array, Flags

PARENT, MATE, LEADER, NEW, MUTATED = theme.GREEN, theme.RED, theme.GOLD, theme.TEXT, theme.PINK
PLAIN = theme.MUTED
EXAMPLES_TRIED = 30
KINDS = {"elite": LEADER, "survivor": PARENT, "child": NEW}


class GeneRow(NamedTuple):
    """One genome with its caption."""

    label: str
    detail: str
    genes: Floats | Array  # (genes,)
    colour: theme.Colour = PLAIN
    car: int | None = None  # its row in the parents' generation, if it is one of those
    lit: Sequence[tuple[Flags, theme.Colour]] = ()  # genes in other colours; a later one wins
    before: Floats | None = None  # outlined behind the genes that differ from it


class Step(NamedTuple):
    """What one page of the breeding view says and shows."""

    title: str
    text: str
    rows: Sequence[GeneRow]
    chosen: Rows | None = None  # the cars to mark all down the heat map


class LazyRows(Sequence[GeneRow]):
    """Rows that are made only when a page shows them, because there may be 50,000."""

    def __init__(self, keys: Sequence[int], make: Callable[[int], GeneRow]) -> None:
        self._keys, self._make = keys, make

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, index: Any) -> Any:
        keys = self._keys[index]
        return LazyRows(keys, self._make) if isinstance(index, slice) else self._make(keys)


def car_row(
    scored: ScoredGeneration, row: int, role: str = "", colour: theme.Colour = PLAIN
) -> GeneRow:
    """Return the row of a car that has driven, with its rank, its fitness and any role."""
    label = f"{scored.name(row)} {role}".strip()
    detail = f"fitness {fitness_text(scored.results.fitness[row])}"
    if not role:
        detail += f" · {scored.outcome(row)}"
    return GeneRow(label, detail, scored.genomes[row], colour, row)


def fullest_example(breeding: Breeding) -> int:
    """Return the index of an early child that went through as many of the steps as any."""
    first = len(breeding.offspring) - len(breeding.parents)

    def steps_taken(child: int) -> int:
        birth = breeding.birth(first + child)
        has_other_mates = bool(birth.mates) and birth.parent not in birth.mates
        was_mirrored = not np.array_equal(birth.after_crossover, birth.after_mirroring)
        return has_other_mates + was_mirrored + bool(birth.mutated.any())

    return max(range(min(len(breeding.parents), EXAMPLES_TRIED)), key=steps_taken)


def rank(scored: ScoredGeneration) -> Step:
    """Return the step that lists the cars from the best to the worst."""
    text = (
        f"All {len(scored.genomes):,} cars of generation {scored.number:,} have driven, and each "
        "got a fitness: a score for how well it did. Here they are from the best to the worst, "
        "with a bar for each gene. Click any car to see why it scored so, and who its parents were."
    )
    rows = LazyRows(scored.ranking.tolist(), partial(car_row, scored))
    return Step("Rank the cars by fitness", text, rows)


def select(scored: ScoredGeneration, breeding: Breeding, pick: int) -> Step:
    """Return the step that shows how one of the parents' places, `pick`, was filled."""
    selected, winner = breeding.selected, int(breeding.selected[pick])
    times = np.bincount(selected, minlength=len(scored.genomes))
    total = (
        f"In all, {counted(len(selected), 'place')} for parents went to "
        f"{counted(int(np.count_nonzero(times)), 'different car')}, marked green beside the map."
    )
    if breeding.tournaments is None:
        text = f"{_operator(breeding, 'select')} This place went to {scored.name(winner)}. {total}"

        def chosen_row(row: int) -> GeneRow:
            role = f"chosen {counted(int(times[row]), 'time')}"
            return car_row(scored, row, role, PARENT if row == winner else PLAIN)

        others = [row for row in scored.ranking.tolist() if times[row] and row != winner]
        return Step("Select the parents", text, LazyRows([winner, *others], chosen_row), selected)
    entrants = breeding.tournaments[pick].tolist()
    won_at = entrants.index(winner)
    rows = [
        car_row(scored, row, *(("wins", PARENT) if at == won_at else ("loses", PLAIN)))
        for at, row in enumerate(entrants)
    ]
    text = (
        f"A tournament draws {counted(len(entrants), 'car')} at random, and the fittest becomes a "
        f"parent. {scored.name(winner)} won this one. {total}"
    )
    return Step("Select the parents by tournament", text, rows, selected)


def cross(scored: ScoredGeneration, breeding: Breeding, row: int) -> Step:
    """Return the step that shows the crossover of one row of the offspring, which is a child."""
    birth, title = breeding.birth(row), "Cross the parents over"
    assert birth.parent is not None
    parent, genes = car_row(scored, birth.parent, "parent", PARENT), birth.after_crossover
    if not birth.mates:
        text = (
            f"A child has a {breeding.settings.crossover:.0%} chance of a crossover, and this one "
            f"had none. So far it is an exact copy of its parent, {scored.name(birth.parent)}."
        )
        return Step(title, text, [parent, GeneRow("Child", "a copy", genes, PARENT)])
    if birth.shares:
        (first, second, *leaders), (towards, weight) = birth.mates, birth.shares
        text = (
            f"Differential crossover starts from the parent, {scored.name(birth.parent)}, and goes "
            f"{towards:.0%} of the way to the mean of {len(leaders)} leaders, drawn from the best "
            f"tenth. Then it adds {weight:.0%} of the difference between two other parents, "
            f"{scored.name(first)} minus {scored.name(second)}."
        )
        rows = [
            parent,
            *(car_row(scored, leader, "leader", LEADER) for leader in leaders),
            car_row(scored, first, "added", MATE),
            car_row(scored, second, "subtracted", MATE),
            GeneRow(
                "Child", "outlined: its parent", genes, NEW, before=scored.genomes[birth.parent]
            ),
        ]
        return Step(title, text, rows)
    mate = car_row(scored, birth.mates[0], "mate", MATE)
    own, mates = genes == parent.genes, genes == mate.genes
    text = (
        f"{_operator(breeding, 'mate')} The child has {counted(int(own.sum()), 'gene')} of its "
        f"parent (green), {(mates & ~own).sum()} of its mate (orange), and "
        f"{counted(int((~own & ~mates).sum()), 'new value')} (white)."
    )
    child = GeneRow("Child", "after the crossover", genes, NEW, lit=[(mates, MATE), (own, PARENT)])
    return Step(title, text, [parent, mate, child])


def mirror(breeding: Breeding, row: int, twins: Rows) -> Step:
    """Return the step that shows a child's mirroring. `twins` has each gene's mirror image."""
    birth, title = breeding.birth(row), "Mirror some children"
    before, after = birth.after_crossover, birth.after_mirroring
    child = GeneRow("Child", "before mirroring", before, NEW)
    text = (
        "Some crossed children are averaged with their mirror image, in which left and right are "
        "swapped. What a left turn taught then serves in right turns too. "
    )
    if np.array_equal(before, after):
        same = child._replace(detail="unchanged")
        return Step(title, text + "This child stayed as it was.", [same])
    image = GeneRow("Mirror image", "left and right swapped", before[twins], theme.SKY)
    mean = GeneRow("Child", "the mean of the two · outlined: as it was", after, NEW, before=before)
    return Step(title, text + "This child was one of them.", [child, image, mean])


def mutate(breeding: Breeding, row: int) -> Step:
    """Return the step that lights a child's mutated genes."""
    birth, settings = breeding.birth(row), breeding.settings
    text, unused, count = _operator(breeding, "mutate"), settings.unused(), int(birth.mutated.sum())
    if "mutation" not in unused:
        text += f" Each gene has a {settings.mutation:.0%} chance of that."
    if "mutation_size" not in unused:
        text += f" The size of a step is about {breeding.mutation_size:.2g}."
    text += f" In this child, {count or 'none'} of {len(birth.genes)} genes changed"
    before, lit = birth.after_mirroring, [(birth.mutated, MUTATED)]
    rows = [
        GeneRow("Child", "before mutation", before, PLAIN),
        GeneRow(
            "Child",
            "after mutation · outlined: as it was",
            birth.genes,
            PLAIN,
            lit=lit,
            before=before,
        ),
    ]
    return Step("Mutate a few genes", text + (" (pink)." if count else "."), rows)


def replace_generation(scored: ScoredGeneration, breeding: Breeding) -> Step:
    """Return the step that lists the next generation: elites, survivors and children."""
    elites, survivors = len(breeding.elites), len(breeding.survivors)

    def offspring_row(row: int) -> GeneRow:
        birth = breeding.birth(row)
        if birth.parent is None:
            return GeneRow("Elite", "the champion, from earlier", birth.genes, LEADER)
        if birth.kind != "child":
            role = "elite, the champion" if elites and not row else birth.kind
            return car_row(scored, birth.parent, role, KINDS[birth.kind])
        label, lit = f"Child {row - elites - survivors + 1:,}", [(birth.mutated, MUTATED)]
        return GeneRow(label, f"of {scored.name(birth.parent)}", birth.genes, NEW, lit=lit)

    parts = [
        f"The best are never lost, but live on as {counted(elites, 'elite')} (gold)."
        if elites
        else "There are no elites, so even the best car can be lost.",
        f"The selected parents live on too, as {counted(survivors, 'survivor')} (green)."
        * bool(survivors),
        f"Children (white) fill the other {counted(len(breeding.parents), 'place')}.",
        "Next they all drive, and are ranked in their turn.",
    ]
    rows = LazyRows(range(len(breeding.offspring)), offspring_row)
    return Step(f"This is generation {scored.number + 1:,}", " ".join(filter(None, parts)), rows)


def weigh(scored: ScoredGeneration) -> Step:
    """Return the step of CMA-ES that gives the best cars their weights."""
    assert scored.recombination
    rows, weights = scored.recombination
    text = (
        "CMA-ES has no tournaments, crossover or mutation. It draws every generation as a cloud of "
        f"cars round one centre. Now it takes the best {len(rows):,} of the cloud, marked green "
        "beside the map, and gives the better ones more weight."
    )
    weighed = LazyRows(
        range(len(rows)),
        lambda at: car_row(scored, int(rows[at]), f"weight {weights[at]:.1%}", PARENT),
    )
    return Step("Weigh the best cars", text, weighed, rows)


def move_centre(scored: ScoredGeneration) -> Step:
    """Return the step of CMA-ES that moves the centre to the weighted mean of the best cars."""
    assert scored.recombination
    rows, weights = scored.recombination
    text = (
        "The weighted mean of those cars is the new centre, and the next generation is drawn round "
        "it. The cloud also stretches along the directions that did well, so no car has parents "
        "of its own. Start a run with the genetic algorithm to see breeding."
    )
    mean, old = weights @ scored.genomes[rows], car_row(scored, 0, "old centre", LEADER)
    new = GeneRow("New centre", "outlined: the old one", mean, NEW, before=scored.genomes[0])
    return Step("Move the centre", text, [old, new], rows)


def _operator(breeding: Breeding, stage: str) -> str:
    name = getattr(breeding.settings, stage)
    if operator := OPERATORS[stage].get(name):
        return f"The operator is “{name}”: {operator.summary[0].lower()}{operator.summary[1:]}."
    return "The operator is your own, from a DEAP toolbox."
