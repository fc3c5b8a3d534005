"""Steps a run on a thread of its own, for as long as the screen keeps asking."""

import threading
import time
from typing import NamedTuple

import numpy as np

from cornracer.app.features.evolve.snapshots import Snapshots
from cornracer.evolve.run import Run
from cornracer.sim.state import Floats
from cornracer.track.line import Array

TURBO_LEASE_S = 0.25  # so the run rests while a dialog or another screen covers it


class ScoredGeneration(NamedTuple):
    """A generation that has been scored."""

    number: int
    genomes: Floats
    crashes: Array  # (n, 2)


class RunWorker:
    """The thread that computes a run's generations."""

    def __init__(self, run: Run, limited: bool) -> None:
        """A `limited` run stops at the limit that it was given."""
        self.run, self._limited = run, limited
        self.snapshots = Snapshots(run)
        self.latest: ScoredGeneration | None = None
        self.error: Exception | None = None
        self._wanted, self._turbo_until, self._closing = 0, 0.0, False
        self._asked = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def finished(self) -> bool:
        """Whether the run has reached its limit."""
        return self._limited and self.run.share_done >= 1

    def ask_for(self, generation: int) -> None:
        """Have the run computed up to a generation."""
        self._wanted = generation
        self._asked.set()

    def keep_turbo(self) -> None:
        """Have the run go on at full speed for a moment. Call it every frame."""
        self._turbo_until = time.monotonic() + TURBO_LEASE_S
        self._asked.set()

    def lift_limit(self) -> None:
        """Let the run go on past its limit."""
        self._limited = False

    def close(self) -> None:
        """Close the run after the current generation, so that its checkpoint holds all of it."""
        self._closing = True
        self._asked.set()
        self._thread.join()
        self.run.close()

    def _work(self) -> None:
        try:
            while not self._closing:
                self._asked.wait()
                self._asked.clear()
                while self._is_wanted():
                    self._step()
                self.run.settle()
        except Exception as error:  # the screen raises it in the loop
            self.error = error

    def _is_wanted(self) -> bool:
        asked = len(self.run.history) < self._wanted or time.monotonic() < self._turbo_until
        return asked and not self._closing and not self.finished

    def _step(self) -> None:
        number = self.run.step(settle=time.monotonic() >= self._turbo_until).number
        results = self.run.last_results
        assert results
        self.snapshots.add(number, self.run.last_genomes)
        self.latest = ScoredGeneration(
            number, np.array(self.run.last_genomes), results.end[~results.finished_starts[0]]
        )
