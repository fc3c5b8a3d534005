"""A fitness of your own, which rewards keeping away from the walls.

Run this script to pass the function to `api.evolve`, or give the file to the command:

    cornracer evolve oval --fitness examples/own_fitness.py
"""

import numpy as np

from cornracer import api


def fitness(results: api.Results) -> np.ndarray:
    """Return a score for each car, shape (n,). Higher is better.

    Distance comes first. A car that finishes also earns points for its speed, and for the
    smallest gap that it left to a wall.
    """
    return results.distance_m + results.finished * (results.speed + 5 * results.clearance_m)


if __name__ == "__main__":  # --fitness runs this file too, and must not start these runs
    for name, chosen in (("default", "default"), ("own", fitness)):
        champion = api.evolve(
            "oval", fitness=chosen, population=60, generations=20, seed=1
        ).champion
        gap = api.evaluate([champion.genes], "oval").clearance_m[0]
        print(
            f"The {name} fitness laps oval in {champion.lap_s:.2f} s, {gap:.2f} m from the walls."
        )
