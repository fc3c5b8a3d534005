"""The highest probability of winning against the random opponent, by value iteration.

Only *undecided* states take part: those that can win with luck, but not for certain. They are
grouped into *levels* by their fewest moves to the finish, and each sweep updates the nearest level
first, so that values spread from the finish quickly.
"""

from collections.abc import Iterable
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csgraph

from cornracer.base.errors import CornRacerError
from cornracer.challenges.grid_race.retrograde import NEVER, MovesToWin, retrograde_analysis
from cornracer.challenges.grid_race.state_space import Numbers, StateSpace
from cornracer.track.line import Array

Indices = NDArray[np.intp]

MAX_UNDECIDED = 2_000_000
# States and afterstates are renumbered: 0 is any that is lost, and 1 any that wins for certain.
LOST, SAFE, _DECIDED = 0, 1, 2
_CONVERGED = 1e-9  # a smaller relative change in a sweep counts as converged
_EQUAL = 1e-7  # odds closer than this, relatively, count as the same
_DISCOUNT = 0.98  # for each move, when breaking ties
_MIN_DISCOUNTED_SWEEPS = 10


class Odds:
    """The probability of winning from each afterstate, with the best play."""

    def __init__(self, space: StateSpace, safe: MovesToWin) -> None:
        possible = retrograde_analysis(space, errors_needed=1)
        self._space, self._afterstate_ids = space, np.zeros(space.size, np.int32)
        for afterstates in safe.afterstates:
            self._afterstate_ids[afterstates] = SAFE
        levels = [
            afterstates[self._afterstate_ids[afterstates] != SAFE]
            for afterstates in possible.afterstates
        ]
        afterstates = np.concatenate(levels)
        if len(afterstates) > MAX_UNDECIDED:
            raise CornRacerError(
                f"The odds depend on {len(afterstates):,} risky moves; "
                f"the limit is {MAX_UNDECIDED:,}."
            )
        self._afterstate_ids[afterstates] = _DECIDED + np.arange(len(afterstates))
        outcomes = space.outcomes(afterstates)
        states, state_ids = _undecided(outcomes, safe, possible)

        self._outcomes = _after_decided(state_ids.take(outcomes))
        self._choices = _after_decided(self._afterstate_ids.take(space.choices(states)))
        afterstate_ends = np.cumsum([0, *map(len, levels)])
        state_ends = np.searchsorted(
            possible.moves[states], np.arange(len(afterstate_ends)), "right"
        )
        self._levels = list(zip(_slices(afterstate_ends), _slices(state_ends), strict=True))
        self._odds = self._best_odds()
        self._discounted = self._discounted_values()

    def of_afterstates(self, afterstates: Numbers) -> Array:
        """Return the probability of winning from each of (n,) afterstates."""
        return self._odds[self._afterstate_ids[afterstates]]

    def best_of(self, afterstates: Numbers) -> int:
        """Return the index of the likeliest afterstate to win; of equals, the quickest."""
        ids = self._afterstate_ids[afterstates]
        return int(np.argmax(np.where(self._are_best(ids), self._discounted[ids], -1)))

    def _best_odds(self) -> Array:
        components = _end_components(self._outcomes, self._choices)
        sweep = _Sweep(self._outcomes, self._choices, self._levels, 1.0, components)
        while moving := sweep.run(range(len(self._levels))):
            while moving:  # most levels settle long before the last few
                moving = sweep.run(moving)
        return sweep.afterstates

    def _discounted_values(self) -> Array:
        """Return values of the afterstates that prefer an early win, to break ties in the odds.

        Standing still keeps the best odds too, so the best afterstates are valued again with a
        discount on each move. These values only rise, so choosing by them never loops for ever.
        """
        best = np.where(self._are_best(self._choices), self._choices, LOST)
        sweep = _Sweep(self._outcomes, best, self._levels, _DISCOUNT, np.arange(best.shape[1]))
        valued = 0
        for sweeps in count(1):
            sweep.run(range(len(self._levels)))
            before, valued = valued, int(np.count_nonzero(sweep.states))
            if sweeps >= _MIN_DISCOUNTED_SWEEPS and valued == before:
                break
        return sweep.afterstates

    def _are_best(self, ids: Numbers) -> NDArray[np.bool_]:
        odds = self._odds.take(ids)
        return odds >= odds.max(axis=0) * (1 - _EQUAL)


