"""A single duel, a step at a time, for any kind of entrant."""

from collections.abc import Sequence
from typing import NamedTuple

from cornracer.challenges.duel.arena import Arena, Command
from cornracer.challenges.duel.entrant import Entrant, script_arguments
from cornracer.challenges.entrants import Forfeit
from cornracer.challenges.script import Script


class Outcome(NamedTuple):
    waypoints: tuple[int, int]
    faults: tuple[str | None, str | None] = (None, None)  # why each forfeited

    def points(self, seat: int) -> float:
        """1 for a win and a half for a draw."""
        if any(self.faults):
            return float(not self.faults[seat])
        lead = self.waypoints[seat] - self.waypoints[1 - seat]
        return 0.5 if lead == 0 else float(lead > 0)


class Bout:
    """Close it, to end its users' files' processes. `restart` reuses them for the next duel."""

    def __init__(self, pair: Sequence[Entrant], seed: Sequence[int]) -> None:
        self.pair = pair
        self._scripts = [Script(entrant.script) if entrant.script else None for entrant in pair]
        self.restart(seed)

    def restart(self, seed: Sequence[int]) -> None:
        self.arena = Arena([seed])
        self._faults: list[str | None] = [None, None]

    @property
    def is_over(self) -> bool:
        return self.arena.is_over or any(self._faults)

    @property
    def outcome(self) -> Outcome:
        """As it stands."""
        first, second = self.arena.scores.ravel().tolist()
        return Outcome((first, second), (self._faults[0], self._faults[1]))

    def step(self, keys: Command = (0.0, 0.0)) -> None:
        """`keys` is the command of the person at the keyboard, if one takes part."""
        commands = [self._command(seat, keys) for seat in (0, 1)]
        if not any(self._faults):
            self.arena.step(commands)

    def close(self) -> None:
        for script in filter(None, self._scripts):
            script.close()

    def _command(self, seat: int, keys: Command) -> Command:
        driver, script = self.pair[seat].driver, self._scripts[seat]
        if not script:
            return driver(self.arena.view(seat)) if driver else keys
        try:
            if self.arena.steps == 0:
                script.begin()
            return script.plan(*script_arguments(self.arena.view(seat)))
        except Forfeit as fault:
            self._faults[seat] = str(fault)
            return keys
