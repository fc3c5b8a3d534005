"""Evolve a driver with CMA-ES from the `cmaes` package. Install that with `pip install cmaes`."""

import numpy as np
from cmaes import CMA

from cornracer import api

GENES = 20  # one coefficient for each ray

optimiser = CMA(mean=np.zeros(GENES), sigma=1.0, population_size=40, seed=1)
best_fitness, best_genes = -np.inf, optimiser.mean

for _ in range(40):
    genomes = np.array([optimiser.ask() for _ in range(optimiser.population_size)])
    fitness = api.evaluate(genomes, "oval").fitness  # one call drives the whole generation
    optimiser.tell(list(zip(genomes, -fitness, strict=True)))  # cmaes minimises
    if fitness.max() > best_fitness:
        best_fitness, best_genes = fitness.max(), genomes[fitness.argmax()]

autopilot = api.autopilot_from_genes(best_genes)
print(f"The best driver laps oval in {api.replay(autopilot, 'oval').lap_s[0]:.2f} s.")