class _Sweep:
    """Bellman updates of the values of all states and afterstates, a level at a time.

    An afterstate is worth `discount` times the mean of its outcomes, and a state its best
    choice. States with the same entry in `slots` share one value, the greatest of theirs.
    """

    def __init__(
        self,
        outcomes: Numbers,
        choices: Numbers,
        levels: list[tuple[slice, slice]],
        discount: float,
        slots: Indices,
    ) -> None:
        self.afterstates, self.states = np.zeros(outcomes.shape[1]), np.zeros(len(slots))
        self.afterstates[SAFE] = self.states[slots[SAFE]] = 1.0
        self._share = discount / len(outcomes)
        self._steps = [
            (
                afterstates,
                slots[outcomes[:, afterstates]],
                slots[states],
                choices[:, states].astype(np.intp),
            )
            for afterstates, states in levels
        ]

    def run(self, levels: Iterable[int]) -> list[int]:
        """Update these levels once, and return those whose values are still rising."""
        return [level for level in levels if self._update(*self._steps[level])]

    def _update(
        self, afterstates: slice, outcomes: Indices, slots: Indices, choices: Indices
    ) -> bool:
        means = self.states.take(outcomes).sum(axis=0) * self._share
        rose = (means > self.afterstates[afterstates] * (1 + _CONVERGED)).any()
        self.afterstates[afterstates] = means
        np.maximum.at(self.states, slots, self.afterstates.take(choices).max(axis=0))
        return bool(rose)


def _undecided(
    outcomes: Numbers, safe: MovesToWin, possible: MovesToWin
) -> tuple[Numbers, Numbers]:
    """Return the undecided states among `outcomes`, and a table of each state's new number."""
    met = np.zeros(len(safe.moves), bool)
    met[outcomes] = True
    states, ids = np.flatnonzero(met).astype(np.int32), np.zeros(len(met), np.int32)
    ids[states[safe.moves[states] != NEVER]] = SAFE
    states = states[(safe.moves[states] == NEVER) & (possible.moves[states] != NEVER)]
    states = states[np.argsort(possible.moves[states], kind="stable")]
    ids[states] = _DECIDED + np.arange(len(states))
    return states, ids


def _after_decided(table: Numbers) -> Numbers:
    """Return the table with columns for LOST and SAFE in front. Each leads to itself."""
    return np.hstack([np.tile(np.array([LOST, SAFE], np.int32), (len(table), 1)), table])


def _slices(ends: np.ndarray) -> list[slice]:
    return [slice(*pair) for pair in pairwise(_DECIDED + ends)]


def _end_components(outcomes: Numbers, choices: Numbers) -> Indices:
    """Return a number for each state, shared by those in one end component.

    An end component is a set of states between which the car can move at no risk. All of it is
    worth as much as its best exit; sweeps alone would need thousands of rounds to find that. SAFE
    is given an edge to every state, so its component is all the states that win with probability 1.
    """
    first_afterstate = choices.shape[1]  # states, then afterstates, are the nodes of one graph
    nodes = first_afterstate + outcomes.shape[1]
    kept = (outcomes != LOST).all(axis=0)
    usable = kept[choices]
    chosen, states = choices[usable], np.nonzero(usable)[1]
    while True:
        afterstates, live = np.flatnonzero(kept), kept[chosen]
        chosen, states, results = chosen[live], states[live], outcomes[:, afterstates]
        members = np.flatnonzero(np.bincount(results.ravel()))
        tails = np.r_[
            states,
            np.tile(first_afterstate + afterstates, len(results)),
            np.full_like(members, SAFE),
        ]
        heads = np.r_[first_afterstate + chosen, results.ravel(), members]
        graph = coo_array((np.ones(len(tails)), (tails, heads)), (nodes, nodes))
        part = csgraph.connected_components(graph, connection="strong")[1]
        leaks = (part[results] != part[first_afterstate + afterstates]).any(axis=0)
        if not leaks.any():
            return np.unique(part[:first_afterstate], return_inverse=True)[1]
        kept[afterstates[leaks]] = False
