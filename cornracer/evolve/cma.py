"""DEAP's CMA-ES, as ask and tell."""

from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np
from deap import cma
from threadpoolctl import ThreadpoolController

from cornracer.evolve.score import Scores, ranking
from cornracer.evolve.settings import Settings
from cornracer.model.autopilot import LARGEST_GENE
from cornracer.sim.state import Floats
from cornracer.track.line import Array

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

# More threads would fight the rollouts for cores, and make sums depend on their number.
_one_thread = partial(ThreadpoolController().limit, limits=1)


class CmaState(msgspec.Struct, tag="cma"):
    generation: int
    sigma: float
    vectors: bytes  # float64: the centroid, both paths, then the covariance
    spread: bytes = b""  # float32: that of the coming generation, if not the covariance's own


class _Steps(NamedTuple):
    """From the centroid to each car of one generation."""

    spread: Floats  # the matrix that made them from standard normal numbers
    mixes: Floats  # (cars, directions)
    genes: Floats  # (cars, genes)


class _Parent(np.ndarray):
    """What DEAP sees of a car. They come ranked, and its sort is stable."""

    fitness = 0


class CmaSearch:
    """The first car of each generation is the centroid itself, often the best driver of all.

    Only the centroid waits on a generation's scores. The spread around it is a generation older,
    so that its costly update can be left for `catch_up`, while the next cars drive.
    """

    def __init__(
        self,
        settings: Settings,
        genes: int,
        origin: list[float] | None,
        basis: Array | None = None,
        sigma: float = FIRST_SIGMA,
        temper: Temper = WARY,
    ) -> None:
        """Genes are `origin` plus a mix of the rows of `basis`, by default one row per gene."""
        self._settings, self._temper = settings, temper
        self._origin = np.zeros(genes) if origin is None else np.array(origin)
        self._basis = (np.eye(genes) if basis is None else basis).astype(np.float32)
        self._unlearnt: Array | None = None
        size = len(self._basis)
        self.restore(CmaState(0, sigma, np.vstack([np.zeros((3, size)), np.eye(size)]).tobytes()))

    def ask(self) -> Floats:
        return self._genomes

    def tell(self, scores: Scores, champion: Floats) -> None:
        self.catch_up()
        strategy = self._strategy
        best = 1 + ranking(scores[1:])[: strategy.mu]
        self._unlearnt = parents = strategy.centroid + self._steps.mixes[best]
        with _one_thread():
            self._place(strategy.weights @ parents, self._next_steps)

    def catch_up(self) -> None:
        """Learn from the last parents, and draw the steps of the generation after the coming."""
        parents, self._unlearnt = self._unlearnt, None
        if parents is not None:
            with _one_thread():
                self._learn(parents)
                self._next_steps = self._draw(self._strategy.update_count + 1, self._spread)

    def state(self) -> CmaState:
        self.catch_up()
        strategy, spread = self._strategy, self._steps.spread.tobytes()
        vectors = np.vstack([strategy.centroid, strategy.pc, strategy.ps, strategy.C])
        return CmaState(strategy.update_count, float(strategy.sigma), vectors.tobytes(), spread)

    def restore(self, state: CmaState) -> None:
        size = len(self._basis)
        vectors = np.frombuffer(state.vectors).reshape(size + 3, size).copy()
        with _one_thread():
            self._begin(vectors[0], state.sigma, vectors[3:], state.generation)
            self._strategy.pc, self._strategy.ps = vectors[1], vectors[2]
            spread = np.frombuffer(state.spread or self._spread.tobytes(), np.float32)
            self._place(vectors[0], self._draw(state.generation, spread.reshape(size, size)))
            self._next_steps = self._draw(state.generation + 1, self._spread)

    @property
    def _spread(self) -> Floats:
        return np.ascontiguousarray(self._strategy.sigma * self._strategy.BD.T, np.float32)

    def _begin(self, centroid: Array, sigma: float, covariance: Array, generation: int) -> None:
        cars = self._settings.population - 1
        parents = max(int(cars * self._temper.parents), min(cars // 2, FEWEST_PARENTS))
        strategy = cma.Strategy(centroid, sigma, lambda_=cars, mu=parents, cmatrix=covariance)
        strategy.ccov1 *= self._temper.learning
        strategy.ccovmu = min(strategy.ccovmu * self._temper.learning, 1 - strategy.ccov1)
        self._strategy, strategy.update_count = strategy, generation

    def _learn(self, parents: Array) -> None:
        strategy = self._strategy
        with np.errstate(all="ignore"):
            strategy.update(list(parents.view(_Parent)))
        strategy.centroid = self._centroid  # the same, but for rounding
        # Large steps saturate the law, and luck keeps them large, so their limit shrinks with time.
        limit = FIRST_SIGMA / (1 + strategy.update_count / HALVING_GENERATIONS)
        limit = max(limit, self._temper.last_limit)
        strategy.sigma = min(strategy.sigma, limit / np.sqrt(np.trace(strategy.C) / strategy.dim))
        if not (strategy.diagD > 0).all() or not strategy.sigma > LEAST_SIGMA:
            self._begin(self._centroid, REFINING_SIGMA, np.eye(strategy.dim), strategy.update_count)

    def _draw(self, generation: int, spread: Floats) -> _Steps:
        """As DEAP's `generate`, but from numbers that the seed and the generation alone decide."""
        generator = np.random.default_rng([self._settings.seed, generation])
        normals = generator.standard_normal((self._settings.population, len(spread)), np.float32)
        normals[0] = 0
        mixes = normals @ spread
        return _Steps(spread, mixes, mixes @ self._basis)

    def _place(self, centroid: Array, steps: _Steps) -> None:
        self._centroid, self._steps = centroid, steps
        centre = (self._origin + centroid @ self._basis).astype(np.float32)
        self._genomes = (centre + steps.genes).clip(-LARGEST_GENE, LARGEST_GENE)
