"""The populations that a GIF of the evolution shows."""

import numpy as np

from cornracer.evolve.run import Run
from cornracer.sim.state import Floats

MOST_SCENES = 6
FILMED_CARS = 200


class Snapshots:
    """The genomes of generations 1, 2, 4, 8 and so on, and of the latest.

    Of the generations before a resume, it has only the champions.
    """

    def __init__(self, run: Run) -> None:
        self._kept: list[tuple[int, Floats]] = []
        self._latest: list[tuple[int, Floats]] = []
        for power in range(len(run.history).bit_length()):
            self.add(2**power, np.array([run.champion_of(2**power).genes], np.float32))

    def add(self, number: int, genomes: Floats) -> None:
        """Note the latest generation's genomes, (cars, genes)."""
        self._latest = [(number, genomes[:FILMED_CARS].copy())]
        if number.bit_count() == 1:
            self._kept += self._latest

    def scenes(self) -> list[tuple[int, Floats]]:
        """Return a few evenly chosen pairs of a generation's number and its genomes."""
        scenes = list(dict(self._kept + self._latest).items())
        picks = np.unique(np.linspace(0, len(scenes) - 1, MOST_SCENES).round().astype(int))
        return [scenes[pick] for pick in picks]
