"""What a car did in validation, and which of two such cars makes the better champion."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.evolve.fitness.weighted_sum import Fitness
from cornracer.evolve.results import Results
from cornracer.evolve.sampler import EpisodeSampler
from cornracer.evolve.scores import Scores

Outcomes = NDArray[np.void]  # (starts, cars)


class Assessment(NamedTuple):
    """One car's outcomes, each of shape (starts, 1), and what its validation showed."""

    validation: Outcomes
    training: Outcomes | None  # None where the trial varies
    passed: bool  # it drove all its laps from the start line
    failed: bool  # it drove the first of them, and then stopped


class Comparison:
    """Compares assessed cars by a run's fitness.

    They are scored in one call, so that even a fitness that compares cars with each other works.
    """

    def __init__(self, sampler: EpisodeSampler, fitness: Fitness) -> None:
        self._sampler, self._fitness = sampler, fitness
        self.others: list[Outcomes] = []  # cars in the same training trial, to be scored beside

    def is_better(
        self, car: Assessment, champion: Assessment, any_passed: bool, luck: float = 0.0
    ) -> bool:
        """Return whether a car should replace the champion. `any_passed` is of the whole run.

        `luck` is a share that is added to the champion's race time.
        """
        if self._fitness.is_default:
            # The default fitness ranks cars alike over one lap or five, and any car that passes
            # above any that does not. So its validation can also order the cars that fail.
            both = np.hstack([car.validation, champion.validation])
            scores = self._fitness.score(Results(self._sampler.validation, both))
            scores.fitness[1] -= luck * abs(scores.fitness[1])
            return (car.passed, scores.key(0)) > (champion.passed, scores.key(1))
        if car.failed and any_passed and not champion.failed:
            return False
        if car.passed and champion.failed:
            return True
        scores = self._as_in_training([car, champion])
        return scores.key(0) > scores.key(1)

    def _as_in_training(self, cars: list[Assessment]) -> Scores:
        """Return the fitness on the scale that selection uses.

        Over five laps or many starts, the terms that grow with the distance would weigh more.
        """
        sampler = self._sampler
        training = [car.training for car in cars if car.training is not None]
        if training:
            return self._fitness.score(Results(sampler.trial(0), np.hstack(training + self.others)))
        # The random starts are cut into trials of a generation's size, and those are averaged.
        outcomes = np.hstack([car.validation for car in cars])
        parts = [
            self._fitness.score(Results(sampler.validation.part(rows), outcomes[rows])).fitness
            for rows in sampler.validation_parts
        ]
        return Scores.of(np.mean(parts, axis=0))
