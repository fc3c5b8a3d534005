"""A round robin of duels, and its table."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from cornracer.base.errors import CornRacerError
from cornracer.challenges.duel.arena import Arena, Driver
from cornracer.challenges.duel.entrant import DriverLike, Entrant, entrants_of, with_rivals
from cornracer.challenges.duel.single_duel import Outcome, SingleDuel
from cornracer.challenges.entrants import check_seed
from cornracer.store.home import Home

ROUNDS, MAX_ROUNDS = 20, 100_000
DUELS_AT_A_TIME = 400


class Standing(NamedTuple):
    """One driver's row in the tournament table."""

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
    """A round robin, in which each pair of entrants plays `rounds` duels.

    Every pair gets the same waypoints and noise in the same round.
    """

    def __init__(self, entrants: Sequence[Entrant], rounds: int = ROUNDS, seed: int = 0) -> None:
        if not 1 <= rounds <= MAX_ROUNDS:
            raise CornRacerError(f"The number of rounds must be 1 to {MAX_ROUNDS:,}, not {rounds}.")
        check_seed(seed)
        self.entrants, self.rounds, self.seed = list(entrants), rounds, seed
        self.matches = [Match(pair) for pair in combinations(entrants, 2)]

    @property
    def next_match(self) -> Match | None:
        """The first match that has duels left, or None."""
        return next((match for match in self.matches if len(match.outcomes) < self.rounds), None)

    @property
    def is_over(self) -> bool:
        """Whether every duel has been played."""
        return self.next_match is None

    @property
    def duels(self) -> int:
        """The number of duels in the whole tournament."""
        return self.rounds * len(self.matches)

    @property
    def played(self) -> int:
        """The number of duels played so far."""
        return sum(len(match.outcomes) for match in self.matches)

    @property
    def progress(self) -> str:
        """A phrase that says how many duels have been played."""
        return f"After duel {self.played} of {self.duels}"

    def again(self) -> "Tournament":
        """Return a new tournament of the same entrants, with the next seed."""
        return Tournament(self.entrants, self.rounds, (self.seed + 1) % 2**32)

    def copy(self) -> "Tournament":
        """Return a copy that can be played on without changing this tournament."""
        twin = Tournament(self.entrants, self.rounds, self.seed)
        twin.matches = [Match(match.pair, list(match.outcomes)) for match in self.matches]
        return twin

    def next_duel(self, match: Match) -> SingleDuel:
        """Return the match's next duel, ready to be played a step at a time."""
        return SingleDuel(match.pair, (self.seed, len(match.outcomes)))

    def record(self, match: Match, outcome: Outcome) -> None:
        """Add a duel's outcome to its match. A forfeit also decides the match's other duels."""
        match.outcomes.append(outcome)
        if any(outcome.faults):
            left = self.rounds - len(match.outcomes)
            match.outcomes += [Outcome((0, 0), outcome.faults)] * left

    def finish(self) -> "Tournament":
        """Play every remaining duel, and return this tournament."""
        if any(entrant.is_human for entrant in self.entrants):
            raise CornRacerError("`me` drives in the window, so it cannot duel headless.")
        self.play_unattended()
        return self

    def play_unattended(self, keep_going: Callable[[], bool] = lambda: True) -> None:
        """Play every duel in which the user has no part, for as long as `keep_going()` is true."""
        for match in self.matches:
            first, second = match.pair
            if first.driver and second.driver:
                self._play_in_batches(match, first.driver, second.driver, keep_going)
            elif not (first.is_human or second.is_human):
                self._play_step_by_step(match, keep_going)

    @property
    def table(self) -> list[Standing]:
        """The standings, best first: by points, then waypoints."""
        rows = (_standing(entrant, self.matches) for entrant in self.entrants)
        return sorted(rows, key=lambda row: (-row.points, -row.waypoints))

    def fields(self) -> dict[str, Any]:
        """Return the table, the matches and the forfeits, as `--json` prints them."""
        matches = [[_standing(e, [match])._asdict() for e in match.pair] for match in self.matches]
        table = [row._asdict() for row in self.table]
        return {"table": table, "matches": matches, "forfeits": self.forfeits()}

    def rows(self) -> list[list[str]]:
        """Return the headings and then each driver's row, as text."""
        return [["place", *Standing._fields]] + [
            [str(place), row.driver, f"{row.points:g}", *map(str, row[2:])]
            for place, row in enumerate(self.table, 1)
        ]

    def forfeits(self) -> list[str]:
        """Return a sentence for each forfeit, with its rival and cause."""
        return [
            f"{match.pair[player].name} forfeits to {match.pair[1 - player].name}. {fault}"
            for match in self.matches
            for outcome in match.outcomes[-1:]
            for player, fault in enumerate(outcome.faults)
            if fault
        ]

    def _play_in_batches(
        self, match: Match, first: Driver, second: Driver, keep_going: Callable[[], bool]
    ) -> None:
        while (
            rounds := range(len(match.outcomes), self.rounds)[:DUELS_AT_A_TIME]
        ) and keep_going():
            scores = Arena([(self.seed, n) for n in rounds]).play(first, second)
            match.outcomes += [Outcome((a, b)) for a, b in scores[:, 0].T.tolist()]

    def _play_step_by_step(self, match: Match, keep_going: Callable[[], bool]) -> None:
        with closing(self.next_duel(match)) as current:
            while len(match.outcomes) < self.rounds and keep_going():
                current.step()
                if current.is_over:
                    self.record(match, current.outcome)
                    current.restart((self.seed, len(match.outcomes)))


def _standing(entrant: Entrant, matches: Sequence[Match]) -> Standing:
    played = [
        (outcome, match.pair.index(entrant))
        for match in matches
        if entrant in match.pair
        for outcome in match.outcomes
    ]
    points = [outcome.points(player) for outcome, player in played]
    waypoints = sum(outcome.waypoints[player] for outcome, player in played)
    wins, draws, losses = map(points.count, (1, 0.5, 0))
    return Standing(entrant.name, sum(points), wins, draws, losses, waypoints)


def duel(
    drivers: Sequence[DriverLike] = (),
    rounds: int = ROUNDS,
    *,
    seed: int = 0,
    home: Home | None = None,
) -> Tournament:
    """Play a round robin to its end and return it.

    A driver is a duelist, its name or path, "heuristic", "fuzzy", or the path of a .py file.
    docs/race-day.md describes every argument.
    """
    return Tournament(entrants_of(with_rivals(drivers), home or Home()), rounds, seed).finish()
