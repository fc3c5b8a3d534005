"""The state space of a problem: every position and velocity, numbered, and the moves between.

A *state* is a position with the velocity that the car arrived at. An *afterstate* is a position
with the velocity that the driver has just chosen, before the car moves and the opponent adds its
error. Both use one numbering: velocity index × number of positions + position index.
"""

import itertools

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.base.errors import CornRacerError
from cornracer.challenges.grid_race.problem import Problem
from cornracer.challenges.grid_race.rules import CHANGES, ERRORS, MAX_CHANGE, REST, Pair, touches

Numbers = NDArray[np.int32]

MAX_STATES = 120_000_000
NOWHERE = 0  # the number of a crash, and of any state that is off the board
_TESTS_AT_ONCE = 60_000  # wall tests; few enough to stay in the processor's cache


class StateSpace:
    """The numbered states of a problem, and the transitions between them. `size` counts them."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        left, bottom, right, top = np.round(problem.enclosure.bounds).astype(int).tolist()
        self._top_speed = top_speed(right - left), top_speed(top - bottom)
        # Room for one more change of velocity, so that no number wraps round to another.
        self._reach = reach_x, reach_y = [speed + MAX_CHANGE for speed in self._top_speed]
        self._corner = left - reach_x - 1, bottom - reach_y - 1
        xs, ys = np.ogrid[
            self._corner[0] : right + reach_x + 2, self._corner[1] : top + reach_y + 2
        ]
        inside = shapely.contains_xy(problem.enclosure, xs, ys)
        self._velocities = np.mgrid[-reach_x : reach_x + 1, -reach_y : reach_y + 1].reshape(2, -1).T
        self._position_count = 1 + int(inside.sum())  # index 0 is NOWHERE
        self.size = self._position_count * len(self._velocities)
        if self.size > MAX_STATES:
            raise CornRacerError(
                f"It has {self.size:,} positions and velocities; the limit is {MAX_STATES:,}."
            )
        self._flat_indices = np.flatnonzero(inside).astype(np.int32)  # each position's flat index
        self._position_ids = np.zeros(inside.shape, np.int32)
        self._position_ids[inside] = np.arange(1, self._position_count)
        self._xy = (np.argwhere(inside) + self._corner).T
        self._blocked = self._blocked_moves()

    def number(self, position: Pair, velocity: Pair) -> int:
        """Return the number of a state, or NOWHERE if it is out of bounds or too fast to win."""
        x, y = position[0] - self._corner[0], position[1] - self._corner[1]
        too_fast = abs(velocity[0]) > self._top_speed[0] or abs(velocity[1]) > self._top_speed[1]
        on_sheet = 0 <= x < self._position_ids.shape[0] and 0 <= y < self._position_ids.shape[1]
        if too_fast or not on_sheet or not self._position_ids[x, y]:
            return NOWHERE
        return self._at_rest + self._shift(velocity) + self._position_ids.item(x, y)

    def finishes(self) -> Numbers:
        """Return the afterstates that win: zero velocity at the finish line."""
        positions = 1 + np.flatnonzero(self.problem.at_finish(self._xy))
        return (self._at_rest + positions).astype(np.int32)

    def choices(self, states: Numbers) -> Numbers:
        """Return the afterstates that the driver can choose in each state, shape (25, n).

        The changes of velocity are symmetric, so this also gives the states that can choose each of
        n afterstates.
        """
        return states + np.array([[self._shift(change)] for change in CHANGES], np.int32)

    def within_speed(self, states: Numbers) -> Numbers:
        """Return those of `states` that are slow enough to be part of a win."""
        allowed = np.all(np.abs(self._velocities) <= self._top_speed, axis=1)
        return states[np.take(allowed, states // self._position_count)]

    def outcomes(self, afterstates: Numbers) -> Numbers:
        """Return the state that each error makes of each afterstate, shape (9, n)."""
        return self._moved(afterstates, forwards=True)

    def predecessors(self, states: Numbers) -> Numbers:
        """Return the afterstate that each error turns into each state, shape (9, n)."""
        return self._moved(states, forwards=False)

    def _moved(self, numbers: Numbers, forwards: bool) -> Numbers:
        velocity, position = np.divmod(numbers, self._position_count)
        base, sign = numbers - position, 1 if forwards else -1
        stride = np.array([self._position_ids.shape[1], 1], np.int32) * sign
        flat_index = self._flat_indices[position - 1] + (self._velocities @ stride)[velocity]
        moving, origin = (
            base != self._at_rest,
            self._at_rest + sign * (base - self._at_rest) + position,
        )
        moved = np.empty((len(ERRORS), len(numbers)), np.int32)
        for row, error in zip(moved, ERRORS, strict=True):
            blocked = self._blocked.take(origin + sign * self._shift(error))
            row[:] = np.where(
                blocked, NOWHERE, base + self._position_ids.take(flat_index + stride @ error)
            )
        moved[:, ~moving] = numbers[~moving]  # a car at rest suffers no error
        return moved

    @property
    def _at_rest(self) -> int:
        return len(self._velocities) // 2 * self._position_count

    def _shift(self, change: Pair) -> int:
        """Return what a change of velocity adds to a state's number."""
        return (change[0] * (2 * self._reach[1] + 1) + change[1]) * self._position_count

    def _blocked_moves(self) -> NDArray[np.bool_]:
        """Return whether each move touches a wall, numbered like states by its displacement."""
        reach = np.array(self._reach)
        blocked = np.zeros((self._position_count, *(2 * reach + 1)), bool)
        batch = max(_TESTS_AT_ONCE // len(self._velocities), 1)
        for wall in self.problem.barriers:
            low, high = wall.min(axis=0) - reach, wall.max(axis=0) + reach
            near = np.flatnonzero(((low <= self._xy.T) & (high >= self._xy.T)).all(axis=1))
            kind = np.min_scalar_type(-2 * int((high - low).max()) ** 2 - 1)  # holds any product
            dx, dy = (np.arange(-n, n + 1, dtype=kind) for n in self._reach)
            for first in range(0, len(near), batch):
                some = near[first : first + batch]
                a, b = (wall[:, :, None] - self._xy[:, some]).astype(kind)[..., None, None]
                blocked[some + 1] |= touches(REST, (dx[:, None], dy), a, b)
        return blocked.reshape(self._position_count, -1).T.ravel()


def top_speed(room: int) -> int:
    """Return the highest speed along one axis that can still win, between walls `room` apart.

    The unit is squares. The car must gain that speed and lose it again, and an error shortens each
    move by at most 1.
    """

    def travel(speed: int) -> int:
        return sum(v - 1 for top in (speed, speed - MAX_CHANGE) for v in range(top, 0, -2))

    return next(speed for speed in itertools.count(MAX_CHANGE) if travel(speed + 1) > room - 2)
