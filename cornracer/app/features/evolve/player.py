"""Decides which generation is on show, and when to move on to the next."""

import numpy as np

from cornracer.app.features.evolve.population import ShownPopulation
from cornracer.app.features.evolve.scored import Lineage
from cornracer.app.features.evolve.worker import RunWorker

LINGER_S = 0.4  # on a generation's last picture
SHORTEST_SHOW_S = 1.5  # of a generation that Turbo has left far behind
MOST_REFERENCE_LAPS = 2.5  # reference laps that a generation is watched for at most


class GenerationPlayer:
    """Plays one generation after another, or repeats an earlier champion."""

    def __init__(self, worker: RunWorker, turbo: bool) -> None:
        self._worker, self._run = worker, worker.run
        self.population: ShownPopulation | None = None
        self.revisited: int | None = None  # the generation whose champion is on show
        self.lineage: Lineage = ()  # up to the last whole generation that was shown
        self.held: int | None = None  # a generation to show, and not to move on from
        self.turbo, self.paused = turbo, False
        self._shown, self._lingered_s = len(self._run.history), LINGER_S

    @property
    def held_has_ended(self) -> bool:
        """Whether the `held` generation has been shown to its end."""
        return self.held is not None and self._shown >= self.held and self._lingered_s >= LINGER_S

    def watch(self, generation: int) -> None:
        """Show a generation from its start, and then wait."""
        self._worker.lift_limit(generation)
        self.held, self._shown, self._lingered_s = generation, generation - 1, LINGER_S
        self.revisited, self.turbo, self.paused = None, False, False

    def play(self, dt: float, pace: float, reference_s: float) -> None:
        """Play on for `dt` real seconds at `pace` times life.

        `reference_s` is the reference lap.
        """
        if self.paused:
            return
        if self.turbo:
            self._worker.keep_turbo()
        if self.population and not self._is_over(self.population, pace, reference_s):
            self.population.advance(dt * pace)
        else:
            self._lingered_s += dt
        if self._lingered_s >= LINGER_S and not self.held_has_ended:
            self._move_on()

    def show_champion(self, generation: int) -> None:
        """Repeat the champion as it was after a generation, until `skip` is called."""
        if generation:
            champion = self._run.champion_of(generation)
            genomes = np.array([champion.genes], np.float32)
            self.population = ShownPopulation(self._run, genomes, generation)
            self.revisited, self._lingered_s, self.paused = generation, 0.0, False
            self.held = None

    def skip(self) -> None:
        """Go on to the next generation, even past the run's limit."""
        if not self.revisited:
            self._worker.lift_limit(len(self._run.history) + 1)
        self.revisited, self._lingered_s, self.paused = None, LINGER_S, False

    def set_turbo(self, turbo: bool) -> None:
        """Choose between evolving at full speed and showing every generation."""
        self.turbo, self.paused, self.held = turbo, False, None

    def toggle_pause(self) -> None:
        """Pause, or play on."""
        self.paused = not self.paused

    def _is_over(self, population: ShownPopulation, pace: float, reference_s: float) -> bool:
        first_lap = population.number == self._run.first_lap_generation  # worth the wait
        too_slow = population.time_s > MOST_REFERENCE_LAPS * reference_s and not first_lap
        out_of_date = (
            self.held is None
            and len(self._run.history) > 2 * population.number + 2
            and population.time_s > SHORTEST_SHOW_S * pace
        )
        watched = self.revisited or population.followed is not None
        return (
            self._lingered_s > 0
            or population.is_decided
            or ((too_slow or out_of_date) and not watched)
        )

    def _move_on(self) -> None:
        finished, recent = self._worker.finished, self._worker.recent
        if self.revisited:
            self.show_champion(self.revisited)
        elif self.held and recent and recent[-1].number >= self.held:
            # The breeding view may have gone back to generations that only the player still has.
            is_older = any(scored.number == self.held for scored in self.lineage)
            kept = self.lineage if is_older and self.held < recent[0].number else recent
            self._show(kept[: max(self.held - kept[0].number, 0) + 1])
        elif recent and (recent[-1].number > self._shown or finished):
            self._show(recent)
        elif finished:
            self.show_champion(self._shown)
        else:
            self._worker.ask_for(self._shown + 1)

    def _show(self, lineage: Lineage) -> None:
        self.lineage, scored = lineage, lineage[-1]
        self.population = ShownPopulation(self._run, scored.genomes, scored.number)
        self._shown, self._lingered_s = scored.number, 0.0
        self.held = self.held and scored.number
