"""A league: the same entrants on several tracks, and the table of their points."""

import copy
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, get_args

from cornracer.base.errors import CornRacerError
from cornracer.challenges.entrants import check_seed
from cornracer.challenges.race.contact_race import ContactRace
from cornracer.challenges.race.entrant import DriverLike, Entrant, entrants_of, shared_car
from cornracer.challenges.race.racer import COUNTS, ContactRules, Racer, RaceSetup, Result
from cornracer.model.car import Car
from cornracer.model.car_file import CarLike
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.sim.heat import check_field_size
from cornracer.sim.recording import MAX_LAPS
from cornracer.store.home import Home
from cornracer.track.model import Track
from cornracer.track.readers import read_track

POINTS = (25, 18, 15, 12, 10, 8, 6, 4, 2, 1)  # by place; any later finisher gets the last


class Standing(NamedTuple):
    """One driver's row in the league table."""

    driver: str
    points: int
    wins: int
    results: list[Result]  # of each race so far

    @property
    def counts(self) -> dict[str, int]:
        """Its overtakes, contacts and wall hits in all races so far, by the names in `Result`."""
        return {name: sum(getattr(one, name) or 0 for one in self.results) for name in COUNTS}


def contact_rules(
    entrants: Sequence[Entrant], contact: bool, rules: ContactRules | None = None
) -> ContactRules | None:
    """Return the rules of contact, or None without it. The default is bump if a person drives."""
    if rules not in (None, *get_args(ContactRules)):
        raise CornRacerError(f"The rules must be strict or bump, not {rules!r}.")
    if rules and not contact:
        raise CornRacerError(f"The {rules} rules apply only to a race with contact.")
    usual: ContactRules = "bump" if any(one.is_human for one in entrants) else "strict"
    return (rules or usual) if contact else None


def points_for(result: Result, field: Sequence[Result]) -> int:
    """Return the points for a result among all results of its race.

    Only finishers score. A dead heat gives both drivers the better place.
    """
    if result.time_s is None:
        return 0
    return POINTS[min(sum(other.rank < result.rank for other in field), len(POINTS) - 1)]


