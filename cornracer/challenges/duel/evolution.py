"""Evolves a duelist against the two rule-based rivals, a generation at a time."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.challenges.duel.arena import Arena, Command, Observation
from cornracer.challenges.duel.duelist import GENES, Duelist, Network, duelists
from cornracer.challenges.duel.entrant import RULE_BASED
from cornracer.challenges.entrants import HUMAN
from cornracer.evolve.cma import CmaSearch
from cornracer.evolve.memo import Memo
from cornracer.evolve.score import Scores, by_distance
from cornracer.evolve.settings import Settings
from cornracer.sim.state import Floats
from cornracer.store.collection import tidy_name
from cornracer.store.home import Home

GENERATIONS, POPULATION = 150, 64
DUELS = 6  # against each rival, new ones in each generation
PROOF_DUELS, PROOF_EVERY = 100, 10  # generations
COPIES_AT_A_TIME = 512


class Progress(NamedTuple):
    generation: int
    lead: float  # the population's mean, in waypoints a duel
    champion_lead: float  # in the proof


class DuelEvolution:
    """Its duels have seeds of three numbers, and a tournament's have two, so they never meet."""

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
        self._search = CmaSearch(Settings(seed=seed, population=population), GENES, None)
        self._memo = Memo(4 * population)
        self._best, self._best_lead = self._search.ask()[0], -np.inf
        self._crowned = 1  # the generation that gave the champion
        self.history: list[Progress] = []

    @property
    def is_over(self) -> bool:
        return len(self.history) >= self.generations

    @property
    def has_new_champion(self) -> bool:
        return self._crowned == len(self.history)

    @property
    def champion(self) -> Duelist:
        command = (
            f"cornracer duel --evolve --headless --seed {self.seed} "
            f"--population {self._population} --generations {self._crowned}"
        )
        return Duelist(name=self.name, genes=self._best.tolist(), command=command)

    def step(self) -> Progress:
        number, genomes = len(self.history) + 1, self._search.ask()
        scores = self._scores(genomes, number, DUELS)
        self._search.tell(scores, self._best)
        if number % PROOF_EVERY == 0 or number in (1, 3, 6, self.generations):
            self._prove(self._search.ask()[0])
        lead = float(scores["distance_m"].mean())
        self.history.append(Progress(number, lead, self._best_lead))
        return self.history[-1]

    def save(self, home: Home) -> Path:
        """It keeps to one file, and never replaces another: a name that is taken gets a number."""
        saved = duelists(home)
        if not (
            self.saved
            and saved.update_if_unchanged(self.saved, self._written, self.champion, self.name)
        ):
            self.saved, self.name = saved.add(self.champion, self.name)
        self._written = saved.encode(self.champion, self.name)
        return self.saved

    def _prove(self, genes: Floats) -> None:
        """Luck flatters a generation's best, so the search's centre plays a long, fixed series."""
        lead = float(self._scores(genes[None], 0, PROOF_DUELS)[0]["distance_m"])
        if lead > self._best_lead:
            self._best, self._best_lead, self._crowned = genes, lead, len(self.history) + 1

    def _scores(self, genomes: Floats, series: int, duels: int) -> Scores:
        """The search climbs a score's distance, which here is the mean lead in waypoints."""

        def play(new: Floats) -> Scores:
            batches = np.array_split(new, -(-len(new) // COPIES_AT_A_TIME))
            leads = [self._leads(batch, series, duels) for batch in batches]
            return by_distance(np.concatenate(leads))

        return self._memo.look_up(b"%d:" % series, genomes, play)

    def _leads(self, genomes: Floats, series: int, duels: int) -> NDArray[np.float64]:
        seeds = [(self.seed, series, duel) for duel in range(duels * len(RULE_BASED))]
        own, others = Arena(seeds, len(genomes)).play(Network(genomes, len(seeds)), _rivals)
        return (own - others).mean(axis=1)


def _rivals(view: Observation) -> Command:
    """Each rival drives an equal share of the duels."""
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
