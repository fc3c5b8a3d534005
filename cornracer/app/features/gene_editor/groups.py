"""Divides a genome into the groups of genes that are edited together, and names each gene."""

import math
from typing import NamedTuple

from cornracer.app.ui.genome_view import degrees_of, direction_of
from cornracer.model.autopilot import Autopilot

# A hidden unit's last weights: a short label, and a name.
_OUTPUTS = (("to steer", "Output to the steering"), ("to speed", "Output to the target speed"))


class Gene(NamedTuple):
    """One bar of the editor."""

    place: int  # in the genome
    label: str  # under its bar
    name: str
    ray: int | None  # the index of the ray that it weighs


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
            Gene(first + ray, degrees_of(angle), f"Ray {direction_of(angle)}", ray)
            for ray, angle in sorted(enumerate(angles), key=lambda pair: -pair[1])
        ]

    groups = [GeneGroup("Coefficients", ray_genes(0))]
    law = autopilot.law
    weights = [*((own.label, f"Input from {own.source}") for own in law.own_inputs), *_OUTPUTS]
    for unit in range(law.hidden_units):
        first = rays + unit * (rays + len(weights))
        others = [Gene(first + rays + i, *words, None) for i, words in enumerate(weights)]
        groups.append(GeneGroup(f"Hidden unit {unit + 1}", ray_genes(first) + others))
    if names := [name.replace("_", " ") for name in law.tuning(autopilot.genes)]:
        first = len(autopilot.genes) - len(names)
        genes = [Gene(first + i, name, f"The guide's {name}", None) for i, name in enumerate(names)]
        groups.append(GeneGroup("Guide", genes))
    return groups
