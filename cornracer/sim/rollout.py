"""Rolls a whole population out on several threads, for training."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.base.simd import WIDTH
from cornracer.model.autopilot import Autopilot
from cornracer.sim.heat import HeatEpisode
from cornracer.sim.packing import controller_of
from cornracer.sim.simulator import empty_cars
from cornracer.sim.state import ENDLESS, OUTCOME, Controller, Queue, Rules
from cornracer.sim.step import drive
from cornracer.sim.world import World

HANDOVER_S = 2e-5  # lets a waking worker take the GIL, which it would otherwise wait 5 ms for

# Call it to wait for a rollout. It returns the outcomes, shape (all episodes' starts, genomes).
# A heat has no row for a start that a fixed rival takes.
PendingRollout = Callable[[], NDArray[np.void]]


class Episode(NamedTuple):
    """A track and its rules, with the starts that every car drives from."""

    world: World
    rules: Rules
    starts: NDArray[np.void]  # one `World.start`, or several

    @property
    def rows(self) -> int:
        """The number of outcomes that it gives for each genome."""
        return int(np.size(self.starts))

    def queue(self, genomes: ArrayLike) -> Queue:
        """Return every genome from every start. The outcomes are (starts, genomes), flattened."""
        table = np.array(genomes, np.float32, order="C")
        outcomes = np.repeat(np.asarray(self.starts, OUTCOME).ravel(), len(table))
        outcomes["genome"] = np.arange(len(outcomes)) % len(table)
        return Queue(outcomes, table, np.zeros(1, np.int64))

    def work(self, controller: Controller, queue: Queue) -> None:
        """Drive cars from the queue on this thread, until none is left."""
        cars = empty_cars(WIDTH, queue.genomes.shape[1])
        drive(*self.world.packed, self.rules, controller, cars, queue, ENDLESS)


def all_cores() -> int:
    """Return the number of processor cores that this program may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class RolloutPool:
    """A pool of threads that drives genomes to their ends, with an autopilot's law and rays.

    Each thread keeps one batch full from a shared queue, so no slot idles behind a car that crashed
    early. A car's outcome depends on its genes and start alone, never on the number of workers.
    """

    def __init__(self, autopilot: Autopilot, workers: int | None = None) -> None:
        self._controller = controller_of(autopilot)
        self._workers = workers or all_cores()
        self._pool = ThreadPoolExecutor(max(self._workers - 1, 1), "rollout")

    def begin(
        self, episodes: Sequence[Episode | HeatEpisode], genomes: ArrayLike
    ) -> PendingRollout:
        """Set the other threads going. Calling the result makes this thread join in."""
        queues = [episode.queue(genomes) for episode in episodes]
        others = [self._pool.submit(self._work, episodes, queues) for _ in range(1, self._workers)]
        if others:
            time.sleep(HANDOVER_S)

        def finish() -> NDArray[np.void]:
            self._work(episodes, queues)
            for other in others:
                if not other.cancel():
                    other.result()
            rows = [queue.outcomes for queue in queues]
            outcomes = rows[0] if len(rows) == 1 else np.concatenate(rows)
            return outcomes.reshape(-1, len(queues[0].genomes))

        return finish

    def close(self) -> None:
        """End the threads."""
        self._pool.shutdown()

    def _work(self, episodes: Sequence[Episode | HeatEpisode], queues: list[Any]) -> None:
        for episode, queue in zip(episodes, queues, strict=True):
            episode.work(self._controller, queue)
