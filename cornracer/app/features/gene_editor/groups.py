"""Divides a genome into the groups of genes that are edited together, and names each gene."""

import math
from typing import NamedTuple

from cornracer.app.ui.genome_view import degrees_of, direction_of
from cornracer.model.autopilot import Autopilot

# A hidden unit's last weights: a short label, and a name.
_OUTPUTS = (("to steer", "Output to the steering"), ("to speed", "Output to the target speed"))
MOST_NAMED = 8  # genes whose labels fit beside the rays, or whose long labels fit in a row


class Gene(NamedTuple):
    """One bar of the editor."""

    place: int  # in the genome
    label: str  # under its bar
    name: str
    ray: int | None  # the index of the ray that it weighs
    constant: str = ""  # the name of the guide's constant that it scales, if any


class GeneGroup(NamedTuple):
    """Genes that are shown side by side, with the car's left rays on the left."""

    name: str
    genes: list[Gene]


def groups_of(autopilot: Autopilot) -> list[GeneGroup]:
    """Return the ray coefficients, and then any hidden units and any constants of a guide."""
    angles = [math.remainder(angle, math.tau) for angle in autopilot.ray_angles]
    rays = len(angles)

    def ray_genes(first: int) -> list[Gene]:
        return [
            Gene(first + ray, degrees_of(angles[ray]), f"The ray {direction_of(angles[ray])}", ray)
            for ray in sorted(range(rays), key=angles.__getitem__, reverse=True)
        ]

    groups = [GeneGroup("Coefficients", ray_genes(0))]
    law = autopilot.law
    weights = [*((own.label, f"Input from {own.source}") for own in law.own_inputs), *_OUTPUTS]
    for unit in range(law.hidden_units):
        first = rays + unit * (rays + len(weights))
        others = [Gene(first + rays + i, *words, None) for i, words in enumerate(weights)]
        if len(others) <= MOST_NAMED:
            groups.append(GeneGroup(f"Hidden unit {unit + 1}", ray_genes(first) + others))
        else:
            groups.append(GeneGroup(f"Unit {unit + 1}, rays", ray_genes(first)))
            groups.append(GeneGroup(f"Unit {unit + 1}, the rest", others))
    return groups[:1] + _guide_groups(autopilot) + groups[1:]


def _guide_groups(autopilot: Autopilot) -> list[GeneGroup]:
    constants, genes = autopilot.law.tuning(autopilot.genes), []
    for place, constant in enumerate(constants, len(autopilot.genes) - len(constants)):
        words = constant.replace("_", " ")
        genes.append(Gene(place, words, f"The guide's {words}", None, constant))
    parts = [genes[first : first + MOST_NAMED] for first in range(0, len(genes), MOST_NAMED)]
    return [GeneGroup(f"Guide, {n} of {len(parts)}", part) for n, part in enumerate(parts, 1)]
