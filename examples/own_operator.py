"""A mutation of your own, in a DEAP toolbox. Selection and crossover stay the preset's."""

import random

from deap import base

from cornracer import api


def mutate_neighbours(individual: list[float], sigma: float) -> tuple[list[float]]:
    """Add one random amount to three rays that lie side by side, since they see much the same.

    Like every DEAP mutation, it changes the individual in place and returns it in a tuple. The run
    seeds `random`, so it repeats from its seed.
    """
    middle, change = random.randrange(len(individual)), random.gauss(0, sigma)
    for ray in (middle - 1, middle, middle + 1):
        individual[ray % len(individual)] += change
    return (individual,)


toolbox = base.Toolbox()
toolbox.register("mutate", mutate_neighbours, sigma=0.3)

run = api.evolve("oval", preset="textbook", toolbox=toolbox, population=60, generations=20, seed=1)
print(f"The champion laps oval in {run.champion.lap_s:.2f} s. It is saved as {run.champion.name}.")
