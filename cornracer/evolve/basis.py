"""The directions in which CMA-ES may change an autopilot's genes.

A net's hidden units come in mirror-image pairs, so what it learns in left turns it knows in right
turns, and the search has half as many numbers to find. The classic coefficients and each unit's
bias stay free, which lets a driver favour one side.
"""

import numpy as np

from cornracer.model.autopilot import Autopilot
from cornracer.model.car import RAYS
from cornracer.sim.state import NET_GENES, NET_HIDDEN, NET_INPUTS, NET_OUTPUTS

FIRST_COEFFICIENT = 0.1
COEFFICIENT_STEP, WEIGHT_STEP = 0.2, 0.3  # in a net

_PER_UNIT = NET_INPUTS + NET_OUTPUTS
_LAST_STEERING, _BIAS, _STEERING_OUTPUT = RAYS + 1, NET_INPUTS - 1, NET_INPUTS


def first_guess(autopilot: Autopilot) -> list[float]:
    """Equal coefficients head for open space, which spares the search generations of crawling."""
    return [FIRST_COEFFICIENT] * RAYS + [0.0] * (len(autopilot.genes) - RAYS)


def search_basis(autopilot: Autopilot) -> np.ndarray:
    """(directions, genes)"""
    if autopilot.pilot == "classic":
        return np.eye(RAYS)
    genes, mirror = np.eye(NET_GENES), _mirror(autopilot)
    rows = [COEFFICIENT_STEP * genes[:RAYS]]
    for unit, twin in genes[RAYS:].reshape(NET_HIDDEN // 2, 2, _PER_UNIT, NET_GENES):
        rows += [WEIGHT_STEP * (unit + mirror @ twin), WEIGHT_STEP * twin[[_BIAS]] / 2]
    return np.concatenate(rows)


def mirrored_rays(autopilot: Autopilot) -> np.ndarray:
    """For each ray, the index of the one nearest to its mirror image."""
    rays = np.exp(1j * np.array(autopilot.ray_angles))
    return abs(rays[:, None] - rays.conj()).argmin(axis=1)


def _mirror(autopilot: Autopilot) -> np.ndarray:
    """The matrix that swaps left and right in one unit's weights."""
    mirror = np.eye(_PER_UNIT)[np.r_[mirrored_rays(autopilot), RAYS:_PER_UNIT]]
    mirror[[_LAST_STEERING, _STEERING_OUTPUT]] *= -1
    return mirror
