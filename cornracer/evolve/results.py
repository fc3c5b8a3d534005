"""What the cars did in a trial, as the arrays that a fitness function is given."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cornracer.evolve.scores import total
from cornracer.evolve.trial import Trial
from cornracer.sim.state import Status
from cornracer.track.line import Array, Flags


class Results:
    """How each car did. Every measure has shape (n,), and covers all of the trial's starts."""

    fitness: Array  # set once the cars have been scored; higher is better
    # Drives the cars again with the clearance measured, if this time it was not.
    measure_clearance: Callable[[], NDArray[np.void]] | None = None

    def __init__(
        self,
        trial: Trial,
        outcomes: NDArray[np.void],
        known_failures: Flags | None = None,
    ) -> None:
        """`outcomes` are the simulator's, shape (starts, n).

        `known_failures` are the cars that have failed a validation. They count as crashed and not
        as finished, and lose a metre, so they rank behind the finishers.
        """
        self.trial, self.outcomes, self.car = trial, outcomes, trial.world.car
        self._known_failures = known_failures
        self.penalise_crawling = False  # a run sets it once a car has passed validation

    def __len__(self) -> int:
        return self.outcomes.shape[1]

    def copy(self) -> "Results":
        """Return the same results with arrays of their own."""
        return Results(self.trial, self.outcomes, self._known_failures)

    @cached_property
    def distance_m(self) -> Array:
        """How far it came along the course."""
        return self._driven_m - self.failed_validation

    @cached_property
    def time_s(self) -> Array:
        """How long it drove before it finished, crashed or stalled."""
        return total(self.outcomes["decisions"] * self.car.period)

    @cached_property
    def speed(self) -> Array:
        """Its mean speed along the course, in m/s."""
        return self._driven_m / self.time_s

    @cached_property
    def lap_s(self) -> Array:
        """The time of its first lap from the first start, or NaN if it did not complete one."""
        laps = self.outcomes["first_lap_s"][0]
        return np.where(laps > 0, laps, np.nan)

    @cached_property
    def finished(self) -> Flags:
        """Whether it drove the whole way from every start."""
        return self.finished_starts.all(axis=0) & ~self.failed_validation

    @cached_property
    def crashed(self) -> Flags:
        """Whether it hit a wall or a tractor, or is known to fail its validation."""
        return (self.outcomes["status"] == Status.CRASHED.value).any(
            axis=0
        ) | self.failed_validation

    @cached_property
    def stalled(self) -> Flags:
        """Whether it was retired for nearly stopping, or for driving far without progress."""
        return ((self.outcomes["status"] == Status.STALLED.value) & ~self.finished_starts).any(
            axis=0
        )

    @cached_property
    def steering_effort(self) -> Array:
        """How fast its steering command changed on average, in rad/s."""
        return total(self.outcomes["steering_sum"]) / self.time_s

    @cached_property
    def grip_used(self) -> Array:
        """The mean share of the tyres' grip that it asked for. Above 1 the tyres slide."""
        return total(self.outcomes["tyre_use_sum"]) / total(self.outcomes["decisions"])

    @cached_property
    def clearance_m(self) -> Array:
        """The smallest gap between its body and a wall. It is 0 after a crash."""
        return self._with_clearance["least_clearance"].min(axis=0).astype(float)

    @cached_property
    def mean_clearance_m(self) -> Array:
        """The mean gap between its body and the nearest wall."""
        return total(self._with_clearance["clearance_sum"]) / total(self.outcomes["decisions"])

    @cached_property
    def end(self) -> Array:
        """Where its run from the first start ended: x and y on the track, shape (n, 2)."""
        first = self.outcomes[0]
        return np.column_stack([first["x"], first["y"]]) + self.trial.world.origin

    @cached_property
    def finished_starts(self) -> Flags:
        """Whether it drove to the end from each start, or stopped at a barrier, (starts, n)."""
        status = self.outcomes["status"]
        return (status == Status.FINISHED.value) | self.trial.is_closed & (
            status == Status.STALLED.value
        )

    @cached_property
    def start_times_s(self) -> Array:
        """The time of its lap or stretch from each start, shape (starts, n); 0 without one."""
        return self.outcomes["finish_s" if self.trial.has_stretches else "first_lap_s"]

    @property
    def car_steps(self) -> int:
        """The number of decisions that all the cars made together."""
        return int(self.outcomes["decisions"].sum())

    @cached_property
    def _driven_m(self) -> Array:
        return total(self.outcomes["distance_m"])

    @cached_property
    def failed_validation(self) -> Flags:
        """Whether it finished this trial, but is known to fail its validation."""
        if self._known_failures is None:
            return np.zeros(len(self), bool)
        return self._known_failures & self.finished_starts.all(axis=0)

    @cached_property
    def _with_clearance(self) -> NDArray[np.void]:
        if self.trial.episodes[0].rules.clearance_range:
            return self.outcomes
        if not self.measure_clearance:
            raise ValueError("No term of this run's fitness has needs_clearance set.")
        return self.measure_clearance()
