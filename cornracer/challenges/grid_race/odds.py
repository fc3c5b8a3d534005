"""The best odds against the random opponent, by value iteration."""

from collections.abc import Iterable
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csgraph

from cornracer.base.errors import CornRacerError
from cornracer.challenges.grid_race.board import Board, Numbers
from cornracer.challenges.grid_race.retreat import NEVER, Retreat, retreat
from cornracer.track.line import Array

Indices = NDArray[np.intp]

MAX_UNDECIDED = 2_000_000
# The first two aims and the first two states stand for all that are decided.
LOST, SAFE, _DECIDED = 0, 1, 2
_SETTLED = 1e-9  # relative change in a sweep
_EQUAL = 1e-7  # odds closer than this, relatively, count as the same
_PATIENCE = 0.98  # what a win is worth for coming one move later
_HASTE_SWEEPS = 10


class Odds:
    """Renumbers the undecided aims and states, nearest the finish first, and values them."""

    def __init__(self, board: Board, safe: Retreat) -> None:
        hope = retreat(board, errors_needed=1)
        self._board, self._aim_ids = board, np.zeros(board.size, np.int32)
        for aims in safe.aims:
            self._aim_ids[aims] = SAFE
        levels = [aims[self._aim_ids[aims] != SAFE] for aims in hope.aims]
        aims = np.concatenate(levels)
        if len(aims) > MAX_UNDECIDED:
            raise CornRacerError(
                f"The odds depend on {len(aims):,} risky moves; the limit is {MAX_UNDECIDED:,}."
            )
        self._aim_ids[aims] = _DECIDED + np.arange(len(aims))
        outcomes = board.outcomes(aims)
        states, state_ids = _undecided(outcomes, safe, hope)

        self._outcomes = _after_decided(state_ids.take(outcomes))
        self._choices = _after_decided(self._aim_ids.take(board.choices(states)))
        aim_ends = np.cumsum([0, *map(len, levels)])
        state_ends = np.searchsorted(hope.moves[states], np.arange(len(aim_ends)), "right")
        self._levels = list(zip(_slices(aim_ends), _slices(state_ends), strict=True))
        self._odds = self._best_odds()
        self._haste = self._hastened()

    def of_aims(self, aims: Numbers) -> Array:
        return self._odds[self._aim_ids[aims]]

    def best_of(self, aims: Numbers) -> int:
        """The index of an aim with the best odds that also gets on with the race."""
        ids = self._aim_ids[aims]
        return int(np.argmax(np.where(self._are_best(ids), self._haste[ids], -1)))

    def _best_odds(self) -> Array:
        havens = _havens(self._outcomes, self._choices)
        sweep = _Sweep(self._outcomes, self._choices, self._levels, 1.0, havens)
        while moving := sweep.run(range(len(self._levels))):
            while moving:  # most levels settle long before the last few
                moving = sweep.run(moving)
        return sweep.aims

    def _hastened(self) -> Array:
        """Standing still keeps the best odds too, so the best aims are valued again with a late
        win worth less. These values only rise, so the choice by them never goes round for ever."""
        best = np.where(self._are_best(self._choices), self._choices, LOST)
        sweep = _Sweep(self._outcomes, best, self._levels, _PATIENCE, np.arange(best.shape[1]))
        valued = 0
        for sweeps in count(1):
            sweep.run(range(len(self._levels)))
            before, valued = valued, int(np.count_nonzero(sweep.states))
            if sweeps >= _HASTE_SWEEPS and valued == before:
                break
        return sweep.aims

    def _are_best(self, ids: Numbers) -> NDArray[np.bool_]:
        odds = self._odds.take(ids)
        return odds >= odds.max(axis=0) * (1 - _EQUAL)


class _Sweep:
    """An aim is worth `keep` times the mean of its outcomes, and a state the most of its choices.

    States with the same entry in `slots` share one value, the greatest of theirs.
    """

    def __init__(
        self,
        outcomes: Numbers,
        choices: Numbers,
        levels: list[tuple[slice, slice]],
        keep: float,
        slots: Indices,
    ) -> None:
        self.aims, self.states = np.zeros(outcomes.shape[1]), np.zeros(len(slots))
        self.aims[SAFE] = self.states[slots[SAFE]] = 1.0
        self._share = keep / len(outcomes)
        self._steps = [
            (aims, slots[outcomes[:, aims]], slots[states], choices[:, states].astype(np.intp))
            for aims, states in levels
        ]

    def run(self, levels: Iterable[int]) -> list[int]:
        """Returns the levels that have not settled."""
        return [level for level in levels if self._raise(*self._steps[level])]

    def _raise(self, aims: slice, outcomes: Indices, slots: Indices, choices: Indices) -> bool:
        means = self.states.take(outcomes).sum(axis=0) * self._share
        rose = (means > self.aims[aims] * (1 + _SETTLED)).any()
        self.aims[aims] = means
        np.maximum.at(self.states, slots, self.aims.take(choices).max(axis=0))
        return bool(rose)


def _undecided(outcomes: Numbers, safe: Retreat, hope: Retreat) -> tuple[Numbers, Numbers]:
    """The undecided among `outcomes`, and the new number of each outcome on the board."""
    met = np.zeros(len(safe.moves), bool)
    met[outcomes] = True
    states, ids = np.flatnonzero(met).astype(np.int32), np.zeros(len(met), np.int32)
    ids[states[safe.moves[states] != NEVER]] = SAFE
    states = states[(safe.moves[states] == NEVER) & (hope.moves[states] != NEVER)]
    states = states[np.argsort(hope.moves[states], kind="stable")]
    ids[states] = _DECIDED + np.arange(len(states))
    return states, ids


def _after_decided(table: Numbers) -> Numbers:
    """LOST and SAFE each lead to themselves."""
    return np.hstack([np.tile(np.array([LOST, SAFE], np.int32), (len(table), 1)), table])


def _slices(ends: np.ndarray) -> list[slice]:
    return [slice(*pair) for pair in pairwise(_DECIDED + ends)]


def _havens(outcomes: Numbers, choices: Numbers) -> Indices:
    """A number for each state, shared by those in one end component.

    Within such a haven the car can wander anywhere at no risk, so all of it is worth its best
    way out; sweeps alone would need thousands of rounds to find that. SAFE is made to lead
    everywhere, so its own haven is all the states from which patience is sure to win.
    """
    first_aim = choices.shape[1]  # states, then aims, are the nodes of one graph
    nodes = first_aim + outcomes.shape[1]
    kept = (outcomes != LOST).all(axis=0)
    usable = kept[choices]
    chosen, states = choices[usable], np.nonzero(usable)[1]
    while True:
        aims, live = np.flatnonzero(kept), kept[chosen]
        chosen, states, results = chosen[live], states[live], outcomes[:, aims]
        members = np.flatnonzero(np.bincount(results.ravel()))
        tails = np.r_[states, np.tile(first_aim + aims, len(results)), np.full_like(members, SAFE)]
        heads = np.r_[first_aim + chosen, results.ravel(), members]
        graph = coo_array((np.ones(len(tails)), (tails, heads)), (nodes, nodes))
        part = csgraph.connected_components(graph, connection="strong")[1]
        leaks = (part[results] != part[first_aim + aims]).any(axis=0)
        if not leaks.any():
            return np.unique(part[:first_aim], return_inverse=True)[1]
        kept[aims[leaks]] = False
