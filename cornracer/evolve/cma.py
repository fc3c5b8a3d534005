"""DEAP's CMA-ES, as ask and tell."""

from typing import NamedTuple

import msgspec
import numpy as np
from deap import cma
from threadpoolctl import ThreadpoolController

from cornracer.autopilot import LARGEST_GENE
from cornracer.evolve.score import Score
from cornracer.evolve.settings import Settings
from cornracer.sim.state import Floats

FIRST_SIGMA = 0.3
REFINING_SIGMA = 0.03  # when starting from an autopilot
HALVING_GENERATIONS = 200
FEWEST_PARENTS = 6
LEAST_SIGMA = 1e-6  # below it the search has settled, and begins again where it is


class Temper(NamedTuple):
    """How far the search trusts one generation's scores."""

    parents: float  # their share of the cars
    learning: float  # the covariance's rate, over the textbook's
    last_limit: float  # of a step's size


# Where luck plays a part, small steps crash too few cars to keep the centre from the walls.
WARY = Temper(parents=0.5, learning=1.0, last_limit=0.07)
BOLD = Temper(parents=0.15, learning=4.0, last_limit=REFINING_SIGMA)  # for a trial that repeats

_BLAS = ThreadpoolController()


class CmaState(msgspec.Struct, tag="cma"):
    generation: int
    sigma: float
    vectors: bytes  # float64: the centroid, both paths, then the covariance


class _Sample(np.ndarray):
    fitness: tuple[float, float]


class CmaSearch:
    """The first car of each generation is the centroid itself, often the best driver of all."""

    def __init__(
        self,
        settings: Settings,
        genes: int,
        origin: list[float] | None,
        basis: np.ndarray | None = None,
        sigma: float = FIRST_SIGMA,
        temper: Temper = WARY,
    ) -> None:
        """Genes are `origin` plus a mix of the rows of `basis`, by default one row per gene."""
        self._settings, self._temper = settings, temper
        self._origin = np.zeros(genes) if origin is None else np.array(origin)
        self._basis = np.eye(genes) if basis is None else basis
        size = len(self._basis)
        self._begin(np.zeros(size), sigma, np.eye(size))
        self._sample()

    def ask(self) -> Floats:
        return self._genomes

    def tell(self, scores: list[Score], champion: Floats) -> None:
        samples = list(self._samples[1:].view(_Sample))
        for sample, score in zip(samples, scores[1:], strict=True):
            sample.fitness = score.rank
        # More threads would fight the rollouts for cores, and make sums depend on their number.
        with _BLAS.limit(limits=1), np.errstate(all="ignore"):
            before = self._strategy.centroid
            self._strategy.update(samples)
        strategy = self._strategy
        # Large steps saturate the law, and luck keeps them large, so their limit shrinks with time.
        limit = FIRST_SIGMA / (1 + strategy.update_count / HALVING_GENERATIONS)
        limit = max(limit, self._temper.last_limit)
        strategy.sigma = min(strategy.sigma, limit / np.sqrt(np.trace(strategy.C) / strategy.dim))
        if not (strategy.diagD > 0).all() or not strategy.sigma > LEAST_SIGMA:
            self._begin(
                np.asarray(before), REFINING_SIGMA, np.eye(len(before)), strategy.update_count
            )
        self._sample()

    def state(self) -> CmaState:
        strategy = self._strategy
        vectors = np.vstack([strategy.centroid, strategy.pc, strategy.ps, strategy.C])
        return CmaState(strategy.update_count, float(strategy.sigma), vectors.tobytes())

    def restore(self, state: CmaState) -> None:
        genes = len(self._basis)
        vectors = np.frombuffer(state.vectors).reshape(genes + 3, genes).copy()
        self._begin(vectors[0], state.sigma, vectors[3:], state.generation)
        self._strategy.pc, self._strategy.ps = vectors[1], vectors[2]
        self._sample()

    def _begin(
        self, centroid: np.ndarray, sigma: float, covariance: np.ndarray, generation: int = 0
    ) -> None:
        cars = self._settings.population - 1
        parents = max(int(cars * self._temper.parents), min(cars // 2, FEWEST_PARENTS))
        with _BLAS.limit(limits=1):
            strategy = cma.Strategy(centroid, sigma, lambda_=cars, mu=parents, cmatrix=covariance)
        strategy.ccov1 *= self._temper.learning
        strategy.ccovmu = min(strategy.ccovmu * self._temper.learning, 1 - strategy.ccov1)
        self._strategy, strategy.update_count = strategy, generation

    def _sample(self) -> None:
        """As DEAP's `generate`, but from numbers that the seed and the generation alone decide."""
        strategy = self._strategy
        generator = np.random.default_rng([self._settings.seed, strategy.update_count])
        normals = generator.standard_normal((self._settings.population, strategy.dim))
        normals[0] = 0
        with _BLAS.limit(limits=1):
            self._samples = np.asarray(strategy.centroid + strategy.sigma * normals @ strategy.BD.T)
            genomes = self._origin + self._samples @ self._basis
        self._genomes = genomes.clip(-LARGEST_GENE, LARGEST_GENE).astype(np.float32)
