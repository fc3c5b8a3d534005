"""Retrograde analysis: working back from the finish, one move at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.challenges.grid_race.state_space import NOWHERE, Numbers, StateSpace

NEVER = 0


class MovesToWin(NamedTuple):
    """The number of moves that each state needs to win."""

    moves: NDArray[np.uint16]  # (states,) from each state to a win, or NEVER
    afterstates: list[Numbers]  # the afterstates that win in one move, in two, and so on


def retrograde_analysis(space: StateSpace, errors_needed: int) -> MovesToWin:
    """Return the moves to a win, where an afterstate wins once `errors_needed` outcomes do.

    With all 9, the result is the minimax value: a win against any opponent. With 1, it is a win
    with the best luck.
    """
    moves, winning = np.zeros(space.size, np.uint16), np.zeros(space.size, np.uint8)
    levels = [space.finishes()]
    winning[levels[0]] = winning[NOWHERE] = errors_needed
    while len(levels[-1]):
        states = _newly_solved(space, levels[-1], moves, len(levels))
        levels.append(_newly_winning(space.predecessors(states), winning, errors_needed))
    return MovesToWin(moves, levels)


def _newly_solved(
    space: StateSpace, afterstates: Numbers, moves: NDArray[np.uint16], count: int
) -> Numbers:
    """Return the unsolved states that can choose these afterstates, and give them `count` moves."""
    solved = []
    for states in space.choices(afterstates):  # no row repeats a state
        solved.append(states[moves.take(states) == NEVER])
        moves[solved[-1]] = count
    return space.within_speed(np.concatenate(solved))


def _newly_winning(predecessors: Numbers, winning: NDArray[np.uint8], needed: int) -> Numbers:
    found = []
    for row in predecessors:
        afterstates = row[winning.take(row) < needed]
        winning[afterstates] += 1
        found.append(afterstates[winning.take(afterstates) == needed])
    return np.sort(np.concatenate(found))
