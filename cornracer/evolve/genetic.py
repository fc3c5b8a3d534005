"""The genetic algorithm, as ask and tell."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

import msgspec
import numpy as np
from deap import tools
from numpy.random import Generator, default_rng

from cornracer.evolve.score import Scores, fitnesses, ranking
from cornracer.evolve.settings import Settings
from cornracer.model.autopilot import LARGEST_GENE, Autopilot
from cornracer.sim.state import Floats
from cornracer.track.line import Array

ELITES = 3  # the champion, and the best others
LEADERS = 3  # drawn from the best tenth for each child
PULL = (0.7, 1.3)  # the share of the way that a child moves from its parent to their average
STRIDE = (0.3, 0.9)  # the share of the difference between two other parents that it adds
EVENING, EVENING_FADE = 0.7, 0.9  # the chance that it is made symmetric, fading by generation
FIRST_SIGMA, LAST_SIGMA, COOLING = 0.7, 0.02, 0.94  # a mutation's size, shrinking by generation

_GLOBAL_RANDOM = threading.Lock()


class GeneticState(msgspec.Struct, tag="tournament"):
    generation: int
    population: bytes  # float32
    random_state: tuple[int, tuple[int, ...], float | None]


class _Individual(NamedTuple):
    """What DEAP's selection sees of a car."""

    row: int
    fitness: tuple[float, float]


class GeneticSearch:
    def __init__(self, settings: Settings, origin: Autopilot) -> None:
        """Starts from `origin` and mutants of it, or from random genes if it has none."""
        genes = len(origin.genes)
        self._mirror = origin.law.mirror(origin.laser)
        self._settings, self._generation = settings, 0
        self._scales = np.where(
            np.arange(genes) < len(origin.ray_angles), 1.0, origin.law.weight_scale
        )
        self._random_state = random.Random(settings.seed).getstate()
        draws = np.random.RandomState(settings.seed).uniform(-1, 1, (settings.population, genes))
        if not any(origin.genes):
            self._population = (draws * self._scales).astype(np.float32)
        else:
            spread = np.linspace(0, FIRST_SIGMA, settings.population)[:, None]
            mutants = origin.genes + draws * self._scales * spread
            self._population = mutants.clip(-LARGEST_GENE, LARGEST_GENE).astype(np.float32)

    def ask(self) -> Floats:
        return self._population

    def tell(self, scores: Scores, champion: Floats) -> None:
        """The best survive, as do a third chosen by tournaments; their children fill the rest."""
        cars = list(map(_Individual, range(len(scores)), fitnesses(scores)))
        size = len(cars)
        with self._own_random():
            winners = tools.selTournament(cars, max(size // 3, 2), self._settings.tournament)
            draw = default_rng(random.getrandbits(64))
        parents = self._population[[car.row for car in winners]]
        leaders = self._population[ranking(scores)[: max(size // 10, ELITES)]]
        elites = {genes.tobytes(): genes for genes in (champion, *leaders)}
        survivors = np.vstack([*islice(elites.values(), ELITES), parents])[: size - 1]
        children = self._crossed(parents, leaders, size - len(survivors), draw)
        children = self._mutated(children, draw).clip(-LARGEST_GENE, LARGEST_GENE)
        self._population = np.vstack([survivors, children], dtype=np.float32)
        self._generation += 1

    def catch_up(self) -> None:
        """All of its breeding waits on the scores, so nothing is put off."""

    def state(self) -> GeneticState:
        return GeneticState(self._generation, self._population.tobytes(), self._random_state)

    def restore(self, state: GeneticState) -> None:
        random.Random().setstate(state.random_state)  # refuses a damaged one now
        self._generation, self._random_state = state.generation, state.random_state
        self._population = np.frombuffer(state.population, np.float32).reshape(self.ask().shape)

    def _crossed(self, parents: Floats, leaders: Floats, count: int, draw: Generator) -> Array:
        """Differential crossover: good coefficients come in combinations, so move them together."""
        own, first, second = parents[draw.integers(len(parents), size=(3, count))]
        led = leaders[draw.integers(len(leaders), size=(LEADERS, count))].mean(axis=0)
        pull, stride = draw.uniform(*PULL, (count, 1)), draw.uniform(*STRIDE, (count, 1))
        children = own + pull * (led - own) + stride * (first - second)
        evened = draw.random(count) < EVENING * EVENING_FADE**self._generation
        children[evened] = (children[evened] + children[evened][:, self._mirror]) / 2
        return np.where(draw.random((count, 1)) < self._settings.crossover, children, own)

    def _mutated(self, children: Array, draw: Generator) -> Array:
        sigmas = max(FIRST_SIGMA * COOLING**self._generation, LAST_SIGMA) * self._scales
        chosen = draw.random(children.shape) < self._settings.mutation
        return children + chosen * sigmas * draw.standard_normal(children.shape)

    @contextmanager
    def _own_random(self) -> Iterator[None]:
        """DEAP draws from the global generator, so lend it this run's state."""
        with _GLOBAL_RANDOM:
            others = random.getstate()
            random.setstate(self._random_state)
            try:
                yield
            finally:
                self._random_state = random.getstate()
                random.setstate(others)
