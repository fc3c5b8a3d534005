"""The genetic algorithm, as ask and tell."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import msgspec
import numpy as np
from deap import tools

from cornracer.autopilot import LARGEST_GENE
from cornracer.cars import RAYS
from cornracer.evolve.score import Individual, Score
from cornracer.evolve.settings import Settings
from cornracer.sim.state import Floats

ELITES = 3  # the champion, and the best others
PULL = (0.4, 1.0)  # the share of the way that a child moves from its parent towards a leader
STRIDE = (0.3, 0.9)  # the share of the difference between two other parents that it adds
FIRST_SIGMA, LAST_SIGMA, COOLING = 0.7, 0.02, 0.94  # a mutation's size, shrinking by generation
NET_SCALE = 0.2  # network weights start and mutate smaller than the coefficients

_GLOBAL_RANDOM = threading.Lock()


class GeneticState(msgspec.Struct, tag="tournament"):
    generation: int
    population: bytes  # float32
    random_state: tuple[int, tuple[int, ...], float | None]


def cross_over(
    parent: list[float], leader: list[float], first: list[float], second: list[float]
) -> list[float]:
    """Differential crossover: good coefficients come in combinations, so move them together."""
    pull, stride = random.uniform(*PULL), random.uniform(*STRIDE)
    genes = zip(parent, leader, first, second, strict=True)
    return [own + pull * (led - own) + stride * (a - b) for own, led, a, b in genes]


class GeneticSearch:
    def __init__(self, settings: Settings, genes: int, origin: list[float] | None) -> None:
        """Starts from random genes, or from `origin` and mutants of it."""
        self._settings, self._generation = settings, 0
        self._scales = np.where(np.arange(genes) < RAYS, 1.0, NET_SCALE)
        self._random_state = random.Random(settings.seed).getstate()
        draws = np.random.RandomState(settings.seed).uniform(-1, 1, (settings.population, genes))
        if origin is None:
            self._population = (draws * self._scales).astype(np.float32)
        else:
            spread = np.linspace(0, FIRST_SIGMA, settings.population)[:, None]
            self._population = (origin + draws * self._scales * spread).astype(np.float32)

    def ask(self) -> Floats:
        return self._population

    def tell(self, scores: list[Score], champion: Floats) -> None:
        """The best survive, as do a third chosen by tournaments; their children fill the rest."""
        cars = [Individual(*pair) for pair in zip(self._population.tolist(), scores, strict=True)]
        size = len(cars)
        with self._own_random():
            parents = tools.selTournament(cars, max(size // 3, 2), self._settings.tournament)
            ranked = tools.selBest(cars, max(size // 10, ELITES))
            elites = dict.fromkeys(map(tuple, [champion.tolist(), *ranked]))
            survivors = [*map(list, islice(elites, ELITES)), *parents]
            del survivors[size - 1 :]
            sigma = max(FIRST_SIGMA * COOLING**self._generation, LAST_SIGMA)
            sigmas = (sigma * self._scales).tolist()
            children = [self._child(parents, ranked, sigmas) for _ in range(size - len(survivors))]
        self._population = np.array(survivors + children, np.float32).clip(
            -LARGEST_GENE, LARGEST_GENE
        )
        self._generation += 1

    def state(self) -> GeneticState:
        return GeneticState(self._generation, self._population.tobytes(), self._random_state)

    def restore(self, state: GeneticState) -> None:
        random.Random().setstate(state.random_state)  # refuses a damaged one now
        self._generation, self._random_state = state.generation, state.random_state
        self._population = np.frombuffer(state.population, np.float32).reshape(self.ask().shape)

    def _child(
        self, parents: list[Individual], leaders: list[Individual], sigmas: list[float]
    ) -> list[float]:
        child = list(random.choice(parents))
        if random.random() < self._settings.crossover:
            child = cross_over(child, random.choice(leaders), *random.sample(parents, 2))
        tools.mutGaussian(child, 0.0, sigmas, self._settings.mutation)
        return child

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
