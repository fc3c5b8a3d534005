"""Slow work on threads, with its results handed to the loop."""

import threading
import time
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any

from cornracer.base.errors import CornRacerError

WIND_DOWN_S = 5.0


class Tasks:
    """Runs work on threads, and keeps the results until the loop delivers them."""

    def __init__(self) -> None:
        self.pending = 0
        self._threads: list[threading.Thread] = []
        self._finished: SimpleQueue[tuple[Callable[[], bool], Callable[[], object]]] = SimpleQueue()

    def start(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[CornRacerError], object] | None = None,
        wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        """Run `work` on a thread. If it is still `wanted`, `done` later gets its result.

        An error that `failed` does not take is raised in the loop.
        """

        def run() -> None:
            outcome: Callable[[], object]
            try:
                outcome = partial(done, work())
            except CornRacerError as error:
                outcome = partial(failed or _raise, error)
            except Exception as error:
                outcome = partial(_raise, error)
            self._finished.put((wanted, outcome))

        self.pending += 1
        thread = threading.Thread(target=run, daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()

    def wind_down(self) -> None:
        """Wait a few seconds at most for the threads to end.

        Python can crash if it shuts down while a thread is importing, so give them a moment.
        """
        deadline = time.monotonic() + WIND_DOWN_S
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def deliver(self) -> None:
        """Pass on the results of all finished work. The loop calls it once a frame."""
        while not self._finished.empty():
            wanted, outcome = self._finished.get()
            self.pending -= 1
            if wanted():
                outcome()


def _raise(error: Exception) -> None:
    raise error
