"""The genetic algorithm: select, cross over, mirror, mutate."""

import random
from itertools import islice
from typing import Any

import msgspec
import numpy as np
from numpy.random import Generator, default_rng

from cornracer.evolve.breeding import Breeding
from cornracer.evolve.operators.differential import Crossed, Rows, best_tenth
from cornracer.evolve.operators.individual import Individual, Population
from cornracer.evolve.operators.table import MATE, MUTATE, SELECT
from cornracer.evolve.scores import Scores
from cornracer.evolve.settings import Settings
from cornracer.evolve.toolbox import build_toolbox, using_random_state
from cornracer.model.autopilot import LARGEST_GENE, Autopilot
from cornracer.sim.state import Floats
from cornracer.track.line import Array, Flags

SYMMETRY_FADE = 0.9  # the chance of mirroring is multiplied by this in each generation
FIRST_SPREAD = 0.7  # how far the first generation strays from an autopilot that it starts from


class GeneticState(msgspec.Struct, tag="tournament"):
    """The genetic algorithm as a checkpoint holds it."""

    generation: int
    population: bytes  # float32
    random_state: tuple[int, tuple[int, ...], float | None]


class GeneticAlgorithm:
    """A search strategy that breeds each generation from the one before."""

    def __init__(self, settings: Settings, origin: Autopilot, toolbox: Any = None) -> None:
        """Start from `origin` and mutants of it, or from random genes if its own are all zero.

        `toolbox` has the operators that the settings call `python`.
        """
        genes, rays = len(origin.genes), len(origin.ray_angles)
        self.settings, self._users_toolbox, self._generation = settings, toolbox, 0
        self.breeding: Breeding | None = None  # the latest
        self._mirror = origin.law.mirror(origin.laser)
        self._scale = np.where(np.arange(genes) < rays, 1.0, origin.law.weight_scale)
        self._random = random.Random(settings.seed)
        draws = np.random.RandomState(settings.seed).uniform(-1, 1, (settings.population, genes))
        if not any(origin.genes):
            self._population = (draws * self._scale).astype(np.float32)
        else:
            spread = np.linspace(0, FIRST_SPREAD, settings.population)[:, None]
            mutants = origin.genes + draws * self._scale * spread
            self._population = mutants.clip(-LARGEST_GENE, LARGEST_GENE).astype(np.float32)

    def ask(self) -> Floats:
        """Return the generation to evaluate next, shape (population, genes)."""
        return self._population

    def tell(self, scores: Scores, champion: Floats) -> None:
        """Breed the next generation from this one's scores. The champion is the first elite."""
        with using_random_state(self._random, numpy_too=self._users_toolbox is not None):
            self.breeding = self._breed(self.settings.at(self._generation + 1), scores, champion)
        self._population = self.breeding.offspring
        self._generation += 1

    def do_deferred_work(self) -> None:
        """Do nothing: all of its breeding waits on the scores."""

    def state(self) -> GeneticState:
        """Return what `restore` needs to carry on exactly."""
        return GeneticState(self._generation, self._population.tobytes(), self._random.getstate())

    def restore(self, state: GeneticState) -> None:
        """Carry on from a `state`."""
        self._random.setstate(state.random_state)
        self._generation = state.generation
        self._population = np.frombuffer(state.population, np.float32).reshape(self.ask().shape)

    def _breed(self, settings: Settings, scores: Scores, champion: Floats) -> Breeding:
        genomes, ranking, size = self._population, scores.ranking(), len(self._population)
        mutation_size = self.settings.mutation_size_at(self._generation + 1)
        sigma = mutation_size * self._scale
        toolbox = build_toolbox(settings, sigma, self._scale, self._users_toolbox)
        elites = _elites(genomes, ranking, champion, settings.elite)
        overlapping = settings.replacement == "overlapping"

        population = Population(genomes, scores)
        wanted = max(size // 3, 2) if overlapping else size - len(elites)
        selected = np.array([parent.row for parent in toolbox.select(population, wanted)])
        survivors = selected[
            : size - 1 - len(elites) if overlapping else 0
        ]  # with room for a child
        count, rng = size - len(elites) - len(survivors), default_rng(random.getrandbits(64))

        parents = selected[rng.integers(len(selected), size=(3, count))]  # its own, and two others
        if not overlapping:
            parents[0] = rng.permutation(selected)
        if hasattr(toolbox, "mate"):
            crossover, is_crossed = _mate_pairs(toolbox, genomes, parents, settings.crossover)
            mirrored = self._mirrored(crossover.genes, settings, rng)
        else:
            crossover = MATE[settings.mate].vectorised(genomes, parents, ranking, rng)  # type: ignore[misc]
            mirrored = self._mirrored(crossover.genes, settings, rng)
            is_crossed = rng.random(count) < settings.crossover
        mirrored = np.where(is_crossed[:, None], mirrored, genomes[parents[0]])

        mutation = MUTATE.get(settings.mutate)
        if settings.is_vectorised and mutation and mutation.vectorised:
            children = mutation.vectorised(mirrored, settings.mutation, sigma, rng)
        else:
            children = np.array([toolbox.mutate(Individual(row))[0] for row in mirrored.tolist()])
        kept = [champion if row is None else genomes[row] for row in elites]
        children = children.clip(-LARGEST_GENE, LARGEST_GENE)
        offspring = np.vstack([*kept, genomes[survivors], children], dtype=np.float32)

        had_tournaments = "tournsize" in getattr(SELECT.get(settings.select), "takes", ())
        was_noted = had_tournaments and len(population.drawn) == wanted * settings.tournament
        return Breeding(
            generation=self._generation + 1,
            settings=settings,
            mutation_size=mutation_size,
            genomes=genomes,
            scores=scores,
            selected=selected,
            tournaments=np.reshape(population.drawn, (wanted, -1)) if was_noted else None,
            elites=elites,
            survivors=survivors,
            parents=parents[0],
            crossover=crossover,
            is_crossed=is_crossed,
            mirrored=mirrored,
            offspring=offspring,
        )

    def _mirrored(self, children: Array, settings: Settings, rng: Generator) -> Array:
        """Return the children, some of them averaged with their mirror image.

        A left turn then teaches the right turn.
        """
        chosen = rng.random(len(children)) < settings.mirroring * SYMMETRY_FADE**self._generation
        return np.where(chosen[:, None], (children + children[:, self._mirror]) / 2, children)


def _elites(genomes: Floats, ranking: Rows, champion: Floats, count: int) -> list[int | None]:
    """Return the rows of the champion and the best other cars, without duplicates.

    None stands for a champion that is not in this generation.
    """
    (copies,) = np.nonzero((genomes == champion).all(axis=1))
    rows: dict[bytes, int | None] = {champion.tobytes(): int(copies[0]) if len(copies) else None}
    for row in ranking[: max(len(best_tenth(ranking)), count)].tolist():
        rows.setdefault(genomes[row].tobytes(), row)
    return list(islice(rows.values(), count))


def _mate_pairs(
    toolbox: Any, genomes: Floats, parents: Rows, chance: float
) -> tuple[Crossed, Flags]:
    """Cross neighbouring parents two by two, as DEAP's `varAnd` does. An odd one gets a partner."""
    count = parents.shape[1]
    pairs = np.append(parents[0], parents[1, : count % 2]).reshape(-1, 2)
    children: list[Any] = []
    is_crossed: list[bool] = []
    for pair in genomes[pairs].tolist():
        crossed = random.random() < chance
        children += toolbox.mate(*map(Individual, pair)) if crossed else pair
        is_crossed += [crossed, crossed]
    mates = pairs[:, ::-1].reshape(-1, 1)
    return Crossed(np.array(children[:count]), mates[:count]), np.array(is_crossed[:count])
