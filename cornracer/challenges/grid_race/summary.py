"""A summary of a game's position, for a person who has to choose a move."""

from typing import NamedTuple

from cornracer.challenges.grid_race.game import Game, Result, Turn
from cornracer.challenges.grid_race.rules import ERRORS, REST, Pair, plus
from cornracer.challenges.grid_race.strategy import State


class Choice(NamedTuple):
    """One velocity that the driver may choose, and what it is worth."""

    velocity: Pair
    aim: Pair
    moves: int | None  # to a certain win, this one included
    odds: float | None  # against the random opponent; given only where no move is safe

    @property
    def landings(self) -> list[Pair]:
        """The positions at which the move can end, one for each error."""
        return [self.aim] if self.velocity == REST else [plus(self.aim, e) for e in ERRORS]


class GameSummary(NamedTuple):
    """An unchanging snapshot of a game, with the moves that are open to the driver."""

    turns: tuple[Turn, ...]
    state: State
    result: Result | None
    ending: str
    moves_left: int | None
    odds: float
    choices: list[Choice]


def summarise(game: Game) -> GameSummary:
    """Return a summary of the game as it stands.

    The first position without a safe win is slow, because value iteration runs then.
    """
    state, strategy = game.state, game.strategy
    if game.result:
        return GameSummary(tuple(game.turns), state, game.result, game.ending, None, game.won, [])
    safe = strategy.safe_moves(state)
    odds = {} if safe else strategy.odds_by_velocity(state)
    choices = [
        Choice(v, plus(state.position, v), safe.get(v), odds.get(v)) for v in state.velocities()
    ]
    left, best = strategy.moves_left(state), strategy.odds(state)
    return GameSummary(tuple(game.turns), state, None, "", left, best, choices)
