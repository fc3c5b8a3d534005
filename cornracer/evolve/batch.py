"""Evaluates genomes that come from outside, so that any optimiser can drive the simulator."""

from functools import lru_cache
from typing import Any

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.evolve.fitness.weighted_sum import Fitness
from cornracer.evolve.results import Results
from cornracer.evolve.trial import Trial, from_the_line
from cornracer.model.autopilot import LARGEST_GENE, Autopilot, blank_autopilot
from cornracer.model.car import Car
from cornracer.model.conditions import Conditions
from cornracer.model.laser import FEWEST_RAYS, MOST_RAYS
from cornracer.model.laws import GUIDED_LAWS, LAWS, law_named
from cornracer.sim.rollout import RolloutPool
from cornracer.sim.rules import measuring_clearance
from cornracer.sim.world import world_of
from cornracer.track.line import Array
from cornracer.track.model import Track


def genome_table(genes: Any) -> Array:
    """Return one genome or several as a checked table, shape (n, genes)."""
    try:
        table = np.atleast_2d(np.asarray(genes, float))
    except (TypeError, ValueError) as error:
        raise CornRacerError(f"The genes must be a table of numbers: {error}") from error
    if table.ndim != 2 or not table.size:
        raise CornRacerError(f"The genes must have shape (cars, genes), not {table.shape}.")
    if not abs(table).max() <= LARGEST_GENE:
        row = np.flatnonzero(~(abs(table) <= LARGEST_GENE).all(axis=1))[0]
        raise CornRacerError(f"Genome {row} has a gene that is NaN or beyond ±{LARGEST_GENE:g}.")
    return table


@lru_cache(maxsize=16)
def autopilot_for(pilot: str, car: Car, genes: int) -> Autopilot:
    """Return a blank autopilot with as many rays as give it this number of genes."""
    if pilot not in LAWS:
        raise CornRacerError(f"The pilot must be {' or '.join(LAWS)}, not {pilot}.")
    for guided in (False, True)[: 1 + (pilot in GUIDED_LAWS)]:
        for rays in range(FEWEST_RAYS, MOST_RAYS + 1):
            if law_named(pilot, guided).gene_count(rays) == genes:
                return blank_autopilot(pilot, car, rays, guided)
    count = LAWS[pilot].gene_count
    raise CornRacerError(
        f"No {pilot} autopilot has {genes} genes. With {FEWEST_RAYS}, 20 and {MOST_RAYS} rays it "
        f"has {count(FEWEST_RAYS)}, {count(20)} and {count(MOST_RAYS)}."
    )


class BatchEvaluator:
    """An evaluator that drives a lap of each track, as a generation of a simple run does."""

    def __init__(
        self,
        tracks: tuple[Track, ...],
        autopilot: Autopilot,
        conditions: Conditions,
        seed: int,
        workers: int | None,
    ) -> None:
        worlds = [world_of(track, autopilot.vehicle, autopilot.ray_range) for track in tracks]
        episodes = [from_the_line(world, 1, conditions, seed) for world in worlds]
        self._trial = Trial(episodes)
        self._measured = [e._replace(rules=measuring_clearance(e.rules, e.world)) for e in episodes]
        self._pool = RolloutPool(autopilot, workers)

    def evaluate(self, genomes: Array, fitness: Fitness) -> Results:
        """Return what the genomes, shape (n, genes), did, with their fitness."""
        trial = Trial(self._measured) if fitness.needs_clearance else self._trial
        table = genomes.astype(np.float32)  # a copy, which the caller cannot change later
        results = Results(trial, self._pool.begin(trial.episodes, table)())
        results.measure_clearance = lambda: self._pool.begin(self._measured, table)()
        fitness.score(results)
        return results


@lru_cache(maxsize=8)
def batch_evaluator(
    tracks: tuple[Track, ...],
    driver: tuple[str, Car, int],
    conditions: Conditions,
    seed: int,
    workers: int | None,
) -> BatchEvaluator:
    """Return an evaluator that is kept for later calls. `driver` is for `autopilot_for`."""
    return BatchEvaluator(tracks, autopilot_for(*driver), conditions, seed, workers)
