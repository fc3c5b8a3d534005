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
    """How a game ended."""

    WON = "won"
    CRASHED = "crashed"
    HELD_OFF = "held off"  # a state has repeated, so the opponent can delay for ever
    HOPELESS = "hopeless"  # no run of luck would win


_ENDINGS = {
    Result.WON: "Won in {}.",
    Result.CRASHED: "Crashed after {}.",
    Result.HELD_OFF: "Held off after {}: the opponent can repeat this for ever.",
    Result.HOPELESS: "Gave up after {}: no luck would reach the finish.",
}


class Turn(NamedTuple):
    """One move: where it began, the velocity that the driver chose, and the opponent's error."""

    origin: Pair
    velocity: Pair
    error: Pair

    @property
    def aim(self) -> Pair:
        """The position that the move would reach without an error."""
        return plus(self.origin, self.velocity)

    @property
    def landing(self) -> State:
        """The state that the move did reach."""
        return State(plus(self.aim, self.error), self.velocity)


class Game:
    """A race against one opponent, with its `turns` so far and, at the end, its `result`."""

    def __init__(
        self, strategy: Strategy, opponent: OpponentName = "random", seed: int = 0
    ) -> None:
        if opponent not in _PREFERENCES:
            raise CornRacerError(f"The opponent must be {', '.join(_PREFERENCES)}, not {opponent}.")
        self.strategy, self.problem, self.opponent = strategy, strategy.problem, opponent
        self.turns: list[Turn] = []
        self.result: Result | None = None
        self._random = random.Random(seed)
        self._played_from: set[State] = set()  # by the strategy, since the user's last move

    @property
    def state(self) -> State:
        """The car's present position and velocity."""
        return self.turns[-1].landing if self.turns else State(self.problem.start)

    @property
    def won(self) -> bool:
        """Whether the car has stopped at the finish."""
        return self.result is Result.WON

    @property
    def moves(self) -> int:
        """The number of moves played."""
        return len(self.turns)

    @property
    def ending(self) -> str:
        """A sentence that states the result; empty until there is one."""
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
        """Let the strategy play to the end, and return this game."""
        while not self.result:
            self.step()
        return self

    def undo(self) -> None:
        """Take back the last move."""
        del self.turns[-1:]
        self.result = None
        self._played_from.clear()

    def _play(self, velocity: Pair) -> None:
        turn = Turn(self.state.position, velocity, REST)
        if velocity != REST:
            turn = self._with_error(turn)
        self.turns.append(turn)
        if self.problem.crashes(turn.origin, turn.landing.position):
            self.result = Result.CRASHED
        elif velocity == REST and self.problem.at_finish(turn.origin):
            self.result = Result.WON

    def _with_error(self, turn: Turn) -> Turn:
        turns = [turn._replace(error=error) for error in ERRORS]
        preference = _PREFERENCES[self.opponent]
        if preference is None:
            return self._random.choice(turns)
        crashes = (t for t in turns if self.problem.crashes(t.origin, t.landing.position))
        return next(crashes, None) or max(turns, key=lambda t: preference(self.strategy, t.landing))


def _nearness_to_wall(strategy: Strategy, state: State) -> tuple[float, ...]:
    return (-strategy.problem.wall_distance(state.position),)


def _difficulty(strategy: Strategy, state: State) -> tuple[float, ...]:
    """Return a key that is highest for a state with no safe win, and next for the slowest win."""
    moves = strategy.moves_left(state)
    return (moves,) if moves else (math.inf, -round(strategy.odds(state), 6))


# Each opponent's sort key for the states that a move can reach; it picks the highest. Both hostile
# opponents take a crash first, if there is one.
_PREFERENCES: dict[OpponentName, Callable[[Strategy, State], tuple[float, ...]] | None] = {
    "random": None,
    "wall": _nearness_to_wall,
    "perfect": _difficulty,
}
