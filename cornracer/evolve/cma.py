"""DEAP's CMA-ES (covariance matrix adaptation), as a search strategy."""

from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np
from deap import cma
from threadpoolctl import ThreadpoolController

from cornracer.evolve.operators.differential import Rows
from cornracer.evolve.scores import Scores
from cornracer.model.autopilot import LARGEST_GENE
from cornracer.sim.state import Floats
from cornracer.track.line import Array

FIRST_SIGMA = 0.3
REFINING_SIGMA = 0.03  # when starting from an autopilot
OVERSHOOT_HALVING = 200  # generations; near the best, a long move only adds noise
FEWEST_PARENTS = 6
LEAST_SIGMA = 1e-6  # below it the search has settled, and begins again where it is


class CmaParams(NamedTuple):
    """How much the search learns from one generation's scores."""

    parents: float  # their share of the cars
    learning: float  # the covariance's rate, over the textbook's
    last_limit: float  # the limit on a step's size shrinks no further than this
    halving: int = 200  # generations, after which that limit has halved
    stride: float = 1.0  # the centroid's move, over the way to the mean of 200 cars' parents


# CMA-ES recombines the best 15 % of a generation. With noise or random starts it uses the best
# 50 %, because one score is then less reliable. It also keeps larger steps there: small ones crash
# too few cars to keep the centre away from the walls.
NOISY = CmaParams(parents=0.5, learning=1.0, last_limit=0.07)
ON_STRETCHES = NOISY._replace(learning=3.0, halving=50, stride=2.5)
ON_EXACT_STRETCHES = CmaParams(parents=0.2, learning=8.0, last_limit=0.05, halving=100, stride=1.5)
REPEATABLE = CmaParams(parents=0.15, learning=4.0, last_limit=REFINING_SIGMA)

# More threads would fight the rollouts for cores, and make sums depend on their number. The limit
# is the whole process's, so whoever runs searches on several threads must hold it around them all.
one_blas_thread = partial(ThreadpoolController().limit, limits=1)


class CmaState(msgspec.Struct, tag="cma"):
    """CMA-ES as a checkpoint holds it."""

    generation: int
    sigma: float
    vectors: bytes  # float64: the centroid, both paths, then the covariance
    spread: bytes = b""  # float32: that of the coming generation, if not the covariance's own


class Recombination(NamedTuple):
    """The cars whose weighted mean became the centroid of the next generation."""

    rows: Rows  # (parents,), the best first
    weights: Array  # (parents,), adding up to 1


class _Steps(NamedTuple):
    """The steps from the centroid to each car of one generation."""

    spread: Floats  # the matrix that made them from standard normal numbers
    mixes: Floats  # (cars, directions)
    genes: Floats  # (cars, genes)


class _Parent(np.ndarray):
    """A car as DEAP sees it. They come ranked, and DEAP's sort keeps equal ones in order."""

    fitness = 0


