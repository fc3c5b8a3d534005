"""Mutation operators, with DEAP's signature: (individual, ...) -> (individual,).

`indpb` is each gene's chance to mutate. `sigma` and `scale` have a value for each gene: the size of
a mutation, and the size of the gene's own first random values.
"""

import random

from deap import tools
from numpy.random import Generator

from cornracer.evolve.operators.individual import Individual
from cornracer.track.line import Array

POLYNOMIAL_BOUND = 4.0  # times a gene's scale, either side of zero


def mutate_gaussian_rows(rows: Array, indpb: float, sigma: Array, rng: Generator) -> Array:
    """Return genomes, (n, genes), mutated as by DEAP's `mutGaussian`, but all at once."""
    chosen = rng.random(rows.shape) < indpb
    return rows + chosen * sigma * rng.standard_normal(rows.shape)


def mutate_polynomial(
    individual: Individual, indpb: float, sigma: list[float], scale: list[float]
) -> tuple[Individual]:
    """Apply DEAP's polynomial mutation, with steps of about `sigma` on average.

    It needs bounds. They are widened for a gene that crossover has already taken beyond them.
    """
    if not sigma[0]:
        return (individual,)
    bounds = [
        max(POLYNOMIAL_BOUND * size, abs(gene))
        for size, gene in zip(scale, individual, strict=True)
    ]
    eta = max(2 * POLYNOMIAL_BOUND * scale[0] / sigma[0] - 2, 0)  # a mean step is range / (eta + 2)
    tools.mutPolynomialBounded(individual, eta, [-bound for bound in bounds], bounds, indpb)
    return (individual,)


def mutate_reset(individual: Individual, indpb: float, scale: list[float]) -> tuple[Individual]:
    """Replace genes with new random values, drawn as those of the first generation were."""
    for gene, size in enumerate(scale):
        if random.random() < indpb:
            individual[gene] = random.uniform(-size, size)
    return (individual,)
