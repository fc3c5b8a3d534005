"""A round robin of duels, and its table."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from cornracer.base.errors import CornRacerError
from cornracer.challenges.duel.arena import Arena, Driver
from cornracer.challenges.duel.bout import Bout, Outcome
from cornracer.challenges.duel.entrant import DriverLike, Entrant, entrants_of, with_rivals
from cornracer.challenges.entrants import check_seed
from cornracer.store.home import Home

ROUNDS, MAX_ROUNDS = 20, 100_000
DUELS_AT_A_TIME = 400


class Standing(NamedTuple):
    driver: str
    points: float
    wins: int
    draws: int
    losses: int
    waypoints: int


@dataclass
class Match:
    """All the duels between two entrants."""

    pair: tuple[Entrant, Entrant]
    outcomes: list[Outcome] = field(default_factory=list)


class Tournament:
    """Every match plays the same waypoints and noise in the same round."""

    def __init__(self, entrants: Sequence[Entrant], rounds: int = ROUNDS, seed: int = 0) -> None:
        if not 1 <= rounds <= MAX_ROUNDS:
            raise CornRacerError(f"The number of rounds must be 1 to {MAX_ROUNDS:,}, not {rounds}.")
        check_seed(seed)
        self.entrants, self.rounds, self.seed = list(entrants), rounds, seed
        self.matches = [Match(pair) for pair in combinations(entrants, 2)]

    @property
    def next_match(self) -> Match | None:
        return next((match for match in self.matches if len(match.outcomes) < self.rounds), None)

    @property
    def is_over(self) -> bool:
        return self.next_match is None

    @property
    def duels(self) -> int:
        return self.rounds * len(self.matches)

    @property
    def played(self) -> int:
        return sum(len(match.outcomes) for match in self.matches)

    @property
    def progress(self) -> str:
        return f"After duel {self.played} of {self.duels}"

    def again(self) -> "Tournament":
        """The same entrants, with new waypoints."""
        return Tournament(self.entrants, self.rounds, (self.seed + 1) % 2**32)

    def copy(self) -> "Tournament":
        twin = Tournament(self.entrants, self.rounds, self.seed)
        twin.matches = [Match(match.pair, list(match.outcomes)) for match in self.matches]
        return twin

    def next_bout(self, match: Match) -> Bout:
        return Bout(match.pair, (self.seed, len(match.outcomes)))

    def record(self, match: Match, outcome: Outcome) -> None:
        """A forfeit stands for the rest of the match too."""
        match.outcomes.append(outcome)
        if any(outcome.faults):
            left = self.rounds - len(match.outcomes)
            match.outcomes += [Outcome((0, 0), outcome.faults)] * left

    def finish(self) -> "Tournament":
        """Play every duel that is left."""
        if any(entrant.is_human for entrant in self.entrants):
            raise CornRacerError("`me` drives in the window, so it cannot duel headless.")
        self.play_unattended()
        return self

    def play_unattended(self, go_on: Callable[[], bool] = lambda: True) -> None:
        """Play every duel that needs nobody at the keys, or until `go_on` says no."""
        for match in self.matches:
            first, second = match.pair
            if first.driver and second.driver:
                self._play_in_batches(match, first.driver, second.driver, go_on)
            elif not (first.is_human or second.is_human):
                self._play_step_by_step(match, go_on)

    @property
    def table(self) -> list[Standing]:
        """Best first: by points, then waypoints."""
        rows = (_standing(entrant, self.matches) for entrant in self.entrants)
        return sorted(rows, key=lambda row: (-row.points, -row.waypoints))

    def fields(self) -> dict[str, Any]:
        """For JSON."""
        matches = [[_standing(e, [match])._asdict() for e in match.pair] for match in self.matches]
        table = [row._asdict() for row in self.table]
        return {"table": table, "matches": matches, "forfeits": self.forfeits()}

    def rows(self) -> list[list[str]]:
        """The table as text, under its headings."""
        return [["place", *Standing._fields]] + [
            [str(place), row.driver, f"{row.points:g}", *map(str, row[2:])]
            for place, row in enumerate(self.table, 1)
        ]

    def forfeits(self) -> list[str]:
        return [
            f"{match.pair[seat].name} forfeits to {match.pair[1 - seat].name}. {fault}"
            for match in self.matches
            for outcome in match.outcomes[-1:]
            for seat, fault in enumerate(outcome.faults)
            if fault
        ]

    def _play_in_batches(
        self, match: Match, first: Driver, second: Driver, go_on: Callable[[], bool]
    ) -> None:
        while (rounds := range(len(match.outcomes), self.rounds)[:DUELS_AT_A_TIME]) and go_on():
            scores = Arena([(self.seed, n) for n in rounds]).play(first, second)
            match.outcomes += [Outcome((a, b)) for a, b in scores[:, 0].T.tolist()]

    def _play_step_by_step(self, match: Match, go_on: Callable[[], bool]) -> None:
        with closing(self.next_bout(match)) as bout:
            while len(match.outcomes) < self.rounds and go_on():
                bout.step()
                if bout.is_over:
                    self.record(match, bout.outcome)
                    bout.restart((self.seed, len(match.outcomes)))


def _standing(entrant: Entrant, matches: Sequence[Match]) -> Standing:
    played = [
        (outcome, match.pair.index(entrant))
        for match in matches
        if entrant in match.pair
        for outcome in match.outcomes
    ]
    points = [outcome.points(seat) for outcome, seat in played]
    waypoints = sum(outcome.waypoints[seat] for outcome, seat in played)
    wins, draws, losses = map(points.count, (1, 0.5, 0))
    return Standing(entrant.name, sum(points), wins, draws, losses, waypoints)


def duel(
    drivers: Sequence[DriverLike] = (),
    rounds: int = ROUNDS,
    *,
    seed: int = 0,
    home: Home | None = None,
) -> Tournament:
    """Play a round robin. A driver is a duelist, "heuristic", "fuzzy", or a .py file's path."""
    return Tournament(entrants_of(with_rivals(drivers), home or Home()), rounds, seed).finish()