class CmaEs:
    """A search strategy that draws each generation from a normal distribution round a centroid.

    The first car of a generation is the centroid itself, which is often the best driver of all.
    Only the centroid waits on a generation's scores. The spread around it is a generation older,
    so that its costly update can be left for `do_deferred_work`, while the next cars drive.
    """

    def __init__(
        self,
        seed: int,
        population: int,
        origin: list[float],
        basis: Array | None = None,
        sigma: float = FIRST_SIGMA,
        params: CmaParams = NOISY,
    ) -> None:
        """Genes are `origin` plus a mix of the rows of `basis`, by default one row per gene."""
        self._seed, self._population, self._params = seed, population, params
        # The mean of many parents is precise, but only a short way off. So the centroid goes on
        # beyond it, as far as several generations of fewer cars would have taken it.
        self._overshoot = max(params.stride * min(population / 200, 1) - 1, 0)
        self._origin = np.array(origin)
        self._basis = (np.eye(len(origin)) if basis is None else basis).astype(np.float32)
        self._pending_parents: Array | None = None
        self.recombination: Recombination | None = None  # the latest
        size = len(self._basis)
        self.restore(CmaState(0, sigma, np.vstack([np.zeros((3, size)), np.eye(size)]).tobytes()))

    def ask(self) -> Floats:
        """Return the generation to evaluate next, shape (population, genes)."""
        return self._genomes

    def tell(self, scores: Scores, champion: Floats) -> None:
        """Move the centroid towards the best cars. The champion plays no part."""
        self.do_deferred_work()
        strategy = self._strategy
        best = 1 + Scores(scores.fitness[1:], scores.tie_break[1:]).ranking()[: strategy.mu]
        self.recombination = Recombination(best, strategy.weights)
        self._pending_parents = parents = strategy.centroid + self._steps.mixes[best]
        with one_blas_thread():
            mean = strategy.weights @ parents
            overshoot = self._overshoot / (1 + strategy.update_count / OVERSHOOT_HALVING)
            self._place(mean + overshoot * (mean - strategy.centroid), self._next_steps)

    def do_deferred_work(self) -> None:
        """Learn from the last parents, and draw the steps of the generation after the coming."""
        parents, self._pending_parents = self._pending_parents, None
        if parents is not None:
            with one_blas_thread():
                self._learn(parents)
                self._next_steps = self._draw(self._strategy.update_count + 1, self._spread)

    def state(self) -> CmaState:
        """Return what `restore` needs to carry on exactly."""
        self.do_deferred_work()
        strategy, spread = self._strategy, self._steps.spread.tobytes()
        vectors = np.vstack([strategy.centroid, strategy.pc, strategy.ps, strategy.C])
        return CmaState(strategy.update_count, float(strategy.sigma), vectors.tobytes(), spread)

    def restore(self, state: CmaState) -> None:
        """Carry on from a `state`."""
        size = len(self._basis)
        vectors = np.frombuffer(state.vectors).reshape(size + 3, size).copy()
        with one_blas_thread():
            self._begin(vectors[0], state.sigma, vectors[3:], state.generation)
            self._strategy.pc, self._strategy.ps = vectors[1], vectors[2]
            spread = np.frombuffer(state.spread or self._spread.tobytes(), np.float32)
            self._place(vectors[0], self._draw(state.generation, spread.reshape(size, size)))
            self._next_steps = self._draw(state.generation + 1, self._spread)

    @property
    def _spread(self) -> Floats:
        return np.ascontiguousarray(self._strategy.sigma * self._strategy.BD.T, np.float32)

    def _begin(self, centroid: Array, sigma: float, covariance: Array, generation: int) -> None:
        cars = self._population - 1
        parents = max(int(cars * self._params.parents), min(cars // 2, FEWEST_PARENTS))
        strategy = cma.Strategy(centroid, sigma, lambda_=cars, mu=parents, cmatrix=covariance)
        strategy.ccov1 *= self._params.learning
        strategy.ccovmu = min(strategy.ccovmu * self._params.learning, 1 - strategy.ccov1)
        self._strategy, strategy.update_count = strategy, generation

    def _learn(self, parents: Array) -> None:
        strategy = self._strategy
        with np.errstate(all="ignore"):
            strategy.update(list(parents.view(_Parent)))
        strategy.centroid = self._centroid  # the same, but for rounding
        # Large steps saturate the law, and noise keeps them large, so their limit shrinks.
        limit = FIRST_SIGMA / (1 + strategy.update_count / self._params.halving)
        limit = max(limit, self._params.last_limit)
        strategy.sigma = min(strategy.sigma, limit / np.sqrt(np.trace(strategy.C) / strategy.dim))
        if not (strategy.diagD > 0).all() or not strategy.sigma > LEAST_SIGMA:
            self._begin(self._centroid, REFINING_SIGMA, np.eye(strategy.dim), strategy.update_count)

    def _draw(self, generation: int, spread: Floats) -> _Steps:
        """Return steps as DEAP's `generate` would, decided by the seed and the generation alone."""
        generator = np.random.default_rng([self._seed, generation])
        normals = generator.standard_normal((self._population, len(spread)), np.float32)
        normals[0] = 0
        mixes = normals @ spread
        return _Steps(spread, mixes, mixes @ self._basis)

    def _place(self, centroid: Array, steps: _Steps) -> None:
        self._centroid, self._steps = centroid, steps
        centre = (self._origin + centroid @ self._basis).astype(np.float32)
        self._genomes = (centre + steps.genes).clip(-LARGEST_GENE, LARGEST_GENE)
