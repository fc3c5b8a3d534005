"""Drives many cars to the end of their runs, on several threads."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.sim.fleet import empty_seats, queue_of
from cornracer.sim.state import Pilot, Rules
from cornracer.sim.step import Queue, drive
from cornracer.sim.world import ENDLESS, World

HANDOVER_S = 2e-5  # lets a waking worker take the GIL, which it would else wait 5 ms for

Pending = Callable[[], NDArray[np.void]]


class Episode(NamedTuple):
    world: World
    rules: Rules
    starts: NDArray[np.void]  # tallies


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Rollouts:
    """A car's result depends on its genes and start alone, never on the number of workers."""

    def __init__(self, pilot: Pilot, workers: int | None = None) -> None:
        self._pilot, self._workers = pilot, workers or all_cores()
        self._pool = ThreadPoolExecutor(max(self._workers - 1, 1), "rollout")

    def begin(self, episodes: Sequence[Episode], genomes: ArrayLike) -> Pending:
        """Set the other workers going. Call the result to join them and get the final tallies.

        Those are (all episodes' starts, genomes).
        """
        queues = [queue_of(genomes, episode.starts) for episode in episodes]
        helpers = [self._pool.submit(self._work, episodes, queues) for _ in range(1, self._workers)]
        if helpers:
            time.sleep(HANDOVER_S)

        def finish() -> NDArray[np.void]:
            self._work(episodes, queues)
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
            tallies = np.concatenate([queue.tallies for queue in queues])
            return tallies.reshape(-1, len(queues[0].genomes))

        return finish

    def close(self) -> None:
        self._pool.shutdown()

    def _work(self, episodes: Sequence[Episode], queues: list[Queue]) -> None:
        for (world, rules, _), queue in zip(episodes, queues, strict=True):
            seats = empty_seats(1, queue.genomes.shape[1])
            drive(world.car, world.walls, world.course, rules, self._pilot, seats, queue, ENDLESS)
