"""Chooses a run's trials: what each generation drives, and what a champion is validated on."""

import hashlib
import random
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from cornracer.evolve.margins import margins_for
from cornracer.evolve.safety_margins import NONE
from cornracer.evolve.settings import Settings
from cornracer.evolve.stretches import StretchSampler
from cornracer.evolve.trial import Stretch, Trial, from_the_line, run_on_m
from cornracer.model.autopilot import Autopilot
from cornracer.model.conditions import IDEAL
from cornracer.sim.rollout import Episode
from cornracer.sim.rules import measuring_clearance, pack_rules
from cornracer.sim.state import Floats, Record, Rules
from cornracer.sim.world import World, world_of
from cornracer.track.clearance import clear_start_gates
from cornracer.track.model import Track

RUN_ON_WIDTHS = 7.5  # road widths beyond a lap from a random start
MOST_REPEATED_TRACKS = 6  # with more, each generation drives a sample of them
TRACKS_AT_A_TIME, HARD_AT_A_TIME = 4, 1  # in such a sample
HARD_SHARE = 0.25  # of the stretches, that are on tracks where a validation failed
VALIDATION_STARTS_A_GENERATION = 24  # on average, so a longer validation is driven less often
CARS_BETWEEN_VALIDATIONS = 2000  # on stretches, where the validation is longest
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
        self._rules = lru_cache(maxsize=2 * TRAFFIC_SEEDS + len(self.worlds))(pack_rules)
        self._start_gates = cache(clear_start_gates)
        self.showcase = self._from_the_line(self.worlds[0], 1)  # what the window shows

        laps, least = max(settings.validation, 1), self._margins.validation_starts
        self._starts_a_generation = size = min(len(self.worlds), TRACKS_AT_A_TIME) * (
            settings.starts or 1
        )
        self._validate_every = -(-max(len(self.worlds), least) // VALIDATION_STARTS_A_GENERATION)
        self._stretches = StretchSampler(settings, autopilot, self._random_rules)
        # The validation's starts, cut into trials like a generation's.
        self.validation_parts: list[list[int]] = []
        validation: list[Episode] | list[Stretch]
        if settings.uses_stretches:
            self._validate_every = -(-CARS_BETWEEN_VALIDATIONS // settings.population)
            validation = self._validation_stretches(laps, least)
        elif self.varies:
            rng, each = random.Random(settings.seed), -(-least // len(self.worlds))
            others = [self._random(world, 1, rng) for world in self.worlds for _ in range(each)]
            validation = [self._from_the_line(self.worlds[0], laps), *others]
            self.validation_parts = [
                [1 + (first + n) % len(others) for n in range(size)]
                for first in range(0, max(len(others) - size + 1, 1), size)
            ]
        else:
            one_lap = [self._from_the_line(world, 1) for world in self.worlds]
            self._repeated = self._trial("repeated", one_lap)
            validation = [self._from_the_line(world, laps) for world in self.worlds]
        self.validation = self._trial("validation", validation)

    def validates(self, generation: int) -> bool:
        """Return whether a generation of a varied trial, counted from 0, has a validation."""
        if not self._settings.uses_stretches:
            return generation % self._validate_every == 0
        # Early champions date quickly, and late ones slowly.
        done = generation + 1
        every = self._validate_every * min(1 + done // (10 * self._validate_every), 3)
        return done % every == 0 or (done < every and done.bit_count() == 1)

    def trial(
        self, generation: int, hard: Sequence[int] = (), champions: Sequence[Floats] = ()
    ) -> Trial:
        """Return the trial of a generation, counted from 0.

        `hard` are starts of the validation that were failed. Their tracks come up more often.
        `champions` are the genes of earlier ones, to race against.
        """
        if not self.varies:
            return self._repeated
        rng = random.Random(f"{self._settings.seed} {generation}")
        failed = [self.validation.worlds[at] for at in hard if at < len(self.validation.worlds)]
        if self._settings.uses_stretches:
            stretches = self._stretches.draw(self._stretch_worlds(rng, failed), rng, champions)
            return self._trial((generation, hard), stretches)
        worlds = rng.sample(self.worlds, min(len(self.worlds), TRACKS_AT_A_TIME))
        if len(worlds) < len(self.worlds):
            again = rng.sample(failed, min(len(failed), HARD_AT_A_TIME))
            worlds[: len(again)] = again
        starts, most = self._settings.starts or 1, self._margins.max_body_factor
        episodes = [self._random(world, starts, rng, rng.uniform(1, most)) for world in worlds]
        return self._trial((generation, hard), episodes)

    def _stretch_worlds(self, rng: random.Random, failed: Sequence[World] = ()) -> list[World]:
        """Return a world for each stretch of a generation."""
        return [
            rng.choice(failed if failed and rng.random() < HARD_SHARE else self.worlds)
            for _ in range(self._starts_a_generation)
        ]

    def _validation_stretches(self, laps: int, least: int) -> list[Stretch]:
        """Return the laps from the start line, and then fresh draws of a generation's trial."""
        first, rng = self.worlds[0], random.Random(f"validation {self._settings.seed}")
        world, rules, start = self._from_the_line(first, laps)
        length_m = first.track.length_m * (laps if first.track.closed else 1)
        stretches, rows = (
            [Stretch(Episode(world, measuring_clearance(rules, world), start), length_m)],
            1,
        )
        while len(stretches) <= least:
            drawn = self._stretches.draw(self._stretch_worlds(rng), rng)
            count = sum(stretch.episode.rows for stretch in drawn)
            self.validation_parts.append(list(range(rows, rows + count)))
            stretches, rows = stretches + drawn, rows + count
        return stretches

    def _trial(self, label: object, episodes: list[Any]) -> Trial:
        """The tracks, settings, driver and label decide the episodes, so they make the key."""
        if self._clearance and not self._settings.uses_stretches:  # which always measure it
            episodes = [e._replace(rules=measuring_clearance(e.rules, e.world)) for e in episodes]
        key = hashlib.sha256(f"{self._identity}{label}".encode()).digest()
        return Trial(episodes, key, self._margins)

    def _from_the_line(self, world: World, laps: int) -> Episode:
        return from_the_line(world, laps, self._settings.conditions, self._settings.seed)

    def _random(self, world: World, starts: int, rng: random.Random, bodies: float = 1) -> Episode:
        rules = self._random_rules(world, rng, bodies)
        return Episode(world, rules, np.array([self._start(world, rng) for _ in range(starts)]))

    def _random_rules(self, world: World, rng: random.Random, bodies: float = 1) -> Rules:
        conditions, margins, length = self._settings.conditions, self._margins, world.car.length
        seed = self._settings.seed + rng.randrange(TRAFFIC_SEEDS) * bool(conditions.traffic)
        rules = self._rules(world, conditions, seed)
        return rules._replace(
            margin=max(rules.margin, bodies * margins.body * length),
            sensor_noise=max(rules.sensor_noise, margins.noise * length),
            tyre_limit=margins.tyre_limit,
        )

    def _start(self, world: World, rng: random.Random) -> Record:
        """Traffic leaves only the start line clear, and a sprint begins nowhere else."""
        anywhere = world.track.closed and not self._settings.conditions.traffic
        gate = rng.choice(self._start_gates(world.track, world.car)) if anywhere else 0
        run_on = RUN_ON_WIDTHS * world.track.width_m if anywhere else run_on_m(world)
        return world.start(1, gate, run_on, seed=rng.getrandbits(32))
