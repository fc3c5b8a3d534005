"""Drives many cars to the end of their runs, on several threads."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.sim.fleet import empty_seats, queue_of
from cornracer.sim.state import Pilot, Rules
from cornracer.sim.step import Queue, drive
from cornracer.sim.world import ENDLESS, World

T = TypeVar("T")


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
        self._pool = ThreadPoolExecutor(self._workers, "rollout")
        self.car_steps, self._counting = 0, threading.Lock()

    def __call__(self, episodes: Sequence[Episode], genomes: ArrayLike) -> NDArray[np.void]:
        """The final tallies, as (all episodes' starts, genomes)."""
        queues = [queue_of(genomes, episode.starts) for episode in episodes]
        others = min(self._workers, sum(len(queue.tallies) for queue in queues)) - 1
        helpers = [self._pool.submit(self._work, episodes, queues) for _ in range(others)]
        self._work(episodes, queues)
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        tallies = np.concatenate([queue.tallies for queue in queues])
        with self._counting:
            self.car_steps += int(tallies["decisions"].sum())
        return tallies.reshape(-1, len(queues[0].genomes))

    def meanwhile(self, work: Callable[[], T]) -> Callable[[], T]:
        """Start `work` on another thread if there are several. Call the result to get its value."""
        return self._pool.submit(work).result if self._workers > 1 else work

    def close(self) -> None:
        self._pool.shutdown()

    def _work(self, episodes: Sequence[Episode], queues: list[Queue]) -> None:
        for (world, rules, _), queue in zip(episodes, queues, strict=True):
            seats = empty_seats(1, queue.genomes.shape[1])
            drive(world.car, world.walls, world.course, rules, self._pilot, seats, queue, ENDLESS)
