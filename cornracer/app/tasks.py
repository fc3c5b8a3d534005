"""Slow work on threads, with its results handed to the loop."""

import threading
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any

from cornracer.errors import CornRacerError


class Tasks:
    def __init__(self) -> None:
        self.pending = 0
        self._finished: SimpleQueue[tuple[Callable[[], bool], Callable[[], object]]] = SimpleQueue()

    def start(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[CornRacerError], object] | None = None,
        wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        """An error that `failed` does not take is raised in the loop."""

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
        threading.Thread(target=run, daemon=True).start()

    def deliver(self) -> None:
        while not self._finished.empty():
            wanted, outcome = self._finished.get()
            self.pending -= 1
            if wanted():
                outcome()


def _raise(error: Exception) -> None:
    raise error
