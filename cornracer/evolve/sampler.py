"""Chooses a run's trials: what each generation drives, and what a champion is validated on."""

import hashlib
import random
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from cornracer.evolve.margins import NONE, margins_for
from cornracer.evolve.settings import Settings
from cornracer.evolve.trial import Trial, from_the_line, run_on_m
from cornracer.model.autopilot import Autopilot
from cornracer.model.conditions import IDEAL
from cornracer.model.faults import draw_faults
from cornracer.sim.rollout import Episode
from cornracer.sim.rules import measuring_clearance, pack_rules
from cornracer.sim.state import Record
from cornracer.sim.world import World, world_of
from cornracer.track.clearance import clear_start_gates
from cornracer.track.model import Track

RUN_ON_WIDTHS = 7.5  # road widths beyond a lap from a random start
MOST_REPEATED_TRACKS = 6  # with more, each generation drives a sample of them
TRACKS_AT_A_TIME, HARD_AT_A_TIME = 4, 1  # in such a sample
VALIDATION_STARTS_A_GENERATION = 24  # on average, so a longer validation is driven less often
TRAFFIC_SEEDS = 64


def trial_varies(tracks: int, settings: Settings, autopilot: Autopilot) -> bool:
    """Return whether each generation of a run on this many tracks drives a new random trial."""
    return (
        margins_for(settings, autopilot.law, autopilot.vehicle) != NONE
        or settings.conditions != IDEAL
        or (settings.starts or 1) > 1
        or tracks * (1 + settings.both_directions) > MOST_REPEATED_TRACKS
    )


class EpisodeSampler:
    """The trials of one run. A simple run repeats one trial; any other draws new ones."""

    def __init__(
        self, tracks: list[Track], settings: Settings, autopilot: Autopilot, clearance: bool = False
    ) -> None:
        """`clearance` makes every episode measure the gap to the walls."""
        self.varies = trial_varies(len(tracks), settings, autopilot)
        self._settings, self._clearance = settings, clearance
        if settings.both_directions:
            tracks = [*tracks, *(track.reversed() for track in tracks)]
        self.worlds = [world_of(track, autopilot.vehicle, autopilot.ray_range) for track in tracks]
        fingerprints = [track.fingerprint for track in tracks]
        driver = autopilot.pilot, autopilot.vehicle, autopilot.laser
        self._identity = repr((fingerprints, settings, driver, clearance))
        self._margins = margins_for(settings, autopilot.law, autopilot.vehicle)
        self._rules = lru_cache(maxsize=2 * TRAFFIC_SEEDS)(pack_rules)
        self._start_gates = cache(clear_start_gates)
        self.showcase = self._from_the_line(self.worlds[0], 1)  # what the window shows

        laps, least = max(settings.validation, 1), self._margins.validation_starts
        self.starts_a_generation = min(len(self.worlds), TRACKS_AT_A_TIME) * (settings.starts or 1)
        self._validate_every = -(-max(len(self.worlds), least) // VALIDATION_STARTS_A_GENERATION)
        if self.varies:
            rng, each = random.Random(settings.seed), -(-least // len(self.worlds))
            others = [self._random(world, 1, rng) for world in self.worlds for _ in range(each)]
            validation = [self._from_the_line(self.worlds[0], laps), *others]
        else:
            one_lap = [self._from_the_line(world, 1) for world in self.worlds]
            self._repeated = self._trial("repeated", one_lap)
            validation = [self._from_the_line(world, laps) for world in self.worlds]
        self.validation = self._trial("validation", validation)

    def validates(self, generation: int) -> bool:
        """Return whether a generation of a varied trial, counted from 0, has a validation."""
        # A randomised validation is the longest, so it is rare, but early champions date quickly.
        is_early = self._settings.randomize and generation < 2 * self._validate_every
        return is_early or generation % self._validate_every == 0

    def trial(self, generation: int, hard: Sequence[int] = ()) -> Trial:
        """Return the trial of a generation, counted from 0.

        `hard` are episodes of the validation that were failed. Their tracks come up more often.
        """
        if not self.varies:
            return self._repeated
        rng = random.Random(f"{self._settings.seed} {generation}")
        worlds = rng.sample(self.worlds, min(len(self.worlds), TRACKS_AT_A_TIME))
        if len(worlds) < len(self.worlds):
            failed = [one.world for at, one in enumerate(self.validation.episodes) if at in hard]
            again = rng.sample(failed, min(len(failed), HARD_AT_A_TIME))
            worlds[: len(again)] = again
        starts, most = self._settings.starts or 1, self._margins.max_body_factor
        if self._settings.randomize:  # an episode has one car, so each start needs its own
            worlds, starts = worlds * starts, 1
        episodes = [self._random(world, starts, rng, rng.uniform(1, most)) for world in worlds]
        return self._trial((generation, hard), episodes)

    def _trial(self, label: object, episodes: list[Episode]) -> Trial:
        """The tracks, settings, driver and label decide the episodes, so they make the key."""
        if self._clearance:
            episodes = [e._replace(rules=measuring_clearance(e.rules, e.world)) for e in episodes]
        key = hashlib.sha256(f"{self._identity}{label}".encode()).digest()
        return Trial(episodes, key, self._margins.grip_excess_cost)

    def _from_the_line(self, world: World, laps: int) -> Episode:
        return from_the_line(world, laps, self._settings.conditions, self._settings.seed)

    def _random(self, world: World, starts: int, rng: random.Random, bodies: float = 1) -> Episode:
        conditions, margins, length = self._settings.conditions, self._margins, world.car.length
        seed = self._settings.seed + rng.randrange(TRAFFIC_SEEDS) * bool(conditions.traffic)
        rules = self._rules(world, conditions, seed)
        rules = rules._replace(
            margin=max(rules.margin, bodies * margins.body * length),
            sensor_noise=max(rules.sensor_noise, margins.noise * length),
            tyre_limit=margins.tyre_limit,
        )
        places = np.array([self._start(world, rng) for _ in range(starts)])
        if self._settings.randomize:
            faults = draw_faults(world.car, rng)
            rules = rules._replace(sensor_noise=max(rules.sensor_noise, faults.noise))
            world = world.with_faults(faults)
        return Episode(world, rules, places)

    def _start(self, world: World, rng: random.Random) -> Record:
        """Traffic leaves only the start line clear, and a sprint begins nowhere else."""
        anywhere = world.track.closed and not self._settings.conditions.traffic
        gate = rng.choice(self._start_gates(world.track, world.car)) if anywhere else 0
        run_on = RUN_ON_WIDTHS * world.track.width_m if anywhere else run_on_m(world)
        return world.start(1, gate, run_on, seed=rng.getrandbits(32))
