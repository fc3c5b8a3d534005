"""A population as a picture: a row for each car, a column for each gene."""

import numpy as np
import pygame
from pygame import Surface

from cornracer.app.core import theme
from cornracer.app.ui.genome_view import PULL, PUSH
from cornracer.model.autopilot import Autopilot
from cornracer.sim.state import Floats
from cornracer.track.line import Array

FULL_COLOUR = 95  # the percentile of the genes' sizes from which the colour is at its strongest
HELP = "Gold genes are positive and blue ones negative. Stripes mean that the cars agree."


def gene_scales(origin: Autopilot) -> Array:
    """Return each gene's usual size, shape (genes,). A net's weights are smaller than the rest."""
    is_weight = np.arange(len(origin.genes)) >= len(origin.ray_angles)
    return np.where(is_weight, origin.law.weight_scale, 1.0)


def heat_map(genomes: Floats | Array, size: tuple[int, int]) -> Surface:
    """Return a picture of genomes, (cars, genes). Where pixels are too few, it shows a sample."""
    width, height = size
    sample = genomes[_evenly(len(genomes), height)][:, _evenly(genomes.shape[1], width)]
    shares = (sample / max(float(np.percentile(abs(sample), FULL_COLOUR)), 1e-9)).clip(-1, 1)
    ramps = zip(PUSH, theme.NIGHT, PULL, strict=True)
    colours = np.stack([np.interp(shares.T, (-1, 0, 1), ramp) for ramp in ramps], axis=-1)
    return pygame.transform.scale(pygame.surfarray.make_surface(colours.astype(np.uint8)), size)


def _evenly(count: int, most: int) -> np.ndarray:
    return np.arange(min(count, most)) * count // min(count, most)
