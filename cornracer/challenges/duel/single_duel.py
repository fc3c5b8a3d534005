"""A single duel, a step at a time, for any kind of entrant."""

from collections.abc import Sequence
from typing import NamedTuple

from cornracer.challenges.duel.arena import Arena, Command
from cornracer.challenges.duel.entrant import Entrant, script_arguments
from cornracer.challenges.entrants import Forfeit
from cornracer.challenges.script import ScriptProcess


class Outcome(NamedTuple):
    """The result of one duel: each player's waypoints and, if it forfeited, the cause."""

    waypoints: tuple[int, int]
    faults: tuple[str | None, str | None] = (None, None)  # why each forfeited

    def points(self, player: int) -> float:
        """Return a player's points: 1 for a win, 0.5 for a draw and 0 for a loss."""
        if any(self.faults):
            return float(not self.faults[player])
        lead = self.waypoints[player] - self.waypoints[1 - player]
        return 0.5 if lead == 0 else float(lead > 0)


class SingleDuel:
    """One duel between two entrants, played a step at a time.

    Close it to end the processes of users' files. `restart` reuses them for the next duel.
    """

    def __init__(self, pair: Sequence[Entrant], seed: Sequence[int]) -> None:
        self.pair = pair
        self._scripts = [
            ScriptProcess(entrant.script) if entrant.script else None for entrant in pair
        ]
        self.restart(seed)

    def restart(self, seed: Sequence[int]) -> None:
        """Begin a new duel between the same pair."""
        self.arena = Arena([seed])
        self._faults: list[str | None] = [None, None]

    @property
    def is_over(self) -> bool:
        """Whether all steps have been played, or a player has forfeited."""
        return self.arena.is_over or any(self._faults)

    @property
    def outcome(self) -> Outcome:
        """The result so far."""
        first, second = self.arena.scores.ravel().tolist()
        return Outcome((first, second), (self._faults[0], self._faults[1]))

    def step(self, keys: Command = (0.0, 0.0)) -> None:
        """Play one step. `keys` is the command of the person at the keyboard, if one takes part."""
        commands = [self._command(player, keys) for player in (0, 1)]
        if not any(self._faults):
            self.arena.step(commands)

    def close(self) -> None:
        """End the processes of users' files."""
        for script in filter(None, self._scripts):
            script.close()

    def _command(self, player: int, keys: Command) -> Command:
        driver, script = self.pair[player].driver, self._scripts[player]
        if not script:
            return driver(self.arena.observe(player)) if driver else keys
        try:
            if self.arena.steps == 0:
                script.begin()
            return script.plan(*script_arguments(self.arena.observe(player)))
        except Forfeit as fault:
            self._faults[player] = str(fault)
            return keys
