"""Decides which generation is on show, and when to move on to the next."""

import numpy as np

from cornracer.app.evolving.breeder import Breeder, Brood
from cornracer.app.evolving.heat import Heat

LINGER_S = 0.4  # on a generation's last picture
GLIMPSE_S = 1.5  # of a generation that Turbo has left far behind
PATIENCE = 2.5  # reference laps that a generation is watched for at most


class Director:
    def __init__(self, breeder: Breeder, turbo: bool) -> None:
        self._breeder, self._run = breeder, breeder.run
        self.heat: Heat | None = None
        self.revisited: int | None = None  # the generation whose champion is on show
        self.turbo, self.paused = turbo, False
        self._shown, self._lingered_s = len(self._run.history), LINGER_S

    def play(self, dt: float, pace: float, reference_s: float) -> None:
        if self.paused:
            return
        if self.turbo:
            self._breeder.race_on()
        if self.heat and not self._is_over(self.heat, pace, reference_s):
            self.heat.advance(dt * pace)
        else:
            self._lingered_s += dt
        if self._lingered_s >= LINGER_S:
            self._move_on()

    def show_champion(self, generation: int) -> None:
        if generation:
            champion = self._run.champion_of(generation)
            genomes = np.array([champion.genes], np.float32)
            self.heat = Heat(self._run, genomes, generation)
            self.revisited, self._lingered_s, self.paused = generation, 0.0, False

    def skip(self) -> None:
        if not self.revisited:
            self._breeder.lift_limit()
        self.revisited, self._lingered_s, self.paused = None, LINGER_S, False

    def set_turbo(self, turbo: bool) -> None:
        self.turbo, self.paused = turbo, False

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def _is_over(self, heat: Heat, pace: float, reference_s: float) -> bool:
        dawdles = heat.time_s > PATIENCE * reference_s
        outrun = len(self._run.history) > 2 * heat.number + 2 and heat.time_s > GLIMPSE_S * pace
        watched = self.revisited or heat.followed is not None
        return self._lingered_s > 0 or heat.is_decided or ((dawdles or outrun) and not watched)

    def _move_on(self) -> None:
        latest, finished = self._breeder.latest, self._breeder.finished
        if self.revisited:
            self.show_champion(self.revisited)
        elif latest and (latest.number > self._shown or finished):
            self._show(latest)
        elif finished:
            self.show_champion(self._shown)
        else:
            self._breeder.ask_for(self._shown + 1)

    def _show(self, brood: Brood) -> None:
        self.heat = Heat(self._run, brood.genomes, brood.number)
        self._shown, self._lingered_s = brood.number, 0.0
