"""Evolves a duelist against the two rule-based rivals, a generation at a time."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.challenges.duel.arena import Arena, Command, Observation
from cornracer.challenges.duel.duelist import GENES, Duelist, Network, duelists
from cornracer.challenges.duel.entrant import RULE_BASED
from cornracer.challenges.entrants import HUMAN
from cornracer.evolve.cma import CmaEs
from cornracer.evolve.loop import evolve_generation
from cornracer.evolve.memo import Memo
from cornracer.evolve.scores import Scores
from cornracer.evolve.settings import Settings
from cornracer.sim.state import Floats
from cornracer.store.collection import tidy_name
from cornracer.store.home import Home

GENERATIONS, POPULATION = 150, 64
DUELS = 6  # against each rival, new ones in each generation
VALIDATION_DUELS = 100  # against each rival, always the same ones
VALIDATE_EVERY = 10  # generations
COPIES_AT_A_TIME = 512


class Progress(NamedTuple):
    """The statistics of one generation. A lead is in waypoints a duel."""

    generation: int
    lead: float  # the population's mean
    champion_lead: float  # in its validation


class DuelEvaluator:
    """The `Evaluator` of duelists: a genome's fitness is its mean lead over the rivals.

    Its duels have seeds of three numbers, and a tournament's have two, so they never coincide.
    """

    def __init__(self, seed: int, population: int, first: Floats) -> None:
        self._seed, self._memo = seed, Memo(4 * population, np.dtype(float))
        self.champion_genes, self.champion_lead = first, -np.inf

    def evaluate(self, generation: int, genomes: Floats, meanwhile: Callable[[], None]) -> Scores:
        """Return the scores of a generation, counted from 0, in duels of its own."""
        return Scores.of(self._leads(genomes, generation + 1, DUELS))

    def validate(self, genes: Floats) -> bool:
        """Play a long, fixed series, and make the genes the champion if they lead by more."""
        lead = float(self._leads(genes[None], 0, VALIDATION_DUELS)[0])
        if is_better := lead > self.champion_lead:
            self.champion_genes, self.champion_lead = genes, lead
        return is_better

    def _leads(self, genomes: Floats, series: int, duels: int) -> NDArray[np.float64]:
        seeds = [(self._seed, series, duel) for duel in range(duels * len(RULE_BASED))]

        def play(batch: Floats) -> NDArray[np.float64]:
            own, others = Arena(seeds, len(batch)).play(Network(batch, len(seeds)), _rivals)
            return (own - others).mean(axis=1, dtype=float)

        def play_all(new: Floats) -> NDArray[np.float64]:
            batches = np.array_split(new, -(-len(new) // COPIES_AT_A_TIME))
            return np.concatenate([play(batch) for batch in batches])

        return self._memo.look_up(b"%d:" % series, genomes, play_all)[:, 0]


class DuelEvolution:
    """The evolution of one duelist by CMA-ES, with its champion and its file."""

    def __init__(
        self,
        seed: int,
        generations: int = GENERATIONS,
        population: int = POPULATION,
        name: str = "my-duelist",
    ) -> None:
        self.name = tidy_name(name)
        if self.name in (HUMAN, *RULE_BASED):  # as a driver, the word would mean another
            self.name += "-2"
        self.saved: Path | None = None
        self._written = b""  # to that file
        self.seed, self.generations, self._population = seed, generations, population
        Settings(seed=seed, population=population)  # which checks them
        self._strategy = CmaEs(seed, population, [0.0] * GENES)
        self._evaluator = DuelEvaluator(seed, population, self._strategy.ask()[0])
        self._promoted_in = 1  # the generation that gave the champion
        self.history: list[Progress] = []

    @property
    def is_over(self) -> bool:
        """Whether it has run all its generations."""
        return len(self.history) >= self.generations

    @property
    def has_new_champion(self) -> bool:
        """Whether the latest generation gave the champion."""
        return self._promoted_in == len(self.history)

    @property
    def champion(self) -> Duelist:
        """The best duelist so far, with the command that repeats it."""
        command = (
            f"cornracer duel --evolve --headless --seed {self.seed} "
            f"--population {self._population} --generations {self._promoted_in}"
        )
        return Duelist(
            name=self.name, genes=self._evaluator.champion_genes.tolist(), command=command
        )

    def step(self) -> Progress:
        """Evaluate one generation, breed the next, and return the statistics of the first."""
        number, evaluator = len(self.history) + 1, self._evaluator
        _, scores = evolve_generation(self._strategy, evaluator, number - 1)
        # A generation's best car was often just lucky, so the search's centre is validated instead.
        is_due = number % VALIDATE_EVERY == 0 or number in (1, 3, 6, self.generations)
        if is_due and evaluator.validate(self._strategy.ask()[0]):
            self._promoted_in = number
        self.history.append(Progress(number, float(scores.fitness.mean()), evaluator.champion_lead))
        return self.history[-1]

    def save(self, home: Home) -> Path:
        """Save the champion and return its path. It replaces only its own unchanged file."""
        saved = duelists(home)
        if not (
            self.saved
            and saved.update_if_unchanged(self.saved, self._written, self.champion, self.name)
        ):
            self.saved, self.name = saved.add(self.champion, self.name)
        self._written = saved.encode(self.champion, self.name)
        return self.saved


def _rivals(view: Observation) -> Command:
    """Return the rivals' commands. Each rival drives an equal share of the duels."""
    share = view.waypoints.shape[-1] // len(RULE_BASED)
    commands = [
        rival(view.of_duels(slice(number * share, (number + 1) * share)))
        for number, rival in enumerate(RULE_BASED.values())
    ]
    steer, speed = np.concatenate(np.array(commands), axis=-1)
    return steer, speed


def evolve_duelist(
    seed: int = 0,
    generations: int = GENERATIONS,
    population: int = POPULATION,
) -> Duelist:
    """Evolve to the end and return the champion, unsaved."""
    evolution = DuelEvolution(seed, generations, population)
    while not evolution.is_over:
        evolution.step()
    return evolution.champion
