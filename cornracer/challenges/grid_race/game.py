"""One race, turn by turn, and the three opponents."""

import math
import random
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from cornracer.base.errors import CornRacerError
from cornracer.base.text import counted
from cornracer.challenges.grid_race.rules import ERRORS, REST, OpponentName, Pair, plus
from cornracer.challenges.grid_race.strategy import State, Strategy

MAX_MOVES = 100_000


class Result(StrEnum):
    WON = "won"
    CRASHED = "crashed"
    HELD_OFF = "held off"  # the race has come round to where it was, and always will
    HOPELESS = "hopeless"  # no run of luck would win


_ENDINGS = {
    Result.WON: "Won in {}.",
    Result.CRASHED: "Crashed after {}.",
    Result.HELD_OFF: "Held off after {}: the opponent can repeat this for ever.",
    Result.HOPELESS: "Gave up after {}: no luck would reach the finish.",
}


class Turn(NamedTuple):
    origin: Pair
    velocity: Pair
    error: Pair

    @property
    def aim(self) -> Pair:
        return plus(self.origin, self.velocity)

    @property
    def landing(self) -> State:
        return State(plus(self.aim, self.error), self.velocity)


class Game:
    def __init__(
        self, strategy: Strategy, opponent: OpponentName = "random", seed: int = 0
    ) -> None:
        if opponent not in _MALICE:
            raise CornRacerError(f"The opponent must be {', '.join(_MALICE)}, not {opponent}.")
        self.strategy, self.problem, self.opponent = strategy, strategy.problem, opponent
        self.turns: list[Turn] = []
        self.result: Result | None = None
        self._random = random.Random(seed)
        self._played_from: set[State] = set()  # by the strategy, since the user's last move

    @property
    def state(self) -> State:
        return self.turns[-1].landing if self.turns else State(self.problem.start)

    @property
    def won(self) -> bool:
        return self.result is Result.WON

    @property
    def moves(self) -> int:
        return len(self.turns)

    @property
    def ending(self) -> str:
        """The result in words, once there is one."""
        return _ENDINGS[self.result].format(counted(self.moves, "move")) if self.result else ""

    def move(self, velocity: Pair) -> None:
        """Play the user's choice."""
        if self.result or velocity not in self.state.velocities():
            raise CornRacerError(f"The car cannot take the velocity {velocity} now.")
        self._played_from.clear()
        self._play(velocity)

    def step(self) -> None:
        """Play the strategy's choice, or end a race that it cannot end by moving."""
        state = self.state
        repeats = self.opponent != "random" and state in self._played_from
        if state.velocity == REST and self.strategy.odds(state) == 0:
            self.result = Result.HOPELESS
        elif repeats or self.moves >= MAX_MOVES:
            self.result = Result.HELD_OFF
        else:
            self._played_from.add(state)
            self._play(self.strategy.choose(state))

    def finish(self) -> "Game":
        while not self.result:
            self.step()
        return self

    def undo(self) -> None:
        del self.turns[-1:]
        self.result = None
        self._played_from.clear()

    def _play(self, velocity: Pair) -> None:
        turn = Turn(self.state.place, velocity, REST)
        if velocity != REST:
            turn = self._spoilt(turn)
        self.turns.append(turn)
        if self.problem.crashes(turn.origin, turn.landing.place):
            self.result = Result.CRASHED
        elif velocity == REST and self.problem.at_finish(turn.origin):
            self.result = Result.WON

    def _spoilt(self, turn: Turn) -> Turn:
        turns, malice = [turn._replace(error=error) for error in ERRORS], _MALICE[self.opponent]
        if malice is None:
            return self._random.choice(turns)
        crashes = (t for t in turns if self.problem.crashes(t.origin, t.landing.place))
        return next(crashes, None) or max(turns, key=lambda t: malice(self.strategy, t.landing))


def _nearness_to_wall(strategy: Strategy, state: State) -> tuple[float, ...]:
    return (-strategy.problem.wall_distance(state.place),)


def _harm(strategy: Strategy, state: State) -> tuple[float, ...]:
    """Deny a safe win if that can be done, and otherwise delay it the longest."""
    moves = strategy.moves_left(state)
    return (moves,) if moves else (math.inf, -round(strategy.odds(state), 6))


# How much each opponent likes a landing. Those with likings take any crash that is on offer.
_MALICE: dict[OpponentName, Callable[[Strategy, State], tuple[float, ...]] | None] = {
    "random": None,
    "wall": _nearness_to_wall,
    "perfect": _harm,
}
