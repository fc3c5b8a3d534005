"""The operators that a run can choose by name. A new one is a line in one of these tables."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from deap import tools

from cornracer.evolve.operators.differential import mate_differential
from cornracer.evolve.operators.mutation import (
    mutate_gaussian_rows,
    mutate_polynomial,
    mutate_reset,
)
from cornracer.evolve.operators.selection import select_best, select_rank, select_roulette


class Operator(NamedTuple):
    """A function with DEAP's signature, and what the run has to know about it."""

    function: Callable[..., Any] | None
    summary: str
    # The keyword arguments that the run gives it: `tournsize`, `indpb`, `sigma` or `scale`.
    takes: tuple[str, ...] = ()
    vectorised: Callable[..., Any] | None = None  # the same for all children at once, in numpy


SELECT: dict[str, Operator] = {
    "tournament": Operator(tools.selTournament, "The best of a few random cars", ("tournsize",)),
    "roulette": Operator(select_roulette, "Chances in proportion to the fitness"),
    "rank": Operator(select_rank, "Chances in proportion to the rank"),
    "best": Operator(select_best, "Only the best third"),
    "random": Operator(tools.selRandom, "Any car, whatever its fitness"),
}

MATE: dict[str, Operator] = {
    "differential": Operator(
        None, "Towards the leaders, plus the difference of two parents", (), mate_differential
    ),
    "blend": Operator(partial(tools.cxBlend, alpha=0.5), "Each gene between or near the parents'"),
    "one-point": Operator(tools.cxOnePoint, "One parent's genes up to a cut, then the other's"),
    "two-point": Operator(tools.cxTwoPoint, "The other parent's genes between two cuts"),
    "uniform": Operator(partial(tools.cxUniform, indpb=0.5), "Each gene from either parent"),
    "sbx": Operator(partial(tools.cxSimulatedBinary, eta=2.0), "Each gene near one parent's"),
}

MUTATE: dict[str, Operator] = {
    "gaussian": Operator(
        partial(tools.mutGaussian, mu=0.0),
        "Add a normal random number",
        ("indpb", "sigma"),
        mutate_gaussian_rows,
    ),
    "polynomial": Operator(
        mutate_polynomial, "Mostly small steps, within bounds", ("indpb", "sigma", "scale")
    ),
    "reset": Operator(mutate_reset, "Replace the gene with a new random one", ("indpb", "scale")),
}

OPERATORS = {"select": SELECT, "mate": MATE, "mutate": MUTATE}
