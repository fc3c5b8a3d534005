"""A trial: the episodes that every car of a generation drives."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cornracer.evolve.safety_margins import NONE, SafetyMargins
from cornracer.model.conditions import Conditions
from cornracer.sim.heat import HeatEpisode
from cornracer.sim.heat_state import MOST_CARS
from cornracer.sim.rollout import Episode
from cornracer.sim.rules import pack_rules
from cornracer.sim.world import World

# A lap counts only if the car survives this far into the next, where it brakes from a higher speed.
RUN_ON_CAR_LENGTHS, RUN_ON_LAPS = 250, 0.5  # whichever is shorter


class Stretch(NamedTuple):
    """An episode over part of a track, with what its score needs to know of it."""

    episode: Episode | HeatEpisode
    length_m: float
    is_closed: bool = False  # a barrier closes the road, so the task is to stop
    may_be_blocked: bool = False  # something stands on the road, and to stop for it is no disgrace
    rivals_s: tuple[float, ...] = ()  # when each rival on a timetable reaches the end


class Trial:
    """Episodes that are driven together, and whose results add up to one fitness.

    Its arrays have a row for each start, as the outcomes have.
    """

    def __init__(
        self,
        episodes: Sequence[Episode] | Sequence[Stretch],
        key: bytes = b"",
        margins: SafetyMargins = NONE,
    ) -> None:
        """Whole laps are given as episodes, and the rest as stretches. `key` is for the memo."""
        self.key, self.margins = key, margins
        self.has_stretches = isinstance(episodes[0], Stretch)
        parts = [
            one if isinstance(one, Stretch) else Stretch(one, one.world.track.length_m)
            for one in episodes
        ]
        self.episodes = [part.episode for part in parts]
        self.world = self.episodes[0].world
        rows = [part for part in parts for _ in range(part.episode.rows)]
        self.worlds = [row.episode.world for row in rows]
        self.lengths_m = np.array([[row.length_m] for row in rows])  # (starts, 1)
        self.is_closed = np.array([[row.is_closed] for row in rows])
        self.may_be_blocked = np.array([[row.may_be_blocked] for row in rows])
        self.speed_limits = np.array([[row.episode.rules.speed_limit] for row in rows])  # m/s
        self.rivals_s = np.zeros((len(rows), MOST_CARS - 1))  # 0 where there is no rival
        for times, row in zip(self.rivals_s, rows, strict=True):
            times[: len(row.rivals_s)] = row.rivals_s

    def part(self, rows: list[int]) -> "Trial":
        """Return a trial that scores these starts alone. It is not for driving."""
        part = copy.copy(self)
        for name in ("lengths_m", "is_closed", "may_be_blocked", "speed_limits", "rivals_s"):
            setattr(part, name, getattr(self, name)[rows])
        part.world = self.worlds[rows[0]]
        return part


def run_on_m(world: World) -> float:
    """Return how far a car must drive beyond the line for a single lap to count, in m."""
    return min(RUN_ON_CAR_LENGTHS * world.car.length, RUN_ON_LAPS * world.track.length_m)


def from_the_line(world: World, laps: int, conditions: Conditions, seed: int) -> Episode:
    """Return the episode that a replay with this seed drives. A single lap has its run-on too."""
    start = world.start(laps, run_on_m=run_on_m(world) * (laps == 1), seed=seed)
    return Episode(world, pack_rules(world, conditions, seed), start)
