"""A solved problem: what each move is worth, and which to play."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cornracer.base.text import counted
from cornracer.challenges.grid_race.problem import Problem
from cornracer.challenges.grid_race.retrograde import NEVER, retrograde_analysis
from cornracer.challenges.grid_race.rules import CHANGES, ERRORS, REST, Pair, plus
from cornracer.challenges.grid_race.state_space import NOWHERE, Numbers, StateSpace

if TYPE_CHECKING:
    from cornracer.challenges.grid_race.value_iteration import Odds


class State(NamedTuple):
    """The car's position, and the velocity that it arrived with, in squares."""

    position: Pair
    velocity: Pair = REST

    def velocities(self) -> list[Pair]:
        """Return the 25 velocities that the driver may choose next."""
        return [plus(self.velocity, change) for change in CHANGES]


def percent(odds: float) -> str:
    """Return a probability as a percentage. Only a certainty reads as 0% or 100%."""
    if 0 < odds < 0.001:
        return "<0.1%"
    return f"{odds:.0%}" if odds in (0, 1) else f"{min(odds, 0.999):.1%}"


class Strategy:
    """The optimal policy for a problem, with the value of every state."""

    def __init__(self, problem: Problem) -> None:
        problem.check()
        self.problem, self._space = problem, StateSpace(problem)
        self._safe = retrograde_analysis(self._space, errors_needed=len(ERRORS))

    @property
    def worst_case_moves(self) -> int | None:
        """The fewest moves that win whatever the opponent does; None without a safe win."""
        return self.moves_left(State(self.problem.start))

    @property
    def win_odds(self) -> float:
        """The probability of winning from the start against the random opponent."""
        return self.odds(State(self.problem.start))

    @property
    def verdict(self) -> str:
        """A sentence that says whether and how soon the problem can be won."""
        if moves := self.worst_case_moves:
            return f"Wins in {counted(moves, 'move')} at most, whatever the opponent does."
        if self.win_odds == 0:
            return "The finish cannot be reached, even with luck."
        return f"No safe win exists. Best odds with a random opponent: {percent(self.win_odds)}."

    def moves_left(self, state: State) -> int | None:
        """Return the worst-case moves from a state to a win, or None without a safe win."""
        return int(self._safe.moves[self._space.number(*state)]) or None

    def odds(self, state: State) -> float:
        """Return the probability of winning from a state against the random opponent."""
        return 1.0 if self.moves_left(state) else max(self.odds_by_velocity(state).values())

    def safe_moves(self, state: State) -> dict[Pair, int]:
        """Return each velocity that keeps a safe win, with the worst-case moves from here."""
        if not self.moves_left(state):
            return {}
        afterstates, velocities = self._afterstates(state), state.velocities()
        usable = np.flatnonzero(afterstates != NOWHERE)
        after = self._safe.moves[self._space.outcomes(afterstates[usable])].T.tolist()
        safe = {
            velocities[i]: 1 + max(moves)
            for i, moves in zip(usable, after, strict=True)
            if NEVER not in moves
        }
        if REST in safe and self.problem.at_finish(state.position):
            safe[REST] = 1
        return safe

    def odds_by_velocity(self, state: State) -> dict[Pair, float]:
        """Return the probability of winning against the random opponent after each velocity."""
        odds = np.minimum(self._odds.of_afterstates(self._afterstates(state)), 1.0)
        return dict(zip(state.velocities(), odds.tolist(), strict=True))

    def choose(self, state: State) -> Pair:
        """Return the velocity that wins soonest for certain or, if none does, has the best odds."""
        if safe := self.safe_moves(state):
            return min(safe, key=safe.__getitem__)
        if not self._odds.of_afterstates(afterstates := self._afterstates(state)).any():
            return min(state.velocities(), key=lambda v: v[0] ** 2 + v[1] ** 2)
        return state.velocities()[self._odds.best_of(afterstates)]

    @cached_property
    def _odds(self) -> "Odds":
        from cornracer.challenges.grid_race.value_iteration import Odds

        return Odds(self._space, self._safe)

    def _afterstates(self, state: State) -> Numbers:
        numbers = [self._space.number(state.position, v) for v in state.velocities()]
        return np.array(numbers, np.int32)
