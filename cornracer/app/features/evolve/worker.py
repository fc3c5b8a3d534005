"""Steps a run on a thread of its own, for as long as the screen keeps asking."""

import threading
import time
from collections import deque
from typing import Any

from msgspec.structs import replace

from cornracer.app.features.evolve.scored import Lineage, ScoredGeneration, extended
from cornracer.app.features.evolve.snapshots import Snapshots
from cornracer.evolve.run import Run
from cornracer.evolve.settings import Settings

TURBO_LEASE_S = 0.25  # so the run rests while a dialog or another screen covers it


class RunWorker:
    """The thread that computes a run's generations."""

    def __init__(self, run: Run, limited: bool) -> None:
        """A `limited` run stops at the limit that it was given."""
        self.run, self._limited = run, limited
        self.snapshots = Snapshots(run)
        self.recent: Lineage = ()  # replaced whole, so the screen can read it at any time
        self._changes: deque[dict[str, Any]] = deque()  # that the run has yet to make
        self.error: Exception | None = None
        self._wanted, self._turbo_until, self._closing = 0, 0.0, False
        self._asked = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def finished(self) -> bool:
        """Whether the run has reached its limit."""
        return self._limited and self.run.share_done >= 1

    @property
    def latest(self) -> ScoredGeneration | None:
        """The generation that was scored last."""
        return self.recent[-1] if self.recent else None

    def change(self, values: dict[str, Any]) -> None:
        """Have settings of the genetic algorithm changed, once the generation in hand is done."""
        self._changes.append(values)
        self._asked.set()

    def coming_settings(self) -> Settings:
        """Return the settings that the next breeding will use."""
        waiting = {name: value for values in list(self._changes) for name, value in values.items()}
        return replace(self.run.settings.at(len(self.run.history) + 1), **waiting)

    def ask_for(self, generation: int) -> None:
        """Have the run computed up to a generation."""
        self._wanted = generation
        self._asked.set()

    def keep_turbo(self) -> None:
        """Have the run go on at full speed for a moment. Call it every frame."""
        self._turbo_until = time.monotonic() + TURBO_LEASE_S
        self._asked.set()

    def lift_limit(self, generation: int) -> None:
        """Let the run go on past its limit, if that is what it takes to reach a generation."""
        if self.finished and generation > len(self.run.history):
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
                self._make_changes()
                while self._is_wanted():
                    self._step()
                    self._make_changes()
                self.run.settle()
            self._make_changes()
        except Exception as error:  # the screen raises it in the loop
            self.error = error

    def _is_wanted(self) -> bool:
        asked = len(self.run.history) < self._wanted or time.monotonic() < self._turbo_until
        return asked and not self._closing and not self.finished

    def _make_changes(self) -> None:
        while self._changes:
            self.run.change(**self._changes[0])
            self._changes.popleft()

    def _step(self) -> None:
        number = self.run.step(settle=time.monotonic() >= self._turbo_until).number
        self.snapshots.add(number, self.run.last_genomes)
        self.recent = extended(self.recent, ScoredGeneration.latest_of(self.run))
