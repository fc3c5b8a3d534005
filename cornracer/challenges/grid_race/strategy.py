"""A solved problem: what each move is worth, and which to play."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cornracer.base.text import counted
from cornracer.challenges.grid_race.board import NOWHERE, Board, Numbers
from cornracer.challenges.grid_race.problem import Problem
from cornracer.challenges.grid_race.retreat import NEVER, retreat
from cornracer.challenges.grid_race.rules import CHANGES, ERRORS, REST, Pair, plus

if TYPE_CHECKING:
    from cornracer.challenges.grid_race.odds import Odds


class State(NamedTuple):
    place: Pair
    velocity: Pair = REST

    def velocities(self) -> list[Pair]:
        """Those that the driver may choose next."""
        return [plus(self.velocity, change) for change in CHANGES]


def percent(odds: float) -> str:
    """Only a certainty reads as 0% or 100%."""
    if 0 < odds < 0.001:
        return "<0.1%"
    return f"{odds:.0%}" if odds in (0, 1) else f"{min(odds, 0.999):.1%}"


class Strategy:
    def __init__(self, problem: Problem) -> None:
        problem.check()
        self.problem, self._board = problem, Board(problem)
        self._safe = retreat(self._board, errors_needed=len(ERRORS))

    @property
    def worst_case_moves(self) -> int | None:
        """The fewest moves that win whatever the opponent does. None: there is no safe win."""
        return self.moves_left(State(self.problem.start))

    @property
    def win_odds(self) -> float:
        """Against the random opponent."""
        return self.odds(State(self.problem.start))

    @property
    def verdict(self) -> str:
        if moves := self.worst_case_moves:
            return f"Wins in {counted(moves, 'move')} at most, whatever the opponent does."
        if self.win_odds == 0:
            return "The finish cannot be reached, even with luck."
        return f"No safe win exists. Best odds with a random opponent: {percent(self.win_odds)}."

    def moves_left(self, state: State) -> int | None:
        return int(self._safe.moves[self._board.number(*state)]) or None

    def odds(self, state: State) -> float:
        return 1.0 if self.moves_left(state) else max(self.odds_by_velocity(state).values())

    def safe_moves(self, state: State) -> dict[Pair, int]:
        """Each velocity that keeps a safe win, with the worst-case moves, that one included."""
        if not self.moves_left(state):
            return {}
        aims, velocities = self._aims(state), state.velocities()
        usable = np.flatnonzero(aims != NOWHERE)
        after = self._safe.moves[self._board.outcomes(aims[usable])].T.tolist()
        safe = {
            velocities[i]: 1 + max(moves)
            for i, moves in zip(usable, after, strict=True)
            if NEVER not in moves
        }
        if REST in safe and self.problem.at_finish(state.place):
            safe[REST] = 1
        return safe

    def odds_by_velocity(self, state: State) -> dict[Pair, float]:
        odds = np.minimum(self._odds.of_aims(self._aims(state)), 1.0)
        return dict(zip(state.velocities(), odds.tolist(), strict=True))

    def choose(self, state: State) -> Pair:
        """The velocity that wins soonest for certain or, failing that, has the best odds."""
        if safe := self.safe_moves(state):
            return min(safe, key=safe.__getitem__)
        if not self._odds.of_aims(aims := self._aims(state)).any():
            return min(state.velocities(), key=lambda v: v[0] ** 2 + v[1] ** 2)
        return state.velocities()[self._odds.best_of(aims)]

    @cached_property
    def _odds(self) -> "Odds":
        from cornracer.challenges.grid_race.odds import Odds

        return Odds(self._board, self._safe)

    def _aims(self, state: State) -> Numbers:
        numbers = [self._board.number(state.place, v) for v in state.velocities()]
        return np.array(numbers, np.int32)