class League:
    """A series of races, one on each track, with the results so far."""

    def __init__(
        self,
        entrants: Sequence[Entrant],
        tracks: Sequence[Track],
        laps: int = 1,
        conditions: Conditions = IDEAL,
        seed: int = 0,
        car: Car | None = None,
        contact: ContactRules | None = None,
    ) -> None:
        """Plan the races. The first uses `seed`, as a replay would; each later one adds 1."""
        if not tracks:
            raise CornRacerError("Name at least one track.")
        if not 1 <= laps <= MAX_LAPS:
            raise CornRacerError(f"The number of laps must be 1 to {MAX_LAPS}, not {laps}.")
        check_seed(seed)
        if contact:
            check_field_size(len(entrants))
        self.entrants, self.laps, self.car, self.contact = list(entrants), laps, car, contact
        car = shared_car(entrants, car)
        self.setups = [
            RaceSetup(track, car or track.car, laps if track.closed else 1, conditions, at, contact)
            for at, track in enumerate(tracks, seed)
        ]
        self.results: list[list[Result]] = []  # of each race so far, in the entrants' order

    @property
    def is_over(self) -> bool:
        """Whether every race has been run."""
        return len(self.results) == len(self.setups)

    @property
    def progress(self) -> str:
        """A phrase that says how many races have been run."""
        return f"After race {len(self.results)} of {len(self.setups)}"

    @property
    def next_setup(self) -> RaceSetup:
        """The track and settings of the next race."""
        return self.setups[len(self.results)]

    def again(self) -> "League":
        """Return the same league with no race run yet."""
        league = copy.copy(self)
        league.results = []
        return league

    def line_up(self) -> list[Racer]:
        """Return a racer for each entrant, at the start of the next race without contact."""
        return [Racer(entrant, self.next_setup) for entrant in self.entrants]

    def score(self, racers: Sequence[Racer]) -> None:
        """Record the results of the next race, from racers that have all ended their runs."""
        results = [racer.result for racer in racers if racer.result]
        assert len(results) == len(self.entrants)
        self.results.append(results)

    def start_contact_race(self, keep_trail: bool = True) -> ContactRace:
        """Return the next race with contact, on its grid."""
        return ContactRace(self.entrants, self.next_setup, keep_trail)

    def score_contact_race(self, race: ContactRace) -> None:
        """Record the results of the next race, which must be over."""
        self.results.append(race.results)

    def finish(self) -> "League":
        """Run every remaining race, and return this league."""
        if any(entrant.is_human for entrant in self.entrants):
            raise CornRacerError("`me` drives in the window, so it cannot race headless.")
        while not self.is_over:
            if self.contact:
                with closing(self.start_contact_race(keep_trail=False)) as race:
                    race.finish()
                self.score_contact_race(race)
            else:
                self.results.append([_result(one, self.next_setup) for one in self.entrants])
        return self

    @property
    def table(self) -> list[Standing]:
        """The standings, best first: by points, then wins, fewer forfeits, distance and time."""
        return sorted(map(self._standing, range(len(self.entrants))), key=_order)

    def fields(self) -> dict[str, Any]:
        """Return the table, the tracks and the forfeits, as `--json` prints them."""
        table = [
            row._asdict()
            | {"results": [result.fields() for result in row.results]}
            | ({"position": place, **row.counts} if self.contact else {})
            for place, row in enumerate(self.table, 1)
        ]
        fields = {"table": table, "tracks": self._tracks_raced(), "forfeits": self.forfeits()}
        return fields | ({"rules": self.contact} if self.contact else {})

    def rows(self) -> list[list[str]]:
        """Return the headings and then each driver's row, as text."""
        counts = ["overtakes", "contacts", "at fault", "wall hits"] if self.contact else []
        rows = [["place", "driver", "points", "wins", *self._tracks_raced(), *counts]]
        for place, row in enumerate(self.table, 1):
            cells = [place, row.driver, row.points, row.wins, *row.results]
            rows.append([*map(str, [*cells, *(row.counts.values() if self.contact else ())])])
        return rows

    def forfeits(self) -> list[str]:
        """Return a sentence for each forfeit, with its track and cause."""
        return [
            f"{entrant.name} forfeits on {track}. {result.message}"
            for track, results in zip(self._tracks_raced(), self.results, strict=True)
            for entrant, result in zip(self.entrants, results, strict=True)
            if result.message
        ]

    def _tracks_raced(self) -> list[str]:
        return [setup.track.name for setup in self.setups[: len(self.results)]]

    def _standing(self, entrant: int) -> Standing:
        points = [points_for(field[entrant], field) for field in self.results]
        results = [field[entrant] for field in self.results]
        return Standing(self.entrants[entrant].name, sum(points), points.count(POINTS[0]), results)


def _result(entrant: Entrant, setup: RaceSetup) -> Result:
    racer = Racer(entrant, setup, keep_trail=False)
    racer.run()
    assert racer.result
    return racer.result


def _order(row: Standing) -> tuple[float, ...]:
    return (
        -row.points,
        -row.wins,
        sum(result.outcome == "forfeit" for result in row.results),
        -sum(result.distance_m for result in row.results),
        sum(result.time_s or 0 for result in row.results),
    )


def race(
    drivers: Sequence[DriverLike],
    tracks: Track | str | Path | Sequence[Track | str | Path],
    laps: int = 1,
    *,
    conditions: Conditions = IDEAL,
    seed: int = 0,
    car: CarLike | None = None,
    contact: bool = False,
    rules: ContactRules | None = None,
    home: Home | None = None,
) -> League:
    """Run a league to its end and return it.

    A driver is an autopilot, its name or path, "gap", or the path of a .py file. docs/race-day.md
    describes every argument.
    """
    home = home or Home()
    entrants = entrants_of(drivers, home)
    car = shared_car(entrants, None if car is None else home.cars.load(car))
    loaded = [
        track if isinstance(track, Track) else read_track(home.tracks.find(track), car=car)
        for track in ([tracks] if isinstance(tracks, Track | str | Path) else tracks)
    ]
    rules = contact_rules(entrants, contact, rules)
    return League(entrants, loaded, laps, conditions, seed, car, rules).finish()
