"""Evolve a driver with DEAP's own `eaSimple`, and use Corn Racer only to score the genomes."""

import random

from deap import algorithms, base, creator, tools

from cornracer import api

GENES = 20  # one coefficient for each ray

creator.create("Fitness", base.Fitness, weights=(1.0,))
creator.create("Individual", list, fitness=creator.Fitness)


def evaluate(individual: list[float]) -> tuple[float]:
    """Return the fitness of one genome, as the tuple that DEAP expects."""
    return (float(api.evaluate([individual], "oval").fitness[0]),)


toolbox = base.Toolbox()
toolbox.register("evaluate", evaluate)
toolbox.register("select", tools.selTournament, tournsize=3)
toolbox.register("mate", tools.cxBlend, alpha=0.5)
toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.3, indpb=0.15)

random.seed(1)
population = [creator.Individual(random.gauss(0, 1) for _ in range(GENES)) for _ in range(60)]
best = tools.HallOfFame(1)
algorithms.eaSimple(population, toolbox, 0.9, 0.5, ngen=20, halloffame=best, verbose=False)

autopilot = api.autopilot_from_genes(best[0])
print(f"The best driver laps oval in {api.replay(autopilot, 'oval').lap_s[0]:.2f} s.")
