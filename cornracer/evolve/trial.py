"""A trial: the episodes that every car of a generation drives."""

from collections.abc import Sequence

import numpy as np

from cornracer.model.conditions import Conditions
from cornracer.sim.rollout import Episode
from cornracer.sim.rules import pack_rules
from cornracer.sim.world import World

# A lap counts only if the car survives this far into the next, where it brakes from a higher speed.
RUN_ON_CAR_LENGTHS, RUN_ON_LAPS = 250, 0.5  # whichever is shorter


class Trial:
    """Episodes that are driven together, and whose results add up to one fitness."""

    def __init__(
        self, episodes: Sequence[Episode], key: bytes = b"", grip_excess_cost: float = 0.0
    ) -> None:
        """`key` names it in the memo. `grip_excess_cost` is in seconds per second of excess."""
        self.episodes, self.key, self.grip_excess_cost = episodes, key, grip_excess_cost
        self.world = episodes[0].world
        self.lengths_m = np.array(  # (starts, 1), of the track that each start is on
            [[world.track.length_m] for world, _, starts in episodes for _ in range(starts.size)]
        )


def run_on_m(world: World) -> float:
    """Return how far a car must drive beyond the line for a single lap to count, in m."""
    return min(RUN_ON_CAR_LENGTHS * world.car.length, RUN_ON_LAPS * world.track.length_m)


def from_the_line(world: World, laps: int, conditions: Conditions, seed: int) -> Episode:
    """Return the episode that a replay with this seed drives. A single lap has its run-on too."""
    start = world.start(laps, run_on_m=run_on_m(world) * (laps == 1), seed=seed)
    return Episode(world, pack_rules(world, conditions, seed), start)
