"""Working back from the finish, one move at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.challenges.grid_race.board import NOWHERE, Board, Numbers

NEVER = 0


class Retreat(NamedTuple):
    moves: NDArray[np.uint16]  # from each state to a win, or NEVER
    aims: list[Numbers]  # those that win in one move, in two, and so on


def retreat(board: Board, errors_needed: int) -> Retreat:
    """An aim wins once `errors_needed` of its nine outcomes do: 9 is a certainty, 1 a hope."""
    moves, winning = np.zeros(board.size, np.uint16), np.zeros(board.size, np.uint8)
    levels = [board.finishes()]
    winning[levels[0]] = winning[NOWHERE] = errors_needed
    while len(levels[-1]):
        states = _claim(board, levels[-1], moves, len(levels))
        levels.append(_newly_winning(board.causes(states), winning, errors_needed))
    return Retreat(moves, levels)


def _claim(board: Board, aims: Numbers, moves: NDArray[np.uint16], count: int) -> Numbers:
    """The states to which these aims are the first winning ones."""
    claimed = []
    for states in board.choices(aims):  # no row repeats a state
        claimed.append(states[moves.take(states) == NEVER])
        moves[claimed[-1]] = count
    return board.within_speed(np.concatenate(claimed))


def _newly_winning(causes: Numbers, winning: NDArray[np.uint8], needed: int) -> Numbers:
    found = []
    for row in causes:
        aims = row[winning.take(row) < needed]
        winning[aims] += 1
        found.append(aims[winning.take(aims) == needed])
    return np.sort(np.concatenate(found))
