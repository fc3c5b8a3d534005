"""A game's position, summed up for a person who has to choose."""

from typing import NamedTuple

from cornracer.challenges.grid_race.game import Game, Result, Turn
from cornracer.challenges.grid_race.rules import ERRORS, REST, Pair, plus
from cornracer.challenges.grid_race.strategy import State


class Offer(NamedTuple):
    velocity: Pair
    aim: Pair
    moves: int | None  # to a certain win, this one included
    odds: float | None  # against the random opponent; given only where no move is safe

    @property
    def landings(self) -> list[Pair]:
        return [self.aim] if self.velocity == REST else [plus(self.aim, e) for e in ERRORS]


class Outlook(NamedTuple):
    turns: tuple[Turn, ...]
    state: State
    result: Result | None
    ending: str
    moves_left: int | None
    odds: float
    offers: list[Offer]


def outlook_of(game: Game) -> Outlook:
    """The first position without a safe win takes a while: the odds are worked out then."""
    state, strategy = game.state, game.strategy
    if game.result:
        return Outlook(tuple(game.turns), state, game.result, game.ending, None, game.won, [])
    safe = strategy.safe_moves(state)
    odds = {} if safe else strategy.odds_by_velocity(state)
    offers = [Offer(v, plus(state.place, v), safe.get(v), odds.get(v)) for v in state.velocities()]
    left, best = strategy.moves_left(state), strategy.odds(state)
    return Outlook(tuple(game.turns), state, None, "", left, best, offers)
